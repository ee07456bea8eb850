//! Kotlin's types.

use super::after;
use crate::grammar::{Node, Reader};
use crate::symbols::{ExprId, Flags, Space};

pub(super) fn type_(r: &mut Reader, node: Node) -> ExprId {
    match node.kind() {
        "type_identifier" | "simple_identifier" => r.name(node, Space::Type),
        "user_type" => node.children().fold(ExprId::UNKNOWN, |named, part| match part.kind() {
            "type_arguments" => r.applied(named, part.children()),
            _ if Some(part) == node.first() => r.name(part, Space::Type),
            _ => r.member(named, part, Space::Type),
        }),
        "nullable_type"
        | "not_nullable_type"
        | "constructor_invocation"
        | "explicit_delegation"
        | "delegation_specifier" => r.type_(node.first()),
        "type_projection" | "parenthesized_type" | "receiver_type" | "parameter" => r.type_(node.last()),
        "function_type" => {
            let (parameters, result) =
                (r.types(node.inside("function_type_parameters")), r.type_(node.last()));
            r.out.function_type(&parameters, result)
        }
        _ => ExprId::UNKNOWN,
    }
}

/// The type that is written after a node's colon.
pub(super) fn annotation(node: Node<'_>) -> Option<Node<'_>> {
    node.parts().skip_while(|it| !it.is(":")).find(|it| it.kind().ends_with("_type"))
}

pub(super) fn type_parameters(r: &mut Reader, owner: Node) -> Vec<ExprId> {
    let parameters: Vec<ExprId> =
        owner.inside("type_parameters").map(|it| r.type_parameter(it.child("type_identifier"), [])).collect();
    for (written, parameter) in owner.inside("type_parameters").zip(&parameters) {
        let name = written.child("type_identifier").map(Node::text);
        let constraints = owner.inside("type_constraints").filter(|it| it.first().map(Node::text) == name);
        r.bound(*parameter, [written].into_iter().chain(constraints).filter_map(annotation));
    }
    parameters
}

pub(super) fn alias(r: &mut Reader, node: Node) {
    let target = r.in_block(|r| {
        let parameters = type_parameters(r, node);
        let target = r.type_(after(node, "="));
        r.out.alias(target, &parameters)
    });
    r.alias(node, node.child("type_identifier"), target, Flags::empty());
}
