//! A selection and its runs, as text.

use gb_testing::run::{Outcome, Run, Union};

use super::Selected;
use crate::catalogue::{Localised, translate};
use crate::text::{BAD, BOLD, DIM, GOOD, NAME, Text, WARN};

pub(super) fn write_selected(report: &Selected, out: &mut Text) {
    let (chosen, total) = (report.n_tests, report.total_tests);
    let headline = match report.all {
        true => tr!("all {total} test files", total),
        false => tr!("{chosen} of {total} test files", chosen, total),
    };
    let cases = report
        .cases
        .as_ref()
        .map(|cases| tr!(", {selected} of {total} cases", selected = cases.selected, total = cases.total));
    out.styled(BOLD, headline + &cases.unwrap_or_default()).line(format!(": {}", report.reason.localised()));
    match &report.why {
        Some(file) => write_why(report, file, out),
        None if report.brief => {}
        None => write_files(report, out),
    }
    if !report.untested.is_empty() && (!report.brief || report.run.is_some()) {
        out.styled(WARN, tr!("changed, and untested: ")).line(some_of(&report.untested));
    }
    if let Some(run) = &report.run {
        write_run(run, out);
    }
}

fn write_files(report: &Selected, out: &mut Text) {
    for file in &report.tests {
        out.push("  ").styled(NAME, file);
        if let Some(first) = report.chains.get(file).and_then(|it| it.first()) {
            out.styled(DIM, format!("  {} {}", first.symbol, translate(first.how.phrase())));
        }
        out.end();
    }
}

fn write_why(report: &Selected, file: &str, out: &mut Text) {
    out.styled(NAME, file);
    if !report.tests.iter().any(|it| it == file) {
        out.line(tr!(" is not selected: nothing leads to it from the change"));
        return;
    }
    out.line(match report.all {
        true => tr!(" is selected with all the others"),
        false => tr!(" is selected:"),
    });
    for step in report.chains.get(file).into_iter().flatten() {
        out.push(format!("  {} {}", step.symbol, translate(step.how.phrase())))
            .styled(DIM, format!("  {}", step.file))
            .end();
    }
}

fn write_run(run: &Run, out: &mut Text) {
    for file in &run.left_out {
        out.styled(WARN, tr!("untracked, so left out: ")).line(file);
    }
    if !run.depend_on_order.is_empty() {
        out.styled(WARN, tr!("passes only when it runs whole: ")).line(some_of(&run.depend_on_order));
    }
    run.runners.iter().for_each(|outcome| write_outcome(outcome, out));
    if !run.ran.is_empty() {
        let seconds = format!("{:.1}", run.runners.iter().map(|outcome| outcome.seconds).sum::<f64>());
        let mut line = match run.ran_cases {
            0 => tr!("test files run: {files}, in {seconds} s", files = run.ran.len(), seconds),
            cases => tr!(
                "test files run: {files}, cases: {cases}, in {seconds} s",
                files = run.ran.len(),
                cases,
                seconds
            ),
        };
        if run.seconds_saved >= 0.05 {
            line += &tr!("; about {seconds} s saved", seconds = format!("{:.1}", run.seconds_saved));
        }
        out.styled(DIM, line).end();
    }
}

/// JSON has them all.
fn some_of(names: &[String]) -> String {
    const SHOWN: usize = 8;
    let shown = names[..names.len().min(SHOWN)].join(", ");
    match names.len().saturating_sub(SHOWN) {
        0 => shown,
        more => tr!("{shown} and {more} more", shown, more),
    }
}

fn write_outcome(outcome: &Outcome, out: &mut Text) {
    if !outcome.not_collected.is_empty() {
        out.styled(WARN, tr!("not run, by the runner's own settings: "))
            .line(some_of(&outcome.not_collected));
    }
    if !outcome.not_run.is_empty() {
        out.styled(BAD, tr!("selected, and not run: ")).line(some_of(&outcome.not_run));
        return;
    }
    match outcome.exit_code {
        _ if outcome.no_tests_ran => out.styled(BAD, tr!("no tests ran")),
        0 => out.styled(GOOD, tr!("passed")),
        code => out.styled(BAD, format!("{} {code}", tr!("failed with status"))),
    };
    out.line(format!(": {}", outcome.summary));
}

pub(super) fn write_learned<'a>(files: usize, runners: impl Iterator<Item = &'a Outcome>, out: &mut Text) {
    runners.for_each(|outcome| write_outcome(outcome, out));
    out.line(match files {
        1 => tr!("learned what 1 test file runs").into(),
        _ => tr!("learned what {files} test files run", files),
    });
}

pub(super) fn write_union(union: &Union, out: &mut Text) {
    let named = union.branches.iter().map(|it| (it.name.as_str(), &it.run));
    for (name, run) in named.chain(union.together.iter().map(|it| (tr!("union"), it))) {
        out.styled(BOLD, name).end();
        write_run(run, out);
        for error in &run.errors {
            out.styled(BAD, error.localised()).end();
        }
    }
    let red: Vec<&str> =
        union.branches.iter().filter(|it| it.run.exit_code != 0).map(|it| &*it.name).collect();
    let finding = match &union.together {
        None if union.branches.is_empty() => tr!("no worktree has uncommitted changes").into(),
        None if union.branches.len() > 1 => {
            tr!("the worktrees stand on different commits, so they were not joined").into()
        }
        Some(run) if run.exit_code == 0 && !red.is_empty() => {
            format!("{}: {}", tr!("green only in the union"), red.join(", "))
        }
        Some(run) if run.exit_code != 0 && red.is_empty() => {
            tr!("each is green alone, and their union is red").into()
        }
        _ => return,
    };
    out.styled(WARN, finding).end();
}
