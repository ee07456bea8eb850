//! The symbol graph as a summary.

use std::fmt::Display;

use gb_graph::symbols::{SymbolKind, Unresolved};

use crate::text::{BAD, BOLD, DIM, Text, WARN, count};
use crate::views::skips::describe_skip;
use gb_query::symbols::{Edge, EdgeKind, SymbolsReport};

/// How many lines each list shows. The JSON has them all.
const ROWS: usize = 10;

pub(super) fn write(report: &SymbolsReport, out: &mut Text) {
    if report.nodes.is_empty() {
        out.push(tr!("no source files in ")).line(&report.root);
    } else {
        totals(report, out);
        calls(report, out);
    }
    let broken = report
        .broken_imports
        .iter()
        .map(|it| format!("{}:{}  {} {} {}", it.file, it.line, it.import, tr!("has no"), it.missing));
    list(BAD, tr!("broken imports"), broken, out);
    let errors = report.errors.iter().map(|(path, problem)| format!("{path}, {problem}"));
    list(WARN, tr!("not read whole"), errors, out);
    list(
        WARN,
        tr!("skipped|other"),
        report.skipped.iter().map(|it| format!("{}  {}", it.path, describe_skip(it.reason))),
        out,
    );
    if let (Some(since), Some(true)) = (&report.since, report.baseline_ok) {
        let calls = report.new_calls.iter().map(|(from, to)| format!("+ {from} -> {to}"));
        changes(&format!("{} {since}", tr!("since")), &report.new_nodes, &report.gone, calls.collect(), out);
    }
    if let Some(last) = report.since_last_run.as_ref().filter(|_| report.since.is_none()) {
        let calls = |sign, edges: &[Edge]| {
            let calls = edges.iter().filter(|it| it.2 == EdgeKind::Calls);
            calls.map(|Edge(from, to, _)| format!("{sign} {from} -> {to}")).collect::<Vec<_>>()
        };
        let calls = [calls('+', &last.new_edges), calls('-', &last.gone_edges)].concat();
        changes(tr!("since the last run"), &last.new_nodes, &last.gone_nodes, calls, out);
    }
    list(DIM, tr!("not covered|other"), report.not_covered.iter(), out);
}

fn totals(report: &SymbolsReport, out: &mut Text) {
    let kinds = [
        (SymbolKind::Module, (tr!("module"), tr!("modules"))),
        (SymbolKind::Class, (tr!("class"), tr!("classes"))),
        (SymbolKind::Function, (tr!("function"), tr!("functions"))),
        (SymbolKind::Method, (tr!("method"), tr!("methods"))),
    ];
    let counted = kinds.map(|(kind, (one, many))| {
        count(report.nodes.iter().filter(|it| it.kind == kind).count(), one, many)
    });
    out.styled(BOLD, counted.join(", ")).line(format_args!("  ({})", report.languages.join(", ")));
    let edges = |kind| report.edges.iter().filter(|it| it.2 == kind).count();
    let (certain, possible, extends) =
        (edges(EdgeKind::Calls), edges(EdgeKind::MayCall), edges(EdgeKind::Extends));
    out.line(format_args!("{}: {certain} CALLS, {possible} MAY_CALL, {extends} EXTENDS", tr!("edges")));
}

fn calls(report: &SymbolsReport, out: &mut Text) {
    let external = report.unresolved.get(&Unresolved::External).copied().unwrap_or(0);
    let open = report.calls_candidates - external;
    let share = (report.calls_resolved * 100).checked_div(open).unwrap_or(100);
    let (total, builtin, resolved) = (report.calls_total, report.calls_builtin, report.calls_resolved);
    out.line(tr!(
        "calls: {total}, of which {builtin} to builtins and {external} to libraries",
        total,
        builtin,
        external
    ));
    out.push("  ")
        .styled(BOLD, tr!("{resolved} of the other {open} are certain ({share}%)", resolved, open, share));
    out.end();
    for (reason, number) in &report.unresolved {
        let reason = match reason {
            Unresolved::Ambiguous => tr!("with several candidates"),
            Unresolved::UnknownReceiver => {
                tr!("on a receiver of unknown type")
            }
            Unresolved::UnknownName => tr!("of an unknown name"),
            Unresolved::Dynamic => {
                tr!("of a parameter or a computed value")
            }
            Unresolved::External => continue,
        };
        out.line(format_args!("  {number} {reason}"));
    }
}

fn changes(title: &str, new: &[String], gone: &[String], calls: Vec<String>, out: &mut Text) {
    if new.is_empty() && gone.is_empty() && calls.is_empty() {
        out.end().line(format_args!("{title}: {}", tr!("no change")));
    }
    let symbols: Vec<String> =
        new.iter().map(|it| format!("+ {it}")).chain(gone.iter().map(|it| format!("- {it}"))).collect();
    list(BOLD, &format!("{title}, {}", tr!("symbols")), symbols.iter(), out);
    list(BOLD, &format!("{title}, {}", tr!("calls|noun")), calls.iter(), out);
}

fn list(
    style: anstyle::Style,
    title: &str,
    rows: impl ExactSizeIterator<Item = impl Display>,
    out: &mut Text,
) {
    let total = rows.len();
    if total == 0 {
        return;
    }
    out.end().styled(style, format_args!("{title} ({total})")).end();
    rows.take(ROWS).for_each(|row| _ = out.push("  ").line(row));
    if total > ROWS {
        out.styled(DIM, format_args!("  … {} {} (--format json)", total - ROWS, tr!("more"))).end();
    }
}
