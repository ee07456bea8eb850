//! Finds the secret parts of a text by their shape: a URL's password, `token=…`, Bearer, PEM, JWT, known keys.

use std::ops::Range;

use memchr::memmem;

use super::Names;
use super::assignment::assigned_secret;

/// How issuers open their keys, and the fewest characters that follow.
const KEY_PREFIXES: &[(&str, usize)] = &[
    ("AIza", 30),
    ("AKIA", 16),
    ("ASIA", 16),
    ("SG.", 30),
    ("dckr_pat_", 16),
    ("dop_v1_", 30),
    ("gho_", 20),
    ("ghp_", 20),
    ("ghr_", 20),
    ("ghs_", 20),
    ("ghu_", 20),
    ("github_pat_", 20),
    ("glpat-", 16),
    ("hf_", 30),
    ("hvs.", 20),
    ("npm_", 30),
    ("pypi-", 30),
    ("rk_live_", 8),
    ("rk_test_", 8),
    ("shpat_", 20),
    ("sk-", 20),
    ("sk_live_", 8),
    ("sk_test_", 8),
    ("whsec_", 16),
    ("xapp-", 10),
    ("xoxa-", 10),
    ("xoxb-", 10),
    ("xoxp-", 10),
    ("xoxr-", 10),
    ("xoxs-", 10),
    ("ya29.", 20),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Genre {
    /// A message or a string: what follows `password=` is the secret.
    Prose,
    /// Source code: outside a literal, what follows `password=` is an expression.
    Code,
}

/// The byte ranges to hide. They may overlap.
pub(super) fn secret_parts(text: &str, genre: Genre, names: &Names) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    let mut parts = private_keys(text);
    parts.extend(memmem::find_iter(bytes, "://").filter_map(|at| url_password(text, at + 3)));
    parts.extend(memmem::find_iter(bytes, "@tcp(").filter_map(|at| password_before(text, at)));
    let mut open_quote = None;
    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        if !is_word_byte(byte) {
            match (byte, open_quote) {
                (b'\\', Some(_)) if matches!(bytes.get(at + 1), Some(b'"' | b'\'' | b'\\')) => at += 1,
                (b'"' | b'\'' | b'`' | b'#', None) => open_quote = Some(byte),
                _ if byte == b'\n' || (open_quote == Some(byte) && byte != b'#') => open_quote = None,
                _ => {}
            }
            at += 1;
            continue;
        }
        let word = at..end_of(text, at, is_word_byte);
        at = word.end;
        if is_issued_key(&text[word.clone()]) {
            parts.push(word.start..word.start + text[word.clone()].trim_end_matches('.').len());
        }
        parts.extend(credentials_after_scheme(text, word.clone()));
        parts.extend(marked_up(text, word.clone(), names).or_else(|| login_after_flag(text, word.clone())));
        let bare_values =
            genre == Genre::Prose || open_quote.is_some_and(|quote| bytes.get(at) != Some(&quote));
        // In `input("Password: ")` the quote closes a literal and opens none.
        let is_past_a_prompt = |part: &Range<usize>| {
            open_quote.is_some_and(|quote| {
                !bytes[at..part.start - 1].contains(&quote) && bytes[part.start - 1] == quote
            }) && bytes.get(part.start).is_none_or(|next| b"),;]}+. \n".contains(next))
        };
        parts.extend(assigned_secret(text, word, bare_values, names).filter(|part| !is_past_a_prompt(part)));
    }
    parts.retain(|part| !is_placeholder(&text[part.clone()]));
    parts
}

pub(super) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.' | 0x80..)
}

/// Where the run of accepted bytes that begins at `start` ends.
pub(super) fn end_of(text: &str, start: usize, accepts: impl Fn(u8) -> bool) -> usize {
    start + text.as_bytes()[start..].iter().take_while(|byte| accepts(**byte)).count()
}

/// A hole in a template, or something already hidden.
fn is_placeholder(part: &str) -> bool {
    let is_name = |name: &str| name.bytes().all(|byte| is_word_byte(byte) || b"()[]!".contains(&byte));
    let hole = part.trim_start_matches(['$', '#']).strip_prefix('{');
    hole.is_some_and(|rest| is_name(rest.trim_end_matches('}')))
        || matches!(part, "%s" | "%r" | "%v" | "?")
        || part.starts_with("<redact")
        || part.bytes().all(|byte| byte == b'*')
}

