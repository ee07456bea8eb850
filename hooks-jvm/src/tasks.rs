//! Failed tasks whose error somebody may yet ask for.
//!
//! A task is a failure only once nobody can ask, and only if we would have seen anybody ask. Whenever
//! that is in doubt, the task is forgotten.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

use gb_core::record::Record;
use gb_core::weight;
use gb_core::{Capture, budget, debug};

use crate::jni::{Jni, Object, PlatformClass, Weak};
use crate::sighting::Sighting;
use crate::throwable::Throwables;
use crate::{Vm, failure, futures, reports, shares};

const MOST_WAITING: usize = 1024;
const MOST_BYTES: usize = 4 << 20;
/// From the native method, through the constructors and `get`, to its caller.
const FRAMES_SEARCHED: usize = 10;
/// Values of `FutureTask.state`.
const NEW: i64 = 0;
const CANCELLED: i64 = 4;

struct Waiting {
    /// `None` for a future, which is known by its exception.
    task: Option<Weak>,
    exception: Weak,
    sighting: Sighting,
    record: Record,
    bytes: usize,
}

static WAITING: Mutex<Vec<Waiting>> = Mutex::new(Vec::new());
static ANY_WAITS: AtomicBool = AtomicBool::new(false);
static ANY_FUTURE_WAITS: AtomicBool = AtomicBool::new(false);
/// `ExecutionException`, which `get` makes only for a task that failed.
static WRAPPER: OnceLock<Option<PlatformClass>> = OnceLock::new();

pub fn any_waits() -> bool {
    ANY_WAITS.load(Relaxed)
}

pub fn any_future_waits() -> bool {
    ANY_FUTURE_WAITS.load(Relaxed)
}

/// The task has yet to publish its error, so nobody has collected it.
pub fn failed(vm: Vm, task: Object, exception: Object, thread: Object) -> Option<()> {
    WRAPPER.get_or_init(|| vm.jni.platform_class(c"java/util/concurrent/ExecutionException")).as_ref()?;
    // A task that was cancelled fails by being interrupted, and nobody is told of that.
    (state(vm, task)? == NEW).then(|| follow(vm, Some(task), exception, thread))?
}

pub fn follow(vm: Vm, task: Option<Object>, exception: Object, thread: Object) -> Option<()> {
    (!reports::is_reported(vm, exception)).then_some(())?;
    let sighting = Sighting::of(Throwables::new(vm)?, exception)?;
    (task.is_some() || !futures::is_usually_collected(sighting.site)).then_some(())?;
    let mut record = failure::read(vm, &mut vm.agent.walker(), exception, "future")?;
    // Libraries drop the futures that they no longer need.
    (task.is_some() || record.task.is_some()).then_some(())?;
    (record.thread, record.survived) = (failure::thread_name(vm, thread), Some(true));
    let bytes = weight::of_failure(&mut record.failure);
    let mut all = WAITING.lock().ok()?;
    if all.len() >= MOST_WAITING || all.iter().map(|it| it.bytes).sum::<usize>() >= MOST_BYTES {
        debug!("jvm", "a failed task is left alone: {} others wait to be collected", all.len());
        return None;
    }
    all.push(Waiting {
        task: task.and_then(|task| vm.jni.weak(task)),
        exception: vm.jni.weak(exception)?,
        sighting,
        record,
        bytes,
    });
    note_who_waits(&all);
    Some(())
}

fn note_who_waits(all: &[Waiting]) {
    ANY_WAITS.store(!all.is_empty(), Relaxed);
    ANY_FUTURE_WAITS.store(all.iter().any(|it| it.task.is_none()), Relaxed);
}

fn state(vm: Vm, task: Object) -> Option<i64> {
    let class = vm.jni.find_class(c"java/util/concurrent/FutureTask")?;
    vm.jni.field_as(class, task, c"state", c"I")?.integer()
}

