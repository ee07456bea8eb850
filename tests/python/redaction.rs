//! Secrets reach no file of the history.

use crate::one_python;
use crate::runtimes::Observed;
use crate::support::Sandbox;
use crate::swallowed::FRAMEWORKS;

/// Every secret here holds `s3cr3t`.
fn run(body: &str, variables: &[(&str, &str)], arguments: &[&str]) -> Observed {
    let body: String = body.lines().map(|line| format!("    {line}\n")).collect();
    let sandbox =
        Sandbox::with(&[("main.py", &format!("import dataclasses, os, sys\ndef main():\n{body}main()"))]);
    let seen =
        one_python().run(&sandbox, |command| _ = command.envs(variables.iter().copied()).args(arguments));
    seen.only();
    assert!(!seen.on_disk.contains("s3cr3t"), "{}", seen.on_disk);
    seen
}

#[test]
fn by_name() {
    let seen = run(
        "Settings = dataclasses.make_dataclass('Settings', ['host', 'db_password'])\n\
         access_token, clientSecret, settings = 'a-s3cr3t', b'b-s3cr3t', Settings('db', 'c-s3cr3t')\n\
         headers = [('X-Api-Key', 'd-s3cr3t'), ('Accept', 'json')]\n1 / 0",
        &[],
        &[],
    );
    assert_eq!(
        ["access_token", "settings", "headers"].map(|name| seen.local(name)),
        [
            "<redacted>",
            "Settings(host='db', db_password=<redacted>)",
            "[('X-Api-Key', <redacted>), ('Accept', 'json')]"
        ]
    );
}

#[test]
fn by_echo() {
    let seen = run(
        "passwd = 'my s3cr3t'\ncopy = passwd\nraise RuntimeError(f'login failed with {passwd}')",
        &[],
        &[],
    );
    assert_eq!((seen.message(), seen.local("copy")), ("login failed with <redacted>", "<redacted>"));
}

#[test]
fn by_echo_of_what_the_record_does_not_show() {
    run(
        "config = {n: n for n in range(50)}\nconfig['password'] = 's3cr' + '3t!'\nraise KeyError(config['password'])",
        &[],
        &[],
    );
    run(
        "a = {1: {2: {3: {4: {'password': 's3cr' + '3t!'}}}}}\nraise KeyError(a[1][2][3][4]['password'])",
        &[],
        &[],
    );
    run("word = os.environ['SHOP_TOKEN']\nint(word)", &[("SHOP_TOKEN", "an-s3cr3t")], &[]);
    run(
        "token = 's3cr' + '3t' * 900\nlong = 'x' * 234 + token\nraise ValueError('y' * 3990 + token)",
        &[],
        &[],
    );
    run("password = 'a\\\\b s3cr' + '3t'\nraise KeyError(password)", &[], &[]);
}

#[test]
fn by_structure() {
    let seen = run("target = 'postgres://app:s3cr3t@db.example.com/shop'\nraise OSError(target)", &[], &[]);
    assert_eq!(seen.local("target"), "'postgres://app:<redacted>@db.example.com/shop'");
}

#[test]
fn in_arguments_and_the_environment() {
    let variables = [
        ("GB_KEEP_ARGV", "1"),
        ("GB_MAX_ITEMS", "99"),
        ("GB_MAX_VALUE_CHARS", "9000"),
        ("API_KEY", "e-s3cr3t"),
        ("REGION", "north"),
    ];
    let seen = run(
        "everything, words = dict(os.environ), sys.argv\n1 / 0",
        &variables,
        &["--token", "f-s3cr3t", "--secret=g-s3cr3t"],
    );
    assert!(seen.local("everything").contains("'REGION': 'north'"));
    assert_eq!(
        seen.only()["process"]["argv"],
        serde_json::json!(["main.py", "--token", "<redacted>", "--secret=<redacted>"])
    );
    run("value = sys.argv[2]\ndel sys.argv[3]\n1 / 0", &[], &["--token", "h-s3cr3t", "x"]);
}

#[test]
fn what_is_no_secret_is_kept() {
    let seen = run(
        "hint = 'Forgot your password?'\nauthor = 'bob'\ntoken_count = 3\npassword = None\n1 / 0",
        &[],
        &[],
    );
    assert_eq!(
        ["hint", "author", "token_count", "password"].map(|it| seen.local(it)),
        ["'Forgot your password?'", "'bob'", "3", "None"]
    );
}

#[test]
fn users_add_and_exempt_names() {
    let seen = run(
        "customer_iban, token = 's3cr3t', 'lexed'\n1 / 0",
        &[("GB_REDACT_NAMES", "iban"), ("GB_KEEP_NAMES", "token")],
        &[],
    );
    assert_eq!(seen.local("token"), "'lexed'");
}

#[test]
fn a_sessions_plain_words_and_the_codes_own_names_stay() {
    let seen = run(
        "class Session:\n    def __init__(self): self.dirty = ['order']\n\
         def checkout(page, country):\n    session = {'page': 'checkout', 'country': 'Germany', 'id': '7a9d2c0f18t3rc3s'[::-1]}\n    \
         db_session = Session()\n    raise KeyError(f'no {page} in {country}')\ncheckout('checkout', 'Germany')",
        &[],
        &[],
    );
    assert_eq!(
        [seen.local("page"), seen.local("session"), seen.local("db_session"), seen.message()],
        [
            "'checkout'",
            "{'page': 'checkout', 'country': 'Germany', 'id': <redacted>}",
            "Session(dirty=['order'])",
            "'no checkout in Germany'"
        ]
    );
    let named = run("def checkout(password):\n    1 / 0\ncheckout('tuokcehc'[::-1])", &[], &[]);
    assert_eq!(named.local("password"), "<redacted>");
    assert!(named.only()["traceback"].as_str().unwrap().contains("in checkout"), "{}", named.on_disk);
}

#[test]
fn what_django_and_dataclasses_mark_is_gone() {
    let program = "import dataclasses\nfrom django.views.decorators.debug import sensitive_variables\n\
        @dataclasses.dataclass\nclass Visit:\n    room: int\n    reason: str = dataclasses.field(repr=False)\n\
        def below(answer, city):\n    visit = Visit(7, 'nialblihc'[::-1])\n    1 / 0\n\
        @sensitive_variables(*__import__('sys').argv[1:])\ndef recover(answer, city): below(answer, city)\n\
        recover('tevlev'[::-1], 'nobsil'[::-1])";
    let sandbox = Sandbox::with(&[("main.py", program)]);
    let run = |names: &[&str]| sandbox.observe(sandbox.command(&*FRAMEWORKS).arg("main.py").args(names));
    let (named, all) = (run(&["answer"]), run(&[]));
    assert_eq!([named.local("city"), named.local("visit")], ["'lisbon'", "Visit(room=7, reason=<redacted>)"]);
    assert_eq!(all.local("city"), "<redacted>");
    for seen in [named, all] {
        assert!(!seen.on_disk.contains("velvet") && !seen.on_disk.contains("chilblain"), "{}", seen.on_disk);
    }
}
