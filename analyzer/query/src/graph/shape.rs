//! The shape of a graph, kept between calls so that `--if-changed` can tell what moved.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use gb_graph::gate::Review;
use serde::{Deserialize, Serialize};

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shape {
    modules: BTreeSet<String>,
    edges: BTreeSet<String>,
    cycles: BTreeSet<String>,
    crossings: BTreeSet<String>,
}

impl Shape {
    pub fn of(review: &Review) -> Self {
        let (graph, crossings) = (&review.graph, &review.crossings);
        let arrow = |from: &str, to: &str| [from, " -> ", to].concat();
        let imports = crossings.imports.iter().map(|it| arrow(&it.importer, &it.imported));
        let calls = crossings.calls.iter().map(|it| arrow(&it.caller, &it.callee));
        let surfaces = crossings.surfaces.iter().map(|it| arrow(&it.caller, &it.callee));
        Self {
            modules: graph.names.iter().map(|name| name.to_string()).collect(),
            edges: graph
                .edges
                .iter()
                .map(|edge| arrow(graph.names[edge.from], graph.names[edge.to]))
                .collect(),
            cycles: review.cycles.iter().map(|cycle| cycle.modules.join(" <-> ")).collect(),
            crossings: imports.chain(calls).chain(surfaces).collect(),
        }
    }

    pub fn stored(root: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(file_for(root)?).ok()?).ok()
    }

    pub fn store(&self, root: &Path) -> io::Result<()> {
        let path = file_for(root).ok_or(io::ErrorKind::NotFound)?;
        gb_core::store::write_whole(&path, &serde_json::to_vec(self)?)
    }

    /// One line for each kind of thing gained or lost, which names a few and counts the rest.
    pub fn changes_since(&self, before: &Self, named: usize, width: usize) -> Vec<String> {
        let kinds = [
            ("modules", &self.modules, &before.modules),
            ("edges", &self.edges, &before.edges),
            ("cycles", &self.cycles, &before.cycles),
            ("crossings", &self.crossings, &before.crossings),
        ];
        let mut lines = Vec::new();
        for (kind, now, before) in kinds {
            for (sign, more, less) in [('+', now, before), ('-', before, now)] {
                let mut names = more.difference(less).cloned();
                let mut shown = Vec::from_iter(names.by_ref().take(named));
                shown.iter_mut().for_each(|name| _ = gb_core::text::shorten(name, width));
                let rest =
                    Some(names.count()).filter(|rest| *rest > 0).map(|rest| format!(" and {rest} more"));
                let line = format!("{sign} {kind}: {}{}", shown.join(", "), rest.unwrap_or_default());
                lines.extend((!shown.is_empty()).then_some(line));
            }
        }
        lines
    }
}

fn file_for(root: &Path) -> Option<PathBuf> {
    let name = gb_core::text::digest(root.as_os_str().as_encoded_bytes(), 16);
    Some(gb_core::folders::history()?.join("shape").join(name + ".json"))
}
