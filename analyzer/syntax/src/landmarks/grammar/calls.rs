//! Calls and decorators with their arguments. Every grammar has a node for a list of arguments.

use super::STRINGS;
use crate::details::{Argument, Literal, Scalar};
use crate::grammar::Node;
use crate::landmarks::{Call, Landmarks, MOST_ITEMS, callee_name, excerpt, is_in_a_name, unquoted};
use crate::parser::Request;

const ARGUMENT_LISTS: &[&str] = &[
    "arguments", "argument_list", "value_arguments", "annotation_arguments", "annotation_argument_list",
    "attribute_argument_list",
];
/// The nodes that only wrap an argument, or a run of them.
const WRAPPERS: &[&str] = &[
    "argument", "value_argument", "named_argument", "attribute_argument", "element_value_pair", "pair",
    "keywords", "array_element_initializer", "expression_list",
];
const LISTS: &[&str] = &[
    "array",
    "list",
    "array_literal",
    "list_literal",
    "array_creation_expression",
    "array_expression",
    "element_value_array_initializer",
    "collection_literal",
    "collection_expression",
    "hash",
];
const SYMBOLS: &[&str] = &["simple_symbol", "hash_key_symbol", "atom"];

pub(super) fn collect(node: Node, request: Request, found: &mut Landmarks) {
    if request.spec.declarations.decorator_nodes.contains(&node.kind()) {
        found.decorators.extend(decorator(node));
    } else if ARGUMENT_LISTS.contains(&node.kind()) || is_macro_input(node) {
        found.calls.extend(call(node, request));
    } else if node.is("infix_expression") {
        found.calls.extend(infix_call(node, request));
    }
}

fn is_macro_input(node: Node) -> bool {
    node.is("token_tree") && node.parent().is_some_and(|parent| parent.is("macro_invocation"))
}

fn call(list: Node, request: Request) -> Option<Call> {
    let mut holders = std::iter::successors(list.parent(), |it| it.parent()).take(3);
    let whole = holders.find(|holder| holder.start() < list.start())?;
    let callee = callee_name(whole.text_to(list.start()));
    request.wants_call(callee).then(|| {
        let is_beside = |block: &Node| {
            list.text_to(block.start()).get(list.text().len()..).is_some_and(|gap| !gap.contains('\n'))
        };
        let block = list.following().filter(|next| next.text().starts_with('{')).filter(is_beside);
        Call {
            range: whole.range(),
            block_end: block.map_or(0, Node::end).max(whole.end()),
            callee: callee.to_owned(),
            arguments: arguments(list.parts()),
        }
    })
}

/// Scala's `"adds" in {…}`, with the last string before the operator as its argument.
fn infix_call(node: Node, request: Request) -> Option<Call> {
    let callee = Some(node.field_text("operator")).filter(|name| request.wants_call(name))?;
    node.field("right").filter(|block| block.text().starts_with('{'))?;
    let left = node.field("left")?;
    let title = Some(left.field("right").unwrap_or(left)).filter(|it| STRINGS.contains(&it.kind()))?;
    let arguments = vec![Argument { keyword: None, value: Literal::Scalar(scalar(title)) }];
    Some(Call {
        range: (title.start(), node.end()),
        block_end: node.end(),
        callee: callee.to_owned(),
        arguments,
    })
}

fn decorator(node: Node) -> Option<Call> {
    // In Elixir it shares its kind with every other unary operator.
    (!node.is("unary_operator") || node.text().starts_with('@')).then_some(())?;
    let written = node.text().trim_start_matches(['#', '[', '@', ' ']);
    let name = &written[..written.len() - written.trim_start_matches(is_in_a_name).len()];
    let is_list = |it: &Node| ARGUMENT_LISTS.contains(&it.kind()) || it.is("token_tree");
    // Swift's have no node of their own.
    let loose = || node.parts().skip_while(|part| !part.is("("));
    let arguments = match node.descendants().find(is_list).filter(|_| !node.has("(")) {
        Some(list) => arguments(list.parts()),
        None => arguments(loose()),
    };
    Some(Call { range: node.range(), block_end: node.end(), callee: name.to_owned(), arguments })
}

