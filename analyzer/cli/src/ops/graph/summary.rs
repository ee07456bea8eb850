//! The graph report as text.

use std::collections::BTreeMap;
use std::fmt::Display;

use gb_graph::gate::{Check, Finding};
use gb_graph::{EdgeKind, SkipReason};

use crate::catalogue::Localised;
use crate::text::{BAD, BOLD, DIM, GOOD, NAME, Text, WARN, count, some_of};
use crate::views::skips::describe_skip;
use gb_query::graph::GraphReport;

/// How many items of a list the text shows. The JSON has them all.
const SHOWN: usize = 5;
const SHOWN_FINDINGS: usize = 20;

pub fn write(report: &GraphReport, out: &mut Text) {
    if report.root_error.is_some() {
        return;
    }
    shape(report, out);
    gaps(report, out);
    rules(report, out);
    smells(report, out);
    findings(report, out);
    verdict(report, out);
}

fn shape(report: &GraphReport, out: &mut Text) {
    let totals = [
        count(report.modules, "module", "modules"),
        count(report.edges, "edge", "edges"),
        count(report.cycles.len(), "cycle", "cycles"),
    ];
    out.styled(BOLD, totals.join(", ")).push(" in ").push(&report.root);
    out.line(if report.staged { ", as staged" } else { "" });
    let mut kinds: BTreeMap<EdgeKind, usize> = BTreeMap::new();
    report.edge_list.0.iter().for_each(|edge| *kinds.entry(edge.kind).or_default() += 1);
    row(out, "files", report.languages.iter().map(|(language, files)| format!("{language} {files}")));
    row(out, "edges", kinds.iter().map(|(kind, edges)| format!("{} {edges}", kind.name())));
    let mut channels: BTreeMap<&str, usize> = BTreeMap::new();
    report.cross_language.iter().for_each(|edge| *channels.entry(edge.channel).or_default() += 1);
    row(out, "bridges", channels.iter().map(|(channel, edges)| format!("{channel} {edges}")));
    row(out, "fan-in", top(&report.fan_in, SHOWN));
    row(out, "fan-out", top(&report.fan_out, SHOWN));
}

fn row(out: &mut Text, label: &str, items: impl IntoIterator<Item = String>) {
    let items: Vec<String> = items.into_iter().collect();
    if !items.is_empty() {
        out.styled(DIM, format_args!("  {label:<8} ")).line(items.join(", "));
    }
}

/// What the figures leave out.
fn gaps(report: &GraphReport, out: &mut Text) {
    let title = format!("{} read only in part", count(report.errors.len(), "file", "files"));
    section(out, title, report.errors.iter().map(|(path, message)| format!("{path}: {message}")));
    let unresolved = &report.unresolved_imports;
    let title = format!("{} not found in the project", count(unresolved.len(), "import", "imports"));
    section(out, title, unresolved.iter().map(|it| format!("{}:{}  {}", it.file, it.line, it.import)));
    let mut skipped: BTreeMap<SkipReason, Vec<&str>> = BTreeMap::new();
    report.skipped.iter().for_each(|it| skipped.entry(it.reason).or_default().push(&it.path));
    section(
        out,
        "Skipped",
        skipped.iter().map(|(reason, paths)| format!("{}: {}", describe_skip(*reason), some_of(paths))),
    );
    if report.blind_spots.is_empty() {
        return;
    }
    out.end().styled(BOLD, "Not seen").end();
    if report.computed_imports > 0 {
        let imports = count(report.computed_imports as usize, "import names its", "imports name their");
        out.push("  ").styled(DIM, format_args!("{imports} target at run time.")).end();
    }
    for sentence in &report.blind_spots {
        out.push("  ").styled(DIM, sentence).end();
    }
}

fn rules(report: &GraphReport, out: &mut Text) {
    if report.boundaries + report.surfaces == 0 && report.declared_modules.is_empty() {
        return;
    }
    let totals = [count(report.boundaries, "rule", "rules"), count(report.surfaces, "surface", "surfaces")];
    out.end().styled(BOLD, totals.join(", ")).push(" in ").line(&report.boundaries_path);
    let new_edges: Vec<String> =
        report.new_unruled_edges.iter().map(|it| format!("{} -> {}", it.src, it.dst)).collect();
    let lists = [
        ("covered by no rule", &report.unruled_modules),
        ("exempt on purpose", &report.exempt_modules),
        ("declared, with no file", &report.declared_modules),
        ("new edges that no rule covers", &new_edges),
    ];
    for (label, names) in lists.into_iter().filter(|(_, names)| !names.is_empty()) {
        out.line(format_args!("  {label}: {}", some_of(names)));
    }
}

