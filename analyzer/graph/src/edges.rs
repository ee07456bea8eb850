//! The edges between files.

use rayon::prelude::*;
use serde::Serialize;

use crate::imports::{Resolvers, Sources};
use crate::{File, FileId, Package, Resolution, Tree};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge {
    pub from: FileId,
    pub to: FileId,
    pub kind: EdgeKind,
    pub line: u32,
    pub closes_cycles: bool,
}

/// Ordered from the tightest tie to the loosest. Of several between two files, the tightest stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum EdgeKind {
    LoadTime,
    /// A `=>` line of the rule file.
    Declared,
    /// A use that needs no import.
    Implicit,
    Deferred,
    TypeOnly,
}

impl EdgeKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::LoadTime => "load-time",
            Self::Declared => "declared",
            Self::Implicit => "implicit",
            Self::Deferred => "deferred",
            Self::TypeOnly => "type-only",
        }
    }
}

/// Fills every file's resolutions, and returns the edges that they make.
pub(crate) fn resolve(
    resolvers: &Resolvers,
    tree: &Tree,
    _packages: &[Package],
    files: &mut [File],
) -> Vec<Edge> {
    let sources = Sources { tree, files };
    let found: Vec<_> =
        (0..files.len() as u32).into_par_iter().map(|id| of_file(resolvers, sources, FileId(id))).collect();
    let mut all = Vec::new();
    for (file, (resolutions, edges)) in files.iter_mut().zip(found) {
        file.resolutions = resolutions;
        all.extend(edges);
    }
    all
}

fn of_file(resolvers: &Resolvers, sources: Sources, from: FileId) -> (Vec<Resolution>, Vec<Edge>) {
    let resolver = resolvers.of(sources[from].language);
    let imports = &sources[from].facts.imports;
    let resolutions: Vec<_> = imports.iter().map(|import| resolver.resolve(sources, from, import)).collect();
    let mut edges = Vec::new();
    for (import, resolution) in imports.iter().zip(&resolutions) {
        if let Some(to) = resolution.file().filter(|&to| to != from) {
            let kind = resolver.kind(sources, from, import, resolution);
            edges.push(Edge { from, to, kind, line: import.line, closes_cycles: kind == EdgeKind::LoadTime });
        }
    }
    edges.sort_unstable();
    edges.dedup_by_key(|edge| edge.to);
    (resolutions, edges)
}
