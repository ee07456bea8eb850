use crate::support::Sandbox;
use crate::{change, column, report};

const TEST: &str = "def test_a():\n    assert f() == 1\n    assert g() == 2\n";

#[test]
fn a_bad_range_or_root_is_named() {
    let sandbox = change(&[("a.py", "x = 1\n", "x = 2\n")]);
    for command in ["check", "delta"] {
        for (range, path, cause) in
            [("nope..HEAD", ".", "nope"), ("HEAD", "gone", "gone"), ("HEAD", "a.py", "a file")]
        {
            let run = sandbox.gb(&[command, range, path, "--json"]);
            assert_eq!(run.code, Some(1), "{run:?}");
            assert!(run.stderr.contains(cause) && run.json()["range_error"].is_string(), "{run:?}");
        }
    }
}

#[test]
fn a_first_commit_is_all_new() {
    let sandbox = Sandbox::with(&[("a.py", "def f():\n    pass  # TODO\n")]);
    sandbox.commit("first");
    assert_eq!(column(&report(&sandbox, "check")["wave"], "qual"), ["a.f"]);
    assert_eq!(column(&report(&sandbox, "delta")["unfinished"], "file"), ["a.py"]);
}

#[test]
fn a_bom_crlf_and_an_accented_path_change_nothing() {
    let after = format!("\u{feff}{}", TEST.replace("    assert g() == 2\n", "").replace('\n', "\r\n"));
    let report = report(&change(&[("tests/año nuevo.py", TEST, &after)]), "check");
    assert_eq!(column(&report["flags"], "file"), ["tests/año nuevo.py"]);
    assert_eq!(report["flags"][0]["evidence"], serde_json::json!(["assert g() == 2"]));
}

#[test]
fn what_cannot_be_read_is_named_and_not_flagged() {
    let sandbox = change(&[("test_a.py", TEST, "def test_a(:\n"), ("test_b.py", "x = 1\n", "\0\0")]);
    let report = report(&sandbox, "check");
    assert_eq!(report["flags"], serde_json::json!([]));
    let gaps = report["not_covered"].to_string();
    assert!(gaps.contains("test_a.py was not compared") && gaps.contains("test_b.py is not"), "{gaps}");
}

#[test]
fn deep_nesting_is_survived() {
    let deep = format!("{}1{}", "expect(\n".repeat(5000), ")".repeat(5000));
    let sandbox = change(&[
        ("test_a.py", String::new(), format!("x = {deep}\n")),
        ("a.test.js", String::new(), format!("x = {deep}\n")),
        ("a_test.go", String::new(), format!("package a\nvar x = {deep}\n")),
        ("b.py", String::new(), "# TODO\n".into()),
    ]);
    assert_eq!(report(&sandbox, "check")["flags"], serde_json::json!([]));
    assert_eq!(column(&report(&sandbox, "delta")["unfinished"], "file"), ["b.py"]);
}
