//! The tests that a change can affect. Whatever cannot be accounted for selects them all.
//!
//! The recording decides for each case that it can speak for, and the graph for the rest.

mod by_graph;
pub(crate) mod climb;
mod doubt;
mod link;
mod loads;
pub(crate) mod opaque;
pub(crate) mod python;
mod readers;
mod tokens;
pub(crate) mod touched;
mod unseen;
mod words;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use gb_change::diff::{Diff, Scope, Side};
use gb_graph::symbols::{SymbolGraph, SymbolId};
use gb_graph::{FileId, LoadOptions, Origin, Project, TreeError};
use gb_syntax::{Extent, Language};

pub use climb::Step;
use climb::{Affected, Climber, Wave};
pub use doubt::{Disuse, Doubt, Reason};
pub use link::Link;
pub(crate) use unseen::{climb_from, is_a_tools_settings};

use crate::file_role::{self, Role, Roles};
use crate::recording::choice::{self, Choice, FileChoice};
use crate::recording::{Recording, RecordingError, Stored};
use crate::suite::Suite;

pub struct Selection {
    pub suite: Suite,
    /// Each selected file, with the chain that leads to it. A chain is empty when all are selected.
    pub tests: BTreeMap<String, Vec<Step>>,
    /// Set when the whole suite is selected.
    pub doubt: Option<Doubt>,
    pub symbols: BTreeSet<String>,
    /// The tests that are selected whatever changed.
    pub opaque: BTreeSet<String>,
    /// The changed modules that no test loads.
    pub unloaded: BTreeSet<String>,
    pub is_empty_change: bool,
    pub used_learning: bool,
    pub warnings: Vec<Disuse>,
    pub(crate) recorded: Choice,
    /// The files that failed when they last ran.
    pub(crate) failures: BTreeSet<String>,
    /// How long each recorded file took.
    pub(crate) seconds: BTreeMap<String, f64>,
    /// The changed files that are still there.
    pub(crate) changed: Vec<String>,
}

#[derive(Clone, Copy)]
pub(crate) struct Purpose<'a> {
    /// The user's own folder, where the recording and the tools are.
    pub home: &'a Path,
    pub will_run: bool,
}

/// How many of the recorded cases are selected.
#[derive(serde::Serialize, schemars::JsonSchema)]
pub struct CaseCount {
    pub selected: usize,
    pub total: usize,
    /// For each selected file that runs in part, the cases that it runs.
    pub in_part: BTreeMap<String, Vec<String>>,
}

pub(crate) fn is_measured(language: Language) -> bool {
    language.spec().tests.can_be_narrowed
}

/// `is_throwaway` keeps a tree that will not be seen again out of the cache.
pub(crate) fn load(root: &Path, origin: &Origin, is_throwaway: bool) -> Result<Project, TreeError> {
    let options = LoadOptions {
        skips_templates: true,
        origin: origin.clone(),
        include_nested: true,
        include_generated: true,
        extent: Extent::Details,
        skips_cache: is_throwaway,
        progress: None,
    };
    Project::load(root, &options)
}

impl Selection {
    /// Fails only when the root cannot be read.
    pub fn of(root: &Path, scope: &Scope, will_run: bool) -> Result<Self, TreeError> {
        Self::for_copy(root, scope, Purpose { home: root, will_run })
    }

    /// Every test, with no change to go by.
    pub(crate) fn whole(project: &Project) -> Self {
        let mut selection = Self::empty(project);
        selection.select_all(Doubt::Asked);
        selection
    }

    pub(crate) fn for_copy(root: &Path, scope: &Scope, purpose: Purpose) -> Result<Self, TreeError> {
        let (diff, recording) = rayon::join(|| Diff::read(root, scope), || Stored::of(purpose.home).load());
        let project =
            load(root, diff.as_ref().map_or(&Origin::Disk, |diff| &diff.after), root != purpose.home)?;
        let mut selection = Self::empty(&project);
        selection.is_empty_change =
            diff.as_ref().is_ok_and(|diff| diff.files.is_empty() && diff.outside.is_empty());
        if selection.is_empty_change {
            return Ok(selection);
        }
        if let Ok(recording) = &recording {
            let tests = || selection.suite.tests.iter().map(|test| test.path.clone());
            let failures = BTreeSet::from_iter(recording.failures());
            selection.failures = tests().filter(|path| failures.contains(path.as_str())).collect();
            selection.seconds =
                tests().filter_map(|path| recording.seconds(&path).map(|seconds| (path, seconds))).collect();
        }
        let diff = diff.map_err(|error| Doubt::UnreadableRange(Arc::new(error.into())));
        if let Err(doubt) = diff.and_then(|diff| selection.narrow(diff, &project, recording, purpose)) {
            selection.select_all(doubt);
        }
        Ok(selection)
    }

