//! The code near what a search for notes names.

use std::collections::BTreeMap;

use gb_graph::LoadOptions;
use gb_graph::symbols::{Reach, SymbolGraph, SymbolId};
use gb_memory::recall::Near;
use gb_memory::{Memory, Project};

use super::references::{self, ReferenceError, place_of};
use crate::load::with_symbols;

const FURTHEST_CALL: u32 = 2;

/// A word that names more symbols than this is a word.
const MOST_NAMESAKES: usize = 3;

/// `typed` are symbols and paths. Any of the words may be a symbol's name too.
pub fn code_around(memory: &Memory, typed: &[String], words: &str) -> Result<Vec<Near>, ReferenceError> {
    let named = typed.iter().map(|name| references::candidates(&memory.project, name));
    let named = named.collect::<Result<Vec<_>, _>>()?.concat();
    let mut near = Vec::new();
    if memory.knows_code() {
        let find = |graph: &SymbolGraph| {
            let by_word =
                words.split_whitespace().map(|word| graph.find(word)).filter(|it| it.len() <= MOST_NAMESAKES);
            let files = named.iter().filter_map(|it| Some((it, graph.project().file_at(&it.path)?)));
            let is_meant = |id: &SymbolId, symbol: &str| symbol.is_empty() || graph.card(*id).path == symbol;
            let by_flag =
                files.flat_map(|(it, file)| graph.symbols_in(file).filter(|id| is_meant(id, &it.symbol)));
            by_word.flatten().chain(by_flag).collect()
        };
        let spread = |graph: &SymbolGraph, found| within_calls(&memory.project, graph, found);
        near = with_symbols(&memory.project.root, LoadOptions::default(), find, spread)?;
    }
    near.extend(named.into_iter().map(|place| Near { origin: place.name().to_owned(), place, distance: 0 }));
    Ok(near)
}

/// By certain calls, in either direction.
fn within_calls(project: &Project, graph: &SymbolGraph, mut level: Vec<SymbolId>) -> Vec<Near> {
    let mut reached = BTreeMap::from_iter(level.iter().map(|id| (*id, (0, *id))));
    for distance in 1..=FURTHEST_CALL {
        if level.is_empty() {
            break;
        }
        let calls = [graph.callers(&level), graph.callees(&level)].concat();
        level.clear();
        for call in calls.iter().filter(|call| call.reach == Reach::Certain) {
            for (from, to) in [(call.caller, call.callee), (call.callee, call.caller)] {
                if let Some(&(_, origin)) =
                    reached.get(&from).filter(|it| it.0 < distance && !reached.contains_key(&to))
                {
                    reached.insert(to, (distance, origin));
                    level.push(to);
                }
            }
        }
    }
    let near = |(id, (distance, origin))| {
        Some(Near { place: place_of(project, graph, id)?, distance, origin: graph.qual(origin) })
    };
    reached.into_iter().filter_map(near).collect()
}
