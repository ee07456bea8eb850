//! One call of a test runner: its output, its status, and whether it ran any test.

use std::ffi::OsStr;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use std::time::Duration;
use std::{env, thread};

use regex::Regex;
use serde::Serialize;

use tempfile::TempPath;

use super::error::{RunError, check_interrupt};

/// pytest's status for a run without tests, given here to every runner.
const NO_TESTS: u8 = 5;
const POLL: Duration = Duration::from_millis(10);
/// How many polls a process that the runner left behind may hold its output open.
const LINGERING_POLLS: u32 = 100;

/// How a runner's output shows whether any test ran. Each holds a regular expression.
#[derive(Clone, Copy)]
pub(crate) enum Evidence {
    Ran(&'static str),
    NoneRan(&'static str),
}

pub(crate) struct Job {
    pub command: Command,
    evidence: Evidence,
    /// Files that the command reads, removed when it ends.
    notes: Vec<TempPath>,
}

#[derive(Debug, Serialize, schemars::JsonSchema)]
pub struct Outcome {
    pub command: Vec<String>,
    pub exit_code: u8,
    pub no_tests_ran: bool,
    /// The last line that the runner printed.
    pub summary: String,
}

impl Job {
    pub(super) fn new(
        program: impl AsRef<OsStr>,
        arguments: &[&str],
        folder: &Path,
        evidence: Evidence,
    ) -> Self {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(folder);
        // Inside a commit hook these would point a test's own `git` at the user's index.
        for name in gb_workspace::git::HOOK_VARIABLES {
            command.env_remove(name);
        }
        Self { command, evidence, notes: Vec::new() }
    }

    /// Writes a file that lasts as long as the job.
    pub(super) fn note(&mut self, ending: &str, text: &str) -> Result<PathBuf, RunError> {
        let file = tempfile::Builder::new().prefix("gb-tests-").suffix(ending).tempfile();
        let mut file = file?;
        file.write_all(text.as_bytes())?;
        let path = file.path().to_owned();
        self.notes.push(file.into_temp_path());
        Ok(path)
    }

    /// Puts folders at the front of Python's search path.
    pub fn search_first(&mut self, folders: &[PathBuf]) {
        let inherited = env::var_os("PYTHONPATH").unwrap_or_default();
        let inherited = env::split_paths(&inherited).filter(|it| !it.as_os_str().is_empty());
        if let Ok(path) = env::join_paths(folders.iter().cloned().chain(inherited)) {
            self.command.env("PYTHONPATH", path);
        }
    }

    /// The runner's output goes to stderr as it comes.
    pub fn run(mut self) -> Result<Outcome, RunError> {
        check_interrupt()?;
        let words = [self.command.get_program()].into_iter().chain(self.command.get_args());
        let command: Vec<String> = words.map(|it| it.to_string_lossy().into_owned()).collect();
        let (reader, writer) = io::pipe()?;
        self.command.stdout(writer.try_clone()?).stderr(writer);
        let started = self.command.spawn();
        drop(self.command);
        let mut child =
            started.map_err(|cause| RunError::NotStarted { program: command[0].clone(), cause })?;
        let (sender, lines) = std::sync::mpsc::channel();
        let relay = thread::spawn(move || {
            for line in BufReader::new(reader).split(b'\n').map_while(Result::ok) {
                let _ = io::stderr().write_all(&[&line[..], b"\n"].concat());
                let _ = sender.send(String::from_utf8_lossy(&line).into_owned());
            }
        });
        let status = loop {
            if let Err(interrupt) = check_interrupt() {
                let _ = child.kill().and_then(|()| child.wait());
                return Err(interrupt);
            }
            match child.try_wait()? {
                Some(status) => break status,
                None => thread::sleep(POLL),
            }
        };
        (0..LINGERING_POLLS).take_while(|_| !relay.is_finished()).for_each(|_| thread::sleep(POLL));
        check_interrupt()?;
        let pattern = |text| Regex::new(text).expect("a valid pattern");
        let lines: Vec<String> = lines
            .try_iter()
            .map(|it| anstream::adapter::strip_str(&it).to_string().trim().to_owned())
            .collect();
        let shows = |text| {
            let pattern = pattern(text);
            lines.iter().any(|it| pattern.is_match(it))
        };
        let no_tests_ran = match self.evidence {
            Evidence::Ran(text) => status.success() && !shows(text),
            Evidence::NoneRan(text) => shows(text) && matches!(status.code(), Some(0 | 5)),
        };
        let exit_code = status.code().and_then(|it| u8::try_from(it).ok()).unwrap_or(1);
        Ok(Outcome {
            command,
            exit_code: if no_tests_ran { NO_TESTS } else { exit_code },
            no_tests_ran,
            summary: lines.into_iter().rfind(|it| !it.is_empty()).unwrap_or_default(),
        })
    }
}
