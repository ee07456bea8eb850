//! A panic in a Go server's handler, which is a failure only if it is then logged or answered with 5xx.
//!
//! Its goroutine may go on in any thread, so the writes of all are heard until it has said which.

use std::time::{Duration, Instant};

use gb_core::budget;
use libc::pid_t;
use memchr::memmem;

use super::Tree;
use crate::death::{Catcher, Snapshot};
use crate::debug::Memory;
use crate::linux::ptrace::{self, Registers};

const PATIENCE: Duration = Duration::from_millis(500);
const STOPS_FOLLOWED: u32 = 6000;
const TLS_RECORD: &[u8] = b"\x17\x03";

pub struct Undecided {
    panic: Snapshot,
    goroutine: u64,
    is_the_projects: bool,
    deadline: Instant,
    stops_left: u32,
}

impl Tree<'_> {
    pub(super) fn await_answer(&mut self, tid: pid_t, panic: Snapshot) -> Option<()> {
        let Catcher::Server { goroutine, is_the_projects } = panic.caught_by? else { return None };
        let pid = self.threads.get(&tid)?.pid;
        // One that panics again has passed the first on, or recovered it.
        self.decide(pid, None, |it| it.goroutine == goroutine);
        let undecided = &mut self.processes.get_mut(&pid)?.undecided;
        if undecided.is_empty() {
            let others = self.threads.iter().filter(|(other, it)| it.pid == pid && **other != tid);
            others.for_each(|(other, _)| _ = ptrace::interrupt(*other));
        }
        let deadline = Instant::now() + PATIENCE;
        undecided.push(Undecided { panic, goroutine, is_the_projects, deadline, stops_left: STOPS_FOLLOWED });
        Some(())
    }

    /// A thread of the process is entering or leaving a system call.
    pub(super) fn hear_answer(&mut self, pid: pid_t, tid: pid_t, registers: &Registers) -> Option<()> {
        let (undecided, writer) = (&mut self.processes.get_mut(&pid)?.undecided, registers.goroutine());
        undecided.iter_mut().for_each(|it| it.stops_left = it.stops_left.saturating_sub(1));
        let is_awaited = undecided.iter().any(|it| it.goroutine == writer);
        let (_, address, length) = registers.entering_write().filter(|_| is_awaited)?;
        let bytes = Memory::of(tid)?.bytes(address, (length as usize).min(4096))?;
        let was_reported = match bytes.strip_prefix(b"HTTP/1.").and_then(|rest| rest.get(2)) {
            Some(digit) => Some(*digit == b'5'),
            None if bytes.starts_with(TLS_RECORD) => None,
            None => Some(memmem::find(&bytes.to_ascii_lowercase(), b"panic").map(|_| true)?),
        };
        self.decide(pid, was_reported, |it| it.goroutine == writer)
    }

    /// Decides on those that have gone unheard for too long, and says how long the next may still take.
    pub fn stop_awaiting(&mut self) -> Option<Duration> {
        let waiting = self.processes.iter().filter(|(_, it)| !it.undecided.is_empty());
        for pid in Vec::from_iter(waiting.map(|(pid, _)| *pid)) {
            self.decide(pid, None, |it| it.stops_left == 0 || it.deadline <= Instant::now());
        }
        let next = self.processes.values().flat_map(|it| &it.undecided).map(|it| it.deadline).min()?;
        Some(next.saturating_duration_since(Instant::now()))
    }

    /// Where nothing was heard, the project's own panic is a failure.
    pub(super) fn decide(
        &mut self,
        pid: pid_t,
        was_reported: Option<bool>,
        is_due: impl Fn(&Undecided) -> bool,
    ) -> Option<()> {
        let process = self.processes.get_mut(&pid)?;
        for due in process.undecided.extract_if(.., |it| is_due(it)) {
            if was_reported.unwrap_or(due.is_the_projects) {
                budget::timed(|| self.recorder.recovered(&process.subject, due.panic));
            }
        }
        Some(())
    }
}
