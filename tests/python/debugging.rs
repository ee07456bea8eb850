//! `GB_DEBUG`, and the Pythons on which the hook must do nothing.

use std::fs;

use crate::runtimes::old_versions;
use crate::support::{Run, Sandbox};
use crate::{one_python, runtimes, venv};

#[test]
fn the_log_says_what_was_done_and_what_was_left_alone_and_holds_no_value() {
    let program = "import logging, os\nos.chdir('..')\nlogging.error('x', exc_info=KeyError('never'))\n\
        try: int('pri' + 'vate')\nexcept ValueError: logging.exception('x'); raise";
    let sandbox = Sandbox::with(&[("main.py", program)]);
    let log = sandbox.project.join("log");
    let seen = one_python().run(&sandbox, |command| _ = command.env("GB_DEBUG", "log"));
    Run::of(sandbox.gb_command(&["show", "absent"]).env("GB_DEBUG", &log));
    let text = fs::read_to_string(log).unwrap();
    let stored =
        format!("core: ValueError from logging is in the history as {}", seen.only()["id"].as_str().unwrap());
    for line in
        ["python: it is armed", "logging is watched", &stored, "reported before", "`gb show`", "exits with 1"]
    {
        assert!(text.contains(line), "{line}\n{text}");
    }
    assert!(!text.contains("private"), "{text}");
}

#[test]
fn the_log_names_a_history_that_cannot_be_written_and_a_command_names_a_log_that_cannot() {
    let sandbox = Sandbox::with(&[("main.py", "1 / 0")]);
    let mut crash = sandbox.command(&one_python().armed);
    let run = Run::of(crash.arg("main.py").env("GB_HOME", "main.py/history").env("GB_DEBUG", "1"));
    assert!(run.stderr.contains("ZeroDivisionError from excepthook is not recorded in"), "{run:#?}");
    one_python().run(&sandbox, |command| _ = command.env("GB_DEBUG", "main.py/log")).only();
    let run = Run::of(sandbox.gb_command(&["list"]).env("GB_DEBUG", "main.py/log"));
    assert!(run.code == Some(0) && run.stderr.contains("cannot write the log"), "{run:#?}");
}

#[test]
fn an_old_python_runs_as_if_unarmed() {
    let sandbox =
        Sandbox::with(&[("main.py", "import sys\nprint(sys.path, 'sitecustomize' in sys.modules)\n1 / 0")]);
    for python in old_versions("python", "bin/python") {
        let log = sandbox.root.join("log");
        let mut armed = sandbox.runner();
        sandbox.compare(
            sandbox.command(&python).arg("main.py"),
            armed.arg(&python).arg("main.py").env("GB_DEBUG", &log),
        );
        assert!(fs::read_to_string(&log).unwrap().contains("python: it is not armed"), "{python:?}");
        fs::remove_file(log).unwrap();
    }
}

#[test]
fn a_deleted_package_leaves_a_silent_line() {
    let sandbox = Sandbox::new();
    let python = venv(&runtimes::versions("python", "bin/python3")[0], &sandbox.root.join("venv"));
    let on = sandbox.gb(&["on", "--python", python.to_str().unwrap(), "--format", "json"]).json();
    fs::remove_dir_all(std::path::Path::new(on["pth"].as_str().unwrap()).with_file_name("_galaxy_brain"))
        .unwrap();
    let run = Run::of(sandbox.command(&python).args(["-c", "print(1)"]));
    assert_eq!((run.stdout.as_str(), run.stderr.as_str()), ("1\n", ""));
    sandbox.gb(&["off", "--python", python.to_str().unwrap()]);
    assert!(fs::symlink_metadata(on["pth"].as_str().unwrap()).is_err());
}
