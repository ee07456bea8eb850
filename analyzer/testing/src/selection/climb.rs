//! From what was touched to everything whose behaviour may differ because of it.

use rayon::prelude::*;
use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::ops::RangeInclusive;
use std::sync::OnceLock;

use gb_graph::symbols::{Call, Reach, SymbolGraph, SymbolId, SymbolKind};
use gb_graph::{FileId, Project};
use gb_syntax::Language;
use gb_syntax::parts::{EffectKind, Mention, Statement};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::Link;
use super::loads::Loads;
use super::python;
use super::unseen::is_sample;
use super::words::{Place, Words};
use crate::suite::Suite;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Affected {
    /// Running a function, or using a class and its instances.
    Use(SymbolId),
    /// Loading a file, and so anything in it.
    Load(FileId),
}

/// One link of the chain from a change to a test.
#[derive(Debug, Clone, Serialize, schemars::JsonSchema)]
pub struct Step {
    pub symbol: String,
    pub file: String,
    /// What ties it to the step before.
    pub how: Link,
}

pub(crate) struct Climber<'a> {
    pub graph: &'a SymbolGraph<'a>,
    pub(super) words: Words,
    loads: Loads,
    /// For each file, whether some test can load it.
    is_loaded: Vec<bool>,
    /// The tests may run what a build makes of the source, and not the source.
    pub(super) has_build_step: bool,
    /// Those looked up so far, while climbs do without the others.
    callers: FxHashMap<SymbolId, Vec<Call>>,
    /// Sorted by callee.
    every_call: OnceLock<Vec<Call>>,
    has_every_call: bool,
    subclasses: FxHashMap<SymbolId, Vec<SymbolId>>,
    bases: FxHashMap<SymbolId, Vec<SymbolId>>,
    lists_subclasses: bool,
}

pub(crate) struct Wave {
    causes: FxHashMap<Affected, (Option<Affected>, Link)>,
    /// For each file, the first thing in it that was reached.
    firsts: Vec<Option<Affected>>,
}

/// What one climb has worked out. On a large project the same questions come up thousands of times.
#[derive(Default)]
struct Known<'a> {
    bodies: FxHashMap<SymbolId, Vec<RangeInclusive<u32>>>,
    notes_subclasses: FxHashMap<SymbolId, bool>,
    followed_names: FxHashSet<&'a str>,
    followed_lookups: FxHashSet<FileId>,
}

type Reached = Vec<(Affected, Link)>;

impl Affected {
    pub fn file(self) -> FileId {
        match self {
            Self::Use(symbol) => symbol.file,
            Self::Load(file) => file,
        }
    }
}

impl<'a> Climber<'a> {
    pub fn new(graph: &'a SymbolGraph<'a>, suite: &Suite) -> Self {
        Self::without_calls(graph, suite).with_every_call()
    }

    /// Its climbs reach a part of what they would with every call.
    pub fn without_calls(graph: &'a SymbolGraph<'a>, suite: &Suite) -> Self {
        let words = Words::of(graph.project());
        let loads = Loads::of(graph.project(), suite, &words);
        let lists_subclasses = words.mentions_of("__subclasses__").next().is_some();
        let mut climber = Self {
            graph,
            is_loaded: loads.loaded_by(suite),
            loads,
            lists_subclasses,
            words,
            callers: FxHashMap::default(),
            every_call: OnceLock::new(),
            has_every_call: false,
            has_build_step: suite.settings.script.has_build_step,
            subclasses: FxHashMap::default(),
            bases: FxHashMap::default(),
        };
        for (class, base) in graph.extends() {
            climber.subclasses.entry(base).or_default().push(class);
            climber.bases.entry(class).or_default().push(base);
        }
        climber
    }

    pub fn with_every_call(mut self) -> Self {
        self.has_every_call = true;
        self
    }

    /// Looks up the callers of what a climb reached, so that the next goes a step further.
    pub fn extend(&mut self, wave: &Wave) {
        let reached = wave
            .causes
            .keys()
            .filter_map(|it| if let Affected::Use(symbol) = it { Some(*symbol) } else { None });
        let new = Vec::from_iter(reached.filter(|it| !self.callers.contains_key(it)));
        self.callers.extend(new.iter().map(|it| (*it, Vec::new())));
        if !new.is_empty() {
            self.add_calls(self.graph.callers(&new));
        }
    }

