//! Follows every thread and process below the command, and gathers evidence of how each fails.

mod handlers;
mod watching;

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use gb_core::debug;
use libc::pid_t;

use super::executable::{self, Executable};
use super::launch::{ending_of, next_change};
use super::memory_kills::MemoryKills;
use super::ptrace;
use super::signals::{self, Signals};
use super::sites::Site;
use super::tap::Taps;
use super::time_limit::TimeLimit;
use super::{environment, go_flags};
use crate::Rearm;
use crate::death::{self, Ending, Evidence, Make, Recorder, SIGKILL, Snapshot, Subject};
use crate::debug::Debugger;
use crate::snap::pause;
use watching::STOPS_FOLLOWED;

const HARDWARE_BREAKPOINT: i32 = 4;

pub enum Change {
    Ended(Ending),
    Stopped(i32),
}

#[derive(Default)]
struct Process {
    subject: Subject,
    breakpoints: Vec<(u64, Site)>,
    evidence: Evidence,
    control_groups: String,
    has_panicked: bool,
    /// A thread's panic is already recorded, and the main thread may only pass it on.
    lost_a_thread: bool,
    undecided: Vec<handlers::Undecided>,
}

struct Thread {
    pid: pid_t,
    has_breakpoints: bool,
    stops_to_follow: u32,
    /// It prints the summary of a test run, or the error that `main` returned.
    sums_up: bool,
    /// Its latest panic, until the thread or the process ends.
    panic: Option<Snapshot>,
}

pub struct Tree<'a> {
    root: pid_t,
    processes: HashMap<pid_t, Process>,
    threads: HashMap<pid_t, Thread>,
    recorder: Recorder,
    taps: &'a Taps,
    rearm: Rearm<'a>,
    debugger: Debugger,
    /// By the text of the control groups.
    memory_kills: HashMap<String, MemoryKills>,
    /// The last failure by a signal. A wrapper that saw it raises the same one.
    last_signal: Option<(i32, Instant)>,
    /// A process that was killed, which is a failure if the command ends by saying so.
    killed: Option<Subject>,
    /// The last process that was let go of, whose end we will not see.
    let_go: Option<Subject>,
    root_stopped_itself: bool,
    pub limit: TimeLimit,
    /// Changes that were waited for, and not dealt with.
    unattended: Vec<(pid_t, i32)>,
}

impl<'a> Tree<'a> {
    pub fn new(
        subject: Subject,
        recorder: Recorder,
        limit: TimeLimit,
        taps: &'a Taps,
        rearm: Rearm<'a>,
    ) -> Self {
        let root = subject.pid as pid_t;
        let control_groups = MemoryKills::groups_of(root);
        Self {
            root,
            memory_kills: HashMap::from([(control_groups.clone(), MemoryKills::watch(&control_groups))]),
            processes: HashMap::from([(root, Process { subject, control_groups, ..Process::default() })]),
            threads: HashMap::new(),
            recorder,
            taps,
            rearm,
            debugger: Debugger::default(),
            last_signal: None,
            killed: None,
            let_go: None,
            root_stopped_itself: false,
            limit,
            unattended: Vec::new(),
        }
    }

    /// Deals with every change that is waiting, and returns the command's own.
    pub fn attend(&mut self, signals: &mut Signals) -> Option<Change> {
        let mut change = None;
        while let Some((tid, status)) =
            self.unattended.pop().or_else(|| next_change(-1, libc::WNOHANG | libc::WUNTRACED))
        {
            match ending_of(status) {
                Some(ending) => {
                    self.ended(tid, ending);
                    if tid == self.root {
                        return Some(Change::Ended(ending));
                    }
                }
                None => change = self.stopped(tid, libc::WSTOPSIG(status), status >> 16, signals).or(change),
            }
        }
        change
    }

    /// Stops a process for `gb snap`, which cannot trace it beside us.
    pub fn lend(&mut self, asker: pid_t, request: u64) {
        self.unattended = pause::lend(asker, request, |tid| self.threads.contains_key(&tid));
    }

    pub fn into_recorder(self) -> Recorder {
        self.recorder
    }

    pub fn idle(&mut self) {
        if let Some(root) = self.processes.get(&self.root) {
            self.recorder.crashed_processes(&root.subject, &mut self.taps.heard());
        }
    }

