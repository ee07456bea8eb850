//! Reads a stopped thread through DWARF: its frames, and their values.

mod binary;
mod faults;
mod globals;
mod go_panic;
mod go_table;
mod library_types;
mod memory;
mod names;
mod split;
mod types;
mod unwind;
mod values;
mod variables;

use gb_core::Capture;
use gb_core::record::{Failure, Frame};
use libc::pid_t;

pub use binary::{Binaries, Binary, Layout, map};
pub use faults::import_faults;
pub use go_table::GoTable;
pub use memory::Memory;
pub use unwind::{PROGRAM_COUNTER, Registers, StackFrame, stack};
pub use variables::{Scope, frames_at};

use crate::death::{self, Catcher, Snapshot};
use crate::linux::ptrace;
use crate::snap::{Scene, go};
use values::Values;

/// The frames through which a runtime gets from a failure to its end.
const MACHINERY: &[&str] = &[
    "std::panicking",
    "core::panicking",
    "__rustc::",
    "rust_begin_unwind",
    "std::sys::backtrace",
    "runtime.fatal",
    "runtime.gopanic",
    "runtime.throw",
    "runtime.panic",
    "runtime.sigpanic",
    "runtime.goPanic",
    "testing.(*common).",
    "testing::internal::AssertHelper",
];
const GO_HAS_NO_DEBUG_DATA: &str =
    "it was linked without debug data; leave out -ldflags='-s -w', and add -gcflags='all=-N -l'";
pub const STACK_POINTER: usize = 7;
/// How near the stack pointer a fault must be to be the end of the stack.
const STACK_REACH: u64 = 64 << 10;

#[derive(Default)]
pub struct Debugger {
    binaries: Binaries,
}

impl Debugger {
    /// Damaged debug data costs the snapshot, and nothing else.
    pub fn snapshot(&mut self, pid: pid_t, tid: pid_t, signal: Option<&libc::siginfo_t>) -> Option<Snapshot> {
        gb_core::guarded(|| self.read(pid, tid, signal))
    }

    /// The names of the innermost functions, in a fraction of a snapshot's time.
    pub fn functions(&mut self, tid: pid_t, most: usize) -> Vec<String> {
        let name = |frame: &StackFrame| {
            frame.binary.and_then(|(it, bias)| it.function_at(frame.address.wrapping_sub(bias)))
        };
        gb_core::guarded(|| Some(self.stack(tid)?.1.iter().take(most).filter_map(name).collect()))
            .unwrap_or_default()
    }

    /// For a thread that is entering `runtime.gopanic` with this interface value.
    pub fn go_panic_message(&mut self, tid: pid_t, value: (u64, u64)) -> Option<String> {
        gb_core::guarded(|| {
            let (memory, stack) = self.stack(tid)?;
            let (binary, bias) = stack.first()?.binary?;
            go_panic::message(&memory, binary.go.as_ref()?.types.wrapping_add(bias), value)
        })
    }

    /// For a Go program whose runtime has found them all asleep.
    pub fn goroutines(&mut self, tid: pid_t) -> Option<Scene> {
        gb_core::guarded(|| {
            let (memory, layout) = (Memory::of(tid)?, Layout::of(tid)?);
            let runtime = go::Runtime::find(tid, &layout, &mut self.binaries)?;
            Some(runtime.goroutines(&memory, &layout, &mut self.binaries, &[], &mut Capture::begin()?))
        })
    }

    fn stack(&mut self, tid: pid_t) -> Option<(Memory, Vec<StackFrame>)> {
        let memory = Memory::of(tid)?;
        let registers = ptrace::registers(tid)?.for_dwarf();
        let stack = stack(registers.map(Some), true, &memory, &Layout::of(tid)?, &mut self.binaries);
        Some((memory, stack))
    }

    fn read(&mut self, pid: pid_t, tid: pid_t, signal: Option<&libc::siginfo_t>) -> Option<Snapshot> {
        let mut capture = Capture::begin()?;
        let (memory, mut stack) = self.stack(tid)?;
        // What lies above a signal's handler is the fault, and the handler only passed it on.
        let interrupted =
            stack.iter().rposition(|frame| frame.was_interrupted).filter(|_| signal.is_some()).unwrap_or(0);
        stack.drain(..interrupted);
        let mut frames: Vec<(Frame, Option<Scope>)> = stack.iter().flat_map(variables::frames_at).collect();
        let (is_caught, caught_by) = (is_caught(&frames), catcher(&frames));
        let is_machinery = |frame: &Frame| {
            frame.function.as_ref().is_some_and(|name| MACHINERY.iter().any(|it| name.starts_with(it)))
        };
        let first_own = frames.iter().position(|(frame, _)| !frame.is_library).unwrap_or(frames.len());
        frames.drain(
            ..frames[..first_own]
                .iter()
                .rposition(|(frame, _)| is_machinery(frame))
                .map_or(0, |last| last + 1),
        );

        let stack_pointer = stack.first().and_then(|frame| frame.registers[STACK_POINTER]).unwrap_or(0);
        // Rust's handler turns an overflow into an abort, and then only the depth tells.
        let has_overflowed = (interrupted > 0 && stack.len() + interrupted >= unwind::DEEPEST)
            || signal.filter(|it| it.si_signo == libc::SIGSEGV).and_then(fault_address).is_some_and(
                |address| {
                    (stack_pointer.saturating_sub(STACK_REACH)
                        ..stack.first().and_then(|frame| frame.base).unwrap_or(0))
                        .contains(&address)
                },
            );
        if let Some((_, scope)) = frames.first_mut().filter(|_| has_overflowed) {
            // It had no room to store its arguments.
            *scope = None;
        }
        frames.reverse();
        let mut snapshot = Snapshot { is_caught, caught_by, ..Snapshot::default() };
        snapshot.values_missing = caveat(&frames).filter(|_| !has_overflowed).map(str::to_owned);
        snapshot.failure = with_values(&mut capture, &memory, frames);
        snapshot.thread = if tid == pid { Some("main".to_owned()) } else { ptrace::status(tid, "Name") };
        snapshot.detail = if has_overflowed {
            Some("stack overflow".to_owned())
        } else {
            signal.and_then(|it| describe(it.si_signo, it.si_code, fault_address(it)?))
        };
        Some(snapshot)
    }
}

