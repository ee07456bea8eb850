//! What each test used when it last ran, and for how long that stays true.
//!
//! A run is tied to a snapshot of the tree's content and to no commit or folder. It holds in any tree that
//! differs from that snapshot only in what the run did not use.

mod caches;
pub(crate) mod choice;
mod impact;
mod ingest;
mod names;
mod settings;
mod snapshot;
mod store;
mod testimony;
mod texts;
mod tree;

use std::collections::{BTreeMap, BTreeSet};

use bitcode::{Decode, Encode};
use gb_syntax::Parts;

pub(crate) use ingest::Recorder;
use names::{Name, Names};
use snapshot::Snapshot;
pub(crate) use store::Stored;
pub use store::{RecordingError, export, import};
pub use testimony::{Entered, Entries, Testimony};

use crate::trace::Verdict;

/// Enough to come back to a branch after some work on another.
const RUNS_PER_CASE: usize = 3;
const MOST_SNAPSHOTS: usize = 32;

#[derive(Default, Encode, Decode)]
pub(crate) struct Recording {
    names: Names,
    /// Oldest first.
    snapshots: Vec<Snapshot>,
    /// By the hash of a source file's content.
    parts: BTreeMap<u64, Parts>,
    files: BTreeMap<String, RecordedFile>,
    /// What ran while a file was loaded. Under the empty path, what ran outside every test and load.
    loads: BTreeMap<String, Used>,
    /// The part of that which is known to have run for one statement, by its file and its hash.
    statements: BTreeMap<(String, u64), Used>,
    /// The source files that some run loaded from this tree, and not from an installed copy.
    loaded: BTreeSet<String>,
    /// Those that a library loaded, so that no import shows who depends on them.
    loaded_by_library: BTreeSet<String>,
    /// A file that was read, and a function that read it.
    readers: BTreeSet<(Name, Name)>,
}

#[derive(Default, Encode, Decode)]
struct RecordedFile {
    /// The snapshot in which the runner listed its cases.
    collected_in: u64,
    /// The runs of each, newest first.
    cases: BTreeMap<String, Vec<Run>>,
    /// Some of its cases have failed without the others, and passed with them.
    depends_on_order: bool,
}

#[derive(Clone, Encode, Decode)]
struct Run {
    snapshot: u64,
    verdict: Verdict,
    seconds: f32,
    used: Used,
}

/// Each list is sorted. See [`crate::trace::Uses`].
#[derive(Default, Clone, Encode, Decode)]
struct Used {
    entered: Vec<Name>,
    loaded: Vec<Name>,
    read: Vec<Name>,
    listed: Vec<Name>,
    /// The names of the programs, but for standard tools.
    launched: Vec<Name>,
    is_partial: bool,
    is_isolated: bool,
    misses_reads: bool,
    /// It may leave something behind for the cases after it.
    has_state: bool,
    /// It may have found what a test had left in a cache.
    may_follow_tests: bool,
}

impl Used {
    fn lists(&mut self) -> [&mut Vec<Name>; 5] {
        [&mut self.entered, &mut self.loaded, &mut self.read, &mut self.listed, &mut self.launched]
    }

    fn add(&mut self, mut other: Self) {
        for (own, more) in self.lists().into_iter().zip(other.lists()) {
            own.append(more);
            own.sort_unstable();
            own.dedup();
        }
        self.is_partial |= other.is_partial;
        self.is_isolated |= other.is_isolated;
        self.misses_reads |= other.misses_reads;
        self.has_state |= other.has_state;
        self.may_follow_tests |= other.may_follow_tests;
    }
}

impl Recording {
    fn snapshot(&self, id: u64) -> Option<&Snapshot> {
        self.snapshots.iter().find(|snapshot| snapshot.id == id)
    }

    fn runs(&self) -> impl Iterator<Item = &Run> {
        self.files.values().flat_map(|file| file.cases.values().flatten())
    }

    /// What was used by every run and every load.
    fn all_used(&self) -> impl Iterator<Item = &Used> {
        self.runs().map(|run| &run.used).chain(self.used_by_loads())
    }

    fn used_by_loads(&self) -> impl Iterator<Item = &Used> {
        self.loads.values().chain(self.statements.values())
    }

