//! The history under strain: the program dies as it would have, and nothing finished is lost.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use crate::one_python;
use crate::support::{Run, Sandbox};

#[test]
fn a_history_that_cannot_be_written_changes_nothing() {
    let sandbox = Sandbox::with(&[("main.py", "1 / 0"), ("file", "")]);
    for home in ["file/history", "/proc/history"] {
        let [clean, armed] = [&one_python().clean, &one_python().armed]
            .map(|python| Run::of(sandbox.command(python).arg("main.py").env("GB_HOME", home)));
        assert_eq!(armed, clean);
    }
}

#[test]
fn a_full_disk_changes_nothing_and_leaves_no_half_record() {
    let program = "import resource, signal\nsignal.signal(signal.SIGXFSZ, signal.SIG_DFL)\n\
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))\n1 / 0";
    let sandbox = Sandbox::with(&[("main.py", program)]);
    one_python().run(&sandbox, |_| {}).none();
    assert!(!sandbox.history().join("errors").exists());
}

#[test]
fn a_pipe_in_place_of_the_index_is_not_waited_for() {
    let sandbox = Sandbox::with(&[("main.py", "1 / 0")]);
    fs::create_dir(sandbox.history()).unwrap();
    Run::of(sandbox.command("mkfifo").arg(sandbox.history().join("index.jsonl")));
    assert_eq!(Run::of(sandbox.command(&one_python().armed).arg("main.py")).code, Some(1));
}

#[test]
fn sixty_four_deaths_at_once_after_a_torn_line_give_sixty_four_private_records() {
    let sandbox = Sandbox::with(&[("main.py", "import sys\nsys.stdin.read()\n1 / 0")]);
    fs::create_dir(sandbox.history()).unwrap();
    fs::write(sandbox.history().join("index.jsonl"), "{\"id\": \"2026").unwrap();
    let start = |_| {
        sandbox
            .command(&one_python().armed)
            .arg("main.py")
            .stdin(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
    };
    let mut children: Vec<_> = (0..64).map(start).map(Result::unwrap).collect();
    children.iter_mut().for_each(|child| drop(child.stdin.take()));
    children.iter_mut().for_each(|child| assert_eq!(child.wait().unwrap().code(), Some(1)));

    let listed = sandbox.gb(&["list", "--chrono", "-n", "99", "--json"]).json();
    assert_eq!(listed.as_array().unwrap().len(), 64);
    let record = std::path::Path::new(listed[0]["path"].as_str().unwrap());
    let modes = [
        record,
        &sandbox.history().join("index.jsonl"),
        record.parent().unwrap(),
        &sandbox.history().join("errors"),
    ]
    .map(|path| path.metadata().unwrap().permissions().mode() & 0o777);
    assert_eq!(modes, [0o600, 0o600, 0o700, 0o700]);
}
