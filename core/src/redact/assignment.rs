//! Finds the value that a text gives to a secret name: `token=…`, `"password": "…"`, `--secret …`.

use std::ops::Range;

use super::Names;
use super::structure::{end_of, is_word_byte};

/// Secret in a URL's query, and harmless as the name of a variable.
const QUERY_KEYS: &[&str] = &["key", "sig", "signature", "x-amz-signature", "x-goog-signature"];
/// Their values hold spaces, and run to the end of the line.
const HEADERS: &[&str] = &["authorization", "proxy-authorization", "cookie", "set-cookie"];
const NO_SECRET: &[&str] = &["none", "null", "nil", "undefined", "true", "false"];

/// With `bare_values` a value needs no quotes.
pub(super) fn assigned_secret(
    text: &str,
    word: Range<usize>,
    bare_values: bool,
    names: &Names,
) -> Option<Range<usize>> {
    let name = &text[word.clone()];
    let before = &text[..word.start];
    let name_end = end_of(text, word.end, |byte| b"\\\"']".contains(&byte));
    let is_quoted = name_end > word.end;
    let operator_start = skip_spaces(text, name_end);
    let operator_end = end_of(text, operator_start, |byte| b"=:!>".contains(&byte));
    let operator = &text[operator_start..operator_end];
    let assigns = matches!(operator, "=" | ":" | ":=" | "=>" | "==" | "===" | "!=" | "!==");
    let is_flag = name.starts_with('-') && operator.is_empty() && operator_start > word.end;
    let is_paired = is_quoted && text[operator_start..].starts_with(',');
    if !(assigns || is_flag || is_paired) {
        return None;
    }
    let is_among = |list: &[&str]| list.iter().any(|known| known.eq_ignore_ascii_case(name));
    let in_query = before.ends_with(['?', '&']) && operator == "=";
    // In `auth.py:12` and `session.user = …` only the last part is what gets the value.
    if !(names.is_secret(name.rsplit('.').next()?) || in_query && is_among(QUERY_KEYS)) {
        return None;
    }
    if is_paired {
        let opens_pair = before.trim_end_matches(['"', '\'']).ends_with(['(', '[']);
        let value = quoted(text, skip_spaces(text, operator_start + 1))?;
        let closes_pair = text[value.end..].trim_start_matches(['"', '\'']).starts_with([')', ']']);
        return (name.starts_with('-') || opens_pair && closes_pair).then_some(value);
    }
    let start = skip_spaces(text, operator_end);
    if let Some(value) = quoted(text, start).or_else(|| annotated(text, start, operator)) {
        return Some(value);
    }
    let end = if bare_values && is_among(HEADERS) && operator == ":" {
        end_of(text, start, |byte| !b"\r\n\"'".contains(&byte))
    } else {
        let enders: &[u8] = if is_quoted {
            b",)]}\"'\\"
        } else if in_query {
            b"&#\"'"
        } else {
            b"&;\"'"
        };
        let end = end_of(text, start, |byte| !byte.is_ascii_whitespace() && !enders.contains(&byte));
        start + text[start..end].trim_end_matches([',', ')', '.']).len()
    };
    let value = &text[start..end];
    let is_number = value.len() >= 4 && value.bytes().all(|byte| byte.is_ascii_digit());
    // "unexpected token: comma"
    let is_sentence = operator == ":"
        && !is_quoted
        && before.strip_suffix(' ').is_some_and(|rest| rest.ends_with(char::is_alphabetic))
        && is_among(&["token", "tokens", "session", "auth"])
        && value.len() < 12
        && !value.contains(|character: char| character.is_ascii_digit());
    let is_harmless = is_sentence
        || (is_flag && value.starts_with('-'))
        || NO_SECRET.iter().any(|word| word.eq_ignore_ascii_case(value))
        || (super::names::is_plural(name) && value.parse::<f64>().is_ok());
    (!is_harmless && (is_number || (bare_values && !(is_quoted && operator != ":")))).then_some(start..end)
}

fn skip_spaces(text: &str, start: usize) -> usize {
    end_of(text, start, |byte| byte == b' ' || byte == b'\t')
}

/// The literal in `password: str = "…"`.
fn annotated(text: &str, start: usize, operator: &str) -> Option<Range<usize>> {
    let type_end = end_of(text, start, |byte| is_word_byte(byte) || b"[]|&<>? ".contains(&byte));
    (operator == ":" && text[type_end..].starts_with("= "))
        .then(|| quoted(text, skip_spaces(text, type_end + 1)))?
}

/// The inside of the string literal at `start`. An unclosed one runs to the end of its line.
fn quoted(text: &str, start: usize) -> Option<Range<usize>> {
    let prefix_end = end_of(text, start, |byte| b"bfru@".contains(&byte.to_ascii_lowercase()));
    let rest = text.get(prefix_end..).filter(|_| prefix_end - start <= 2)?;
    let quote =
        ["\"\"\"", "'''", "\\\"", "\"", "'", "`"].into_iter().find(|quote| rest.starts_with(quote))?;
    let inside = prefix_end + quote.len();
    let mut characters = text[inside..].char_indices();
    while let Some((offset, character)) = characters.next() {
        if text[inside + offset..].starts_with(quote) || (character == '\n' && quote.len() != 3) {
            return Some(inside..inside + offset);
        }
        if character == '\\' {
            characters.next();
        }
    }
    Some(inside..text.len())
}