    fn stopped(&mut self, tid: pid_t, signal: i32, event: i32, signals: &mut Signals) -> Option<Change> {
        if tid == self.root && self.processes[&tid].subject.untraced_because.is_some() {
            return (signal != libc::SIGSTOP).then_some(Change::Stopped(signal));
        }
        self.meet(tid);
        let mut passed_on = 0;
        match event {
            libc::PTRACE_EVENT_EXEC if !self.loaded(tid) => return None,
            libc::PTRACE_EVENT_STOP if signal != libc::SIGTRAP => {
                ptrace::listen(tid);
                // Whoever stops the command alone may continue it alone, and then it needs its tracer awake.
                let is_mirrored = tid == self.root
                    && (signal != libc::SIGSTOP || std::mem::take(&mut self.root_stopped_itself));
                return is_mirrored.then_some(Change::Stopped(signal));
            }
            libc::PTRACE_EVENT_STOP if self.is_all_followed(tid) => _ = ptrace::undo_interruption(tid),
            // Its parent may be gone by the time that it first stops.
            libc::PTRACE_EVENT_FORK | libc::PTRACE_EVENT_VFORK => {
                self.inherit(ptrace::event_message(tid), self.threads[&tid].pid)
            }
            libc::PTRACE_EVENT_EXIT => _ = self.exiting(tid),
            0 if signal == ptrace::SYSCALL_STOP => _ = self.overhear(tid),
            0 => {
                passed_on = self.signalled(tid, signal, signals).unwrap_or(signal);
                // Untraced, a stop breaks a wait too. Go has a handler for the SIGURG that it floods us with.
                if ![libc::SIGSTOP, libc::SIGTSTP, libc::SIGTTIN, libc::SIGTTOU, libc::SIGCONT, libc::SIGURG]
                    .contains(&signal)
                {
                    ptrace::restart_wait(tid, false);
                }
            }
            _ => {}
        }
        let is_all_followed = self.is_all_followed(tid);
        let thread = self.threads.get_mut(&tid)?;
        let breakpoints = &self.processes.get(&thread.pid).map_or(&[][..], |process| &process.breakpoints);
        if !breakpoints.is_empty() && !std::mem::replace(&mut thread.has_breakpoints, true) {
            ptrace::set_breakpoints(tid, breakpoints.iter().map(|it| it.0));
        }
        thread.stops_to_follow = thread.stops_to_follow.saturating_sub(1);
        ptrace::resume(tid, passed_on, thread.stops_to_follow > 0 || is_all_followed);
        None
    }

    fn is_all_followed(&self, tid: pid_t) -> bool {
        self.threads
            .get(&tid)
            .and_then(|it| self.processes.get(&it.pid))
            .is_some_and(|it| !it.undecided.is_empty())
    }

    fn meet(&mut self, tid: pid_t) {
        if self.threads.contains_key(&tid) {
            return;
        }
        let id = |key| ptrace::status(tid, key).and_then(|id| id.parse().ok());
        // With one process in the tree, asking whether it has this thread is cheaper than reading a status.
        // SAFETY: signal 0 is not sent.
        let is_roots = unsafe { libc::syscall(libc::SYS_tgkill, self.root, tid, 0) } == 0;
        let pid = if is_roots { self.root } else { id("Tgid").unwrap_or(tid) };
        if !self.processes.contains_key(&pid) {
            self.inherit(pid, id("PPid").unwrap_or(self.root));
        }
        self.threads.insert(
            tid,
            Thread { pid, has_breakpoints: false, stops_to_follow: 0, sums_up: false, panic: None },
        );
    }

    fn inherit(&mut self, pid: pid_t, parent: pid_t) {
        let shared = |it: &Process| (it.subject.clone(), it.breakpoints.clone(), it.control_groups.clone());
        let (subject, breakpoints, control_groups) =
            self.processes.get(&parent).map(shared).unwrap_or_default();
        let subject = Subject { pid: pid as u32, is_root: false, ..subject };
        if Path::new(&format!("/proc/{pid}")).exists() {
            self.processes.entry(pid).or_insert(Process {
                subject,
                breakpoints,
                control_groups,
                ..Process::default()
            });
        }
    }

