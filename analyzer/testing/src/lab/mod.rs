//! Experiments on a failing test, in a throwaway copy of the working tree.

mod calls;
mod minimal;
mod steps;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use gb_graph::{Origin, Project};
use gb_syntax::Language;
use gb_workspace::git::Git;
use gb_workspace::paths;
use serde::Serialize;

pub use calls::{Call, Ending, Function};
pub use minimal::minimal;
pub use steps::{Path as StepPath, Spectrum, Step};

use crate::Suite;
use crate::run::checkout::Checkout;
use crate::run::{Results, RunError};
use crate::runners::{self, Share, Site};
use crate::trace::{Event, Launch, Places, Verdict};

/// Undoing half a change can make a loop endless. A run may take this many times as long as the first.
const PATIENCE: u32 = 4;
const LEAST_PATIENCE: Duration = Duration::from_secs(4);

/// The files that differ from today's. `None` is one that is not there.
pub type State = BTreeMap<String, Option<Vec<u8>>>;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Test {
    pub file: String,
    /// Without one, the whole file.
    pub case: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Outcome {
    Passed,
    Failed,
    /// With the last line that the runner printed.
    NotRun(String),
    TimedOut,
}

/// What a runner's recorder is told.
#[derive(Default, Serialize)]
pub(crate) struct Experiment<'a> {
    /// The cases to run, of the files that do not run whole.
    pub only: BTreeMap<String, Vec<String>>,
    #[serde(flatten)]
    watch: Watch<'a>,
    #[serde(skip)]
    pub launch: Option<&'a Launch>,
}

#[derive(Default, Serialize)]
#[serde(tag = "watch", rename_all = "lowercase")]
enum Watch<'a> {
    #[default]
    Verdicts,
    /// The steps of one test, in order.
    Path,
    /// Which of some steps each test takes.
    Steps {
        steps: Vec<(&'a str, u32, u32)>,
    },
    Calls {
        functions: Vec<(&'a str, &'a str, u32, u32)>,
        hooks: &'a Path,
    },
}

impl Experiment<'_> {
    /// The nearest tests come first, in case the time runs out.
    pub fn is_ordered(&self) -> bool {
        matches!(self.watch, Watch::Steps { .. })
    }
}

pub struct Lab<'a> {
    _checkout: Checkout,
    folder: PathBuf,
    project: &'a Project,
    /// Where the runner is started, from the root.
    start: String,
    /// Its paths are from there.
    suite: Suite,
    pub test: Test,
    deadline: Instant,
    /// How long the first run took.
    pub pace: Duration,
    pub runs: usize,
    /// Today's content of the files that have another.
    replaced: State,
    /// Since the last run.
    written: Vec<String>,
    launch: Option<Launch>,
}

struct Ran {
    outcome: Outcome,
    events: Vec<Event>,
    results: Results,
}

impl<'a> Lab<'a> {
    /// `start` is the folder of the test's package, which is empty for the root.
    pub fn open(project: &'a Project, start: &str, test: Test, deadline: Instant) -> Result<Self, RunError> {
        let git = Git::around(&project.root)?;
        let checkout = Checkout::of(&git)?;
        let folder = checkout.mirror(&git, &project.root)?;
        let (pace, runs, replaced, written, launch) = Default::default();
        let suite = Suite::of(&crate::selection::load(&project.root.join(start), &Origin::Disk, false)?);
        Ok(Self {
            _checkout: checkout,
            folder,
            project,
            start: start.to_owned(),
            suite,
            test,
            deadline,
            pace,
            runs,
            replaced,
            written,
            launch,
        })
    }

    /// Those of the test's language and package.
    pub fn test_files(&self) -> Vec<String> {
        let own = self.suite.tests.iter().filter(|test| Some(test.language.family()) == self.language());
        own.map(|test| paths::child(&self.start, &test.path)).collect()
    }

    fn places(&self) -> Places {
        Places::new(&self.folder).starting_in(&self.start)
    }

    pub fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    pub fn has_time(&self) -> bool {
        self.time_left() > self.pace
    }

    pub fn language(&self) -> Option<Language> {
        Language::of_path(&self.test.file).map(Language::family)
    }