    fn empty(project: &Project) -> Self {
        let (tests, symbols, opaque, unloaded, warnings, recorded, failures, seconds, changed) =
            Default::default();
        Self {
            suite: Suite::of(project),
            doubt: None,
            is_empty_change: false,
            used_learning: false,
            tests,
            symbols,
            opaque,
            unloaded,
            warnings,
            recorded,
            failures,
            seconds,
            changed,
        }
    }

    fn select_all(&mut self, doubt: Doubt) {
        self.tests = self.suite.tests.iter().map(|test| (test.path.clone(), Vec::new())).collect();
        (self.doubt, self.recorded) = (Some(doubt), Choice::default());
    }

    /// The whole suite is run for its recording.
    pub(crate) fn is_learning(&self) -> bool {
        matches!(self.doubt, Some(Doubt::Asked))
    }

    pub fn reason(&self) -> Reason {
        match &self.doubt {
            Some(doubt) => Reason::Doubt(doubt.clone()),
            None if self.is_empty_change => Reason::NothingChanged,
            None if self.tests.is_empty() => Reason::NoneReached,
            None if self.used_learning => Reason::Learned,
            None => Reason::Reached,
        }
    }

    /// The changed modules that no test loads, and the changed functions that no recorded test enters.
    pub fn untested(&self) -> BTreeSet<String> {
        self.unloaded.iter().chain(self.recorded.untested.values()).cloned().collect()
    }

    /// `None` unless the recording knows single cases.
    pub fn cases(&self) -> Option<CaseCount> {
        let files = Vec::from_iter(
            self.recorded
                .files
                .iter()
                .filter(|(_, file)| file.cases.iter().any(|case| !case.name.is_empty())),
        );
        let selected = files
            .iter()
            .filter(|(path, _)| self.tests.contains_key(*path))
            .map(|(path, file)| file.cases.len() - self.left_out_cases(path).count());
        let is_in_part =
            |path: &String| self.tests.contains_key(path) && self.left_out_cases(path).next().is_some();
        let names = |file: &FileChoice| {
            file.cases.iter().filter(|case| !case.is_unaffected).map(|case| case.name.clone()).collect()
        };
        let in_part = files
            .iter()
            .filter(|(path, _)| is_in_part(path))
            .map(|(path, file)| ((*path).clone(), names(file)))
            .collect();
        (!files.is_empty()).then(|| CaseCount {
            in_part,
            selected: selected.sum(),
            total: files.iter().map(|(_, file)| file.cases.len()).sum(),
        })
    }

    /// The cases of a selected file that need not run.
    pub(crate) fn left_out_cases(&self, path: &str) -> impl Iterator<Item = &choice::CaseChoice> {
        let file = self.recorded.files.get(path).filter(|file| !file.is_whole);
        file.into_iter()
            .flat_map(|file| &file.cases)
            .filter(|case| case.is_unaffected && !case.name.is_empty())
    }

    /// The selected files: last failures first, then those nearest to the change.
    pub(crate) fn in_order(&self) -> Vec<&str> {
        let breadth = |path: &str| {
            let cases = self.recorded.files.get(path).into_iter().flat_map(|file| &file.cases);
            cases.filter(|case| !case.is_unaffected).map(|case| case.breadth).min().unwrap_or(0)
        };
        let mut order = Vec::from_iter(self.tests.iter());
        order.sort_by_cached_key(|(path, chain)| {
            (!self.failures.contains(*path), self.opaque.contains(*path), chain.len(), breadth(path))
        });
        order.into_iter().map(|(path, _)| path.as_str()).collect()
    }

