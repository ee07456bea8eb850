//! A function that runs below a cache, or for a top-level statement, leaves a result that tests use unseen.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::super::Used;
use super::super::caches::{self, Cache, Function};
use super::super::names::Name;
use super::spread::Spread;
use super::{Cause, Context};

/// Spreads a change to whatever may hold such a result. Gives the functions that can hold one only after a
/// test has run, and that therefore mean nothing to a module which is loaded before the tests.
pub(super) fn follow(
    context: &Context,
    spread: &mut Spread,
    touched: &BTreeMap<String, Cause>,
) -> FxHashSet<Name> {
    let (recording, project) = (context.recording, context.tree.project);
    let readers = BTreeMap::from_iter(recording.readers.iter().filter_map(|&(read, reader)| {
        let (cause, (path, key)) =
            (*touched.get(recording.names.split(read).0)?, recording.names.split(reader));
        Some(((project.file_at(path)?, key.to_owned()), cause))
    }));
    for ((path, hash), used) in &recording.statements {
        let read = used.read.iter().find_map(|&name| touched.get(recording.names.split(name).0));
        if let Some((file, &cause)) = project.file_at(path).zip(read) {
            spread.affect_statement_with(file, *hash, cause);
        }
    }
    settle(context, spread, readers.clone(), &Vec::from_iter(recording.used_by_loads()), |_| true);
    let before_tests = BTreeSet::from_iter(spread.functions.keys().cloned());
    settle(context, spread, readers, &Vec::from_iter(recording.all_used()), |used| used.may_follow_tests);
    let later = spread.functions.keys().filter(|function| !before_tests.contains(*function));
    later.filter_map(|(file, key)| context.name_of(*file, key)).collect()
}

/// Follows the caches that were filled in `runs`, and the statements that count, until nothing is new.
fn settle(
    context: &Context,
    spread: &mut Spread,
    mut waiting: BTreeMap<Function, Cause>,
    runs: &[&Used],
    counts: impl Fn(&Used) -> bool,
) {
    let mut followed = BTreeSet::new();
    loop {
        spread.settle();
        waiting.extend(spread.functions.iter().map(|(function, cause)| (function.clone(), *cause)));
        waiting.retain(|function, _| followed.insert(function.clone()));
        if waiting.is_empty() {
            return;
        }
        let causes = FxHashMap::from_iter(
            waiting.iter().filter_map(|((file, key), cause)| Some((context.name_of(*file, key)?, *cause))),
        );
        for ((path, hash), used) in context.recording.statements.iter().filter(|(_, used)| counts(used)) {
            let entered = used.entered.iter().find_map(|name| causes.get(name));
            if let Some((file, &cause)) = context.tree.project.file_at(path).zip(entered) {
                spread.affect_statement_with(file, *hash, cause);
            }
        }
        for (path, used) in context.recording.loads.iter().filter(|(_, used)| counts(used)) {
            let entered = used.entered.iter().find_map(|name| causes.get(name));
            if let Some((file, &cause)) = context.tree.project.file_at(path).zip(entered) {
                spread.loads.entry(file).or_insert(cause);
            }
        }
        for ((file, key), cache, cause) in caches::above(context, &std::mem::take(&mut waiting), runs) {
            spread.affect_function(file, &key, cause);
            if cache == Cache::Decorator {
                spread.taint_function(file, &key, cause);
            }
        }
    }
}
