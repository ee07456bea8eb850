//! The landmarks of the languages that tree-sitter reads, by the kinds of node that they share.

mod calls;

use super::Landmarks;
use crate::grammar::Node;
use crate::parser::Request;
use crate::source::Offsets;
use crate::spec::Sign;

const STRINGS: &[&str] = &[
    "string", "string_literal", "raw_string_literal", "interpreted_string_literal",
    "verbatim_string_literal", "interpolated_string_expression", "line_string_literal",
    "multi_line_string_literal", "encapsed_string", "heredoc", "nowdoc", "heredoc_body", "char_literal",
    "character_literal", "rune_literal", "character", "char", "charlist", "sigil", "regex", "regex_literal",
    "string_array", "symbol_array", "subshell", "system_lib_string", "text",
];
const CONDITIONALS: &[&str] =
    &["if_statement", "if_expression", "guard_statement", "if", "unless", "if_modifier", "unless_modifier"];
/// Those that their grammar gives no field.
const BODIES: &[&str] = &["function_body", "class_body", "enum_class_body", "do_block"];
const FUNCTIONS: &[&str] = &[
    "function_declaration", "method_declaration", "function_item", "function_signature_item",
    "function_definition", "function_signature", "getter_signature", "local_function_statement",
    "method_elem", "protocol_function_declaration",
];

pub(crate) fn collect(root: Node, request: Request, found: &mut Landmarks) {
    found.comments = root.comments().map(Node::range).collect();
    let launching = &request.spec.launching;
    let [strings, conditionals, functions] = [STRINGS, CONDITIONALS, FUNCTIONS]
        .map(|kinds| rustc_hash::FxHashSet::from_iter(kinds.iter().copied()));
    for node in root.descendants().filter(|it| !it.is_token()) {
        calls::collect(node, request, found);
        found.sections.extend(section(node));
        if node.field_name() == "body" || BODIES.contains(&node.kind()) {
            found.bodies.push(node.range());
        }
        for (signs, only_in_tests) in [(launching.signs, false), (launching.signs_in_tests, true)] {
            if signs.iter().any(|sign| matches!(sign, Sign::Node(shows) if shows(node))) {
                found.signs.push((node.start(), only_in_tests));
            }
        }
        match node.kind() {
            kind if strings.contains(kind) => found.strings.push(node.range()),
            kind if conditionals.contains(kind) => found.conditionals.push(node.range()),
            kind if functions.contains(kind) => found.return_types.extend(return_type(node)),
            // Elixir's conditionals are macros.
            "call" if matches!(node.field_text("target"), "if" | "unless") => {
                found.conditionals.push(node.range());
            }
            "rescue" | "rescue_modifier" => {
                let body = node.field("handler").or_else(|| node.field("body"));
                let start = node.parts().find(|it| it.is_token() && it.is("rescue")).unwrap_or(node).start();
                found.handlers.push(((start, node.end()), body.map_or(node.end(), Node::start)));
            }
            "rescue_block" => found.handlers.extend(node.children_of("stab_clause").filter_map(arm)),
            "catch_clause" => {
                let arms = node.children().flat_map(Node::children).filter(|it| it.is("case_clause"));
                found.handlers.extend(arms.filter_map(arm));
            }
            _ => {}
        }
    }
}

/// Ruby and C++ say who may use a member in a line of its own, which holds until the next.
fn section(node: Node) -> Option<(Offsets, &'static str)> {
    let holder =
        || node.parent().filter(|it| matches!(it.kind(), "body_statement" | "field_declaration_list"));
    match node.kind() {
        "class_specifier" => Some((node.field("body")?.range(), "private")),
        "identifier" | "access_specifier" => {
            let label = ["public", "protected", "private"].into_iter().find(|label| *label == node.text())?;
            Some(((node.start(), holder()?.end()), label))
        }
        _ => None,
    }
}

fn arm(node: Node) -> Option<(Offsets, u32)> {
    Some((node.range(), node.parts().find(|it| it.is("->") || it.is("=>"))?.end()))
}

fn return_type(function: Node) -> Option<Offsets> {
    // Swift marks it with an arrow, and Kotlin with a colon; neither grammar gives it one field.
    if let Some(mark) = function.parts().find(|it| it.is("->") || it.is(":")) {
        return mark.after().next().map(Node::range);
    }
    let fields = ["return_type", "result", "returns", "type"];
    let mut parts = function.parts().filter(|it| fields.contains(&it.field_name()));
    let first = parts.next()?;
    // In C the stars belong to the declarator.
    let declarators = std::iter::successors(function.field("declarator"), |it| it.field("declarator"));
    let end = declarators.into_iter().find(|it| it.is("function_declarator")).map(Node::start);
    Some((first.start(), end.unwrap_or(parts.last().unwrap_or(first).end())))
}
