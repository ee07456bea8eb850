mod text;

use serde::Serialize;

use crate::arguments::PythonChoice;
use crate::failure::Failure;
use crate::operation::{Format, Operation, Report};
use crate::text::Text;
use gb_query::renames::Rename;
use gb_query::status::Overview;
use gb_query::status::coverage::{self, Trial};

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
            Err(error) if self.python.named.is_some() => return Err(error.into()),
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
            Self::Overview(overview) => text::write_overview(overview, out),
            Self::Coverage(trials) => text::write_trials(trials, out),
        }
    }

    fn exit_code(&self, _format: Format) -> u8 {
        matches!(self, Self::Coverage(trials) if trials.iter().any(|trial| !trial.ok)).into()
    }
}
