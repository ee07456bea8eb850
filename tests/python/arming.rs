//! `gb on`, `gb off`, `gb status` and `gb demo`.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{Run, Sandbox};
use crate::{one_python, runtimes, venv};

fn listing(folder: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        found.push(entry.path());
        if entry.file_type().unwrap().is_dir() {
            found.extend(listing(&entry.path()));
        }
    }
    found.sort();
    found
}

fn base() -> PathBuf {
    runtimes::versions("python", "bin/python3").remove(0)
}

#[test]
fn on_replaces_the_old_hook_and_off_leaves_no_residue() {
    let sandbox = Sandbox::with(&[("main.py", "import threading\n1 / 0")]);
    let environment = sandbox.root.join("entorno de Zoë");
    let python = venv(&base(), &environment);
    let before = listing(&environment);
    let gb = |arguments: &[&str]| Run::of(sandbox.gb_command(arguments).env("VIRTUAL_ENV", &environment));
    let status = || gb(&["status", "--format", "json"]).json()["python"].clone();
    // With nothing on PATH, only Python is tried.
    let coverage = || {
        Run::of(
            sandbox
                .gb_command(&["status", "--cobertura", "--json"])
                .env("VIRTUAL_ENV", &environment)
                .env("PATH", ""),
        )
    };
    assert_eq!(status()["state"], "off");
    assert_eq!(coverage().code, Some(1));

    fs::write(status()["pth"].as_str().unwrap(), "import sys; print('the old hook')\n").unwrap();
    assert_eq!(status()["state"], "legacy");
    assert!(gb(&["on"]).stdout.contains("replaces the hook of galaxy-brain 0.7"));
    assert_eq!((gb(&["on"]).code, &status()["state"]), (Some(0), &"on".into()));
    let seen = sandbox.observe(sandbox.command(&python).arg("main.py"));
    assert_eq!((seen.message(), seen.run.stdout.as_str()), ("division by zero", ""));

    let coverage = coverage();
    assert_eq!(coverage.code, Some(0), "{coverage:#?}");
    assert_eq!(
        [&coverage.json()[0]["esperado"], &coverage.json()[0]["observado"], &coverage.json()[0]["ok"]],
        [true; 3]
    );

    assert_eq!([gb(&["off"]).code, gb(&["off"]).code], [Some(0); 2]);
    assert_eq!(listing(&environment), before);
}

#[test]
fn a_system_python_is_armed_in_the_users_site() {
    let sandbox = Sandbox::with(&[("main.py", "1 / 0")]);
    let on = sandbox.gb(&["on", "--python", "/usr/bin/python3", "--format", "json"]);
    assert!(Path::new(on.json()["pth"].as_str().unwrap()).starts_with(sandbox.root.join("home/.local")));
    sandbox.observe(sandbox.command("/usr/bin/python3").arg("main.py")).only();
    sandbox.gb(&["off", "--python", "/usr/bin/python3"]);
    assert_eq!(listing(&sandbox.root.join("home")), Vec::<PathBuf>::new());
}

#[test]
fn a_failed_proof_changes_nothing() {
    let sandbox = Sandbox::new();
    let environment = sandbox.root.join("venv");
    let python = venv(&base(), &environment);
    let site = listing(&environment).into_iter().find(|path| path.ends_with("site-packages")).unwrap();
    fs::write(site.join("a.pth"), "import os; os.environ['GB_HOME'] = '/proc/none'\n").unwrap();
    let before = listing(&environment);
    let on = sandbox.gb(&["on", "--python", python.to_str().unwrap()]);
    assert!(on.code == Some(1) && on.stderr.contains("was not captured, so nothing was changed"), "{on:#?}");
    assert_eq!(listing(&environment), before);

    let absent = sandbox.gb(&["on", "--python", "no-such-python"]);
    assert!(absent.code == Some(1) && absent.stderr.contains("cannot run no-such-python"), "{absent:#?}");
}

#[test]
fn the_demo_shows_a_card_and_leaves_the_users_history_alone() {
    let sandbox = Sandbox::new();
    let demo = sandbox.gb(&["demo", "--python", one_python().clean.to_str().unwrap()]);
    for expected in [
        "KeyError: 'gold'", "plan='gold'", "api_token=<redacted>", "pricing.unit_price",
        "pricing.invoice_total",
    ] {
        assert!(demo.stdout.contains(expected), "{expected}: {demo:#?}");
    }
    assert!(!sandbox.history().exists());
}
