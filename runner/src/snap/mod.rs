//! Records a program as it runs: each thread, what it waits on, and its values.

mod fold;
pub(crate) mod go;
mod jvm;
mod native;
mod node;
pub(crate) mod pause;
pub(crate) mod process;
mod python;
mod waits;

use gb_core::record::{self, Exception, Failure, Record, own_frame};

use gb_core::threads::Thread;
use gb_core::{Capture, Saved};
use libc::pid_t;

use crate::debug::Binaries;
use crate::{Obstacle, SnapError};
use process::Process;

/// What a runtime's reader found.
#[derive(Default)]
pub(crate) struct Scene {
    language: &'static str,
    runtime: String,
    pub threads: Vec<Thread>,
    pub threads_trimmed: usize,
    pub values_missing: Option<String>,
}

/// A snapshot that is yet to be redacted and stored.
pub(crate) struct Taken {
    capture: Capture,
    pub record: Record,
}

/// Stores a snapshot of a process. The error says why there is none.
pub fn snap(pid: u32) -> Result<Saved, SnapError> {
    take(pid.try_into().unwrap_or(pid_t::MAX), true)?.save()
}

/// A process, then its children and theirs. `gb-run` stands for its command.
pub fn family(pid: u32) -> Vec<u32> {
    let below = Vec::from_iter(process::descendants(pid as pid_t).into_iter().map(|child| child as u32));
    let is_passed_over = process::name_of(pid as pid_t) == "gb-run" && !below.is_empty();
    (!is_passed_over).then_some(pid).into_iter().chain(below).collect()
}

/// Within the runner, only its own loop may stop threads and wait for them.
pub(crate) fn take(pid: pid_t, may_attach: bool) -> Result<Taken, SnapError> {
    let process = Process::open(pid, may_attach)?;
    let mut capture = Capture::begin().ok_or(SnapError::Disabled)?;
    capture.of_another_process(process.environment());
    let scene = gb_core::guarded(|| read(&process, &mut capture)).filter(|scene| !scene.threads.is_empty());
    let Scene { language, runtime, threads, threads_trimmed, values_missing } =
        scene.ok_or(SnapError::Process { pid, obstacle: Obstacle::Unreadable })?;
    let record = Record {
        language: language.to_owned(),
        source: "snap".to_owned(),
        survived: Some(true),
        failure: Failure { exception: verdict(&threads, threads_trimmed), ..chief(&threads) },
        process: record::Process {
            pid: Some(pid as u32),
            argv: Some(process.argv()),
            executable: Some(process.executable.to_string_lossy().into_owned()),
            cwd: process.cwd().map(|cwd| cwd.to_string_lossy().into_owned()),
            runtime: Some(runtime),
            ..record::Process::default()
        },
        threads,
        threads_trimmed,
        values_missing,
        ..Record::default()
    };
    Ok(Taken { capture, record })
}

fn read(process: &Process, capture: &mut Capture) -> Option<Scene> {
    let mut binaries = Binaries::default();
    let has = |name: &str| process.layout.files().any(|(path, _)| path.ends_with(name));
    let known = match process.program_name() {
        _ if has("libjvm.so") => jvm::read(process, capture),
        "node" | "nodejs" => node::read(process, capture),
        _ => python::read(process, &mut binaries, capture)
            .or_else(|| go::read(process, &mut binaries, capture))
            .unwrap_or(Err("")),
    };
    // Any runtime has native threads.
    known.map_or_else(
        |reason| {
            let scene = native::read(process, &mut binaries, capture)?;
            Some(Scene {
                values_missing: (!reason.is_empty()).then(|| reason.to_owned()).or(scene.values_missing),
                ..scene
            })
        },
        Some,
    )
}

/// The stack that stands for a snapshot wherever failures are listed.
pub(crate) fn chief(threads: &[Thread]) -> Failure {
    let first = threads.first().cloned().unwrap_or_default();
    Failure { frames: first.frames, frames_trimmed: first.frames_trimmed, ..Failure::default() }
}

fn verdict(threads: &[Thread], trimmed: usize) -> Exception {
    let stuck = Vec::from_iter(threads.iter().filter(|it| it.is_deadlocked).map(|it| it.name.as_str()));
    let count = |is_it: fn(&&Thread) -> bool| threads.iter().filter(is_it).map(|it| it.count).sum::<usize>();
    let (type_name, message) = match stuck[..] {
        [] => {
            let (running, waiting) = (count(|it| it.waits_on.is_none()), count(|it| it.waits_on.is_some()));
            let more = if trimmed > 0 { format!(", {trimmed} more") } else { String::new() };
            ("Snapshot", format!("{running} running, {waiting} waiting{more}"))
        }
        [only] => ("Deadlock", format!("{only} waits on a lock that it holds itself")),
        [ref others @ .., last] => {
            ("Deadlock", format!("{} and {last} wait on each other", others.join(", ")))
        }
    };
    Exception { type_name: type_name.to_owned(), message, ..Exception::default() }
}

impl Taken {
    pub fn is_in_the_project(&self) -> bool {
        own_frame(&self.record.failure.frames).is_some()
    }

    pub fn save(self) -> Result<Saved, SnapError> {
        let home = self.capture.home().to_owned();
        self.capture.save(self.record).map_err(|source| SnapError::Unwritable { home, source })
    }
}
