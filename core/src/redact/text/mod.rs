//! Finds the secret parts of a text: by the name that stands beside them, or by their own shape.
//!
//! Nothing here parses a whole document. A text is often cut short, or quotes one format inside another.

mod assignment;
mod cards;
mod labels;
mod lists;
mod literals;
mod pem;
mod reports;
mod tables;
mod tokens;
mod urls;

use std::ops::Range;

pub(super) use literals::quotations;

use super::Names;
use super::looks::is_placeholder;
use super::names::Verdict;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Genre {
    /// A message or a string: what follows `password=` is the secret.
    Data,
    /// What a person wrote to be read: a secret is one word, and the sentence goes on.
    Prose,
    /// Source code: outside a literal, what follows `password=` is an expression.
    Code,
}

/// Bytes to hide, and what condemned them. Parts may overlap.
pub(super) struct Part {
    pub range: Range<usize>,
    pub verdict: Verdict,
}

struct Scan<'a> {
    text: &'a str,
    genre: Genre,
    names: &'a Names,
    /// In code, the insides of literals and comments.
    quotations: Vec<Range<usize>>,
    parts: Vec<Part>,
}

pub(super) fn secret_parts(text: &str, genre: Genre, names: &Names) -> Vec<Part> {
    // The shortest secret with its name is `pw=x`.
    if text.len() < 4 {
        return Vec::new();
    }
    let quotations = if genre == Genre::Code { quotations(text) } else { Vec::new() };
    let mut scan = Scan { text, genre, names, quotations, parts: Vec::new() };
    let shaped = [pem::private_keys, urls::secrets, tokens::issued, cards::numbers].map(|find| find(text));
    shaped.into_iter().flatten().for_each(|range| scan.add(range, Verdict::Password));
    for word in words_from(text, 0) {
        scan.credentials_after_scheme(word.clone());
        scan.assignment(word);
    }
    scan.lists();
    scan.commands();
    scan.tables();
    scan.reports();
    scan.parts
}

impl Scan<'_> {
    fn add(&mut self, range: Range<usize>, verdict: Verdict) {
        let part = &self.text[range.clone()];
        if !is_placeholder(part) && verdict.hides(part) {
            self.parts.push(Part { range, verdict });
        }
    }

    /// Whether a value may stand here without quotes of its own.
    fn is_data(&self, at: usize) -> bool {
        self.genre != Genre::Code || self.quotations.iter().any(|inside| inside.contains(&at))
    }

    /// `Bearer …`, `Basic …`
    fn credentials_after_scheme(&mut self, word: Range<usize>) {
        let (text, scheme) = (self.text, &self.text[word.clone()]);
        let is_bearer = scheme.eq_ignore_ascii_case("bearer");
        if !(is_bearer || scheme == "Basic") || text.as_bytes().get(word.end) != Some(&b' ') {
            return;
        }
        let start = end_of(text, word.end, |byte| byte == b' ');
        let end = end_of(text, start, |byte| is_word_byte(byte) || b"~+/=".contains(&byte));
        let found = text[start..end].trim_end_matches('.');
        let is_prose = found.len() < 16 && found.bytes().skip(1).all(|byte| byte.is_ascii_lowercase());
        if !is_prose && (is_bearer || (found.len() >= 8 && found.len().is_multiple_of(4))) {
            self.add(start..start + found.len(), Verdict::Credential);
        }
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.' | 0x80..)
}

/// Where the run of accepted bytes that begins at `start` ends.
fn end_of(text: &str, start: usize, accepts: impl Fn(u8) -> bool) -> usize {
    start + text.as_bytes()[start..].iter().take_while(|byte| accepts(**byte)).count()
}

/// Where the run of accepted bytes that ends at `end` begins.
fn start_of(text: &str, end: usize, accepts: impl Fn(u8) -> bool) -> usize {
    end - text.as_bytes()[..end].iter().rev().take_while(|byte| accepts(**byte)).count()
}

fn skip_spaces(text: &str, start: usize) -> usize {
    end_of(text, start, |byte| byte == b' ' || byte == b'\t')
}

fn line_end(text: &str, start: usize) -> usize {
    end_of(text, start, |byte| byte != b'\n' && byte != b'\r')
}

/// The runs of accepted bytes, from `start` on. They accept all bytes past ASCII, or none.
fn runs(
    text: &str,
    mut start: usize,
    accepts: impl Fn(u8) -> bool + Copy,
) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        let first = end_of(text, start, |byte| !accepts(byte));
        start = end_of(text, first, accepts);
        (first < start).then_some(first..start)
    })
}

/// An escape is no part of the word after it: `\npassword`, `%26token`.
fn words_from(text: &str, start: usize) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    let without_escape = move |word: Range<usize>| match (bytes[..word.start].last(), &bytes[word.clone()]) {
        (Some(b'\\'), [b'n' | b'r' | b't', ..]) => word.start + 1..word.end,
        (Some(b'%'), [b'0'..=b'7', digit, ..]) if digit.is_ascii_hexdigit() => word.start + 2..word.end,
        _ => word,
    };
    runs(text, start, is_word_byte).map(without_escape).filter(|word| !word.is_empty())
}
