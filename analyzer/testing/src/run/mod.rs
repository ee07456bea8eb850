//! Hands a selection to the project's own test runners, and records what they ran.

pub(crate) mod checkout;
mod installed;
mod union;
mod verdict;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use gb_syntax::Language;
use gb_workspace::git::Git;
use serde::Serialize;

use checkout::Checkout;
pub use union::{Branch, Union};
pub use verdict::Outcome;
pub(crate) use verdict::Results;

use crate::recording::Recorder;
pub use crate::runners::error::RunError;
use crate::runners::error::check_interrupt;
pub use crate::runners::obstacle::Obstacle;
use crate::runners::{self, Share, Site};
use crate::selection::Selection;
use crate::trace::{Event, Places};

#[derive(Debug, Default, Serialize, schemars::JsonSchema)]
pub struct Run {
    /// The highest of any runner's.
    pub exit_code: u8,
    pub runners: Vec<Outcome>,
    /// Why some tests could not be run.
    pub errors: Vec<RunError>,
    /// The untracked files that an isolated run did without.
    pub left_out: Vec<String>,
    /// The files that the runners report as run.
    pub ran: Vec<String>,
    /// How many cases of those, where a runner names them.
    pub ran_cases: usize,
    /// How long the tests that were left out took when they last ran.
    pub seconds_saved: f64,
    /// The files that failed in part and passed whole. From now on they run whole.
    pub depend_on_order: Vec<String>,
    /// Why the recording was not brought up to date.
    pub recording_error: Option<RunError>,
    /// How many test files the recording can speak for.
    #[serde(skip)]
    pub learned_files: usize,
    /// The changed functions that no test had entered before, and that one now has.
    #[serde(skip)]
    pub newly_tested: BTreeSet<String>,
}

impl Run {
    /// Makes a failure part of the result. Only an interruption stays an error.
    pub fn settled(result: Result<Self, RunError>) -> Result<Self, RunError> {
        result.or_else(|error| {
            check_interrupt()?;
            Ok(Self { exit_code: error.exit_code(), errors: vec![error], ..Self::default() })
        })
    }

