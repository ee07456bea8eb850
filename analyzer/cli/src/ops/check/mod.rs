//! `gb check`

mod text;

use gb_change::signals::check::Signal;
use gb_query::change::{self, Findings, Subject};
use serde::Serialize;
use serde_json::Value;

use crate::arguments::ChangeArgs;
use crate::catalogue::Localised;
use crate::failure::Failure;
use crate::operation::{Format, Operation, Report, Tool};
use crate::text::Text;
use gb_query::renames::Rename;

/// Show how a change weakens its tests, and what it couples and touches; never blocks
#[derive(clap::Args)]
pub struct Check {
    #[command(flatten)]
    change: ChangeArgs,
    /// One line when there is no signal
    #[arg(long)]
    brief: bool,
}

#[derive(Serialize, schemars::JsonSchema)]
pub struct CheckReport {
    #[serde(flatten)]
    subject: Subject,
    #[serde(flatten)]
    found: Findings,
    #[serde(skip)]
    brief: bool,
}

impl Operation for Check {
    const NAME: &'static str = "check";
    const TOOL: Option<Tool> = Some(Tool::taking(&["range", "path", "staged", "worktree", "brief"]));
    type Report = CheckReport;

    fn run(&self) -> Result<CheckReport, Failure> {
        let (subject, found) = change::check(&self.change.path, &self.change.scope());
        Ok(CheckReport { subject, found, brief: self.brief })
    }
}

impl Report for CheckReport {
    const RENAMES: &'static [Rename] = &[
        Rename::Key("wave", "onda"),
        Rename::Key("untracked", "untracked_py"),
        Rename::Key("coupling.new_unruled_edges", "new_edges_sin_regla"),
    ];

    fn to_legacy(&self, json: &mut Value) {
        for flag in json["flags"].as_array_mut().into_iter().flatten() {
            if flag["signal"] == Signal::SignatureChanged.name() {
                flag["signal"] = "FIRMA_CAMBIADA_SIN_LLAMANTES".into();
            }
        }
    }

    fn text(&self, out: &mut Text) {
        if self.subject.range_error.is_none() {
            text::write(self, out);
        }
    }

    fn exit_code(&self, _format: Format) -> u8 {
        self.subject.range_error.is_some().into()
    }

    fn notices(&self) -> Vec<String> {
        self.subject.range_error.iter().map(Localised::localised).collect()
    }
}
