//! The methods at which a throw turns out to be a failure, each with a breakpoint.

use std::collections::VecDeque;
use std::sync::Mutex;

use gb_core::settings;
use jni_sys::jmethodID;

use crate::Vm;
use crate::failure::{self, Found};
use crate::jni::{Object, Weak};
use crate::jvmti::Event;

const MOST_WAITING: usize = 64;

#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    /// A thread is dying, whichever handler will be told.
    Uncaught,
    TaskFailed,
    TaskCollected,
    /// The exception is the argument of a static method.
    Junit5Failed,
    /// The argument is a `Failure` that holds the exception.
    Junit4Failed,
}

/// Class, method, and what reaching it means.
const WATCHED: &[(&str, &str, Meaning)] = &[
    ("java.lang.Thread", "dispatchUncaughtException", Meaning::Uncaught),
    ("java.util.concurrent.FutureTask", "setException", Meaning::TaskFailed),
    ("java.util.concurrent.FutureTask", "report", Meaning::TaskCollected),
    ("java.util.concurrent.FutureTask", "exceptionNow", Meaning::TaskCollected),
    ("org.junit.platform.engine.TestExecutionResult", "failed", Meaning::Junit5Failed),
    ("org.junit.runner.notification.RunNotifier", "fireTestFailure", Meaning::Junit4Failed),
];

static BREAKPOINTS: Mutex<Vec<(usize, Meaning)>> = Mutex::new(Vec::new());
/// Failed tasks whose error somebody may yet ask for.
static WAITING: Mutex<VecDeque<(Weak, Found)>> = Mutex::new(VecDeque::new());
/// JUnit 5 reports again what it ran through JUnit 4.
static LAST_TEST_FAILURE: Mutex<Option<Weak>> = Mutex::new(None);

pub fn begin(vm: Vm) -> Option<()> {
    consider(vm, vm.jni.find_class(c"java/lang/Thread")?)?;
    vm.jvmti.notify(Event::ClassPrepare, settings::captures_swallowed())
}

pub fn consider(vm: Vm, class: Object) -> Option<()> {
    let name = vm.jvmti.class_name(class)?;
    for (_, wanted, meaning) in WATCHED.iter().filter(|watched| watched.0 == name) {
        let is_wanted =
            |method: &jmethodID| vm.jvmti.method_name(*method).is_some_and(|(name, _)| name == *wanted);
        for method in vm.jvmti.methods(class)?.into_iter().filter(is_wanted) {
            BREAKPOINTS.lock().ok()?.push((method as usize, *meaning));
            if *meaning != Meaning::TaskCollected {
                vm.jvmti.set_breakpoint(method, true);
            }
        }
    }
    Some(())
}

pub fn reached(vm: Vm, method: jmethodID, thread: Object) -> Option<()> {
    let meaning = BREAKPOINTS.lock().ok()?.iter().find(|(known, _)| *known == method as usize)?.1;
    let argument = |slot| vm.jvmti.local(0, slot, b'L')?.object();
    match meaning {
        Meaning::Uncaught => {
            let exception = argument(1)?;
            let is_a_stop = vm.jvmti.class_name(vm.jni.class_of(exception))? == "java.lang.ThreadDeath";
            (!is_a_stop).then(|| Found::read(vm, exception, thread, "uncaught")?.save())?
        }
        Meaning::TaskFailed => wait_for_collector(vm, argument(0)?, argument(1)?, thread),
        Meaning::TaskCollected => {
            let task = argument(0)?;
            let mut waiting = WAITING.lock().ok()?;
            let position = waiting.iter().position(|(known, _)| vm.jni.refers_to(known, Some(task)))?;
            vm.jni.release(waiting.remove(position)?.0);
            watch_collectors(vm, !waiting.is_empty())
        }
        Meaning::Junit5Failed => test_failed(vm, argument(0)?, thread),
        Meaning::Junit4Failed => test_failed(
            vm,
            vm.jni.field(argument(1)?, c"fThrownException", c"Ljava/lang/Throwable;")?.object()?,
            thread,
        ),
    }
}

/// Every `Future.get` passes through these, so they have a breakpoint only while a failure waits.
fn watch_collectors(vm: Vm, wanted: bool) -> Option<()> {
    for (method, _) in
        BREAKPOINTS.lock().ok()?.iter().filter(|(_, meaning)| *meaning == Meaning::TaskCollected)
    {
        vm.jvmti.set_breakpoint(*method as jmethodID, wanted);
    }
    Some(())
}

fn wait_for_collector(vm: Vm, task: Object, exception: Object, thread: Object) -> Option<()> {
    // A task that was cancelled fails by being interrupted, and nobody is told of that.
    (vm.jni.field(task, c"state", c"I")?.integer()? == 0).then_some(())?;
    let found = Found::read(vm, exception, thread, "future")?;
    let mut waiting = WAITING.lock().ok()?;
    waiting.push_back((vm.jni.weak(task)?, found));
    // Nobody can ask a task that has been collected as garbage.
    let is_abandoned = |(task, _): &(Weak, Found)| vm.jni.refers_to(task, None);
    while let Some(position) =
        waiting.iter().position(is_abandoned).or((waiting.len() > MOST_WAITING).then_some(0))
    {
        let (task, found) = waiting.remove(position)?;
        vm.jni.release(task);
        found.save();
    }
    watch_collectors(vm, true)
}

fn test_failed(vm: Vm, exception: Object, thread: Object) -> Option<()> {
    let previous = LAST_TEST_FAILURE.lock().ok()?.replace(vm.jni.weak(exception)?);
    let is_repeated = previous.as_ref().is_some_and(|previous| vm.jni.refers_to(previous, Some(exception)));
    previous.into_iter().for_each(|previous| vm.jni.release(previous));
    let mut found = (!is_repeated).then(|| Found::read(vm, exception, thread, "test"))??;
    found.record.test = failure::test_of(&found.record.failure);
    found.save()
}

pub fn end(_: Vm) -> Option<()> {
    WAITING.lock().ok()?.drain(..).for_each(|(_, found)| _ = found.save());
    Some(())
}