    /// How many test files have a run that shows all that it used.
    fn learned_files(&self) -> usize {
        let is_learned = |runs: &Vec<Run>| {
            runs.first().is_some_and(|run| !run.used.is_partial && run.verdict == Verdict::Passed)
        };
        self.files.values().filter(|file| file.cases.values().any(is_learned)).count()
    }

    /// Adds a later recording.
    fn absorb(&mut self, mut later: Self) {
        let own = self.names.add_all(&later.names);
        let rename = |used: &mut Used| {
            for list in used.lists() {
                list.iter_mut().for_each(|name| *name = own[name.index()]);
                list.sort_unstable();
            }
        };
        for mut snapshot in later.snapshots {
            snapshot.files.iter_mut().for_each(|(path, _)| *path = own[path.index()]);
            self.snapshots.retain(|known| known.id != snapshot.id);
            self.snapshots.push(snapshot);
        }
        for (path, mut file) in later.files {
            let mut earlier = self.files.remove(&path).unwrap_or_default();
            file.depends_on_order |= earlier.depends_on_order;
            for (case, runs) in &mut file.cases {
                runs.iter_mut().for_each(|run| rename(&mut run.used));
                let known = Vec::from_iter(runs.iter().map(|run| run.snapshot));
                runs.extend(
                    earlier
                        .cases
                        .remove(case)
                        .into_iter()
                        .flatten()
                        .filter(|run| !known.contains(&run.snapshot)),
                );
                // The last pass stays, since a failure is explained by what has changed since.
                let last_pass = runs.iter().position(|run| run.verdict == Verdict::Passed);
                last_pass.filter(|at| *at >= RUNS_PER_CASE).inspect(|&at| runs.swap(at, RUNS_PER_CASE - 1));
                runs.truncate(RUNS_PER_CASE);
            }
            self.files.insert(path, file);
        }
        for (path, mut used) in later.loads {
            rename(&mut used);
            let known = self.loads.entry(path).or_default();
            known.is_partial = false;
            known.add(used);
        }
        for (statement, mut used) in later.statements {
            rename(&mut used);
            self.statements.entry(statement).or_default().add(used);
        }
        self.parts.append(&mut later.parts);
        self.loaded.append(&mut later.loaded);
        self.loaded_by_library.append(&mut later.loaded_by_library);
        self.readers
            .extend(later.readers.iter().map(|(path, function)| (own[path.index()], own[function.index()])));
        self.drop_unused();
    }

    fn drop_unused(&mut self) {
        let newest = self.snapshots.last().map(|snapshot| snapshot.id);
        let collected = self.files.values().map(|file| file.collected_in);
        let used = BTreeSet::from_iter(self.runs().map(|run| run.snapshot).chain(collected).chain(newest));
        self.snapshots.retain(|snapshot| used.contains(&snapshot.id));
        self.snapshots.drain(..self.snapshots.len().saturating_sub(MOST_SNAPSHOTS));
        let kept = BTreeSet::from_iter(self.snapshots.iter().map(|snapshot| snapshot.id));
        for runs in self.files.values_mut().flat_map(|file| file.cases.values_mut()) {
            runs.retain(|run| kept.contains(&run.snapshot));
        }
        let versions = self.snapshots.iter().flat_map(|snapshot| &snapshot.files);
        let versions = rustc_hash::FxHashSet::from_iter(versions.map(|(_, hash)| *hash));
        self.parts.retain(|hash, _| versions.contains(hash));
        let statements = self.parts.values().flat_map(|parts| &parts.statements);
        let statements = rustc_hash::FxHashSet::from_iter(statements.map(|statement| statement.hash));
        self.statements.retain(|(_, hash), _| statements.contains(hash));
    }

    /// Whether every name is in the table, as one that came from elsewhere may not be.
    fn is_consistent(&self) -> bool {
        let listed = self
            .all_used()
            .flat_map(|used| [&used.entered, &used.loaded, &used.read, &used.listed, &used.launched])
            .flatten();
        let files = self.snapshots.iter().flat_map(|snapshot| &snapshot.files).map(|(path, _)| path);
        let readers = self.readers.iter().flat_map(|(path, function)| [path, function]);
        listed.chain(files).chain(readers).all(|name| name.index() < self.names.len())
    }
}
