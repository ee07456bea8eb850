//! Shows what is captured by crashing real programs into a throwaway history.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use gb_arming::python::{Python, State};
use gb_arming::runtimes::{Arming, RUNTIMES, Runtime};
use gb_arming::{unpack, variable};
use gb_history::{History, Scope};
use serde::Serialize;

use super::cases::SUITES;

#[derive(Serialize, schemars::JsonSchema)]
pub struct Trial {
    pub runtime: &'static str,
    pub case: &'static str,
    pub expected: bool,
    /// `None` when the program could not be run.
    pub observed: Option<bool>,
    pub detail: String,
    pub ok: bool,
}

/// Python is tried as it stands. The other runtimes are armed for the trial.
pub fn run(python: Result<Python, String>) -> Result<Vec<Trial>, gb_arming::Error> {
    let hooks = unpack::unpack()?;
    let mut trials = Vec::new();
    for (suite, runtime) in
        SUITES.iter().filter_map(|suite| Some((suite, RUNTIMES.iter().find(|it| it.id == suite.runtime)?)))
    {
        let program = match runtime.arming {
            Arming::Environment => python.as_ref().ok().map(|python| python.executable.clone()),
            // Its hook is compiled here, which takes the SDK.
            Arming::Variable { hook, .. } if !hooks.join(hook).exists() => None,
            _ => gb_workspace::programs::find(&[runtime.program]),
        };
        let Some(program) = program else {
            let detail = format!(
                "`{}`{} is not installed",
                runtime.program,
                if runtime.id == "dotnet" { " with its SDK" } else { "" }
            );
            trials.push(Trial {
                runtime: runtime.id,
                case: "any",
                expected: false,
                observed: None,
                detail,
                ok: true,
            });
            continue;
        };
        let is_unarmed =
            runtime.id == "python" && python.as_ref().is_ok_and(|python| python.state() == State::Off);
        for &(case, expected, source) in suite.cases {
            let expected = expected && (case != "unawaited task" || gb_core::settings::captures_swallowed());
            let outcome =
                count_records(runtime, &program, &hooks, suite.file, &suite.template.replace('…', source));
            let detail = match &outcome {
                Err(error) => error.clone(),
                Ok(0) if expected && is_unarmed => "this Python is not armed; run `gb on`".to_owned(),
                Ok(records @ 2..) => format!("{records} records"),
                Ok(_) => String::new(),
            };
            let ok = outcome == Ok(expected.into());
            trials.push(Trial {
                runtime: runtime.id,
                case,
                expected,
                observed: outcome.ok().map(|it| it > 0),
                detail,
                ok,
            });
        }
    }
    Ok(trials)
}

/// Crashes one program. `interpreter` stands in for the one on `PATH`.
pub(crate) fn prove(id: &str, interpreter: Option<&Path>) -> Result<(), String> {
    let known =
        SUITES.iter().find(|suite| suite.runtime == id).zip(RUNTIMES.iter().find(|runtime| runtime.id == id));
    let crash = known.and_then(|(suite, runtime)| {
        Some((suite, runtime, suite.cases.iter().find(|(_, is_recorded, _)| *is_recorded)?.2))
    });
    let (suite, runtime, source) = crash.ok_or("gb has no test program for it")?;
    let program =
        interpreter.map(Path::to_owned).or_else(|| gb_workspace::programs::find(&[runtime.program]));
    let (program, hooks) =
        (program.ok_or("it is not installed")?, unpack::folder().map_err(|error| error.to_string())?);
    match count_records(runtime, &program, &hooks, suite.file, &suite.template.replace('…', source))? {
        0 => Err("its test crash left no record; `gb status` lists the versions that are covered".into()),
        _ => Ok(()),
    }
}

fn count_records(
    runtime: &Runtime,
    program: &Path,
    hooks: &Path,
    file: &str,
    source: &str,
) -> Result<usize, String> {
    let folder = tempfile::tempdir().map_err(|error| format!("cannot make a temporary folder: {error}"))?;
    let (folder, history) = (folder.path(), folder.path().join("history"));
    fs::write(folder.join(file), source).map_err(|error| format!("cannot write the program: {error}"))?;
    let run = |command: &mut Command| {
        // No pipe, which a daemon that the runtime starts would keep open.
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        let outcome = command.current_dir(folder).env("GB_HOME", &history).status();
        outcome.map_err(|error| format!("cannot run {:?}: {error}", command.get_program()))
    };
    let words: Vec<OsString> = match runtime.id {
        "native" => {
            run(Command::new(program).args(["-g", file, "-o", "case"])).map(|_| vec!["./case".into()])?
        }
        "dotnet" => {
            gb_arming::dotnet::compile_program(&folder.join(file)).ok_or("its SDK is not installed")?
        }
        _ => vec![program.into(), file.into()],
    };
    let runner = matches!(runtime.arming, Arming::Runner).then(std::env::current_exe).and_then(Result::ok);
    let mut words = runner.into_iter().flat_map(|gb| [gb.into(), "run".into()]).chain(words);
    let exports = variable::changes(Some(hooks)).into_iter().filter_map(|(name, value)| Some((name, value?)));
    run(Command::new(words.next().unwrap_or_default()).args(words).envs(exports))?;
    History::at(history)
        .entries(&Scope::default())
        .map(|entries| entries.len())
        .map_err(|error| error.to_string())
}
