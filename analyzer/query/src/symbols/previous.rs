//! What changed since `gb symbols` last ran here. The state is disposable, and possible calls,
//! which one new method can change by the thousand, are not part of it.

use std::collections::HashSet;
use std::path::Path;

use gb_core::{folders, platform, project, store};
use serde::{Deserialize, Serialize};

use super::report::{Changes, Edge, EdgeKind, SymbolsReport};

#[derive(Serialize, Deserialize)]
struct State {
    ts: String,
    /// Sorted. Edges refer to them by position.
    quals: Vec<String>,
    links: Vec<(usize, usize, EdgeKind)>,
}

/// Stores this run, and compares it with the one stored before.
pub fn exchange(root: &Path, report: &SymbolsReport) -> Option<Changes> {
    let folder = folders::history()?.join(project::slug(root));
    let path = folder.join("mapa.json");
    let before: Option<State> =
        std::fs::read(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
    let now = State::of(report);
    // Without it the next run has nothing to compare with, and says so by leaving the section out.
    let _ = platform::create_private_folder(&folder)
        .and_then(|()| store::write_whole(&path, &serde_json::to_vec(&now)?));
    let before = before?;
    Some(Changes {
        new_nodes: now.nodes_not_in(&before),
        gone_nodes: before.nodes_not_in(&now),
        new_edges: now.edges_not_in(&before),
        gone_edges: before.edges_not_in(&now),
        ts: before.ts,
    })
}

impl State {
    fn of(report: &SymbolsReport) -> Self {
        let mut quals: Vec<String> = report.nodes.iter().map(|node| node.qual.to_string()).collect();
        quals.dedup();
        let position = |qual: &str| quals.partition_point(|it| it.as_str() < qual);
        let kept = report.edges.iter().filter(|edge| edge.2 != EdgeKind::MayCall);
        let links = kept.map(|Edge(from, to, kind)| (position(from), position(to), *kind)).collect();
        Self { ts: store::now(), quals, links }
    }

    fn nodes_not_in(&self, other: &Self) -> Vec<String> {
        self.quals.iter().filter(|qual| other.quals.binary_search(qual).is_err()).cloned().collect()
    }

    fn edges_not_in(&self, other: &Self) -> Vec<Edge> {
        if (&self.quals, &self.links) == (&other.quals, &other.links) {
            return Vec::new();
        }
        let known: HashSet<_> = other.edges().collect();
        self.edges()
            .filter(|edge| !known.contains(edge))
            .map(|(from, to, kind)| Edge(from.into(), to.into(), kind))
            .collect()
    }

    fn edges(&self) -> impl Iterator<Item = (&str, &str, EdgeKind)> {
        self.links
            .iter()
            .filter_map(|(from, to, kind)| Some((&**self.quals.get(*from)?, &**self.quals.get(*to)?, *kind)))
    }
}
