//! One call of a test runner: its output, its status, and its report.

use std::ffi::OsStr;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use gb_workspace::platform;
use regex::Regex;
use tempfile::TempDir;

use super::error::{RunError, check_interrupt};
use super::{Share, Site};
use crate::trace::{self, Event};

const POLL: Duration = Duration::from_millis(2);
/// How long a process that the runner left behind may hold its output open.
const LINGERING: Duration = Duration::from_secs(1);
/// How jest and vitest, mocha, node, unittest and Maven count their tests.
const COUNTS: &[&str] = &[
    r"Tests:? +\d+ \w+",
    r"\d+ (passing|failing)\b",
    r"[#ℹ] (pass|fail) [1-9]",
    r"Ran \d+ tests? in |FAILED \(",
    r"\[\w+\] Tests run: .*Skipped: \d+$",
];

/// How a runner's output shows whether any test ran.
#[derive(Clone, Copy)]
pub(crate) enum Evidence {
    /// A regular expression, as is the next.
    Ran(&'static str),
    NoneRan(&'static str),
    /// It only compiles.
    Builds,
}

/// Reads a runner's own report, given the job's folder and the lines that it printed.
type Reader = Box<dyn FnOnce(&Path, &[String]) -> Vec<Event>>;

pub(crate) struct Job {
    pub command: Command,
    /// The selected files that are its to run.
    pub files: Vec<String>,
    evidence: Evidence,
    /// For what the command reads and writes. It goes when the job has ended.
    folder: Option<TempDir>,
    reader: Option<Reader>,
    has_own_group: bool,
    /// When an experiment ends it.
    deadline: Option<Instant>,
}

pub(crate) struct Ended {
    pub command: Vec<String>,
    pub status: u8,
    pub files: Vec<String>,
    pub only_builds: bool,
    /// By its output.
    pub shows_no_tests: bool,
    pub summary: String,
    pub is_late: bool,
    pub seconds: f64,
    pub events: Vec<Event>,
}

impl Job {
    pub(super) fn new(
        program: impl AsRef<OsStr>,
        arguments: &[&str],
        folder: &Path,
        evidence: Evidence,
    ) -> Self {
        let mut command = Command::new(program);
        // With no terminal to read, no runner waits for keys.
        command.args(arguments).current_dir(folder).stdin(Stdio::null());
        // Inside a commit hook these would point a test's own `git` at the user's index.
        for name in gb_workspace::git::HOOK_VARIABLES {
            command.env_remove(name);
        }
        Self {
            command,
            files: Vec::new(),
            evidence,
            folder: None,
            reader: None,
            has_own_group: false,
            deadline: None,
        }
    }

    /// Writes a file that lasts as long as the job.
    pub(super) fn note(&mut self, name: &str, text: &str) -> Result<PathBuf, RunError> {
        let folder = match &mut self.folder {
            Some(folder) => folder,
            empty => empty.insert(tempfile::Builder::new().prefix("gb-tests-").tempdir()?),
        };
        let path = dunce::canonicalize(folder.path())?.join(name);
        path.parent().map(fs::create_dir_all).transpose()?;
        fs::write(&path, text)?;
        Ok(path)
    }

    /// Writes a recorder's files, and the plan that it follows. Gives their folder.
    pub(super) fn add_recorder(
        &mut self,
        files: &[(&str, &str)],
        site: Site,
        share: &Share,
    ) -> Result<PathBuf, RunError> {
        files.iter().try_for_each(|(name, text)| self.note(name, text).map(drop))?;
        let plan = serde_json::json!({
            "root": dunce::canonicalize(site.folder)?.to_string_lossy(),
            "chosen": share.chosen,
            "left_out": Vec::from_iter(share.left_out.iter().map(|test| &test.path)),
            "left_out_cases": share.left_out_cases,
            "order": share.order(),
            "is_learning": share.is_learning,
            "experiment": share.experiment,
        });
        let mut plan = self.note("plan.json", &plan.to_string())?;
        plan.pop();
        Ok(plan)
    }

    pub(super) fn read_with(&mut self, reader: impl FnOnce(&Path, &[String]) -> Vec<Event> + 'static) {
        self.reader = Some(Box::new(reader));
    }

    /// For a launcher that would leave its children running when it is ended.
    pub(super) fn end_with_children(&mut self) {
        platform::in_own_group(&mut self.command);
        self.has_own_group = true;
    }

    /// Nothing of it is printed or captured, and it is ended at the deadline.
    pub fn into_experiment(mut self, deadline: Instant) -> Self {
        self.command.env("GB_DISABLE", "1");
        self.end_with_children();
        Self { deadline: Some(deadline), ..self }
    }

    pub fn only_builds(&self) -> bool {
        matches!(self.evidence, Evidence::Builds)
    }

    /// Puts folders at the front of Python's search path.
    pub(super) fn search_first(&mut self, folders: &[PathBuf]) {
        let inherited = env::var_os("PYTHONPATH").unwrap_or_default();
        let inherited = env::split_paths(&inherited).filter(|folder| !folder.as_os_str().is_empty());
        if let Ok(path) = env::join_paths(folders.iter().cloned().chain(inherited)) {
            self.command.env("PYTHONPATH", path);
        }
    }

    /// Adds options to those that a variable already holds.
    pub(super) fn add_options(&mut self, variable: &str, options: &str) {
        let own = self
            .command
            .get_envs()
            .find(|(name, _)| *name == variable)
            .and_then(|(_, value)| value?.to_str());
        let held = own.map(String::from).or_else(|| env::var(variable).ok()).unwrap_or_default();
        self.command.env(variable, format!("{held} {options}").trim_start());
    }

    /// The runner's output goes to stderr as it comes.
    pub fn run(mut self) -> Result<Ended, RunError> {
        check_interrupt()?;
        let words = [self.command.get_program()].into_iter().chain(self.command.get_args());
        let command: Vec<String> = words.map(|word| word.to_string_lossy().into_owned()).collect();
        let (reader, writer) = io::pipe()?;
        self.command.stdout(writer.try_clone()?).stderr(writer);
        let (began, started) = (Instant::now(), self.command.spawn());
        drop(self.command);
        let mut child =
            started.map_err(|cause| RunError::NotStarted { program: command[0].clone(), cause })?;

        let (sender, lines) = std::sync::mpsc::channel();
        let relay = thread::spawn(move || {
            for line in BufReader::new(reader).split(b'\n').map_while(Result::ok) {
                if self.deadline.is_none() {
                    let _ = io::stderr().write_all(&[&line[..], b"\n"].concat());
                }
                let _ = sender.send(String::from_utf8_lossy(&line).into_owned());
            }
        });
        let mut is_late = false;
        let status = loop {
            if let Err(interrupt) = check_interrupt() {
                if self.has_own_group {
                    platform::end_with_children(&mut child);
                }
                let _ = child.kill().and_then(|()| child.wait());
                return Err(interrupt);
            }
            match child.try_wait()? {
                Some(status) => break status,
                None if self.deadline.is_some_and(|deadline| Instant::now() > deadline) => {
                    is_late = true;
                    platform::end_with_children(&mut child);
                }
                None => thread::sleep(POLL),
            }
        };
        let ended = Instant::now();
        if self.deadline.is_some() && !is_late {
            platform::end_with_children(&mut child);
        }
        while !relay.is_finished() && ended.elapsed() < LINGERING {
            thread::sleep(POLL);
        }
        check_interrupt()?;

        let lines = Vec::from_iter(
            lines.try_iter().map(|line| anstream::adapter::strip_str(&line).to_string().trim().to_owned()),
        );
        let shows = |text| {
            let pattern = Regex::new(text).expect("a valid pattern");
            lines.iter().any(|line| pattern.is_match(line))
        };
        let shows_no_tests = match self.evidence {
            Evidence::Ran(text) => status.success() && !shows(text),
            Evidence::NoneRan(text) => shows(text) && matches!(status.code(), Some(0 | 5)),
            Evidence::Builds => false,
        };
        let folder = self.folder.as_ref().map(TempDir::path);
        let mut events = folder.map(trace::read_folder).unwrap_or_default();
        events.extend(self.reader.into_iter().flat_map(|read| read(folder.unwrap_or(Path::new("")), &lines)));
        if let Some(program) = missing_program(&command, &lines)
            .filter(|_| events.iter().all(|event| matches!(event, Event::Unrecorded(_))) && !status.success())
        {
            return Err(RunError::NotStarted { program, cause: io::ErrorKind::NotFound.into() });
        }
        Ok(Ended {
            command,
            status: status.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(1),
            files: self.files,
            only_builds: matches!(self.evidence, Evidence::Builds),
            shows_no_tests,
            is_late,
            summary: summary(&lines, status.success()),
            seconds: (ended - began).as_secs_f64(),
            events,
        })
    }
}

/// Most runners end with their count of tests. Some print more after it, and so do package managers.
fn summary(lines: &[String], has_passed: bool) -> String {
    let count = Regex::new(&format!("^({})", COUNTS.join("|"))).expect("a valid pattern");
    let fits = |line: &str| has_passed || line.to_lowercase().contains("fail");
    let counted = lines.iter().rfind(|line| count.is_match(line) && fits(line));
    match counted {
        Some(line) => Vec::from_iter(line.split_whitespace()).join(" "),
        None => {
            let says_something =
                |line: &&String| !line.is_empty() && !line.starts_with("Test results written to");
            lines.iter().rfind(says_something).cloned().unwrap_or_default()
        }
    }
}

/// The runner that a script, Bundler or the shell was told to start, and did not find.
fn missing_program(command: &[String], lines: &[String]) -> Option<String> {
    let said = r"^(?:\S*sh: (?:line )?(?:\d+: )?(\S+): (?:command )?not found|(?:bundler: )?command not found: (\S+)|'(\S+)' is not recognized as)";
    let pattern = Regex::new(said).expect("a valid pattern");
    let program = lines
        .iter()
        .find_map(|line| Some(pattern.captures(line)?.iter().skip(1).flatten().next()?.as_str()))?;
    // A package manager prints the script first. A program that a test starts is in neither.
    let calls =
        command.iter().chain(lines.iter().filter(|line| line.starts_with("> ") || line.starts_with("$ ")));
    calls.flat_map(|call| call.split(' ')).any(|word| word == program).then(|| program.to_owned())
}
