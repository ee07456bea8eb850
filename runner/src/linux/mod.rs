//! The runner on Linux: the command's parent, and the tracer of its whole tree.

#![allow(unsafe_code)]

mod environment;
mod executable;
mod go_flags;
pub(crate) mod launch;
mod memory_kills;
pub(crate) mod ptrace;
pub(crate) mod signals;
mod sites;
mod stops;
mod tap;
mod time_limit;
mod tree;

use std::ffi::OsString;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use gb_core::debug;

use crate::death::{Ending, Recorder, Subject};
pub use crate::debug::import_faults;
pub use crate::snap::{family, snap};
use crate::{Rearm, Variables};
use executable::Executable;
use signals::Signals;
use tap::Taps;
use time_limit::TimeLimit;
use tree::{Change, Tree};

pub fn run(
    argv: &[OsString],
    variables: &Variables,
    rearm: Rearm,
    recorder: Recorder,
    timeout: Option<Duration>,
) -> ! {
    if gb_core::settings::switch("GB_DISABLE") && timeout.is_none() {
        launch::execute(argv, &Vec::new());
    }
    let command = Executable::of_command(&argv[0]);
    let refusal = match gb_core::settings::choice("GB_LOCALS") {
        Some(false) => Some("GB_LOCALS=0 turns tracing off"),
        _ => (!cfg!(target_arch = "x86_64"))
            .then_some("tracing is built for x86-64 only")
            .or_else(ptrace::refusal),
    };
    let mut taps = Taps::open(
        refusal.is_some() || command.tells_only_by_stderr,
        command.is_beam,
        Arc::new(Mutex::default()),
    );
    let mut signals = Signals::take_over();
    let (pid, refusal) = launch::start(argv, variables, &mut taps, &signals, refusal);
    taps.start(pid);
    match refusal {
        Some(reason) => debug!("runner", "the command is process {pid}, and is not traced: {reason}"),
        None => debug!("runner", "the command is process {pid}, and is traced"),
    }
    let root = Subject { untraced_because: refusal, ..Subject::root(pid as u32, argv) };
    let mut tree = Tree::new(root, recorder.clone(), TimeLimit::new(pid, recorder, timeout), &taps, rearm);
    // A runner that fails must not take the program with it, nor say so on the program's stderr.
    let ending = gb_core::guarded(|| {
        loop {
            tree.limit.look();
            let patience = [
                tree.limit.patience(),
                tree.stop_awaiting(),
                command.is_beam.then_some(Duration::from_secs(1)),
            ];
            let signal = signals.next(patience.into_iter().flatten().min());
            signals.request().inspect(|(asker, request)| tree.lend(*asker, *request));
            match signal.map(|signal| signals.request().map_or(signal, |_| libc::SIGCHLD)) {
                Some(libc::SIGCHLD) => match tree.attend(&mut signals) {
                    Some(Change::Ended(ending)) => break Some(ending),
                    Some(Change::Stopped(signal)) => signals::stop_like(signal),
                    None => {}
                },
                Some(signal)
                    if signals.sender().is_some()
                        && tree.limit.holds(pid, signal, signals.sender(), || true) => {}
                Some(signal) => {
                    taps.copy_size();
                    signals.forward(signal, pid);
                }
                None => tree.idle(),
            }
        }
    });
    tree.release();
    tree.limit.finish();
    tree.limit.outlast();
    let has_timed_out = tree.limit.has_struck();
    let recorder = tree.into_recorder();
    let ending = ending.unwrap_or_else(|| launch::wait(pid));
    let ending = if has_timed_out { Ending::Exited(crate::TIMED_OUT) } else { ending };
    taps.finish();
    recorder.own_up_to_a_miss(ending);
    signals::end_like(ending)
}
