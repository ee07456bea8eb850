//! What some changed files mean for recorded runs.

mod effects;
mod idle;
mod instances;
mod lazy;
mod results;
mod spread;

use std::collections::{BTreeMap, BTreeSet};

use gb_graph::symbols::SymbolGraph;
use gb_graph::{FileId, Project};
use gb_syntax::parts::outside_closures;
use gb_syntax::{Language, Parts};
use rustc_hash::FxHashSet;

use super::names::{self, Name};
use super::tree::PartTree;
use super::{Recording, Used};
use crate::file_role::{Role, Roles};
use crate::selection::climb::{Affected, Climber, Wave};
use crate::selection::{self, Doubt, Link, Step};
use crate::{Suite, paths};
use spread::Spread;

/// A position in [`Impact::causes`].
pub(super) type Cause = usize;

pub(super) struct Change<'a> {
    pub path: &'a str,
    pub is_added: bool,
    pub is_removed: bool,
    /// Of its earlier version, if it is source and they are known.
    pub old: Option<&'a Parts>,
}

pub(super) struct Context<'a> {
    pub recording: &'a Recording,
    pub climber: &'a Climber<'a>,
    pub suite: &'a Suite,
    pub tree: &'a PartTree<'a>,
    pub roles: Roles,
}

impl Context<'_> {
    /// `None` if no run has entered the function.
    pub fn name_of(&self, file: FileId, key: &str) -> Option<Name> {
        self.recording.names.find(&names::of_function(&self.tree.project[file].path, key))
    }
}

pub(super) struct Impact {
    /// The functions and files that changed.
    pub causes: Vec<Step>,
    /// By the recording's names: what makes entering, reading, or listing each one count.
    entering: Vec<Option<Cause>>,
    reading: Vec<Option<Cause>>,
    listing: Vec<Option<Cause>>,
    /// Entering one of these counts only once some test has run, and filled a cache.
    after_tests: FxHashSet<Name>,
    /// For each file whose loading has changed, the step that says so.
    loads: BTreeMap<FileId, Cause>,
    /// For such a step, the change that leads to it.
    earlier: BTreeMap<Cause, Cause>,
    /// The files that load, or are, a file whose loading has changed.
    pub wave: Wave,
    /// Something changed that ran outside every test.
    pub everyone: Option<Cause>,
    /// A file changed that is not source.
    pub has_data: bool,
    /// The files with any affected part, and those with an affected statement.
    pub touched: BTreeMap<String, Cause>,
    pub reshaped: BTreeMap<FileId, Cause>,
    /// The functions whose bodies are new, by key.
    pub bodies: Vec<(FileId, String)>,
}

impl Impact {
    /// Fails where the recording cannot tell whom a change affects.
    pub fn of(context: &Context, changes: &[Change]) -> Result<Self, Doubt> {
        let Context { recording, climber, tree, .. } = *context;
        let project = tree.project;
        let mut spread = Spread::new(climber, tree, &recording.loaded_by_library);
        let (mut causes, mut bodies, mut has_data) = (Vec::new(), Vec::new(), false);
        let (mut touched, mut folders) = (BTreeMap::new(), BTreeMap::new());
        let set_up_unseen = loaded_by_unseen_setup(context);
        for change in changes.iter().filter(|change| context.roles.role(change.path) != Role::Inert) {
            let (path, whole) = (change.path, causes.len());
            let file = project.file_at(path);
            let symbol = file.map_or(path, |file| project.module_name(file));
            causes.push(Step { symbol: symbol.into(), file: path.into(), how: Link::Changed });
            touched.insert(path.to_owned(), whole);
            if change.is_added || change.is_removed {
                folders.extend(paths::above(path).map(|folder| (folder, whole)));
            }
            let Some(file) = file else {
                has_data = true;
                check_data(context, change)?;
                continue;
            };
            selection::touched::check_readable(&project[file])?;
            let is_followed = if change.is_added {
                project[file].is_test || !climber.loaders(file).is_empty()
            } else {
                recording.loaded.contains(path) || recording.files.contains_key(path)
            };
            let empty = Parts::default();
            let old = if change.is_added { Some(&empty) } else { change.old };
            match old.filter(|_| is_followed && !set_up_unseen.contains(&file) && !is_new_mock(change)) {
                None => _ = spread.loads.insert(file, whole),
                Some(old) => {
                    for key in changed_bodies(old, tree.of(file)) {
                        causes.push(Step {
                            symbol: qual(project, file, key),
                            file: path.into(),
                            how: Link::Changed,
                        });
                        spread.affect_function(file, key, causes.len() - 1);
                        if tree.of(file).functions.iter().any(|function| function.key == key) {
                            bodies.push((file, key.to_owned()));
                        }
                        // Importing from a module calls its `__getattr__`, and that is not recorded.
                        if key == "__getattr__"
                            || is_type_checked(context, file) && !has_declared_result(project, file, key)
                        {
                            spread.loads.insert(file, whole);
                        }
                    }
                    spread.compare_statements(file, old, whole);
                    if is_type_checked(context, file) && spread.reshaped.contains_key(&file) {
                        spread.loads.insert(file, whole);
                    }
                }
            }
        }
        let after_tests = results::follow(context, &mut spread, &touched);
        let affected = spread.functions.iter().map(|((file, _), cause)| (file, cause));
        for (&file, &cause) in affected.chain(&spread.reshaped).chain(&spread.loads) {
            touched.entry(project[file].path.clone()).or_insert(cause);
        }
        let by_name = |found: &mut dyn Iterator<Item = (String, Cause)>| {
            let mut causes = vec![None; recording.names.len()];
            found
                .filter_map(|(text, cause)| Some((recording.names.find(&text)?, cause)))
                .for_each(|(name, cause)| causes[name.index()] = Some(cause));
            causes
        };
        let mut impact = Self {
            entering: by_name(
                &mut spread
                    .functions
                    .iter()
                    .map(|((file, key), cause)| (names::of_function(&project[*file].path, key), *cause)),
            ),
            reading: by_name(&mut touched.iter().map(|(path, cause)| (path.clone(), *cause))),
            listing: by_name(&mut folders.iter().map(|(folder, cause)| ((*folder).to_owned(), *cause))),
            after_tests,
            loads: BTreeMap::new(),
            earlier: BTreeMap::new(),
            wave: climber.climb(&[]),
            everyone: None,
            reshaped: spread.reshaped,
            causes,
            has_data,
            touched,
            bodies,
        };
        impact.add_loads(context, spread.loads, &spread.eager_loaders, changes)?;
        Ok(impact)
    }

