//! A symbol's card, who calls it, and what it calls.

mod anchor;
mod neighbours;

use std::collections::BTreeMap;
use std::path::Path;

pub use anchor::Anchor;
use anchor::file_in;
use gb_graph::symbols::{SymbolGraph, SymbolId};
use gb_graph::{LoadOptions, Skipped, TreeError};
use neighbours::Direction;
pub use neighbours::{Card, Neighbour};
use serde::Serialize;

use crate::load::{blind_spots, unread_files, with_symbols};
use crate::notes::{Notes, RelatedNotes};

const SUGGESTIONS: usize = 5;

#[derive(Default, Serialize, schemars::JsonSchema)]
pub struct Search {
    pub query: String,
    pub depth: u32,
    pub matches: Vec<Match>,
    /// Similar names, when nothing matches.
    pub suggestions: Vec<String>,
    /// Files that were not read whole, and so may hold more callers.
    pub errors: BTreeMap<String, String>,
    pub skipped: Vec<Skipped>,
    pub not_covered: Vec<&'static str>,
}

#[derive(Serialize, schemars::JsonSchema)]
pub struct Match {
    pub symbol: Card,
    pub callers: Vec<Neighbour>,
    pub callees: Vec<Neighbour>,
    pub possible_callers: Vec<Neighbour>,
    pub possible_callees: Vec<Neighbour>,
    pub notes: Notes,
}

/// `query` is a name, the end of a qualified one, or `file:line`.
pub fn search(root: &Path, query: &str, depth: u32, include_nested: bool) -> Result<Search, TreeError> {
    let find =
        |graph: &SymbolGraph| at_place(graph, query).map_or_else(|| graph.find(query), |symbol| vec![symbol]);
    with_symbols(root, LoadOptions { include_nested, ..LoadOptions::default() }, find, |graph, found| {
        Search {
            query: query.to_owned(),
            depth,
            suggestions: if found.is_empty() { graph.suggest(query, SUGGESTIONS) } else { Vec::new() },
            matches: matches(graph, found, depth),
            errors: unread_files(graph.project()),
            skipped: graph.project().skipped.clone(),
            not_covered: blind_spots(graph.project()),
        }
    })
}

/// The symbols with any of these names, the best connected first.
pub fn named(root: &Path, names: &[String]) -> Result<Vec<Match>, TreeError> {
    let mut found = with_symbols(
        root,
        LoadOptions::default(),
        |graph| graph.named(names),
        |graph, found| matches(graph, found, 1),
    )?;
    found.sort_by_key(|found| std::cmp::Reverse(found.callers.len() + found.callees.len()));
    Ok(found)
}

/// The symbol that a `file:line` lies in.
fn at_place(graph: &SymbolGraph, query: &str) -> Option<SymbolId> {
    let (file, line) = query.rsplit_once(':')?;
    let line = line.parse().ok()?;
    Some(graph.enclosing(file_in(graph.project(), Path::new(file))?, line))
}

fn matches(graph: &SymbolGraph, mut found: Vec<SymbolId>, depth: u32) -> Vec<Match> {
    found.sort_by_cached_key(|id| (graph.is_test(*id), graph.qual(*id)));
    let callers = neighbours::around(graph, &found, depth, Direction::Callers);
    let callees = neighbours::around(graph, &found, depth, Direction::Callees);
    let related = (!found.is_empty()).then(|| RelatedNotes::around(&graph.project().root));
    let all = found.into_iter().zip(callers).zip(callees).map(|((symbol, callers), callees)| Match {
        symbol: Card::of(graph, symbol),
        callers: callers.certain,
        callees: callees.certain,
        possible_callers: callers.possible,
        possible_callees: callees.possible,
        notes: related.as_ref().map(|it| it.on_symbols(graph, [symbol])).unwrap_or_default(),
    });
    all.collect()
}
