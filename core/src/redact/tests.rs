use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn redacted(text: &str, genre: Genre) -> String {
    let mut redactor = Redactor::new(Names::default());
    let mut text = text.to_owned();
    redactor.learn(&text, genre);
    redactor.scrub(&mut text, genre);
    text
}

/// In each case the secret stands between « and ».
fn check(genre: Genre, cases: &[&str]) {
    for case in cases {
        let expected: String = case
            .split(['«', '»'])
            .enumerate()
            .map(|(at, it)| if at % 2 == 1 { REDACTED } else { it })
            .collect();
        assert_eq!(redacted(&case.replace(['«', '»'], ""), genre), expected);
    }
}

#[test]
fn only_the_secret_part_of_prose_goes() {
    check(
        Genre::Prose,
        &[
            "postgres://app:«s3cr/et@x»@db.example.com/shop?user=a@b",
            "redis://:«hunter2»@cache:6379/0",
            "https://example.com/a?user=bob&api_key=«abc123»&page=2",
            "https://example.com/a?sig=«abc123»#top",
            r#"{"user": "bob", "password": "«a \"b\" c»", "pin_code": «4821», "n": 1}"#,
            r#"body={\"token\":\"«abc123»\"}"#,
            "host=db password=«hunter2» dbname=shop",
            "Server=db;Pwd=«hunter2»;Database=shop",
            "Authorization: «Basic dXNlcjpwYXNz»\nAccept: */*",
            "got Bearer «abc123.def» from the client",
            "-----BEGIN RSA PRIVATE KEY-----«\nMIIB\n»-----END RSA PRIVATE KEY-----",
            "bad «eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln».",
            "<user>bob</user><password>«hunter2»</password>",
            "curl -u bob:«hunter2» --user 1000:1000",
            "root:«hunter2»@tcp(db:3306)/shop",
            "deploy --token «abc123» --verbose",
            "Command '['login', '--password', '«hunter2»']' failed",
            "password: «hunter2», so «hunter2» it is",
        ],
    );
    // Assembled here, so that no scanner takes this file for a leak.
    let key = format!("using «{}_{}»", "ghp", "A1b2".repeat(9));
    check(Genre::Prose, &[&key]);
}

#[test]
fn harmless_prose_stays() {
    check(
        Genre::Prose,
        &[
            "Forgot your password?",
            "author=bob tokenizer_name=bert token_count=3 max_tokens=4096",
            "unexpected token: comma",
            "http://localhost:8080/users/@bob",
            "ssh://git@example.com/shop.git",
            "the bearer of bad news; Basic usage",
            "app/auth.py:12 session.js:4000",
            "password=None",
            "sk-learn-compatible-estimator",
        ],
    );
}

#[test]
fn source_loses_its_literals_and_keeps_its_expressions() {
    check(
        Genre::Code,
        &[
            r#"connect(user="bob", password="«hunter2»")"#,
            r#"self.api_key: str = '«abc123»'"#,
            r#"config["secret"] = b"«abc123»""#,
            r#"headers = [("X-Api-Key", "«abc123»")]"#,
            r#"os.environ.get("DB_PASSWORD", "«hunter2»")"#,
            r#"dsn = "host=db password=«hunter2»""#,
            r#"if password == "«hunter2»":"#,
            "connect(password=password, token=load())",
            r#"{"password": password, "token": self.token}"#,
            r#"url = f"postgres://app:{password}@db/shop?token={token}""#,
            r#"fields = ["user", "password", "email"]"#,
            r#"password = input("Password: ")"#,
        ],
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_is_scanned_without_a_panic(
        pieces in prop::collection::vec(prop_oneof![
            "(password|token|Bearer |://|@|--secret|-u |@tcp\\(|<|>|</|-----BEGIN |-----END |PRIVATE KEY|-----|\\\\|\"|'|=|:| |,|\n)",
            "\\PC{0,3}",
        ], 0..24),
    ) {
        let text = pieces.concat();
        redacted(&text, Genre::Prose);
        prop_assert_eq!(redacted(&text, Genre::Code).matches('\n').count(), text.matches('\n').count());
    }

    #[test]
    fn a_known_secret_is_gone_from_any_text(secret in "[0-9ñ€][!-~ñ€]{5,40}", before in "\\PC{0,20}", after in "\\PC{0,20}") {
        let mut redactor = Redactor::new(Names::default());
        redactor.echoes.add(&secret, false);
        let mut text = format!("{before}{secret}{after}{secret}");
        redactor.scrub(&mut text, Genre::Prose);
        prop_assert!(!text.contains(&secret), "{}", text);
    }
}