    /// A process has loaded a new program. Returns whether it is still traced.
    fn loaded(&mut self, pid: pid_t) -> bool {
        self.threads.retain(|_, thread| thread.pid != pid);
        let link = format!("/proc/{pid}/exe");
        let path = fs::read_link(&link).unwrap_or_default();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let program = Executable::read(Path::new(&link), &name);
        let is_privileged = executable::lost_privileges(pid);
        let words = fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default();
        let subject = Subject {
            pid: pid as u32,
            argv: String::from_utf8_lossy(&words).split_terminator('\0').map(str::to_owned).collect(),
            executable: Some(path.to_string_lossy().into_owned()),
            cwd: fs::read_link(format!("/proc/{pid}/cwd")).ok().map(|cwd| cwd.to_string_lossy().into_owned()),
            make: program.make,
            is_root: pid == self.root,
            untraced_because: is_privileged
                .then_some("it would lose its privileges under a tracer")
                .or(program.untraceable_because),
        };
        // A launcher may have moved it to a group with a limit of its own.
        let control_groups = MemoryKills::groups_of(pid);
        self.memory_kills
            .entry(control_groups.clone())
            .or_insert_with_key(|groups| MemoryKills::watch(groups));
        if let Some(cwd) = subject.cwd.as_ref().filter(|_| name == "go" && subject.make == Make::Go) {
            go_flags::add(pid, &subject.argv, Path::new(cwd));
        } else if !is_privileged {
            environment::rearm(pid, &name, self.rearm);
        }
        if let Some(reason) = subject.untraced_because {
            debug!("runner", "process {pid}, {name}, is let go of: {reason}");
            is_privileged.then(|| ptrace::execute_again(pid));
            ptrace::detach(pid, 0);
            let subject = Subject { make: Make::Unknown, ..subject };
            self.processes.remove(&pid);
            if subject.is_root {
                self.processes.insert(pid, Process { subject, control_groups, ..Process::default() });
            } else {
                self.judge_let_go(None);
                self.let_go = Some(subject);
            }
            return false;
        }
        ptrace::stop_at_exit(pid, program.sites.may_log_fatally && gb_core::settings::captures_swallowed());
        let entry =
            (!program.sites.places.is_empty()).then(|| ptrace::auxiliary(pid, libc::AT_ENTRY)).flatten();
        let breakpoints = entry
            .iter()
            .flat_map(|entry| {
                program.sites.places.iter().map(|(distance, site)| (entry.wrapping_add(*distance), *site))
            })
            .collect();
        self.processes.insert(pid, Process { subject, breakpoints, control_groups, ..Process::default() });
        self.meet(pid);
        true
    }

    /// Returns the signal to pass on, if it is not the one that came.
    fn signalled(&mut self, tid: pid_t, signal: i32, signals: &mut Signals) -> Option<i32> {
        // Go preempts with it, thousands of times a second.
        (signal != libc::SIGURG).then_some(())?;
        let about = ptrace::signal_info(tid)?;
        let thread = self.threads.get_mut(&tid)?;
        let process = self.processes.get_mut(&thread.pid)?;
        if signal == libc::SIGTRAP && about.si_code == HARDWARE_BREAKPOINT && thread.has_breakpoints {
            self.reached(tid);
            return Some(0);
        }
        let has = |key| {
            ptrace::status(tid, key)
                .and_then(|mask| u64::from_str_radix(&mask, 16).ok())
                .is_some_and(|mask| mask >> (signal - 1) & 1 == 1)
        };
        // A runtime that signals itself all the time must not pay for a look at the sender.
        let sender = signals::sender(&about);
        if sender != Some(thread.pid)
            && self.limit.holds(thread.pid, signal, sender, || has("SigCgt") || has("SigIgn"))
        {
            ptrace::undo_interruption(tid);
            return Some(0);
        }
        if thread.pid == self.root {
            self.root_stopped_itself |= signal == libc::SIGSTOP && signals::sender(&about) == Some(self.root);
            if signals.is_duplicate(&about) {
                return Some(0);
            }
        }
        if death::is_fault(signal) {
            // Runtimes handle faults all the time. One that gives up raises the signal again, unhandled.
            if has("SigCgt") {
                if process.subject.make == Make::Python {
                    thread.stops_to_follow = STOPS_FOLLOWED;
                    process.evidence.python_stack.clear();
                }
            } else if !has("SigIgn") {
                process.evidence.fault = self.debugger.snapshot(thread.pid, tid, Some(&about));
            }
        }
        None
    }

