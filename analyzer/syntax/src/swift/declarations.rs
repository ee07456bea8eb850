//! Swift's imports, types and properties.

use super::types::type_parameters;
use super::{after, functions, has_modifier, patterns};
use crate::ImportForm;
use crate::grammar::{Node, Reader};
use crate::symbols::{DefId, DefKind, ExprId, Flags, Space};

pub(super) fn visit(r: &mut Reader, node: Node) -> Option<()> {
    match node.kind() {
        "import_declaration" => {
            let target =
                r.import(r.new_import(node, node.child("identifier")?.text(), ImportForm::Statement));
            r.glob(target);
        }
        "class_declaration" if node.field_text("declaration_kind") == "extension" => {
            let subject = node.field("name");
            r.extension(
                node.field_text("name"),
                node,
                |r| r.type_(subject),
                |r, scope| members(r, node, scope),
            );
        }
        "class_declaration" | "protocol_declaration" => {
            let flags = Flags::INTERFACE.when(node.is("protocol_declaration"));
            let class = r.class(r.definition(DefKind::Class, node, node.field("name"), flags), |r, class| {
                let parameters = type_parameters(r, node);
                r.generic_class(class, &parameters);
                members(r, node, class);
            });
            define(r, node, node.field_text("name"), class, Space::Any, Flags::empty());
        }
        "typealias_declaration" => {
            let target = r.in_block(|r| {
                let parameters = type_parameters(r, node);
                let target = r.type_(after(node, "="));
                r.out.alias(target, &parameters)
            });
            r.alias(node, node.child("type_identifier"), target, Flags::empty());
        }
        "associatedtype_declaration" => {
            let variable = r.type_parameter(None, after(node, ":"));
            r.define(node.child("type_identifier")?.text(), variable, Space::Type, Flags::empty());
        }
        "enum_entry" => {
            let this = r.out.this();
            node.children_of("enum_type_parameters").for_each(|payload| _ = r.types(payload.children()));
            for name in node.children_of("simple_identifier") {
                match node.has("enum_type_parameters") {
                    true => r.generated(name.text(), this, name),
                    false => r.define(name.text(), this, Space::Value, Flags::DECLARED | Flags::TYPE_ONLY),
                }
            }
        }
        "function_declaration"
        | "protocol_function_declaration"
        | "init_declaration"
        | "deinit_declaration"
        | "subscript_declaration" => {
            functions::declare(r, node);
        }
        "property_declaration" | "protocol_property_declaration" => properties(r, node),
        _ => return None,
    }
    Some(())
}

fn members(r: &mut Reader, node: Node, scope: DefId) {
    r.bases(scope, node.children_of("inheritance_specifier"));
    r.children(node.field("body"));
}

/// What is private to a file is no part of its target's names.
pub(super) fn define(r: &mut Reader, node: Node, name: &str, value: ExprId, space: Space, flags: Flags) {
    if r.out.current() == DefId::FILE && has_modifier(node, &["private", "fileprivate"]) {
        r.out.bind(DefId::FILE, name, value, space, flags | Flags::PRIVATE);
    } else {
        r.define(name, value, space, flags);
    }
}

/// One declaration may hold several: each pattern owns what follows it, up to the next.
fn properties(r: &mut Reader, node: Node) {
    let parts: Vec<Node> = node.children().skip_while(|it| !it.is("pattern")).collect();
    for group in parts.chunk_by(|_, next| !next.is("pattern")) {
        let find = |kind: &str| group.iter().copied().find(|it| it.is(kind));
        let (pattern, annotation) = (group[0], find("type_annotation"));
        let name = pattern.field("bound_identifier");
        if let (Some(name), Some(body)) =
            (name, find("computed_property").or(find("protocol_property_requirements")))
        {
            functions::accessors(r, node, name, annotation, body);
            continue;
        }
        let declared = annotation.map(|it| r.typed(it));
        let value = group.iter().find(|it| it.field_name() == "value").map(|it| r.value(*it));
        if let Some(observers) = find("willset_didset_block") {
            r.lambda(observers, |r, _| {
                ["newValue", "oldValue"].into_iter().for_each(|it| r.out.declare(it, declared, None));
                r.children(observers);
            });
        }
        match name {
            Some(name) if r.out.in_function() => r.local(name, declared, value),
            Some(name) => {
                let held = declared.or(value.map(|it| r.out.of_same_type(it))).unwrap_or(ExprId::UNKNOWN);
                define(r, node, name.text(), held, Space::Value, Flags::DECLARED);
            }
            None => patterns::bind(r, pattern, declared.or(value).unwrap_or(ExprId::UNKNOWN)),
        }
    }
}
