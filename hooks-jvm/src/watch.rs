//! The methods at which an exception turns out to be a failure, each with a breakpoint.
//!
//! A method with a breakpoint is interpreted, so none of them is on a path that succeeds.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use gb_core::budget::{self, Share};
use gb_core::{debug, settings};
use jni_sys::jmethodID;

use crate::jni::Object;
use crate::logs::{self, Library};
use crate::reports::{self, Reporter};
use crate::{Vm, constructor, shares, tasks};

/// A breakpoint keeps its class's loader alive, and a server may load one library again at each deployment.
const COPIES_OF_A_CLASS: usize = 4;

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
    /// At some level.
    Logged(Library),
}

/// Class, method with the start of its descriptor, and what reaching it means.
type Row = (&'static str, &'static str, Meaning);

#[rustfmt::skip]
const WATCHED: &[Row] = &[
    ("java.lang.Thread", "dispatchUncaughtException(", Meaning::Uncaught),
    ("java.util.concurrent.FutureTask", "setException(", Meaning::TaskFailed),
    ("java.util.concurrent.FutureTask", "exceptionNow(", Meaning::TaskCollected),
    ("org.junit.platform.engine.TestExecutionResult", "failed(", Meaning::Junit5Failed),
    ("org.junit.runner.notification.RunNotifier", "fireTestFailure(", Meaning::Junit4Failed),
    ("java.util.logging.LogRecord", "setThrown(", Meaning::Logged(Library::Jdk)),
    ("ch.qos.logback.classic.spi.ThrowableProxy", "<init>(Ljava/lang/Throwable;)", Meaning::Logged(Library::Logback)),
    ("org.apache.log4j.spi.ThrowableInformation", "<init>(Ljava/lang/Throwable;", Meaning::Logged(Library::Log4j1)),
    // Until 2.24: the default layout and `%xEx`, then `%ex`. From 2.25, both.
    ("org.apache.logging.log4j.core.impl.ThrowableProxy", "<init>(Ljava/lang/Throwable;)", Meaning::Logged(Library::Log4j2)),
    ("org.apache.logging.log4j.core.pattern.ThrowablePatternConverter", "formatOption(", Meaning::Logged(Library::Log4j2)),
    ("org.apache.logging.log4j.core.pattern.ThrowableStackTraceRenderer", "renderThrowable(Ljava/lang/StringBuilder;Ljava/lang/Throwable;Ljava/lang/String;)", Meaning::Logged(Library::Log4j2)),
];

impl Meaning {
    /// `None` where the breakpoint stays: the main thread's death and a failing test are never missed.
    fn share(self) -> Option<Share> {
        match self {
            Self::Uncaught | Self::Junit5Failed | Self::Junit4Failed => None,
            Self::TaskFailed => Some(shares::TASKS),
            Self::TaskCollected => Some(shares::COLLECTIONS),
            Self::Logged(_) => Some(shares::LOGS),
        }
    }

    fn is_wanted(self) -> bool {
        match self {
            Self::Uncaught => true,
            Self::TaskFailed | Self::TaskCollected if !constructor::is_intercepted() => false,
            _ => settings::captures_swallowed(),
        }
    }
}

struct Breakpoint {
    method: usize,
    row: usize,
    is_set: bool,
}

impl Breakpoint {
    fn set(&mut self, vm: Vm, wanted: bool, reason: &str) {
        let (class, method, _) = WATCHED[self.row];
        let name = method.split('(').next().unwrap_or_default();
        match (vm.jvmti.set_breakpoint(self.method as jmethodID, wanted), wanted) {
            (Some(()), true) => debug!("jvm", "watching {class}.{name}: {reason}"),
            (Some(()), false) => debug!("jvm", "no longer watching {class}.{name}: {reason}"),
            (None, _) => debug!("jvm", "the JVM refuses to change the breakpoint at {class}.{name}"),
        }
        self.is_set = wanted;
    }
}

static BREAKPOINTS: Mutex<Vec<Breakpoint>> = Mutex::new(Vec::new());
static HAS_STEPPED_BACK: AtomicBool = AtomicBool::new(false);

