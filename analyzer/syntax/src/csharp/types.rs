//! C#'s types.

use crate::grammar::{Node, Reader};
use crate::symbols::{Expr, ExprId, Name, Space};

pub(super) fn type_(r: &mut Reader, node: Node) -> ExprId {
    match node.kind() {
        "identifier" | "generic_name" => named(r, None, node),
        "qualified_name" | "member_access_expression" => {
            let holder = r.type_(node.first());
            node.field("name").map_or(ExprId::UNKNOWN, |name| named(r, Some(holder), name))
        }
        "alias_qualified_name" => {
            let root = r.out.add(Expr::Root);
            node.field("name").map_or(ExprId::UNKNOWN, |name| named(r, Some(root), name))
        }
        "nullable_type"
        | "pointer_type"
        | "ref_type"
        | "scoped_type"
        | "tuple_element"
        | "primary_constructor_base_type" => r.type_(node.field("type")),
        "array_type" => r.library_type(Name::LIST, node.field("type")),
        "tuple_type" => r.library_type(Name::TUPLE, node.children()),
        "predefined_type" if node.text() != "object" => r.library_type(node.text(), []),
        _ => ExprId::UNKNOWN,
    }
}

fn named(r: &mut Reader, holder: Option<ExprId>, node: Node) -> ExprId {
    let name = node.child("identifier").unwrap_or(node);
    let generic = match holder {
        Some(holder) => r.member(holder, name, Space::Type),
        None => r.name(name, Space::Type),
    };
    let arguments = r.types(node.inside("type_argument_list"));
    r.out.applied(generic, &arguments)
}

pub(super) fn type_parameters(r: &mut Reader, owner: Node) -> Vec<ExprId> {
    let parameters: Vec<ExprId> =
        owner.inside("type_parameter_list").map(|it| r.type_parameter(it.field("name"), [])).collect();
    for (written, parameter) in owner.inside("type_parameter_list").zip(&parameters) {
        let clauses = owner.children_of("type_parameter_constraints_clause");
        let own = clauses.filter(|it| it.first().map(Node::text) == written.field("name").map(Node::text));
        r.bound(*parameter, own.flat_map(Node::children).filter_map(|it| it.field("type")));
    }
    parameters
}