    fn add_calls(&mut self, calls: Vec<Call>) {
        calls.into_iter().for_each(|call| self.callers.entry(call.callee).or_default().push(call));
    }

    pub fn project(&self) -> &'a Project {
        self.graph.project()
    }

    pub fn text(&self, file: FileId) -> &str {
        &self.words.texts[file.index()]
    }

    pub fn calls_of(&self, symbol: SymbolId) -> &[Call] {
        if self.has_every_call {
            self.every_call_of(symbol)
        } else {
            self.callers.get(&symbol).map_or(&[], Vec::as_slice)
        }
    }

    /// The first time, this resolves every call of the project.
    fn every_call_of(&self, symbol: SymbolId) -> &[Call] {
        let calls = self.every_call.get_or_init(|| {
            let mut calls = self.graph.census(true).calls;
            calls.par_sort_by_key(|call| call.callee);
            calls
        });
        let later = &calls[calls.partition_point(|call| call.callee < symbol)..];
        &later[..later.partition_point(|call| call.callee == symbol)]
    }

    pub fn is_loaded(&self, file: FileId) -> bool {
        self.is_loaded[file.index()]
    }

    pub fn loaders(&self, file: FileId) -> &[(FileId, Link)] {
        self.loads.loaders(file)
    }

    /// Where a file's names may be looked up at run time.
    pub fn reflections(&self, file: FileId) -> &[Place] {
        self.words.reflections.get(&file).map_or(&[], Vec::as_slice)
    }

    /// Whether defining the class whose statement starts on a line may run code.
    pub fn is_registered_class(&self, file: FileId, line: u32) -> bool {
        let class = self.graph.enclosing(file, line);
        self.project()[file].language == Language::Python
            && self.graph.kind(class) == SymbolKind::Class
            && self.is_registered_by_a_base(class, &mut Known::default())
    }

    /// What runs a line. An import stands for the code of its file that uses what it binds.
    pub fn users_of_line(&self, file: FileId, line: u32) -> Vec<Affected> {
        let source = &self.project()[file];
        if !is_followed_by_call(source.language) {
            return vec![Affected::Load(file)];
        }
        let own = self.at((file, line));
        if own != Affected::Load(file) {
            return vec![own];
        }
        let parts = gb_syntax::read_parts(source.language.into(), self.text(file).as_bytes());
        let statements = Vec::from_iter(parts.statements_at(line));
        let is_private_import = |statement: &&Statement| {
            matches!(statement.effect.kind, EffectKind::Import { .. }) && !statement.is_unused
        };
        if statements.is_empty() || !statements.iter().all(is_private_import) {
            return vec![own];
        }
        let uses_it = |mentions: &[Mention]| {
            mentions.iter().any(|mention| {
                statements.iter().any(|statement| statement.effect.binds.contains(&mention.name))
            })
        };
        let functions = parts
            .functions
            .iter()
            .filter(|function| uses_it(&function.mentions))
            .map(|function| self.at((file, function.lines.0)));
        functions
            .chain(parts.statements.iter().any(|statement| uses_it(&statement.mentions)).then_some(own))
            .collect()
    }

    /// Breadth first, so that each chain is a shortest one. There is no limit of depth.
    pub fn climb(&self, seeds: &[(Affected, Link)]) -> Wave {
        self.climb_until(seeds, |_| false)
    }

    /// Follows calls in Go and JavaScript too. That shows who can run a function, not who is compiled with it.
    pub fn climb_calls(&self, seeds: &[(Affected, Link)]) -> Wave {
        self.spread(seeds, true, |_| false, |_, _| false)
    }

    /// Ends early, at the first file that settles the question.
    pub fn climb_until(&self, seeds: &[(Affected, Link)], settles: impl Fn(FileId) -> bool) -> Wave {
        self.spread(seeds, false, settles, |_, _| false)
    }

    /// Leaves out some imports, each given as the importer and the file.
    pub fn climb_without(&self, seeds: &[(Affected, Link)], is_cut: impl Fn(FileId, FileId) -> bool) -> Wave {
        self.spread(seeds, false, |_| false, is_cut)
    }

    fn spread(
        &self,
        seeds: &[(Affected, Link)],
        follows_calls: bool,
        settles: impl Fn(FileId) -> bool,
        is_cut: impl Fn(FileId, FileId) -> bool,
    ) -> Wave {
        let mut known = Known::default();
        let mut wave = Wave { causes: FxHashMap::default(), firsts: vec![None; self.project().files.len()] };
        let mut pending: VecDeque<_> = seeds.iter().map(|&(seed, how)| (seed, None, how)).collect();
        while let Some((affected, cause, how)) = pending.pop_front() {
            let Entry::Vacant(entry) = wave.causes.entry(affected) else { continue };
            entry.insert((cause, how));
            let first = *wave.firsts[affected.file().index()].get_or_insert(affected);
            if first == affected && settles(affected.file()) {
                break;
            }
            let loading = |files: &[(FileId, Link)]| -> Reached {
                files.iter().map(|&(file, how)| (Affected::Load(file), how)).collect()
            };
            let mut next = match affected {
                Affected::Use(symbol) => match self.project()[symbol.file].language {
                    Language::Python => self.users(symbol, &mut known),
                    language if follows_calls && is_followed_by_call(language) => {
                        self.callers_or_load(symbol)
                    }
                    _ => vec![(Affected::Load(symbol.file), Link::Holds)],
                },
                Affected::Load(file) => loading(self.loads.loaders(file)),
            };
            next.retain(|&(next, how)| how != Link::Imports || !is_cut(next.file(), affected.file()));
            if self.is_apart(affected.file()) {
                next.retain(|(it, _)| !self.is_loaded[it.file().index()]);
            }
            next.extend(loading(self.loads.tied(affected.file())));
            let unseen = next.into_iter().filter(|(it, _)| !wave.causes.contains_key(it));
            pending.extend(unseen.map(|(next, how)| (next, Some(affected), how)));
        }
        wave
    }

    /// A sample that no test loads is not what a test calls, whatever names they share.
    fn is_apart(&self, file: FileId) -> bool {
        !self.is_loaded[file.index()] && is_sample(&self.project()[file].path)
    }

    /// What runs a line: a function, or else the loading of its file.
    pub fn at(&self, (file, line): Place) -> Affected {
        self.running(self.graph.enclosing(file, line))
    }

    fn running(&self, symbol: SymbolId) -> Affected {
        match self.graph.kind(symbol) {
            SymbolKind::Function | SymbolKind::Method => Affected::Use(symbol),
            SymbolKind::Module | SymbolKind::Class => Affected::Load(symbol.file),
        }
    }

    fn users(&self, symbol: SymbolId, known: &mut Known<'a>) -> Reached {
        let (graph, load) = (self.graph, Affected::Load(symbol.file));

        let mut users = Reached::new();
        let owner = graph.owner(symbol).filter(|&it| graph.kind(it) == SymbolKind::Class);
        // Any `a[0]` may call any `__getitem__`. Its class says better who can, unless a framework makes it.
        let follows_its_class = graph.name(symbol).starts_with("__")
            && owner.is_some_and(|it| !self.is_registered_by_a_base(it, known));
        for call in self.calls_of(symbol) {
            let is_subclassing = self.bases.get(&call.caller).is_some_and(|it| it.contains(&symbol))
                && graph.line(call.caller) == call.line;
            let how = match call.reach {
                _ if is_subclassing => continue,
                Reach::Certain => Link::Calls,
                Reach::Possible(_) if follows_its_class => continue,
                Reach::Possible(_) => Link::MayCall,
                Reach::Mentioned => Link::Names,
            };
            users.push((self.running(call.caller), how));
            if self.is_in_a_header(call, known) {
                users.push((Affected::Load(call.caller.file), Link::RunsInHeader));
            }
        }
        users.extend(
            self.subclasses.get(&symbol).into_iter().flatten().map(|&it| (Affected::Use(it), Link::Extends)),
        );
        // A library, an operator or `getattr` may call any method, but only on an object that was made.
        users.extend(owner.map(|class| (Affected::Use(class), Link::IsClass)));

        let is_uncalled = users.is_empty() && (self.has_every_call || self.callers.contains_key(&symbol));
        if is_uncalled && !graph.decorators(symbol).any(|decorator| decorator.name.contains("fixture")) {
            users.push((load, Link::HoldsUncalled));
        }
        if graph.decorators(symbol).any(python::may_register) {
            users.push((load, Link::Decorates));
        }
        if graph.kind(symbol) == SymbolKind::Class && self.is_registered_by_a_base(symbol, known) {
            users.push((load, Link::DefinesSubclass));
        }
        if owner.is_none() {
            let name = graph.name(symbol);
            if name.starts_with("__") || name.starts_with("pytest_") || name.starts_with("test") {
                users.push((load, Link::HoldsHook));
            }
            if self.is_apart(symbol.file) || known.followed_names.insert(name) {
                users.extend(self.words.mentions_of(name).map(|place| (self.at(place), Link::Mentions)));
            }
            let lookups = self
                .words
                .reflections
                .get(&symbol.file)
                .filter(|_| known.followed_lookups.insert(symbol.file))
                .into_iter()
                .flatten();
            users.extend(lookups.map(|&place| (self.at(place), Link::LooksUp)));
        }
        users
    }

    /// Outside Python only a function's callers are known, so one with none is left to whoever loads its file.
    fn callers_or_load(&self, symbol: SymbolId) -> Reached {
        let calls = self.calls_of(symbol);
        if calls.is_empty() && !self.graph.is_test(symbol) {
            return vec![(Affected::Load(symbol.file), Link::HoldsUncalled)];
        }
        calls
            .iter()
            .map(|call| {
                (
                    self.running(call.caller),
                    if call.reach == Reach::Certain { Link::Calls } else { Link::MayCall },
                )
            })
            .collect()
    }

    /// Asking for a fixture is written in the header too, and runs nothing at import.
    fn is_in_a_header(&self, call: &Call, known: &mut Known) -> bool {
        let bodies = || python::bodies(self.graph, call.caller);
        !self.graph.is_test(call.callee)
            && !known
                .bodies
                .entry(call.caller)
                .or_insert_with(bodies)
                .iter()
                .any(|body| body.contains(&call.line))
    }

    fn is_registered_by_a_base(&self, class: SymbolId, known: &mut Known) -> bool {
        let mut lineage = vec![class];
        let mut next = 0;
        while let Some(&class) = lineage.get(next) {
            let bases = self.bases.get(&class).into_iter().flatten();
            lineage.extend(Vec::from_iter(bases.filter(|it| !lineage.contains(it)).copied()));
            next += 1;
        }
        let takes_note = |&it: &SymbolId| {
            let read = || python::notes_subclasses(self.graph, it);
            *known.notes_subclasses.entry(it).or_insert_with(read)
        };
        self.lists_subclasses && lineage.len() > 1 || lineage.iter().any(takes_note)
    }
}

fn is_followed_by_call(language: Language) -> bool {
    matches!(language.family(), Language::Python | Language::Go | Language::JavaScript)
}

impl Wave {
    pub fn reaches(&self, file: FileId) -> bool {
        self.firsts[file.index()].is_some()
    }

    /// The file of the seed that reaches one.
    pub fn source(&self, file: FileId) -> Option<FileId> {
        std::iter::successors(self.firsts[file.index()], |it| self.causes[it].0).last().map(Affected::file)
    }

    /// From the seed to a file. Empty if the file is not reached.
    pub fn chain(&self, graph: &SymbolGraph, file: FileId) -> Vec<Step> {
        let links = std::iter::successors(self.firsts[file.index()], |it| self.causes[it].0);
        let step = |affected: Affected| Step {
            symbol: graph.qual(match affected {
                Affected::Use(symbol) => symbol,
                Affected::Load(file) => SymbolId::module(file),
            }),
            file: graph.project()[affected.file()].path.clone(),
            how: self.causes[&affected].1,
        };
        let mut steps: Vec<Step> = links.map(step).collect();
        steps.reverse();
        steps
    }
}
