//! The real runtimes that hooks are tested on, and the comparison with an unobserved run.

// Each test binary uses its own part of this.
#![allow(dead_code)]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::support::{Run, Sandbox};

/// Where `tests/run` installs what the tests need.
pub fn tools() -> PathBuf {
    let usual = || std::env::home_dir().unwrap().join(".cache/gb-test-tools");
    std::env::var_os("GB_TEST_TOOLS").map_or_else(usual, PathBuf::from)
}

/// `program` from each version of a package that `tests/versions` says we support.
pub fn versions(package: &str, program: &str) -> Vec<PathBuf> {
    let found = installed("supported", package, program);
    if found.is_empty() { vec![Path::new(program).file_name().unwrap().into()] } else { found }
}

/// Every Python that the hook runs in.
pub fn armed_pythons() -> Vec<PathBuf> {
    [versions("python", "bin/python3"), installed("armed", "python", "bin/python3")].concat()
}

/// `program` from each older version, on which a hook must do no harm.
pub fn old_versions(package: &str, program: &str) -> Vec<PathBuf> {
    installed("old", package, program)
}

/// A version that is missing fails the test, unless `GB_TEST_FEWER_VERSIONS` allows it outside CI.
fn installed(kind: &str, package: &str, program: &str) -> Vec<PathBuf> {
    let rows = include_str!("../versions").lines().map(|row| Vec::from_iter(row.split_whitespace()));
    let row =
        { rows }.find(|row| row.starts_with(&[kind, package])).expect("tests/versions has a row for it");
    let programs = row[2..].iter().map(|version| tools().join(format!("{package}-{version}")).join(program));
    let (found, missing): (Vec<_>, Vec<_>) = programs.partition(|program| program.is_file());
    let may_shrink = std::env::var_os("GB_TEST_FEWER_VERSIONS").is_some() && std::env::var_os("CI").is_none();
    assert!(missing.is_empty() || may_shrink, "tests/run has not installed {missing:?}");
    found
}

/// What a program left behind when it ran observed.
pub struct Observed {
    pub run: Run,
    pub records: Vec<Value>,
    /// Every byte of the history.
    pub on_disk: String,
}

impl Observed {
    #[track_caller]
    pub fn only(&self) -> &Value {
        assert_eq!(self.records.len(), 1, "{:#?}\n{}", self.run, self.on_disk);
        &self.records[0]
    }

    #[track_caller]
    pub fn none(&self) {
        assert!(self.records.is_empty(), "{}", self.on_disk);
    }

    /// The display text of a local of the only record's innermost own frame.
    #[track_caller]
    pub fn local(&self, name: &str) -> &str {
        local(self.only(), name)
    }

    #[track_caller]
    pub fn message(&self) -> &str {
        self.only()["exception"]["message"].as_str().unwrap()
    }
}

/// The innermost frame that is not a library's.
#[track_caller]
pub fn own_frame(failure: &Value) -> &Value {
    let frames = failure["frames"].as_array().unwrap();
    frames
        .iter()
        .rfind(|frame| frame["is_library"] == false)
        .unwrap_or_else(|| panic!("no own frame: {failure:#}"))
}

#[track_caller]
pub fn local<'a>(failure: &'a Value, name: &str) -> &'a str {
    own_frame(failure)["locals"][name].as_str().unwrap_or_else(|| panic!("no local {name}: {failure:#}"))
}

/// A global that the failing line names, as its card shows it.
#[track_caller]
pub fn global(failure: &Value, name: &str) -> String {
    let value = serde_json::from_value(own_frame(failure)["globals"][name].clone());
    let value = value.unwrap_or_else(|_| panic!("no global {name}: {:#}", own_frame(failure)));
    gb_core::value::Notation::of(failure["language"].as_str().unwrap()).show(&value, 240)
}

