//! A thread that has reached a breakpoint: what is read of it, and what it goes on to write.

use std::time::{Duration, Instant};

use gb_core::budget::{self, Share};
use gb_core::debug;
use libc::pid_t;

use super::Tree;
use crate::death::{Catcher, Evidence, Make, Snapshot};
use crate::debug::Memory;
use crate::linux::sites::Site;
use crate::linux::{ptrace, stops};

/// After a panic begins, its thread is followed for this many stops, to hear what it writes.
pub const STOPS_FOLLOWED: u32 = 6000;
const MOST_WRITTEN: usize = 64 << 10;
/// The same for the summary of a test run, which holds the output of each test that failed.
const SUMMARY_STOPS: u32 = 200_000;
const LONGEST_SUMMARY: usize = 4 << 20;
const TEST_FAILURES_KEPT: usize = 200;
/// What a stop costs the program, beside what we do in it.
const STOP: Duration = Duration::from_micros(15);
/// A program that catches panics for a living is read at each up to this debt, and stopped at each up to the next.
const READING: Share = Share::COUNTS;
const STOPPING: Share = Share::FAILURES;
const PANICS_KEPT: usize = 4;

impl Evidence {
    pub(super) fn keep_panic(&mut self, panic: Snapshot) {
        let (kept, most) = match panic.caught_by {
            Some(Catcher::Test) => (&mut self.test_panics, TEST_FAILURES_KEPT),
            _ => (&mut self.panics, PANICS_KEPT),
        };
        kept.push(panic);
        kept.drain(..kept.len().saturating_sub(most));
    }

    /// A check in a loop fails many times.
    fn keep_check(&mut self, check: Snapshot) {
        let places = |it: &Snapshot| Vec::from_iter(it.failure.frames.iter().map(|frame| frame.place()));
        if self.failed_checks.len() < TEST_FAILURES_KEPT
            && self.failed_checks.iter().all(|it| places(it) != places(&check))
        {
            self.failed_checks.push(check);
        }
    }
}

impl Tree<'_> {
    pub(super) fn reached(&mut self, tid: pid_t) -> Option<()> {
        let counter = ptrace::registers(tid)?.counter();
        self.settle(tid);
        let thread = self.threads.get_mut(&tid)?;
        let process = self.processes.get_mut(&thread.pid)?;
        let site = process.breakpoints.iter().find(|(address, _)| *address == counter)?.1;
        budget::spend(STOP);
        if let Site::RustTestsEnd | Site::RustMainFailed = site {
            process.evidence.main_error = (site == Site::RustMainFailed).then(Vec::new);
            (thread.sums_up, thread.stops_to_follow) = (true, SUMMARY_STOPS);
            return Some(());
        }
        // The first is most likely the last, and its time goes to loading the debug data. Go's last is sure to be.
        let is_free = !process.has_panicked || (site == Site::Panic && process.subject.make == Make::Go);
        let (is_read, began) = (is_free || READING.has_room(), Instant::now());
        let snapshot = is_read.then(|| stops::read(&mut self.debugger, thread.pid, tid, site)).flatten();
        if !is_free || snapshot.is_none() {
            budget::spend(began.elapsed());
        }
        process.has_panicked |= snapshot.is_some() || !STOPPING.has_room();
        if !is_read && !STOPPING.has_room() {
            debug!("runner", "the budget is spent, so thread {tid} is no longer stopped at its panics");
            let kept = process.breakpoints.iter().filter(|it| it.1 != site);
            ptrace::set_breakpoints(tid, kept.map(|it| it.0));
        }
        let snapshot = match site {
            Site::GoTestLog | Site::GoogleTestResult => {
                return snapshot.map(|it| process.evidence.keep_check(it));
            }
            Site::Panic => snapshot.unwrap_or_default(),
            _ => return self.await_answer(tid, snapshot?),
        };
        process.evidence.is_unread = !is_read;
        // The harness takes what a test prints, and one thread may run the next tests too.
        let is_heard = is_read
            && (snapshot.caught_by != Some(Catcher::Test)
                || process.subject.argv.iter().any(|it| it.contains("capture")));
        thread.panic.replace(snapshot).into_iter().for_each(|earlier| process.evidence.keep_panic(earlier));
        thread.stops_to_follow = if is_heard { STOPS_FOLLOWED } else { 0 };
        Some(())
    }

    pub(super) fn exiting(&mut self, tid: pid_t) -> Option<()> {
        (ptrace::event_message(tid) != 0 && ptrace::registers(tid)?.is_ending_the_process()).then_some(())?;
        let pid = self.threads.get(&tid)?.pid;
        self.processes.get_mut(&pid)?.evidence.fatal_log =
            Some(stops::fatal_log(&mut self.debugger, pid, tid)?);
        Some(())
    }

    /// The thread is entering or leaving a system call.
    pub(super) fn overhear(&mut self, tid: pid_t) -> Option<()> {
        budget::spend(STOP);
        let registers = ptrace::registers(tid)?;
        self.hear_answer(self.threads.get(&tid)?.pid, tid, &registers);
        let thread = self.threads.get_mut(&tid).filter(|it| it.stops_to_follow > 0)?;
        let is_last = thread.stops_to_follow == 1;
        let Some((descriptor, address, length)) = registers.entering_write() else {
            return (registers.is_waiting() || is_last).then(|| self.settle(tid))?;
        };
        let read = |most: usize| Memory::of(tid)?.bytes(address, (length as usize).min(most));
        let evidence = &mut self.processes.get_mut(&thread.pid)?.evidence;
        let (written, most) = match (&mut thread.panic, &mut evidence.main_error) {
            (_, Some(said)) if thread.sums_up => ((descriptor == 2).then_some(said)?, MOST_WRITTEN),
            _ if thread.sums_up => {
                ((descriptor == 1).then_some(&mut evidence.test_summary)?, LONGEST_SUMMARY)
            }
            (Some(snapshot), _) => ((descriptor == 2).then_some(&mut snapshot.written)?, MOST_WRITTEN),
            (None, _) => (&mut evidence.python_stack, MOST_WRITTEN),
        };
        written.extend(read(most.saturating_sub(written.len()))?);
        Some(())
    }

    /// Records a panic that a task's runtime has caught, once its thread has said what it had to.
    pub(super) fn settle(&mut self, tid: pid_t) -> Option<()> {
        let thread = self.threads.get_mut(&tid)?;
        let process = self.processes.get_mut(&thread.pid)?;
        let is_a_test_run = process.breakpoints.iter().any(|it| it.1 == Site::RustTestsEnd);
        let snapshot = thread.panic.take_if(|it| it.caught_by == Some(Catcher::Task) && !is_a_test_run)?;
        (thread.stops_to_follow, process.lost_a_thread) = (0, true);
        budget::timed(|| self.recorder.recovered(&process.subject, snapshot));
        Some(())
    }
}
