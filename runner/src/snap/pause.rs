//! One instant of a running process, for a pause that does not grow with the time that reading it takes.
//!
//! It is read as it runs. Then it is stopped, and the pages that were used are read again. If gb is killed
//! meanwhile, the kernel lets its threads go.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, PipeReader, Write};
use std::os::fd::AsRawFd;
use std::time::{Duration, Instant};

use gb_core::debug;
use libc::pid_t;

use super::process::{self, Process, Task};
use super::waits;
use crate::debug::{PROGRAM_COUNTER, Registers, STACK_POINTER};
use crate::linux::{launch, ptrace, signals};

const ROUNDS: usize = 3;
const LONGEST_COPY: Duration = Duration::from_millis(20);
/// A reading that takes less than this is made again during the pause.
const QUICK: Duration = Duration::from_millis(8);
/// A thread that waits for a disk stops only afterwards.
const PATIENCE: Duration = Duration::from_millis(15);
/// The runner lets the threads go after this, whatever has become of the one who asked.
const LONGEST_LOAN: Duration = Duration::from_millis(40);
const ANSWER_PATIENCE: Duration = Duration::from_secs(1);
const STACK_COPIED: usize = 16 << 10;

/// Whether a thread is stopped even in a call that would then fail, or start its timeout anew.
#[derive(Clone, Copy, PartialEq)]
pub enum Stops {
    All,
    /// The runtime's stacks can be read without the registers.
    Gently,
}

/// The registers of each thread that was stopped.
type Stopped = BTreeMap<pid_t, [u64; 17]>;

#[derive(Clone, PartialEq)]
pub struct Moment {
    pub tasks: Vec<Task>,
    stopped: Stopped,
}

impl Moment {
    /// Of a thread that was not stopped, the kernel tells only two.
    pub fn registers(&self, task: &Task) -> Option<Registers> {
        self.stopped.get(&task.tid).map(|all| all.map(Some)).or_else(|| {
            let (call, mut known) = (task.call.as_ref()?, [None; 17]);
            (known[STACK_POINTER], known[PROGRAM_COUNTER]) = (Some(call.stack_pointer), Some(call.counter));
            Some(known)
        })
    }
}

/// Threads stay stopped until it is dropped.
struct Pause {
    moment: Moment,
    began: Instant,
    ours: Vec<(pid_t, i32)>,
    _loan: Option<BufReader<PipeReader>>,
}

/// What `read` finds in the process at one instant.
pub fn at_one_instant<T>(process: &Process, stops: Stops, mut read: impl FnMut(&Moment) -> T) -> T {
    let memory = &process.memory;
    let mut moment = match stops {
        Stops::All => Pause::begin(process, stops).moment.clone(),
        Stops::Gently => Moment { tasks: process::tasks(process.pid), stopped: BTreeMap::new() },
    };
    let mut began = Instant::now();
    let mut found = read(&moment);
    for round in 1..=ROUNDS {
        let took = began.elapsed();
        let pause = Pause::begin(process, stops);
        let has_changed = memory.refresh(pause.began + LONGEST_COPY);
        let is_asleep = |it: &Moment| it.tasks.iter().all(|task| task.call.is_some());
        let places = |it: &Moment| {
            Vec::from_iter(it.tasks.iter().map(|task| task.call.as_ref().map(|call| call.stack_pointer)))
        };
        if !has_changed && is_asleep(&moment) && places(&moment) == places(&pause.moment) {
            break;
        }
        moment = pause.moment.clone();
        if took < QUICK {
            return read(&moment);
        }
        let stacks = moment
            .tasks
            .iter()
            .filter(|task| task.call.is_none())
            .filter_map(|task| moment.stopped.get(&task.tid));
        stacks.for_each(|registers| _ = memory.at_most(registers[STACK_POINTER], STACK_COPIED));
        drop(pause);
        (round == ROUNDS).then(|| memory.freeze());
        let pages = memory.page_count();
        began = Instant::now();
        found = read(&moment);
        if memory.page_count() == pages {
            break;
        }
    }
    found
}

