//! `gb calls`.

use std::io::Write;
use std::process::Stdio;

use insta::assert_snapshot;
use serde_json::json;

use crate::shop;
use crate::support::{Run, Sandbox};

fn calls(sandbox: &Sandbox, arguments: &[&str]) -> String {
    sandbox.transcript(&sandbox.gb(&[&["calls"], arguments].concat()))
}

fn hook(sandbox: &Sandbox, input: &str) -> Run {
    let mut command = sandbox.gb_command(&["calls", "--hook"]);
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    child.wait_with_output().unwrap().into()
}

#[test]
fn the_card_keeps_source_from_tests_and_certain_from_possible() {
    assert_snapshot!(calls(&shop(), &["total"]));
}

#[test]
fn depth_follows_callers_of_callers() {
    assert_snapshot!(calls(&shop(), &["rate", "--depth", "3"]));
}

#[test]
fn json_has_the_keys_of_the_older_tool() {
    assert_snapshot!(calls(&shop(), &["shop.checkout.pay", "--json"]));
}

#[test]
fn a_symbol_is_found_by_qual_suffix_short_name_or_place() {
    let sandbox = shop();
    for query in ["web.view.View.draw", "View.draw", "View::draw", "draw()", "web.view.draw", "web/view.ts:3"]
    {
        let report = sandbox.gb(&["calls", query, "--json"]).json();
        assert_eq!(report["matches"].as_array().unwrap().len(), 1, "{query}");
        assert_eq!(report["matches"][0]["symbol"]["qual"], "web.view.View.draw", "{query}");
    }
    assert_eq!(sandbox.gb(&["calls", "raw", "--json"]).json()["matches"], json!([]));
}

#[test]
fn a_miss_suggests_names_and_fails_only_in_text() {
    let sandbox = shop();
    assert_snapshot!(calls(&sandbox, &["Cart.totla"]));
    assert_eq!(sandbox.gb(&["calls", "Cart.totla", "--json"]).code, Some(0));
}

#[test]
fn wrong_calls_name_their_cause() {
    let sandbox = shop();
    for arguments in [&["calls"][..], &["calls", " "], &["calls", "pay", "--depth", "0"]] {
        assert_eq!(sandbox.gb(arguments).code, Some(2), "{arguments:?}");
    }
    let run = sandbox.gb(&["calls", "pay", "nowhere"]);
    assert_eq!(run.code, Some(1));
    assert!(run.stderr.contains("nowhere does not exist"), "{run:?}");
}

#[test]
fn long_lists_are_cut_unless_all_is_asked_for() {
    let callers: String = (0..40).map(|number| format!("def caller{number}(): target()\n")).collect();
    let sandbox = Sandbox::with(&[("a.py", &format!("def target(): pass\n{callers}"))]);
    assert!(calls(&sandbox, &["target"]).contains("15 more"));
    assert_eq!(calls(&sandbox, &["target", "--all"]).matches("a.caller").count(), 40);
}

#[test]
fn the_hook_answers_a_search_and_is_silent_otherwise() {
    let sandbox = shop();
    let request =
        json!({"cwd": sandbox.project, "tool_input": {"pattern": r"def \bTOTAL\(", "glob": "draw*"}});
    assert_snapshot!(sandbox.transcript(&hook(&sandbox, &request.to_string())));
    for input in [
        "",
        "[1",
        "{}",
        r#"{"tool_input":{"pattern":"nothing"}}"#,
        r#"{"cwd":"/no/such","tool_input":{"query":"pay"}}"#,
    ] {
        let run = hook(&sandbox, input);
        assert_eq!((run.code, &*run.stdout, &*run.stderr), (Some(0), "", ""), "{input}");
    }
}
