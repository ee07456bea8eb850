//! Swift's types. An optional is read as what it wraps.

use super::after;
use crate::grammar::{Node, Reader};
use crate::symbols::{ExprId, Name, Space};

pub(super) fn type_(r: &mut Reader, node: Node) -> ExprId {
    match node.kind() {
        "user_type" => {
            node.children().fold(None, |of, part| Some(next_part(r, of, part))).unwrap_or(ExprId::UNKNOWN)
        }
        "optional_type" | "opaque_type" | "existential_type" | "inheritance_specifier" => {
            r.type_(node.first())
        }
        "type_annotation" => r.type_(after(node, ":")),
        "tuple_type_item" => r.type_(node.last()),
        "metatype" => {
            let named = r.type_(node.first());
            r.out.type_of(named)
        }
        "array_type" => r.library_type("Array", node.children()),
        "dictionary_type" => r.library_type("Dictionary", node.children()),
        "tuple_type" if node.children().count() == 1 => r.type_(node.first()),
        "tuple_type" => r.library_type(Name::TUPLE, node.children()),
        "function_type" => {
            let (parameters, result) = (r.types(node.within("params")), r.type_(after(node, "->")));
            r.out.function_type(&parameters, result)
        }
        "protocol_composition_type" => {
            let parts = r.types(node.children());
            r.out.both(&parts)
        }
        _ => ExprId::UNKNOWN,
    }
}

fn next_part(r: &mut Reader, of: Option<ExprId>, part: Node) -> ExprId {
    match (of, part.text()) {
        (None, "Self") => {
            let this = r.out.this();
            r.out.type_of(this)
        }
        (None, _) => r.name(part, Space::Type),
        (Some(of), _) if part.is("type_arguments") => r.applied(of, part.children()),
        (Some(of), "Type") => r.out.type_of(of),
        (Some(of), _) => r.member(of, part, Space::Type),
    }
}

/// Bounds stand after the parameter or in a `where` clause.
pub(super) fn type_parameters(r: &mut Reader, owner: Node) -> Vec<ExprId> {
    let declare = |parameter: Node| {
        let name = parameter.child("type_identifier");
        let constraints =
            owner.inside("type_constraints").filter_map(|it| it.child("inheritance_constraint"));
        let own = constraints.filter(|it| Some(it.field_text("constrained_type")) == name.map(Node::text));
        r.type_parameter(name, after(parameter, ":").into_iter().chain(own.filter_map(|it| after(it, ":"))))
    };
    owner.inside("type_parameters").filter(|it| it.is("type_parameter")).map(declare).collect()
}
