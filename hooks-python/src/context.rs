//! What was going on: the parts of a record that `_galaxy_brain.context` and the stack tell of.

use gb_core::context::{Comparison, LOG_LINES, SourceKind};
use gb_core::record::Record;
use gb_core::settings::Limits;
use gb_core::value::Walker;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::values::Values;
use crate::{Object, literal, raw, request};

/// The packages that run a function of the project's as a task.
const QUEUES: [&str; 7] = ["celery", "rq", "dramatiq", "huey", "arq", "apscheduler", "taskiq"];

/// A variable of the Python half, which is loaded only once an adapter is.
fn shared<'py>(py: Python<'py>, name: &str) -> Option<Object<'py>> {
    let module =
        raw::sys(py, c"modules")?.cast_into::<PyDict>().ok()?.get_item("_galaxy_brain.context").ok()??;
    raw::instance_dict(&module)?.get_item(name).ok()?
}

pub fn tests_running(py: Python<'_>) -> usize {
    shared(py, "tests_running").and_then(|count| count.extract().ok()).unwrap_or(0)
}

/// Each exception with the message that its report gave.
pub fn heard(py: Python<'_>) -> Vec<(Object<'_>, Object<'_>)> {
    shared(py, "heard").and_then(|pairs| pairs.extract().ok()).unwrap_or_default()
}

/// `about` is the status, for a request that was answered.
pub fn describe<'py>(
    record: &mut Record,
    values: &mut Values<'py>,
    walker: &mut Walker,
    error: &Object<'py>,
    about: &Object<'py>,
) {
    let lines = shared(error.py(), "log_lines").and_then(|lines| raw::sequence(&lines, 2 * LOG_LINES));
    record.log =
        lines.iter().flat_map(|it| &it.0).filter_map(|line| raw::text(line, Limits::MESSAGE_READ)).collect();
    record.request = request::being_served(values, walker, error);
    let (frames, mut kind) = (&record.failure.frames, SourceKind::of(&record.source));
    let is_a_queues = |module: &str| QUEUES.contains(&module.split('.').next().unwrap_or_default());
    if kind == SourceKind::Task || frames.first().and_then(|it| it.module.as_deref()).is_some_and(is_a_queues)
    {
        record.task = frames.iter().find(|frame| !frame.is_library).and_then(|frame| frame.function.clone());
        kind = SourceKind::Task;
    }
    if let Some(request) = &mut record.request {
        request.status = literal::integer(about).and_then(|status| status.parse().ok());
        // The project let it out, and the server logs it.
        if kind == SourceKind::Log && frames.first().is_some_and(|frame| frame.is_library) {
            kind = SourceKind::Request;
        }
    }
    record.source_kind = Some(kind);
    let sides = shared(error.py(), "comparison").filter(|_| kind == SourceKind::Test);
    if let Some([actual, operator, expected]) =
        sides.and_then(|it| raw::sequence(&it, 3)).as_ref().map(|it| it.0.as_slice())
    {
        record.comparison = raw::text(operator, 20).map(|operator| Comparison {
            actual: walker.copy(values, actual),
            operator,
            expected: walker.copy(values, expected),
        });
    }
}
