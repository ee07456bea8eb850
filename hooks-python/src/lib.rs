//! The native part of the Python hook. `_galaxy_brain` loads it when something has failed.
//!
//! Nothing here calls the program's code or lets go of the interpreter's lock. `parallel` is for where it has none.

mod class;
mod context;
mod exception;
mod interruption;
mod libraries;
mod literal;
mod marks;
mod message;
mod parallel;
mod raw;
mod request;
mod sighting;
mod stack;
mod values;

use std::cell::Cell;
use std::io::Write;

use gb_core::context::SourceKind;
use gb_core::record::{Process, Record};
use gb_core::{Capture, debug, guarded, held, settings, storm};
use pyo3::prelude::*;

use exception::Exceptions;
use sighting::Sighting;
use values::Values;

type Object<'py> = Bound<'py, PyAny>;

#[pymodule(gil_used = false)]
fn _galaxy_brain_native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    // A relative path is taken from where the program stands now.
    guarded(debug::file);
    module.add_function(wrap_pyfunction!(is_new, module)?)?;
    module.add_function(wrap_pyfunction!(capture, module)?)?;
    module.add_function(wrap_pyfunction!(forget_held, module)?)?;
    module.add_function(wrap_pyfunction!(sample, module)?)?;
    module.add_function(wrap_pyfunction!(message_writers, module)?)?;
    module.add_function(wrap_pyfunction!(announce, module)?)
}

/// False for a failure that is already recorded, or that has repeated so often that it is only counted.
/// `about` is the thread that failed, the test's id, or the file and line that logged it.
#[pyfunction]
fn is_new(source: &str, error: Object<'_>, about: Object<'_>) -> bool {
    guarded(|| {
        let sighting = Sighting::of(&error, source, &about)?;
        if sighting.is_repeated_report(is_fatal(source), source == "test") {
            debug!("python", "an exception from {source} is left alone: it was reported before");
            return Some(false);
        }
        if awaits_a_verdict(error.py(), source) {
            return Some(held::has_room());
        }
        Some(is_fatal(source) || !storm::counted(sighting.site))
    })
    .unwrap_or(false)
}

fn awaits_a_verdict(py: Python<'_>, source: &str) -> bool {
    let is_swallowed = SourceKind::of(source).is_swallowed() && !is_fatal(source);
    // A pool's forked worker inherits the count, and hears no verdict.
    is_swallowed && source != "pool" && context::tests_running(py) > usize::from(source == "test")
}

/// The test that was running has not failed.
#[pyfunction]
fn forget_held() {
    guarded(|| {
        held::settle(None);
        Some(())
    });
}

fn is_fatal(source: &str) -> bool {
    matches!(source, "excepthook" | "atexit" | "process" | "exit")
}

/// Records a failure, and returns the notice to print. `heard` holds each exception whose `__str__`
/// Python ran, with what it returned.
#[pyfunction(pass_module)]
fn capture<'py>(
    module: &Bound<'py, PyModule>,
    source: &str,
    error: Object<'py>,
    about: Object<'py>,
    mut heard: Vec<(Object<'py>, Object<'py>)>,
) -> PyResult<Option<String>> {
    thread_local!(static CAPTURING: Cell<bool> = const { Cell::new(false) });
    // The collector can run a failing finalizer in the middle of a capture.
    if CAPTURING.replace(true) {
        debug!("python", "an exception from {source} is left alone: it came during another capture");
        return Ok(None);
    }
    let notice = guarded(|| {
        let mut values = Values::new(module.py())?;
        let libraries = stack::Libraries::new(&module.getattr("stdlib").ok()?);
        is_wanted(&mut values, source, &error, &about, &libraries).then_some(())?;
        let sighting = Sighting::of(&error, source, &about)?;
        let is_held = awaits_a_verdict(module.py(), source);
        let mut capture = match (is_fatal(source), is_held) {
            (true, _) => Capture::begin(),
            (_, true) => Capture::begin_uncounted(sighting.site),
            _ => Capture::begin_at(sighting.site),
        }?;
        heard.extend(context::heard(module.py()));
        let thread = match source {
            "threading" => values.field(&about, "_name").and_then(|name| raw::text(&name, 200)),
            "excepthook" | "atexit" => Some("MainThread".to_owned()),
            _ => None,
        };
        let mut record = Record {
            language: "python".to_owned(),
            survived: Some(!is_fatal(source)),
            source: source.replace("atexit", "excepthook"),
            thread,
            test: raw::text(&about, 500),
            failure: Exceptions::new(&mut values, &mut capture, libraries, &heard).read(&error),
            process: process(module.py()),
            ..Record::default()
        };
        context::describe(&mut record, &mut values, &mut capture.walker, &error, &about);
        if is_held {
            held::keep(sighting.raised_at, capture, record);
            return None;
        } else if let Some(test) = &record.test {
            let earlier = held::withdraw(sighting.raised_at);
            held::settle(Some(test));
            record.request = record.request.take().or(earlier.and_then(|it| it.request));
        }
        let saved = capture.save(record).ok()?;
        sighting.was_stored_at(&saved.path);
        saved.notice()
    });
    CAPTURING.set(false);
    interruption::resume().map(|()| notice)
}