    /// Loading a file has changed if what ran then has. That reaches whoever loads it, or enters a file that does.
    fn add_loads(
        &mut self,
        context: &Context,
        mut loads: BTreeMap<FileId, Cause>,
        eager_loaders: &FxHashSet<FileId>,
        changes: &[Change],
    ) -> Result<(), Doubt> {
        let Context { recording, climber, tree, .. } = *context;
        let project = tree.project;
        loads.retain(|&file, _| !idle::is_idle(context, file, changes));
        let listing = recording.statements.iter().filter(|(_, used)| !used.listed.is_empty());
        for (path, used) in recording.loads.iter().chain(listing.map(|((path, _), used)| (path, used))) {
            let Some(cause) = self.cause_for(used) else { continue };
            match project.file_at(path) {
                Some(file) => _ = loads.entry(file).or_insert(cause),
                None if path.is_empty() => self.everyone = Some(cause),
                None => {}
            }
        }
        for (&file, cause) in &mut loads {
            let symbol = project.module_name(file);
            if self.causes[*cause].symbol != symbol {
                let file = project[file].path.clone();
                self.earlier.insert(self.causes.len(), std::mem::replace(cause, self.causes.len()));
                self.causes.push(Step { symbol: symbol.into(), file, how: Link::UsedAtLoad });
            }
        }
        let removed = changes
            .iter()
            .filter(|change| change.is_removed)
            .filter_map(|change| Some((change.path, *self.touched.get(change.path)?)));
        let removed = BTreeMap::from_iter(removed);
        let mut seeds = Vec::from_iter(loads.keys().map(|&file| Affected::Load(file)));
        if let Some(&first) = loads.values().next() {
            // The recording shows who loaded the others.
            let unseen =
                seeds.iter().copied().filter(|seed| !recording.loaded.contains(&project[seed.file()].path));
            if let (_, Some(doubt)) = selection::climb_from(climber, &Vec::from_iter(unseen)) {
                return Err(doubt);
            }
            // Whoever loads by a computed name may load this.
            for (opaque, _) in selection::opaque::seeds(climber) {
                match opaque {
                    Affected::Use(symbol) => {
                        let name = context.name_of(symbol.file, climber.graph.card(symbol).path);
                        name.inspect(|name| self.entering[name.index()] = Some(first));
                    }
                    load => seeds.push(load),
                }
            }
            let is_cut = |importer, file| {
                eager_loaders.contains(&file) && lazy::lines(climber, tree, importer, file).is_some()
            };
            let seeds = Vec::from_iter(seeds.into_iter().map(|seed| (seed, Link::Changed)));
            self.wave = climber.climb_without(&seeds, is_cut);
            let certain = climber.climb_without(&seeds[..loads.len()], is_cut);
            let is_reached = |path: &String| {
                project.file_at(path).is_some_and(|file| certain.reaches(file) && !project[file].is_test)
            };
            self.everyone =
                self.everyone.or(recording.loaded_by_library.iter().any(is_reached).then_some(first));
        }
        if !loads.is_empty() || !removed.is_empty() {
            for name in recording.names.all() {
                let (path, _) = recording.names.split(name);
                let source = project.file_at(path).and_then(|file| self.wave.source(file));
                let load = source.and_then(|source| loads.get(&source).or(loads.values().next()));
                if let Some(&cause) = removed.get(path).or(load) {
                    self.entering[name.index()].get_or_insert(cause);
                    self.after_tests.remove(&name);
                }
            }
        }
        self.loads = loads;
        Ok(())
    }

