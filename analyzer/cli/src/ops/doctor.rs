//! `gb doctor`

use gb_history::History;
use gb_query::health::{self, Area, Diagnosis};
use gb_query::wiring::Fault;

use crate::arguments::PythonChoice;
use crate::failure::Failure;
use crate::operation::{Format, Operation, Report};
use crate::registry;
use crate::text::{BAD, BOLD, GOOD, NAME, Text, count};

/// Check the hooks, the history, the vault and the wiring, and say how to mend each fault
#[derive(clap::Args)]
pub struct Doctor {
    /// First make the history's index list the records that there are
    #[arg(long)]
    reindex: bool,
    #[command(flatten)]
    python: PythonChoice,
}

impl Operation for Doctor {
    const NAME: &'static str = "doctor";
    type Report = Diagnosis;

    fn run(&self) -> Result<Diagnosis, Failure> {
        let history = History::open()?;
        if self.reindex {
            history.reindex()?;
        }
        Ok(health::diagnose(&history, self.python.named.as_deref(), registry::unknown_flags)?)
    }
}

impl Report for Diagnosis {
    fn text(&self, out: &mut Text) {
        for Area { name, faults } in &self.areas {
            out.styled(BOLD, format!("{name:<9}"));
            match faults.len() {
                0 => out.styled(GOOD, "ok").end(),
                number => out.styled(BAD, count(number, "fault", "faults")).end(),
            };
            for Fault { what, mend } in faults {
                out.push("  ").line(what).push("    mend: ").styled(NAME, mend).end();
            }
        }
    }

    fn exit_code(&self, _format: Format) -> u8 {
        (!self.ok).into()
    }
}
