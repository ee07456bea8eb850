mod cases;
mod coverage;
mod frameworks;
mod overview;
mod runtimes;

use serde::Serialize;

use super::on::PythonChoice;
use crate::failure::Failure;
use crate::legacy::Rename;
use crate::operation::{Format, Operation, Report};
use crate::text::Text;
use coverage::Trial;
use overview::Overview;

/// Say what is armed, what it cannot see, and what the history holds
#[derive(clap::Args)]
pub struct Status {
    /// Crash small programs into a throwaway history, to show what is captured and what is not
    #[arg(long, alias = "cobertura")]
    coverage: bool,
    #[command(flatten)]
    python: PythonChoice,
}

#[derive(Serialize, schemars::JsonSchema)]
#[serde(untagged)]
pub enum StatusReport {
    Overview(Box<Overview>),
    Coverage(Vec<Trial>),
}

impl Operation for Status {
    const NAME: &'static str = "status";
    type Report = StatusReport;

    fn run(&self) -> Result<StatusReport, Failure> {
        let python = match self.python.find() {
            Err(error) if self.python.is_explicit() => return Err(error.into()),
            found => found.map_err(|error| error.to_string()),
        };
        Ok(match self.coverage {
            true => StatusReport::Coverage(coverage::run(python)?),
            false => StatusReport::Overview(Box::new(Overview::take(python)?)),
        })
    }
}

impl Report for StatusReport {
    const RENAMES: &'static [Rename] = &[
        Rename::Key("case", "caso"),
        Rename::Key("expected", "esperado"),
        Rename::Key("observed", "observado"),
        Rename::Key("detail", "detalle"),
    ];

    fn text(&self, out: &mut Text) {
        match self {
            Self::Overview(overview) => overview.text(out),
            Self::Coverage(trials) => coverage::text(trials, out),
        }
    }

    fn exit_code(&self, _format: Format) -> u8 {
        matches!(self, Self::Coverage(trials) if trials.iter().any(|trial| !trial.ok)).into()
    }
}
