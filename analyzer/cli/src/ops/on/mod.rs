mod unpacked;

use std::path::PathBuf;

use gb_arming::python::State;
use gb_core::settings;
use serde::Serialize;

use self::unpacked::Unpacked;
use crate::arguments::PythonChoice;
use crate::failure::Failure;
use crate::operation::{Operation, Report};
use crate::text::{GOOD, Text};

/// Arm the active Python, so that its failures are saved from now on
#[derive(clap::Args)]
pub struct On {
    /// Leave Python alone: unpack the hooks of the other runtimes, and say how to arm each
    #[arg(long, alias = "lenguajes", conflicts_with = "python")]
    languages: bool,
    #[command(flatten)]
    python: PythonChoice,
}

#[derive(Serialize, schemars::JsonSchema)]
#[serde(untagged)]
pub enum OnReport {
    Python(Armed),
    Languages(Unpacked),
}

#[derive(Serialize, schemars::JsonSchema)]
pub struct Armed {
    interpreter: PathBuf,
    version: String,
    pth: PathBuf,
    was: State,
}

impl Operation for On {
    const NAME: &'static str = "on";
    type Report = OnReport;

    fn run(&self) -> Result<OnReport, Failure> {
        if self.languages {
            return Ok(OnReport::Languages(Unpacked::now()?));
        }
        let python = self.python.find()?;
        let was = python.state();
        python.arm()?;
        Ok(OnReport::Python(Armed {
            version: python.version(),
            pth: python.pth(),
            interpreter: python.executable,
            was,
        }))
    }
}

impl Armed {
    fn text(&self, out: &mut Text) {
        out.styled(GOOD, tr!("Capture is on"));
        out.line(format!(": Python {}, {}", self.version, self.interpreter.display()));
        out.line(format!("  {} {}", tr!("proved with a test crash, through"), self.pth.display()));
        if self.was == State::Legacy {
            out.line(tr!("  it replaces the hook of galaxy-brain 0.7"));
        }
        out.line(tr!("  after a failure run `gb last`; `gb off` removes the hook"));
    }
}

impl Report for OnReport {
    fn text(&self, out: &mut Text) {
        match self {
            Self::Python(armed) => armed.text(out),
            Self::Languages(unpacked) => unpacked.text(out),
        }
    }

    fn notices(&self) -> Vec<String> {
        let disabled = "GB_DISABLE is set, so nothing started from this shell is captured";
        settings::switch("GB_DISABLE").then(|| disabled.to_owned()).into_iter().collect()
    }
}
