//! The secrets found so far, to be removed wherever else they stand.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

/// A shorter secret is hidden only where it is a whole value.
const SHORTEST: usize = 3;
/// A shorter secret is hidden only where it is a whole word.
const SHORTEST_INSIDE_A_WORD: usize = 6;
/// This much of a secret's beginning is as good as the secret: programs print them cut.
const TELLING_PREFIX: usize = 16;
const CUTS_SEARCHED: usize = 8;

#[derive(Default)]
pub(super) struct Echoes {
    whole: HashSet<String>,
    /// By their first bytes, so that a search costs the same however many there are.
    by_opening: HashMap<[u8; SHORTEST], Vec<Secret>>,
    first_bytes: Vec<bool>,
}

struct Secret {
    text: String,
    /// Only its beginning was read.
    is_cut: bool,
}

impl Echoes {
    pub fn add(&mut self, secret: &str, is_cut: bool) {
        if secret.trim().is_empty() || !self.whole.insert(secret.to_owned()) {
            return;
        }
        let mut forms = vec![secret.trim().to_owned()];
        if !secret.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            forms.extend(disguises(secret));
            forms.extend(secret.lines().map(str::trim).filter(|line| line.len() >= 16).map(str::to_owned));
            forms.sort();
            forms.dedup();
        }
        self.first_bytes.resize(256, false);
        // The armour of a PEM block is the same in every key.
        for text in forms.into_iter().filter(|form| !form.starts_with("-----")) {
            if let Some(opening) = text.as_bytes().first_chunk() {
                self.first_bytes[usize::from(text.as_bytes()[0])] = true;
                self.by_opening.entry(*opening).or_default().push(Secret { text, is_cut });
            }
        }
    }

    pub fn is_secret(&self, text: &str) -> bool {
        self.whole.contains(text)
    }

    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        let (bytes, mut parts) = (text.as_bytes(), Vec::new());
        let mut covered = 0;
        for (start, opening) in bytes.array_windows::<SHORTEST>().enumerate() {
            if self.first_bytes.get(usize::from(opening[0])) != Some(&true) {
                continue;
            }
            for secret in self.by_opening.get(opening).into_iter().flatten() {
                if start + secret.text.len().min(bytes.len() - start) > covered
                    && let Some(end) = secret.end_of_match(text, start)
                {
                    parts.push(start..end);
                    covered = covered.max(end);
                }
            }
        }
        for (cut, mark) in text.match_indices("...").chain(text.match_indices('…')).take(CUTS_SEARCHED) {
            let secrets = self.by_opening.values().flatten();
            parts.extend(secrets.flat_map(|secret| secret.ends_around(text, cut..cut + mark.len())));
        }
        parts
    }
}

impl Secret {
    /// Its beginning before a cut, and its end after one: libraries shorten long values in the middle.
    fn ends_around(&self, text: &str, cut: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let (before, after, secret) = (&text[..cut.start], &text[cut.end..], self.text.as_str());
        let lengths = || (SHORTEST_INSIDE_A_WORD..secret.len().min(4 * TELLING_PREFIX)).rev();
        let head = lengths().find(|length| secret.get(..*length).is_some_and(|it| before.ends_with(it)));
        let tail = lengths()
            .find(|length| secret.get(secret.len() - length..).is_some_and(|it| after.starts_with(it)));
        head.map(|it| cut.start - it..cut.start).into_iter().chain(tail.map(|it| cut.end..cut.end + it))
    }

    fn end_of_match(&self, text: &str, start: usize) -> Option<usize> {
        let shared =
            text.as_bytes()[start..].iter().zip(self.text.as_bytes()).take_while(|(a, b)| a == b).count();
        let end = text.floor_char_boundary(start + shared);
        if shared < self.text.len() {
            // A secret URL shares its beginning with harmless ones.
            let is_telling = shared >= TELLING_PREFIX && !self.text[..end - start].contains(['/', ' ']);
            return (is_telling || shared >= 4 * TELLING_PREFIX).then_some(end);
        }
        let in_word = |character: char| character.is_alphanumeric();
        let stands_alone = !text[..start].ends_with(in_word) && !text[end..].starts_with(in_word);
        (shared >= SHORTEST_INSIDE_A_WORD || stands_alone).then_some(if self.is_cut {
            text.len()
        } else {
            end
        })
    }
}

/// How the secret reads once quoted, as JSON, inside a URL, and decoded from bytes.
fn disguises(secret: &str) -> Vec<String> {
    let json = serde_json::Value::from(secret).to_string();
    let json = json[1..json.len() - 1].to_owned();
    let in_url = |unescaped: &[u8]| -> String {
        let escape = |byte: &u8| match byte.is_ascii_alphanumeric() || unescaped.contains(byte) {
            true => char::from(*byte).to_string(),
            false => percent_encoding::percent_encode_byte(*byte).to_owned(),
        };
        secret.as_bytes().iter().map(escape).collect()
    };
    let mut forms = vec![json.replace("\\\"", "\"").replace('\'', "\\'"), json.replace("\\\"", "\""), json];
    // Percent-encoding is for passwords; a long secret is found by its beginning.
    if secret.len() <= 128 {
        forms.extend([
            in_url(b"-._~"),
            in_url(b"-._~/"),
            in_url(b"-._~ ").replace(' ', "+"),
            in_url(b"-._~!*'()"),
        ]);
        forms.extend(crate::text::percent_decoded(secret));
    }
    if !secret.is_ascii() {
        forms.push(secret.bytes().map(char::from).collect());
        let bytes: Option<Vec<u8>> = secret.chars().map(|character| character.try_into().ok()).collect();
        forms.extend(bytes.and_then(|bytes| String::from_utf8(bytes).ok()));
    }
    forms
}
