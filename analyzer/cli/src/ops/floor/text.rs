//! The text of `gb floor`.

use crate::text::{BAD, BOLD, DIM, GOOD, PLAIN, Text, WARN, some_of};
use gb_query::floor::{self, FloorReport, Outcome, Status};

pub(super) fn write(report: &FloorReport, out: &mut Text) {
    for piece in &report.init {
        let style = match piece.outcome {
            Outcome::Failed => BAD,
            Outcome::Left => WARN,
            _ => PLAIN,
        };
        out.styled(style, piece).end();
    }
    if !report.init.is_empty() {
        out.end();
    }
    let met = report.levels.iter().filter(|level| level.is_met()).count();
    out.line(format!("floor {}: {met} of {} levels met", report.root.display(), report.levels.len()));
    if let Some(top) = &report.subfolder_of {
        out.styled(DIM, format!("a folder of the repository {}", top.display())).end();
    }
    out.end();
    for level in &report.levels {
        let (style, word) = match level.status {
            Status::Ok => (GOOD, "ok"),
            Status::Partial => (WARN, "partial"),
            Status::Skeleton => (WARN, "skeleton"),
            Status::Undetectable if level.is_met() => (GOOD, "written"),
            Status::Missing | Status::Undetectable => (BAD, "missing"),
        };
        out.push("  ")
            .styled(style, format!("{word:<9}"))
            .push(format!("{:<21}{}", level.title, level.detail));
        if ["gates", "done"].contains(&level.key) && !level.evidence.is_empty() {
            out.styled(DIM, format!(" · {}", some_of(&level.evidence)));
        }
        out.end();
    }
    out.end();
    report.wiring.iter().for_each(|fault| _ = out.styled(WARN, fault).end());
    if !report.pending.is_empty() {
        out.line(format!("To fill in: {}", report.pending.join(", ")));
    }
    for (label, step) in ["Next: ", "Then: "].into_iter().zip(floor::steps(&report.levels)) {
        out.styled(BOLD, label).line(step.why);
    }
    if report.next.is_none() {
        out.line("The floor is laid.");
    }
}
