use gb_history::History;

use crate::failure::Failure;
use crate::operation::{Operation, Tool};
use gb_query::card::Card;

/// Show one failure, with its source, its values and its callers
#[derive(clap::Args)]
pub struct Show {
    /// The capture's id, its beginning, or its last six digits
    id: String,
    /// Show every frame, the libraries' too
    #[arg(long)]
    full: bool,
    /// Do not prefer this project's captures
    #[arg(long)]
    all: bool,
}

impl Operation for Show {
    const NAME: &'static str = "show";
    const TOOL: Option<Tool> = Some(Tool::taking(&["id", "full", "all"]));
    type Report = Card;

    fn run(&self) -> Result<Card, Failure> {
        let history = History::open()?;
        Ok(Card::open(&history, &crate::history::find(&history, &self.id, self.all)?, self.full)?)
    }
}
