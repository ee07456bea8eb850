//! The Python hook, on every installed CPython, against the same program run unobserved.

// What a test prints is shown only if it fails.
#![allow(clippy::print_stdout)]

mod arming;
mod capture;
mod debugging;
mod everyday;
mod faults;
mod identity;
mod invisible;
mod libraries;
mod lookups;
mod parallel;
mod redaction;
mod repro;
#[path = "../support/runtimes.rs"]
mod runtimes;
#[path = "../support/mod.rs"]
mod support;
mod swallowed;
mod values;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use runtimes::Observed;
use support::{Run, Sandbox};

/// Two environments of one interpreter.
struct Python {
    minor: u32,
    /// With a `t` if it is free-threaded: `3.14t`.
    name: String,
    clean: PathBuf,
    armed: PathBuf,
}

static PYTHONS: LazyLock<Vec<Python>> = LazyLock::new(|| {
    let sandbox = Sandbox::new();
    let prepare = |base: &PathBuf| {
        let asked = "import sys; print(f'3.{sys.version_info[1]}{sys.abiflags}')";
        let name = Run::of(Command::new(base).args(["-c", asked])).stdout.trim().to_owned();
        let minor = name[2..].trim_end_matches('t').parse().unwrap();
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("python-{name}"));
        let [clean, armed] = ["clean", "armed"].map(|name| venv(base, &folder.join(name)));
        // Python imports a codec or a locale to read any `.pth`.
        std::fs::write(folder.join(format!("clean/lib/python{name}/site-packages/empty.pth")), "#\n")
            .unwrap();
        let on = sandbox.gb(&["on", "--python", armed.to_str().unwrap()]);
        assert_eq!(on.code, Some(0), "{on:#?}");
        Python { minor, name, clean, armed }
    };
    runtimes::armed_pythons().iter().map(prepare).collect()
});

fn venv(base: &Path, folder: &Path) -> PathBuf {
    let made = Run::of(Command::new(base).args(["-m", "venv", "--clear", "--without-pip"]).arg(folder));
    assert_eq!(made.code, Some(0), "{made:#?}");
    folder.join("bin/python")
}

impl Python {
    /// Runs `main.py`, both ways.
    #[track_caller]
    fn run(&self, sandbox: &Sandbox, adjust: impl Fn(&mut Command)) -> Observed {
        let [mut clean, mut armed] = [&self.clean, &self.armed].map(|python| sandbox.command(python));
        for command in [&mut clean, &mut armed] {
            adjust(command.arg("main.py"));
        }
        println!("on Python {}", self.name);
        sandbox.compare(&mut clean, &mut armed)
    }
}

/// Checks what a program leaves on each Python from 3.`minor` on.
fn since(minor: u32, program: &str, check: impl Fn(&Observed)) {
    let sandbox = Sandbox::with(&[("main.py", program)]);
    PYTHONS
        .iter()
        .filter(|python| python.minor >= minor)
        .for_each(|python| check(&python.run(&sandbox, |_| {})));
}

fn on_each(program: &str, check: impl Fn(&Observed)) {
    since(9, program, check);
}

/// For what does not depend on the version.
fn one_python() -> &'static Python {
    &PYTHONS[runtimes::versions("python", "bin/python3").len() / 2]
}
