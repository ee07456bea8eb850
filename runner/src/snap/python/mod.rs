//! CPython, read from outside, so that it need not be armed.

mod frames;
mod heap;
mod layout;
mod locks;
mod tasks;
mod values;

use std::collections::HashMap;
use std::ops::Range;

use gb_core::Capture;
use gb_core::record::{Failure, Frame};

use super::fold::{Strand, fold};
use super::pause::{Moment, Stops, at_one_instant};
use super::process::{Call, Process};
use super::{Scene, waits};
use crate::debug::Binaries;
use frames::Place;
use heap::Heap;
use layout::Layout;
use locks::{Locking, Locks};
use values::Values;

const MOST_THREADS: usize = 10_000;
/// In glibc's description of a thread, whose address is Python's id for it.
const KERNEL_ID: u64 = 0x2d0;
const UNKNOWN: &str = "only CPython 3.9 to 3.14 with the GIL is read, so only its native threads are shown";
/// A module of the standard library, a function of it, and what a thread in that waits on. The outermost decides.
const WAITS: [(&str, &str, &str); 9] = [
    ("threading", "join", "the end of a thread"),
    ("threading", "_shutdown", "the end of the other threads"),
    ("threading", "wait", "an event or a condition"),
    ("threading", "acquire", "a semaphore"),
    ("queue", "get", "a queue"),
    ("queue", "put", "room in a queue"),
    ("queue", "join", "the work in a queue"),
    ("concurrent.futures._base", "result", "a future"),
    ("concurrent.futures.thread", "_worker", "work"),
];

/// `None` unless the process holds an interpreter.
pub fn read(
    process: &Process,
    binaries: &mut Binaries,
    capture: &mut Capture,
) -> Option<Result<Scene, &'static str>> {
    let is_named = |path: &std::path::Path| {
        path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("libpython3"))
    };
    let files = process
        .layout
        .files()
        .filter(|(path, _)| is_named(path) || *path == process.executable || path.starts_with("/proc"));
    let (binary, bias, (start, size)) =
        files.filter_map(|(_, start)| binaries.at(&process.layout, start)).find_map(|(binary, bias)| {
            Some((binary, bias, binary.address_of("_PyRuntime").filter(|_| binary.go.is_none())?))
        })?;
    let stated =
        binary.address_of("Py_Version").and_then(|(address, _)| process.memory.number(address + bias + 2, 1));
    let named = [binary.name.as_str(), process.program_name()]
        .into_iter()
        .find_map(|name| name.split_once("python3.")?.1.split('.').next()?.parse().ok());
    let runtime = start + bias..start + bias + size;
    let Some(layout) = stated.or(named).and_then(|minor| layout_of(process, minor as u32, runtime.start))
    else {
        return Some(Err(UNKNOWN));
    };
    let scene = at_one_instant(process, Stops::Gently, |moment| {
        let heap = Heap::new(&process.memory, layout);
        fold(strands(process, &heap, &runtime, moment), capture, |capture, frames| {
            with_values(process, &heap, capture, frames)
        })
    });
    Some(
        Some(Scene { language: "python", runtime: format!("python 3.{}", layout.minor), ..scene })
            .filter(|it| !it.threads.is_empty())
            .ok_or("it is running no Python code"),
    )
}

fn layout_of(process: &Process, minor: u32, runtime: u64) -> Option<Layout> {
    let (layout, stated) = (Layout::of(minor)?, |offset| process.memory.word(runtime + offset));
    if minor < 13 {
        return Some(layout);
    }
    let is_free_threaded = stated(16)? != 0;
    (!is_free_threaded).then_some(Layout {
        first_interpreter: stated(layout.first_interpreter)?,
        first_thread: stated(layout.first_thread)?,
        ..layout
    })
}

