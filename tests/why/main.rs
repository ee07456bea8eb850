//! `gb why`, after real failures under real runners.

mod experiments;
mod ranking;
mod runners;
#[path = "../support/runtimes.rs"]
mod runtimes;
#[path = "../support/mod.rs"]
mod support;

use std::process::Command;

use runtimes::tools;
use serde_json::Value;
use support::{Run, Sandbox};

const PRICES: &str = "def rate(country):\n    if country == 'ES':\n        return 21\n    return 10\n\n\ndef tax(net, country):\n    return net * rate(country) // 100\n\n\ndef label(name):\n    return name.title()\n";
const CART: &str = "from prices import label, tax\n\n\ndef total(net, country):\n    return net + tax(net, country)\n\n\ndef heading(name):\n    return label(name) + ':'\n";
const TESTS: &str = "from cart import heading, total\n\n\ndef test_home():\n    paid = total(100, 'ES')\n    assert paid == 121\n\n\ndef test_abroad():\n    assert total(100, 'FR') == 110\n\n\ndef test_heading():\n    assert heading('a') == 'A:'\n";
const SHOP: &[(&str, &str)] = &[
    (".gitignore", "__pycache__\nnode_modules\n"),
    ("pytest.ini", "[pytest]\npythonpath = .\n"),
    ("prices.py", PRICES),
    ("cart.py", CART),
    ("tests/test_cart.py", TESTS),
];

fn committed(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::with(files);
    sandbox.commit("start");
    std::fs::create_dir(sandbox.root.join("temporary")).unwrap();
    sandbox
}

fn shop(more: &[(&str, &str)]) -> Sandbox {
    committed(&[SHOP, more].concat())
}

fn gb(sandbox: &Sandbox, arguments: &[&str]) -> Command {
    let mut command = sandbox.gb_command(arguments);
    command.env("VIRTUAL_ENV", tools().join("frameworks")).env("TMPDIR", sandbox.root.join("temporary"));
    command.env("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1").env("PYTHONDONTWRITEBYTECODE", "1");
    command
}

/// Runs a command under the hooks, from a folder of the project.
#[track_caller]
fn fail_in(sandbox: &Sandbox, folder: &str, words: &[&str]) {
    let mut command = sandbox.command(assert_cmd::cargo::cargo_bin!("gb-run"));
    command.env("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1").env("PYTHONDONTWRITEBYTECODE", "1");
    let run = Run::of(command.args(words).current_dir(sandbox.project.join(folder)));
    assert_eq!(run.code, Some(1), "{run:#?}");
}

#[track_caller]
fn fail_python(sandbox: &Sandbox, folder: &str, arguments: &[&str]) {
    fail_in(
        sandbox,
        folder,
        &[&[tools().join("frameworks/bin/python").to_str().unwrap()], arguments].concat(),
    );
}

#[track_caller]
fn fail_pytest(sandbox: &Sandbox) {
    fail_python(sandbox, "", &["-m", "pytest", "-p", "no:cacheprovider"]);
}

/// Whatever it does, it leaves the tree, the index and the history as they were.
#[track_caller]
fn why(sandbox: &Sandbox, arguments: &[&str]) -> Value {
    let state = || {
        let index = std::fs::read(sandbox.project.join(".git/index")).unwrap();
        let status = sandbox.git(&["--no-optional-locks", "status", "--porcelain", "--ignored"]);
        (index, status, std::fs::read(sandbox.history().join("index.jsonl")).ok())
    };
    let before = state();
    let run = Run::of(&mut gb(sandbox, &[&["why", "--format", "json"], arguments].concat()));
    assert_eq!(run.code, Some(0), "{run:#?}");
    assert!(state() == before);
    assert_no_copy_is_left(sandbox);
    run.json()
}

#[track_caller]
fn assert_no_copy_is_left(sandbox: &Sandbox) {
    let left = gb_workspace::files::names_in(&sandbox.root.join("temporary"));
    assert!(!left.iter().any(|name| name.starts_with("gb-")), "{left:?}");
}

#[track_caller]
fn assert_first(report: &Value, symbol: &str, line: u32, reason: &str) {
    let first = &report["suspects"][0];
    assert!(
        first["symbol"] == symbol && first["line"] == line && first["reasons"].to_string().contains(reason),
        "{report:#}"
    );
}

/// In so small a project every function that ran is a suspect, and only the reasons tell them apart.
#[track_caller]
fn suspect<'a>(report: &'a Value, symbol: &str) -> &'a Value {
    let found = report["suspects"].as_array().unwrap().iter().find(|suspect| suspect["symbol"] == symbol);
    found.unwrap_or_else(|| panic!("{report:#}"))
}

#[track_caller]
fn assert_finds(report: &Value, verdict: &str, words: &str) {
    let experiment = &report["experiment"];
    assert!(
        experiment["verdict"] == verdict && experiment["finding"].as_str().unwrap().contains(words),
        "{report:#}"
    );
}
