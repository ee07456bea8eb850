//! What galaxy-brain 0.7 stored, and what its hooks still write.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::support::{Run, Sandbox};

const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/history-0.7");

fn with_copy() -> Sandbox {
    let sandbox = Sandbox::new();
    assert_eq!(Run::of(sandbox.command("cp").args(["-r", SAMPLE]).arg(sandbox.history())).code, Some(0));
    sandbox
}

fn listed(sandbox: &Sandbox) -> Vec<Value> {
    sandbox.gb(&["list", "--chrono", "-n", "999", "--json"]).json().as_array().unwrap().clone()
}

#[test]
fn a_copied_history_opens_whole() {
    let sandbox = with_copy();
    let entries = listed(&sandbox);
    assert_eq!(entries.len(), 13);
    for entry in entries {
        let (id, path) = (entry["id"].as_str().unwrap(), entry["path"].as_str().unwrap());
        assert!(Path::new(path).starts_with(sandbox.history()));
        let stored: Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
        let shown = sandbox.gb(&["show", id, "--json"]).json();
        stored.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(&shown[key], value));
        assert!(sandbox.gb(&["show", id, "--full"]).stdout.starts_with(entry["type"].as_str().unwrap()));
    }
}

#[test]
fn crashes_are_imported_once_as_0_7_imported_them() {
    let old = with_copy();
    let new = Sandbox::new();
    fs::create_dir(new.history()).unwrap();
    fs::copy(Path::new(SAMPLE).join("crashes.jsonl"), new.history().join("crashes.jsonl")).unwrap();
    let imported = listed(&new);
    assert_eq!(imported.len(), 7);
    for entry in &imported {
        let ours = new.gb(&["show", entry["id"].as_str().unwrap(), "--json"]).json();
        let theirs = listed(&old)
            .into_iter()
            .find(|it| it["ts"] == entry["ts"] && it["type"] == entry["type"])
            .unwrap();
        // The sample's paths were changed after its PHP id was computed from one.
        assert!(theirs["id"] == entry["id"] || ours["language"] == "php", "{entry}");
        assert_eq!([&theirs["where"], &theirs["project"]], [&entry["where"], &entry["project"]]);
    }
    fs::write(new.history().join("crashes.offset"), "damaged").unwrap();
    assert_eq!(listed(&new), imported);
}

#[test]
fn imported_crashes_are_redacted_and_a_bad_line_costs_only_itself() {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.history()).unwrap();
    let lines = [
        r#"{"lang":"swift","error":{"type":"trap","message":"token=s3cr3t-a"},"backtrace":["0 main"],"pid":4}"#,
        "not json",
        r#"{"ts":"2020-01-01T00:00:00Z","language":"lua","exception":{"type":"E","message":"bad s3cr3t-b"},"location":{"short_src":"a.lua","line":3,"what":"main","locals":{"password":"s3cr3t-b"}}}"#,
        r#"{"ts":"2020-01-01T00:00:01Z","language":"js","exception":{"type":"StillBeingWri"#,
    ];
    fs::write(sandbox.history().join("crashes.jsonl"), lines.join("\r\n")).unwrap();
    let entries = listed(&sandbox);
    assert_eq!(
        [&entries[0]["where"], &entries[0]["message"], &entries[1]["message"]],
        ["a.lua:3", "bad <redacted>", "token=<redacted>"]
    );
    assert!(entries[1]["id"].as_str().unwrap().starts_with("sin-fecha-"));
    fs::write(sandbox.history().join("crashes.jsonl"), lines.join("\r\n") + "tten\"}}\n").unwrap();
    assert_eq!(listed(&sandbox)[0]["type"], "StillBeingWritten");
}
