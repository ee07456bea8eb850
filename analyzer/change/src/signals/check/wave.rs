//! The symbols whose code changed, and who calls them.

use std::collections::{BTreeMap, BTreeSet};

use gb_graph::symbols::{Call, Reach, SymbolGraph, SymbolId, SymbolKind};
use serde::Serialize;

use crate::signals::Pairs;
use crate::signals::listing::Listing;

pub struct Wave<'a> {
    pub(super) graph: &'a SymbolGraph<'a>,
    /// Each touched symbol with its calls. A module stands for its top-level code.
    pub(super) calls: BTreeMap<SymbolId, Vec<Call>>,
}

#[derive(Debug, Serialize, schemars::JsonSchema)]
pub struct Touched {
    pub qual: String,
    /// The class of a method.
    pub owner: Option<String>,
    pub file: String,
    pub line: u32,
    pub callers: usize,
    /// The other symbols that may call it.
    pub possible_callers: usize,
}

impl<'a> Wave<'a> {
    /// The graph is the one after the change.
    pub fn of(pairs: &Pairs, graph: &'a SymbolGraph<'a>) -> Self {
        let mut calls: BTreeMap<SymbolId, Vec<Call>> = BTreeMap::new();
        for pair in &pairs.files {
            let Some(file) = graph.project().file_at(pair.change.path()) else { continue };
            let (before, after) = (own_code(&pair.before), own_code(&pair.after));
            let symbols = graph.symbols_in(file).map(|it| (graph.card(it).path, it));
            let touched = symbols.filter(|(name, _)| before.get(name) != after.get(name));
            calls.extend(touched.map(|(_, symbol)| (symbol, Vec::new())));
        }
        let named = Vec::from_iter(calls.keys().copied().filter(|it| graph.kind(*it) != SymbolKind::Module));
        if !named.is_empty() {
            for call in graph.callers(&named) {
                calls.entry(call.callee).or_default().push(call);
            }
        }
        Self { graph, calls }
    }

    pub fn symbols(&self) -> impl Iterator<Item = SymbolId> {
        self.calls.keys().copied()
    }

    /// The most called first.
    pub fn touched(&self) -> Vec<Touched> {
        let graph = self.graph;
        let named = self.calls.iter().filter(|(id, _)| graph.kind(**id) != SymbolKind::Module);
        let mut touched = Vec::from_iter(named.map(|(&id, calls)| {
            let all = BTreeSet::from_iter(calls.iter().map(|it| it.caller));
            let certain = calls.iter().filter(|it| it.reach == Reach::Certain);
            let callers = BTreeSet::from_iter(certain.map(|it| it.caller)).len();
            Touched {
                qual: graph.qual(id),
                owner: graph
                    .owner(id)
                    .filter(|_| graph.kind(id) == SymbolKind::Method)
                    .map(|it| graph.qual(it)),
                file: graph.project()[id.file].path.clone(),
                line: graph.line(id),
                callers,
                possible_callers: all.len() - callers,
            }
        }));
        touched.sort_by(|a, b| b.callers.cmp(&a.callers).then_with(|| a.qual.cmp(&b.qual)));
        touched
    }
}

/// The tokens of each symbol, without those of the symbols inside it. Titled tests are the file's.
fn own_code(code: &Listing) -> BTreeMap<&str, Vec<(&str, u16)>> {
    let mut owned: BTreeMap<&str, Vec<(&str, u16)>> = BTreeMap::new();
    for (at, token) in code.tokens.iter().enumerate() {
        let unit = code.owner(at);
        // Brackets stay, because moving one changes what the code does.
        let bracket = Some(code.code(at)).filter(|it| matches!(*it, "(" | ")" | "{" | "}"));
        let name = if unit.def.is_some() { unit.name.as_str() } else { "" };
        owned.entry(name).or_default().extend(code.normalized(at).or(bracket).map(|it| (it, token.indent)));
    }
    owned
}
