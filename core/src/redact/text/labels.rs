//! A name that is itself a value: `{"Name": "db_password", "Value": …}`, `<add key="ApiKey" value="…"/>`,
//! the same in YAML or a form, and a part of a multipart body.

use std::ops::Range;

use super::assignment::Assignment;
use super::literals::{Literal, literal_at};
use super::{Scan, end_of, is_word_byte, start_of, words_from};
use crate::redact::names::{Verdict, is_named};
use crate::redact::vocabulary::{LABELLED, LABELS};

/// A label and its value are no further apart.
const NEAR: usize = 300;

impl Scan<'_> {
    pub(super) fn labelled(&mut self, label: &Assignment) {
        if !is_named(label.name, &LABELS) {
            return;
        }
        let text = self.text;
        let (name, end) = match literal_at(text, label.start).or_else(|| last_of_a_path(text, label.start)) {
            Some(literal) => (literal.inside, literal.end),
            None => {
                let end = end_of(text, label.start, |byte| is_word_byte(byte) || byte == b'/');
                (label.start..end, end)
            }
        };
        let verdict = self.names.judge_label(&text[name]);
        if verdict <= Verdict::Key {
            return;
        }
        if text[..label.word.start].trim_end().ends_with("form-data;") {
            return self.hide_part(end, verdict);
        }
        let tag = start_of(text, label.word.start, |byte| !b"<>\n".contains(&byte));
        let element = (label.operator == "=" && text[..tag].ends_with('<'))
            .then(|| &text[tag..end_of(text, tag, is_word_byte)]);
        let closers: &[&str] = if element.is_some() { &[">"] } else { &["}", ")", "\n\n", "- "] };
        let openers: &[&str] = if element.is_some() { &["<"] } else { &["{", "(", "\n\n", "- "] };
        let after = &text[end..text.ceil_char_boundary(end + NEAR)];
        let last = end + closers.iter().filter_map(|mark| after.find(mark)).min().unwrap_or(after.len());
        let from = text.floor_char_boundary(label.word.start.saturating_sub(NEAR));
        let first = openers.iter().filter_map(|mark| text[from..label.word.start].rfind(mark)).max();
        let members = |range: Range<usize>| {
            let words = words_from(&text[..range.end], range.start);
            Vec::from_iter(words.filter_map(|word| Assignment::at(text, word)))
        };
        let before = first.map(|first| members(from + first..label.word.start)).unwrap_or_default();
        let value = labelled_among(members(end..last).into_iter(), label)
            .or_else(|| labelled_among(before.into_iter().rev(), label));
        match (value, element) {
            (Some(value), _) => self.hide_value(&value, verdict),
            (None, Some(element)) if text[last..].starts_with('>') && !text[..last].ends_with('/') => {
                self.hide_content(element, last + 1, verdict)
            }
            _ => {}
        }
    }

    /// The body of a part whose headers go on from `start`. Line ends may be spelt as escapes.
    fn hide_part(&mut self, start: usize, verdict: Verdict) {
        let rest = &self.text[start..];
        let blank_lines =
            ["\r\n", "\n", "\\r\\n"].into_iter().filter_map(|end| Some((rest.find(&end.repeat(2))?, end)));
        if let Some((at, line_end)) = blank_lines.min() {
            let first = at + 2 * line_end.len();
            let length = rest[first..].find(&format!("{line_end}--")).unwrap_or(rest.len() - first);
            self.add(start + first..start + first + length, verdict);
        }
    }
}

/// The nearest member that holds a value, before another label of the same name opens the next object.
fn labelled_among<'a>(
    members: impl Iterator<Item = Assignment<'a>>,
    label: &Assignment,
) -> Option<Assignment<'a>> {
    members.take_while(|member| member.name != label.name).find(|member| is_named(member.name, &LABELLED))
}

/// The end of `["body", "password"]`, as validators name a field.
fn last_of_a_path(text: &str, start: usize) -> Option<Literal> {
    text[start..].starts_with(['[', '(']).then_some(())?;
    let close = start + text.as_bytes()[start..].iter().take(NEAR).position(|byte| b"])".contains(byte))?;
    let end = start_of(text, close, |byte| b"\"',\\ ".contains(&byte));
    Some(Literal { inside: start_of(text, end, is_word_byte)..end, end: close + 1 })
}
