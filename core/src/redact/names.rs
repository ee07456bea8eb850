//! Which names hold secrets. Names are judged word by word, so `author` is not `auth`.

use super::looks::{is_identifier, is_random, is_wordy};
use super::vocabulary::*;
use crate::settings;

/// Longer text is a sentence, not a name.
const LONGEST_NAME: usize = 128;

/// What a name says of its value, from the least to the most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Verdict {
    Plain,
    /// `key` alone, which mostly looks something up.
    Key,
    /// `vendor_key`, `signature`
    Doubtful,
    /// `VENDOR_KEY`
    Setting,
    /// An id, or else a visitor's data or a database's connection.
    Session,
    /// `token`, `cookies`
    Credential,
    /// `password`, `api_key`
    Password,
}

impl Verdict {
    pub fn is_secret(self) -> bool {
        self >= Self::Credential
    }

    pub fn hides(self, text: &str) -> bool {
        let has = |kind: fn(&u8) -> bool| text.as_bytes().iter().any(kind);
        match self {
            Self::Plain => false,
            Self::Key => is_random(text, 24) && !is_identifier(text) && !text.contains('.'),
            Self::Doubtful => {
                let is_mixed = has(u8::is_ascii_digit) && has(u8::is_ascii_alphabetic);
                is_random(text, 12) || (is_mixed && text.len() >= 12 && !text.contains([' ', '/', ':', '.']))
            }
            Self::Setting => {
                text.len() >= 6 && !text.starts_with('/') && (text.len() >= 16 || !is_wordy(text))
            }
            Self::Session => text.len() >= 6 && !is_wordy(text),
            Self::Credential | Self::Password => true,
        }
    }

    /// Whether a text that it hides is a secret everywhere else too.
    pub fn echoes(self, text: &str) -> bool {
        self == Self::Password || !is_wordy(text) || (self >= Self::Setting && text.len() >= 12)
    }
}

#[derive(Debug, Default, Clone)]
pub struct Names {
    added: Vec<Vec<String>>,
    exempt: Vec<Vec<String>>,
    /// By the program's authors, each for exactly that name.
    marked: Vec<String>,
}

impl Names {
    pub fn from_environment() -> Self {
        let list = |variable| settings::text(variable).unwrap_or_default();
        Self::with(&list("GB_REDACT_NAMES"), &list("GB_KEEP_NAMES"))
    }

    /// Both are lists separated by commas. An added name matches inside a longer one; an exempt one only whole.
    pub fn with(added: &str, exempt: &str) -> Self {
        let parse = |list: &str| list.split([',', ';', ' ']).map(words).filter(|it| !it.is_empty()).collect();
        Self { added: parse(added), exempt: parse(exempt), marked: Vec::new() }
    }

    pub(crate) fn mark(&mut self, name: &str) {
        self.marked.push(name.to_owned());
    }

    /// Whether a value of this name is worth reading for the secret that it may hold.
    pub fn is_secret(&self, name: &str) -> bool {
        self.judge(name) > Verdict::Key
    }

    pub(super) fn is_exempt(&self, name: &str) -> bool {
        !self.exempt.is_empty() && self.exempt.contains(&words(name))
    }

    pub(super) fn judge(&self, name: &str) -> Verdict {
        if name.len() > LONGEST_NAME || name == "PWD" {
            return Verdict::Plain;
        }
        let words = words(name);
        let is_added = |added: &Vec<String>| words.windows(added.len()).any(|window| window == added);
        let Some((last, before)) = words.split_last().filter(|_| !self.exempt.contains(&words)) else {
            return Verdict::Plain;
        };
        if self.marked.iter().any(|marked| marked == name) || self.added.iter().any(is_added) {
            return Verdict::Password;
        }
        let previous = before.last().map_or("", String::as_str);
        let verdict = match (judge_word(previous, last), last.strip_suffix('s').unwrap_or(last)) {
            (Verdict::Plain, "key") if previous.is_empty() => Verdict::Key,
            (Verdict::Plain, "key") if OTHER_KEYS.has(previous) => Verdict::Plain,
            (Verdict::Plain, "key") if !name.contains(char::is_lowercase) => Verdict::Setting,
            (Verdict::Plain, "key") => Verdict::Doubtful,
            (Verdict::Plain, _) if DOUBTFUL.has(last) => Verdict::Doubtful,
            (verdict, _) => verdict,
        };
        let previous = std::iter::once("").chain(before.iter().map(String::as_str));
        let earlier = previous.zip(before).filter(|(_, word)| *word != "pass");
        match earlier.map(|(previous, word)| judge_word(previous, word)).max() {
            Some(earlier) if earlier > verdict && !DESCRIPTIONS.has(last) => earlier,
            _ => verdict,
        }
    }

    /// `PWD` is the shell's working directory, and ODBC's password.
    pub(super) fn judge_with(&self, name: &str, value: &str) -> Verdict {
        let is_path = || {
            let value = value.trim_start_matches(['"', '\'']);
            value.is_empty()
                || value.starts_with(['/', '$'])
                || value.get(1..).is_some_and(|it| it.starts_with(":\\"))
        };
        self.judge(if name == "PWD" && !is_path() { "pwd" } else { name })
    }

    /// As [`Self::judge`], for a text that may or may not be a name: an item of a list, or a label's value.
    pub(super) fn judge_label(&self, text: &str) -> Verdict {
        let is_name = text.len() <= LONGEST_NAME
            && text.chars().all(|it| it.is_alphanumeric() || "_-./:[]$".contains(it));
        // Of a path, only the end names the value.
        let name = last_part(text.rsplit('/').next().unwrap_or_default());
        if is_name && !is_random(name, 0) { self.judge(name) } else { Verdict::Plain }
    }