    /// The status of what has failed, with nothing for tests that did not or could not run.
    pub fn failure_code(&self) -> u8 {
        let failed =
            self.runners.iter().filter(|outcome| outcome.has_failed()).map(|outcome| outcome.exit_code);
        failed
            .chain(self.errors.iter().filter(|error| !error.is_missing_runner()).map(RunError::exit_code))
            .max()
            .unwrap_or(0)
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

/// Runs every test, and starts the recording afresh.
pub fn learn(root: &Path) -> Result<Run, RunError> {
    let recorder = Recorder::start(Site::at(root))?;
    let mut run = record(Site::at(root), &Selection::whole(recorder.project()), recorder)?;
    let status = run.exit_code;
    match run.recording_error.take() {
        Some(error @ RunError::NotRecorded(_)) if run.learned_files > 0 => {
            run.errors.push(error);
            Ok(run)
        }
        Some(error) => Err(error),
        None if run.runners.is_empty() => Err(run.errors.pop().unwrap_or(RunError::NoTests)),
        None if run.learned_files == 0 => Err(RunError::NothingLearned(status)),
        None => Ok(run),
    }
}

fn run_at(site: Site, selection: &Selection) -> Result<Run, RunError> {
    if selection.is_empty_change {
        return Ok(Run::default());
    }
    record(site, selection, Recorder::start(site)?)
}

fn record(site: Site, selection: &Selection, recorder: Recorder) -> Result<Run, RunError> {
    let mut run = Run::default();
    let (mut events, mut places) = (Vec::new(), Places::new(site.folder));
    let changed = Vec::from_iter(selection.changed.iter().cloned().chain(recorder.recently_written()));
    for (family, share) in shares(selection, &changed) {
        let mut attempt = Attempt::of(site, selection, family, &share, &mut places)?;
        if let Some(file) = attempt.fails_only_in_parts(selection, &share) {
            attempt = confirm(site, selection, family, &share, (attempt, &file), &mut places, &mut run)?;
        }
        run.runners.extend(attempt.outcomes);
        run.errors.extend(attempt.errors);
        events.extend(attempt.events);
    }
    if selection.tests.is_empty() && selection.doubt.is_some() {
        // A runner may know of tests that no file's name gives away.
        let others = Language::ALL
            .iter()
            .filter(|&&language| language == language.family() && language != Language::Python);
        let has_runner = |family: &&Language| {
            runners::jobs(site, &selection.suite.settings, **family, &Share::default()).is_ok()
        };
        let family =
            [&Language::JavaScript].into_iter().chain(others).find(has_runner).ok_or(RunError::NoTests)?;
        let attempt = Attempt::of(site, selection, *family, &Share::default(), &mut places)?;
        (run.runners, run.errors, events) = (attempt.outcomes, attempt.errors, attempt.events);
    }
    let codes =
        run.runners.iter().map(|outcome| outcome.exit_code).chain(run.errors.iter().map(RunError::exit_code));
    run.exit_code = codes.max().unwrap_or(0);

    let results = Results {
        depend_on_order: run.depend_on_order.iter().cloned().collect(),
        ..Results::of(&events, &mut places)
    };
    run.ran = results.ended.keys().cloned().collect();
    run.ran_cases = results.ended.values().flat_map(BTreeMap::keys).filter(|case| !case.is_empty()).count();
    let left_out = selection
        .seconds
        .iter()
        .filter(|(path, _)| !selection.tests.contains_key(*path) && !results.ended.contains_key(*path))
        .map(|(_, seconds)| *seconds);
    let cases = selection.tests.keys().flat_map(|path| {
        selection.left_out_cases(path).filter(|case| results.get(path, &case.name).is_none())
    });
    run.seconds_saved =
        left_out.chain(cases.map(|case| case.seconds)).fold(0.0, |sum, seconds| sum + seconds);
    run.recording_error = events.iter().find_map(|event| match event {
        Event::Unrecorded(obstacle) => Some(RunError::NotRecorded(obstacle.clone())),
        _ => None,
    });
    if !results.collected.is_empty() {
        match recorder.finish(&events, &results, selection.is_learning()) {
            Err(error) => run.recording_error = Some(RunError::NotKept(error)),
            Ok(None) => {}
            Ok(Some(recorded)) => {
                run.learned_files = recorded.learned_files;
                let entered = selection
                    .recorded
                    .untested
                    .iter()
                    .filter(|(function, _)| recorded.entered.contains(*function));
                run.newly_tested = entered.map(|(_, name)| name.clone()).collect();
            }
        }
    }
    Ok(run)
}

/// One for each family of languages that has a selected test or a changed file. The second may still
/// fail to compile, or have tests that gb does not know of.
fn shares<'a>(selection: &'a Selection, changed: &'a [String]) -> Vec<(Language, Share<'a>)> {
    let (suite, mut shares) = (&selection.suite.tests, BTreeMap::new());
    let order = BTreeMap::from_iter(selection.in_order().into_iter().zip(0..));
    for test in suite {
        let share: &mut Share = shares.entry(test.language.family()).or_insert_with(|| Share {
            changed,
            suite,
            is_learning: selection.is_learning(),
            ..Share::default()
        });
        if !selection.tests.contains_key(&test.path) {
            share.left_out.push(test);
            continue;
        }
        share.chosen.push(&test.path);
        let cases = Vec::from_iter(selection.left_out_cases(&test.path).map(|case| case.name.as_str()));
        share.left_out_cases.extend((!cases.is_empty()).then_some((test.path.as_str(), cases)));
    }
    let changed_families = BTreeSet::from_iter(
        selection.changed.iter().filter_map(|path| Language::of_path(path)).map(Language::family),
    );
    let checks_other_files = |family| match family {
        Language::Python => selection.suite.settings.pytest.collects_doctests,
        Language::JavaScript => selection.suite.settings.script.lints,
        _ => false,
    };
    let mut shares = Vec::from_iter(shares.into_iter().filter(|(family, share)| {
        !share.chosen.is_empty() || changed_families.contains(family) || checks_other_files(*family)
    }));
    shares.iter_mut().for_each(|(_, share)| share.chosen.sort_by_key(|path| order[path]));
    shares.sort_by_key(|(_, share)| share.chosen.first().map_or(usize::MAX, |path| order[path]));
    shares
}

/// The calls that ran one share.
#[derive(Default)]
struct Attempt {
    outcomes: Vec<Outcome>,
    errors: Vec<RunError>,
    events: Vec<Event>,
    failed_files: Vec<String>,
}

impl Attempt {
    fn of(
        site: Site,
        selection: &Selection,
        family: Language,
        share: &Share,
        places: &mut Places,
    ) -> Result<Self, RunError> {
        let mut attempt = Self::default();
        let jobs = runners::jobs(site, &selection.suite.settings, family, share).unwrap_or_else(|error| {
            attempt.errors.push(error);
            Vec::new()
        });
        for job in jobs {
            match job.run() {
                Err(error) => attempt.errors.push(error),
                Ok(ended) => {
                    let results = Results::of(&ended.events, places);
                    let outcome = results.judge(&ended, share);
                    attempt.events.extend(
                        outcome
                            .not_collected
                            .iter()
                            .map(|file| Event::Collected { file: file.clone(), cases: Vec::new() }),
                    );
                    attempt
                        .outcomes
                        .extend(Some(outcome).filter(|outcome| !ended.only_builds || outcome.exit_code != 0));
                    attempt.failed_files.extend(results.failed_files().map(String::from));
                    attempt.events.extend(ended.events);
                }
            }
        }
        check_interrupt().map(|()| attempt)
    }

    /// The quickest failed file, if each may have failed only for want of the cases that were left out.
    fn fails_only_in_parts(&self, selection: &Selection, share: &Share) -> Option<String> {
        let lacks_state = |path: &String| {
            !selection.failures.contains(path)
                && share.left_out_cases.contains_key(path.as_str())
                && selection.left_out_cases(path).any(|case| case.has_state)
        };
        let seconds = |path: &String| selection.seconds.get(path).copied().unwrap_or_default();
        let quickest = self.failed_files.iter().min_by(|one, other| seconds(one).total_cmp(&seconds(other)));
        quickest.filter(|_| self.failed_files.iter().all(lacks_state)).cloned()
    }
}

/// Runs a failed file whole. If that passes, the first verdict says nothing, and every selected file runs whole.
fn confirm(
    site: Site,
    selection: &Selection,
    family: Language,
    share: &Share,
    (first, file): (Attempt, &str),
    places: &mut Places,
    run: &mut Run,
) -> Result<Attempt, RunError> {
    let left_out =
        share.suite.iter().filter(|test| test.language.family() == family && test.path != file).collect();
    let alone = Share { chosen: vec![file], left_out, left_out_cases: BTreeMap::new(), ..share.clone() };
    let second = Attempt::of(site, selection, family, &alone, places)?;
    if second.outcomes.iter().any(|outcome| outcome.exit_code != 0) || !second.errors.is_empty() {
        return Ok(first);
    }
    let last = match share.chosen.len() {
        1 => second,
        _ => Attempt::of(
            site,
            selection,
            family,
            &Share { left_out_cases: BTreeMap::new(), ..share.clone() },
            places,
        )?,
    };
    run.depend_on_order
        .extend(first.failed_files.into_iter().filter(|path| !last.failed_files.contains(path)));
    Ok(last)
}
