use gb_memory::note::Kind;
use gb_memory::{Memory, Saved};
use gb_query::notes::NO_BODY;

use super::arguments::{DraftArgs, kinds};
use crate::failure::Failure;
use crate::operation::{Operation, Tool};

/// Save a note, or a new text for one; its earlier text stays in its timeline
#[derive(clap::Args)]
pub struct Add {
    /// A short name, which is also its file's
    #[arg(long)]
    name: String,
    /// What it holds, in one line
    #[arg(long, allow_hyphen_values = true)]
    description: String,
    /// What sort of case it is
    #[arg(long, value_parser = kinds(Kind::CASES.iter().copied()))]
    kind: Option<Kind>,
    /// A free label, such as feedback, user or project
    #[arg(long = "type", value_name = "TYPE", default_value = "reference")]
    type_name: String,
    /// always, general, project or project:NAME [default: project for a case, else general]
    #[arg(long)]
    scope: Option<String>,
    #[command(flatten)]
    draft: DraftArgs,
}

impl Operation for Add {
    const NAME: &'static str = "memory add";
    const TOOL: Option<Tool> = Some(Tool {
        writes: true,
        ..Tool::taking(&[
            "name", "description", "kind", "type", "scope", "body", "tags", "about", "evidence", "link",
            "filed", "expires",
        ])
    });
    type Report = Saved;

    fn run(&self) -> Result<Saved, Failure> {
        let (project, mut draft) = self.draft.draft(&self.description, self.kind)?;
        if draft.body.trim().is_empty() {
            NO_BODY.clone_into(&mut draft.body);
        }
        Ok(Memory::add(project, &self.name, &self.type_name, self.scope.as_deref(), draft)?)
    }
}
