use std::path::PathBuf;

use serde::Serialize;

use crate::arguments::PythonChoice;
use crate::failure::Failure;
use crate::operation::{Operation, Report};
use crate::text::Text;

/// Remove the hook from the active Python. The history stays
#[derive(clap::Args)]
pub struct Off {
    #[command(flatten)]
    python: PythonChoice,
}

#[derive(Serialize, schemars::JsonSchema)]
pub struct Disarmed {
    interpreter: PathBuf,
    removed: Vec<PathBuf>,
}

impl Operation for Off {
    const NAME: &'static str = "off";
    type Report = Disarmed;

    fn run(&self) -> Result<Disarmed, Failure> {
        let python = self.python.find()?;
        Ok(Disarmed { removed: python.disarm()?, interpreter: python.executable })
    }
}

impl Report for Disarmed {
    fn text(&self, out: &mut Text) {
        let state = match self.removed.is_empty() {
            true => tr!("Capture was already off"),
            false => tr!("Capture is off"),
        };
        out.line(format!("{state}: {}", self.interpreter.display()));
        for path in &self.removed {
            out.line(format!("  {} {}", tr!("removed"), path.display()));
        }
    }
}
