//! The functions that may keep what another function has worked out.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use gb_graph::FileId;
use gb_graph::symbols::SymbolId;
use gb_syntax::parts::{names_a_cache, outside_closures};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Used;
use super::impact::{Cause, Context};
use super::names::Name;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cache {
    /// A call that finds its result does not enter it.
    Decorator,
    InBody,
}

pub(super) type Function = (FileId, String);

/// The caches from which calls lead to one of some functions. Only code that ran together with those,
/// in one of `runs`, counts.
pub(super) fn above(
    context: &Context,
    functions: &BTreeMap<Function, Cause>,
    runs: &[&Used],
) -> Vec<(Function, Cache, Cause)> {
    let (recording, graph, project) = (context.recording, context.climber.graph, context.tree.project);
    let wanted = FxHashSet::from_iter(functions.keys().filter_map(|(file, key)| context.name_of(*file, key)));
    let mut is_near = vec![false; recording.names.len()];
    for used in
        runs.iter().filter(|used| !used.is_isolated && used.entered.iter().any(|name| wanted.contains(name)))
    {
        used.entered.iter().for_each(|name| is_near[name.index()] = true);
    }
    // The graph knows a closure by the function around it.
    let mut caches: FxHashMap<(&str, &str), Vec<(&str, Cache)>> = FxHashMap::default();
    for name in recording.names.all().filter(|name| is_near[name.index()]) {
        let (path, key) = recording.names.split(name);
        cache_of(context, name)
            .inspect(|&cache| caches.entry((path, outside_closures(key))).or_default().push((key, cache)));
    }
    if caches.is_empty() {
        return Vec::new();
    }
    let has_run =
        |file: FileId, key: &str| context.name_of(file, key).is_some_and(|name| is_near[name.index()]);
    let mut reached: FxHashMap<SymbolId, Cause> = FxHashMap::default();
    for ((file, key), &cause) in functions.iter().filter(|((file, key), _)| has_run(*file, key)) {
        reached.extend(
            graph
                .symbols_in(*file)
                .filter(|&symbol| graph.card(symbol).path == outside_closures(key))
                .map(|symbol| (symbol, cause)),
        );
    }
    let files = recording
        .names
        .all()
        .filter(|name| is_near[name.index()])
        .filter_map(|name| project.file_at(recording.names.split(name).0));
    let symbols = BTreeSet::from_iter(files).into_iter().flat_map(|file| graph.symbols_in(file));
    let near = Vec::from_iter(symbols.filter(|&symbol| has_run(symbol.file, graph.card(symbol).path)));
    let mut callers: FxHashMap<SymbolId, Vec<SymbolId>> = FxHashMap::default();
    graph
        .callees(&near)
        .into_iter()
        .for_each(|call| callers.entry(call.callee).or_default().push(call.caller));
    let (mut pending, mut found) = (Vec::from_iter(reached.keys().copied()), Vec::new());
    pending.sort_unstable();
    while let Some(callee) = pending.pop() {
        let (key, cause) = (graph.card(callee).path, reached[&callee]);
        let own = caches.get(&(project[callee.file].path.as_str(), key)).into_iter().flatten();
        found.extend(own.map(|&(key, cache)| ((callee.file, key.to_owned()), cache, cause)));
        // A call of a class runs its constructor.
        let class = graph.owner(callee).filter(|_| graph.is_constructor(callee));
        for &caller in
            [Some(callee), class].iter().flatten().filter_map(|symbol| callers.get(symbol)).flatten()
        {
            if let Entry::Vacant(entry) = reached.entry(caller) {
                entry.insert(cause);
                pending.push(caller);
            }
        }
    }
    found
}

fn cache_of(context: &Context, name: Name) -> Option<Cache> {
    let (recording, project) = (context.recording, context.tree.project);
    let (path, key) = recording.names.split(name);
    let file = project.file_at(path)?;
    let source = &project[file];
    // One on a property lasts only as long as its object.
    let mut decorators = source
        .details
        .all_decorators()
        .iter()
        .filter(|decorator| names_a_cache(&decorator.name) && !decorator.name.contains("property"));
    if decorators.any(|decorator| source.symbols.label(decorator.def).path == key) {
        return Some(Cache::Decorator);
    }
    let parts = recording.parts.get(&(source.content_hash as u64)).unwrap_or_else(|| context.tree.of(file));
    let keeping = || parts.functions.iter().filter(|function| function.may_cache);
    // One that hands out a closure with a cache has only made that cache.
    let makes_one = keeping().any(|function| function.key != key && outside_closures(&function.key) == key);
    (!makes_one && keeping().any(|function| function.key == key)).then_some(Cache::InBody)
}
