//! Ruby's and PHP's failures as applications meet them: answered with 5xx, logged, or failing a test.

use serde_json::json;

use crate::both;
use crate::runtimes::{Observed, versions};
use crate::support::Sandbox;

#[track_caller]
fn names_its_request(sandbox: &Sandbox, seen: &Observed, line: &str) {
    assert_eq!(seen.only()["source_kind"], "request");
    let card = sandbox.gb(&["last"]).stdout;
    assert!(
        card.contains(line) && card.contains("token=<redacted>") && !seen.on_disk.contains("s3cr3t"),
        "{card}"
    );
}

#[test]
fn an_error_that_a_rack_app_answers_with_5xx() {
    let sandbox = Sandbox::with_scenarios("ruby");
    for (name, route) in [("rack", ""), ("sinatra", "route /orders/:count · count=\"21\", ")] {
        let seen = both(&sandbox, &["ruby", "main.rb", name]);
        assert_eq!((seen.local("doubled"), seen.run.stdout.as_str()), ("42", "500\n404\n"));
        names_its_request(&sandbox, &seen, &format!("\nGET /orders/21 → 500 · {route}page="));
    }
}

#[test]
fn an_error_that_ruby_logs_or_gives_up_on() {
    let sandbox = Sandbox::with_scenarios("ruby");
    for ruby in versions("ruby", "bin/ruby").into_iter().chain(["ruby".into()]) {
        for (name, kind) in [("logger", "log"), ("abort", "exit")] {
            let seen = both(&sandbox, &[ruby.to_str().unwrap(), "main.rb", name]);
            assert_eq!((seen.local("doubled"), &seen.only()["source_kind"]), ("42", &json!(kind)));
            assert_eq!(seen.only()["log"], json!(["INFO order 7 has arrived"]));
        }
    }
}

#[test]
fn each_runner_gives_the_one_test_that_failed() {
    for (language, words, test, local) in [
        ("ruby", &["ruby", "main.rb", "minitest"][..], "CartTest#test_totals", "doubled"),
        ("ruby", &["rspec", "cart_spec.rb"], "cart totals", "doubled"),
        ("php", &["phpunit", "CartTest.php"], "CartTest::testTotals", "$doubled"),
    ] {
        let sandbox = Sandbox::with_scenarios(language);
        let seen = sandbox.observe(sandbox.armed(words[0]).args(&words[1..]));
        assert_eq!((seen.local(local), &seen.only()["test"], seen.run.code), ("42", &json!(test), Some(1)));
        assert!(sandbox.gb(&["last"]).stdout.to_lowercase().replace([':', '['], "").contains("expected 43"));
    }
}

/// Asks `php -S` for each path, with a router script, and prints the statuses.
const VISIT: &str = r#"$server = proc_open([PHP_BINARY, '-S', '127.0.0.1:0', 'index.php'], [2 => ['pipe', 'w']], $pipes);
    preg_match('#http://[\d.:]+#', fgets($pipes[2]), $address);
    foreach (array_slice($argv, 1) as $path) echo substr(get_headers("$address[0]/$path?token=" . strrev('t3rc3s'))[0], 9, 4);
    proc_terminate($server);"#;

#[test]
fn phps_own_server_and_its_error_log() {
    let sandbox = Sandbox::with_scenarios("php");
    for php in versions("php", "bin/php").into_iter().chain(["php".into()]) {
        let php = php.to_str().unwrap();
        let seen = both(&sandbox, &[php, "-r", VISIT, "fine", "absent", "handler", "fine"]);
        assert_eq!((seen.local("$doubled"), seen.run.stdout.as_str()), ("42", "200 404 500 200 "));
        names_its_request(&sandbox, &seen, "\nGET /handler → 500 · ");
        let uncaught = both(&sandbox, &[php, "-r", VISIT, "uncaught"]);
        assert_eq!(
            (uncaught.local("$doubled"), &uncaught.only()["request"]["path"]),
            ("42", &json!("/uncaught"))
        );
        let logged = both(&sandbox, &[php, "index.php", "error_log"]);
        assert_eq!((logged.local("$doubled"), &logged.only()["source_kind"]), ("42", &json!("log")));
        both(&sandbox, &[php, "-v"]).none();
    }
}
