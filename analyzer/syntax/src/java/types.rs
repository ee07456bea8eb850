//! Java's types.

use crate::grammar::{Node, Reader};
use crate::symbols::{ExprId, Name, Space};

pub(super) fn type_(r: &mut Reader, node: Node) -> ExprId {
    match node.kind() {
        "type_identifier" if node.text() == "var" => ExprId::UNKNOWN,
        "type_identifier" | "identifier" => r.name(node, Space::Type),
        "scoped_type_identifier" | "scoped_identifier" => {
            let holder = r.type_(node.first());
            r.member(holder, node.last(), Space::Type)
        }
        "generic_type" => {
            let generic = r.type_(node.first());
            r.applied(generic, node.inside("type_arguments"))
        }
        "array_type" => {
            let element = r.type_(node.field("element"));
            array_of(r, element, node)
        }
        "annotated_type" => r.type_(node.last()),
        "wildcard" if node.has("extends") || node.has("super") => r.type_(node.last()),
        "catch_type" => {
            let options = r.types(node.children());
            r.out.either(&options)
        }
        "integral_type" | "floating_point_type" | "boolean_type" | "void_type" => {
            r.library_type(node.text(), [])
        }
        _ => ExprId::UNKNOWN,
    }
}

/// A type inside as many arrays as a node has dimensions.
pub(super) fn array_of(r: &mut Reader, element: ExprId, node: Node) -> ExprId {
    let depth: usize =
        node.fields("dimensions").map(|dimensions| dimensions.parts().filter(|it| it.is("[")).count()).sum();
    (0..depth).fold(element, |inner, _| r.out.library_type(Name::LIST, &[inner]))
}

pub(super) fn type_parameters(r: &mut Reader, owner: Node) -> Vec<ExprId> {
    let parameters: Vec<ExprId> =
        owner.within("type_parameters").map(|it| r.type_parameter(it.child("type_identifier"), [])).collect();
    owner
        .within("type_parameters")
        .zip(&parameters)
        .for_each(|(it, parameter)| r.bound(*parameter, it.inside("type_bound")));
    parameters
}
