//! What is said without running anything.

use super::*;

fn break_rate(sandbox: &Sandbox) {
    sandbox.edit("prices.py", "return 21", "return 12");
}

#[test]
fn a_change_that_the_test_reaches_comes_before_one_that_it_does_not() {
    let sandbox = shop(&[]);
    break_rate(&sandbox);
    sandbox.edit("prices.py", "name.title()", "name.capitalize()");
    fail_pytest(&sandbox);
    let report = why(&sandbox, &[]);
    assert_first(&report, "prices.rate", 3, "uncommitted");
    assert_eq!(report["suspects"][0]["hunks"][0]["added"][0], "        return 12");
    assert!(
        report.to_string().contains("`paid` came from a call of it")
            && report["note"].as_str().unwrap().contains("lead")
    );

    let card = sandbox.gb(&["last"]).stdout;
    let ending = Vec::from_iter(card.lines().rev().take(4));
    assert!(
        ending[3].starts_with("Suspects") && ending[2].starts_with("  1. prices.rate  prices.py:3"),
        "{card}"
    );
    assert!(Run::of(gb(&sandbox, &["why"]).env("GB_LANG", "es")).stdout.contains("tiene cambios sin commit"));
}

#[test]
fn a_commit_is_named_and_its_line_is_todays() {
    let sandbox = shop(&[]);
    break_rate(&sandbox);
    let commit = sandbox.commit("Lower the rate");
    sandbox.write("prices.py", format!("\u{feff}# Prices.\n\n{}", PRICES.replace("21", "12")));
    sandbox.commit("Describe");
    fail_pytest(&sandbox);
    let report = why(&sandbox, &[]);
    assert_first(&report, "prices.rate", 5, "(Lower the rate)");
    assert_eq!(report["suspects"][0]["commit"]["id"], commit);
}

#[test]
fn what_the_test_has_passed_with_is_cleared_and_no_capture_is_needed() {
    let sandbox = shop(&[]);
    sandbox.edit("cart.py", "net + tax(net, country)", "tax(net, country) + net");
    sandbox.edit("prices.py", "return 21", "return 20 + 1");
    assert_eq!(Run::of(&mut gb(&sandbox, &["tests", "--learn"])).code, Some(0));
    sandbox.edit("prices.py", "20 + 1", "20 + 2");
    assert_eq!(Run::of(gb(&sandbox, &["tests", "--worktree", "--run"]).env("GB_DISABLE", "1")).code, Some(1));
    let report = why(&sandbox, &[]);
    assert_first(&report, "prices.rate", 3, "since the test last passed");
    assert_eq!((&report["id"], &report["test"]), (&Value::Null, &"tests/test_cart.py::test_home".into()));
    let proven = why(&sandbox, &["--run"]);
    assert_finds(&proven, "undone", "1 of 1 hunk");
    assert_eq!(proven["suspects"][0]["hunks"][0]["removed"][0], "        return 20 + 1");
}

#[test]
fn a_crash_outside_tests_is_ranked_and_cannot_be_run() {
    let sandbox = shop(&[(
        "job.py",
        "import prices\n\n\ndef main():\n    share = prices.rate('ES')\n    return 1 / share\n\n\nmain()\n",
    )]);
    sandbox.edit("prices.py", "return 21", "return 0");
    fail_python(&sandbox, "", &["job.py"]);
    assert_first(&why(&sandbox, &[]), "prices.rate", 3, "`share` came from");
    let refused = Run::of(&mut gb(&sandbox, &["why", "--run"]));
    assert!(refused.code == Some(1) && refused.stderr.contains("needs a failing test"), "{refused:?}");
}

#[test]
fn with_no_evidence_it_says_so() {
    let sandbox = shop(&[]);
    assert_eq!(sandbox.gb(&["why"]).code, Some(1));
    break_rate(&sandbox);
    fail_python(&sandbox, "", &["-c", "int('a')"]);
    let report = why(&sandbox, &[]);
    assert!(
        report["suspects"] == Value::Array(Vec::new())
            && report["note"].as_str().unwrap().starts_with("No evidence"),
        "{report:#}"
    );
}

#[test]
fn forty_failures_of_one_cause_are_one_row() {
    let tests = String::from_iter(
        (1..=40).map(|n| format!("\n\ndef test_{n}():\n    assert total({n}00, 'ES') == {}\n", n * 121)),
    );
    let other = "def test_other():\n    assert [] == [1]\n";
    let sandbox = shop(&[
        ("tests/test_cart.py", &format!("from cart import total\n{tests}")),
        ("tests/test_other.py", other),
    ]);
    break_rate(&sandbox);
    fail_pytest(&sandbox);
    let listed = sandbox.gb(&["list"]).stdout;
    assert!(
        listed.starts_with("  40× 40 failures of tests, with one likely cause: prices.rate\n"),
        "{listed}"
    );
    assert!(listed.matches('×').count() == 2 && listed.contains("test_other.py"), "{listed}");
    assert_eq!(sandbox.gb(&["list", "--each", "-n", "50"]).stdout.matches('×').count(), 41);
    assert_eq!(sandbox.gb(&["list", "--format", "json"]).json()[39]["cause"]["symbol"], "prices.rate");
}
