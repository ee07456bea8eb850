//! The threads of C, C++ and Rust, and of any runtime that is not known better.

use gb_core::Capture;
use gb_core::record::{Frame, own_frame};
use libc::pid_t;

use super::fold::{Strand, fold};
use super::pause::{Moment, Stops, at_one_instant};
use super::process::{self, Call, Process, Task};
use super::{Scene, waits};
use crate::death::language_of;
use crate::debug::{self, Binaries, Scope};

/// In glibc's `pthread_mutex_t`.
const OWNER: u64 = 8;
/// A part of a function's name, and what a thread that sleeps below it waits on. The outermost decides.
const WAITS: [(&str, &str); 12] = [
    ("mutex_lock", "a mutex"),
    ("Mutex", "a mutex"),
    ("rwlock", "a read-write lock"),
    ("RwLock", "a read-write lock"),
    ("pthread_cond_", "a condition"),
    ("condition_variable", "a condition"),
    ("Condvar", "a condition"),
    ("sem_", "a semaphore"),
    ("mpsc::", "a channel"),
    ("arrier", "a barrier"),
    ("std::thread::park", "being unparked"),
    ("tokio::runtime::park", "work for its runtime"),
];

pub fn read(process: &Process, binaries: &mut Binaries, capture: &mut Capture) -> Option<Scene> {
    let mut scene = at_one_instant(process, Stops::All, |moment| {
        let strands = moment.tasks.iter().map(|task| strand(process, binaries, moment, task)).collect();
        fold(strands, capture, |capture, frames| debug::with_values(capture, &process.memory, frames))
    });
    let own = own_frame(&scene.threads.first()?.frames);
    scene.language = own.and_then(language_of).unwrap_or("c");
    scene.runtime = own.map_or(process.program_name(), |_| scene.language).to_owned();
    scene.values_missing = own.is_none().then(|| "it has no debug data for code of its own".to_owned());
    Some(scene)
}

fn strand(process: &Process, binaries: &mut Binaries, moment: &Moment, task: &Task) -> Strand<Option<Scope>> {
    let stack =
        moment.registers(task).map(|it| debug::stack(it, true, &process.memory, &process.layout, binaries));
    let mut frames = Vec::from_iter(stack.iter().flatten().flat_map(debug::frames_at));
    let below = Vec::from_iter(frames.iter().map(|(frame, _)| frame).take_while(|frame| frame.is_library));
    let (waits_on, holder) =
        task.call.as_ref().map(|call| wait(process, binaries, moment, call, &below)).unzip();
    if let Some((_, scope)) = frames.first_mut().filter(|_| task.call.is_none()) {
        *scope = scope.take().filter(Scope::has_stored_its_arguments);
    }
    frames.reverse();
    let name = match process::name_of(task.tid) {
        _ if task.tid == process.pid => "main".to_owned(),
        name => format!("{name} ({})", task.tid),
    };
    Strand { held_by: holder.flatten(), ..Strand::new(task.tid as u64, name, waits_on, frames) }
}

/// `below` are the library frames in which it sleeps, innermost first.
fn wait(
    process: &Process,
    binaries: &mut Binaries,
    moment: &Moment,
    call: &Call,
    below: &[&Frame],
) -> (String, Option<u64>) {
    if call.number != waits::FUTEX {
        return (waits::describe(process.pid, call), None);
    }
    let [address, operation, expected, ..] = call.arguments;
    let thread = |id: u64| moment.tasks.iter().any(|task| task.tid == id as pid_t).then_some(id);
    let names = || below.iter().rev().filter_map(|frame| frame.function.as_deref());
    if names().any(|name| name.contains("pthread_mutex_") && name.contains("lock")) {
        let name = binaries
            .at_data(&process.layout, address)
            .and_then(|(binary, bias)| binary.variable_at(address - bias));
        let owner = process.memory.number(address + OWNER, 4).and_then(thread);
        return (
            name.map_or_else(|| format!("the mutex at {address:#x}"), |name| format!("the mutex {name}")),
            owner,
        );
    }
    // The kernel clears a thread's id as it ends, and wakes whoever joins it.
    if let Some(joined) = thread(expected).filter(|_| operation as i32 & libc::FUTEX_PRIVATE_FLAG == 0) {
        return ("the end of a thread".to_owned(), Some(joined));
    }
    let known = names().find_map(|name| WAITS.iter().find(|(part, _)| name.contains(part)));
    (known.map_or_else(|| waits::describe(process.pid, call), |it| it.1.to_owned()), None)
}
