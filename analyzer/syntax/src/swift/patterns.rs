//! Swift's patterns and conditions, which bind variables.

use super::after;
use crate::grammar::{Node, Reader};
use crate::symbols::{Expr, ExprId};

/// Every name of a pattern that declares: `let (a, b)`, `for (a, b) in`.
pub(super) fn bind(r: &mut Reader, pattern: Node, value: ExprId) {
    if let Some(name) = pattern.child("simple_identifier") {
        return r.local(name, None, Some(value));
    }
    for (index, item) in (0..).zip(pattern.children_of("pattern")) {
        let value = r.out.add(Expr::Item { of: value, index });
        match item.child("simple_identifier") {
            Some(name) => r.local(name, None, Some(value)),
            None => item
                .descendants()
                .filter(|it| it.is("simple_identifier"))
                .for_each(|it| r.local(it, None, Some(ExprId::UNKNOWN))),
        }
    }
}

/// A pattern that tests: only names under a `let` are new, and `as T` gives them a type.
pub(super) fn test(r: &mut Reader, pattern: Node) {
    let cast = after(pattern, "as").or(after(pattern, "is")).map(|it| r.typed(it));
    if !pattern.descendants().any(|it| it.is("value_binding_pattern")) {
        return;
    }
    for name in pattern.descendants().filter(|it| it.is("simple_identifier")) {
        let is_case_name = name.before().next().is_some_and(|it| it.is("."));
        if !is_case_name && !name.text().starts_with(char::is_uppercase) {
            r.local(name, cast, Some(ExprId::UNKNOWN));
        }
    }
}

/// The clauses of an `if`, `guard` or `while` lie side by side in it, with its bodies.
pub(super) fn conditions(r: &mut Reader, node: Node) -> ExprId {
    let parts: Vec<Node> = node.parts().collect();
    for clause in parts.split(|it| matches!(it.kind(), "," | "{" | "}" | "else")) {
        let source = clause.iter().skip_while(|it| !it.is("=")).find(|it| !it.is_token());
        let name = clause
            .iter()
            .find(|it| it.field_name() == "bound_identifier")
            .filter(|_| !clause.iter().any(|it| it.is("case")));
        match (name, source) {
            (Some(name), _) => {
                let declared = clause.iter().find(|it| it.is("type_annotation")).map(|it| r.typed(*it));
                let value = r.value(*source.unwrap_or(name));
                r.local(*name, declared, Some(value));
            }
            (None, Some(source)) => {
                r.value(*source);
                let names = clause.iter().filter(|it| it.is("pattern")).flat_map(|it| it.descendants());
                names
                    .filter(|it| it.is("simple_identifier"))
                    .for_each(|it| r.local(it, None, Some(ExprId::UNKNOWN)));
            }
            (None, None) => clause.iter().filter(|it| !it.is_token()).for_each(|it| _ = r.read(*it)),
        }
    }
    ExprId::UNKNOWN
}
