//! `gb tests`, through the real binary and real runners.

mod choosing;
mod compiled;
mod differential;
mod history;
mod imports;
mod languages;
mod learning;
mod recorders;
mod running;
#[path = "../support/runtimes.rs"]
mod runtimes;
#[path = "../support/mod.rs"]
mod support;
mod templates;
mod verdicts;

use runtimes::tools;
use serde_json::Value;
use support::{Run, Sandbox};

const LIB: &str = "LIMIT = 3\n\n\ndef one():\n    return 1\n\n\ndef two():\n    return 2\n";
const RUN: &[&str] = &["--worktree", "--run"];
const SHOP: &[(&str, &str)] = &[
    (".gitignore", "__pycache__\n"),
    ("pytest.ini", "[pytest]\npythonpath = .\n"),
    ("lib.py", LIB),
    ("tests/test_one.py", "from lib import one\n\n\ndef test_one():\n    assert one() == 1\n"),
    ("tests/test_two.py", "from lib import two\n\n\ndef test_two():\n    assert two() == 2\n"),
    ("tests/test_apart.py", "def test_apart():\n    assert len([0]) == 1\n"),
];

fn committed(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::with(files);
    sandbox.commit("start");
    sandbox
}

fn shop(more: &[(&str, &str)]) -> Sandbox {
    committed(&[SHOP, more].concat())
}

fn learned(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = shop(files);
    assert_ends(&run(&sandbox, &["--learn"]), 0, "learned what");
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
    sandbox
}

fn report(sandbox: &Sandbox, arguments: &[&str]) -> Value {
    let run = sandbox.gb(&[&["tests", "--json"], arguments].concat());
    assert_eq!(run.code, Some(0), "{run:?}");
    run.json()
}

#[track_caller]
fn assert_selects(sandbox: &Sandbox, tests: &[&str]) {
    let report = report(sandbox, &["--worktree"]);
    assert_eq!((&report["tests"], &report["todo"]), (&tests.into(), &false.into()), "{report:#}");
}

#[track_caller]
fn assert_all(report: &Value, reason: &str) {
    assert_eq!((&report["todo"], &report["n_tests"]), (&true.into(), &report["total_tests"]), "{report:#}");
    assert!(report["motivo"].as_str().unwrap().contains(reason), "{report:#}");
}

/// `gb tests` with a Python that has pytest.
fn with_pytest(sandbox: &Sandbox, arguments: &[&str]) -> std::process::Command {
    let mut command = sandbox.gb_command(&[&["tests"], arguments].concat());
    command.env("VIRTUAL_ENV", tools().join("frameworks")).env("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1");
    command
}

fn run(sandbox: &Sandbox, arguments: &[&str]) -> Run {
    Run::of(&mut with_pytest(sandbox, arguments))
}
#[track_caller]
fn assert_ends(run: &Run, code: i32, shown: &str) {
    assert!(run.code == Some(code) && format!("{}{}", run.stdout, run.stderr).contains(shown), "{run:#?}");
}

/// `gb tests` with the user's own home, where runners keep their settings and downloads.
fn at_home(sandbox: &Sandbox, arguments: &[&str]) -> Run {
    Run::of(
        with_pytest(sandbox, arguments)
            .env("HOME", std::env::home_dir().unwrap())
            .env_remove("CARGO_TARGET_DIR"),
    )
}

/// `packages` is `npm` or `npm-oldest`.
fn install(sandbox: &Sandbox, packages: &str) {
    let modules = tools().join(packages).join("node_modules");
    gb_workspace::platform::link_folder(&modules, &sandbox.project.join("node_modules")).unwrap();
}