fn strands(process: &Process, heap: &Heap, runtime: &Range<u64>, moment: &Moment) -> Vec<Strand<Place>> {
    let layout = &heap.layout;
    let first = heap
        .pointer(runtime.start, layout.first_interpreter)
        .and_then(|it| heap.pointer(it, layout.first_thread));
    let mut states =
        Vec::from_iter(std::iter::successors(first, |thread| heap.pointer(*thread, 8)).take(MOST_THREADS));
    states.reverse();
    let mut locks = Locks::new(heap, process.cwd().unwrap_or_default());
    let mut all: Vec<(Strand<Place>, Locking)> = Vec::new();
    for state in &states {
        let (Some(ident), frames) = (heap.pointer(*state, layout.ident), heap.stack(*state)) else {
            continue;
        };
        let tid = heap.memory.number(ident + KERNEL_ID, 4);
        let call =
            moment.tasks.iter().find(|task| Some(task.tid as u64) == tid).and_then(|task| task.call.as_ref());
        // The GIL lies in the runtime's own state, and a thread that wants it has work to do.
        let call = call.filter(|call| call.number != waits::FUTEX || !runtime.contains(&call.arguments[0]));
        let futex = call.filter(|call| call.number == waits::FUTEX).map(|call| call.arguments[0]);
        let locking = locks.of(&frames, futex.is_some(), |lock| heap.pointer(lock, 16) == futex);
        let started = frames.iter().find(|(frame, _)| frame.function.as_deref() == Some("_bootstrap"));
        let name = match started
            .and_then(|(_, place)| heap.text(heap.field(heap.local(*place, "self")?, "_name")?))
        {
            Some(name) => name,
            None if tid == Some(process.pid as u64) => "MainThread".to_owned(),
            None => format!("thread {}", tid.unwrap_or(ident)),
        };
        let (waits_on, joined) = call.map(|call| wait(process, heap, call, &frames)).unzip();
        all.extend((!frames.is_empty()).then(|| {
            (Strand { held_by: joined.flatten(), ..Strand::new(ident, name, waits_on, frames) }, locking)
        }));
    }
    let running = Vec::from_iter(all.iter().flat_map(|(strand, _)| &strand.frames));
    for task in heap.tasks(&states, &running).unwrap_or_default() {
        let locking = locks.of(&task.frames, task.waits_on.starts_with("a lock"), |_| false);
        all.push((Strand::new(task.object, task.name, Some(task.waits_on.to_owned()), task.frames), locking));
    }
    let holders: HashMap<_, _> =
        all.iter().flat_map(|(strand, it)| it.held.iter().map(|lock| (*lock, strand.id))).collect();
    let with_holder = |(strand, locking): (Strand<Place>, Locking)| match locking.awaited {
        Some((name, lock)) => Strand {
            waits_on: Some(format!("the lock {name}")),
            held_by: locks.owner(lock).or(holders.get(&lock).copied()),
            ..strand
        },
        None => strand,
    };
    all.into_iter().map(with_holder).collect()
}

/// With the thread that it joins, if it does so for good.
fn wait(process: &Process, heap: &Heap, call: &Call, frames: &[(Frame, Place)]) -> (String, Option<u64>) {
    let below = frames
        .iter()
        .rev()
        .take_while(|(frame, _)| frame.is_library)
        .take(4)
        .filter(|_| call.number == waits::FUTEX);
    let known = below.filter_map(|(frame, place)| {
        let is_it = |it: &&(&str, &str, &str)| {
            (frame.module.as_deref(), frame.function.as_deref()) == (Some(it.0), Some(it.1))
        };
        WAITS.iter().find(is_it).map(|it| (it, *place))
    });
    let Some(((module, function, what), place)) = known.last() else {
        return (waits::describe(process.pid, call), None);
    };
    let is_for_good = (*module, *function) == ("threading", "join")
        && heap.local(place, "timeout").is_some_and(|it| heap.is(it, "NoneType"));
    let joined = || heap.integer(heap.field(heap.local(place, "self")?, "_ident")?).map(|ident| ident as u64);
    ((*what).to_owned(), is_for_good.then(joined).flatten())
}

fn with_values(
    process: &Process,
    heap: &Heap,
    capture: &mut Capture,
    mut frames: Vec<(Frame, Place)>,
) -> Failure {
    let (mut values, mut failure, cwd) =
        (Values(heap), Failure::default(), process.cwd().unwrap_or_default());
    for file in frames
        .iter_mut()
        .filter(|(frame, _)| frame.is_in_a_file())
        .filter_map(|(frame, _)| frame.file.as_mut())
    {
        *file = cwd.join(&file).to_string_lossy().into_owned();
    }
    // Django's `sensitive_variables`. With no name it means all.
    let marks =
        frames.iter().filter(|(frame, _)| frame.function.as_deref() == Some("sensitive_variables_wrapper"));
    let marks =
        Vec::from_iter(marks.filter_map(|(_, place)| heap.tuple(heap.local(*place, "variables")?, 200)));
    marks.iter().flatten().filter_map(|name| heap.text(*name)).for_each(|name| capture.mark_name(&name));
    let is_shown = !marks.iter().any(Vec::is_empty);
    let places = capture
        .read_stack(&mut values, &mut failure, frames, |_, place| heap.locals(*place).filter(|_| is_shown));
    if let Some((frame, place)) =
        failure.frames.iter_mut().zip(places).rfind(|(frame, _)| frame.values.is_some())
    {
        capture.read_line(
            &mut values,
            frame,
            None,
            &heap.locals(place).unwrap_or_default(),
            heap.globals(place),
        );
    }
    failure
}
