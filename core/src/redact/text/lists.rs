//! Lists written out in a text: of literals, and of a command's words.

use std::ops::Range;

use super::assignment::{REACH, trimmed};
use super::literals::literal_at;
use super::{Genre, Scan, end_of, is_word_byte, runs, skip_spaces, start_of};
use crate::redact::looks::is_wordy;
use crate::redact::names::{Verdict, is_description};
use crate::redact::vocabulary::{NOTHING, PROSE};
use crate::redact::{commands, rows};

/// An item of a list: the inside of a literal, or else all its text.
pub(super) struct Item {
    pub range: Range<usize>,
    pub is_literal: bool,
}

/// The items after the bracket at `open`, up to a bracket of any kind, and where they end.
pub(super) fn items_at(text: &str, open: usize) -> (Vec<Item>, usize) {
    let (mut items, mut at) = (Vec::new(), open + 1);
    while at < open + REACH {
        let start = end_of(text, at, |byte| byte.is_ascii_whitespace());
        let literal = literal_at(text, start);
        at = end_of(text, literal.as_ref().map_or(start, |it| it.end), |byte| !b",()[]{}".contains(&byte));
        match literal {
            Some(literal) if text[literal.end..at].trim().is_empty() => {
                items.push(Item { range: literal.inside, is_literal: true })
            }
            _ if start < at => items.push(Item { range: trimmed(text, start..at), is_literal: false }),
            _ => {}
        }
        if !text[at..].starts_with(',') {
            break;
        }
        at += 1;
    }
    (items, at.min(text.len()))
}

impl Scan<'_> {
    /// `("X-Api-Key", "…")`, in a row, a flat list or the arguments of a call.
    pub(super) fn lists(&mut self) {
        let text = self.text;
        for (open, _) in text.match_indices(['(', '[', '{']) {
            let (items, _) = items_at(text, open);
            let texts =
                Vec::from_iter(items.iter().map(|item| item.is_literal.then(|| &text[item.range.clone()])));
            // A call such as `read("token", "utf8")` gives no value, unless its name says that it may.
            let callee = text[start_of(text, open, is_word_byte)..open].to_lowercase();
            let may_give = [
                "", "get", "env", "set", "put", "add", "append", "header", "of", "config", "entry", "pair",
                "param", "property",
            ];
            let gives = may_give
                .iter()
                .any(|word| if word.is_empty() { callee.is_empty() } else { callee.contains(word) });
            for (at, verdict) in rows::values_in(&texts, texts.len(), self.names) {
                if texts[at].is_some_and(|value| gives || !is_wordy(value) && value.len() >= 6) {
                    self.add(items[at].range.clone(), verdict);
                }
            }
        }
    }

    /// The values inside the brackets at `start`, at any depth, without the keys and what only describes.
    pub(super) fn bracketed(&self, start: usize) -> Option<Vec<Range<usize>>> {
        let text = self.text;
        text[start..].starts_with(['(', '[', '{']).then_some(())?;
        let (mut values, mut at, mut depth, mut key) = (Vec::new(), start, 0, "");
        while at < text.len().min(start + REACH) {
            let literal = literal_at(text, at);
            let word = at..end_of(text, at, |byte| !b" \t\r\n,:=()[]{}\"'\\".contains(&byte));
            let (inside, end) =
                literal.as_ref().map_or((word.clone(), word.end), |it| (it.inside.clone(), it.end));
            if end == at {
                depth += i32::from(text[at..].starts_with(['(', '[', '{']))
                    - i32::from(text[at..].starts_with([')', ']', '}']));
                at += 1;
                if depth == 0 {
                    break;
                }
                continue;
            }
            let found = &text[inside.clone()];
            let is_subscript = text[..at]
                .strip_suffix(['[', '('])
                .is_some_and(|it| at > start + 1 && it.ends_with(char::is_alphanumeric));
            if text[skip_spaces(text, end)..].starts_with([':', '='])
                && (literal.is_some() || is_wordy(found))
            {
                key = found;
            } else if !is_description(std::mem::take(&mut key)) && !is_subscript {
                let is_bare_value =
                    self.is_data(at) && !is_wordy(found) && !NOTHING.has_any_case(found) && found.len() >= 4;
                values.extend((literal.is_some() || is_bare_value).then_some(inside));
            }
            at = end;
        }
        let inside = text.get(start + 1..at.saturating_sub(1)).unwrap_or_default();
        let is_quotation = text[..start].ends_with('=')
            && text[start..].starts_with('{')
            && !inside.contains(['"', '\'', ':', '=']);
        match () {
            // The brackets are part of a password.
            _ if text[at..].starts_with(|next: char| next.is_alphanumeric() || "!@#$%^*".contains(next)) => {
                None
            }
            // ODBC quotes with braces, and templates make holes with them.
            _ if is_quotation
                && self.is_data(start)
                && (inside.contains([' ', ';']) || !is_wordy(inside)) =>
            {
                Some(Vec::from_iter(Some(start + 1..start + 1 + inside.len())))
            }
            _ => Some(values),
        }
    }

    /// A command, as a shell takes it or as a list of its words.
    pub(super) fn commands(&mut self) {
        let text = self.text;
        if !["-", "sqlplus", "pdp ", "machine "].iter().any(|mark| text.contains(mark)) {
            return;
        }
        let ranges = Vec::from_iter(runs(text, 0, |byte| !b" \t\r\n\"'`,[]()\\".contains(&byte)));
        let words = Vec::from_iter(ranges.iter().map(|word| &text[word.clone()]));
        // `-p'a b'` is one word to the shell, and two here.
        let is_glued =
            |at: usize| at > 0 && matches!(&text[ranges[at - 1].end..ranges[at].start], "'" | "\"");
        let joined = Vec::from_iter((0..words.len()).map(|at| match words[at] {
            "-p" | "-P" if at + 1 < words.len() && is_glued(at + 1) => {
                &text[ranges[at].start..ranges[at + 1].end]
            }
            word => word,
        }));
        for argument in commands::secrets_in(&joined, self.names) {
            let word = &ranges[argument.word];
            let start = word.start + argument.from;
            let quoted = [start, word.start.saturating_sub(1)]
                .into_iter()
                .find_map(|at| text.get(at..)?.starts_with(['"', '\'']).then(|| literal_at(text, at))?);
            let value = match quoted {
                Some(literal) if literal.inside.end >= start => {
                    literal.inside.start.max(start)..literal.inside.end
                }
                _ => start..end_of(text, start, |byte| !b" \t\r\n\"'`".contains(&byte)),
            };
            let found = &text[value.clone()];
            let is_a_guess = self.genre == Genre::Prose && argument.verdict < Verdict::Credential;
            if self.is_data(value.start) && !PROSE.has(found) && !found.starts_with(['<', '$']) && !is_a_guess
            {
                self.add(value, argument.verdict);
            }
        }
    }
}
