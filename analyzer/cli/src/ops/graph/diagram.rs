//! The graph for Graphviz and for Mermaid. Faulty edges are red, and those that load nothing dashed.

use std::collections::{BTreeMap, BTreeSet};

use gb_core::text::printable;
use gb_graph::{EdgeKind, Step};

use gb_query::graph::GraphReport;

pub fn dot(report: &GraphReport) -> String {
    let quoted = |name: &str| format!("\"{}\"", printable(name).replace('\\', "\\\\").replace('"', "\\\""));
    let mut lines =
        vec!["digraph modules {".to_owned(), "  rankdir=LR;".into(), "  node [shape=box];".into()];
    lines.extend(report.fan_in.keys().map(|name| format!("  {};", quoted(name))));
    for (edge, is_faulty) in edges(report) {
        let mut attributes = Vec::new();
        if edge.kind != EdgeKind::LoadTime {
            attributes.push(format!("style=dashed, label=\"{}\"", edge.kind.name()));
        }
        attributes.extend(is_faulty.then(|| "color=red".into()));
        let attributes =
            if attributes.is_empty() { String::new() } else { format!(" [{}]", attributes.join(", ")) };
        lines.push(format!("  {} -> {}{attributes};", quoted(&edge.importer), quoted(&edge.imported)));
    }
    lines.join("\n") + "\n}\n"
}

pub fn mermaid(report: &GraphReport) -> String {
    let ids: BTreeMap<&String, usize> = report.fan_in.keys().zip(0..).collect();
    let escaped = |name: &str| -> String {
        let is_plain = |it: char| it.is_alphanumeric() || ". -/".contains(it);
        name.chars().map(|it| if is_plain(it) { it.into() } else { format!("#{};", u32::from(it)) }).collect()
    };
    let mut lines = vec!["flowchart LR".to_owned()];
    lines.extend(ids.iter().map(|(name, id)| format!("  m{id}[\"{}\"]", escaped(&printable(name)))));
    let mut faulty = Vec::new();
    for (position, (edge, is_faulty)) in edges(report).enumerate() {
        let arrow = if edge.kind == EdgeKind::LoadTime {
            "-->".into()
        } else {
            format!("-.->|{}|", edge.kind.name())
        };
        lines.push(format!("  m{} {arrow} m{}", ids[&edge.importer], ids[&edge.imported]));
        faulty.extend(is_faulty.then(|| position.to_string()));
    }
    if !faulty.is_empty() {
        lines.push(format!("  linkStyle {} stroke:red", faulty.join(",")));
    }
    lines.join("\n") + "\n"
}

/// Each edge, and whether it crosses a boundary or lies on the path shown for a cycle.
fn edges(report: &GraphReport) -> impl Iterator<Item = (&Step, bool)> {
    let rounds =
        report.cycle_details.iter().flat_map(|cycle| &cycle.path).map(|it| (&it.importer, &it.imported));
    let faulty: BTreeSet<_> =
        rounds.chain(report.violations.iter().map(|it| (&it.importer, &it.imported))).collect();
    report.edge_list.0.iter().map(move |edge| (edge, faulty.contains(&(&edge.importer, &edge.imported))))
}
