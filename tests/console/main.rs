//! `gb last`, `list`, `show` and `status`, on histories written by hand and by 0.7.

mod legacy;
mod misses;
mod moving;
mod reading;
#[path = "../support/runtimes.rs"]
mod runtimes;
#[path = "../support/mod.rs"]
mod support;

use serde_json::{Value, json};
use support::Sandbox;

/// Adds a failure of `app.py` to the sandbox's history, as a hook would have stored it.
fn plant(sandbox: &Sandbox, id: &str, ts: &str, change: impl FnOnce(&mut Value)) {
    let mut record = json!({
        "schema": 3, "id": id, "ts": ts, "language": "python", "source": "excepthook", "thread": "MainThread",
        "exception": {"type": "KeyError", "message": "'gold'", "chain": [], "origen": null},
        "frames": [{
            "file": sandbox.project.join("app.py"), "line": 2, "function": "price", "is_library": false,
            "source": [{"n": 1, "text": "def price(plan):", "is_fail": false}, {"n": 2, "text": "    return RATES[plan]", "is_fail": true}],
            "locals": {"plan": "'gold'"},
        }],
        "process": {"project": sandbox.project, "argv_forma": ["app.py"], "runtime": "python 3.11.7"},
    });
    change(&mut record);
    let parsed = serde_json::from_value(record.clone()).unwrap();
    let path = gb_core::store::path_of(&sandbox.history(), &parsed);
    gb_core::store::write_whole(&path, record.to_string().as_bytes()).unwrap();
    gb_core::store::append_line(
        &sandbox.history().join("index.jsonl"),
        &gb_core::store::IndexEntry::of(&parsed, &path),
    )
    .unwrap();
}

/// A transcript without the ages, which grow.
fn transcript(sandbox: &Sandbox, arguments: &[&str]) -> String {
    let text = sandbox.transcript(&sandbox.gb(arguments));
    let timeless = |line: &str| {
        line.split(" · ")
            .map(|part| if part.ends_with(" ago") { "[age]" } else { part })
            .collect::<Vec<_>>()
            .join(" · ")
    };
    text.lines().map(|line| timeless(line) + "\n").collect()
}