pub fn consider(vm: Vm, class: Object) -> Option<()> {
    let name = vm.jvmti.class_name(class)?;
    let rows = WATCHED.iter().enumerate().filter(|(_, row)| row.0 == name && row.2.is_wanted());
    for (row, (_, wanted, _)) in rows {
        for method in vm.jvmti.methods(class)? {
            let (name, descriptor) = vm.jvmti.method_name(method)?;
            if (name + &descriptor).starts_with(wanted) {
                add(vm, Breakpoint { method: method as usize, row, is_set: false });
            }
        }
    }
    Some(())
}

fn add(vm: Vm, mut new: Breakpoint) -> Option<()> {
    let mut all = BREAKPOINTS.lock().ok()?;
    all.iter().all(|known| known.method != new.method).then_some(())?;
    if all.iter().filter(|known| known.row == new.row).count() >= COPIES_OF_A_CLASS {
        let oldest = all.iter().position(|known| known.row == new.row)?;
        all.remove(oldest).set(vm, false, "newer copies of the class are loaded");
    }
    new.set(vm, true, "it is loaded");
    all.push(new);
    Some(())
}

pub fn reached(vm: Vm, method: jmethodID, thread: Object) -> Option<()> {
    let row = BREAKPOINTS.lock().ok()?.iter().find(|known| known.method == method as usize)?.row;
    let meaning = WATCHED[row].2;
    act(vm, row, thread);
    match meaning {
        // While a task waits, its collection must be seen.
        Meaning::TaskCollected if tasks::any_waits() => None,
        _ if meaning.share()?.has_room() => None,
        _ => budget::timed(|| step_back(vm, method)),
    }
}

fn act(vm: Vm, row: usize, thread: Object) -> Option<()> {
    let argument = |slot| vm.jvmti.local(0, slot, b'L')?.object();
    let report = |source, find: &dyn Fn() -> Option<Object>| {
        reports::reached(vm, thread, Reporter { source, row }, find)
    };
    match WATCHED[row].2 {
        Meaning::Uncaught => report("uncaught", &|| {
            let is_a_stop = |name: String| name == "java.lang.ThreadDeath";
            argument(1).filter(|it| !vm.jvmti.class_name(vm.jni.class_of(*it)).is_some_and(is_a_stop))
        }),
        Meaning::TaskFailed => budget::timed(|| {
            tasks::failed(vm, argument(0)?, argument(1)?, thread)?;
            restore(vm, |meaning| meaning == Meaning::TaskCollected, "a failed task waits")
        }),
        Meaning::TaskCollected => budget::timed(|| tasks::collected(vm, || argument(0))),
        Meaning::Junit5Failed => report("test", &|| argument(0)),
        Meaning::Junit4Failed => report("test", &|| {
            vm.jni.field(argument(1)?, c"fThrownException", c"Ljava/lang/Throwable;")?.object()
        }),
        Meaning::Logged(library) => report("logging", &|| logs::error(vm, library)),
    }
}

fn step_back(vm: Vm, method: jmethodID) -> Option<()> {
    let mut all = BREAKPOINTS.lock().ok()?;
    let breakpoint = all.iter_mut().find(|it| it.method == method as usize && it.is_set)?;
    // Asked again under the lock: a task may have failed meanwhile, and found this still set.
    (WATCHED[breakpoint.row].2 != Meaning::TaskCollected || !tasks::any_waits()).then_some(())?;
    breakpoint.set(vm, false, "the budget is spent");
    HAS_STEPPED_BACK.store(true, Relaxed);
    Some(())
}

pub fn has_stepped_back() -> bool {
    HAS_STEPPED_BACK.load(Relaxed)
}

pub fn resume(vm: Vm) -> Option<()> {
    let has_room = |meaning: Meaning| meaning.share().is_none_or(shares::has_room_to_resume);
    budget::timed(|| restore(vm, has_room, "the budget has room again"))
}

fn restore(vm: Vm, is_due: impl Fn(Meaning) -> bool, reason: &str) -> Option<()> {
    let mut all = BREAKPOINTS.lock().ok()?;
    for breakpoint in all.iter_mut().filter(|it| !it.is_set && is_due(WATCHED[it.row].2)) {
        breakpoint.set(vm, true, reason);
    }
    HAS_STEPPED_BACK.store(all.iter().any(|it| !it.is_set), Relaxed);
    Some(())
}
