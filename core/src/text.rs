//! Small operations on text that came from somebody else's program.

use std::borrow::Cow;
use std::fmt::Write;

use sha2::{Digest, Sha256};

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

/// Cuts `text` to `limit` characters, the last of them an ellipsis. Says whether it had to.
pub fn shorten(text: &mut String, limit: usize) -> bool {
    let too_long = prefix(text, limit).len() < text.len();
    if too_long {
        text.truncate(prefix(text, limit.saturating_sub(1)).len());
        text.push('…');
    }
    too_long
}

/// `None` when the escapes are not UTF-8.
pub fn percent_decoded(text: &str) -> Option<String> {
    percent_encoding::percent_decode_str(text).decode_utf8().ok().map(Cow::into_owned)
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The first `digits` hex digits of the SHA-256.
pub fn digest(bytes: impl AsRef<[u8]>, digits: usize) -> String {
    hex(&Sha256::digest(bytes.as_ref())[..digits / 2])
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
