//! Goroutines, from the list that Go's runtime keeps. It is found without symbols too.

use std::collections::HashMap;

use gb_core::Capture;
use object::{Object, ObjectSection};

use super::Scene;
use super::fold::{Strand, fold};
use super::pause::{Stops, at_one_instant};
use super::process::Process;
use crate::debug::{
    self, Binaries, Binary, Layout, Memory, PROGRAM_COUNTER, Registers, STACK_POINTER, StackFrame,
};

const MOST_GOROUTINES: u64 = 200_000;
const LARGEST_SEARCH: usize = 8 << 20;
/// In a `g`: where it left off, and a pointer to itself.
const SAVED: u64 = 56;
const ITSELF: u64 = 72;
const RUNNABLE: u64 = 1;
const RUNNING: u64 = 2;
const IN_A_CALL: u64 = 3;
const WAITING: u64 = 4;
const PREEMPTED: u64 = 9;
/// The start of a function's name, and what a goroutine below it waits on. The outermost decides.
const WAITS: [(&str, &str); 11] = [
    ("sync.(*Mutex).", "a mutex"),
    ("sync.(*RWMutex).", "a read-write mutex"),
    ("sync.(*WaitGroup).", "a WaitGroup"),
    ("sync.(*Cond).", "a condition"),
    ("runtime.chanrecv", "a receive from a channel"),
    ("runtime.chansend", "a send on a channel"),
    ("runtime.selectgo", "a select"),
    ("runtime.block", "an empty select"),
    ("time.Sleep", "a timer"),
    ("internal/poll.(*FD).Accept", "a client"),
    ("internal/poll.", "input or output"),
];

/// The offsets in a `g` that have moved.
#[derive(Clone, Copy)]
struct Offsets {
    /// The stack pointer at a system call, with the program counter after it.
    call: u64,
    /// Its id comes eight bytes later.
    status: u64,
}

pub struct Runtime {
    version: String,
    offsets: Offsets,
    /// The address of `allgs`.
    list: u64,
}

impl Runtime {
    pub fn find(tid: libc::pid_t, layout: &Layout, binaries: &mut Binaries) -> Option<Self> {
        let (binary, bias) = binaries.at(layout, crate::linux::ptrace::auxiliary(tid, libc::AT_ENTRY)?)?;
        binary.go.as_ref()?;
        let (length, text) =
            binary.file.section_by_name(".go.buildinfo")?.data().ok()?.get(32..)?.split_first()?;
        let version = String::from_utf8_lossy(text.get(..usize::from(*length))?).into_owned();
        let minor: u32 =
            version.split_once("go1.")?.1.split(|it: char| !it.is_ascii_digit()).next()?.parse().ok()?;
        let offsets = match minor {
            ..23 => Offsets { call: 112, status: 144 },
            23 | 24 => Offsets { call: 112, status: 152 },
            25.. => Offsets { call: 104, status: 144 },
        };
        Some(Self { version, offsets, list: list(&Memory::of(tid)?, binary, bias, offsets)? })
    }