fn smells(report: &GraphReport, out: &mut Text) {
    if !report.smells {
        return;
    }
    out.end().styled(BOLD, count(report.abstractions.len(), "smell", "smells")).end();
    for it in &report.abstractions {
        let subclasses = count(it.impls, "subclass", "subclasses");
        out.line(format_args!("  {}.{} is abstract and has {subclasses}", it.module, it.class));
    }
}

fn findings(report: &GraphReport, out: &mut Text) {
    let is_asked = |finding: &&Finding| finding.check != Check::NothingRead || report.passed.is_some();
    let (current, old): (Vec<_>, Vec<_>) = report.findings.iter().filter(is_asked).partition(|it| it.blocks);
    let (old_title, title) = match (&report.since, report.baseline_ok) {
        (Some(since), Some(true)) => (format!("Already in {since}"), "To fix"),
        _ => ("Not judged".into(), "Findings"),
    };
    for (title, findings, shown, style) in
        [(&*old_title, old, SHOWN, BOLD), (title, current, SHOWN_FINDINGS, BAD)]
    {
        if findings.is_empty() {
            continue;
        }
        out.end().styled(style, title).end();
        findings.iter().take(shown).for_each(|finding| write_finding(finding, out));
        more(out, findings.len().saturating_sub(shown));
    }
}

fn write_finding(finding: &Finding, out: &mut Text) {
    out.push("  ");
    if let (Some(file), Some(line), None) = (&finding.file, finding.line, finding.cycle()) {
        out.styled(NAME, format_args!("{file}:{line}")).push("  ");
    }
    out.line(finding.message.localised());
    let steps = finding.cycle().map_or(&[][..], |cycle| &cycle.path);
    for step in steps.iter().take(SHOWN_FINDINGS) {
        out.push("    ").styled(NAME, format_args!("{}:{}", step.file, step.line));
        out.line(format_args!("  {} -> {}", step.importer, step.imported));
    }
    more(out, steps.len().saturating_sub(SHOWN_FINDINGS));
}

fn verdict(report: &GraphReport, out: &mut Text) {
    let blocking = report.findings.iter().filter(|finding| finding.blocks).count();
    match (report.passed, &report.since, report.baseline_ok) {
        (None, Some(since), Some(true)) if blocking == 0 => {
            out.end().push(format_args!("Nothing new since {since}"))
        }
        (None, ..) => return,
        (Some(false), ..) => {
            out.end().styled(BAD, "Gate failed").push(": ").push(count(blocking, "finding", "findings"))
        }
        (_, Some(since), Some(true)) => {
            out.end().styled(GOOD, "Gate passed").push(format_args!(": nothing new since {since}"))
        }
        (_, Some(since), _) => out
            .end()
            .styled(WARN, "Gate passed")
            .push(format_args!(" without judging cycles: {since} cannot be read")),
        _ => out.end().styled(GOOD, "Gate passed"),
    };
    if report.passed == Some(true) && report.boundaries + report.surfaces == 0 {
        out.push(" (cycles only: there are no boundary rules)");
    }
    out.end();
}

fn section(out: &mut Text, title: impl Display, lines: impl ExactSizeIterator<Item = String>) {
    let total = lines.len();
    if total > 0 {
        out.end().styled(WARN, title).end();
        lines.take(SHOWN).for_each(|line| _ = out.push("  ").line(line));
        more(out, total.saturating_sub(SHOWN));
    }
}

fn more(out: &mut Text, hidden: usize) {
    if hidden > 0 {
        out.push("  ").styled(DIM, format_args!("and {hidden} more (--format json lists all)")).end();
    }
}

/// The modules with the highest counts, as `name count`.
pub fn top(counts: &BTreeMap<impl std::fmt::Display, usize>, how_many: usize) -> Vec<String> {
    let mut ranked: Vec<_> = counts.iter().filter(|(_, count)| **count > 0).collect();
    ranked.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
    ranked.into_iter().take(how_many).map(|(name, count)| format!("{name} {count}")).collect()
}