    /// A file's content in a state.
    pub fn content(&self, state: &State, path: &str) -> Option<Vec<u8>> {
        state
            .get(path)
            .or(self.replaced.get(path))
            .cloned()
            .unwrap_or_else(|| fs::read(self.folder.join(path)).ok())
    }

    /// Runs the test alone.
    pub fn run(&mut self, state: &State) -> Result<Outcome, RunError> {
        Ok(self.run_alone(state, Watch::Verdicts)?.outcome)
    }

    /// Runs today's test with others, in the runner's order. Gives the cases of the files that ran too.
    pub fn run_with(&mut self, others: &[Test]) -> Result<(Outcome, Vec<Test>), RunError> {
        let tests = Vec::from_iter(others.iter().cloned().chain([self.test.clone()]));
        let mut files = Vec::from_iter(tests.iter().map(|test| test.file.clone()));
        files.sort();
        files.dedup();
        let ran = self.attempt(&State::new(), &files, cases_of(&tests), Watch::Verdicts, self.time_left())?;
        let mut places = self.places();
        let cases = ran.events.iter().filter_map(|event| match event {
            Event::Result { file, case, .. } if !case.is_empty() => {
                Some(Test { file: places.inside(file)?, case: Some(dotted(case)) })
            }
            _ => None,
        });
        Ok((ran.outcome.clone(), cases.collect()))
    }

    fn run_alone(&mut self, state: &State, watch: Watch) -> Result<Ran, RunError> {
        let times = if matches!(watch, Watch::Verdicts) { PATIENCE } else { 3 * PATIENCE };
        let limit =
            if self.pace.is_zero() { self.time_left() } else { LEAST_PATIENCE.max(self.pace * times) };
        let (began, test) = (Instant::now(), [self.test.clone()]);
        let ran = self.attempt(state, std::slice::from_ref(&test[0].file), cases_of(&test), watch, limit)?;
        if state.is_empty() && (self.pace.is_zero() || self.runs == 2) {
            self.pace = began.elapsed();
        }
        Ok(ran)
    }

    fn attempt(
        &mut self,
        state: &State,
        files: &[String],
        only: BTreeMap<String, Vec<String>>,
        watch: Watch,
        limit: Duration,
    ) -> Result<Ran, RunError> {
        self.set(state)?;
        let (began, written) = (SystemTime::now(), std::mem::take(&mut self.written));
        let from_start = |path: &String| local(&self.start, path).to_owned();
        let (files, written) =
            (Vec::from_iter(files.iter().map(from_start)), Vec::from_iter(written.iter().map(from_start)));
        let only = only.into_iter().map(|(file, cases)| (from_start(&file), cases)).collect();
        let experiment = Experiment { only, watch, launch: self.launch.as_ref() };
        let family = self.language().ok_or(RunError::NoTests)?;
        let others = self
            .suite
            .tests
            .iter()
            .filter(|test| test.language.family() == family && !files.contains(&test.path));
        let share = Share {
            chosen: files.iter().map(String::as_str).collect(),
            left_out: others.collect(),
            changed: &written,
            suite: &self.suite.tests,
            experiment: Some(&experiment),
            ..Share::default()
        };
        let [folder, home] = [&self.folder, &self.project.root]
            .map(|top| top.join(&self.start).components().collect::<PathBuf>());
        let site = Site { folder: &folder, home: &home };
        let (mut events, mut ending) = (Vec::new(), Outcome::NotRun(String::new()));
        let deadline = self.deadline.min(Instant::now() + limit);
        for job in runners::jobs(site, &self.suite.settings, family, &share)?
            .into_iter()
            .filter(|job| !job.only_builds())
        {
            let ended = job.into_experiment(deadline).run()?;
            let has_report = ended.events.iter().any(|event| matches!(event, Event::Discovered));
            ending = match ended.status {
                _ if ended.is_late => Outcome::TimedOut,
                _ if ending == Outcome::Failed => Outcome::Failed,
                _ if has_report || ended.shows_no_tests => Outcome::NotRun(ended.summary),
                0 => Outcome::Passed,
                _ => Outcome::Failed,
            };
            events.extend(ended.events);
        }
        self.runs += 1;
        if self.runs == 1 && !self.has_built_scripts(began) {
            self.launch = events.iter().find_map(|event| {
                if let Event::Launch(launch) = event { Some(launch.clone()) } else { None }
            });
        }
        let results = Results::of(&events, &mut self.places());
        Ok(Ran { outcome: self.verdict(&results).unwrap_or(ending), events, results })
    }

