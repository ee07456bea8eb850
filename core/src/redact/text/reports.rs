//! Messages that name a field in one place, and quote its value in another.

use super::literals::literal_at;
use super::{Scan, end_of, is_word_byte, line_end, start_of};
use crate::redact::names::Verdict;

/// What stands before a field's name, between it and its value, and after the value.
const SENTENCES: &[(&str, &str, &str)] = &[
    // Spring
    ("on field '", "': rejected value [", "];"),
    // PostgreSQL
    ("Key (", ")=(", ") "),
];

impl Scan<'_> {
    pub(super) fn reports(&mut self) {
        let text = self.text;
        for (opening, middle, closing) in SENTENCES {
            for (at, _) in text.match_indices(middle) {
                let (name, start) = (start_of(text, at, is_word_byte), at + middle.len());
                if text[..name].ends_with(opening) {
                    let end =
                        text[start..].find(closing).map_or(line_end(text, start), |length| start + length);
                    self.add(start..end, self.names.judge_label(&text[name..at]));
                }
            }
        }
        for (at, mark) in text.match_indices("input_value=") {
            self.pydantic_input(at, at + mark.len());
        }
    }

    /// pydantic names the field on the line above, and shortens a long input in its middle.
    fn pydantic_input(&mut self, mark: usize, start: usize) {
        let text = self.text;
        let line = &text[start..line_end(text, start)];
        let end = start + line.rfind(", input_type=").unwrap_or(line.len());
        let field = text[..mark].rsplit('\n').take(8).find(|line| !line.starts_with(' ')).unwrap_or_default();
        let verdict = field
            .trim_end()
            .split('.')
            .map(|name| self.names.judge_label(name))
            .max()
            .unwrap_or(Verdict::Plain);
        if !text[start..].starts_with(['{', '[']) {
            return self.add(literal_at(text, start).map_or(start..end, |literal| literal.inside), verdict);
        } else if verdict.is_secret() {
            return self.add(start..end, verdict);
        }
        // The cut may have taken the name of the value that follows it.
        let Some(cut) = text[start..end].find("...").map(|at| start + at + 3) else { return };
        let piece = cut..end_of(&text[..end], cut, |byte| byte != b'\'');
        let value = text[piece.end..end].strip_prefix("': ").and_then(|_| literal_at(text, piece.end + 3));
        self.add(value.map_or(piece, |literal| literal.inside), Verdict::Credential);
    }
}
