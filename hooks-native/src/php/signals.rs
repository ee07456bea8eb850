//! Throwables that a program keeps to itself: given to `error_log`, answered with 5xx, or failing a test.

use std::cell::Cell;
use std::ffi::{c_int, c_void};

use gb_core::context::{Comparison, Request};
use gb_core::record::Record;
use gb_core::settings::Limits;
use gb_core::{Capture, guarded};

use super::zend::{Call, Engine, Headers, Server, Values};
use super::{HOOKS, PROCESS, THROWS, Throw, describe, origin, property, save, take};

/// The functions that were there before ours.
#[derive(Clone, Copy, Default)]
struct Earlier {
    error_log: usize,
    activate: usize,
    send_headers: usize,
}

thread_local! {
    static EARLIER: Cell<Option<Earlier>> = const { Cell::new(None) };
    /// The request's status is sent, or its failure is recorded.
    static IS_SETTLED: Cell<bool> = const { Cell::new(false) };
}

/// At the first throw, since none of this matters before.
pub fn watch(engine: Engine) -> Option<()> {
    let mut earlier = Earlier::default();
    if let Some(hook) = (gb_core::settings::captures_swallowed() && !runs_tests())
        .then(|| engine.handler_of(c"error_log"))
        .flatten()
    {
        // SAFETY: a function of PHP's takes its frame and a place for its result.
        earlier.error_log = unsafe { hook.replace(on_error_log as *const c_void) };
    }
    if let Some(server) = web_server() {
        // SAFETY: this hook takes nothing.
        earlier.activate = unsafe { server.on_request().replace(on_request as *const c_void) };
        // SAFETY: this one takes the headers.
        earlier.send_headers = unsafe { server.on_headers().replace(on_headers as *const c_void) };
    }
    EARLIER.replace(Some(earlier)).map(drop)
}

fn web_server() -> Option<Server> {
    HOOKS.get()?.engine.server().filter(|server| server.name().is_some_and(|name| name != "cli"))
}

pub fn is_a_server() -> bool {
    web_server().is_some()
}

pub fn runs_tests() -> bool {
    let is_runner = |script: &String| {
        ["phpunit", "pest"]
            .iter()
            .any(|it| script.rsplit('/').next().is_some_and(|name| name.starts_with(it)))
    };
    PROCESS.with_borrow(|process| process.argv.iter().flatten().next().is_some_and(is_runner))
}

/// The one being served. It has now failed, so no status of its own is looked at.
pub fn failed_request() -> Option<Request> {
    let (method, target) = web_server()?.request()?;
    IS_SETTLED.set(true);
    Some(Request::new(&method, &target))
}

extern "C" fn on_request() -> c_int {
    guarded(|| {
        THROWS.take();
        IS_SETTLED.set(false);
        Some(())
    });
    match EARLIER.get().map_or(0, |it| it.activate) {
        0 => 0,
        // SAFETY: it is the function that was there before ours.
        earlier => unsafe { std::mem::transmute::<usize, extern "C" fn() -> c_int>(earlier)() },
    }
}

extern "C" fn on_headers(headers: Headers) -> c_int {
    /// `SAPI_HEADER_DO_SEND`, as for a server that has no such function.
    const ONE_BY_ONE: c_int = 2;
    guarded(|| answered(headers.status()?));
    match EARLIER.get().map_or(0, |it| it.send_headers) {
        0 => ONE_BY_ONE,
        // SAFETY: it is the function that was there before ours.
        earlier => unsafe { std::mem::transmute::<usize, extern "C" fn(Headers) -> c_int>(earlier)(headers) },
    }
}

/// A process serves one request at a time, so each throw that is kept is this one's.
fn answered(status: u16) -> Option<()> {
    (!IS_SETTLED.replace(true) && !(400..500).contains(&status)).then_some(())?;
    // Every stack begins at the project's entry script, and frameworks throw on their way to an error page.
    let is_the_projects = |throw: &Throw| throw.failure.frames.iter().skip(1).any(|frame| !frame.is_library);
    let failure = take(|throw| throw.was_logged)
        .or_else(|| (status >= 500).then(|| take(is_the_projects).or_else(|| take(|_| true)))?)?;
    let request = failed_request().map(|request| Request { status: Some(status), ..request });
    let source = if status >= 500 { "request" } else { "logging" };
    save(HOOKS.get()?, Record { failure, request, source: source.to_owned(), ..Record::default() })
}

extern "C" fn on_error_log(frame: Call, result: usize) {
    guarded(|| logged(frame));
    let Some(Earlier { error_log, .. }) = EARLIER.get() else { return };
    // SAFETY: it is PHP's own `error_log`.
    unsafe { std::mem::transmute::<usize, extern "C" fn(Call, usize)>(error_log)(frame, result) }
}

/// It is given the throwable, or a text that quotes its message.
fn logged(frame: Call) -> Option<()> {
    let argument = frame.first_argument()?;
    let text = argument.text(Limits::MESSAGE_READ).unwrap_or_default();
    let is_it = |throw: &Throw| match argument.object() {
        Some(object) => throw.object == object.id() && throw.origin == origin(object),
        None => {
            !throw.failure.exception.message.is_empty() && text.contains(&throw.failure.exception.message)
        }
    };
    let failure = THROWS.with_borrow_mut(|throws| {
        let throw = throws.iter_mut().find(|it| is_it(it)).filter(|it| !it.was_logged)?;
        throw.was_logged = true;
        Some(throw.failure.clone())
    })?;
    // Whether a request expected it depends on its status.
    (!is_a_server() || IS_SETTLED.get()).then_some(())?;
    save(HOOKS.get()?, Record { failure, source: "logging".to_owned(), ..Record::default() })
}

/// PHPUnit calls this method of a test that has not passed. Says whether the frame is of it.
pub fn heard_a_verdict(frame: Call) -> bool {
    let is_it = frame.runs("onNotSuccessfulTest");
    is_it.then(|| guarded(|| test_failed(frame)));
    is_it
}

fn test_failed(frame: Call) -> Option<()> {
    let (test, thrown) = (frame.receiver()?, frame.first_argument()?.object()?);
    let class = thrown.class_name();
    (!class.starts_with("PHPUnit\\")
        || !["Skipped", "Incomplete", "Warning", "Risky"].iter().any(|it| class.contains(it)))
    .then_some(())?;
    let failure = take(|throw| throw.object == thrown.id() && throw.origin == origin(thrown))
        .or_else(|| describe(thrown))?;
    let fields = test.properties(200)?;
    let method = ["methodName", "name"].iter().find_map(|name| property(&fields, name)?.text(200))?;
    let compared = || {
        let sides = property(&thrown.properties(64)?, "comparisonFailure")?.object()?.properties(64)?;
        let mut walker = Capture::begin()?.walker;
        let mut side = |name| Some(walker.copy(&mut Values, &property(&sides, name)?));
        Some(Comparison { actual: side("actual")?, operator: "==".to_owned(), expected: side("expected")? })
    };
    let test = Some(format!("{}::{method}", test.class_name()));
    save(
        HOOKS.get()?,
        Record { failure, test, comparison: compared(), source: "test".to_owned(), ..Record::default() },
    )
}
