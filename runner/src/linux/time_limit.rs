//! Records a command where it stands when its time runs out, and holds the signal that ends it back meanwhile.

use std::fs;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use gb_core::debug;
use libc::pid_t;

use super::signals;
use crate::death::Recorder;
use crate::snap::{self, Taken, process};

const LIMITERS: [&str; 2] = ["timeout", "gtimeout"];
const MOST_PROCESSES: usize = 32;
/// From SIGTERM to SIGKILL, under `--timeout`.
const GRACE: Duration = Duration::from_secs(5);
const LOOK_AGAIN: Duration = Duration::from_millis(5);
/// The kernel counts a process's age in hundredths of a second.
const TICKS: f64 = 100.0;

pub struct TimeLimit {
    root: pid_t,
    recorder: Recorder,
    /// Our own, with the signal that is due then.
    deadline: Option<(Instant, i32)>,
    allowed: Option<Duration>,
    recording: Option<JoinHandle<()>>,
    held: Vec<(pid_t, i32)>,
    /// Signals that we have let go, and that are yet to arrive.
    released: Vec<(pid_t, i32)>,
    /// The processes that were recorded, whose end is no further failure.
    ended: Vec<pid_t>,
}

impl TimeLimit {
    pub fn new(root: pid_t, recorder: Recorder, allowed: Option<Duration>) -> Self {
        let deadline = allowed.and_then(|it| Instant::now().checked_add(it)).map(|at| (at, libc::SIGTERM));
        Self {
            root,
            recorder,
            deadline,
            allowed,
            recording: None,
            held: Vec::new(),
            released: Vec::new(),
            ended: Vec::new(),
        }
    }

    /// How long the runner may sleep.
    pub fn patience(&self) -> Option<Duration> {
        let left = self.deadline.map(|(at, _)| at.saturating_duration_since(Instant::now()));
        self.recording.as_ref().map(|_| LOOK_AGAIN).or(left)
    }

    /// Whether `--timeout` has ended the command.
    pub fn has_struck(&self) -> bool {
        self.allowed.is_some() && self.deadline.is_none_or(|(_, signal)| signal == libc::SIGKILL)
    }

    pub fn has_ended(&self, pid: pid_t) -> bool {
        self.ended.contains(&pid)
    }

    /// Does what is due by now.
    pub fn look(&mut self) {
        if self.recording.as_ref().is_some_and(JoinHandle::is_finished) {
            self.finish();
        }
        let Some((_, signal)) =
            self.deadline.take_if(|(at, _)| *at <= Instant::now() && self.recording.is_none())
        else {
            return;
        };
        let tree = Vec::from_iter([self.root].into_iter().chain(process::descendants(self.root)));
        if signal == libc::SIGKILL {
            return tree.into_iter().for_each(|pid| signals::send(pid, signal));
        }
        self.deadline = Some((Instant::now() + GRACE, libc::SIGKILL));
        self.held.extend(tree.iter().flat_map(|pid| [(*pid, signal), (*pid, libc::SIGCONT)]));
        self.record(tree, self.allowed);
    }

    /// Waits for the records, and lets the signals go.
    pub fn finish(&mut self) {
        let _ = self.recording.take().map(JoinHandle::join);
        self.held.iter().for_each(|(pid, signal)| signals::send(*pid, *signal));
        self.released.append(&mut self.held);
    }

    /// A shell goes at the first signal, and may leave behind a child that does not.
    pub fn outlast(&mut self) {
        let Some((at, libc::SIGKILL)) = self.deadline else { return };
        while !self.ended.is_empty() && Instant::now() < at {
            self.ended.retain(|pid| process::stat(*pid, 3).is_some_and(|state| state != "Z"));
            std::thread::sleep(LOOK_AGAIN);
        }
        self.ended.iter().for_each(|pid| signals::send(*pid, libc::SIGKILL));
    }

