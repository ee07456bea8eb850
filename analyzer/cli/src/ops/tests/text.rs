//! A selection and its runs, as text.

use gb_change::run::{Outcome, Run, Union};
use gb_core::settings::localised;

use super::Selected;
use crate::text::{BAD, BOLD, DIM, GOOD, NAME, Text, WARN, count};

pub(super) fn write_selected(report: &Selected, out: &mut Text) {
    let (chosen, total) = (report.n_tests, report.total_tests);
    let headline = match report.all {
        true => localised(format!("all {total} test files"), format!("los {total} ficheros de test")),
        false => localised(
            format!("{chosen} of {total} test files"),
            format!("{chosen} de {total} ficheros de test"),
        ),
    };
    out.styled(BOLD, headline).line(format!(": {}", report.reason));
    match &report.why {
        Some(file) => write_why(report, file, out),
        None if report.brief => {}
        None => write_files(report, out),
    }
    if let Some(run) = &report.run {
        write_run(run, out);
    }
}

fn write_files(report: &Selected, out: &mut Text) {
    for file in &report.tests {
        out.push("  ").styled(NAME, file);
        if let Some(first) = report.chains.get(file).and_then(|it| it.first()) {
            out.styled(DIM, format!("  {} {}", first.symbol, first.how));
        }
        out.end();
    }
}

fn write_why(report: &Selected, file: &str, out: &mut Text) {
    out.styled(NAME, file);
    if !report.tests.iter().any(|it| it == file) {
        out.line(localised(
            " is not selected: nothing leads to it from the change",
            " no se elige: nada lleva del cambio a él",
        ));
        return;
    }
    out.line(match report.all {
        true => localised(" is selected with all the others", " se elige con todos los demás"),
        false => localised(" is selected:", " se elige:"),
    });
    for step in report.chains.get(file).into_iter().flatten() {
        out.push(format!("  {} {}", step.symbol, step.how)).styled(DIM, format!("  {}", step.file)).end();
    }
}

fn write_run(run: &Run, out: &mut Text) {
    for file in &run.left_out {
        out.styled(WARN, localised("untracked, so left out: ", "sin seguimiento, queda fuera: ")).line(file);
    }
    run.runners.iter().for_each(|it| write_outcome(it, out));
}

fn write_outcome(outcome: &Outcome, out: &mut Text) {
    match outcome.exit_code {
        _ if outcome.no_tests_ran => out.styled(BAD, localised("no tests ran", "no se ejecutó ningún test")),
        0 => out.styled(GOOD, localised("passed", "en verde")),
        code => out.styled(BAD, format!("{} {code}", localised("failed with status", "falló con estado"))),
    };
    out.line(format!(": {}", outcome.summary));
}

pub(super) fn write_learned(files: usize, runner: &Outcome, out: &mut Text) {
    write_outcome(runner, out);
    let learned = count(files, "test file runs", "test files run");
    out.line(localised(format!("learned what {learned}"), format!("ficheros de test aprendidos: {files}")));
}

pub(super) fn write_union(union: &Union, out: &mut Text) {
    let named = union.branches.iter().map(|it| (it.name.as_str(), &it.run));
    for (name, run) in named.chain(union.together.iter().map(|it| (localised("union", "unión"), it))) {
        out.styled(BOLD, name).end();
        write_run(run, out);
        for error in &run.errors {
            out.styled(BAD, error).end();
        }
    }
    let red: Vec<&str> =
        union.branches.iter().filter(|it| it.run.exit_code != 0).map(|it| &*it.name).collect();
    let finding = match &union.together {
        None if union.branches.is_empty() => {
            localised("no worktree has uncommitted changes", "ningún worktree tiene cambios").into()
        }
        None if union.branches.len() > 1 => localised(
            "the worktrees stand on different commits, so they were not joined",
            "los worktrees parten de commits distintos y no se han unido",
        )
        .into(),
        Some(run) if run.exit_code == 0 && !red.is_empty() => {
            format!(
                "{}: {}",
                localised("green only in the union", "en verde solo en la unión"),
                red.join(", ")
            )
        }
        Some(run) if run.exit_code != 0 && red.is_empty() => {
            localised("each is green alone, and their union is red", "cada uno pasa solo, y su unión falla")
                .into()
        }
        _ => return,
    };
    out.styled(WARN, finding).end();
}
