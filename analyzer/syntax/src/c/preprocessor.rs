//! Includes and macros.

use super::annotations::{Token, tokens};
use crate::ImportForm;
use crate::grammar::{Node, Reader};
use crate::symbols::{DefId, DefKind, Definition, Expr, ExprId, Flags, Name, SiteKind, Space};

const KEYWORDS: &[&str] = &[
    "if", "while", "for", "switch", "return", "sizeof", "defined", "else", "do", "typeof", "decltype",
    "void", "int", "char",
];

pub(super) fn visit(r: &mut Reader, node: Node) -> Option<()> {
    match node.kind() {
        "preproc_include" => include(r, node),
        "preproc_function_def" => function_macro(r, node),
        "preproc_def" => object_macro(r, node),
        "preproc_call" => {}
        _ => return None,
    }
    Some(())
}

fn include(r: &mut Reader, node: Node) {
    let form = match node.field("path").map(Node::kind) {
        Some("string_literal") => ImportForm::Statement,
        Some("system_lib_string") => ImportForm::System,
        _ => return r.imports.facts.computed_imports += 1,
    };
    let file = r.import(r.new_import(node, node.field_text("path").trim_matches(['"', '<', '>']), form));
    r.out.bind(DefId::FILE, Name::GLOB, file, Space::Any, Flags::PRIVATE);
}

/// A function that makes the calls which its body spells out.
fn function_macro(r: &mut Reader, node: Node) {
    let definition = r.definition(DefKind::Function, node, node.field("name"), Flags::NONE);
    let function =
        r.function(Definition { signature: node.field_text("parameters"), ..definition }, |r, _| {
            node.within("parameters").for_each(|name| _ = r.parameter(Some(name), None, Flags::OPTIONAL));
            r.parameter(None, None, Flags::VARIADIC);
            r.out.declare_result(ExprId::UNKNOWN);
            spelled_calls(r, node.field("value"));
        });
    r.out.bind(DefId::FILE, node.field_text("name"), function, Space::Function, Flags::PRIVATE);
}

/// One that is only another name stands for it. The calls in any other belong to the file.
fn object_macro(r: &mut Reader, node: Node) {
    let body = node.field("value");
    match tokens(body.map_or("", Node::text), false).take(2).collect::<Vec<Token>>()[..] {
        [word] if word.is_word() && word.text != node.field_text("name") => {
            let other = r.out.name(word.text, Space::Function);
            r.out.bind(DefId::FILE, node.field_text("name"), other, Space::Function, Flags::PRIVATE);
        }
        _ => spelled_calls(r, body),
    }
}

fn spelled_calls(r: &mut Reader, body: Option<Node>) {
    let Some(body) = body else { return };
    let words: Vec<Token> = [Token::default(); 2].into_iter().chain(tokens(body.text(), false)).collect();
    for window in words.windows(4) {
        let [earlier, previous, name, next] = [window[0], window[1], window[2], window[3]];
        let is_declared = previous.is_word() && !matches!(previous.text, "return" | "else" | "do");
        if next.text != "("
            || !name.is_word()
            || KEYWORDS.contains(&name.text)
            || previous.text == "#"
            || is_declared
        {
            continue;
        }
        let callee = match (earlier.text, previous.text) {
            (_, ".") | ("-", ">") | (":", ":") => r.out.member(ExprId::UNKNOWN, name.text, Space::Function),
            _ => r.out.name(name.text, Space::Function),
        };
        let spread = r.out.add(Expr::Spread);
        let call = r.out.result(callee, &[spread]);
        r.out.site(SiteKind::Call, call, body.start() + name.start as u32);
    }
}