    /// Whether a signal for a process is a time limit's, and has been taken over. `sender` is none for a timer's.
    pub fn holds(
        &mut self,
        pid: pid_t,
        signal: i32,
        sender: Option<pid_t>,
        is_handled: impl Fn() -> bool,
    ) -> bool {
        if signal == libc::SIGCONT
            || signal == libc::SIGCHLD
            || self.released.extract_if(.., |it| *it == (pid, signal)).next().is_some()
        {
            return false;
        }
        let (limit, is_the_limiter) = match sender {
            Some(sender) => (run_out(sender), false),
            None if signal == libc::SIGALRM => (run_out(pid), is_handled()),
            None => return false,
        };
        let is_an_alarm = sender.is_none() && !is_the_limiter;
        if (limit.is_none() && !is_an_alarm) || (self.recording.is_none() && self.has_ended(pid)) {
            return false;
        }
        if self.recording.is_none() {
            // A limiter above us signals our whole group.
            let top = if sender
                .is_some_and(|it| !process::descendants(self.root).contains(&it) && it != self.root)
            {
                self.root
            } else {
                pid
            };
            self.ended.push(top);
            self.record(
                [top].into_iter().filter(|_| !is_the_limiter).chain(process::descendants(top)).collect(),
                limit,
            );
        }
        if !self.held.contains(&(pid, signal)) {
            self.held.push((pid, signal));
        }
        true
    }

    /// On a thread of its own, since a runtime that is asked must be traced on meanwhile.
    fn record(&mut self, processes: Vec<pid_t>, limit: Option<Duration>) {
        debug!("runner", "the time of processes {processes:?} has run out");
        self.ended.extend(&processes);
        let recorder = self.recorder.clone();
        let work = move || {
            let taken = processes.into_iter().take(MOST_PROCESSES).map(|pid| snap::take(pid, false));
            let mut taken = Vec::from_iter(
                taken.filter_map(|it| it.inspect_err(|cause| debug!("runner", "{cause}")).ok()),
            );
            // Shells and launchers only wait. The newest card is the most telling.
            taken.sort_by_key(|it| (it.is_in_the_project(), it.record.threads[0].is_deadlocked));
            let first =
                taken.iter().position(Taken::is_in_the_project).unwrap_or(taken.len().saturating_sub(1));
            for mut snapshot in taken.into_iter().skip(first) {
                let (record, when) = (
                    &mut snapshot.record,
                    limit.map_or("at its alarm".to_owned(), |it| format!("after {it:?}")),
                );
                let exception = &mut record.failure.exception;
                exception.message = format!("ended {when}; {}", exception.message);
                exception.type_name = exception.type_name.replace("Snapshot", "Timeout");
                (record.source, record.survived) = ("timeout".to_owned(), Some(false));
                recorder.sign(record);
                let _ = snapshot.save().inspect(|saved| saved.announce());
            }
        };
        self.recording = std::thread::Builder::new().spawn(work).ok();
        self.recording.is_none().then(|| self.finish());
    }
}

/// The limit of a `timeout` whose time is up. Before that, it only passes on a request to stop.
fn run_out(pid: pid_t) -> Option<Duration> {
    LIMITERS.contains(&process::name_of(pid).as_str()).then_some(())?;
    let words = process::words(pid, "cmdline");
    let takes_a_value = |word: &str| ["-s", "-k", "--signal", "--kill-after"].contains(&word);
    let limit = words.windows(2).find(|pair| !takes_a_value(&pair[0]) && !pair[1].starts_with('-'))?;
    let limit = crate::parse_duration(&limit[1]).filter(|it| !it.is_zero())?;
    let now: f64 = fs::read_to_string("/proc/uptime").ok()?.split(' ').next()?.parse().ok()?;
    let age = now - process::stat(pid, 22)?.parse::<f64>().ok()? / TICKS;
    (age + 2.0 / TICKS >= limit.as_secs_f64()).then_some(limit)
}
