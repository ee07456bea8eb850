//! Throwables that a program keeps to itself: given to `error_log`, answered with 5xx, or failing a test.

use std::cell::Cell;
use std::ffi::{c_char, c_int, c_void};

use gb_core::context::{Comparison, Request};
use gb_core::record::Record;
use gb_core::settings::Limits;
use gb_core::{Capture, guarded};

use super::zend::{Address, Values, swap_hook};
use super::{HOOKS, PROCESS, THROWS, Throw, describe, origin, property, save, take};
use crate::host::symbol;

// In `sapi_module_struct`.
const ACTIVATE: usize = 32;
const SEND_HEADERS: usize = 96;
/// In `sapi_headers_struct`.
const STATUS: usize = 56;
// In `sapi_globals_struct`.
const METHOD: usize = 8;
const QUERY: usize = 16;
const PATH: usize = 48;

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
pub fn watch() -> Option<()> {
    let mut earlier = Earlier::default();
    if gb_core::settings::captures_swallowed() && !runs_tests() {
        Address::handler_of(c"error_log")
            .inspect(|handler| earlier.error_log = swap_hook(*handler, on_error_log as *const c_void));
    }
    if let Some(server) = symbol(c"sapi_module").filter(|_| is_a_server()) {
        earlier.activate = swap_hook(server as usize + ACTIVATE, on_request as *const c_void);
        earlier.send_headers = swap_hook(server as usize + SEND_HEADERS, on_headers as *const c_void);
    }
    EARLIER.replace(Some(earlier)).map(drop)
}

pub fn interface() -> Option<String> {
    Address(symbol(c"sapi_module")? as usize).c_string(0)
}

pub fn is_a_server() -> bool {
    interface().is_some_and(|name| name != "cli")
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
    let globals = Address(symbol(c"sapi_globals").filter(|_| is_a_server())? as usize);
    // FPM gives the script's path, and keeps the one that was asked for among its variables.
    let asked = sent_target().or_else(|| {
        globals.c_string(PATH).map(|path| match path.contains('?') {
            true => path,
            false => format!("{path}?{}", globals.c_string(QUERY).unwrap_or_default()),
        })
    })?;
    IS_SETTLED.set(true);
    Some(Request::new(&globals.c_string(METHOD)?, &asked))
}

fn sent_target() -> Option<String> {
    const GET_VARIABLE: usize = 72;
    let get = Address(symbol(c"sapi_module")? as usize).word(GET_VARIABLE).filter(|it| *it != 0)?;
    // SAFETY: it is the server's `getenv`, which gives null or a string of the request's.
    unsafe {
        crate::text(std::mem::transmute::<usize, extern "C" fn(*const c_char, usize) -> *const c_char>(get)(
            c"REQUEST_URI".as_ptr(),
            11,
        ))
    }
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

extern "C" fn on_headers(headers: usize) -> c_int {
    /// `SAPI_HEADER_DO_SEND`, as for a server that has no such function.
    const ONE_BY_ONE: c_int = 2;
    guarded(|| answered(Address(headers).word(STATUS)? as u16));
    match EARLIER.get().map_or(0, |it| it.send_headers) {
        0 => ONE_BY_ONE,
        // SAFETY: it is the function that was there before ours.
        earlier => unsafe { std::mem::transmute::<usize, extern "C" fn(usize) -> c_int>(earlier)(headers) },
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

extern "C" fn on_error_log(frame: usize, result: usize) {
    guarded(|| logged(Address(frame)));
    let Some(Earlier { error_log, .. }) = EARLIER.get() else { return };
    // SAFETY: it is PHP's own `error_log`.
    unsafe { std::mem::transmute::<usize, extern "C" fn(usize, usize)>(error_log)(frame, result) }
}

/// It is given the throwable, or a text that quotes its message.
fn logged(frame: Address) -> Option<()> {
    let argument = frame.first_argument()?;
    let text = argument.text(Limits::MESSAGE_READ).unwrap_or_default();
    let is_it = |throw: &Throw| match argument.object() {
        Some(object) => throw.object == object && throw.origin == origin(object),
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
pub fn heard_a_verdict(frame: Address) -> bool {
    let is_it = frame.runs("onNotSuccessfulTest");
    is_it.then(|| guarded(|| test_failed(frame)));
    is_it
}

fn test_failed(frame: Address) -> Option<()> {
    let (test, thrown) = (frame.receiver()?, frame.first_argument()?.object()?);
    let class = thrown.class_name();
    (!class.starts_with("PHPUnit\\")
        || !["Skipped", "Incomplete", "Warning", "Risky"].iter().any(|it| class.contains(it)))
    .then_some(())?;
    let failure = take(|throw| throw.object == thrown && throw.origin == origin(thrown))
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
