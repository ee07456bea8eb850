//! A file as tokens, comments and a few constructs, in one shape for every language.
//!
//! The language's parser says where strings, comments and constructs are; the rest is cut into
//! words and marks, so the same code gives the same tokens however it is laid out.

mod tokens;

use std::ops::Range;

pub use tokens::{Token, TokenKind};

use crate::landmarks::Landmarks;
use crate::source::{Offsets, Source};
use crate::spec::Spec;
use crate::{Position, Span};

/// No statement that matters here is longer, and the bound keeps nested ones linear.
const LONGEST_STATEMENT: usize = 2000;

/// Every range is of positions in `tokens`.
pub struct Outline {
    text: String,
    pub tokens: Vec<Token>,
    /// Each line of each comment, with its number.
    pub comments: Vec<(u32, String)>,
    /// `if` and its kin, whole, in source order.
    pub conditionals: Vec<Range<usize>>,
    pub handlers: Vec<Handler>,
    pub return_types: Vec<Range<usize>>,
}

/// A `catch`, `except` or `rescue`.
pub struct Handler {
    pub head: Range<usize>,
    pub body: Range<usize>,
}

impl Outline {
    pub(crate) fn new(spec: &Spec, source: &Source, found: &Landmarks) -> Self {
        let (tokens, comments) = tokens::cut(source, found);
        let range = |offsets: &Offsets| between(&tokens, *offsets);
        let mut conditionals = Vec::from_iter(found.conditionals.iter().map(range));
        conditionals.sort_by_key(|it| it.start);
        let handler = |&((start, end), body): &(Offsets, u32)| Handler {
            head: range(&(start, body)),
            body: range(&(body, end)),
        };
        let mut outline = Self {
            text: source.text().to_owned(),
            comments,
            conditionals,
            handlers: found.handlers.iter().map(handler).collect(),
            return_types: found.return_types.iter().map(range).filter(|it| !it.is_empty()).collect(),
            tokens,
        };
        let openers = spec.errors.braced_handlers;
        if !openers.is_empty() {
            let braced = (1..outline.tokens.len()).filter_map(|at| outline.braced_handler(at, openers));
            outline.handlers = braced.collect();
        }
        outline
    }

    /// The word or mark at a position; nothing for a string, or past either end.
    pub fn code(&self, at: usize) -> &str {
        self.tokens.get(at).filter(|it| it.kind != TokenKind::String).map_or("", |_| self.written(at))
    }

    pub fn before(&self, at: usize, steps: usize) -> &str {
        self.code(at.wrapping_sub(steps))
    }

    pub fn written(&self, at: usize) -> &str {
        self.tokens.get(at).map_or("", |it| &self.text[it.start as usize..it.end as usize])
    }

    pub fn is(&self, at: usize, kind: TokenKind) -> bool {
        self.tokens.get(at).is_some_and(|it| it.kind == kind)
    }

    /// Whether these words and marks start at a position.
    pub fn reads(&self, at: usize, words: &[&str]) -> bool {
        words.iter().enumerate().all(|(step, &word)| self.code(at.wrapping_add(step)) == word)
    }

    /// The word or mark at a position, the one before it, and the next.
    pub fn around(&self, at: usize) -> (&str, &str, &str) {
        (self.code(at), self.before(at, 1), self.code(at + 1))
    }

    /// Whether one of these and a dot come before a position.
    pub fn is_member_of(&self, at: usize, receivers: &[&str]) -> bool {
        self.before(at, 1) == "." && receivers.contains(&self.before(at, 2))
    }

    /// `skip: …`, with any value but `false`.
    pub(crate) fn is_skip_option(&self, at: usize) -> bool {
        self.reads(at, &["skip", ":"]) && self.code(at + 2) != "false"
    }

    pub(crate) fn offsets(&self, at: usize) -> Offsets {
        (self.tokens[at].start, self.tokens[at].end)
    }

    /// The tokens that start between two offsets.
    pub(crate) fn between(&self, offsets: Offsets) -> Range<usize> {
        between(&self.tokens, offsets)
    }

    /// The tokens that start inside a span.
    pub fn within(&self, span: Span) -> Range<usize> {
        let from = |position: Position| self.tokens.partition_point(|token| token.position() < position);
        from(span.start)..from(span.end)
    }

    /// A token as it counts in a comparison: nothing for the marks that formatters add and remove.
    pub fn normalized(&self, at: usize) -> Option<&str> {
        match self.written(at) {
            text if self.is(at, TokenKind::String) => Some(text.trim_matches(['"', '\'', '`'])),
            "(" | ")" | "{" | "}" | "," | ";" | "\\" => None,
            text => Some(text),
        }
    }

    pub fn starts_statement(&self, at: usize) -> bool {
        let before = self.before(at, 1);
        matches!(before, ";" | "{" | "}")
            || self.tokens.get(at).is_some_and(|it| it.starts_line)
                && !matches!(before, "(" | "[" | "," | "." | "=" | "=>" | "||" | "&&" | "?" | ":=")
    }

    /// From a token to the end of its statement, or of the brackets around it.
    pub fn statement(&self, start: usize) -> Range<usize> {
        let limit = self.tokens.len().min(start + LONGEST_STATEMENT);
        let mut at = start + 1;
        while at < limit && !matches!(self.code(at), ";" | ")" | "]" | "}") {
            let goes_on = || {
                self.code(at) == "."
                    || matches!(self.before(at, 1), "." | "," | "\\" | "==" | "!=" | "||" | "&&" | "=" | "+")
            };
            if self.tokens[at].starts_line && !goes_on() {
                break;
            }
            at = self.past(at);
        }
        start..at.min(limit)
    }

    /// The position that follows a token, or the whole group if it opens one.
    pub fn past(&self, at: usize) -> usize {
        self.tokens.get(at).map_or(at, |it| it.closer as usize) + 1
    }

    /// The tokens on one line, with a space wherever the source has a gap.
    pub fn excerpt(&self, range: Range<usize>, max_chars: usize) -> String {
        let mut text = String::new();
        for at in range.clone().take(max_chars + 1).take_while(|at| *at < self.tokens.len()) {
            if at > range.start && self.tokens[at - 1].end < self.tokens[at].start {
                text.push(' ');
            }
            text.extend(self.written(at).chars().take(max_chars).map(|it| if it == '\n' { ' ' } else { it }));
        }
        if let Some((cut, _)) = text.char_indices().nth(max_chars) {
            text.replace_range(cut.., "…");
        }
        text
    }

    /// `} catch (…) {…}`, which is spelled alike wherever blocks have braces.
    fn braced_handler(&self, at: usize, openers: &[&str]) -> Option<Handler> {
        const LONGEST_HEAD: usize = 24;
        if !openers.contains(&self.code(at)) || self.before(at, 1) != "}" {
            return None;
        }
        let mut head = std::iter::successors(Some(at), |it| Some(self.past(*it))).take(LONGEST_HEAD);
        let brace = head.find(|it| self.code(*it) == "{")?;
        Some(Handler { head: at..brace, body: brace + 1..self.past(brace) - 1 })
    }
}

fn between(tokens: &[Token], (start, end): Offsets) -> Range<usize> {
    let position = |offset| tokens.partition_point(|token| token.start < offset);
    position(start)..position(end)
}
