//! The test files that a change can affect. Whatever cannot be accounted for selects them all.

pub(crate) mod climb;
mod doubt;
mod link;
mod loads;
mod opaque;
pub(crate) mod python;
mod tokens;
mod touched;
mod words;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use gb_graph::symbols::{SymbolGraph, SymbolId};
use gb_graph::{FileId, LoadOptions, Origin, Project, TreeError};
use gb_syntax::symbols::DefKind;
use gb_syntax::{Extent, Language};

pub use climb::Step;
use climb::{Affected, Climber, Wave};
pub use doubt::{Doubt, Reason};
pub use link::Link;

use crate::learn::{Disuse, Learned};
use crate::paths;
use crate::suite::Suite;
use gb_change::diff::{Diff, Scope, Side};

/// Folders of programs that people run, and that no framework loads into a test.
const STANDALONE: &[&str] = &["examples", "example", "docs", "doc", "benchmarks", "benchmark", "bench"];

/// In a larger project, resolving every call is a wait.
const FILES_CLIMBED_AT_ONCE: usize = 500;
const EARLY_STEPS: usize = 2;

pub struct Selection {
    pub suite: Suite,
    /// Each selected file, with the chain that leads to it. A chain is empty when all are selected.
    pub tests: BTreeMap<String, Vec<Step>>,
    /// Set when the whole suite is selected.
    pub doubt: Option<Doubt>,
    pub symbols: BTreeSet<String>,
    /// The tests that are selected whatever changed.
    pub opaque: BTreeSet<String>,
    pub is_empty_change: bool,
    pub used_learning: bool,
    pub warnings: Vec<Disuse>,
}

fn is_measured(language: Language) -> bool {
    language.spec().tests.can_be_narrowed
}

pub(crate) fn load(root: &Path, origin: &Origin) -> Result<Project, TreeError> {
    let options = LoadOptions {
        origin: origin.clone(),
        include_nested: true,
        extent: Extent::Details,
        ..LoadOptions::default()
    };
    Project::load(root, &options)
}

impl Selection {
    /// Fails only when the root cannot be read.
    pub fn of(root: &Path, scope: &Scope) -> Result<Self, TreeError> {
        let diff = Diff::read(root, scope);
        let project = load(root, diff.as_ref().map_or(&Origin::Disk, |it| &it.after))?;
        let mut selection = Self {
            suite: Suite::of(&project),
            tests: BTreeMap::new(),
            doubt: None,
            symbols: BTreeSet::new(),
            opaque: BTreeSet::new(),
            is_empty_change: diff.as_ref().is_ok_and(|it| it.files.is_empty() && it.outside.is_empty()),
            used_learning: false,
            warnings: Vec::new(),
        };
        if !selection.is_empty_change {
            let diff = diff.map_err(|error| Doubt::UnreadableRange(Arc::new(error.into())));
            selection.doubt = diff.and_then(|diff| selection.narrow(&diff, &project)).err();
        }
        if selection.doubt.is_some() {
            selection.tests = selection.suite.tests.iter().map(|it| (it.path.clone(), Vec::new())).collect();
        }
        Ok(selection)
    }

    pub fn reason(&self) -> Reason {
        match &self.doubt {
            Some(doubt) => Reason::Doubt(doubt.clone()),
            None if self.is_empty_change => Reason::NothingChanged,
            None if self.used_learning => Reason::Learned,
            None => Reason::Reached,
        }
    }

    fn narrow(&mut self, diff: &Diff, project: &Project) -> Result<(), Doubt> {
        let after = SymbolGraph::new(project);
        let mut climber = None;
        self.symbols.extend(
            diff.files.iter().flat_map(|it| it.touched(&after, Side::After)).map(|it| after.qual(it)),
        );
        if project.files.len() > FILES_CLIMBED_AT_ONCE
            && Learned::load(&project.root).is_none()
            && let Some(removed) = touched::in_earlier_text(diff, &after)
            && let Ok(seeds) = touched::seeds(diff, &after, Side::After)
            && let Some(doubt) =
                early_doubt(climber.insert(Climber::without_calls(&after, &self.suite)), &seeds)
        {
            self.symbols.extend(removed);
            return Err(doubt);
        }
        let older = load(&diff.root, &diff.before).map_err(|error| Doubt::UnreadableRange(error.into()))?;
        let before = SymbolGraph::new(&older);
        self.symbols.extend(
            diff.files.iter().flat_map(|it| it.touched(&before, Side::Before)).map(|it| before.qual(it)),
        );
        if let Some(path) = diff.outside.first() {
            return Err(Doubt::OutsideRoot(path.clone()));
        }
        let mut seeds = touched::seeds(diff, &after, Side::After)?;
        let mut older_seeds = Vec::new();
        for seed in touched::seeds(diff, &before, Side::Before)? {
            // A function that only changed inside has the callers that it had.
            match touched::counterpart(seed, &before, &after) {
                Some(same) => seeds.push(same),
                None => older_seeds.push(seed),
            }
        }
        if self.suite.settings.pytest.collects_doctests {
            return Err(Doubt::Doctests);
        }
        if let Some(place) = touched::newly_broken_import(&before, &after) {
            return Err(Doubt::BrokenImport(place));
        }
        let climber =
            climber.unwrap_or_else(|| Climber::without_calls(&after, &self.suite)).with_every_call();
        let mut verdict = self.add_reached(&climber, &seeds);
        if !older_seeds.is_empty() {
            verdict = verdict.and(self.add_reached(&Climber::new(&before, &Suite::of(&older)), &older_seeds));
        }
        if self.tests.is_empty() {
            verdict = verdict.and(Err(Doubt::NoTestReached));
        }
        if verdict.is_ok() {
            self.add_opaque(&climber);
        }
        if older_seeds.is_empty() && self.apply_learning(&climber, &seeds, verdict.is_err()) {
            return Ok(());
        }
        verdict
    }

