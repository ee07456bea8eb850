//! Small operations on text that came from somebody else's program.

use std::borrow::Cow;
use std::fmt::Write;

/// `text` with everything that a terminal would obey written out as an escape.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.chars().any(steers_a_terminal) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len() + 8);
    text.chars().for_each(|character| push_printable(&mut shown, character));
    Cow::Owned(shown)
}

pub(crate) fn push_printable(out: &mut String, character: char) {
    // Writing to a String cannot fail.
    let _ = match character {
        '\n' => out.write_str("\\n"),
        '\r' => out.write_str("\\r"),
        '\t' => out.write_str("\\t"),
        _ if !steers_a_terminal(character) => out.write_char(character),
        '\0'..='\u{ff}' => write!(out, "\\x{:02x}", character as u32),
        _ => write!(out, "\\u{:04x}", character as u32),
    };
}

/// Controls, line separators, and the marks that reorder the text around them.
fn steers_a_terminal(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The first `limit` characters of `text`.
pub fn prefix(text: &str, limit: usize) -> &str {
    text.char_indices().nth(limit).map_or(text, |(end, _)| &text[..end])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_bidi_marks_become_text() {
        assert_eq!(printable("Zoë \x1b[2J\u{9b}\u{202e}\n"), "Zoë \\x1b[2J\\x9b\\u202e\\n");
    }

    #[test]
    fn a_prefix_counts_characters() {
        assert_eq!(prefix("ñandú", 2), "ña");
        assert_eq!(prefix("ñandú", 9), "ñandú");
    }
}
