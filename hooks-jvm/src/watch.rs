//! The methods at which an exception turns out to be a failure, each with a breakpoint.
//!
//! A method with a breakpoint is interpreted, so one that is on a path that succeeds is watched only for a while.

use crate::jni::{Class, Method};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

use gb_core::budget::{self, Share};
use gb_core::{debug, held, settings};

use crate::futures::{self, Handover};
use crate::jni::Object;
use crate::logs::{self, Library};
use crate::reports::{self, Reporter};
use crate::{Vm, answers, constructor, deaths, shares, tasks};

/// A breakpoint keeps its class's loader alive, and a server may load one library again at each deployment.
const COPIES_OF_A_CLASS: usize = 4;
/// A server that has set this many statuses is under load, and gets those methods back for good.
const STATUSES_WATCHED: u32 = 2000;
/// One of these is loaded before the first test runs.
const TEST_RUNNERS: [&str; 3] = [
    "org.junit.platform.engine.ExecutionRequest",
    "org.junit.runner.notification.RunNotifier",
    "org.testng.TestRunner",
];

#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    /// A thread is dying, whichever handler will be told.
    Uncaught,
    TaskFailed,
    TaskCollected,
    /// The exception is the argument of a static method.
    FutureFailed,
    ForkJoinTaskFailed,
    FutureCollected(Handover),
    /// The exception is the argument of a static method.
    Junit5Failed,
    /// The argument is a `Failure` that holds the exception.
    Junit4Failed,
    /// The argument is a `TestResult` that holds the exception.
    TestNgFailed,
    /// If it has failed, that was told before.
    TestEnded,
    /// At some level.
    Logged(Library),
    Printed,
    /// The first argument is the status of a response, whichever it is.
    StatusSet,
    /// The same, for one of 4xx or 5xx.
    ErrorSent,
}

/// Class, method with the start of its descriptor, and what reaching it means.
type Row = (&'static str, &'static str, Meaning);

