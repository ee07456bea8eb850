//! Which names hold secrets. Names are judged word by word, so `author` is not `auth`.

use crate::settings;

/// Words that mean a secret even glued to the end of another: `PGPASSWORD`, `csrftoken`.
const ENDINGS: &[&str] = &[
    "password",
    "passwd",
    "passphrase",
    "passcode",
    "secret",
    "token",
    "apikey",
    "privatekey",
    "secretkey",
    "accesskey",
    "credential",
    "sessionid",
    "sessid",
    "sessionkey",
    "contraseña",
    "contrasena",
];
const WORDS: &[&str] = &[
    "auth",
    "authorization",
    "authorisation",
    "bearer",
    "cookie",
    "cred",
    "csrf",
    "cvc",
    "cvv",
    "jwt",
    "otp",
    "privkey",
    "pw",
    "pwd",
    "session",
    "ssn",
    "totp",
    "xsrf",
];
/// Words that are secret only after one of the words beside them.
const PAIRS: &[(&str, &[&str])] = &[
    (
        "key",
        &[
            "access",
            "account",
            "admin",
            "aes",
            "api",
            "app",
            "application",
            "client",
            "consumer",
            "crypto",
            "deploy",
            "encryption",
            "fernet",
            "hmac",
            "licence",
            "license",
            "master",
            "openai",
            "priv",
            "private",
            "rsa",
            "service",
            "shared",
            "sign",
            "signing",
            "ssh",
            "stripe",
            "subscription",
        ],
    ),
    (
        "pass",
        &[
            "", "admin", "database", "db", "ftp", "key", "mail", "mysql", "pg", "proxy", "redis", "root",
            "smtp", "user",
        ],
    ),
    ("number", &["card", "cc"]),
    ("card", &["credit"]),
    ("code", &["pin", "recovery"]),
    ("phrase", &["pass", "seed"]),
    ("word", &["pass"]),
];
/// A name that ends in one of these describes a secret and does not hold it: `token_count`.
const DESCRIPTIONS: &[&str] = &[
    "at", "backend", "class", "count", "dir", "enabled", "endpoint", "expires", "expiry", "field", "file",
    "filename", "idx", "index", "kind", "label", "len", "length", "lifetime", "limit", "method", "mode",
    "name", "names", "offset", "path", "policy", "pos", "position", "prompt", "provider", "required",
    "scheme", "seconds", "size", "sock", "timeout", "ttl", "type", "types", "uri", "url", "usage",
];
/// Longer text is a sentence, not a name.
const LONGEST_NAME: usize = 128;

#[derive(Debug, Default, Clone)]
pub struct Names {
    added: Vec<Vec<String>>,
    exempt: Vec<Vec<String>>,
}

impl Names {
    pub fn from_environment() -> Self {
        let list = |variable| settings::text(variable).unwrap_or_default();
        Self::with(&list("GB_REDACT_NAMES"), &list("GB_KEEP_NAMES"))
    }

    /// Both are lists separated by commas. An added name matches inside a longer one; an exempt one only whole.
    pub fn with(added: &str, exempt: &str) -> Self {
        let parse = |list: &str| list.split([',', ';', ' ']).map(words).filter(|it| !it.is_empty()).collect();
        Self { added: parse(added), exempt: parse(exempt) }
    }

    pub fn mark(&mut self, name: &str) {
        self.added.extend(Some(words(name)).filter(|it| !it.is_empty()));
    }

    pub fn is_secret(&self, name: &str) -> bool {
        // The shell's working directory, not a password.
        if name.len() > LONGEST_NAME || name == "PWD" {
            return false;
        }
        let words = words(name);
        if self.exempt.contains(&words) {
            return false;
        }
        if self.added.iter().any(|added| words.windows(added.len()).any(|window| window == added)) {
            return true;
        }
        let previous = std::iter::once("").chain(words.iter().map(String::as_str));
        words.last().is_some_and(|last| !DESCRIPTIONS.contains(&last.as_str()))
            && previous.zip(&words).any(|(previous, word)| is_secret_word(previous, word))
    }
}

fn is_secret_word(previous: &str, word: &str) -> bool {
    [word, word.strip_suffix('s').unwrap_or(word)].iter().any(|word| {
        WORDS.contains(word)
            || word.starts_with("passw")
            || ENDINGS.iter().any(|ending| word.ends_with(ending))
            || PAIRS.iter().any(|(second, firsts)| second == word && firsts.contains(&previous))
    })
}

/// Whether a number under this name counts things: `max_tokens`.
pub(super) fn is_plural(name: &str) -> bool {
    words(name).last().is_some_and(|last| last.ends_with('s') && !last.ends_with("ss"))
}

/// `X-APIKey2` is `x`, `api`, `key`.
fn words(name: &str) -> Vec<String> {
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
            $apiKey AWS_SECRET_ACCESS_KEY Set-Cookie Authorization session_id credentials DB_PASS passWord";
        let plain = "author tokenizer_name tokenizer token_count secretary key sort_key passed first_pass \
            PWD password_file authority SSH_AUTH_SOCK compass";
        let names = Names::default();
        secret.split(' ').for_each(|name| assert!(names.is_secret(name), "{name}"));
        plain.split(' ').for_each(|name| assert!(!names.is_secret(name), "{name}"));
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