fn is_wanted<'py>(
    values: &mut Values<'py>,
    source: &str,
    error: &Object<'py>,
    about: &Object<'py>,
    libraries: &stack::Libraries,
) -> bool {
    // A pool's worker has recorded the original, with its locals.
    let is_a_copy = exception::came_from_a_pool(values, error) && settings::captures_swallowed();
    let reason = match source {
        _ if !exception::is_failure(values, error) => "it is a request to stop",
        _ if is_a_copy => "it is a copy of what a pool's worker has recorded",
        "threading" if settings::switch("GB_NO_THREADS") => "GB_NO_THREADS is set",
        "exit" if !stack::is_a_failing_exit(values, about, libraries) => {
            "the project asked for no failing exit"
        }
        "atexit" if !stack::reached_the_top(values, error) => "it did not end the program",
        "logging" | "print" | "task" | "future" | "pool" if raw::traceback(error).is_none() => {
            "it was never raised"
        }
        _ => return true,
    };
    debug!("python", "an exception from {source} is left alone: {reason}");
    false
}

fn process(py: Python<'_>) -> Process {
    let text = |name| raw::text(&raw::sys(py, name)?, 4096);
    let version = text(c"version").and_then(|version| Some(version.split(' ').next()?.to_owned()));
    let words = raw::sys(py, c"argv").and_then(|argv| raw::sequence(&argv, 1000));
    Process {
        argv_count: words.as_ref().map(|(_, count)| *count),
        argv: words.map(|(words, _)| words.iter().filter_map(|word| raw::text(word, 8192)).collect()),
        runtime: version.as_ref().map(|version| format!("python {version}")),
        python: version,
        executable: text(c"executable"),
        ..Process::default()
    }
}

/// This exception and those related to it, each with the class whose own `__str__` writes its message.
#[pyfunction]
fn message_writers(error: Object<'_>) -> Vec<(Object<'_>, Object<'_>)> {
    guarded(|| {
        let mut values = Values::new(error.py())?;
        let family = exception::family(&mut values, &error);
        let with_writer = |member| message::own_writer(&mut values, &member).map(|writer| (member, writer));
        Some(family.into_iter().filter_map(with_writer).collect())
    })
    .unwrap_or_default()
}

/// The redacted JSON of a call's arguments or result.
#[pyfunction]
fn sample<'py>(
    py: Python<'py>,
    values: Vec<(String, Object<'py>)>,
    around: Vec<(String, Object<'py>)>,
) -> Option<String> {
    guarded(|| gb_core::samples::take(&mut Values::new(py)?, values, around))
}

#[pyfunction]
fn announce(py: Python<'_>, notice: Option<String>) {
    // Without a stderr, descriptor 2 may be some file of the program's.
    if raw::sys(py, c"stderr").is_some_and(|stderr| !stderr.is_none()) {
        let _ = std::io::stderr().write_all(notice.unwrap_or_default().as_bytes());
    }
}