#[rustfmt::skip]
const WATCHED: &[Row] = &[
    ("java.lang.Thread", "dispatchUncaughtException(", Meaning::Uncaught),
    ("java.util.concurrent.FutureTask", "setException(", Meaning::TaskFailed),
    ("java.util.concurrent.FutureTask", "exceptionNow(", Meaning::TaskCollected),
    ("java.util.concurrent.CompletableFuture", "encodeThrowable(Ljava/lang/Throwable;)", Meaning::FutureFailed),
    ("java.util.concurrent.CompletableFuture", "reportGet(", Meaning::FutureCollected(Handover::Result(0))),
    ("java.util.concurrent.CompletableFuture", "reportJoin(", Meaning::FutureCollected(Handover::Result(0))),
    ("java.util.concurrent.CompletableFuture", "uniHandle(", Meaning::FutureCollected(Handover::Result(1))),
    ("java.util.concurrent.CompletableFuture", "uniWhenComplete(", Meaning::FutureCollected(Handover::Result(1))),
    ("java.util.concurrent.CompletableFuture", "uniExceptionally(", Meaning::FutureCollected(Handover::Result(1))),
    ("java.util.concurrent.CompletableFuture", "uniComposeExceptionallyStage(", Meaning::FutureCollected(Handover::Unknown)),
    ("java.util.concurrent.CompletableFuture$UniComposeExceptionally", "tryFire(", Meaning::FutureCollected(Handover::Unknown)),
    ("java.util.concurrent.CompletableFuture", "exceptionNow(", Meaning::FutureCollected(Handover::Unknown)),
    ("java.util.concurrent.ForkJoinTask", "trySetException(", Meaning::ForkJoinTaskFailed),
    // Until JDK 21, and from 22.
    ("java.util.concurrent.ForkJoinTask", "getThrowableException(", Meaning::FutureCollected(Handover::Task)),
    ("java.util.concurrent.ForkJoinTask", "getException(Z)", Meaning::FutureCollected(Handover::Task)),
    ("java.util.concurrent.ForkJoinTask", "exceptionNow(", Meaning::FutureCollected(Handover::Task)),
    ("java.util.concurrent.ForkJoinTask", "reportExecutionException(", Meaning::FutureCollected(Handover::Task)),
    ("java.lang.Throwable", "printStackTrace(Ljava/io/PrintStream;)", Meaning::Printed),
    ("sun.net.httpserver.ExchangeImpl", "sendResponseHeaders(I", Meaning::StatusSet),
    ("org.apache.catalina.connector.Response", "setStatus(I)", Meaning::StatusSet),
    ("org.apache.catalina.connector.Response", "sendError(ILjava", Meaning::ErrorSent),
    ("io.undertow.server.HttpServerExchange", "setStatusCode(I)", Meaning::StatusSet),
    ("org.eclipse.jetty.ee10.servlet.ServletApiResponse", "setStatus(I)", Meaning::StatusSet),
    ("org.eclipse.jetty.ee10.servlet.ServletChannelState", "sendError(I", Meaning::ErrorSent),
    ("org.eclipse.jetty.ee11.servlet.ServletApiResponse", "setStatus(I)", Meaning::StatusSet),
    ("org.eclipse.jetty.ee11.servlet.ServletChannelState", "sendError(I", Meaning::ErrorSent),
    // Until Jetty 11.
    ("org.eclipse.jetty.server.Response", "setStatus(I)", Meaning::StatusSet),
    ("org.eclipse.jetty.server.HttpChannelState", "sendError(I", Meaning::ErrorSent),
    ("org.testng.internal.ExitCodeListener", "onTestFailure(", Meaning::TestNgFailed),
    ("org.testng.internal.ExitCodeListener", "onTestSuccess(", Meaning::TestEnded),
    ("org.junit.platform.engine.TestExecutionResult", "successful(", Meaning::TestEnded),
    ("org.junit.runner.notification.RunNotifier", "fireTestFinished(", Meaning::TestEnded),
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
            Self::Uncaught
            | Self::Junit5Failed
            | Self::Junit4Failed
            | Self::TestNgFailed
            | Self::TestEnded => None,
            Self::FutureCollected(_) => None,
            Self::TaskFailed | Self::FutureFailed | Self::ForkJoinTaskFailed => Some(shares::TASKS),
            Self::TaskCollected => Some(shares::COLLECTIONS),
            Self::Logged(_) | Self::Printed | Self::StatusSet | Self::ErrorSent => Some(shares::LOGS),
        }
    }

    /// Whether it is of no use now, whatever the budget.
    fn is_idle(self) -> bool {
        match self {
            Self::FutureCollected(_) => !tasks::any_future_waits(),
            Self::StatusSet => STATUSES_SEEN.load(Relaxed) > STATUSES_WATCHED,
            _ => false,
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
    method: Method,
    row: usize,
    is_set: bool,
}

impl Breakpoint {
    fn set(&mut self, vm: Vm, wanted: bool, reason: &str) {
        let (class, method, _) = WATCHED[self.row];
        let name = method.split('(').next().unwrap_or_default();
        match (vm.jvmti.set_breakpoint(self.method, wanted), wanted) {
            (Some(()), true) => debug!("jvm", "watching {class}.{name}: {reason}"),
            (Some(()), false) => debug!("jvm", "no longer watching {class}.{name}: {reason}"),
            (None, _) => debug!("jvm", "the JVM refuses to change the breakpoint at {class}.{name}"),
        }
        self.is_set = wanted;
    }
}

static BREAKPOINTS: Mutex<Vec<Breakpoint>> = Mutex::new(Vec::new());
static STATUSES_SEEN: AtomicU32 = AtomicU32::new(0);
static HAS_STEPPED_BACK: AtomicBool = AtomicBool::new(false);

pub fn consider(vm: Vm, class: Class) -> Option<()> {
    let name = vm.jvmti.class_name(class)?;
    if TEST_RUNNERS.contains(&name.as_str()) {
        reports::tests_begin();
    }
    let rows = WATCHED.iter().enumerate().filter(|(_, row)| row.0 == name && row.2.is_wanted());
    for (row, (_, wanted, _)) in rows {
        for method in vm.jvmti.methods(class)? {
            let (name, descriptor) = vm.jvmti.method_name(method)?;
            if (name + &descriptor).starts_with(wanted) {
                add(vm, Breakpoint { method, row, is_set: false });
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
        let mut oldest = all.remove(oldest);
        oldest.is_set.then(|| oldest.set(vm, false, "newer copies of the class are loaded"));
    }
    if !WATCHED[new.row].2.is_idle() {
        new.set(vm, true, "it is loaded");
    }
    all.push(new);
    Some(())
}

pub fn reached(vm: Vm, method: Method, thread: Object) -> Option<()> {
    let row = BREAKPOINTS.lock().ok()?.iter().find(|known| known.method == method)?.row;
    let meaning = WATCHED[row].2;
    act(vm, row, thread);
    if meaning == Meaning::Uncaught {
        budget::spend(shares::DEATH);
    }
    match meaning {
        // While a task waits, its collection must be seen.
        Meaning::TaskCollected if tasks::any_waits() => None,
        Meaning::Uncaught if deaths::may_go_unwatched() => budget::timed(|| step_back(vm, method)),
        _ if meaning.is_idle() => budget::timed(|| step_back(vm, method)),
        _ if meaning.share()?.has_room() => None,
        _ => budget::timed(|| step_back(vm, method)),
    }
}

fn act(vm: Vm, row: usize, thread: Object) -> Option<()> {
    let argument = |slot| vm.jvmti.local(0, slot, b'L')?.object();
    let report = |source, find: &dyn Fn() -> Option<Object>| {
        reports::reached(vm, thread, Reporter { source, row }, find)
    };
    let follow = |find: &dyn Fn() -> Option<Object>| {
        budget::timed(|| {
            tasks::follow(vm, None, find()?, thread)?;
            restore(vm, |meaning| matches!(meaning, Meaning::FutureCollected(_)), "a failed future waits")
        })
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
        Meaning::FutureFailed => follow(&|| argument(0)),
        Meaning::ForkJoinTaskFailed => {
            follow(&|| futures::is_submitted(vm, argument(0)?).and_then(|()| argument(1)))
        }
        Meaning::FutureCollected(handover) => budget::timed(|| futures::handed_over(vm, handover)),
        Meaning::TestEnded => {
            held::settle(None);
            Some(())
        }
        Meaning::TestNgFailed => {
            report("test", &|| vm.jni.field(argument(1)?, c"m_throwable", c"Ljava/lang/Throwable;")?.object())
        }
        Meaning::Printed => budget::worked(|| logs::is_printed_by_the_project(vm))
            .then(|| report("print", &|| argument(0)))?,
        meaning @ (Meaning::StatusSet | Meaning::ErrorSent) => {
            STATUSES_SEEN.fetch_add((meaning == Meaning::StatusSet).into(), Relaxed);
            let find = || answers::failing_status(vm).and_then(|_| answers::error_in_hand(vm));
            answers::take_suspicion().then(|| report("request", &find))?
        }
        Meaning::Junit5Failed => report("test", &|| argument(0)),
        Meaning::Junit4Failed => report("test", &|| {
            vm.jni.field(argument(1)?, c"fThrownException", c"Ljava/lang/Throwable;")?.object()
        }),
        Meaning::Logged(library) => {
            report("logging", &|| logs::error(vm, library).map(|error| answers::unwrapped(vm, error)))
        }
    }
}

fn step_back(vm: Vm, method: Method) -> Option<()> {
    let mut all = BREAKPOINTS.lock().ok()?;
    let breakpoint = all.iter_mut().find(|it| it.method == method && it.is_set)?;
    // Asked again under the lock: a task may have failed meanwhile, and found this still set.
    match WATCHED[breakpoint.row].2 {
        Meaning::TaskCollected if tasks::any_waits() => {}
        meaning if meaning.is_idle() => breakpoint.set(vm, false, "it is of no more use"),
        Meaning::FutureCollected(_) => {}
        _ => {
            breakpoint.set(vm, false, "the budget is spent");
            HAS_STEPPED_BACK.store(true, Relaxed);
        }
    }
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
    let is_missed = |it: &Breakpoint| !it.is_set && !WATCHED[it.row].2.is_idle();
    for breakpoint in all.iter_mut().filter(|it| is_missed(it) && is_due(WATCHED[it.row].2)) {
        breakpoint.set(vm, true, reason);
    }
    HAS_STEPPED_BACK.store(all.iter().any(is_missed), Relaxed);
    Some(())
}
