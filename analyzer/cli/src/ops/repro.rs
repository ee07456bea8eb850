use gb_history::repro::{self, Repro};
use gb_history::{History, Scope};
use serde::Serialize;

use crate::catalogue::Localised;
use crate::failure::Failure;
use crate::operation::{Format, Operation, Report, Tool};
use crate::text::{Text, count};
use gb_query::repro::{Check, NotRun, Outcome, check_best};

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
            Some(id) => crate::history::find(&history, id, false)?,
            None => crate::history::newest(&history, &Scope::here(false))?,
        };
        let record = history.load(&entry)?.record;
        let refused = |cause: repro::NoTest| {
            Failure::new(format!("{} {}: {}", tr!("no test for"), entry.id, cause.localised()))
        };
        let mut tests = repro::write(&record).map_err(refused)?;
        let not_run =
            |cause: NotRun| Failure::new(format!("{}: {}", tr!("the test was not run"), cause.localised()));
        let (best, check) =
            self.check.then(|| check_best(&tests, &record)).transpose().map_err(not_run)?.unzip();
        Ok(Reproduction { repro: tests.swap_remove(best.unwrap_or(0)), check })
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
        let marked =
            (gaps > 0).then(|| count(gaps, tr!("value is marked FILL IN"), tr!("values are marked FILL IN")));
        marked.into_iter().chain(self.check.iter().flat_map(verdict)).collect()
    }
}

fn verdict(check: &Check) -> Vec<String> {
    let outcome = match check.outcome {
        Outcome::Same => tr!("the test fails the same way"),
        Outcome::Different => tr!("the test fails in another way:"),
        Outcome::Passes => tr!("the test passes: the fault is mended, or it needs more than the arguments"),
    };
    [outcome.to_owned()].into_iter().chain(check.output.iter().map(|line| format!("  {line}"))).collect()
}
