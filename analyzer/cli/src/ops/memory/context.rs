use std::path::Path;

use gb_memory::context::SMALLEST_BUDGET;
use gb_memory::{Memory, Project};
use serde::Serialize;

use crate::failure::Failure;
use crate::operation::{Operation, Report, Tool};
use crate::text::Text;

/// Print the index and this project's notes, for the start of an agent's session
#[derive(clap::Args)]
pub struct Context {
    /// The project, by its name or its remote [default: that of $CLAUDE_PROJECT_DIR, else the current one]
    #[arg(long)]
    project: Option<String>,
    /// The most tokens to print, at three bytes each
    #[arg(long, value_name = "TOKENS", default_value_t = 3000, value_parser = clap::value_parser!(u32).range(SMALLEST_BUDGET as i64..))]
    budget: u32,
}

#[derive(Serialize, schemars::JsonSchema)]
pub struct ContextReport {
    #[serde(flatten)]
    context: gb_memory::context::Context,
    warnings: Vec<String>,
}

impl Operation for Context {
    const NAME: &'static str = "memory context";
    const TOOL: Option<Tool> = Some(Tool::taking(&["project", "budget"]));
    type Report = ContextReport;

    fn run(&self) -> Result<ContextReport, Failure> {
        let folder = gb_core::settings::text("CLAUDE_PROJECT_DIR").unwrap_or(".".into());
        let memory = Memory::open(Project::around(Path::new(&folder)))?;
        let context = memory.context(self.project.as_deref(), self.budget as usize);
        Ok(ContextReport { context, warnings: gb_query::notes::warnings(&memory) })
    }
}

impl Report for ContextReport {
    fn text(&self, out: &mut Text) {
        out.code(&self.context.text);
    }

    fn notices(&self) -> Vec<String> {
        self.warnings.clone()
    }
}
