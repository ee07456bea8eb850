//! Types and qualified names. A pointer, a reference or an array has the members of what it holds.

use super::declarations::{parameters, record};
use super::declarators::{Declarator, spelling, split};
use crate::grammar::{Node, Reader};
use crate::symbols::{Expr, ExprId, Flags, Space, Walk};

pub(super) fn type_(r: &mut Reader, node: Node) -> ExprId {
    match node.kind() {
        "type_identifier"
        | "namespace_identifier"
        | "identifier"
        | "qualified_identifier"
        | "template_type" => path(r, node, Space::Type),
        "struct_specifier" | "class_specifier" | "union_specifier" | "enum_specifier" => {
            match node.field("body") {
                Some(_) => r.as_code(|r| record(r, node, node, node.field("name"))),
                None => r.type_(node.field("name")),
            }
        }
        "type_descriptor" => {
            let base = r.type_(node.field("type"));
            declared_type(r, base, &Declarator::of(node.field("declarator")))
        }
        "dependent_type" => r.type_(node.first()),
        "decltype" => {
            let value = r.as_code(|r| r.read(node.first()));
            r.out.type_of(value)
        }
        "primitive_type" | "sized_type_specifier" if node.text() != "void" => r.library_type(node.text(), []),
        _ => ExprId::UNKNOWN,
    }
}

/// The type that a declarator gives its name.
pub(super) fn declared_type(r: &mut Reader, base: ExprId, declarator: &Declarator) -> ExprId {
    let Some(function) = declarator.function else { return base };
    let signature = r.lambda(function, |r, def| {
        r.out.def_mut(def).flags |= Flags::ABSTRACT;
        parameters(r, function, false);
        let result = r.out.instance(base);
        r.out.declare_result(result);
    });
    r.out.type_of(signature)
}

/// What a name means, qualified or not, with its last part looked up in `space`.
pub(super) fn path(r: &mut Reader, node: Node, space: Space) -> ExprId {
    let (scopes, last) = split(node);
    let root = node.text().starts_with("::").then(|| r.out.add(Expr::Root));
    let holder = scoped(r, root, &scopes);
    let name = spelling(last);
    let named = match holder {
        Some(holder) => r.out.member(holder, &*name, space),
        None => r.out.name(&*name, space),
    };
    r.out.refer(named, last.range());
    match last.parent().filter(|it| it.is("template_type")) {
        Some(template) => r.applied(named, template.within("arguments")),
        None => named,
    }
}

/// The innermost of some nested scopes, if there are any.
pub(super) fn scoped(r: &mut Reader, mut holder: Option<ExprId>, scopes: &[Node]) -> Option<ExprId> {
    for scope in scopes {
        let name = scope.field("name").unwrap_or(*scope);
        let named = match holder {
            Some(holder) => r.out.member(holder, name.text(), Space::Type),
            None => r.out.name(name.text(), Space::Type),
        };
        r.out.refer(named, name.range());
        holder = Some(r.applied(named, scope.within("arguments")));
    }
    holder
}
