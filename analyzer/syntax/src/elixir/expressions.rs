//! Elixir's calls, pipes, captures and patterns.

use super::{arguments, definitions, directives};
use crate::grammar::{Node, Reader};
use crate::symbols::{Expr, ExprId, Flags, SiteKind, Space};

/// Written as calls, and no more a function than `if` is elsewhere.
const CONTROL: [&str; 16] = [
    "case", "cond", "if", "unless", "with", "for", "try", "receive", "quote", "unquote", "unquote_splicing",
    "defstruct", "defexception", "defoverridable", "super", "describe",
];

pub(super) fn visit(r: &mut Reader, node: Node) -> Option<ExprId> {
    Some(match (node.kind(), node.field_text("operator")) {
        ("identifier", _) if r.out.sees(node.text()) => r.out.name(node.text(), Space::Value),
        ("alias" | "identifier" | "dot", _) => {
            let module = definitions::named_module(r, node)?;
            r.out.refer(module, node.range())
        }
        ("call", _) => call(r, node, None),
        ("unary_operator", "@") => definitions::module_attribute(r, node)?,
        ("unary_operator", "&") => capture(r, node.field("operand")?),
        ("binary_operator", "|>") => {
            let piped = r.value(node.field("left"));
            call(r, node.field("right")?, Some(piped))
        }
        ("binary_operator", operator @ ("=" | "<-")) => {
            let value = r.value(node.field("right"));
            bind_pattern(r, node.field("left")?, if operator == "=" { value } else { ExprId::UNKNOWN });
            value
        }
        ("anonymous_function", _) => r.lambda(node, |r, _| {
            r.parameter(None, None, Flags::VARIADIC);
            r.children(node);
            r.out.returns(ExprId::UNKNOWN);
        }),
        ("stab_clause", _) => {
            // The clauses of `cond` are tests, and bind nothing.
            let is_test =
                node.parent().and_then(Node::parent).is_some_and(|it| it.field_text("target") == "cond");
            node.field("left")
                .into_iter()
                .for_each(|it| if is_test { _ = r.read(it) } else { bind_pattern(r, it, ExprId::UNKNOWN) });
            r.value(node.field("right"))
        }
        ("do_block" | "block" | "body", _)
            if !node.children().any(|it| it.is("stab_clause") || it.kind().ends_with("_block")) =>
        {
            r.children(node)
        }
        ("nil", _) => ExprId::NOTHING,
        ("atom" | "string" | "integer" | "float" | "boolean" | "sigil" | "charlist", _) => r.plain(node),
        _ => return None,
    })
}

/// A pattern's variables are new. Its guards, pinned values and struct names are read.
pub(super) fn bind_pattern(r: &mut Reader, pattern: Node, value: ExprId) {
    if pattern.is("identifier") {
        return r.out.declare(pattern.text(), Some(value), None);
    }
    let mut read_until = 0;
    for node in pattern.descendants() {
        let is_guard = node.field_name() == "right"
            && node.parent().is_some_and(|it| it.field_text("operator") == "when");
        if node.start() < read_until {
            continue;
        } else if is_guard
            || matches!(node.kind(), "alias" | "call")
            || matches!(node.field_text("operator"), "^" | "@")
        {
            read_until = node.end();
            // In a binary pattern, `size(8)` is no call.
            r.read(Some(node).filter(|it| is_guard || it.field_text("target") != "size"));
        } else if node.is("identifier") && node.text() != "__MODULE__" {
            r.out.declare(node.text(), Some(ExprId::UNKNOWN), None);
        }
    }
}

fn call(r: &mut Reader, node: Node, piped: Option<ExprId>) -> ExprId {
    let target = node.field("target").unwrap_or(node);
    let word = if target.is("identifier") { target.text() } else { "" };
    let special = match word {
        "defmodule" | "defprotocol" | "defimpl" => definitions::module(r, node, word),
        "def" | "defp" | "defmacro" | "defmacrop" | "defguard" | "defguardp" | "defdelegate" => {
            definitions::function(r, node, word)
        }
        "alias" | "import" | "require" | "use" => {
            directives::directive(r, node, word);
            Some(())
        }
        "test" | "property" => definitions::test(r, node),
        _ => None,
    };
    if special.is_some() {
        return ExprId::PLAIN;
    }
    if CONTROL.contains(&word) {
        r.in_block(|r| node.children().skip(1).for_each(|it| _ = r.read(it)));
        return ExprId::UNKNOWN;
    }
    let callee = callee(r, target);
    // `value.field` reads a map, unless the value is a module.
    let holder = target.field("left").filter(|it| directives::full_name(r, *it).is_none() && !it.is("atom"));
    if holder.is_some() && piped.is_none() && !node.has("arguments") {
        return ExprId::UNKNOWN;
    }
    let mut values: Vec<ExprId> = piped.into_iter().chain(r.values(arguments(node))).collect();
    if let Some(block) = node.child("do_block") {
        r.read(block);
        // A block joins the keywords before it, if there are any.
        values.extend(arguments(node).last().is_none_or(|it| !it.is("keywords")).then_some(ExprId::PLAIN));
    }
    r.out.call(callee, &values, target.end().saturating_sub(1))
}

fn callee(r: &mut Reader, target: Node) -> ExprId {
    match (target.kind(), target.field("left"), target.field("right")) {
        ("identifier", ..) => r.out.name(target.text(), Space::Function),
        ("dot", Some(erlang), Some(name)) if erlang.is("atom") => {
            let module = r.out.add(Expr::Global(erlang.text().into()));
            r.out.member(module, name.text(), Space::Function)
        }
        ("dot", holder, Some(name)) => {
            let holder = r.read(holder);
            r.out.member(holder, name.text(), Space::Function)
        }
        ("dot", function, None) => r.read(function),
        _ => r.read(target),
    }
}

/// `&name/2` names a function, and any other `&` makes one.
fn capture(r: &mut Reader, operand: Node) -> ExprId {
    let is_named =
        operand.field_text("operator") == "/" && operand.field("right").is_some_and(|it| it.is("integer"));
    match operand
        .field("left")
        .filter(|it| is_named && (it.is("identifier") || it.is("call") && !it.has("arguments")))
    {
        Some(named) => {
            let function = callee(r, named.field("target").unwrap_or(named));
            r.out.site(SiteKind::Value, function, named.start())
        }
        None if operand.is("integer") => ExprId::UNKNOWN,
        None => r.lambda(operand, |r, _| {
            r.parameter(None, None, Flags::VARIADIC);
            r.returns(operand);
        }),
    }
}
