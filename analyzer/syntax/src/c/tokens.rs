//! Just enough of a lexer to see macros before the grammar does.

use crate::grammar::line_end;

/// A word, a literal, one mark, or a whole directive.
#[derive(Clone, Copy, Default)]
pub(super) struct Token<'a> {
    pub text: &'a str,
    pub start: usize,
}

impl Token<'_> {
    pub fn is_word(self) -> bool {
        self.text.starts_with(|letter: char| letter.is_alphabetic() || letter == '_')
    }

    pub fn is_directive(self) -> bool {
        self.text.starts_with('#')
    }

    /// By convention.
    pub fn is_macro(self) -> bool {
        let is_shouted = self.text.len() > 2 && !self.text.bytes().any(|byte| byte.is_ascii_lowercase());
        let is_reserved =
            self.text.starts_with("__") && !self.text.ends_with("_t") && !self.text.starts_with("__int");
        self.is_word() && (is_shouted || is_reserved)
    }

    pub fn end(self) -> usize {
        self.start + self.text.len()
    }
}

/// The tokens outside comments. Inside a directive, a `#` is a mark like any other.
pub(super) fn tokens(text: &str, in_directive: bool) -> impl Iterator<Item = Token<'_>> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    let comment_end = |start: usize| text[start + 2..].find("*/").map_or(text.len(), |end| start + end + 4);
    std::iter::from_fn(move || {
        loop {
            let (start, byte) = (at, *bytes.get(at)?);
            at += 1;
            match (byte, bytes.get(at)) {
                (b'/', Some(b'/')) => at = line_end(text, start),
                (b'/', Some(b'*')) => at = comment_end(start),
                _ if byte.is_ascii_whitespace() || byte == b'\\' => {}
                (b'"' | b'\'', _) => {
                    while let Some(&inner) = bytes.get(at).filter(|inner| **inner != b'\n') {
                        at += if inner == b'\\' { 2 } else { 1 };
                        if inner == byte {
                            break;
                        }
                    }
                    return Some(Token { text: "\"", start });
                }
                (b'#', _) if !in_directive => {
                    at = line_end(text, start);
                    let comment = text[start..at]
                        .rfind("/*")
                        .filter(|it| !text[start..start + it].contains(['"', '<']));
                    at = comment.map_or(at, |it| at.max(comment_end(start + it)));
                    return Some(Token { text: &text[start..at], start });
                }
                _ => {
                    // A quote inside a number separates its digits.
                    let is_word = |it: &u8| it.is_ascii_alphanumeric() || *it == b'_' || !it.is_ascii();
                    if is_word(&byte) {
                        at += bytes[at..]
                            .iter()
                            .take_while(|it| is_word(it) || **it == b'\'' && byte.is_ascii_digit())
                            .count();
                    }
                    return Some(Token { text: text.get(start..at).unwrap_or_default(), start });
                }
            }
        }
    })
}