pub fn may_be_collection(jni: Jni, exception: Object) -> bool {
    any_waits() && matches!(WRAPPER.get(), Some(Some(class)) if jni.is_instance(exception, class.class()))
}

/// An `ExecutionException` is being made on this thread.
pub fn collected_by_get(vm: Vm) -> Option<()> {
    budget::timed(|| {
        let callers = vm.jvmti.stack(FRAMES_SEARCHED).filter(|_| shares::COLLECTIONS.has_room());
        let callers: Option<Vec<_>> =
            callers.and_then(|frames| frames.iter().map(|it| vm.jvmti.qualified_name(it.method)).collect());
        let Some(callers) = callers else { return collected(vm, || None) };
        let depth = callers.iter().position(|it| it == "java.util.concurrent.FutureTask.report")?;
        // `invokeAll` waits with `get`, and tells nobody.
        let is_only_awaited = callers
            .get(depth + 2)
            .is_some_and(|it| it == "java.util.concurrent.AbstractExecutorService.invokeAll");
        (!is_only_awaited).then(|| collected(vm, || vm.jvmti.local(depth, 0, b'L')?.object()))?
    })
}

/// Some task's error is being handed over, and `find` says which.
pub fn collected(vm: Vm, find: impl FnOnce() -> Option<Object>) -> Option<()> {
    any_waits().then_some(())?;
    match shares::COLLECTIONS.has_room().then(find).flatten() {
        Some(task) => {
            drop(take(vm, |waiting| waiting.task.as_ref().is_some_and(|it| vm.jni.refers_to(it, Some(task)))))
        }
        None => {
            let count = take(vm, |_| true).len();
            debug!("jvm", "{count} failed tasks are left alone: we no longer see which are collected");
        }
    }
    Some(())
}

/// The exception has been handed over, or reported in another way.
pub fn forget_failure(vm: Vm, exception: Object) {
    let forgotten = take(vm, |it| vm.jni.refers_to(&it.exception, Some(exception)));
    forgotten.iter().for_each(|(sighting, _)| futures::was_collected(sighting.site));
}

pub fn forget_futures(vm: Vm) {
    let forgotten = take(vm, |it| it.task.is_none());
    forgotten.iter().for_each(|(sighting, _)| futures::was_collected(sighting.site));
    debug!("jvm", "{} failed futures are left alone: we no longer see which are collected", forgotten.len());
}

/// Nobody can ask a task that has been collected as garbage.
pub fn save_abandoned(vm: Vm) {
    budget::timed(|| take(vm, |it| vm.jni.refers_to(it.task.as_ref().unwrap_or(&it.exception), None)))
        .into_iter()
        .for_each(save);
}

pub fn end(vm: Vm) -> Option<()> {
    // `cancel` can still win after the task has thrown.
    let is_cancelled = |waiting: &Waiting| {
        waiting.task.as_ref().and_then(|it| state(vm, vm.jni.upgrade(it)?)) >= Some(CANCELLED)
    };
    take(vm, |it| !is_cancelled(it)).into_iter().for_each(save);
    Some(())
}

fn take(vm: Vm, is_wanted: impl Fn(&Waiting) -> bool) -> Vec<(Sighting, Record)> {
    let Ok(mut all) = WAITING.lock() else { return Vec::new() };
    let release = |waiting: Waiting| {
        waiting.task.into_iter().for_each(|task| vm.jni.release(task));
        vm.jni.release(waiting.exception);
        (waiting.sighting, waiting.record)
    };
    let taken = all.extract_if(.., |it| is_wanted(it)).map(release).collect();
    note_who_waits(&all);
    taken
}

/// Only now is it counted: until now it was no failure.
fn save((sighting, record): (Sighting, Record)) {
    sighting.ask_for_values();
    if let Some(capture) = Capture::begin_repeat(sighting.site, sighting.has_values) {
        let _ = capture.save(record);
    }
}
