//! Scala's methods and values.

use super::types::type_parameters;
use super::{has_modifier, patterns};
use crate::grammar::{Node, Reader};
use crate::symbols::{DefKind, Definition, ExprId, Flags, Name, Space};

pub(super) fn extension(r: &mut Reader, node: Node) {
    let receiver = node.inside("parameters").next();
    let written = receiver.and_then(|it| it.field("type"));
    let subject = |r: &mut Reader| {
        type_parameters(r, node);
        r.type_(written)
    };
    let name = written.map_or("", |it| it.field("type").unwrap_or(it).text());
    r.extension(name, node, subject, |r, _| {
        let this = r.out.this();
        r.local(receiver.and_then(|it| it.field("name")), Some(this), None);
        node.fields("body").for_each(|it| _ = r.read(it));
    });
}

pub(super) fn function(r: &mut Reader, node: Node) {
    let is_constructor = node.field_text("name") == "this";
    let all: Vec<Node> = node.children_of("parameters").collect();
    let written: Vec<Node> =
        all.iter().copied().filter(|it| !it.has("implicit") && !it.has("using")).collect();
    let flags = Flags::CONSTRUCTOR.when(is_constructor)
        | Flags::GETTER.when(written.is_empty())
        | Flags::FINAL.when(is_constructor || has_modifier(node, "final") || has_modifier(node, "private"))
        | Flags::ABSTRACT.when(node.field("body").is_none());
    let lists = all.first().zip(all.last()).map_or("", |(first, last)| first.text_to(last.end()));
    let signature = format!("{lists}{}", r.signature(None, node.field("return_type")));
    let definition = Definition {
        signature: &signature,
        ..r.definition(DefKind::Function, node, node.field("name"), flags)
    };
    let function = r.function(definition, |r, _| {
        type_parameters(r, node);
        // A second list of parameters is those of a function that the first returns.
        let mut later: Vec<Vec<ExprId>> = Vec::new();
        for list in &all {
            let types = parameters(r, *list, written.first() == Some(list));
            later.extend(written.iter().skip(1).any(|it| it == list).then_some(types));
        }
        let declared = node.field("return_type").map(|it| r.type_(it));
        let result = later
            .iter()
            .rev()
            .fold(declared.unwrap_or(ExprId::UNKNOWN), |result, types| r.out.function_type(types, result));
        if declared.is_some() || !later.is_empty() {
            let result = r.out.instance(result);
            r.out.declare_result(result);
        }
        r.returns(node.field("body"));
    });
    match is_constructor {
        true => r.out.bind(r.out.scope(), Name::NEW, function, Space::Function, Flags::empty()),
        false if r.out.in_function() => r.out.item(node.field_text("name"), function, Space::Value),
        false => r.define(node.field_text("name"), function, Space::Function, Flags::empty()),
    }
}

/// Declares one list of parameters, and gives their types.
fn parameters(r: &mut Reader, list: Node, is_first: bool) -> Vec<ExprId> {
    let types = list.children_of("parameter").map(|it| {
        let named = r.type_(it.field("type"));
        let declared = r.out.instance(named);
        r.value(it.field("default_value"));
        let flags =
            Flags::OPTIONAL.when(it.has("=")) | Flags::VARIADIC.when(it.has("repeated_parameter_type"));
        match is_first {
            true => _ = r.parameter(it.field("name"), Some(declared), flags),
            false => r.local(it.field("name"), Some(declared), None),
        }
        named
    });
    types.collect()
}

pub(super) fn variable(r: &mut Reader, node: Node) {
    let (declared, value) =
        (node.field("type").map(|it| r.typed(it)), node.field("value").map(|it| r.value(it)));
    declared.zip(value).into_iter().for_each(|(declared, value)| r.out.expect(value, |_| declared));
    let value = declared.or(value).unwrap_or(ExprId::UNKNOWN);
    let value = if node.kind().starts_with("var") || !r.out.in_function() {
        r.out.of_same_type(value)
    } else {
        value
    };
    let pattern = node.field("pattern");
    let is_plain = pattern.is_none_or(|it| matches!(it.kind(), "identifier" | "identifiers"));
    if !is_plain {
        return patterns::bind(r, pattern, value);
    }
    let listed = pattern.into_iter().flat_map(Node::children);
    node.fields("name")
        .chain(pattern.filter(|it| it.is("identifier")))
        .chain(listed)
        .for_each(|name| patterns::declare(r, name, value));
}
