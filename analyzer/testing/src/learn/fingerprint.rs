//! What a tree held when it was recorded, fine enough to tell which functions have changed since.

use std::collections::BTreeMap;

use gb_graph::symbols::{SymbolGraph, SymbolId};
use gb_graph::{FileId, Project};
use gb_syntax::Language;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::paths;
use crate::selection::python;

#[derive(Serialize, Deserialize)]
pub(super) struct Fingerprint {
    pub whole: u64,
    /// Of the file without the bodies of its functions.
    pub outline: u64,
    pub bodies: BTreeMap<String, u64>,
}

impl Fingerprint {
    pub fn of(graph: &SymbolGraph, file: FileId, text: &str) -> Self {
        let mut lines: Vec<Option<&str>> = text.lines().map(Some).collect();
        let mut bodies = BTreeMap::new();
        for symbol in graph.symbols_in(file) {
            let numbers = python::bodies(graph, symbol).into_iter().flatten();
            let body: Vec<&str> = numbers.filter_map(|it| lines.get_mut(it as usize - 1)?.take()).collect();
            bodies.insert(key(graph, symbol), xxh3_64(body.join("\n").as_bytes()));
        }
        let outline = Vec::from_iter(lines.into_iter().flatten()).join("\n");
        Self { whole: xxh3_64(text.as_bytes()), outline: xxh3_64(outline.as_bytes()), bodies }
    }
}

pub(super) fn key(graph: &SymbolGraph, symbol: SymbolId) -> String {
    format!("{}:{}", graph.project()[symbol.file].path, graph.card(symbol).path)
}

/// One hash of every file that is not Python source: data and settings decide what a test runs too.
pub(super) fn of_other_files(project: &Project) -> u64 {
    let mut others = project.all_paths();
    others.retain(|path| {
        project.file_at(path).is_none_or(|it| project[it].language != Language::Python)
            && !paths::name(path).starts_with(".coverage")
    });
    let hashes: Vec<u64> =
        others.par_iter().map(|it| xxh3_64(&project.tree.read(it).unwrap_or_default())).collect();
    let mut all = Xxh3::new();
    for (path, hash) in others.iter().zip(hashes) {
        all.update(path.as_bytes());
        all.update(&hash.to_le_bytes());
    }
    all.digest()
}