    fn add_reached(&mut self, climber: &Climber, seeds: &[Affected]) -> Result<(), Doubt> {
        let project = climber.project();
        let (wave, doubt) = climb_from(climber, seeds);
        for test in &self.suite.tests {
            if let Some(file) = project.file_at(&test.path).filter(|&it| wave.reaches(it)) {
                self.tests.entry(test.path.clone()).or_insert_with(|| wave.chain(climber.graph, file));
            }
        }
        doubt.map_or(Ok(()), Err)
    }

    fn add_opaque(&mut self, climber: &Climber) {
        let wave = climber.climb(&opaque::seeds(climber));
        for test in &self.suite.tests {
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

    /// Replaces the graph's answer for each test whose recorded run still holds.
    fn apply_learning(&mut self, climber: &Climber, seeds: &[Affected], graph_selects_all: bool) -> bool {
        let Some(learned) = Learned::load(&climber.project().root) else { return false };
        let answers = match learned.answers(climber, seeds) {
            Ok(answers) => answers,
            Err(why) => {
                self.warnings.push(why);
                return false;
            }
        };
        let mut tests = BTreeMap::new();
        for test in &self.suite.tests {
            let chain = match answers.get(test.path.as_str()) {
                Some(Some(symbol)) => {
                    let file = climber.project()[symbol.file].path.clone();
                    let changed = Step { symbol: climber.graph.qual(*symbol), file, how: Link::Changed };
                    Some([vec![changed], alone(&test.path, Link::Ran)].concat())
                }
                Some(None) => None,
                None => (self.tests.get(&test.path).cloned())
                    .or_else(|| graph_selects_all.then(|| alone(&test.path, Link::Unrecorded))),
            };
            tests.extend(chain.map(|chain| (test.path.clone(), chain)));
        }
        // An empty selection would pass without running anything.
        self.used_learning = !tests.is_empty();
        if self.used_learning {
            self.opaque.retain(|it| !answers.contains_key(it.as_str()));
            self.tests = tests;
        }
        self.used_learning
    }
}

/// The climb ends, with a doubt, at a file that no test is seen to load.
fn climb_from(climber: &Climber, seeds: &[Affected]) -> (Wave, Option<Doubt>) {
    let project = climber.project();
    let is_unseen = |file: FileId| {
        let is_changed = || seeds.iter().any(|it| it.file() == file);
        !climber.is_loaded[file.index()] && (is_changed() || !is_standalone(climber, file))
    };
    let wave = climber.climb_until(&Vec::from_iter(seeds.iter().map(|&it| (it, Link::Changed))), is_unseen);
    let unseen = project.file_ids().find(|&it| wave.reaches(it) && is_unseen(it));
    (wave, unseen.map(|it| Doubt::LoadedUnseen(project[it].path.clone())))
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

fn alone(path: &str, how: Link) -> Vec<Step> {
    vec![Step { symbol: path.to_owned(), file: path.to_owned(), how }]
}

fn is_sample(path: &str) -> bool {
    path.split_once('/').is_some_and(|(top, _)| STANDALONE.contains(&top))
}

fn is_standalone(climber: &Climber, id: FileId) -> bool {
    let (file, text) = (&climber.project()[id], climber.text(id));
    // A test that loads a sample by itself is opaque; Django loads a test's apps for it.
    let uses_django = || {
        let mut imports = climber.project().files.iter().flat_map(|it| &it.facts.imports);
        imports.any(|it| it.specifier.starts_with("django"))
    };
    matches!(file.language, Language::Go | Language::Rust)
        // An autoloader finds only classes.
        || file.language == Language::Php && file.symbols.defs.iter().all(|it| it.kind != DefKind::Class)
        || file.language == Language::Java && text.contains("static void main(")
        || is_sample(&file.path)
        || matches!(paths::name(&file.path), "setup.py" | "noxfile.py" | "__main__.py" | "example.js")
        || file.is_test
            && file.language == Language::Python
            && (paths::name(&file.path).starts_with("test_") || !uses_django())
        || text.starts_with("#!")
}
