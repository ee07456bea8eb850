//! Shows what is captured by crashing real programs into a throwaway history.

use std::fs;
use std::process::{Command, Stdio};

use gb_arming::python::{Python, State};
use gb_core::settings::localised;
use gb_history::{History, Scope};
use serde::Serialize;

use crate::failure::Failure;
use crate::text::{BAD, DIM, GOOD, Text};

/// A name, whether it must be recorded, and the program.
type Case = (&'static str, bool, &'static str);

const PYTHON: &[Case] = &[
    ("main thread", true, "raise ValueError('main')"),
    ("other thread", true, "import threading\nthreading.Thread(target=lambda: 1 / 0).start()"),
    ("finalizer", true, "class Cart:\n    def __del__(self):\n        raise ValueError('del')\nCart()"),
    (
        "asyncio.run",
        true,
        "import asyncio\nasync def main():\n    raise ValueError('run')\nasyncio.run(main())",
    ),
    (
        "unawaited task",
        false,
        "import asyncio\nasync def task():\n    raise ValueError('task')\n\
         async def main():\n    asyncio.ensure_future(task())\n    await asyncio.sleep(0.01)\nasyncio.run(main())",
    ),
    ("sys.exit(1)", false, "import sys\nsys.exit(1)"),
    ("KeyboardInterrupt", false, "raise KeyboardInterrupt"),
    ("handled error", false, "try:\n    1 / 0\nexcept ZeroDivisionError:\n    pass"),
];

#[derive(Serialize)]
pub struct Trial {
    runtime: &'static str,
    case: &'static str,
    expected: bool,
    /// `None` when the program could not be run.
    observed: Option<bool>,
    detail: String,
    pub ok: bool,
}

pub fn run(python: Result<Python, String>) -> Result<Vec<Trial>, Failure> {
    let python = python.map_err(Failure::new)?;
    let trial = |&(case, expected, program): &Case| {
        let outcome = count_records(&mut Command::new(&python.executable), "case.py", program);
        let detail = match &outcome {
            Err(error) => error.clone(),
            Ok(0) if expected && python.state() == State::Off => {
                "this Python is not armed; run `gb on`".to_owned()
            }
            Ok(records @ 2..) => format!("{records} records"),
            Ok(_) => String::new(),
        };
        let ok = outcome == Ok(expected.into());
        Trial {
            runtime: "python",
            case,
            expected,
            observed: outcome.ok().map(|records| records > 0),
            detail,
            ok,
        }
    };
    Ok(PYTHON.iter().map(trial).collect())
}

fn count_records(command: &mut Command, file: &str, program: &str) -> Result<usize, String> {
    let folder = tempfile::tempdir().map_err(|error| format!("cannot make a temporary folder: {error}"))?;
    let history = folder.path().join("history");
    fs::write(folder.path().join(file), program)
        .map_err(|error| format!("cannot write the program: {error}"))?;
    command.arg(file).current_dir(folder.path()).env("GB_HOME", &history).stdin(Stdio::null());
    command.output().map_err(|error| format!("cannot run {:?}: {error}", command.get_program()))?;
    History::at(history)
        .entries(&Scope::default())
        .map(|entries| entries.len())
        .map_err(|error| error.to_string())
}

pub fn text(trials: &[Trial], out: &mut Text) {
    for trial in trials {
        let outcome = match trial.observed {
            Some(true) => localised("recorded", "registrado"),
            Some(false) => localised("not recorded", "no registrado"),
            None => localised("not run", "no ejecutado"),
        };
        let (style, verdict) = match (trial.ok, trial.observed) {
            (false, _) => (BAD, "FAIL"),
            (true, None) => (DIM, "-"),
            (true, Some(_)) => (GOOD, "ok"),
        };
        out.styled(style, format!("{verdict:<5}"))
            .push(format!("{:<8}{:<24}{outcome}", trial.runtime, trial.case));
        out.line(if trial.detail.is_empty() { String::new() } else { format!(": {}", trial.detail) });
    }
}
