//! The Node hook, on every installed Node, against the same program run unobserved.

// What a test prints is shown only if it fails.
#![allow(clippy::print_stdout)]

mod capture;
mod exports;
#[path = "../support/runtimes.rs"]
mod runtimes;
#[path = "../support/mod.rs"]
mod support;
mod swallowed;
mod values;

use std::path::PathBuf;

use runtimes::Observed;
use support::Sandbox;

fn nodes() -> Vec<PathBuf> {
    runtimes::versions("nodejs", "bin/node")
}

/// Without the inspector every byte must match; with it, stdout and the exit status.
/// `check` sees the run with it.
#[track_caller]
fn in_project(sandbox: &Sandbox, arguments: &[&str], check: impl Fn(&Observed)) {
    for node in nodes() {
        println!("on {}", node.display());
        let blind = sandbox.compare(
            sandbox.command(&node).args(arguments),
            sandbox.armed(&node).args(arguments).env("GB_LOCALS", "0"),
        );
        let seen = sandbox.observe(sandbox.armed(&node).args(arguments).env("GB_QUIET", "1"));
        let outcome =
            |seen: &Observed| (seen.run.status.clone(), seen.run.stdout.clone(), seen.records.len());
        assert_eq!(outcome(&seen), outcome(&blind), "{:#?}", seen.run);
        check(&seen);
    }
}

#[track_caller]
fn on_each(file: &str, program: &str, check: impl Fn(&Observed)) {
    in_project(&Sandbox::with(&[(file, program)]), &[file], check);
}

fn armed_run(sandbox: &Sandbox, arguments: &[&str], variables: &[(&str, &str)]) -> Observed {
    sandbox.observe(sandbox.armed(&nodes()[0]).args(arguments).envs(variables.iter().copied()))
}
