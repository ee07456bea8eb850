//! Failures that are no death: a recovered panic, a failing test, and an exit that the program chose.

use std::path::Path;

use serde_json::{Value, json};

use crate::runtimes::{Observed, local, own_frame};
use crate::support::{Run, Sandbox};

/// The toolchains keep their own home, and share their caches among tests.
fn observed(sandbox: &Sandbox, script: &str) -> Observed {
    let (mut runner, caches) = (sandbox.runner(), Path::new(env!("CARGO_TARGET_TMPDIR")));
    runner
        .env("HOME", std::env::home_dir().unwrap())
        .env("GOCACHE", caches.join("go"))
        .env("CARGO_TARGET_DIR", caches.join("shop"));
    println!("{script}");
    sandbox.observe(runner.env("RUST_BACKTRACE", "0").args(["sh", "-c", script]))
}

fn summary(record: &Value) -> String {
    let parts = [
        &record["source_kind"],
        &record["test"],
        &own_frame(record)["function"],
        &record["exception"]["message"],
    ];
    Vec::from_iter(parts.iter().filter_map(|it| it.as_str())).join(" | ")
}

const OUT_OF_RANGE: &str = "runtime error: index out of range [42] with length 2";

#[test]
fn go_run_gives_frames_and_words() {
    let sandbox = Sandbox::with_scenarios("go");
    for (case, kind, output) in
        [("net/http", "request", "404\n"), ("middleware", "request", "500\n404\n"), ("panic", "uncaught", "")]
    {
        let seen = observed(&sandbox, &format!("go run . {case}"));
        assert_eq!(
            (summary(seen.only()), seen.run.stdout.as_str()),
            (format!("{kind} | main.fail | {OUT_OF_RANGE}"), output)
        );
        assert_eq!(own_frame(seen.only())["line"], 28);
    }
    assert_eq!(summary(observed(&sandbox, "go run . log.Fatal").only()), "exit | main.load | too many: 42");
    observed(&sandbox, "go run ./absent").none();
}

#[test]
fn each_failure_of_go_test_has_values_unless_the_user_chose_flags() {
    let sandbox = Sandbox::with_scenarios("go");
    let seen = observed(&sandbox, "go test");
    let found = Vec::from_iter(seen.records.iter().map(summary));
    assert_eq!(
        found[..2],
        [
            "test | TestError | shop.TestError | got 42, want 43",
            "test | TestFatal | shop.TestFatal.func1 | too many: 42"
        ]
    );
    assert!(
        found.len() == 3 && found[2].starts_with(&format!("test | TestPanic | shop.fail | {OUT_OF_RANGE}")),
        "{found:?}"
    );
    assert_eq!(Vec::from_iter(seen.records.iter().map(|it| local(it, "doubled"))), ["42"; 3]);
    let stripped = observed(&sandbox, "go test -ldflags=-s");
    assert_eq!(Vec::from_iter(stripped.records.iter().map(summary))[..2], found[..2]);
    assert!(stripped.records[0]["values_missing"].as_str().unwrap().contains("without debug data"));
}

#[test]
fn a_tokio_task_an_err_from_main_and_each_failure_of_cargo_test() {
    let sandbox = Sandbox::with_scenarios("rust");
    for case in ["dropped", "joined"] {
        let seen = observed(&sandbox, &format!("cargo run -q {case}"));
        assert_eq!((seen.local("doubled"), &seen.only()["source_kind"]), ("42", &json!("task")));
        assert_eq!(seen.message(), "index out of bounds: the len is 2 but the index is 42");
    }
    assert_eq!(observed(&sandbox, "cargo run -q Err").message(), "ParseIntError { kind: InvalidDigit }");
    for flags in ["", "-q -- --test-threads=1", "-- --nocapture"] {
        let mut seen = observed(&sandbox, &format!("cargo test {flags}"));
        seen.records.sort_by_key(|it| it["test"].to_string());
        let found = Vec::from_iter(
            seen.records.iter().map(|it| (it["test"].as_str().unwrap(), local(it, "doubled"))),
        );
        assert_eq!(found, [("tests::rates", "8"), ("tests::totals", "42")], "{:#?}", seen.run);
        assert!(summary(&seen.records[1]).ends_with("failed\n  left: 42\n right: 43"), "{}", seen.on_disk);
    }
}

#[test]
fn a_failing_check_of_googletest_once() {
    let sandbox = Sandbox::with_scenarios("cpp");
    assert_eq!(
        Run::of(sandbox.command("c++").args(["-g", "cart_test.cc", "-lgtest", "-lgtest_main"])).code,
        Some(0)
    );
    let seen = crate::both(&sandbox, &["./a.out", "--gtest_print_time=0"]);
    assert_eq!((seen.local("doubled"), &seen.only()["test"]), ("42", &json!("Cart.Totals")));
    assert!(seen.message().starts_with("Expected equality"));
}
