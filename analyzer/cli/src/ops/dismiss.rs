use gb_history::History;
use serde::Serialize;

use crate::failure::Failure;
use crate::operation::{Operation, Report};
use crate::text::Text;
use gb_history::within;

/// Set a failure aside until it happens in a new way
#[derive(clap::Args)]
pub struct Dismiss {
    /// The id of any of its captures, its beginning, or its last six digits
    id: String,
    /// Bring it back
    #[arg(long)]
    undo: bool,
}

#[derive(Serialize, schemars::JsonSchema)]
pub struct Dismissed {
    id: String,
    #[serde(rename = "type")]
    type_name: String,
    #[serde(rename = "where")]
    place: Option<String>,
    project: Option<String>,
    dismissed: bool,
}

impl Operation for Dismiss {
    const NAME: &'static str = "dismiss";
    type Report = Dismissed;

    fn run(&self) -> Result<Dismissed, Failure> {
        let history = History::open()?;
        let entry = crate::history::find(&history, &self.id, false)?;
        history.set_dismissed(&entry, !self.undo)?;
        let gb_history::IndexEntry { id, type_name, place, project, .. } = entry;
        Ok(Dismissed { id, type_name, place, project, dismissed: !self.undo })
    }
}

impl Report for Dismissed {
    fn text(&self, out: &mut Text) {
        let place = within(self.place.as_deref().unwrap_or("?"), self.project.as_deref());
        let outcome = match self.dismissed {
            true => tr!("set aside until it happens in a new way; --undo brings it back"),
            false => tr!("listed again"),
        };
        out.line(format!("{} · {place}: {outcome}", self.type_name));
    }
}