    fn ended(&mut self, tid: pid_t, ending: Ending) {
        self.settle(tid);
        self.decide(tid, None, |_| true);
        let thread = self.threads.remove(&tid);
        let pid = thread.as_ref().map_or(tid, |thread| thread.pid);
        let Some(process) = self.processes.get_mut(&pid) else { return };
        match thread.and_then(|thread| thread.panic) {
            // A thread that the end of its process takes with it has that process's status.
            Some(panic) if tid != pid && ending == Ending::Exited(0) && panic.is_caught == Some(false) => {
                process.lost_a_thread = true;
                self.recorder.thread_panicked(&process.subject, panic, &mut self.taps.heard());
            }
            Some(panic) => process.evidence.keep_panic(panic),
            None => {}
        }
        if tid == pid
            && let Some(process) = self.processes.remove(&pid)
        {
            self.judge(process, ending);
        }
    }

    fn judge(
        &mut self,
        Process { subject, mut evidence, lost_a_thread, control_groups, .. }: Process,
        ending: Ending,
    ) {
        if subject.is_root {
            self.recorder.crashed_processes(&subject, &mut self.taps.heard());
            self.judge_let_go(Some(ending));
            if let Some(killed) = self.killed.take().filter(|_| ending == Ending::Exited(128 + SIGKILL)) {
                self.recorder.judge(
                    &Subject { is_root: true, ..killed },
                    Ending::Signalled(SIGKILL),
                    Evidence::default(),
                    &mut self.taps.heard(),
                );
            }
        }
        let passes_on_a_thread = lost_a_thread && evidence.panics.last().is_none_or(Snapshot::only_passes_on);
        let repeats_a_child = |(signal, when): (i32, Instant)| {
            ending == Ending::Signalled(signal)
                && when.elapsed() < Duration::from_secs(1)
                && evidence.fault.as_ref().is_some_and(|it| it.was_raised_by_wrapper())
        };
        if ending == Ending::Exited(0)
            || (ending == Ending::Signalled(SIGKILL) && self.limit.has_ended(subject.pid as pid_t))
            || (passes_on_a_thread && evidence.fault.is_none())
            || self.last_signal.is_some_and(repeats_a_child)
        {
            return;
        }
        if ending == Ending::Signalled(SIGKILL) {
            evidence.was_out_of_memory =
                self.memory_kills.get_mut(&control_groups).is_some_and(MemoryKills::claim);
            self.killed = (!evidence.was_out_of_memory).then(|| subject.clone());
        }
        match (self.recorder.judge(&subject, ending, evidence, &mut self.taps.heard()), ending) {
            (true, Ending::Signalled(signal)) => self.last_signal = Some((signal, Instant::now())),
            (true, _) => {}
            (false, _) => {
                debug!("runner", "process {} ended ({ending:?}) with no fault, panic or report", subject.pid)
            }
        }
    }

    /// Only its report tells how a process that we let go of ended.
    fn judge_let_go(&mut self, commands_ending: Option<Ending>) {
        if let Some(subject) = self.let_go.take() {
            let is_sanitized = subject.untraced_because.is_some_and(|reason| reason.contains("sanitizer"));
            let ending = if is_sanitized {
                Some(Ending::Exited(1))
            } else {
                commands_ending.filter(|it| matches!(it, Ending::Exited(_)))
            };
            ending.map(|ending| {
                self.recorder.judge(&subject, ending, Evidence::default(), &mut self.taps.heard())
            });
        }
    }

    /// Lets go of whatever outlives the command. A breakpoint left behind would kill it.
    pub fn release(&mut self) {
        for (tid, _) in self.threads.drain().filter(|(tid, _)| ptrace::interrupt(*tid)) {
            // A thread in an endless system call of the kind that cannot be interrupted never stops.
            let waits = std::iter::repeat_with(|| {
                next_change(tid, libc::WNOHANG).ok_or_else(|| std::thread::sleep(Duration::from_micros(100)))
            });
            let status = waits.take(500).flatten().next().map_or(0, |(_, status)| status);
            let signal = Some(libc::WSTOPSIG(status))
                .filter(|signal| status >> 16 == 0 && signal & 0x7f != libc::SIGTRAP);
            ptrace::set_breakpoints(tid, []);
            ptrace::restart_wait(tid, true);
            ptrace::detach(tid, signal.unwrap_or(0));
        }
    }
}
