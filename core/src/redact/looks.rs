//! What a text looks like, for when its name leaves doubt.

/// A longer run of letters is no word.
const LONGEST_WORD: usize = 20;

/// Whether it is made of words that a person could have written: `Germany`, `created_at`, `text/html`.
pub(super) fn is_wordy(text: &str) -> bool {
    text.split(|character: char| " _-./:,'".contains(character)).all(is_words)
}

/// One word, or several in camel case.
pub(super) fn is_words(letters: &str) -> bool {
    let (mut humps, mut length, mut consonants, mut after_lowercase) = (0, 0, 0, false);
    for letter in letters.chars() {
        if letter.is_uppercase() && after_lowercase {
            (humps, length, consonants) = (humps + 1, 0, 0);
        }
        let is_consonant = letter.is_ascii() && !"aeiouy".contains(letter.to_ascii_lowercase());
        (length, consonants) = (length + 1, if is_consonant { consonants + 1 } else { 0 });
        if !letter.is_alphabetic() || length > LONGEST_WORD || consonants > 5 {
            return false;
        }
        after_lowercase = letter.is_lowercase();
    }
    humps * 4 <= letters.len()
}

/// Whether a machine seems to have drawn it: at least `shortest` characters that keep changing kind.
pub(super) fn is_random(text: &str, shortest: usize) -> bool {
    let is_token_byte = |byte: u8| byte.is_ascii_graphic() && !b"\"'`,;:<>()[]{}\\".contains(&byte);
    let changes = text.as_bytes().array_windows().filter(|[one, next]| {
        (one.is_ascii_alphabetic() && next.is_ascii_digit())
            || (one.is_ascii_digit() && next.is_ascii_alphabetic())
            || (one.is_ascii_lowercase() && next.is_ascii_uppercase())
    });
    text.len() >= shortest
        && text.bytes().all(is_token_byte)
        && changes.count() >= (text.len() / 8).max(3)
        && !is_wordy(text)
}

/// A UUID or a digest, which names a thing far more often than it unlocks one.
pub(super) fn is_identifier(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
}

/// A hole in a template, or something already hidden.
pub(super) fn is_placeholder(text: &str) -> bool {
    let is_name = |name: &str| name.chars().all(|it| it.is_alphanumeric() || "_-.()[]!".contains(it));
    let hole = text.trim_start_matches(['$', '#']).strip_prefix('{');
    hole.is_some_and(|rest| is_name(rest.trim_end_matches('}')))
        || matches!(text, "%s" | "%r" | "%v" | "?")
        || text.starts_with("<redact")
        || text.bytes().all(|byte| byte == b'*')
}
