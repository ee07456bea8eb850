//! Dart's types.

use crate::grammar::{Node, Reader};
use crate::symbols::{ExprId, Name, Space};

pub(super) fn type_(r: &mut Reader, node: Node) -> ExprId {
    match node.kind() {
        "type" if node.has("type_identifier") => {
            let mut names = node.children_of("type_identifier");
            let first = names.next().map_or(ExprId::UNKNOWN, |name| {
                let first = r.out.name(name.text(), Space::Type);
                r.out.refer(first, name.range())
            });
            let named = names.fold(first, |of, name| r.out.member(of, name.text(), Space::Any));
            r.applied(named, node.inside("type_arguments"))
        }
        "type" | "normal_parameter_type" => r.type_(node.first()),
        "typed_identifier" | "record_type_field" => r.type_(node.child("type")),
        "function_type" => {
            let parameters =
                r.types(node.inside("parameter_type_list").filter(|it| it.is("normal_parameter_type")));
            let result = r.type_(node.child("type"));
            r.out.function_type(&parameters, result)
        }
        "record_type" => r.library_type(Name::TUPLE, node.children()),
        "void_type" => ExprId::NOTHING,
        _ => ExprId::UNKNOWN,
    }
}

pub(super) fn type_parameters(r: &mut Reader, owner: Node) -> Vec<ExprId> {
    owner.inside("type_parameters").map(|it| r.type_parameter(it.field("name"), it.field("bound"))).collect()
}
