//! A file as tokens, comments and a few constructs, in one shape for every language.
//!
//! The language's parser says where strings, comments and constructs are; the rest is cut into
//! words and marks, so the same code gives the same tokens however it is laid out.

pub(crate) mod grammar;
pub(crate) mod javascript;
pub(crate) mod python;
mod tokens;

use std::ops::Range;

pub use tokens::{Token, TokenKind};

use crate::Language;
use crate::source::Source;

/// Byte offsets.
type Span = (u32, u32);

/// What a parser found. Spans may come in any order, and one inside a string or comment is dropped.
#[derive(Default)]
pub(crate) struct Landmarks {
    strings: Vec<Span>,
    comments: Vec<Span>,
    conditionals: Vec<Span>,
    /// Each with the offset of its body.
    handlers: Vec<(Span, u32)>,
    return_types: Vec<Span>,
    /// Where the depth of indentation changes, if that is syntax.
    indents: Vec<(u32, u16)>,
}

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
    pub fn read(language: Language, bytes: &[u8]) -> Self {
        let syntax = language.syntax();
        let (source, _) = Source::decode(bytes, syntax.declared_encoding(bytes));
        let found = syntax.landmarks(&source);
        let (tokens, comments) = tokens::cut(&source, &found);
        let position = |offset: u32| tokens.partition_point(|it| it.start < offset);
        let range = |&(start, end): &Span| position(start)..position(end);
        let mut conditionals = Vec::from_iter(found.conditionals.iter().map(range));
        conditionals.sort_by_key(|it| it.start);
        let handler = |&((start, end), body): &(Span, u32)| Handler {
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
        if !matches!(language, Language::Python | Language::Ruby | Language::Elixir | Language::Scala) {
            let braced = (1..outline.tokens.len()).filter_map(|at| outline.braced_handler(at, language));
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

    /// Whether these words and marks, given with spaces between, start at a position.
    pub fn reads(&self, at: usize, words: &str) -> bool {
        words.split(' ').enumerate().all(|(step, word)| self.code(at.wrapping_add(step)) == word)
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
    fn braced_handler(&self, at: usize, language: Language) -> Option<Handler> {
        const LONGEST_HEAD: usize = 24;
        let opens = self.code(at) == "catch" || language == Language::Dart && self.code(at) == "on";
        if !opens || self.before(at, 1) != "}" {
            return None;
        }
        let mut head = std::iter::successors(Some(at), |it| Some(self.past(*it))).take(LONGEST_HEAD);
        let brace = head.find(|it| self.code(*it) == "{")?;
        Some(Handler { head: at..brace, body: brace + 1..self.past(brace) - 1 })
    }
}