/// From the parts of a list, with their commas and brackets.
fn arguments<'t>(parts: impl Iterator<Item = Node<'t>>) -> Vec<Argument> {
    let argument = |(keyword, value): (Option<String>, Value)| Argument { keyword, value: literal(value) };
    items(parts).into_iter().map(argument).collect()
}

/// One node, or the first and the last of several tokens.
#[derive(Clone, Copy)]
struct Value<'t>(Node<'t>, Node<'t>);

/// Each item between the commas, with its key.
fn items<'t>(parts: impl Iterator<Item = Node<'t>>) -> Vec<(Option<String>, Value<'t>)> {
    let is_bracket =
        |part: &Node| part.is_token() && matches!(part.kind(), "(" | ")" | "[" | "]" | "{" | "}" | "array");
    let (mut flat, mut pending) = (Vec::new(), Vec::from_iter(parts.take(4 * MOST_ITEMS)));
    pending.reverse();
    while let Some(part) = pending.pop() {
        if WRAPPERS.contains(&part.kind()) || part.is("label") {
            let first = pending.len();
            pending.extend(part.parts().take(4 * MOST_ITEMS));
            pending[first..].reverse();
        } else if !is_bracket(&part) && !part.kind().ends_with("open_paren") {
            flat.push(part);
        }
    }
    let item = |parts: &[Node<'t>]| match *parts {
        [] => None,
        [key, mark, first, ..] if matches!(mark.kind(), "=" | ":" | "=>") => {
            Some((Some(key_of(key)), Value(first, *parts.last()?)))
        }
        [key, value] if key.is("keyword") => Some((Some(key_of(key)), Value(value, value))),
        [first, ..] => Some((None, Value(first, *parts.last()?))),
    };
    flat.split(|part| part.is(",")).filter_map(item).take(MOST_ITEMS).collect()
}

fn key_of(key: Node) -> String {
    unquoted(key.text()).trim_matches([':', ' ']).to_owned()
}

fn literal(value: Value) -> Literal {
    let Value(node, last) = value;
    if node != last || !LISTS.contains(&node.kind()) {
        return Literal::Scalar(flat(value));
    }
    let items = items(node.parts());
    match items.iter().map(|(key, value)| Some((key.clone()?, flat(*value)))).collect::<Option<Vec<_>>>() {
        Some(entries) if !entries.is_empty() => Literal::Map(entries),
        _ => Literal::List(items.into_iter().map(|(_, value)| flat(value)).collect()),
    }
}

fn flat(Value(first, last): Value) -> Scalar {
    if first == last { scalar(first) } else { Scalar::Computed(excerpt(first.text_to(last.end()))) }
}

fn scalar(node: Node) -> Scalar {
    let text = node.text();
    let is_hole = |part: Node| {
        ["interpolat", "substitution", "variable_name"].iter().any(|word| part.kind().contains(word))
    };
    match node.kind() {
        kind if SYMBOLS.contains(&kind) => Scalar::Text(text.trim_matches(':').to_owned()),
        kind if STRINGS.contains(&kind) && node.descendants().any(is_hole) => {
            Scalar::Template(unquoted(text).to_owned())
        }
        kind if STRINGS.contains(&kind) => Scalar::Text(unquoted(text).to_owned()),
        _ if matches!(text, "true" | "false") => Scalar::Boolean(text == "true"),
        _ if !text.chars().all(is_in_a_name) => Scalar::Computed(excerpt(text)),
        _ if text.trim_start_matches('-').starts_with(|first: char| first.is_ascii_digit()) => {
            Scalar::Number(text.to_owned())
        }
        _ => Scalar::Name(text.to_owned()),
    }
}
