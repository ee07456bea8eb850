//! The test files from which the graph leads to a change.

use std::collections::{BTreeMap, BTreeSet};

use gb_change::diff::{Diff, FileChange, Side};
use gb_graph::symbols::SymbolGraph;

use super::climb::{Affected, Climber, Wave};
use super::{Doubt, Link, Step, alone, climb_from, is_measured, load, opaque, readers, touched};
use crate::file_role::{Role, Roles};
use crate::suite::Suite;

/// In a larger project, resolving every call is a wait.
const FILES_CLIMBED_AT_ONCE: usize = 500;
const EARLY_STEPS: usize = 2;

#[derive(Default)]
pub(super) struct Found {
    pub tests: BTreeMap<String, Vec<Step>>,
    pub opaque: BTreeSet<String>,
}

pub(super) fn select(
    diff: &Diff,
    mut climber: Climber,
    suite: &Suite,
    roles: &Roles,
) -> Result<Found, Doubt> {
    let (after, mut found) = (climber.graph, Found::default());
    let is_document = |change: &&FileChange| {
        [&change.before, &change.after]
            .into_iter()
            .flatten()
            .all(|version| roles.role(&version.path) == Role::Document)
    };
    let (documents, others): (Vec<_>, Vec<_>) = diff.files.iter().partition(is_document);
    let mut seeds = touched::seeds(&others, after, Side::After)?;
    if suite.tests.is_empty() && !others.is_empty() {
        return Err(Doubt::NoTestReached);
    }
    if suite.settings.pytest.collects_doctests {
        return Err(Doubt::Doctests);
    }
    if after.project().files.len() > FILES_CLIMBED_AT_ONCE {
        early_doubt(&mut climber, &seeds).map_or(Ok(()), Err)?;
    }
    if !touched::is_inside_functions(&others, &seeds) {
        let older =
            load(&diff.root, &diff.before, false).map_err(|error| Doubt::UnreadableRange(error.into()))?;
        let before = SymbolGraph::new(&older);
        let mut older_seeds = Vec::new();
        for seed in touched::seeds(&others, &before, Side::Before)? {
            // A function that only changed inside has the callers that it had.
            match touched::counterpart(seed, &before, after) {
                Some(same) => seeds.push(same),
                None => older_seeds.push(seed),
            }
        }
        if let Some(place) = touched::newly_broken_import(&before, after) {
            return Err(Doubt::BrokenImport(place));
        }
        if !older_seeds.is_empty() {
            found.add_reached(&Climber::new(&before, &Suite::of(&older)), suite, &older_seeds)?;
        }
    }
    let climber = climber.with_every_call();
    found.add_reached(&climber, suite, &seeds)?;
    let documents = Vec::from_iter(
        documents.iter().map(|change| change.path()).chain(diff.outside.iter().map(String::as_str)),
    );
    if !documents.is_empty() {
        found.add(&climber, suite, &climber.climb_calls(&readers::seeds(&climber, &documents)));
    }
    if !others.is_empty() || !documents.is_empty() {
        found.add_opaque(&climber, suite);
    }
    Ok(found)
}

impl Found {
    fn add_reached(&mut self, climber: &Climber, suite: &Suite, seeds: &[Affected]) -> Result<(), Doubt> {
        let (wave, doubt) = climb_from(climber, seeds);
        self.add(climber, suite, &wave);
        doubt.map_or(Ok(()), Err)
    }

    fn add(&mut self, climber: &Climber, suite: &Suite, wave: &Wave) {
        for test in &suite.tests {
            if let Some(file) = climber.project().file_at(&test.path).filter(|&file| wave.reaches(file)) {
                self.tests.entry(test.path.clone()).or_insert_with(|| wave.chain(climber.graph, file));
            }
        }
    }

    fn add_opaque(&mut self, climber: &Climber, suite: &Suite) {
        let wave = climber.climb_calls(&opaque::seeds(climber));
        for test in &suite.tests {
            let chain = match test.file {
                None => alone(&test.path, Link::Unread),
                Some(_) if !is_measured(test.language) => alone(&test.path, Link::NeverNarrowed),
                Some(file) if wave.reaches(file) => wave.chain(climber.graph, file),
                Some(_) => continue,
            };
            self.opaque.insert(test.path.clone());
            self.tests.entry(test.path.clone()).or_insert(chain);
        }
    }
}

/// In a large project a doubt is often a few calls away, and then the other calls need not be resolved.
fn early_doubt(climber: &mut Climber, seeds: &[Affected]) -> Option<Doubt> {
    let (mut wave, mut doubt) = climb_from(climber, seeds);
    for _ in 0..EARLY_STEPS {
        if doubt.is_none() {
            climber.extend(&wave);
            (wave, doubt) = climb_from(climber, seeds);
        }
    }
    doubt
}