    fn narrow(
        &mut self,
        mut diff: Diff,
        project: &Project,
        recording: Result<Recording, RecordingError>,
        purpose: Purpose,
    ) -> Result<(), Doubt> {
        let (graph, roles) = (SymbolGraph::new(project), Roles::of(project));
        self.symbols.extend(
            diff.files
                .iter()
                .flat_map(|change| change.touched(&graph, Side::After))
                .map(|symbol| graph.qual(symbol)),
        );
        self.symbols.extend(touched::in_earlier_text(&diff, project));
        self.changed = diff.files.iter().map(|change| change.path().to_owned()).collect();
        if let Some(path) = diff.outside.iter().find(|path| file_role::by_name(path) != Role::Document) {
            return Err(Doubt::OutsideRoot(path.clone()));
        }
        diff.files.retain(|change| {
            [&change.before, &change.after]
                .into_iter()
                .flatten()
                .any(|version| roles.role(&version.path) != Role::Inert)
        });
        let recording = match recording {
            Ok(recording) => Some(recording).filter(Recording::has_uses),
            Err(RecordingError::Absent) => None,
            Err(error) => return Err(Doubt::Recording(Arc::new(error))),
        };
        let climber = Climber::without_calls(&graph, &self.suite);
        let changed = diff.files.iter().filter_map(|change| change.file_in(&graph, Side::After));
        let unloaded = changed.filter(|&file| {
            !climber.is_loaded(file) && !project[file].is_test && is_measured(project[file].language)
        });
        let unloaded = Vec::from_iter(unloaded.map(|file| project.module_name(file).to_owned()));
        match (&recording, choice::removed_source(&diff, &roles)) {
            (None, _) => {}
            (Some(_), Some(path)) => self.warnings.push(Disuse::Removed(path.to_owned())),
            (Some(recording), None) => {
                self.recorded = recording.choose(&diff, &climber, &self.suite, purpose)?;
                self.used_learning = true;
            }
        }
        let is_decided = |path: &str| {
            self.recorded.files.get(path).is_some_and(|file| file.chain.is_some() || !file.is_undecided)
        };
        let (decided, undecided): (Vec<_>, Vec<_>) =
            self.suite.tests.iter().map(|test| test.path.clone()).partition(|path| is_decided(path));
        for path in decided {
            if let Some(FileChoice { chain: Some(chain), .. }) = self.recorded.files.get(&path) {
                self.opaque.extend(chain.iter().any(|step| step.how == Link::Launched).then(|| path.clone()));
                self.tests.insert(path, chain.clone());
            }
        }
        if !self.used_learning || !undecided.is_empty() {
            match by_graph::select(&diff, climber, &self.suite, &roles) {
                Ok(mut found) => {
                    self.opaque.extend(undecided.iter().filter(|path| found.opaque.contains(*path)).cloned());
                    self.tests.extend(undecided.iter().filter_map(|path| found.tests.remove_entry(path)));
                }
                Err(doubt) if undecided.len() == self.suite.tests.len() => return Err(doubt),
                Err(_) => self
                    .tests
                    .extend(undecided.into_iter().map(|path| (path.clone(), alone(&path, Link::Unrecorded)))),
            }
        }
        for path in &self.failures {
            self.tests.entry(path.clone()).or_insert_with(|| alone(path, Link::Failed));
        }
        self.unloaded.extend(unloaded);
        Ok(())
    }
}

/// The test files from which a chain of calls, certain or possible, leads to a symbol.
pub fn tests_reaching(graph: &SymbolGraph, symbol: SymbolId) -> Vec<String> {
    let project = graph.project();
    let suite = Suite::of(project);
    if suite.tests.is_empty() {
        return Vec::new();
    }
    let climber = Climber::new(graph, &suite);
    let mut reached = BTreeSet::from([symbol]);
    let mut pending = vec![symbol];
    while let Some(callee) = pending.pop() {
        pending.extend(climber.calls_of(callee).iter().map(|it| it.caller).filter(|&it| reached.insert(it)));
    }
    // Top-level code runs in whoever loads its file.
    let loaded = reached.iter().filter(|it| **it == SymbolId::module(it.file));
    let wave: Wave =
        climber.climb(&Vec::from_iter(loaded.map(|it| (Affected::Load(it.file), Link::Changed))));
    let is_test = |it: SymbolId| project[it.file].language != Language::Rust || graph.is_test(it);
    let files: BTreeSet<FileId> = reached.into_iter().filter(|&it| is_test(it)).map(|it| it.file).collect();
    let tests = suite
        .tests
        .into_iter()
        .filter(|test| test.file.is_some_and(|it| files.contains(&it) || wave.reaches(it)));
    tests.map(|it| it.path).collect()
}

pub(crate) fn alone(path: &str, how: Link) -> Vec<Step> {
    vec![Step { symbol: path.to_owned(), file: path.to_owned(), how }]
}
