//! The native part of the Python hook. `_galaxy_brain` loads it when something has failed.
//!
//! Nothing here runs the program's code or lets go of the interpreter's lock.

mod class;
mod exception;
mod literal;
mod message;
mod raw;
mod stack;
mod values;

use std::cell::Cell;
use std::io::Write;
use std::sync::atomic::{AtomicUsize, Ordering};

use gb_core::record::{Process, Record};
use gb_core::{Capture, guarded, settings};
use pyo3::prelude::*;

use exception::Exceptions;
use values::Values;

type Object<'py> = Bound<'py, PyAny>;

/// A finalizer that fails once fails for every instance.
const MOST_UNRAISABLE: usize = 10;

#[pymodule]
fn _galaxy_brain_native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(capture, module)?)?;
    module.add_function(wrap_pyfunction!(has_own_str, module)?)?;
    module.add_function(wrap_pyfunction!(announce, module)?)
}

/// Records a failure, and returns the notice to print. `heard` holds each frame of a `__str__`
/// that Python ran, with what it returned.
#[pyfunction(pass_module)]
fn capture<'py>(
    module: &Bound<'py, PyModule>,
    source: String,
    error: Object<'py>,
    thread: Object<'py>,
    heard: Vec<(Object<'py>, Object<'py>)>,
) -> Option<String> {
    thread_local!(static CAPTURING: Cell<bool> = const { Cell::new(false) });
    // The collector can run a failing finalizer in the middle of a capture.
    if CAPTURING.replace(true) {
        return None;
    }
    let notice = guarded(|| {
        let mut values = Values::new(module.py())?;
        if !is_wanted(&mut values, &source, &error) {
            return None;
        }
        let mut capture = Capture::begin()?;
        let thread = match source.as_str() {
            "unraisable" => None,
            _ if thread.is_none() => Some("MainThread".to_owned()),
            _ => values.field(&thread, "_name").and_then(|name| raw::text(&name, 200)),
        };
        let libraries = stack::Libraries::new(&module.getattr("stdlib").ok()?);
        let record = Record {
            language: "python".to_owned(),
            survived: Some(!matches!(source.as_str(), "excepthook" | "atexit")),
            source: source.replace("atexit", "excepthook"),
            thread,
            failure: Exceptions::new(&mut values, &mut capture, libraries, &heard).read(&error),
            process: process(module.py()),
            ..Record::default()
        };
        capture.save(record).ok()?.notice()
    });
    CAPTURING.set(false);
    notice
}

fn is_wanted<'py>(values: &mut Values<'py>, source: &str, error: &Object<'py>) -> bool {
    static UNRAISABLE: AtomicUsize = AtomicUsize::new(0);
    exception::is_failure(values, error)
        && match source {
            "threading" => !settings::switch("GB_NO_THREADS"),
            "unraisable" => UNRAISABLE.fetch_add(1, Ordering::Relaxed) < MOST_UNRAISABLE,
            "atexit" => stack::reached_the_top(values, error),
            _ => true,
        }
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

/// Whether the message of this exception, or of one related to it, takes Python code to write.
#[pyfunction]
fn has_own_str(error: Object<'_>) -> bool {
    guarded(|| {
        let mut values = Values::new(error.py())?;
        let family = exception::family(&mut values, &error);
        Some(family.iter().any(|member| message::is_written_in_python(&mut values, member)))
    })
    .unwrap_or(false)
}

#[pyfunction]
fn announce(py: Python<'_>, notice: Option<String>) {
    // Without a stderr, descriptor 2 may be some file of the program's.
    if raw::sys(py, c"stderr").is_some_and(|stderr| !stderr.is_none()) {
        let _ = std::io::stderr().write_all(notice.unwrap_or_default().as_bytes());
    }
}
