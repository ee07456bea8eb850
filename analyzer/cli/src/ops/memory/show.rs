use serde::Serialize;

use crate::failure::Failure;
use crate::operation::{Operation, Report, Tool};
use crate::text::{BOLD, Text};
use gb_query::notes::Brief;

/// Show one note whole, with its timeline
#[derive(clap::Args)]
pub struct Show {
    /// A note's name or id
    name: String,
}

#[derive(Serialize, schemars::JsonSchema)]
pub struct Shown {
    #[serde(flatten)]
    brief: Brief,
    body: String,
    timeline: String,
}

impl Operation for Show {
    const NAME: &'static str = "memory show";
    const TOOL: Option<Tool> = Some(Tool::taking(&["name"]));
    type Report = Shown;

    fn run(&self) -> Result<Shown, Failure> {
        let memory = super::open()?;
        let id = memory.find(&self.name)?;
        let note = memory.load(id)?;
        Ok(Shown { brief: Brief::all(&memory, [id]).remove(0), body: note.body, timeline: note.timeline })
    }
}

impl Report for Shown {
    fn text(&self, out: &mut Text) {
        crate::views::notes::write_whole(&self.brief, &self.body, out);
        if !self.timeline.is_empty() {
            out.end().styled(BOLD, "Timeline").end().code(&self.timeline).end();
        }
    }
}
