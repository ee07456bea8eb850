//! Scala's patterns.

use crate::grammar::{Node, Reader};
use crate::symbols::{Expr, ExprId, Flags, Name, Space, Walk};

/// A variable of a function or of a case, or else a member.
pub(super) fn declare(r: &mut Reader, name: Node, value: ExprId) {
    let is_member = std::iter::successors(name.parent(), |it| it.parent()).take(4).any(|ancestor| {
        ancestor.kind().starts_with("va")
            && ancestor.parent().is_some_and(|it| it.kind().ends_with("_body") || it.is("compilation_unit"))
    });
    if is_member {
        r.define(name.text(), value, Space::Value, Flags::empty())
    } else {
        r.local(name, None, Some(value))
    }
}

/// Declares the variables of a pattern that is matched against a value.
pub(super) fn bind(r: &mut Reader, pattern: Option<Node>, value: ExprId) {
    let Some(node) = pattern else { return };
    r.nested(node.start(), |r| {
        match node.kind() {
            "identifier" if Name::of(node.text()).is_capitalised() => _ = r.read(node),
            "identifier" => declare(r, node, value),
            "typed_pattern" => {
                let declared = r.typed(node.field("type"));
                bind(r, node.field("pattern"), declared);
            }
            "capture_pattern" => {
                let inner = node.field("pattern");
                let matched = inner.and_then(|it| it.field("type")).map_or(value, |it| r.typed(it));
                bind(r, node.field("name"), matched);
                bind(r, inner, value);
            }
            "tuple_pattern" => {
                for (index, part) in (0..).zip(node.children()) {
                    let item = r.out.add(Expr::Item { of: value, index });
                    bind(r, Some(part), item);
                }
            }
            "case_class_pattern" => {
                r.type_(node.field("type"));
                let held = if node.field_text("type") == "Some" {
                    r.out.add(Expr::Element(value))
                } else {
                    ExprId::UNKNOWN
                };
                node.fields("pattern").for_each(|part| bind(r, Some(part), held));
            }
            "stable_identifier" | "operator_identifier" => {}
            _ => node.children().for_each(|part| bind(r, Some(part), ExprId::UNKNOWN)),
        }
        value
    });
}
