//! Scala's types.

use crate::grammar::{Node, Reader};
use crate::symbols::{DefKind, ExprId, Flags, Name, Space, Walk};

pub(super) fn type_(r: &mut Reader, node: Node) -> ExprId {
    match node.kind() {
        "type_identifier" | "identifier" => r.name(node, Space::Type),
        "stable_type_identifier" => {
            let holder = stable(r, node.first());
            r.member(holder, node.last(), Space::Type)
        }
        "generic_type" => {
            let generic = r.type_(node.field("type"));
            r.applied(generic, node.within("type_arguments"))
        }
        "compound_type" => {
            let parts = r.types(node.children());
            r.out.both(&parts)
        }
        "singleton_type" => {
            let value = stable(r, node.first());
            r.out.type_of(value)
        }
        "tuple_type" if node.has(",") => r.library_type(Name::TUPLE, node.children()),
        "tuple_type" | "annotated_type" | "lazy_parameter_type" | "repeated_parameter_type" => {
            r.type_(node.first())
        }
        "function_type" => {
            let (parameters, result) =
                (r.types(node.within("parameter_types")), r.type_(node.field("return_type")));
            r.out.function_type(&parameters, result)
        }
        _ => ExprId::UNKNOWN,
    }
}

/// The package or object before a type's name.
fn stable(r: &mut Reader, node: Option<Node>) -> ExprId {
    match node {
        Some(path) if path.is("stable_identifier") => {
            let holder = r.nested(path.start(), |r| stable(r, path.first()));
            r.member(holder, path.last(), Space::Value)
        }
        Some(this) if this.text() == "this" => r.out.this(),
        name => name.map_or(ExprId::UNKNOWN, |name| r.name(name, Space::Value)),
    }
}

pub(super) fn type_parameters(r: &mut Reader, owner: Node) -> Vec<ExprId> {
    let mut declared = Vec::new();
    for part in owner.inside("type_parameters") {
        match (part.kind(), declared.last()) {
            ("upper_bound", Some(parameter)) => r.bound(*parameter, part.field("type")),
            ("identifier" | "wildcard", _) => declared.push(r.type_parameter(Some(part), [])),
            ("covariant_type_parameter" | "contravariant_type_parameter", _) => {
                declared.push(
                    r.type_parameter(part.field("name"), part.child("upper_bound").and_then(Node::first)),
                );
            }
            _ => {}
        }
    }
    declared
}

pub(super) fn alias(r: &mut Reader, node: Node) {
    let target = r.in_block(|r| {
        let parameters = type_parameters(r, node);
        let target = r.type_(node.field("type").or(node.child("upper_bound").and_then(Node::first)));
        r.out.alias(target, &parameters)
    });
    let Some(name) = node.field("name") else { return };
    r.out.open(r.definition(DefKind::Class, node, Some(name), Flags::empty()));
    r.out.close();
    r.define(name.text(), target, Space::Type, Flags::empty());
}
