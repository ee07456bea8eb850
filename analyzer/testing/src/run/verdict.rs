//! What a runner's report shows: which tests ran, and whether every selected one did.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::runners::{Ended, Share};
use crate::trace::{Event, Places, Verdict};

/// pytest's status for a run without tests. Here it stands for any selected test that did not run.
const NOT_RUN: u8 = 5;

#[derive(Debug, Serialize, schemars::JsonSchema)]
pub struct Outcome {
    pub command: Vec<String>,
    pub exit_code: u8,
    pub no_tests_ran: bool,
    /// The runner's count of tests, or else the last line that it printed.
    pub summary: String,
    /// The selected tests that the runner has no result for, though it did not fail.
    pub not_run: Vec<String>,
    /// The selected files in which the runner, by its own settings, finds no test.
    pub not_collected: Vec<String>,
    pub seconds: f64,
}

#[derive(Default)]
pub(crate) struct Results {
    pub collected: BTreeMap<String, BTreeSet<String>>,
    /// By file and case, with the seconds.
    pub ended: BTreeMap<String, BTreeMap<String, (Verdict, f64)>>,
    /// The files that passed whole, after a part of them had failed.
    pub depend_on_order: BTreeSet<String>,
}

impl Outcome {
    /// A test or a build has failed, as opposed to not having run.
    pub fn has_failed(&self) -> bool {
        self.exit_code != 0 && !self.no_tests_ran && self.not_run.is_empty()
    }
}

impl Results {
    pub fn of(events: &[Event], places: &mut Places) -> Self {
        let mut results = Self::default();
        for event in events {
            match event {
                Event::Collected { file, cases } => {
                    let Some(path) = places.inside(file) else { continue };
                    results.collected.entry(path).or_default().extend(cases.iter().cloned());
                }
                Event::Result { file, case, verdict, seconds } => {
                    let Some(path) = places.inside(file) else { continue };
                    let known =
                        results.ended.entry(path).or_default().entry(case.clone()).or_insert((*verdict, 0.0));
                    *known = (known.0.max(*verdict), known.1 + seconds);
                }
                _ => {}
            }
        }
        results
    }

    pub fn get(&self, path: &str, case: &str) -> Option<&(Verdict, f64)> {
        self.ended.get(path)?.get(case)
    }

    pub fn failed_files(&self) -> impl Iterator<Item = &str> {
        let failed = self
            .ended
            .iter()
            .filter(|(_, cases)| cases.values().any(|(verdict, _)| *verdict == Verdict::Failed));
        failed.map(|(path, _)| path.as_str())
    }

    pub fn judge(&self, ended: &Ended, share: &Share) -> Outcome {
        let mut not_run = Vec::new();
        for (path, cases) in &self.collected {
            let left_out =
                BTreeSet::from_iter(share.left_out_cases.get(path.as_str()).into_iter().flatten().copied());
            let missing = Vec::from_iter(
                cases
                    .iter()
                    .filter(|case| !left_out.contains(case.as_str()) && self.get(path, case).is_none()),
            );
            match missing.len() {
                0 => {}
                count if count == cases.len() => not_run.push(path.clone()),
                _ => not_run.extend(missing.iter().map(|case| format!("{path}::{case}"))),
            }
        }
        let has_discovered = ended.events.iter().any(|event| matches!(event, Event::Discovered));
        let not_collected = Vec::from_iter(
            ended
                .files
                .iter()
                .filter(|file| has_discovered && self.collected.get(*file).is_none_or(BTreeSet::is_empty))
                .cloned(),
        );
        let is_silent = has_discovered && self.ended.is_empty() && !ended.only_builds;
        // Every test that the runner has is known to be unaffected.
        let had_nothing_to_do =
            share.is_narrowed() && not_run.is_empty() && (has_discovered || ended.files.is_empty());
        let found_none =
            ended.shows_no_tests && self.ended.is_empty() || is_silent && ended.status == NOT_RUN;
        let has_failed = ended.status != 0 && !found_none;
        let no_tests_ran = found_none && !had_nothing_to_do;
        Outcome {
            command: ended.command.clone(),
            exit_code: match () {
                () if has_failed => ended.status,
                () if no_tests_ran || !not_run.is_empty() => NOT_RUN,
                () => 0,
            },
            no_tests_ran,
            summary: ended.summary.clone(),
            not_run: if has_failed { Vec::new() } else { not_run },
            not_collected: if has_failed { Vec::new() } else { not_collected },
            seconds: ended.seconds,
        }
    }
}