    /// `threads` are the registers of those that may be running a goroutine.
    pub fn goroutines(
        &self,
        memory: &Memory,
        layout: &Layout,
        binaries: &mut Binaries,
        threads: &[Registers],
        capture: &mut Capture,
    ) -> Scene {
        let (start, count) = memory.word(self.list).zip(memory.word(self.list + 8)).unwrap_or_default();
        let (mut strands, mut places) = (Vec::<Strand<_>>::new(), HashMap::new());
        for goroutine in (0..count.min(MOST_GOROUTINES)).map_while(|index| memory.word(start + index * 8)) {
            let Some((id, status, stack)) = self.stack(goroutine, memory, layout, binaries, threads) else {
                continue;
            };
            let name = format!("goroutine {id}");
            let place = Vec::from_iter(stack.iter().map(|frame| frame.address));
            let position = *places.entry(place).or_insert(strands.len());
            if let Some(first) = strands.get_mut(position) {
                first.alike.push(name);
                continue;
            }
            let mut frames = Vec::from_iter(stack.iter().flat_map(debug::frames_at));
            // It may have been stopped before it had stored its arguments.
            if let Some((_, scope)) = frames
                .iter_mut()
                .find(|(frame, _)| !frame.is_library)
                .filter(|_| status != WAITING && status != IN_A_CALL)
            {
                *scope = scope.take().filter(debug::Scope::has_stored_its_arguments);
            }
            let below = frames.iter().map(|(frame, _)| frame).take_while(|frame| frame.is_library);
            let known = below.filter_map(|frame| {
                WAITS
                    .iter()
                    .find(|(start, _)| frame.function.as_ref().is_some_and(|it| it.starts_with(start)))
            });
            let waits_on = match status {
                WAITING => Some(known.last().map_or("the runtime", |it| it.1).to_owned()),
                IN_A_CALL => Some("a system call, or C code".to_owned()),
                _ => None,
            };
            frames.reverse();
            strands.push(Strand::new(id, name, waits_on, frames));
        }
        let is_the_runtimes = |it: &Strand<_>| {
            let names = it.frames.iter().filter_map(|(frame, _)| frame.function.as_deref());
            !it.frames.is_empty() && { names }
                .all(|name| name.starts_with("runtime.") || name.starts_with("unique."))
        };
        strands.retain(|strand| !is_the_runtimes(strand));
        let caveat = strands.iter().find_map(|strand| debug::caveat(&strand.frames));
        let scene = fold(strands, capture, |capture, frames| debug::with_values(capture, memory, frames));
        Scene {
            language: "go",
            runtime: self.version.clone(),
            values_missing: caveat.map(str::to_owned),
            ..scene
        }
    }

    /// Its id, its status and its frames. `None` if it has ended.
    fn stack(
        &self,
        goroutine: u64,
        memory: &Memory,
        layout: &Layout,
        binaries: &mut Binaries,
        threads: &[Registers],
    ) -> Option<(u64, u64, Vec<StackFrame>)> {
        let field = |offset| memory.word(goroutine + offset);
        // The collector sets a high bit while it scans a stack.
        let status = field(self.offsets.status)? & 0xff;
        let saved = |offset| {
            let mut registers = [None; 17];
            (registers[STACK_POINTER], registers[PROGRAM_COUNTER]) = (field(offset), field(offset + 8));
            (registers, false)
        };
        let own_stack = field(0)?..field(8)?;
        let (registers, is_exact) = match status {
            RUNNING => {
                let runner =
                    threads.iter().find(|it| it[STACK_POINTER].is_some_and(|top| own_stack.contains(&top)));
                runner.map_or(([None; 17], true), |registers| (*registers, true))
            }
            IN_A_CALL => saved(self.offsets.call),
            RUNNABLE | WAITING | PREEMPTED => saved(SAVED),
            _ => return None,
        };
        Some((
            field(self.offsets.status + 8)?,
            status,
            debug::stack(registers, is_exact, memory, layout, binaries),
        ))
    }
}

/// It is the slice whose first element is goroutine 1.
fn list(memory: &Memory, binary: &Binary, bias: u64, offsets: Offsets) -> Option<u64> {
    let is_it = |start: u64| {
        let first = memory.word(start).filter(|it| *it < 1 << 47);
        first.is_some_and(|it| {
            memory.word(it + ITSELF) == first && memory.word(it + offsets.status + 8) == Some(1)
        })
    };
    let section = binary.file.section_by_name(".bss")?;
    let bytes = memory.at_most(section.address() + bias, (section.size() as usize).min(LARGEST_SEARCH));
    let words = Vec::from_iter(bytes.as_chunks::<8>().0.iter().map(|word| u64::from_le_bytes(*word)));
    let is_a_slice = |it: &[u64]| it[0] > 1 << 16 && (1..=it[2]).contains(&it[1]) && it[2] < 1 << 24;
    Some(
        section.address() + bias + 8 * words.windows(3).position(|it| is_a_slice(it) && is_it(it[0]))? as u64,
    )
}

/// `None` unless it is a Go program.
pub(super) fn read(
    process: &Process,
    binaries: &mut Binaries,
    capture: &mut Capture,
) -> Option<Result<Scene, &'static str>> {
    let runtime = Runtime::find(process.pid, &process.layout, binaries)?;
    Some(Ok(at_one_instant(process, Stops::Gently, |moment| {
        let threads = Vec::from_iter(moment.tasks.iter().filter_map(|task| moment.registers(task)));
        runtime.goroutines(&process.memory, &process.layout, binaries, &threads, capture)
    })))
}