    /// What an object's type says of its fields: `SecretStr`, `BasicCredentials`, `Cookie`.
    pub(super) fn judge_type(&self, type_name: &str) -> Verdict {
        let simple = type_name.split('<').next().and_then(|it| it.rsplit(['.', ':', '$', '\\']).next());
        let mut words = words(simple.unwrap_or_default());
        let is_suffix =
            |word: &mut String| ["str", "string", "bytes", "spec", "impl", "object"].contains(&word.as_str());
        while words.pop_if(is_suffix).is_some() {}
        let Some((last, before)) = words.split_last().filter(|_| !self.exempt.contains(&words)) else {
            return Verdict::Plain;
        };
        match (before.last().map_or("", String::as_str), last.as_str()) {
            ("secret", "key") | (_, "sensitive" | "zeroizing") => Verdict::Password,
            // A lexer has tokens too.
            (_, "token") => Verdict::Session,
            (previous, last) => judge_word(previous, last),
        }
    }
}

fn judge_word(previous: &str, word: &str) -> Verdict {
    let singular = word.strip_suffix('s').filter(|it| !it.ends_with('s')).unwrap_or(word);
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| singular.ends_with(ending));
    if ends_in(PASSWORD_ENDINGS)
        || PASSWORDS.has(singular)
        || (word.starts_with("passw") && word != "passwordless")
        || (word == "pass" && !OTHER_PASSES.has(previous))
        || PAIRS.iter().any(|(second, firsts)| *second == singular && firsts.has(previous))
    {
        Verdict::Password
    } else if ends_in(CREDENTIAL_ENDINGS) || CREDENTIALS.has(singular) {
        Verdict::Credential
    } else if singular == "session" {
        Verdict::Session
    } else {
        Verdict::Plain
    }
}

/// In `auth.py` and `session.user` only the last part names the value. `secret.key` needs both.
pub(super) fn last_part(name: &str) -> &str {
    if name.ends_with(".key") { name } else { name.rsplit('.').next().unwrap_or_default() }
}

/// Whether a short name holds one of these words: `Name`, `ParameterKey`, `nameB`.
pub(super) fn is_named(name: &str, among: &Words) -> bool {
    let words = if name.len() <= 24 { words(name) } else { Vec::new() };
    match words.as_slice() {
        [word, letter] if letter.len() == 1 => among.has(word),
        [word] | [_, word] => among.has(word),
        _ => false,
    }
}

/// Whether a member of a credential tells about it, and is no part of the secret.
pub(super) fn is_description(name: &str) -> bool {
    words(name).last().is_some_and(|last| DESCRIPTIONS.has(last) || IDENTIFYING.has(last))
}

/// Whether a number under this name counts things: `max_tokens`.
pub(super) fn is_plural(name: &str) -> bool {
    words(name).last().is_some_and(|last| last.ends_with('s') && !last.ends_with("ss"))
}

/// `X-APIKey2` is `x`, `api`, `key`.
pub(super) fn words(name: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut word = String::new();
    let mut previous = ' ';
    let mut characters = name.chars().peekable();
    while let Some(character) = characters.next() {
        let opens_word = character.is_uppercase()
            && (previous.is_lowercase() || characters.peek().is_some_and(|next| next.is_lowercase()));
        if (opens_word || !character.is_alphabetic()) && !word.is_empty() {
            words.push(std::mem::take(&mut word));
        }
        if character.is_alphabetic() {
            word.extend(character.to_lowercase());
        }
        previous = character;
    }
    words.extend((!word.is_empty()).then_some(word));
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_judged_by_their_words() {
        let secret = "db_password clientSecret X-Api-Key access_token PGPASSWORD password2 APIKey @passwd \
            $apiKey AWS_SECRET_ACCESS_KEY Set-Cookie Authorization session_id credentials DB_PASS passWord \
            EMAIL_PASS api_keys SecretString";
        let plain = "author tokenizer_name tokenizer token_count secretary sort_key passed first_pass \
            PWD password_file authority SSH_AUTH_SOCK compass AUTH_USER_MODEL pass_rate S3_KEY sessionFactory";
        let names = Names::default();
        secret.split(' ').for_each(|name| assert!(names.judge(name).is_secret(), "{name}"));
        plain.split(' ').for_each(|name| assert_eq!(names.judge(name), Verdict::Plain, "{name}"));
    }

    #[test]
    fn under_a_doubtful_name_the_value_decides() {
        let hides = |name, value| Names::default().judge(name).hides(value);
        assert!(
            hides("VENDOR_KEY", "k9-abc")
                && hides("vendorKey", "vendor-abc-12345")
                && hides("session", "a81f0c")
        );
        assert!(!hides("USER_KEY", "user") && !hides("vendorKey", "acme") && !hides("session", "morning"));
        assert!(
            hides("key", "q8Zr0TxW3mKe7VbN1cYs5HdJ") && !hides("key", "3f2a9c1e-77b0-4c1d-9e55-0a1b2c3d4e5f")
        );
    }

    #[test]
    fn users_add_and_exempt_names() {
        let names = Names::with("iban, tax_id", "session");
        assert!(
            names.is_secret("customerIban") && names.is_secret("TAX_ID") && names.is_secret("session_key")
        );
        assert!(!names.is_secret("session") && !names.is_secret("tax"));
    }
}
