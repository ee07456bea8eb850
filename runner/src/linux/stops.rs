//! What is read of a thread that has stopped at a [`Site`], or at its exit.

use std::path::Path;

use gb_core::record::Frame;
use gb_core::settings::Limits;
use libc::pid_t;

use super::ptrace;
use super::sites::Site;
use crate::death::{Catcher, Snapshot};
use crate::debug::{Debugger, Memory};
use crate::snap;

/// Registers, as DWARF numbers them.
const RAX: usize = 0;
const RCX: usize = 2;
const RBX: usize = 3;
const RSI: usize = 4;
const R8: usize = 8;
/// GoogleTest's `kNonFatalFailure` and `kFatalFailure`.
const FAILED: [u32; 2] = [1, 2];

fn names(snapshot: &Snapshot) -> impl Iterator<Item = &str> {
    snapshot.failure.frames.iter().filter_map(|frame| frame.function.as_deref())
}

/// `None` if the thread is there for something that is no failure.
pub fn read(debugger: &mut Debugger, pid: pid_t, tid: pid_t, site: Site) -> Option<Snapshot> {
    let (registers, memory) = (ptrace::registers(tid)?.for_dwarf(), Memory::of(tid)?);
    let said =
        |address, length| memory.text(address, length, Limits::MESSAGE_READ).map(|it| it.trim().to_owned());
    match site {
        Site::Panic => {
            let snapshot = debugger.snapshot(pid, tid, None)?;
            // Go has found a deadlock, or a test's time is up. The thread that says so is not the one at fault.
            let is_a_hang = names(&snapshot)
                .any(|name| name == "runtime.checkdead" || name.starts_with("testing.(*M).startAlarm"));
            let Some(scene) = is_a_hang.then(|| debugger.goroutines(tid)).flatten() else {
                return Some(snapshot);
            };
            let (failure, values_missing) = (snap::chief(&scene.threads), scene.values_missing);
            Some(Snapshot {
                failure,
                values_missing,
                threads: (scene.threads, scene.threads_trimmed),
                ..snapshot
            })
        }
        Site::GoTestLog => {
            let is_a_failure = |name: &String| {
                ["testing.(*common).Error", "testing.(*common).Fatal"].iter().any(|it| name.starts_with(it))
            };
            debugger.functions(tid, 3).iter().any(is_a_failure).then_some(())?;
            Some(Snapshot {
                detail: said(registers[RBX], registers[RCX]),
                ..debugger.snapshot(pid, tid, None)?
            })
        }
        Site::GoServerPanic => {
            let is_serving =
                |name: &String| name == "net/http.(*conn).serve" || name.ends_with("serverConn).runHandler");
            let functions = debugger.functions(tid, usize::MAX);
            functions.iter().any(is_serving).then_some(())?;
            let snapshot = debugger.snapshot(pid, tid, None)?;
            let is_a_fault = functions.get(1).is_some_and(|caller| caller.starts_with("runtime."));
            let is_the_projects =
                is_a_fault || snapshot.failure.frames.last().is_some_and(|it| !it.is_library);
            let goroutine = ptrace::registers(tid)?.goroutine();
            Some(Snapshot {
                detail: debugger.go_panic_message(tid, (registers[RAX], registers[RBX])),
                caught_by: Some(Catcher::Server { goroutine, is_the_projects }),
                ..snapshot
            })
        }
        Site::GoogleTestResult => {
            FAILED.contains(&(registers[RSI] as u32)).then_some(())?;
            // As libstdc++ lays a string out.
            let detail = memory
                .word(registers[R8])
                .zip(memory.word(registers[R8] + 8))
                .and_then(|(at, length)| said(at, length));
            Some(Snapshot { detail, ..debugger.snapshot(pid, tid, None)? })
        }
        Site::RustTestsEnd | Site::RustMainFailed => None,
    }
}

/// A Go thread is ending its process with a failing status. Is it in a logger's `Fatal` that the project called?
pub fn fatal_log(debugger: &mut Debugger, pid: pid_t, tid: pid_t) -> Option<Snapshot> {
    let snapshot = debugger.snapshot(pid, tid, None)?;
    // An installed tool has no sources here, and ends so at any wrong argument.
    let is_own = |frame: &Frame| {
        !frame.is_library
            && frame.file.as_ref().map(Path::new).is_some_and(|it| it.is_absolute() && it.is_file())
    };
    let is_fatal = names(&snapshot).any(|name| name.contains(".Fatal") && !name.starts_with("testing."));
    (is_fatal && snapshot.failure.frames.iter().any(is_own)).then_some(snapshot)
}