    /// From a change to one of the causes.
    pub fn steps(&self, cause: Cause) -> Vec<Step> {
        let causes = self.earlier.get(&cause).into_iter().chain([&cause]);
        causes.map(|&cause| self.causes[cause].clone()).collect()
    }

    /// From a change to a file that loads what it affects.
    pub fn steps_to(&self, graph: &SymbolGraph, file: FileId) -> Option<Vec<Step>> {
        let source = self.wave.source(file)?;
        let mut steps = self.wave.chain(graph, file);
        if let Some(&cause) = self.loads.get(&source) {
            steps.splice(..1, self.steps(cause));
        }
        Some(steps)
    }

    /// The change that a run with these uses would notice.
    pub fn cause_for(&self, used: &Used) -> Option<Cause> {
        let first =
            |names: &[Name], causes: &[Option<Cause>]| names.iter().find_map(|name| causes[name.index()]);
        let counts = |name: &&Name| used.may_follow_tests || !self.after_tests.contains(name);
        (used.entered.iter().filter(counts).find_map(|name| self.entering[name.index()]))
            .or_else(|| first(&used.read, &self.reading))
            .or_else(|| first(&used.loaded, &self.entering))
            .or_else(|| first(&used.listed, &self.listing))
    }
}

pub(super) fn qual(project: &Project, file: FileId, key: &str) -> String {
    let module = project.module_name(file);
    match outside_closures(key) {
        named if named.starts_with('<') => format!("{module}.<closure>"),
        named if named != key => format!("{module}.{named}.<closure>"),
        _ => format!("{module}.{key}"),
    }
}

/// Data that no run was seen to read may still be read, by a library's native code.
fn check_data(context: &Context, change: &Change) -> Result<(), Doubt> {
    let recording = context.recording;
    let used = || recording.all_used();
    let is_read = recording
        .names
        .find(change.path)
        .is_some_and(|name| used().any(|used| used.read.binary_search(&name).is_ok()));
    let is_listed = change.is_added
        && recording
            .names
            .find(paths::parent(change.path))
            .is_some_and(|name| used().any(|used| used.listed.binary_search(&name).is_ok()));
    let is_removed_source = change.is_removed && Language::of_path(change.path).is_some();
    // A change of settings is part of the environment, and is judged there.
    let is_known = context.roles.role(change.path) != Role::Other
        || is_read
        || is_listed
        || is_removed_source && !recording.loaded_by_library.contains(change.path);
    if is_known { Ok(()) } else { Err(Doubt::NotSource(change.path.to_owned())) }
}

fn changed_bodies<'a>(old: &'a Parts, new: &'a Parts) -> Vec<&'a str> {
    let hashes = |parts: &'a Parts| {
        let mut hashes: BTreeMap<&str, Vec<u64>> = BTreeMap::new();
        parts
            .functions
            .iter()
            .for_each(|function| hashes.entry(&function.key).or_default().push(function.hash));
        hashes
    };
    let (old, new) = (hashes(old), hashes(new));
    let keys = BTreeSet::from_iter(old.keys().chain(new.keys()).copied());
    keys.into_iter().filter(|key| old.get(key) != new.get(key)).collect()
}

/// A runner picks a manual mock up by its place.
fn is_new_mock(change: &Change) -> bool {
    change.is_added && paths::lies_in(change.path, &["__mocks__"])
}

/// There a test fails for a type in code that it loads and never enters.
fn is_type_checked(context: &Context, file: FileId) -> bool {
    context.suite.settings.script.checks_types
        && matches!(context.tree.project[file].language, Language::TypeScript | Language::Tsx)
}

fn has_declared_result(project: &Project, file: FileId, key: &str) -> bool {
    let facts = &project[file].symbols;
    let mut named =
        facts.def_ids().map(|def| facts.label(def)).filter(|label| label.path == outside_closures(key));
    named.any(|label| {
        label.signature.rsplit_once(')').is_some_and(|(_, result)| result.trim_start().starts_with(':'))
    })
}

/// What a runner's configuration loads in a process that is not recorded, such as a global set-up.
fn loaded_by_unseen_setup(context: &Context) -> FxHashSet<FileId> {
    let project = context.tree.project;
    let is_unseen = |file: &FileId| !context.recording.loaded.contains(&project[*file].path);
    let mut pending = Vec::from_iter(context.suite.setup_scripts(project).filter(is_unseen));
    let mut found = FxHashSet::default();
    while let Some(file) = pending.pop() {
        if found.insert(file) {
            pending.extend(project[file].resolutions.iter().filter_map(|resolution| resolution.file()));
        }
    }
    found
}