/// Why the project's innermost frame has no values, where its language says. Frames are outermost first.
pub fn caveat(frames: &[(Frame, Option<Scope>)]) -> Option<&'static str> {
    match frames.iter().rfind(|(frame, _)| !frame.is_library)? {
        (_, Some(scope)) => scope.caveat(),
        (frame, None) => (death::language_of(frame) == Some("go")).then_some(GO_HAS_NO_DEBUG_DATA),
    }
}

/// Frames are outermost first.
pub fn with_values(capture: &mut Capture, memory: &Memory, frames: Vec<(Frame, Option<Scope>)>) -> Failure {
    let go_types = frames.iter().find_map(|(_, scope)| scope.as_ref()?.go_types());
    let (mut values, mut failure) = (Values { memory, go_types }, Failure::default());
    let scopes =
        capture.read_stack(&mut values, &mut failure, frames, |_, scope| scope.as_ref()?.variables(memory));
    let innermost = failure.frames.iter_mut().zip(scopes).rfind(|(frame, _)| !frame.is_library);
    if let Some((frame, Some(scope))) = innermost {
        let outer = scope.globals(&capture.names_at(frame), memory);
        capture.read_line(&mut values, frame, None, &scope.variables(memory).unwrap_or_default(), outer);
    }
    failure
}

#[allow(unsafe_code)]
fn fault_address(about: &libc::siginfo_t) -> Option<u64> {
    // SAFETY: for a fault that the kernel raised, the address is the field that it filled in.
    (about.si_code > 0).then(|| unsafe { about.si_addr() } as u64)
}

fn describe(signal: i32, code: i32, address: u64) -> Option<String> {
    Some(match (signal, code) {
        (libc::SIGSEGV, libc::SI_KERNEL) => "segmentation fault: an address that cannot exist".to_owned(),
        (libc::SIGSEGV, 1) if address < 4096 => {
            format!("segmentation fault: null pointer dereference, at {address:#x}")
        }
        (libc::SIGSEGV, 1) => format!("segmentation fault: nothing is mapped at {address:#x}"),
        (libc::SIGSEGV, 2) => format!("segmentation fault: the access to {address:#x} is not permitted"),
        (libc::SIGBUS, 1..) => format!("bus error at {address:#x}"),
        (libc::SIGFPE, 1) => "integer division by zero, or its overflow".to_owned(),
        _ => return None,
    })
}

/// Whether the nearest `catch_unwind` is someone's own, and not the one at the root of every Rust thread.
fn is_caught(frames: &[(Frame, Option<Scope>)]) -> Option<bool> {
    let names = || frames.iter().map(|(frame, _)| (frame.function.as_deref().unwrap_or_default(), frame));
    // Without debug data an inlined catch cannot be seen.
    frames.iter().any(|(frame, _)| !frame.is_library).then_some(())?;
    let catch =
        names().position(|(name, _)| name.contains("catch_unwind") || name.contains("panicking::try"))?;
    let is_std = |(name, frame): (&str, &Frame)| {
        !name.starts_with("test::")
            && frame.is_library
            && !frame.file.as_ref().is_some_and(|file| file.contains("/.cargo/"))
    };
    Some(!names().skip(catch).all(is_std))
}

/// The library that will catch a Rust panic, unless the program's own code comes first.
fn catcher(frames: &[(Frame, Option<Scope>)]) -> Option<Catcher> {
    let mut is_past_a_catch = false;
    for (frame, _) in frames {
        let name = frame.function.as_deref().unwrap_or_default().trim_start_matches('<');
        match name {
            _ if name.starts_with("test::") => return Some(Catcher::Test),
            _ if name.starts_with("tokio::runtime::task::")
                || name.starts_with("tower_http::catch_panic") =>
            {
                return Some(Catcher::Task);
            }
            _ if is_past_a_catch && !frame.is_library => return None,
            _ => is_past_a_catch |= name.contains("catch_unwind"),
        }
    }
    None
}
