//! Words, string literals and punctuation, with the comments left out.

use crate::Language;
use crate::spec::Lexicon;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    Literal,
    Mark,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    /// A literal's text is what stands between its quotes.
    pub text: &'a str,
    pub offset: u32,
    pub starts_line: bool,
}

/// A file's tokens. A position past either end holds an empty mark.
#[derive(Clone, Copy)]
pub(super) struct Tokens<'t, 'a>(pub &'t [Token<'a>]);

impl<'a> Tokens<'_, 'a> {
    pub fn positions(self) -> std::ops::Range<usize> {
        0..self.0.len()
    }

    pub fn at(self, position: usize) -> Token<'a> {
        self.0.get(position).copied().unwrap_or(Token {
            kind: Kind::Mark,
            text: "",
            offset: 0,
            starts_line: true,
        })
    }

    /// The word or mark at a position, and nothing for a literal.
    pub fn code(self, position: usize) -> &'a str {
        Some(self.at(position)).filter(|token| token.kind != Kind::Literal).map_or("", |token| token.text)
    }

    pub fn before(self, position: usize, steps: usize) -> &'a str {
        position.checked_sub(steps).map_or("", |earlier| self.code(earlier))
    }

    pub fn literal(self, position: usize) -> Option<&'a str> {
        Some(self.at(position)).filter(|token| token.kind == Kind::Literal).map(|token| token.text)
    }

    /// The position after the bracket that closes the one at `open`, looking a bounded way ahead.
    pub fn after_group(self, open: usize) -> usize {
        const LONGEST: usize = 400;
        let (openers, closers) = if self.code(open) == "<" { ("<", ">") } else { ("([{", ")]}") };
        let mut depth = 0;
        let end = (open..self.0.len().min(open + LONGEST)).find(|&position| {
            if self.at(position).kind == Kind::Mark {
                depth += i32::from(openers.contains(self.code(position)))
                    - i32::from(closers.contains(self.code(position)));
            }
            depth <= 0
        });
        end.unwrap_or(open) + 1
    }
}

pub(super) fn scan(language: Language, text: &str) -> Vec<Token<'_>> {
    let Lexicon { line_comments, block_comment, has_characters, strings_span_lines, .. } =
        language.spec().lexicon;
    let (mut tokens, mut rest, mut starts_line) = (Vec::new(), text, true);
    while let Some(first) = rest.chars().next() {
        let offset = (text.len() - rest.len()) as u32;
        let past =
            |from: usize, end: &str| rest[from..].find(end).map_or(rest.len(), |at| from + at + end.len());
        let (length, token) = if first.is_whitespace() {
            starts_line |= first == '\n';
            (first.len_utf8(), None)
        } else if let Some((open, close)) = block_comment.filter(|(open, _)| rest.starts_with(open)) {
            (past(open.len(), close), None)
        } else if line_comments.iter().any(|mark| rest.starts_with(mark)) {
            (rest.find('\n').unwrap_or(rest.len()), None)
        } else if language == Language::Rust && rest.starts_with("r#\"") {
            let end = past(3, "\"#");
            (end, Some((Kind::Literal, rest[3..end].trim_end_matches("\"#"))))
        } else if is_wordlike(first) {
            let end = rest.find(|it| !is_wordlike(it)).unwrap_or(rest.len());
            (end, Some((Kind::Word, &rest[..end])))
        } else if first == '\'' && has_characters {
            (
                ["'\"'", "'\\\"'", "'\\''"].iter().find(|it| rest.starts_with(**it)).map_or(1, |it| it.len()),
                None,
            )
        } else if "\"'`".contains(first) {
            let (end, content) = literal(rest, strings_span_lines || first == '`');
            (end, Some((Kind::Literal, content)))
        } else {
            (first.len_utf8(), Some((Kind::Mark, &rest[..first.len_utf8()])))
        };
        if let Some((kind, text)) = token {
            tokens.push(Token { kind, text, offset, starts_line: std::mem::take(&mut starts_line) });
        }
        rest = &rest[length..];
    }
    tokens
}

fn is_wordlike(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == '$'
}

/// The length of the literal that `text` opens, and its content. One left open ends with its line.
fn literal(text: &str, spans_lines: bool) -> (usize, &str) {
    let bytes = text.as_bytes();
    let is_triple = bytes.len() >= 3 && bytes[1] == bytes[0] && bytes[2] == bytes[0];
    let quote = &bytes[..if is_triple { 3 } else { 1 }];
    let mut at = quote.len();
    while at < bytes.len() {
        if bytes[at..].starts_with(quote) {
            return (at + quote.len(), &text[quote.len()..at]);
        }
        if bytes[at] == b'\n' && !is_triple && !spans_lines {
            return (at, "");
        }
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    (text.len(), "")
}
