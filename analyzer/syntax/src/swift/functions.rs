//! Swift's functions, accessors and closures.

use super::declarations::define;
use super::types::type_parameters;
use super::{after, has_modifier};
use crate::grammar::{Node, Reader};
use crate::symbols::{DefKind, Definition, ExprId, Flags, Name, Space};

fn modifiers(node: Node) -> Flags {
    Flags::STATIC.when(has_modifier(node, &["static", "class"]) || node.has("class"))
        | Flags::FINAL.when(has_modifier(node, &["final", "private"]))
        | Flags::TEST.when(node.inside("modifiers").any(|it| it.text().starts_with("@Test")))
}

pub(super) fn declare(r: &mut Reader, node: Node) {
    let name = node.field("name").filter(|it| !it.kind().ends_with("_type"));
    let name = node.parts().find(|it| matches!(it.kind(), "subscript" | "deinit")).or(name);
    let body = node.field("body").or(node.child("computed_property"));
    let flags = modifiers(node)
        | Flags::CONSTRUCTOR.when(node.is("init_declaration"))
        | Flags::ABSTRACT.when(body.is_none());
    let end = body.map_or(node.end(), Node::start);
    let signature = node.parts().find(|it| it.is("(")).map_or("()", |it| it.text_to(end));
    let function =
        r.function(Definition { signature, ..r.definition(DefKind::Function, node, name, flags) }, |r, _| {
            type_parameters(r, node);
            r.result(after(node, "->"));
            if flags.intersects(Flags::CONSTRUCTOR) {
                let this = r.out.this();
                r.out.declare_result(this);
            }
            let parts: Vec<Node> = node.children().skip_while(|it| !it.is("parameter")).collect();
            for group in parts.chunk_by(|_, next| !next.is("parameter")) {
                let default = group.iter().find(|it| it.field_name() == "default_value");
                r.value(default.copied());
                parameter(r, group[0], Flags::OPTIONAL.when(default.is_some()));
            }
            r.read(body);
        });
    define(
        r,
        node,
        name.map_or("", Node::text),
        function,
        Space::Function,
        Flags::TYPE_ONLY.when(flags.intersects(Flags::STATIC)),
    );
}

/// Callers know a parameter by its first name, and the body by its last.
fn parameter(r: &mut Reader, node: Node, flags: Flags) {
    let names: Vec<&str> = node.children_of("simple_identifier").map(Node::text).collect();
    let declared = after(node, ":").map(|it| r.typed(it));
    let flags = flags | Flags::VARIADIC.when(node.has("...")) | Flags::DECLARED.when(declared.is_some());
    let given = r.out.parameter(
        names.first().copied().unwrap_or_default(),
        declared.unwrap_or(ExprId::UNKNOWN),
        flags,
    );
    let inside = if node.has("...") { r.out.library(Name::LIST, &[given]) } else { given };
    r.out.declare(names.last().copied().unwrap_or_default(), Some(inside), None);
}

pub(super) fn accessors(r: &mut Reader, node: Node, name: Node, annotation: Option<Node>, body: Node) {
    let setter = body.child("computed_setter");
    let is_requirement = body.is("protocol_property_requirements");
    for (role, code) in
        [(Flags::GETTER, Some(body.child("computed_getter").unwrap_or(body))), (Flags::SETTER, setter)]
    {
        let Some(code) = code else { continue };
        let flags = modifiers(node)
            | role
            | Flags::ABSTRACT.when(is_requirement)
            | Flags::STATIC.when(!r.out.in_type());
        let signature = annotation.map_or("", Node::text);
        let accessor = r.function(
            Definition { signature, ..r.definition(DefKind::Function, node, Some(name), flags) },
            |r, _| {
                r.result(annotation);
                if role == Flags::SETTER {
                    let value = r.typed(annotation);
                    r.out.declare(
                        code.child("simple_identifier").map_or("newValue", Node::text),
                        Some(value),
                        None,
                    );
                }
                r.read(code.child("statements"));
            },
        );
        define(r, node, name.text(), accessor, Space::Value, Flags::empty());
    }
}

pub(super) fn closure(r: &mut Reader, node: Node) -> ExprId {
    let captures = node.inside("capture_list").filter_map(|it| it.field("name").zip(it.field("value")));
    let captured: Vec<(Node, ExprId)> = captures.map(|(name, value)| (name, r.value(value))).collect();
    r.lambda(node, |r, _| {
        captured.into_iter().for_each(|(name, value)| r.local(name, None, Some(value)));
        match node.field("type") {
            Some(written) => {
                written
                    .inside("lambda_function_type_parameters")
                    .for_each(|it| parameter(r, it, Flags::empty()));
                r.result(after(written, "->"));
            }
            None => {
                for name in ["$0", "$1", "$2"] {
                    let given = r.parameter(None, None, Flags::empty());
                    r.out.declare(name, Some(given), None);
                }
            }
        }
        let result = r.value(node.child("statements"));
        r.out.returns(result);
    })
}
