//! String literals, as most languages and formats write them.

use std::ops::Range;

use super::end_of;

pub(super) struct Literal {
    pub inside: Range<usize>,
    /// Past its closing quote.
    pub end: usize,
}

/// The literal at `start`. An unclosed one runs to the end of its line.
pub(super) fn literal_at(text: &str, start: usize) -> Option<Literal> {
    let prefix =
        text.as_bytes()[start..].iter().take(3).take_while(|it| b"bfru@".contains(&it.to_ascii_lowercase()));
    let opening = start + Some(prefix.count()).filter(|length| *length <= 2)?;
    // JSON inside JSON escapes its quotes, and so do markup and URLs.
    let quotes = ["\"\"\"", "'''", "\\\\\\\"", "\\\"", "\\'", "\"", "'", "`", "&quot;", "%22"];
    let quote = quotes.into_iter().find(|quote| text[opening..].starts_with(quote))?;
    let first = opening + quote.len();
    let mut characters = text[first..].char_indices();
    while let Some((offset, character)) = characters.next() {
        let at = first + offset;
        if text[at..].starts_with(quote) {
            return Some(Literal { inside: first..at, end: at + quote.len() });
        } else if character == '\n' && !matches!(quote, "\"\"\"" | "'''") {
            return Some(Literal { inside: first..at, end: at });
        } else if character == '\\' {
            characters.next();
        }
    }
    Some(Literal { inside: first..text.len(), end: text.len() })
}

/// The insides of the literals and comments of some lines of code.
pub(in crate::redact) fn quotations(code: &str) -> Vec<Range<usize>> {
    let (mut found, mut at) = (Vec::new(), 0);
    loop {
        at = end_of(code, at, |byte| !b"\"'`#/".contains(&byte));
        let rest = &code[at..];
        let is_comment = rest.starts_with('#') || rest.starts_with("//");
        // A window of code may open on the end of a long literal, so each line is taken on its own.
        let line = &code[..end_of(code, at, |byte| byte != b'\n')];
        match literal_at(line, at) {
            _ if rest.is_empty() => return found,
            _ if is_comment => found.push(std::mem::replace(&mut at, line.len())..line.len()),
            Some(literal) => {
                found.push(literal.inside);
                at = literal.end;
            }
            None => at += 1,
        }
    }
}
