//! Rust's types and paths.

use super::expressions;
use super::items::{own_module, parent_of};
use crate::grammar::{Node, Reader};
use crate::symbols::{Expr, ExprId, Name, Space, Walk};

pub(super) fn type_(r: &mut Reader, node: Node) -> ExprId {
    match node.kind() {
        "type_identifier" | "identifier" | "scoped_type_identifier" | "scoped_identifier" => {
            path(r, node, Space::Type)
        }
        "generic_type" | "generic_type_with_turbofish" => {
            let generic = r.type_(node.field("type"));
            r.applied(generic, node.within("type_arguments").filter(|it| !it.is("lifetime")))
        }
        "reference_type" | "pointer_type" | "type_binding" | "higher_ranked_trait_bound" => {
            r.type_(node.field("type"))
        }
        "abstract_type" | "dynamic_type" => r.type_(node.field("trait")),
        "bracketed_type" => r.type_(node.first()),
        "qualified_type" => r.type_(node.field("alias")),
        "bounded_type" => {
            let parts = r.types(node.children().filter(|it| !matches!(it.kind(), "lifetime" | "use_bounds")));
            r.out.both(&parts)
        }
        "array_type" => r.library_type(Name::LIST, node.field("element")),
        "tuple_type" if !node.has(",") => r.type_(node.first()),
        "tuple_type" => r.library_type(Name::TUPLE, node.children()),
        "function_type" => {
            let parameters = r.types(
                node.within("parameters")
                    .map(|it| it.field("type").filter(|_| it.is("parameter")).unwrap_or(it)),
            );
            let result = node.field("return_type").map_or(ExprId::UNKNOWN, |it| r.type_(it));
            r.out.function_type(&parameters, result)
        }
        "primitive_type" => r.library_type(node.text(), []),
        "unit_type" => r.out.type_of(ExprId::PLAIN),
        "never_type" => ExprId::NOTHING,
        _ => ExprId::UNKNOWN,
    }
}

/// What a path names, with its last part looked up in `space`.
pub(super) fn path(r: &mut Reader, node: Node, space: Space) -> ExprId {
    r.nested(node.start(), |r| match node.kind() {
        "scoped_identifier" | "scoped_type_identifier" => {
            let Some(holder) = node.field("path") else {
                return node.field("name").map_or(ExprId::UNKNOWN, |it| r.name(it, space));
            };
            let holder = path(r, holder, Space::Type);
            match node.field("name") {
                Some(name) if name.is("super") => {
                    let parent = parent_of(r, holder);
                    r.keyword_after(holder, name, parent)
                }
                name => r.member(holder, name, space),
            }
        }
        "crate" => {
            let root = r.out.add(Expr::Root);
            r.keyword(node, root)
        }
        "self" | "super" => {
            let module = own_module(r);
            let module = if node.is("super") { parent_of(r, module) } else { module };
            r.keyword(node, module)
        }
        _ if node.text() == "Self" => {
            let receiver = expressions::receiver(r);
            r.out.type_of(receiver)
        }
        "identifier" | "type_identifier" => r.name(node, space),
        _ => r.type_(node),
    })
}

/// Declares an item's type parameters, with the bounds written on them and in its `where` clause.
pub(super) fn generics(r: &mut Reader, item: Node) -> Vec<ExprId> {
    let written: Vec<Node> = item
        .within("type_parameters")
        .filter(|it| matches!(it.kind(), "type_parameter" | "const_parameter"))
        .collect();
    let parameters: Vec<ExprId> = written.iter().map(|it| r.type_parameter(it.field("name"), [])).collect();
    for (node, parameter) in written.into_iter().zip(&parameters) {
        let clauses =
            item.inside("where_clause").filter(|it| it.field_text("left") == node.field_text("name"));
        r.bound(*parameter, [node].into_iter().chain(clauses).flat_map(|it| it.within("bounds")));
    }
    parameters
}

/// The name after which an `impl` block's functions are called.
pub(super) fn head(mut node: Node<'_>) -> &str {
    loop {
        match ["type", "name", "trait", "element"].into_iter().find_map(|field| node.field(field)) {
            Some(inner) => node = inner,
            None if node.first().is_none() && !node.is("unit_type") => return node.text(),
            None => return "tuple",
        }
    }
}
