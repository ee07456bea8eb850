//! Dart's types and variables.

use super::functions;
use super::types::type_parameters;
use crate::grammar::{Node, Reader};
use crate::symbols::{DefKind, ExprId, Flags, Space};

pub(super) fn visit(r: &mut Reader, node: Node) -> Option<()> {
    match node.kind() {
        "import_or_export" | "part_directive" | "part_of_directive" | "library_name" | "annotation" => {}
        "class_declaration" | "mixin_declaration" | "enum_declaration" | "extension_type_declaration" => {
            class(r, node)
        }
        "extension_declaration" => {
            let subject = |r: &mut Reader| {
                type_parameters(r, node);
                r.type_(node.field("class"))
            };
            r.extension(node.field_text("name"), node, subject, |r, _| _ = r.children(node.field("body")));
        }
        "type_alias" => {
            let target = r.in_block(|r| {
                let parameters = type_parameters(r, node);
                let target = r.type_(node.last().filter(|_| node.has("=")));
                r.out.alias(target, &parameters)
            });
            r.alias(node, node.child("type_identifier"), target, Flags::empty());
        }
        "enum_entry" => {
            let this = r.out.this();
            r.read(node.child("arguments"));
            r.define(node.field_text("name"), this, Space::Value, Flags::DECLARED);
        }
        "initialized_variable_declaration" => {
            variables(r, node, [node].into_iter().chain(node.children_of("initialized_identifier")))
        }
        "declaration" | "top_level_variable_declaration" if functions::signature_of(node).is_none() => {
            let lists = node.children().filter(|it| it.kind().ends_with("_list"));
            variables(r, node, lists.flat_map(Node::children));
        }
        kind if kind.ends_with("declaration") => functions::declare(r, node, functions::signature_of(node)?),
        _ => return None,
    }
    Some(())
}

fn class(r: &mut Reader, node: Node) {
    let holder = node.child("mixin_application_class").unwrap_or(node);
    let name = holder.field("name").or(holder.child("identifier")).map(|it| it.first().unwrap_or(it));
    let flags = Flags::ABSTRACT.when(node.has("abstract"))
        | Flags::INTERFACE.when(node.has("abstract") && node.has("interface"));
    let class = r.class(r.definition(DefKind::Class, node, name, flags), |r, class| {
        let parameters = type_parameters(r, holder);
        r.generic_class(class, &parameters);
        // The last mixin is searched first, then the superclass, and then what is only implemented.
        let parent = holder.child("superclass").or(holder.child("mixin_application")).unwrap_or(holder);
        let mut mixins: Vec<Node> = parent.inside("mixins").collect();
        mixins.reverse();
        r.bases(
            class,
            mixins.into_iter().chain(parent.children_of("type")).chain(holder.inside("interfaces")),
        );
        if let Some(wrapped) = node.field("representation") {
            let value = r.typed(wrapped.field("type"));
            r.define(wrapped.field_text("name"), value, Space::Value, Flags::DECLARED);
        }
        r.children(node.field("body"));
    });
    r.define(name.map_or("", Node::text), class, Space::Any, Flags::empty());
}

fn variables<'t>(r: &mut Reader, node: Node, declarators: impl Iterator<Item = Node<'t>>) {
    let declared = node.child("type").map(|it| r.typed(it));
    for declarator in declarators {
        let name = declarator.field("name").unwrap_or(declarator);
        let value = declarator.field("value").map(|it| r.value(it));
        if r.out.in_function() {
            r.local(name, declared, value);
        } else {
            let held = declared.or(value.map(|it| r.out.of_same_type(it))).unwrap_or(ExprId::UNKNOWN);
            r.define(name.text(), held, Space::Value, Flags::DECLARED);
        }
    }
}
