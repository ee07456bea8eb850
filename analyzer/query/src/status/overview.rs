//! What is armed, and what the history holds.

use std::collections::BTreeMap;
use std::path::PathBuf;

use gb_arming::python::{Python, State};
use gb_core::settings;
use gb_history::{History, IndexEntry, Scope, Stage, is_ephemeral};
use serde::Serialize;

use super::runtimes::{self, RuntimeStatus};

#[derive(Serialize, schemars::JsonSchema)]
pub struct Overview {
    pub version: &'static str,
    /// Whether `GB_DISABLE` overrides whatever is armed.
    pub disabled: bool,
    pub python: Option<PythonStatus>,
    pub python_error: Option<String>,
    pub runtimes: Vec<RuntimeStatus>,
    pub history: PathBuf,
    pub project: Option<PathBuf>,
    pub last_capture: Option<IndexEntry>,
    pub captures: u64,
    pub failures: BTreeMap<Stage, usize>,
    pub usage_last_7_days: BTreeMap<String, usize>,
}

#[derive(Serialize, schemars::JsonSchema)]
pub struct PythonStatus {
    pub state: State,
    pub version: String,
    pub interpreter: PathBuf,
    pub pth: PathBuf,
}

impl Overview {
    pub fn take(python: Result<Python, String>) -> Result<Self, gb_history::Error> {
        let (history, scope) = (History::open()?, Scope::here(false));
        let mut groups = history.groups(&scope)?;
        let captures = groups.iter().map(|group| group.count).sum();
        groups.retain(|group| !is_ephemeral(group.place.as_deref()));
        history.follow_commits(&mut groups);
        let mut failures =
            BTreeMap::from([Stage::Captured, Stage::Read, Stage::Quiet, Stage::Back].map(|it| (it, 0)));
        groups.iter().for_each(|group| *failures.entry(group.stage).or_default() += 1);
        Ok(Self {
            version: env!("CARGO_PKG_VERSION"),
            disabled: settings::switch("GB_DISABLE"),
            runtimes: runtimes::survey(
                scope.project.as_deref(),
                python.as_ref().is_ok_and(|it| it.state() != State::Off),
            ),
            python_error: python.as_ref().err().cloned(),
            python: python.ok().map(|python| PythonStatus {
                state: python.state(),
                version: python.version(),
                pth: python.pth(),
                interpreter: python.executable,
            }),
            history: history.home().to_owned(),
            last_capture: history.newest(&scope)?,
            project: scope.project,
            captures,
            failures,
            usage_last_7_days: history.usage(7),
        })
    }
}
