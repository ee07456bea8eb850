//! `gb check` and `gb delta`, through the real binary.

#[path = "../support/mod.rs"]
mod support;

mod bad_input;
mod check;
mod delta;

use serde_json::Value;
use support::Sandbox;

/// Two commits, from each file's path and its text before and after. An empty text is no file.
fn change<T: AsRef<str>>(files: &[(&str, T, T)]) -> Sandbox {
    let sandbox = Sandbox::new();
    for (path, before, _) in files.iter().filter(|it| !it.1.as_ref().is_empty()) {
        sandbox.write(path, before.as_ref());
    }
    sandbox.commit("before");
    for (path, _, after) in files {
        match after.as_ref() {
            "" => std::fs::remove_file(sandbox.project.join(path)).unwrap(),
            text => drop(sandbox.write(path, text)),
        }
    }
    sandbox.commit("after");
    sandbox
}

fn report(sandbox: &Sandbox, command: &str) -> Value {
    let run = sandbox.gb(&[command, "--format", "json"]);
    assert_eq!(run.code, Some(0), "{run:?}");
    run.json()
}

/// One field of each entry of a list.
fn column<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|it| it[field].as_str().unwrap()).collect()
}

/// The paths that are not in a list exactly once.
fn missed<'a>(paths: impl Iterator<Item = &'a str>, found: &[&str]) -> Vec<&'a str> {
    paths.filter(|path| found.iter().filter(|it| *it == path).count() != 1).collect()
}
