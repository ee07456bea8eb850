//! Elixir's modules, protocols, functions and tests.

use super::directives::{self, full_name};
use super::expressions::bind_pattern;
use super::{arguments, option};
use crate::grammar::{Node, Reader};
use crate::symbols::{DefId, DefKind, Definition, Expr, ExprId, Flags, Space};
use crate::{Import, ImportForm, ImportKind};

pub(super) fn module(r: &mut Reader, call: Node, keyword: &str) -> Option<()> {
    let written = arguments(call).next()?;
    let named = full_name(r, written)?;
    let (shown, name) = match keyword {
        "defimpl" => {
            let subject =
                option(call, "for").map_or(r.scope.clone(), |it| full_name(r, it).unwrap_or("Any".into()));
            (format!("{named}.{subject}"), format!("{named}.{subject}"))
        }
        _ if r.scope.is_empty() || !written.is("alias") => (named.clone(), named.clone()),
        _ => {
            // A nested module is an alias in the one around it.
            let first = written.text().split('.').next().unwrap_or_default();
            let import = r.new_import(call, format!("{}.{first}", r.scope), ImportForm::Statement);
            r.import(Import { alias: Some(first.into()), kind: ImportKind::Deferred, ..import });
            (written.text().into(), format!("{}.{}", r.scope, written.text()))
        }
    };
    let protocol = (keyword == "defimpl").then(|| r.read(written));
    r.read(option(call, "for"));
    let own_doc = call.inside("do_block").find_map(|it| attribute(it, "moduledoc"));
    let flags = Flags::SEALED | Flags::INTERFACE.when(keyword == "defprotocol");
    let definition =
        Definition { flags, doc: doc_text(own_doc), ..Definition::new(DefKind::Class, &shown, call.range()) };
    let outer = std::mem::replace(&mut r.scope, name);
    let class = r.class(definition, |r, class| {
        protocol.into_iter().for_each(|protocol| r.out.base(class, protocol));
        body(r, call);
    });
    let name = std::mem::replace(&mut r.scope, outer);
    r.out.bind(DefId::FILE, name.as_str(), class, Space::Type, Flags::empty());
    r.imports.facts.declares.push(name);
    Some(())
}

/// The argument of `@name argument`.
fn attribute<'t>(node: Node<'t>, name: &str) -> Option<Node<'t>> {
    let call = node
        .field("operand")
        .filter(|it| node.field_text("operator") == "@" && it.field_text("target") == name)?;
    arguments(call).next()
}

fn doc_text(string: Option<Node<'_>>) -> &str {
    string.and_then(|it| it.child("quoted_content")).map_or("", Node::text)
}

fn doc_above(node: Node<'_>) -> &str {
    let attributes = node.before().take_while(|it| it.field_text("operator") == "@" || it.is("comment"));
    doc_text(attributes.filter_map(|it| attribute(it, "doc")).next())
}

fn body(r: &mut Reader, call: Node) -> ExprId {
    match call.child("do_block") {
        Some(block) => r.value(block),
        None => r.value(option(call, "do")),
    }
}

/// `@behaviour`, `@callback`, and attributes that hold a value.
pub(super) fn module_attribute(r: &mut Reader, node: Node) -> Option<ExprId> {
    let (operand, scope) = (node.field("operand")?, r.out.scope());
    let Some(argument) = arguments(operand).next() else {
        let this = r.out.this();
        return Some(r.out.member(this, node.text(), Space::Value));
    };
    match operand.field_text("target") {
        "behaviour" => {
            let behaviour = r.read(argument);
            r.out.base(scope, behaviour);
        }
        "callback" | "macrocallback" => {
            let head = std::iter::successors(Some(argument), |it| it.field("left")).last()?;
            define(r, node, head, Flags::ABSTRACT, |_| ());
        }
        // Types look like calls, and run nothing.
        "spec" | "type" | "typep" | "opaque" => {
            argument.descendants().filter(|it| it.is("alias")).for_each(|it| _ = r.read(it));
        }
        "doc" | "moduledoc" | "typedoc" => {}
        name => {
            let value = r.value(argument);
            r.out.bind(scope, format!("@{name}").as_str(), value, Space::Value, Flags::FIELD);
        }
    }
    Some(ExprId::PLAIN)
}

pub(super) fn function(r: &mut Reader, call: Node, keyword: &str) -> Option<()> {
    let written = arguments(call).next()?;
    let is_guarded = written.field_text("operator") == "when";
    let head = if is_guarded { written.field("left")? } else { written };
    let in_protocol = r.out.def(r.out.scope()).flags.intersects(Flags::INTERFACE);
    define(r, call, head, Flags::ABSTRACT.when(in_protocol), |r| {
        r.read(written.field("right").filter(|_| is_guarded));
        let result = match option(call, "to").filter(|_| keyword == "defdelegate") {
            Some(target) => {
                let name = option(call, "as")
                    .or(head.field("target"))
                    .unwrap_or(head)
                    .text()
                    .trim_start_matches(':');
                let (module, rest) = (r.read(target), r.out.add(Expr::Spread));
                let function = r.out.member(module, name, Space::Function);
                r.out.call(function, &[rest], call.start())
            }
            None => body(r, call),
        };
        r.out.returns(result);
    });
    Some(())
}

fn define(r: &mut Reader, node: Node, head: Node, flags: Flags, read: impl FnOnce(&mut Reader)) {
    let name = match head.kind() {
        "identifier" => Some(head),
        "call" => head.field("target").filter(|it| it.is("identifier") && it.text() != "unquote"),
        _ => head.field("operator"),
    };
    let signature = head.child("arguments").map_or("()", Node::text);
    let definition =
        Definition { signature, doc: doc_above(node), ..r.definition(DefKind::Function, node, name, flags) };
    let function = r.function(definition, |r, _| {
        for parameter in
            if head.is("call") { arguments(head).collect() } else { Vec::from_iter(head.children()) }
        {
            let has_default = parameter.field_text("operator") == "\\\\";
            r.read(parameter.field("right").filter(|_| has_default));
            let pattern = parameter.field("left").filter(|_| has_default).unwrap_or(parameter);
            let given = r.parameter(None, None, Flags::OPTIONAL.when(has_default));
            if !flags.intersects(Flags::ABSTRACT) {
                bind_pattern(r, pattern, if has_default { ExprId::UNKNOWN } else { given });
            }
        }
        read(r);
    });
    name.into_iter()
        .for_each(|name| r.out.bind(r.out.scope(), name.text(), function, Space::Function, Flags::empty()));
}

/// ExUnit names the function of `test "adds"` `test adds`.
pub(super) fn test(r: &mut Reader, call: Node) -> Option<()> {
    let title = arguments(call).next().filter(|it| it.is("string") && r.out.in_type())?;
    let name = format!("test {}", title.text().trim_matches('"').replace('.', " "));
    let definition = Definition {
        flags: Flags::TEST,
        signature: "()",
        ..Definition::new(DefKind::Function, &name, call.range())
    };
    r.function(definition, |r, _| {
        arguments(call)
            .skip(1)
            .filter(|it| !it.is("keywords"))
            .for_each(|it| bind_pattern(r, it, ExprId::UNKNOWN));
        body(r, call);
    });
    Some(())
}

pub(super) fn named_module(r: &mut Reader, node: Node) -> Option<ExprId> {
    let name = full_name(r, node)?;
    r.mention(&name, "", node);
    Some(directives::module(r, &name))
}
