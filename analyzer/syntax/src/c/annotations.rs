//! Macros that stand for attributes, linkage or nothing: `API int f(void) NOTHROW`.
//!
//! No grammar can read them, and they are in most declarations of most libraries. They are told
//! from types and functions by their capitals and by where they stand.

use std::ops::Range;

use crate::grammar::{blanked, line_end};

/// Words that start a declaration or a type, so that what comes just before them is neither.
const OPENERS: &[&str] = &[
    "auto",
    "bool",
    "char",
    "class",
    "constexpr",
    "double",
    "enum",
    "explicit",
    "extern",
    "float",
    "friend",
    "inline",
    "int",
    "long",
    "namespace",
    "private",
    "protected",
    "public",
    "short",
    "signed",
    "static",
    "struct",
    "template",
    "typedef",
    "typename",
    "union",
    "unsigned",
    "using",
    "virtual",
    "void",
];
/// Words that are no part of a type's name.
const SPECIFIERS: &[&str] = &[
    "const",
    "constexpr",
    "explicit",
    "extern",
    "friend",
    "inline",
    "static",
    "typedef",
    "virtual",
    "volatile",
];
const AFTER_PARAMETERS: &[&str] = &[")", "const", "noexcept", "override", "final", "try"];

/// A word, a literal, or one mark.
#[derive(Clone, Copy, Default)]
pub(super) struct Token<'a> {
    pub text: &'a str,
    pub start: usize,
}

impl Token<'_> {
    pub fn is_word(self) -> bool {
        self.text.starts_with(|letter: char| letter.is_alphabetic() || letter == '_')
    }

    fn is_macro(self) -> bool {
        let is_shouted = self.text.len() > 2 && !self.text.bytes().any(|byte| byte.is_ascii_lowercase());
        self.is_word()
            && (is_shouted
                || self.text.starts_with("__")
                    && !self.text.ends_with("_t")
                    && !self.text.starts_with("__int"))
    }

    fn end(self) -> usize {
        self.start + self.text.len()
    }
}

/// The tokens outside comments, and with `skip_directives` outside directives.
pub(super) fn tokens(text: &str, skip_directives: bool) -> impl Iterator<Item = Token<'_>> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        loop {
            let (start, byte) = (at, *bytes.get(at)?);
            at += 1;
            match (byte, bytes.get(at)) {
                (b'#', _) if skip_directives => at = line_end(text, start),
                (b'/', Some(b'/')) => at = line_end(text, start),
                (b'/', Some(b'*')) => at = text[at + 1..].find("*/").map_or(text.len(), |end| at + end + 3),
                (b'"' | b'\'', _) => {
                    while let Some(&inner) = bytes.get(at).filter(|inner| **inner != b'\n') {
                        at += if inner == b'\\' { 2 } else { 1 };
                        if inner == byte {
                            break;
                        }
                    }
                    return Some(Token { text: "\"", start });
                }
                _ if byte.is_ascii_whitespace() || byte == b'\\' => {}
                _ => {
                    let is_word =
                        |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
                    if is_word(&byte) {
                        at += bytes[at..].iter().take_while(|it| is_word(it)).count();
                    }
                    return Some(Token { text: text.get(start..at).unwrap_or_default(), start });
                }
            }
        }
    })
}

pub(super) fn without_annotations(text: &str) -> Option<String> {
    let tokens: Vec<Token> = tokens(text, true).collect();
    let closers = closers(&tokens);
    let mut dropped: Vec<Range<usize>> = Vec::new();
    // The tokens of the declaration so far that were kept.
    let mut kept: Vec<Token> = Vec::new();
    let mut index = 0;
    while let Some(&token) = tokens.get(index) {
        let previous = kept.last().copied().unwrap_or_default();
        let has_arguments = tokens.get(index + 1).is_some_and(|it| it.text == "(");
        let last = if has_arguments { closers[index + 1] } else { index };
        if token.is_macro() && is_annotation(text, &kept, &tokens[index..=last], &tokens[last + 1..]) {
            dropped.push(token.start..tokens[last].end());
            index = last + 1;
            continue;
        }
        let is_code = token.text == "{"
            && (AFTER_PARAMETERS.contains(&previous.text)
                || kept.iter().rev().take(64).any(|it| matches!(it.text, ")" | "=" | "enum")));
        if is_code
            && !kept.iter().take(16).any(|it| {
                matches!(it.text, "struct" | "class")
                    && previous.text != ")"
                    && previous.text != "="
                    && kept[0].text != "enum"
            })
        {
            index = closers[index];
        }
        match token.text {
            ";" | "{" | "}" => kept.clear(),
            ":" if matches!(previous.text, "public" | "private" | "protected") => kept.clear(),
            _ => kept.push(token),
        }
        index += 1;
    }
    (!dropped.is_empty()).then(|| blanked(text, dropped))
}

/// For each opening bracket, the one that closes it. Any other token closes itself.
fn closers(tokens: &[Token]) -> Vec<usize> {
    let mut closers: Vec<usize> = (0..tokens.len()).collect();
    let (mut round, mut curly) = (Vec::new(), Vec::new());
    for (index, token) in tokens.iter().enumerate() {
        match token.text {
            "(" => round.push(index),
            "{" => curly.push(index),
            ")" => round.pop().into_iter().for_each(|opener| closers[opener] = index),
            "}" => curly.pop().into_iter().for_each(|opener| closers[opener] = index),
            _ => {}
        }
    }
    closers
}

/// `before` is the declaration so far, and `candidate` a macro with its arguments, if it has any.
fn is_annotation(text: &str, before: &[Token], candidate: &[Token], after: &[Token]) -> bool {
    let ahead = |index: usize| after.get(index).copied().unwrap_or_default();
    let (previous, next) = (before.last().copied().unwrap_or_default(), ahead(0));
    let has_arguments = candidate.len() > 1;
    let recent = &before[before.len().saturating_sub(64)..];
    let follows_type =
        previous.is_word() && !SPECIFIERS.contains(&previous.text) || matches!(previous.text, "*" | "&");
    let ends_line = text
        .get(candidate[candidate.len() - 1].end()..next.start)
        .is_none_or(|gap| gap.contains("\n\n") || has_arguments && gap.contains('\n'));
    // A type and then a name follow, so this is neither.
    let type_follows = next.is_word()
        && (ahead(1).is_word() && !ahead(1).is_macro() || matches!(ahead(1).text, "*" | "&" | "<" | ":"));
    match previous.text {
        _ if recent.iter().any(|it| it.text == "=") && recent[0].text != "template" => false,
        "class" | "struct" | "union" | "enum" => {
            next.is_word() && (has_arguments || matches!(ahead(1).text, "{" | ":" | "final"))
        }
        ")" | "noexcept" | "override" => true,
        "const" if recent.len() > 1 && recent[recent.len() - 2].text == ")" => true,
        _ if OPENERS.contains(&next.text) || type_follows => !has_arguments || !follows_type,
        "" if ends_line || next.text == "}" => next.text != "{" && next.text != ";",
        // `int WINAPI f(`, and `int count GUARDED_BY(lock);`
        _ if follows_type && !has_arguments && next.is_word() => true,
        _ if follows_type && matches!(next.text, ";" | "=") => {
            previous.is_word()
                && !OPENERS.contains(&previous.text)
                && has_arguments
                && recent.iter().filter(|it| it.is_word() && !SPECIFIERS.contains(&it.text)).count() > 1
        }
        _ => false,
    }
}