fn is_issued_key(word: &str) -> bool {
    if word.len() < 14 {
        return false;
    }
    let is_jwt = word.starts_with("eyJ") && (word.matches('.').count() >= 2 || word.len() > 200);
    is_jwt
        || KEY_PREFIXES.iter().any(|(prefix, least)| {
            word.strip_prefix(prefix).is_some_and(|rest| rest.len() >= *least && !is_plain_words(rest))
        })
}

/// `sk-learn-compatible-estimator` is no key.
fn is_plain_words(text: &str) -> bool {
    text.split(['_', '-', '.'])
        .all(|word| word.len() < 14 && word.bytes().all(|byte| byte.is_ascii_lowercase()))
}

fn credentials_after_scheme(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    let scheme = &text[word.clone()];
    let is_bearer = scheme.eq_ignore_ascii_case("bearer");
    if !(is_bearer || scheme == "Basic") || text.as_bytes().get(word.end) != Some(&b' ') {
        return None;
    }
    let start = end_of(text, word.end, |byte| byte == b' ');
    let end = end_of(text, start, |byte| is_word_byte(byte) || b"~+/=".contains(&byte));
    let found = text[start..end].trim_end_matches('.');
    let is_prose = found.len() < 16 && found.bytes().skip(1).all(|byte| byte.is_ascii_lowercase());
    (!is_prose && (is_bearer || (found.len() >= 8 && found.len().is_multiple_of(4))))
        .then_some(start..start + found.len())
}

/// `<password>…</password>`
fn marked_up(text: &str, word: Range<usize>, names: &Names) -> Option<Range<usize>> {
    let (name, inside) = (&text[word.clone()], text[word.end..].strip_prefix('>')?);
    let length =
        (text[..word.start].ends_with('<') && names.is_secret(name)).then(|| inside.find("</"))??;
    inside[length + 2..].starts_with(name).then_some(word.end + 1..word.end + 1 + length)
}

/// `-u name:password`, as curl takes it. Numbers there are a user's and a group's ids.
fn login_after_flag(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    (matches!(&text[word.clone()], "-u" | "--user") && text[word.end..].starts_with(' ')).then_some(())?;
    let start = end_of(text, word.end, |byte| b" '\"".contains(&byte));
    let end = end_of(text, start, |byte| !b" '\"\n".contains(&byte));
    let (_, password) = text[start..end].split_once(':')?;
    (password.parse::<u32>().is_err() && !password.starts_with("//")).then_some(end - password.len()..end)
}

/// `name:password@tcp(host)`, a data source without a scheme.
fn password_before(text: &str, at: usize) -> Option<Range<usize>> {
    let login = text[..at].rsplit([' ', '"', '\'', '`', '\n']).next()?;
    Some(at - login.split_once(':')?.1.len()..at)
}

fn url_password(text: &str, start: usize) -> Option<Range<usize>> {
    let url =
        &text[start..end_of(text, start, |byte| !byte.is_ascii_whitespace() && !b"\"'`<>".contains(&byte))];
    // People leave `/`, `#` and `@` unescaped in passwords, so the host is what follows an `@`.
    let first_at = url.find('@')?;
    let at = url[..url[first_at..].find(['/', '?']).map_or(url.len(), |end| first_at + end)].rfind('@')?;
    let Some((user, password)) = url[..at].split_once(':') else {
        let is_token = at >= 20 && !url[..at].contains('/');
        return is_token.then_some(start..start + at);
    };
    let is_port = password.split_once(['/', '?']).is_some_and(|(port, _)| port.parse::<u16>().is_ok());
    (!is_port && !user.contains(['/', '['])).then_some(start + user.len() + 1..start + at)
}

/// The body of each PEM private key, also of one whose other end lies outside the text.
fn private_keys(text: &str) -> Vec<Range<usize>> {
    let mut bodies = Vec::new();
    let mut begun = None;
    for at in memmem::find_iter(text.as_bytes(), "PRIVATE KEY") {
        let Some(dashes) = text[..at].rfind("-----").filter(|dashes| at - dashes < 32) else { continue };
        if text[dashes..].starts_with("-----BEGIN") {
            let label_end = end_of(text, at, |byte| byte.is_ascii_uppercase() || byte == b' ');
            begun = begun.or(Some(end_of(text, label_end, |byte| byte == b'-')));
        } else if text[dashes..].starts_with("-----END") {
            bodies.push(begun.take().unwrap_or(0).min(dashes)..dashes);
        }
    }
    bodies.extend(begun.map(|start| start..text.len()));
    bodies
}
