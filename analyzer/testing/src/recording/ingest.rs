//! From what a runner reported to the stored recording.

use std::collections::{BTreeMap, BTreeSet};

use gb_graph::symbols::SymbolGraph;
use gb_graph::{FileId, Origin, Project, TreeError};
use gb_syntax::details::is_inert_command;
use gb_syntax::{Language, Parts};
use rayon::prelude::*;

use super::choice::Judge;
use super::names::{self, Name};
use super::snapshot::State;
use super::texts::{self, commit_of};
use super::tree::PartTree;
use super::{RecordedFile, Recording, RecordingError, Run, Stored, Used};
use crate::run::Results;
use crate::runners::Site;
use crate::selection::climb::Climber;
use crate::trace::{EVERY_CASE, Event, Places, Uses, Verdict};
use crate::{Suite, paths, selection};

const INSTALLED: &[&str] = &["node_modules", "site-packages", "dist-packages", "vendor", ".yarn"];

/// Spans one run, and keeps what it used.
pub(crate) struct Recorder<'a> {
    site: Site<'a>,
    before: Project,
}

/// What the recording holds after a run.
pub(crate) struct Recorded {
    pub learned_files: usize,
    /// Functions, as a path and a key.
    pub entered: BTreeSet<(String, String)>,
}

impl<'a> Recorder<'a> {
    pub fn start(site: Site<'a>) -> Result<Self, TreeError> {
        Ok(Self { site, before: selection::load(site.folder, &Origin::Disk, site.folder != site.home)? })
    }

    pub fn project(&self) -> &Project {
        &self.before
    }

    /// The Python files that were written after some bytecode of theirs, and within the same second.
    pub fn recently_written(&self) -> Vec<String> {
        let modified = |path: &std::path::Path| path.metadata().and_then(|found| found.modified()).ok();
        let python = self.before.files.par_iter().filter(|file| file.language == Language::Python);
        let is_recent = |file: &&gb_graph::File| {
            let cache = self.site.folder.join(paths::parent(&file.path)).join("__pycache__");
            let age = || modified(&self.site.folder.join(&file.path))?.duration_since(modified(&cache)?).ok();
            age().is_some_and(|age| age.as_secs() == 0)
        };
        python.filter(is_recent).map(|file| file.path.clone()).collect()
    }

    /// `None` if source changed during the run, since nobody can say which version a test used.
    pub fn finish(
        self,
        events: &[Event],
        results: &Results,
        forgets_earlier: bool,
    ) -> Result<Option<Recorded>, RecordingError> {
        let Ok(project) =
            selection::load(self.site.folder, &Origin::Disk, self.site.folder != self.site.home)
        else {
            return Ok(None);
        };
        let is_same = |file: &gb_graph::File| {
            project.file_at(&file.path).is_some_and(|now| project[now].content_hash == file.content_hash)
        };
        if !self.before.files.iter().all(is_same) {
            return Ok(None);
        }
        let (suite, stored) = (Suite::of(&project), Stored::of(self.site.home));
        let (state, tree) = (State::of(&project, &suite, self.site.home, true), PartTree::new(&project));
        let mut recording =
            if forgets_earlier { Recording::default() } else { stored.load().unwrap_or_default() };
        if !recording.files.is_empty() {
            let graph = SymbolGraph::new(&project);
            carry_forward(
                &mut recording,
                &Climber::without_calls(&graph, &suite),
                &suite,
                &tree,
                &state,
                results,
            );
        }
        let mut ingest =
            Ingest { tree: &tree, places: Places::new(self.site.folder), new: Recording::default() };
        ingest.add(events, results, &state);
        let families = BTreeSet::from_iter(
            ingest
                .new
                .loaded
                .iter()
                .chain(&recording.loaded)
                .filter_map(|path| Language::of_path(path))
                .map(Language::family),
        );
        let is_missing = |file: &FileId| {
            families.contains(&project[*file].language.family())
                && !recording.parts.contains_key(&(project[*file].content_hash as u64))
        };
        let missing = Vec::from_iter(project.file_ids().filter(is_missing));
        let parts = |file: FileId| (project[file].content_hash as u64, tree.of(file).without_mentions());
        ingest.new.parts = missing.into_par_iter().map(parts).collect::<BTreeMap<u64, Parts>>();
        let entered = ingest.entered();
        recording.absorb(ingest.new);
        stored.save(&recording)?;
        texts::keep(&stored, &project, &recording);
        Ok(Some(Recorded { learned_files: recording.learned_files(), entered }))
    }
}

