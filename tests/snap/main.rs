//! `gb snap` and time limits, on real running programs.

// What a test prints is shown only if it fails.
#![allow(clippy::print_stdout)]

mod limits;
mod managed;
mod native;
mod python;
#[path = "../support/runtimes.rs"]
mod runtimes;
#[path = "../support/mod.rs"]
mod support;

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::Value;
use support::{Run, Sandbox};

/// A program that prints its process id when it is under way. Most end when their input does.
struct Running<'a> {
    sandbox: &'a Sandbox,
    child: Option<Child>,
    pid: String,
}

impl<'a> Running<'a> {
    fn start(sandbox: &'a Sandbox, command: &mut Command) -> Self {
        println!("{:?}", command.get_program());
        sandbox.git(&["init", "--quiet"]);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut pid = String::new();
        BufReader::with_capacity(1, child.stdout.as_mut().unwrap()).read_line(&mut pid).unwrap();
        assert!(!pid.is_empty(), "{:#?}", Run::from(child.wait_with_output().unwrap()));
        Self { sandbox, child: Some(child), pid: pid.trim().to_owned() }
    }

    /// Takes snapshots until the card has all of these, since the program may still be on its way there.
    #[track_caller]
    fn card_with(&self, parts: &[&str]) -> String {
        for tries_left in (0..40).rev() {
            let run = self.sandbox.gb(&["snap", &self.pid]);
            let lacking = Vec::from_iter(parts.iter().filter(|part| !run.stdout.contains(**part)));
            if lacking.is_empty() {
                return run.stdout;
            }
            assert!(tries_left > 0, "no {lacking:?} in\n{}{}", run.stdout, run.stderr);
            std::thread::sleep(Duration::from_millis(100));
        }
        unreachable!()
    }

    fn record(&self) -> Value {
        self.sandbox.gb(&["snap", &self.pid, "--format", "json"]).json()["cards"][0].take()
    }

    fn wait(mut self) -> Run {
        Run::from(self.child.take().unwrap().wait_with_output().unwrap())
    }

    /// It goes on as before, and ends by itself.
    #[track_caller]
    fn ends_well(self) {
        let run = self.wait();
        let said = Vec::from_iter(
            run.stderr.lines().filter(|line| !line.starts_with("Picked up JAVA_TOOL_OPTIONS")),
        );
        assert_eq!((run.code, run.stdout.as_str(), said), (Some(0), "done\n", vec![]));
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        let _ = self.child.take().map(|mut child| child.kill().and_then(|()| child.wait()));
    }
}

/// A project that holds `source`, built into `./app`.
fn built(file: &str, source: &str, compiler: &str) -> Sandbox {
    let sandbox = Sandbox::with(&[(file, source)]);
    let mut build = sandbox.command("sh");
    build
        .args(["-c", &format!("{compiler} -o app {file}")])
        .envs(std::env::vars().filter(|(name, _)| name == "HOME" || name.starts_with("RUSTUP")));
    let compiled = Run::of(
        build
            .env("GOCACHE", std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("go"))
            .env("CGO_ENABLED", "0"),
    );
    assert_eq!(compiled.code, Some(0), "{}", compiled.stderr);
    sandbox
}

#[test]
fn no_such_process_and_no_permission_say_what_would_do() {
    let sandbox = Sandbox::new();
    let absent = sandbox.gb(&["snap", "4194999"]);
    assert!(
        absent.code == Some(1) && absent.stderr.contains("process 4194999 does not exist"),
        "{absent:#?}"
    );
    assert_eq!(sandbox.gb(&["snap", "0"]).code, Some(2));

    // Only a privileged user may read a process that has made itself undumpable.
    let program = "import ctypes, os, sys\nctypes.CDLL(None).prctl(4, 0)\nprint(os.getpid(), flush=True)\nsys.stdin.read()\nprint('done')";
    let running = Running::start(&sandbox, sandbox.command("python3").args(["-c", program]));
    let is_root = std::os::unix::fs::MetadataExt::uid(&sandbox.root.metadata().unwrap()) == 0;
    let mut unprivileged = sandbox.command("setpriv");
    unprivileged
        .args(is_root.then_some("--bounding-set=-sys_ptrace"))
        .arg(assert_cmd::cargo::cargo_bin!("gb"));
    let refused = Run::of(unprivileged.args(["snap", &running.pid]));
    assert!(
        refused.code == Some(1)
            && refused.stderr.contains("may not be read")
            && refused.stderr.contains("sudo"),
        "{refused:#?}"
    );
    running.ends_well();
}

#[test]
fn nothing_stays_stopped_if_gb_is_killed_at_any_moment() {
    let sandbox = Sandbox::new();
    let program = "import os, sys, threading\ndef spin():\n    while True: [*range(99)]
for _ in range(3): threading.Thread(target=spin, daemon=True).start()\nprint(os.getpid(), flush=True)\nsys.stdin.read()\nprint('done')";
    let running = Running::start(&sandbox, sandbox.command("python3").args(["-c", program]));
    for microseconds in (0..60_000).step_by(1500) {
        let mut gb = sandbox.gb_command(&["snap", &running.pid]).stdout(Stdio::null()).spawn().unwrap();
        std::thread::sleep(Duration::from_micros(microseconds));
        gb.kill().and_then(|()| gb.wait()).unwrap();
    }
    running.card_with(&["in spin"]);
    running.ends_well();
}
