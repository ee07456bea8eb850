//! Scala's classes, traits and objects.

use super::has_modifier;
use super::types::type_parameters;
use crate::grammar::{Node, Reader};
use crate::symbols::{DefId, DefKind, Definition, ExprId, Flags, Name, Space};

/// How far around a class its companion is looked for.
const COMPANION_DISTANCE: usize = 200;

fn is_object(node: Node) -> bool {
    matches!(node.kind(), "object_definition" | "simple_enum_case")
}

fn companion(node: Node<'_>) -> Option<Node<'_>> {
    let mut siblings = node.before().take(COMPANION_DISTANCE).chain(node.after().take(COMPANION_DISTANCE));
    siblings.find(|it| {
        matches!(it.kind(), "class_definition" | "trait_definition" | "enum_definition" | "object_definition")
            && is_object(*it) != is_object(node)
            && it.field_text("name") == node.field_text("name")
    })
}

pub(super) fn class(r: &mut Reader, node: Node) {
    let (name, companion) = (node.field_text("name"), companion(node));
    let bases: Vec<Node> = node.within("extend").filter(|it| !it.is("arguments")).collect();
    let signature = r.list_of_bases(&bases);
    let kind = if is_object(node) { DefKind::Object } else { DefKind::Class };
    let flags = Flags::INTERFACE.when(node.is("trait_definition"))
        | Flags::ABSTRACT.when(has_modifier(node, "abstract"));
    let enumeration = node.kind().ends_with("enum_case").then(|| r.out.def(r.out.current()).value);
    let definition =
        Definition { signature: &signature, ..r.definition(kind, node, node.field("name"), flags) };
    let value = r.class(definition, |r, class| {
        let parameters = type_parameters(r, node);
        r.generic_class(class, &parameters);
        constructor(r, node);
        enumeration.into_iter().for_each(|it| r.out.base(class, it));
        template(r, class, &bases, node.field("extend"), node.field("body"));
        match companion {
            // Each sees the other's members: a case class is made through its object, and an enum's cases read there.
            Some(other) if !is_object(node) || other.is("enum_definition") => {
                let other =
                    r.outside(|r| r.out.name(name, if is_object(node) { Space::Type } else { Space::Value }));
                r.out.bind(class, Name::GLOB, other, Space::Any, Flags::empty());
            }
            Some(other) if other.has("case") => {
                let made = r.outside(|r| r.out.name(name, Space::Type));
                r.out.bind(class, "apply", made, Space::Function, Flags::empty());
            }
            _ => {}
        }
    });
    let space = match (companion, is_object(node)) {
        (None, _) => Space::Any,
        (Some(_), true) => Space::Value,
        (Some(_), false) => Space::Type,
    };
    r.define(name, value, space, Flags::empty());
}

fn constructor(r: &mut Reader, class: Node) {
    let mut first = Vec::new();
    for (position, list) in class.children_of("class_parameters").enumerate() {
        for it in list.children_of("class_parameter") {
            let declared = r.typed(it.field("type"));
            r.value(it.field("default_value"));
            let is_repeated = it.has("repeated_parameter_type");
            let held = if is_repeated { r.out.library(Name::LIST, &[declared]) } else { declared };
            r.define(it.field_text("name"), held, Space::Value, Flags::DECLARED);
            let flags = Flags::OPTIONAL.when(it.has("=")) | Flags::VARIADIC.when(is_repeated);
            first.extend((position == 0).then_some((it.field_text("name"), declared, flags)));
        }
    }
    if class.is("class_definition") {
        r.generated_constructor(&first, class);
    }
}

/// The last trait that is mixed in is searched first.
fn template(r: &mut Reader, class: DefId, bases: &[Node], clause: Option<Node>, body: Option<Node>) {
    r.bases(class, bases.iter().rev().copied());
    if let (Some(arguments), Some(base)) = (clause.and_then(|it| it.child("arguments")), bases.first()) {
        let values = r.values(arguments.children());
        let named = r.outside(|r| r.type_(*base));
        r.out.call(named, &values, base.start());
    }
    if let Some(own) = body.and_then(|it| it.child("self_type")) {
        let this = r.out.this();
        r.local(own.first(), Some(this), None);
        r.bases(
            class,
            own.children()
                .skip(1)
                .flat_map(|it| if it.is("compound_type") { it.children().collect() } else { vec![it] }),
        );
    }
    body.into_iter().flat_map(Node::children).filter(|it| !it.is("self_type")).for_each(|it| _ = r.read(it));
}

/// `new Base { .. }`. Its methods are symbols, under the name of what it extends.
pub(super) fn instance(r: &mut Reader, node: Node) -> ExprId {
    let written = node.first().filter(|it| !it.is("template_body"));
    let Some(body) = node.child("template_body") else {
        let class = r.type_(written);
        let arguments = r.values(node.within("arguments"));
        return r.out.call(class, &arguments, node.start());
    };
    let bases: Vec<Node> = written
        .into_iter()
        .flat_map(|it| if it.is("compound_type") { it.children().collect() } else { vec![it] })
        .collect();
    let name =
        bases.first().and_then(|it| it.text().split(['[', '(']).next()?.rsplit('.').next()).unwrap_or("new");
    let definition =
        Definition { flags: Flags::HIDDEN, ..Definition::new(DefKind::Object, name, node.range()) };
    r.class(definition, |r, class| template(r, class, &bases, Some(node), Some(body)))
}

pub(super) fn given(r: &mut Reader, node: Node) {
    let bases: Vec<Node> = node.fields("return_type").collect();
    let name = node
        .field("name")
        .or(bases.first().map(|it| it.field("type").unwrap_or(*it)))
        .map_or("given", Node::text);
    let definition =
        Definition { flags: Flags::HIDDEN, ..Definition::new(DefKind::Object, name, node.range()) };
    let value = r.class(definition, |r, class| {
        type_parameters(r, node);
        let body = node.field("body");
        template(r, class, &bases, None, body.filter(|it| it.kind().ends_with("template_body")));
        r.value(body.filter(|it| !it.kind().ends_with("template_body")));
    });
    node.field("name")
        .into_iter()
        .for_each(|name| r.define(name.text(), value, Space::Value, Flags::empty()));
}