/// Ties each run that still holds, and was not repeated, to the present, so that few snapshots stay in use.
fn carry_forward(
    recording: &mut Recording,
    climber: &Climber,
    suite: &Suite,
    tree: &PartTree,
    state: &State,
    results: &Results,
) {
    let judge = Judge::new(recording, climber, suite, tree, state);
    let mut holding = Vec::new();
    let mut listed = Vec::new();
    for (path, file) in &recording.files {
        listed.push(judge.lists_same_cases(path, file));
        for (case, runs) in &file.cases {
            holding.push(
                results.get(path, case).is_none() && runs.first().is_some_and(|run| judge.holds(path, run)),
            );
        }
    }
    drop(judge);
    let (now, mut holding) = (state.id(), holding.into_iter());
    for (file, is_listed) in recording.files.values_mut().zip(listed) {
        file.collected_in = if is_listed { now } else { file.collected_in };
        for (runs, _) in file.cases.values_mut().zip(&mut holding).filter(|(_, holds)| *holds) {
            runs[0].snapshot = now;
        }
    }
}

struct Ingest<'a> {
    tree: &'a PartTree<'a>,
    places: Places,
    new: Recording,
}

impl Ingest<'_> {
    fn add(&mut self, events: &[Event], results: &Results, state: &State) {
        let mut used: BTreeMap<(String, String), Used> = BTreeMap::new();
        for event in events {
            match event {
                Event::Case { file, case, uses } => {
                    if let Some(path) = self.places.inside(file) {
                        let more = self.used(uses);
                        used.entry((path, case.clone())).or_default().add(more);
                    }
                }
                Event::Load { file, by_library, uses } => {
                    let path = if file.is_empty() { None } else { self.places.inside(file) };
                    let path = path.filter(|path| self.tree.project.file_at(path).is_some());
                    self.new.loaded.extend(path.clone());
                    self.new.loaded_by_library.extend(path.clone().filter(|_| *by_library));
                    let more = self.used(uses);
                    self.new.loads.entry(path.unwrap_or_default()).or_default().add(more);
                }
                Event::Statements { file, lines } => {
                    lines.iter().for_each(|(line, uses)| self.add_statement(file, *line, uses));
                }
                _ => {}
            }
        }
        let snapshot = state.snapshot(&mut self.new.names, commit_of(self.tree.project));
        for (path, cases) in &results.collected {
            let shared = used.get(&(path.clone(), EVERY_CASE.into())).cloned().unwrap_or_default();
            let mut run_of = |case: &str| {
                let &(verdict, seconds) = results.get(path, case)?;
                let own = used.remove(&(path.clone(), case.into()));
                // Where not even the test's own code was seen, it ran in some other process.
                let is_unseen = own.as_ref().is_none_or(|own| own.entered.is_empty() && own.read.is_empty());
                let mut used = own.unwrap_or_default();
                used.add(shared.clone());
                used.is_partial |= is_unseen && verdict != Verdict::Skipped;
                Some(Run { snapshot: snapshot.id, verdict, seconds: seconds as f32, used })
            };
            let cases = cases.iter().map(|case| (case.clone(), Vec::from_iter(run_of(case)))).collect();
            let depends_on_order = results.depend_on_order.contains(path);
            self.new
                .files
                .insert(path.clone(), RecordedFile { collected_in: snapshot.id, cases, depends_on_order });
        }
        self.new.snapshots.push(snapshot);
    }

    /// What may have left something behind counts for the whole file.
    fn add_statement(&mut self, written: &str, line: u32, uses: &Uses) {
        let (used, project) = (self.used(uses), self.tree.project);
        let file = self.places.inside(written).and_then(|path| project.file_at(&path));
        let path = file.map(|file| project[file].path.clone()).unwrap_or_default();
        let is_contained = !used.has_state && !used.is_partial && used.launched.is_empty();
        let parts = file.filter(|_| is_contained && line > 0).map(|file| self.tree.of(file));
        let holders = parts.into_iter().flat_map(|parts| parts.statements_at(line));
        let hashes = Vec::from_iter(holders.map(|statement| statement.hash));
        for &hash in &hashes {
            self.new.statements.entry((path.clone(), hash)).or_default().add(used.clone());
        }
        if hashes.is_empty() {
            self.new.loads.entry(path).or_default().add(used);
        }
    }

    fn used(&mut self, uses: &Uses) -> Used {
        let (tree, project) = (self.tree, self.tree.project);
        let Uses { is_partial, is_isolated, misses_reads, shares_fixture, .. } = *uses;
        let mut used =
            Used { is_partial, is_isolated, misses_reads, has_state: shares_fixture, ..Used::default() };
        used.may_follow_tests = !uses.precedes_tests && !uses.entered.is_empty();
        let mut launches = false;
        for (written, lines) in &uses.entered {
            let Some(file) = self.source(written, &mut used) else {
                // Jinja compiles a template to functions that have its path.
                used.read.extend(
                    self.path(written).filter(|_| !lines.is_empty() && Language::of_path(written).is_none()),
                );
                continue;
            };
            let source = &project[file];
            for function in lines.iter().flat_map(|&line| tree.of(file).functions_at(line)) {
                used.entered.push(self.new.names.add(&names::of_function(&source.path, &function.key)));
                used.has_state |= function.writes_globals || function.persists;
                let holds = |line| (function.lines.0..=function.lines.1).contains(&line);
                launches |=
                    uses.misses_launches && source.details.launches.iter().any(|launch| holds(launch.line));
            }
        }
        for written in &uses.loaded {
            match self.source(written, &mut used) {
                Some(file) => used.loaded.push(self.new.names.add(&project[file].path)),
                None => used.read.extend(self.path(written)),
            }
        }
        for path in uses.read.iter().filter_map(|written| self.places.inside(written)).collect::<Vec<_>>() {
            used.read.push(self.new.names.add(&path));
            launches |= uses.misses_launches
                && project.file_at(&path).is_some_and(|file| !project[file].details.launches.is_empty());
        }
        for (read, source, line) in &uses.readers {
            let reader = self.places.inside(source).and_then(|path| project.file_at(&path));
            let (Some(read), Some(file)) = (self.path(read), reader) else { continue };
            for function in tree.of(file).functions_at(*line) {
                let function = self.new.names.add(&names::of_function(&project[file].path, &function.key));
                self.new.readers.insert((read, function));
            }
        }
        used.listed = uses.listed.iter().filter_map(|written| self.path(written)).collect();
        let commands = uses.launched.iter().filter(|command| !is_inert_command(command));
        let programs = commands.map(|command| paths::name(command.split(' ').next().unwrap_or_default()));
        used.launched =
            programs.chain(launches.then_some("a program")).map(|name| self.new.names.add(name)).collect();
        used
    }

    fn path(&mut self, written: &str) -> Option<Name> {
        self.places.inside(written).map(|path| self.new.names.add(&path))
    }

    /// Code that gb does not read, such as a build's output, may come from any source.
    fn source(&mut self, written: &str, used: &mut Used) -> Option<FileId> {
        let path = self.places.inside(written).filter(|path| !paths::lies_in(path, INSTALLED))?;
        let file = self.tree.project.file_at(&path);
        used.is_partial |= file.is_none()
            && Language::of_path(&path).is_some()
            && self.tree.project.root.join(&path).exists();
        if file.is_some() {
            self.new.loaded.insert(path);
        }
        file
    }

    fn entered(&self) -> BTreeSet<(String, String)> {
        let used = self.new.all_used();
        let names = rustc_hash::FxHashSet::from_iter(used.flat_map(|used| &used.entered));
        names
            .into_iter()
            .map(|&name| self.new.names.split(name))
            .map(|(path, key)| (path.to_owned(), key.to_owned()))
            .collect()
    }
}