    fn is_the_test(&self, file: &str, case: &str) -> bool {
        let is_named = |own: &String| {
            dotted(case)
                .strip_prefix(own.as_str())
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('['))
        };
        file == self.test.file && self.test.case.as_ref().is_none_or(is_named)
    }

    /// By the case where the runner names it, and else by its file.
    fn verdict(&self, results: &Results) -> Option<Outcome> {
        let (file, ended) = (&self.test.file, results.ended.get(&self.test.file)?);
        let has_cases = results.collected.get(file).into_iter().flatten().any(|case| !case.is_empty());
        let own = ended
            .iter()
            .filter(|(case, _)| self.is_the_test(file, case))
            .map(|(_, (verdict, _))| *verdict)
            .max();
        // A file that cannot be loaded fails for every case.
        let whole = ended
            .get("")
            .map(|(verdict, _)| *verdict)
            .filter(|verdict| !has_cases || *verdict == Verdict::Failed);
        match own.or(whole)? {
            Verdict::Passed => Some(Outcome::Passed),
            Verdict::Failed => Some(Outcome::Failed),
            Verdict::Skipped => None,
        }
    }

    /// Then the runner cannot do without the script that starts it.
    fn has_built_scripts(&self, since: SystemTime) -> bool {
        let mut walk = ignore::WalkBuilder::new(&self.folder);
        walk.standard_filters(false).hidden(true).filter_entry(|entry| {
            !["node_modules", "coverage"].iter().any(|name| entry.file_name() == *name)
        });
        let is_new = |entry: &ignore::DirEntry| {
            entry.metadata().ok().and_then(|file| file.modified().ok()).is_some_and(|time| time >= since)
        };
        self.language() != Some(Language::JavaScript)
            || walk
                .build()
                .flatten()
                .any(|entry| Language::of_path(&entry.path().to_string_lossy()).is_some() && is_new(&entry))
    }

    fn set(&mut self, state: &State) -> Result<(), RunError> {
        for path in state.keys() {
            self.replaced.entry(path.clone()).or_insert_with(|| fs::read(self.folder.join(path)).ok());
        }
        for (path, today) in &self.replaced {
            let (wanted, place) = (state.get(path).unwrap_or(today), self.folder.join(path));
            // A link may lead back to the user's own files.
            let is_own = place
                .ancestors()
                .find_map(|above| dunce::canonicalize(above).ok())
                .is_some_and(|real| real.starts_with(&self.folder));
            if is_own && fs::read(&place).ok() != *wanted {
                match wanted {
                    Some(bytes) => fs::create_dir_all(place.parent().unwrap_or(&place))
                        .and_then(|()| fs::write(&place, bytes))?,
                    None => fs::remove_file(&place)?,
                }
                self.written.push(path.clone());
            }
        }
        self.replaced.retain(|path, _| state.contains_key(path));
        Ok(())
    }
}

/// A path as a runner knows it that was started in a folder.
fn local<'p>(start: &str, path: &'p str) -> &'p str {
    paths::below(start, path).unwrap_or(path)
}

/// pytest writes `Class::method`, and unittest `Class.method`.
pub fn dotted(case: &str) -> String {
    case.replace("::", ".")
}

/// For the files that no test names whole.
fn cases_of(tests: &[Test]) -> BTreeMap<String, Vec<String>> {
    let mut cases: BTreeMap<String, Vec<String>> = BTreeMap::new();
    tests.iter().for_each(|test| cases.entry(test.file.clone()).or_default().extend(test.case.clone()));
    tests.iter().filter(|test| test.case.is_none()).for_each(|test| drop(cases.remove(&test.file)));
    cases
}
