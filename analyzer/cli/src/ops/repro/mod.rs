mod check;

use gb_core::settings::localised;
use gb_history::repro::{self, Repro};
use gb_history::{History, Scope};
use serde::Serialize;

use super::card::anchor::line_today;
use crate::failure::Failure;
use crate::operation::{Format, Operation, Report, Tool};
use crate::text::{Text, count};
use check::{Check, Outcome};

const TESTS_RUN: usize = 4;

/// Print a test that calls the failing function with the captured arguments, for pytest, vitest, jest or JUnit
#[derive(clap::Args)]
pub struct Reproduce {
    /// The capture's id, its beginning, or its last six digits [default: the newest failure]
    id: Option<String>,
    /// Run the test, and so the project's code, and say whether it fails the same way
    #[arg(long)]
    check: bool,
}

#[derive(Serialize, schemars::JsonSchema)]
pub struct Reproduction {
    #[serde(flatten)]
    repro: Repro,
    #[serde(skip_serializing_if = "Option::is_none")]
    check: Option<Check>,
}

impl Operation for Reproduce {
    const NAME: &'static str = "repro";
    const TOOL: Option<Tool> = Some(Tool::taking(&["id"]));
    type Report = Reproduction;

    fn run(&self) -> Result<Reproduction, Failure> {
        let history = History::open()?;
        let entry = match &self.id {
            Some(id) => super::show::find(&history, id, false)?,
            None => super::last::newest(&history, &Scope::here(false))?,
        };
        let record = history.load(&entry)?.record;
        let refused = |cause| {
            Failure::new(format!("{} {}: {cause}", localised("no test for", "no hay test para"), entry.id))
        };
        let mut tests = repro::write(&record, &line_today).map_err(refused)?;
        let mut checks = Vec::new();
        // A caller's arguments may bring about what the function's own no longer do.
        for test in tests.iter().take(if self.check { TESTS_RUN } else { 0 }) {
            if checks.last().is_none_or(|last: &Check| last.outcome != Outcome::Same)
                && (checks.is_empty() || test.gaps.is_empty())
            {
                checks.push(check::run(test, &record)?);
            }
        }
        let best = checks.iter().position(|it| it.outcome == Outcome::Same).unwrap_or(0);
        Ok(Reproduction { repro: tests.swap_remove(best), check: checks.into_iter().nth(best) })
    }
}

impl Report for Reproduction {
    fn text(&self, out: &mut Text) {
        out.code(&self.repro.test);
    }

    fn exit_code(&self, _: Format) -> u8 {
        self.check.as_ref().is_some_and(|it| it.outcome != Outcome::Same).into()
    }

    fn notices(&self) -> Vec<String> {
        let gaps = self.repro.gaps.len();
        let marked = (gaps > 0).then(|| {
            localised(
                format!("{} marked FILL IN", count(gaps, "value is", "values are")),
                format!("{} con FILL IN", count(gaps, "valor marcado", "valores marcados")),
            )
        });
        marked.into_iter().chain(self.check.iter().flat_map(Check::lines)).collect()
    }
}
