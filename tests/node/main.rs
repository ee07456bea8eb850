//! The Node hook, on every installed Node, against the same program run unobserved.

// What a test prints is shown only if it fails.
#![allow(clippy::print_stdout)]

mod budget;
mod capture;
mod debug;
mod everyday;
mod exports;
mod identity;
mod memory;
#[path = "../support/runtimes.rs"]
mod runtimes;
#[path = "../support/mod.rs"]
mod support;
mod swallowed;
mod values;

use std::fs;
use std::path::PathBuf;

use runtimes::Observed;
use support::Sandbox;

const FAIL: &str =
    "function fail(count) {\n  const doubled = count * 2;\n  throw new RangeError('too many');\n}\n";

fn nodes() -> Vec<PathBuf> {
    runtimes::versions("nodejs", "bin/node")
}

/// Every byte must match, with the inspector and without. `check` sees the run with it.
#[track_caller]
fn in_project(sandbox: &Sandbox, arguments: &[&str], check: impl Fn(&Observed)) {
    for node in nodes() {
        println!("on {}", node.display());
        let [blind, seen] = ["0", ""].map(|locals| {
            let (mut clean, mut armed) = (sandbox.command(&node), sandbox.armed(&node));
            sandbox.compare(clean.args(arguments), armed.args(arguments).env("GB_LOCALS", locals))
        });
        assert_eq!(seen.records.len(), blind.records.len(), "{:#?}", seen.run);
        check(&seen);
    }
}

/// Runs `main.js`, and gives `check` the debug log too.
#[track_caller]
fn logged_on_each(sandbox: &Sandbox, variables: &[(&str, &str)], check: impl Fn(&Observed, &str)) {
    for node in nodes() {
        println!("on {}", node.display());
        let mut armed = sandbox.armed(&node);
        let seen =
            sandbox.observe(armed.arg("main.js").env("GB_DEBUG", "log").envs(variables.iter().copied()));
        let log = sandbox.project.join("log");
        check(&seen, &fs::read_to_string(&log).unwrap());
        fs::remove_file(log).unwrap();
    }
}

#[track_caller]
fn on_each(file: &str, program: &str, check: impl Fn(&Observed)) {
    in_project(&Sandbox::with(&[(file, program)]), &[file], check);
}

fn armed_run(sandbox: &Sandbox, arguments: &[&str], variables: &[(&str, &str)]) -> Observed {
    sandbox.observe(sandbox.armed(&nodes()[0]).args(arguments).envs(variables.iter().copied()))
}
