//! The symbol graph, how much of it is certain, and what is new in it.

mod previous;
mod report;

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use gb_graph::symbols::SymbolGraph;
use gb_graph::{LoadOptions, Origin};
pub use report::{Edge, EdgeKind, Qual, SymbolsReport};

use crate::load::with_graph;

/// `since` is a git ref to compare with. The run is stored, for the next to compare with too.
pub fn report(path: &Path, since: Option<&str>, with_sites: bool, include_nested: bool) -> SymbolsReport {
    let options = LoadOptions { include_nested, ..LoadOptions::default() };
    let mut report = match with_graph(path, options.clone(), |graph| SymbolsReport::of(graph, with_sites)) {
        Ok(report) => report,
        Err(error) => return SymbolsReport::of_bad_root(path, error.to_string()),
    };
    if let Some(reference) = since {
        let options = LoadOptions { origin: Origin::Commit(reference.into()), ..options };
        let compared = with_graph(path, options, |baseline| compare(&mut report, baseline));
        report.since = Some(reference.into());
        report.baseline_ok = Some(compared.is_ok());
        report.baseline_error = compared.err().map(|error| error.to_string());
    }
    report.since_last_run = previous::exchange(Path::new(&report.root), &report);
    report
}

fn compare(report: &mut SymbolsReport, baseline: &SymbolGraph) {
    let before: BTreeSet<String> = baseline.symbols().map(|id| baseline.qual(id)).collect();
    let calls = baseline.certain_calls(|_| true).into_iter();
    let calls: HashSet<(String, String)> =
        calls.map(|it| (baseline.qual(it.caller), baseline.qual(it.callee))).collect();
    let now: BTreeSet<&str> = report.nodes.iter().map(|node| &*node.qual).collect();
    report.new_nodes =
        now.iter().filter(|qual| !before.contains(**qual)).map(|qual| qual.to_string()).collect();
    report.gone = before.iter().filter(|qual| !now.contains(qual.as_str())).cloned().collect();
    report.gone_nodes = report.gone.len();
    let certain = report.edges.iter().filter(|edge| edge.2 == EdgeKind::Calls);
    let pairs = certain.map(|edge| (edge.0.to_string(), edge.1.to_string()));
    report.new_calls = pairs.filter(|pair| !calls.contains(pair)).collect();
}
