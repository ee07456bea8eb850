//! `gb-run` and the signal handler, on real compiled programs, against the same program run unobserved.

// What a test prints is shown only if it fails.
#![allow(clippy::print_stdout)]

mod c;
mod collections;
mod everyday;
mod go_and_rust;
mod handler;
mod invisible;
#[path = "../support/runtimes.rs"]
mod runtimes;
#[path = "../support/mod.rs"]
mod support;
mod tree;

use std::path::Path;
use std::process::Command;

use runtimes::{Observed, own_frame};
use support::{Run, Sandbox};

/// A project that holds `source`, built into `./app` by `compiler`.
fn built(file: &str, source: &str, compiler: &str) -> Sandbox {
    let sandbox = Sandbox::with(&[(file, source)]);
    sandbox.commit("first");
    let mut build = Command::new("sh");
    build.args(["-c", &format!("{compiler} -o app {file}")]).current_dir(&sandbox.project);
    let compiled = Run::of(build.env("GOCACHE", Path::new(env!("CARGO_TARGET_TMPDIR")).join("go")));
    assert_eq!(compiled.code, Some(0), "{}", compiled.stderr);
    sandbox
}

fn in_c(source: &str) -> Sandbox {
    let headers = ["assert", "pthread", "signal", "stdio", "stdlib", "string", "unistd"]
        .map(|name| format!("-include {name}.h"));
    built("app.c", source, &format!("cc -g -w {}", headers.join(" ")))
}

fn both(sandbox: &Sandbox, words: &[&str]) -> Observed {
    sandbox.compare(sandbox.command(words[0]).args(&words[1..]), sandbox.runner().args(words))
}

/// gdb prints the same for each of these locals of `function`.
fn agrees_with_gdb(sandbox: &Sandbox, seen: &Observed, breakpoint: Option<&str>, names: &[&str]) {
    let mut gdb = sandbox.command("gdb");
    gdb.args(["-batch", "-nx"])
        .args(breakpoint.iter().flat_map(|at| ["-ex".to_owned(), format!("break {at}")]));
    let function = own_frame(seen.only())["function"].as_str().unwrap();
    gdb.args([
        "-ex",
        "run",
        "-ex",
        &format!("frame function {function}"),
        "-ex",
        "info args",
        "-ex",
        "info locals",
        "./app",
    ]);
    let printed = Run::of(&mut gdb).stdout;
    for name in names {
        let ours = seen.local(name);
        let theirs = printed.lines().find_map(|line| line.strip_prefix(&format!("{name} = ")));
        assert!(
            theirs.is_some_and(|theirs| theirs == ours || theirs.ends_with(&format!(" {ours}"))),
            "{name} = {ours}\n{printed}"
        );
    }
}
