//! Hands a selection to the project's own test runners.

mod checkout;

mod union;

use std::collections::BTreeMap;

use std::path::Path;

use gb_syntax::Language;
use serde::Serialize;

use checkout::Checkout;

pub use union::{Branch, Union};

pub use crate::runners::Outcome;
pub use crate::runners::error::RunError;
use crate::runners::error::check_interrupt;
use crate::runners::{self, Share, Site};
use crate::selection::Selection;
use gb_workspace::git::Git;

#[derive(Debug, Default, Serialize, schemars::JsonSchema)]
pub struct Run {
    /// The highest of any runner's.
    pub exit_code: u8,
    pub runners: Vec<Outcome>,
    /// Why some tests could not be run.
    pub errors: Vec<RunError>,
    /// The untracked files that an isolated run did without.
    pub left_out: Vec<String>,
}

impl Run {
    /// Makes a failure part of the result. Only an interruption stays an error.
    pub fn settled(result: Result<Self, RunError>) -> Result<Self, RunError> {
        result.or_else(|error| {
            check_interrupt()?;
            Ok(Self { exit_code: error.exit_code(), errors: vec![error], ..Self::default() })
        })
    }
}

/// `root` is absolute.
pub fn in_place(root: &Path, selection: &Selection) -> Result<Run, RunError> {
    run_at(Site::at(root), selection)
}

/// On `HEAD` and the changes to tracked files, or only the staged ones.
pub fn isolated(root: &Path, selection: &Selection, staged: bool) -> Result<Run, RunError> {
    if selection.is_empty_change {
        return Ok(Run::default());
    }
    let git = Git::around(root)?;
    let checkout = Checkout::of(&git)?;
    checkout.apply(&git, staged)?;
    let folder = checkout.enter(&git, root);
    if let Some(missing) = selection.tests.keys().find(|it| !folder.join(it).exists()) {
        return Err(RunError::NotIsolated(missing.clone()));
    }
    Ok(Run { left_out: git.untracked()?, ..run_at(Site { folder: &folder, home: root }, selection)? })
}

fn run_at(site: Site, selection: &Selection) -> Result<Run, RunError> {
    let suite = &selection.suite;
    let mut shares: BTreeMap<Language, Share> = BTreeMap::new();
    for test in &suite.tests {
        let share = shares.entry(test.language.family()).or_default();
        match selection.tests.contains_key(&test.path) {
            true => share.chosen.push(&test.path),
            false => share.left_out.push(test),
        }
    }
    shares.retain(|_, it| !it.chosen.is_empty());
    let mut planned = Vec::from_iter(
        shares.iter().map(|(&family, share)| runners::jobs(site, &suite.settings, family, share)),
    );
    if planned.is_empty() && selection.doubt.is_some() {
        // A runner may know of tests that no file's name gives away.
        let others = Language::ALL
            .iter()
            .filter(|&&language| language == language.family() && language != Language::Python);
        let mut found = [&Language::JavaScript].into_iter().chain(others);
        let found =
            found.find_map(|&family| runners::jobs(site, &suite.settings, family, &Share::default()).ok());
        planned.push(found.ok_or(RunError::NoTests));
    }
    let jobs = planned.into_iter().flat_map(|it| match it {
        Ok(jobs) => jobs.into_iter().map(Ok).collect(),
        Err(error) => vec![Err(error)],
    });
    let mut run = Run::default();
    for job in jobs {
        let one = job.and_then(|job| job.run());
        let one =
            Run::settled(one.map(|it| Run { exit_code: it.exit_code, runners: vec![it], ..Run::default() }))?;
        run.exit_code = run.exit_code.max(one.exit_code);
        run.runners.extend(one.runners);
        run.errors.extend(one.errors);
    }
    Ok(run)
}
