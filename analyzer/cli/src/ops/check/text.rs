//! The text of `gb check`.

use super::CheckReport;
use crate::catalogue::Localised;
use crate::text::{BOLD, DIM, NAME, Text, WARN, count};
use crate::views::notes::write_as_notes;

const SHOWN_SYMBOLS: usize = 10;

pub(super) fn write(report: &CheckReport, out: &mut Text) {
    let found = &report.found;
    let faults = found.coupling.as_ref().map_or(&[][..], |it| &it.findings);
    out.line(format!(
        "check {}: {}, {}, {}",
        report.subject.range,
        count(found.flags.len() + faults.len(), tr!("signal"), tr!("signals")),
        count(found.test_files_changed, tr!("test file changed"), tr!("test files changed")),
        count(found.wave.len(), tr!("symbol touched"), tr!("symbols touched")),
    ));
    if found.commits_elsewhere > 0 {
        let commits = count(
            found.commits_elsewhere,
            "commit in another worktree bears",
            "commits in other worktrees bear",
        );
        out.styled(WARN, format!("{commits} on this work: gb sync")).end();
    }
    if report.brief && found.flags.is_empty() && faults.is_empty() {
        return;
    }
    for flag in &found.flags {
        out.end().styled(WARN, flag.signal.name()).push("  ");
        out.styled(NAME, format!("{}:{}", flag.file, flag.line)).push("  ").line(flag.detail.localised());
        flag.evidence.iter().for_each(|evidence| _ = out.push("    ").line(evidence.localised()));
    }
    let unruled = found.coupling.iter().flat_map(|it| &it.new_unruled_edges);
    let unruled =
        unruled.map(|it| tr!("{src} imports {dst}, and no rule covers that", src = it.src, dst = it.dst));
    section(out, tr!("new coupling"), faults.iter().map(Localised::localised).chain(unruled).collect());
    let mut touched = Vec::from_iter(found.wave.iter().take(SHOWN_SYMBOLS).map(|it| {
        let callers = count(it.callers, tr!("caller"), tr!("callers"));
        let possible = if it.possible_callers > 0 {
            format!(", {}", count(it.possible_callers, tr!("possible|one"), tr!("possible|many")))
        } else {
            String::new()
        };
        format!("{}  {}:{}  {callers}{possible}", it.qual, it.file, it.line)
    }));
    if found.wave.len() > SHOWN_SYMBOLS {
        let more = found.wave.len() - SHOWN_SYMBOLS;
        touched.push(tr!("and {more} more, which --format json lists", more));
    }
    section(out, tr!("touched"), touched);
    write_as_notes(&found.notes, out);
    out.end();
    found.not_covered.iter().for_each(|gap| _ = out.styled(DIM, gap.localised()).end());
}

fn section(out: &mut Text, title: &str, rows: Vec<String>) {
    if !rows.is_empty() {
        out.end().styled(BOLD, title).end();
        rows.iter().for_each(|row| _ = out.push("  ").line(row));
    }
}
