//! Kotlin's classes and objects.

use super::types::{annotation, type_parameters};
use super::{after, has_modifier};
use crate::grammar::{Node, Reader};
use crate::symbols::{DefId, DefKind, Definition, Expr, ExprId, Flags, Name, Space};

pub(super) fn class(r: &mut Reader, node: Node) {
    let name = node.child("type_identifier");
    let kind = if node.is("class_declaration") { DefKind::Class } else { DefKind::Object };
    let bases: Vec<Node> = node.children_of("delegation_specifier").collect();
    let signature = r.list_of_bases(&bases);
    let flags =
        Flags::INTERFACE.when(node.has("interface")) | Flags::ABSTRACT.when(has_modifier(node, "abstract"));
    // A companion's members are named as its class's own.
    let shown = name.filter(|_| !node.is("companion_object"));
    let value = r.class(
        Definition { signature: &signature, ..r.definition(kind, node, shown, flags) },
        |r, class| {
            r.read(node.child("modifiers"));
            let parameters = type_parameters(r, node);
            r.generic_class(class, &parameters);
            primary_constructor(r, node);
            supertypes(r, class, node);
            if node.has("enum_class_body") {
                let entry = r.out.instance(r.out.def(class).value);
                let all = r.out.library(Name::LIST, &[entry]);
                r.generated("values", all, node);
                r.generated("valueOf", entry, node);
                r.define("entries", all, Space::Value, Flags::empty());
            }
            r.children(node.child("class_body").or(node.child("enum_class_body")));
        },
    );
    if node.is("companion_object") {
        r.out.bind(r.out.current(), Name::GLOB, value, Space::Any, Flags::empty());
    }
    r.define(name.map_or("Companion", Node::text), value, Space::Any, Flags::empty());
}

/// It has no code of its own. Its parameters are taken for properties, which initialisers can read.
fn primary_constructor(r: &mut Reader, class: Node) {
    let Some(list) = class.child("primary_constructor") else { return };
    let mut parameters = Vec::new();
    for it in list.children_of("class_parameter") {
        let (name, declared) =
            (it.child("simple_identifier").map_or("", Node::text), r.typed(annotation(it)));
        r.value(after(it, "="));
        r.define(name, declared, Space::Value, Flags::DECLARED);
        parameters.push((
            name,
            declared,
            Flags::OPTIONAL.when(it.has("=")) | Flags::VARIADIC.when(has_modifier(it, "vararg")),
        ));
    }
    r.generated_constructor(&parameters, list);
}

fn supertypes(r: &mut Reader, class: DefId, node: Node) {
    r.bases(class, node.children_of("delegation_specifier"));
    for base in node.children_of("delegation_specifier").filter_map(Node::first) {
        if base.is("constructor_invocation") {
            let arguments = r.values(base.inside("value_arguments"));
            let named = r.outside(|r| r.type_(base));
            r.out.call(named, &arguments, base.start());
        } else if base.is("explicit_delegation") {
            r.value(base.last());
        }
    }
}

/// `object : Base { .. }`. Its methods are symbols, under the name of what it extends.
pub(super) fn literal(r: &mut Reader, node: Node, body: Option<Node>) -> ExprId {
    let name = node
        .child("delegation_specifier")
        .and_then(|specifier| specifier.descendants().find(|it| it.is("type_identifier")));
    let definition = Definition::new(DefKind::Object, name.map_or("object", Node::text), node.range());
    r.class(Definition { flags: Flags::HIDDEN, ..definition }, |r, class| {
        supertypes(r, class, node);
        r.children(body);
    })
}

pub(super) fn entry(r: &mut Reader, node: Node) {
    let (enumeration, name) =
        (r.out.def(r.out.current()).value, node.child("simple_identifier").map_or("", Node::text));
    r.values(node.inside("value_arguments"));
    if let Some(body) = node.child("class_body") {
        r.class(
            Definition { flags: Flags::HIDDEN, ..Definition::new(DefKind::Object, name, node.range()) },
            |r, class| {
                r.out.base(class, enumeration);
                r.children(body);
            },
        );
    }
    let value = r.out.add(Expr::Instance(enumeration));
    r.define(name, value, Space::Value, Flags::DECLARED);
}
