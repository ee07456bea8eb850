//! `gb graph` and the gate, through the real binary.

#[path = "../support/mod.rs"]
mod support;

mod bad_input;
mod bridges;
mod cache;
mod conformance;
mod context;
mod gate;
mod javascript;
mod output;
mod python;
mod ratchet;
mod selection;
mod toolchains;

use serde_json::Value;
use support::Sandbox;

fn report(sandbox: &Sandbox, arguments: &[&str]) -> Value {
    sandbox.gb(&[&["graph", "--format", "json"], arguments].concat()).json()
}

/// Each edge as `a -> b`, followed by its kind unless that is load-time.
fn edges_in(report: &Value) -> Vec<String> {
    let edges = report["edge_details"].as_array().unwrap().iter();
    edges
        .map(|edge| {
            let [importer, imported, kind] =
                ["importer", "imported", "kind"].map(|key| edge[key].as_str().unwrap());
            format!("{importer} -> {imported} {kind}").trim_end_matches(" load-time").to_owned()
        })
        .collect()
}

fn edges(files: &[(&str, &str)]) -> Vec<String> {
    edges_in(&report(&Sandbox::with(files), &[]))
}

fn modules_in(report: &Value) -> Vec<&str> {
    report["fan_in"].as_object().unwrap().keys().map(String::as_str).collect()
}

/// What blocks the gate, each as `file:line message`. The exit status must agree.
fn blockers(sandbox: &Sandbox, arguments: &[&str]) -> Vec<String> {
    let run = sandbox.gb(&[&["graph", "--gate", "--format", "json"], arguments].concat());
    let report = run.json();
    let blocking = report["findings"].as_array().unwrap().iter().filter(|finding| finding["blocks"] == true);
    let blockers: Vec<String> = blocking
        .map(|finding| {
            let place = finding["file"].as_str().map(|file| format!("{file}:{} ", finding["line"]));
            let message =
                finding["message"].as_str().unwrap().replace(sandbox.project.to_str().unwrap(), "[project]");
            place.unwrap_or_default() + &message
        })
        .collect();
    assert_eq!(run.code, Some(i32::from(!blockers.is_empty())), "{blockers:?}");
    blockers
}

const NONE: [&str; 0] = [];
