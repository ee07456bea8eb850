//! Cuts the text between strings and comments into words and marks.

use crate::Position;
use crate::landmarks::Landmarks;
use crate::source::Source;

const LONG_MARKS: &[&str] =
    &["===", "!==", "...", "==", "!=", "<=", ">=", "=>", "->", "::", ":=", "||", "&&", "=~", "~="];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TokenKind {
    Word,
    Mark,
    String,
}

#[derive(Debug, Clone, Copy)]
pub struct Token {
    pub kind: TokenKind,
    pub line: u32,
    pub column: u32,
    pub starts_line: bool,
    /// How many indented blocks are open, where indentation is syntax.
    pub indent: u16,
    pub(super) start: u32,
    pub(super) end: u32,
    /// The bracket that closes this one, or its own position.
    pub(super) closer: u32,
}

impl Token {
    pub fn position(&self) -> Position {
        Position { line: self.line, column: self.column }
    }
}

pub(super) fn cut(source: &Source, found: &Landmarks) -> (Vec<Token>, Vec<(u32, String)>) {
    let text = source.text();
    let strings = found.strings.iter().map(|&(start, end)| (start, end, true));
    let mut opaque = Vec::from_iter(strings.chain(found.comments.iter().map(|&(a, b)| (a, b, false))));
    opaque.retain(|&(start, end, _)| start < end && text.get(start as usize..end as usize).is_some());
    opaque.sort_by_key(|&(start, end, _)| (start, std::cmp::Reverse(end)));
    let mut cutter = Cutter { source, found, tokens: Vec::new(), open: Vec::new() };
    let (mut comments, mut done) = (Vec::new(), 0);
    for (start, end, is_string) in opaque {
        if start < done {
            continue;
        }
        cutter.code(done, start);
        if is_string {
            cutter.push(TokenKind::String, start, end);
        } else {
            let lines = text[start as usize..end as usize].lines().map(str::to_owned);
            comments.extend((source.line(start)..).zip(lines));
        }
        done = end;
    }
    cutter.code(done, text.len() as u32);
    (cutter.tokens, comments)
}

struct Cutter<'a> {
    source: &'a Source<'a>,
    found: &'a Landmarks,
    tokens: Vec<Token>,
    open: Vec<usize>,
}

impl Cutter<'_> {
    fn code(&mut self, start: u32, end: u32) {
        let is_word = |it: char| it.is_alphanumeric() || it == '_';
        let mut rest = &self.source.text()[start as usize..end as usize];
        loop {
            rest = rest.trim_start_matches(|it: char| it.is_whitespace());
            let Some(first) = rest.chars().next() else { return };
            let (kind, length) = if is_word(first) {
                (TokenKind::Word, rest.find(|it| !is_word(it)).unwrap_or(rest.len()))
            } else {
                let long = LONG_MARKS.iter().find(|mark| rest.starts_with(**mark));
                (TokenKind::Mark, long.map_or(first.len_utf8(), |mark| mark.len()))
            };
            let (at, position) = (end - rest.len() as u32, self.tokens.len());
            self.push(kind, at, at + length as u32);
            if matches!(first, '(' | '[' | '{') {
                self.open.push(position);
            } else if let Some(opener) = self.open.pop_if(|_| matches!(first, ')' | ']' | '}')) {
                self.tokens[opener].closer = position as u32;
            }
            rest = &rest[length..];
        }
    }

    fn push(&mut self, kind: TokenKind, start: u32, end: u32) {
        let Position { line, column } = self.source.position(start);
        let starts_line = self.tokens.last().is_none_or(|last| self.source.line(last.end - 1) < line);
        let indents = &self.found.indents;
        let indent = indents[..indents.partition_point(|it| it.0 <= start)].last().map_or(0, |it| it.1);
        let closer = self.tokens.len() as u32;
        self.tokens.push(Token { kind, line, column, starts_line, indent, start, end, closer });
    }
}
