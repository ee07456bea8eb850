//! The text of `gb calls`.

use gb_graph::{SkipReason, Skipped};
use gb_query::calls::Search;

use super::{CallsReport, Style};
use crate::text::{BOLD, DIM, NAME, Text, WARN};
use crate::views::calls::{POSSIBLE_ROWS, group, left_out, write_callers, write_card};
use crate::views::notes::write_as_notes;
use crate::views::skips::describe_skip;

/// How many matches get a whole card, and how many neighbours each group shows, without `--all`.
const MATCHES: usize = 10;
const ROWS: usize = 25;

pub(super) fn write(CallsReport { search: report, style, .. }: &CallsReport, out: &mut Text) {
    let limit = |rows| if *style == Style::Whole { usize::MAX } else { rows };
    if report.matches.is_empty() {
        out.push(tr!("no symbol named ")).styled(BOLD, &report.query).end();
    }
    if !report.suggestions.is_empty() {
        out.line(tr!("did you mean:"));
        report.suggestions.iter().for_each(|qual| _ = out.push("  ").styled(NAME, qual).end());
    }
    for (index, found) in report.matches.iter().take(limit(MATCHES)).enumerate() {
        if index > 0 {
            out.end();
        }
        write_card(&found.symbol, out);
        write_callers(&found.callers, &found.possible_callers, limit(ROWS), out);
        group(tr!("calls"), &found.callees, limit(ROWS), true, out);
        group(tr!("may call"), &found.possible_callees, limit(POSSIBLE_ROWS), true, out);
        write_as_notes(&found.notes, out);
    }
    let rest = report.matches.get(limit(MATCHES)..).unwrap_or_default();
    if !rest.is_empty() {
        out.end().styled(BOLD, format_args!("{} ({})", tr!("more matches"), rest.len())).end();
        for found in rest.iter().take(ROWS) {
            out.push("  ")
                .styled(NAME, &found.symbol.qual)
                .line(format_args!("  {}:{}", found.symbol.file, found.symbol.line));
        }
        left_out(rest.len().saturating_sub(ROWS), out);
    }
    caveats(report, out);
}

/// Where more calls could be.
fn caveats(report: &Search, out: &mut Text) {
    let others = |count: usize| if count > 1 { format!(" (+{})", count - 1) } else { String::new() };
    let mut lines = Vec::new();
    if let Some((path, problem)) = report.errors.first_key_value() {
        let what = tr!("not read whole, so calls may be missing");
        lines.push((WARN, format!("{what}: {path}, {problem}{}", others(report.errors.len()))));
    }
    let is_foreign = |it: &&Skipped| {
        matches!(
            it.reason,
            SkipReason::Vendored | SkipReason::BuildOutput | SkipReason::Environment | SkipReason::Minified
        )
    };
    let skipped: Vec<&Skipped> = report.skipped.iter().filter(|it| !is_foreign(it)).collect();
    if let Some(first) = skipped.first() {
        let (what, reason) = (tr!("skipped"), describe_skip(first.reason));
        lines.push((WARN, format!("{what}: {}, {reason}{}", first.path, others(skipped.len()))));
    }
    if report.matches.iter().any(|it| it.callers.is_empty() && it.possible_callers.is_empty()) {
        lines.extend(report.not_covered.iter().map(|spot| (DIM, spot.to_string())));
    }
    if !lines.is_empty() {
        out.end();
    }
    lines.into_iter().for_each(|(style, line)| _ = out.styled(style, line).end());
}