/// `container key nearest`, or nothing if the record names no lookup.
pub fn lookup(failure: &Value) -> String {
    let lookup = &own_frame(failure)["lookup"];
    let parts = [&lookup["container"], &lookup["key"]["text"], &lookup["nearest"][0]["text"]];
    Vec::from_iter(parts.into_iter().filter_map(Value::as_str)).join(" ")
}

impl Sandbox {
    /// Runs a command into an empty history.
    pub fn observe(&self, command: &mut Command) -> Observed {
        let _ = fs::remove_dir_all(self.history());
        let run = Run::of(command);
        self.observed(run)
    }

    pub fn observed(&self, run: Run) -> Observed {
        let mut on_disk = fs::read_to_string(self.history().join("index.jsonl")).unwrap_or_default();
        let paths: Vec<Value> = on_disk.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
        let texts: Vec<_> =
            paths.iter().map(|it| fs::read_to_string(it["path"].as_str().unwrap()).unwrap()).collect();
        on_disk.extend(texts.iter().map(String::as_str));
        Observed {
            run,
            records: texts.iter().map(|text| serde_json::from_str(text).unwrap()).collect(),
            on_disk,
        }
    }

    /// Runs both, and insists that the hook changed neither the output nor the exit status.
    #[track_caller]
    pub fn compare(&self, clean: &mut Command, armed: &mut Command) -> Observed {
        let unobserved = Run::of(clean);
        let observed = self.observe(armed.env("GB_QUIET", "1"));
        assert_eq!(steady(&observed.run), steady(&unobserved), "{armed:?}");
        observed
    }
}

/// Without the addresses that differ from one run to the next.
fn steady(run: &Run) -> [String; 3] {
    // The runner ends by the same signal, and leaves the core file to the program.
    [&run.status.replace(" (core dumped)", ""), &run.stdout, &run.stderr].map(|text| {
        // Rust names the panicking thread by its id.
        let unnumbered = |line: &str| match line.split_once("' (").filter(|_| line.starts_with("thread '")) {
            Some((name, rest)) => name.to_owned() + rest.trim_start_matches(|it: char| it.is_ascii_digit()),
            None => line.to_owned(),
        };
        let text: String = text.split_inclusive('\n').map(unnumbered).collect();
        let mut pieces = text.split("0x");
        let first = pieces.next().unwrap().to_owned();
        pieces.fold(first, |text, piece| {
            text + "0x" + piece.trim_start_matches(|it: char| it.is_ascii_hexdigit())
        })
    })
}

/// Where the hooks are unpacked. Its name has an accent and a space on purpose.
pub fn data() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("datos de Zoë")
}

pub fn dotnet_root() -> PathBuf {
    tools().join("dotnet-sdk-8/lib/dotnet")
}

impl Sandbox {
    /// A project with the files of a folder of `tests/scenarios`.
    pub fn with_scenarios(language: &str) -> Self {
        let sandbox = Self::new();
        let scenarios =
            Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/scenarios").join(language).join(".");
        assert!(
            Command::new("cp").arg("-R").arg(scenarios).arg(&sandbox.project).status().unwrap().success()
        );
        // Under its own name, cargo would take it for a part of gb.
        let _ = fs::rename(sandbox.project.join("Cargo.toml.in"), sandbox.project.join("Cargo.toml"));
        sandbox.commit("first");
        sandbox
    }

    pub fn runner(&self) -> Command {
        let mut command = self.command(assert_cmd::cargo::cargo_bin!("gb-run"));
        command.env("XDG_DATA_HOME", data());
        command
    }

    /// A command under the exports of `gb env`.
    pub fn armed(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        static EXPORTS: std::sync::OnceLock<Value> = std::sync::OnceLock::new();
        let exports = EXPORTS.get_or_init(|| {
            let mut env = self.gb_command(&["env", "--format", "json"]);
            Run::of(env.env("XDG_DATA_HOME", data()).env("DOTNET_ROOT", dotnet_root())).json()
        });
        let mut command = self.command(program);
        command
            .envs(exports.as_object().unwrap().iter().map(|(name, value)| (name, value.as_str().unwrap())));
        command
    }
}
