//! The words by which names are judged. Each list is words in lower case with a space between.

pub(super) struct Words(&'static str);

impl Words {
    pub const fn of(words: &'static str) -> Self {
        Self(words)
    }

    pub fn has(&self, word: &str) -> bool {
        let is_whole = |(at, _): (usize, &str)| {
            (at == 0 || self.0.as_bytes()[at - 1] == b' ')
                && self.0.as_bytes().get(at + word.len()).is_none_or(|next| *next == b' ')
        };
        !word.is_empty() && !word.contains(' ') && self.0.match_indices(word).any(is_whole)
    }

    pub fn has_any_case(&self, word: &str) -> bool {
        word.len() <= 32 && self.has(&word.to_lowercase())
    }
}

/// People choose these, so even a plain word under one is a secret wherever it stands.
/// They count glued to the end of another word too: `PGPASSWORD`.
pub(super) const PASSWORD_ENDINGS: &[&str] = &[
    "password", "passwd", "passphrase", "passcode", "secret", "apikey", "privatekey", "secretkey",
    "accesskey", "storepass", "keypass", "sshpass", "contraseña", "contrasena", "kennwort", "motdepasse",
];
pub(super) const PASSWORDS: Words = Words("pw pwd pswd psk privkey cvc cvv ssn senha mnemonic securestring");

/// Machines issue these, and plain words stand under them for other reasons: `token = "comma"`.
pub(super) const CREDENTIAL_ENDINGS: &[&str] = &["token", "credential", "sessionid", "sessid", "sessionkey"];
pub(super) const CREDENTIALS: Words =
    Words("auth authorization authorisation bearer cookie cred csrf jwt otp totp userinfo xsrf");

/// A word that is a secret after one of the words beside it.
pub(super) const PAIRS: &[(&str, Words)] = &[
    (
        "key",
        Words(
            "access account admin aes api app application client consumer crypto deploy encryption fernet hmac \
             licence license master openai priv private rsa service session shared sign signing ssh stripe \
             subscription",
        ),
    ),
    ("id", Words("session")),
    ("number", Words("card cc")),
    ("card", Words("credit debit")),
    ("pin", Words("card security user")),
    ("code", Words("backup pin recovery security verification")),
    ("phrase", Words("pass seed recovery")),
    ("word", Words("pass")),
    ("string", Words("secure")),
    ("verifier", Words("code")),
];

/// Before `pass`, these mean a run or a success.
pub(super) const OTHER_PASSES: Words = Words(
    "all backward band boarding by can compiler current did each final first forward full high is last low multi \
     must next one per previous render second should single test tests third to two will",
);

/// Before `key`, these mean something to look up or to show.
pub(super) const OTHER_KEYS: Words = Words(
    "attribute blob bucket by cache child column composite config current dedup dict event field file foreign group hash \
     id idempotency image index issue item last lock lookup map message meta metric next node object param parameter parent \
     partition previous primary project pub public publishable query queue range record redis routing row s \
     search shard site sort state storage tag translation unique",
);

/// Secret in a URL's query, and harmless as the name of a variable.
pub(super) const QUERY_KEYS: Words = Words("key sig signature x-amz-signature x-goog-signature");

/// Their value is a secret when it looks like one.
pub(super) const DOUBTFUL: Words = Words("clave hmac pat pepper salt sid sig signature");

/// A name that ends in one of these describes a secret and does not hold it: `token_count`.
pub(super) const DESCRIPTIONS: Words = Words(
    "age alg algorithm arn at attempts audience backend backends class count database db dir domain driver \
     duration email enabled encoder encoding endpoint engine env error errors exp expiration expires expiry \
     factory field fields file filename format hasher hashers hint host idx in index issuer kind label len \
     length lifetime limit location manager mechanism method methods middleware minutes mode model ms name names \
     offset origins parser path pattern plugin policy port pos position prompt protocol provider realm regex \
     region repository required role roles samesite scheme scope scopes seconds serializer service size sock \
     source state status stdin strategy timeout ttl type types uri url usage user username validator validators \
     version",
);

/// Inside a credential, these tell whose it is or what for.
pub(super) const IDENTIFYING: Words = Words("account issued login principal subject tenant");

/// A member of this name says what its sibling holds: `{"Name": "db_password", "Value": …}`.
pub(super) const LABELS: Words = Words(
    "attr attribute field first header id k key kind label left loc name option param parameter path property \
     setting type var variable",
);
pub(super) const LABELLED: Words =
    Words("content data default input received right second string text v val value values");

/// What stands beside `password` in a list of names, where nothing is a value.
pub(super) const FIELD_NAMES: Words = Words(
    "accept active address age avatar bio confirm country created database date dbname email enabled first \
     groups host id last login name origin permissions phone port referer remember role roles salt scope state \
     status title type updated url user username uuid",
);
/// What a row may say of a value before it gives it.
pub(super) const TYPE_NAMES: Words = Words("= == bytes eq exact str string text varchar");

/// What a sentence says of a secret, after a colon or a flag.
pub(super) const PROSE: Words = Words(
    "a an and are can cannot could denied does empty ensure expected expired failed field for has in incorrect \
     input invalid is malformed may mismatch missing must no not of option or please refreshed rejected required \
     revoked should string the this to too unable unknown value was when with wrong",
);
pub(super) const NOTHING: Words = Words("none null nil undefined true false");
