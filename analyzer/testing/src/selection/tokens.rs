//! Python's text as strings and dotted names. Every file is scanned at each selection, so this is by hand.

use memchr::{memchr, memchr2};

/// Each token with where it starts. Comments are passed over.
pub(super) fn of(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    let is_letter = |byte: u8| byte.is_ascii_alphabetic() || byte == b'_' || !byte.is_ascii();
    std::iter::from_fn(move || {
        loop {
            let (start, rest) = (at, &bytes[at..]);
            let length = match *rest.first()? {
                b'#' => {
                    at += memchr(b'\n', rest).unwrap_or(rest.len());
                    continue;
                }
                b'"' | b'\'' => long_string(rest).or_else(|| short_string(rest)),
                first if is_letter(first) => Some(
                    rest.iter().take_while(|&&it| is_letter(it) || it.is_ascii_digit() || it == b'.').count(),
                ),
                _ => None,
            };
            at += length.unwrap_or(1);
            if length.is_some() {
                return Some((start, &text[start..at]));
            }
        }
    })
}

fn long_string(text: &[u8]) -> Option<usize> {
    let quotes = [text[0]; 3];
    let mut at = text.starts_with(&quotes).then_some(3)?;
    loop {
        at += memchr2(text[0], b'\\', text.get(at..)?)?;
        if text[at..].starts_with(&quotes) {
            return Some(at + 3);
        }
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
}

fn short_string(text: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        match *text.get(at)? {
            b'\n' => return None,
            b'\\' => at += 2,
            byte if byte == text[0] => return Some(at + 1),
            _ => at += 1,
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn strings_hold_together_and_comments_hold_nothing() {
        let text = "a.b(1, 'c\\'#') # 'no'\n\"\"\"d\\\"\"\"\né\"\"\" ñ2 'open\n''";
        let tokens = Vec::from_iter(super::of(text).map(|(_, token)| token));
        assert_eq!(tokens, ["a.b", "'c\\'#'", "\"\"\"d\\\"\"\"\né\"\"\"", "ñ2", "open", "''"]);
    }
}