impl Pause {
    fn begin(process: &Process, stops: Stops) -> Self {
        let (tasks, began) = (process::tasks(process.pid), Instant::now());
        let tracer =
            ptrace::status(process.pid, "TracerPid").and_then(|id| id.parse().ok()).filter(|id| *id != 0);
        let (mut ours, mut loan, mut stopped) = (Vec::new(), None, BTreeMap::new());
        match tracer {
            Some(tracer) if tracer as u32 == std::process::id() && process.may_attach => {}
            Some(tracer) => {
                (loan, stopped) = borrow(tracer, process.pid, stops)
                    .map(|(pipe, all)| (Some(pipe), all))
                    .unwrap_or_default()
            }
            None if process.may_attach => {
                ours = stop(wanted(&tasks, stops).filter(|tid| ptrace::attach(*tid)));
                stopped = registers_of(&ours);
            }
            None => {}
        }
        Self { moment: Moment { tasks, stopped }, began, ours, _loan: loan }
    }
}

impl Drop for Pause {
    fn drop(&mut self) {
        for (tid, status) in &self.ours {
            // A signal that came first is still the thread's.
            ptrace::detach(*tid, if status >> 16 == 0 { libc::WSTOPSIG(*status) } else { 0 });
        }
        debug!(
            "snap",
            "{} threads were paused for {} µs",
            self.moment.stopped.len(),
            self.began.elapsed().as_micros()
        );
    }
}

fn wanted(tasks: &[Task], stops: Stops) -> impl Iterator<Item = pid_t> {
    tasks
        .iter()
        .filter(move |task| stops == Stops::All || task.call.as_ref().is_none_or(waits::resumes))
        .map(|it| it.tid)
}

/// Stops threads that we trace, and gives the status of each that has stopped or ended.
fn stop(threads: impl Iterator<Item = pid_t>) -> Vec<(pid_t, i32)> {
    let mut awaited = Vec::from_iter(threads.filter(|tid| ptrace::interrupt(*tid)));
    let (mut changes, deadline) = (Vec::new(), Instant::now() + PATIENCE);
    while !awaited.is_empty() && Instant::now() < deadline {
        awaited.retain(|tid| {
            launch::next_change(*tid, libc::WNOHANG).map(|change| changes.push(change)).is_none()
        });
        std::thread::yield_now();
    }
    changes.iter().for_each(|(tid, _)| _ = ptrace::undo_interruption(*tid));
    changes
}

fn registers_of(stopped: &[(pid_t, i32)]) -> Stopped {
    stopped.iter().filter_map(|(tid, _)| Some((*tid, ptrace::registers(*tid)?.for_dwarf()))).collect()
}

/// A process has one tracer. If that is `gb-run`, it stops the threads for us until the pipe is closed.
fn borrow(tracer: pid_t, pid: pid_t, stops: Stops) -> Option<(BufReader<PipeReader>, Stopped)> {
    ["gb-run", "gb"].contains(&process::name_of(tracer).as_str()).then_some(())?;
    let (reader, writer) = io::pipe().ok()?;
    signals::ask(
        tracer,
        u64::from(stops == Stops::All) << 47 | (writer.as_raw_fd() as u64) << 32 | pid as u64,
    )?;
    signals::is_ready(reader.as_raw_fd(), libc::POLLIN, ANSWER_PATIENCE).then_some(())?;
    drop(writer);
    let (mut reader, mut line) = (BufReader::new(reader), String::new());
    reader.read_line(&mut line).ok()?;
    Some((reader, serde_json::from_str(&line).ok()?))
}

/// The runner's side of [`borrow`]. It gives the changes that the runner has yet to deal with.
pub fn lend(asker: pid_t, request: u64, is_traced: impl Fn(pid_t) -> bool) -> Vec<(pid_t, i32)> {
    let stops = if request >> 47 == 1 { Stops::All } else { Stops::Gently };
    let path = format!("/proc/{asker}/fd/{}", request >> 32 & 0x7fff);
    let is_a_pipe = std::fs::read_link(&path).is_ok_and(|it| it.to_string_lossy().starts_with("pipe:"));
    let Some(mut pipe) = is_a_pipe.then(|| File::options().write(true).open(path).ok()).flatten() else {
        return Vec::new();
    };
    let changes = stop(wanted(&process::tasks(request as pid_t), stops).filter(|tid| is_traced(*tid)));
    let answer = serde_json::to_string(&registers_of(&changes)).unwrap_or_default() + "\n";
    if pipe.write_all(answer.as_bytes()).is_ok() {
        signals::is_ready(pipe.as_raw_fd(), 0, LONGEST_LOAN);
    }
    changes
}
