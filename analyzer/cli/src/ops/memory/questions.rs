//! The four questions that intent answers.

use std::path::Path;

use gb_memory::code::Place;
use gb_memory::intent::Step;
use gb_memory::{Memory, NoteId};
use serde::Serialize;

use crate::failure::Failure;
use crate::operation::{Operation, Report, Tool};
use crate::text::{DIM, Text};
use gb_query::notes::Brief;
use gb_query::notes::references;

#[derive(Serialize, schemars::JsonSchema)]
pub struct Answer {
    notes: Vec<Row>,
    /// For `ancestry`: whether a goal, a decision or a principle was reached.
    #[serde(skip_serializing_if = "Option::is_none")]
    explained: Option<bool>,
    conclusion: Option<String>,
    warnings: Vec<String>,
}

#[derive(Serialize, schemars::JsonSchema)]
struct Row {
    #[serde(flatten)]
    brief: Brief,
    depth: usize,
    waits_for: Vec<String>,
}

impl Answer {
    fn tree(memory: &Memory, steps: Vec<Step>, when_empty: String) -> Self {
        let briefs = Brief::all(memory, steps.iter().map(|step| step.note)).into_iter().zip(&steps);
        let notes = briefs.map(|(brief, step)| Row {
            brief,
            depth: step.depth,
            waits_for: memory.blockers(step.note),
        });
        let conclusion = steps.is_empty().then_some(when_empty);
        Self {
            notes: notes.collect(),
            explained: None,
            conclusion,
            warnings: gb_query::notes::warnings(memory),
        }
    }

    fn list(memory: &Memory, ids: Vec<NoteId>, when_empty: String) -> Self {
        Self::tree(memory, ids.into_iter().map(|note| Step { note, depth: 0 }).collect(), when_empty)
    }
}

impl Report for Answer {
    fn text(&self, out: &mut Text) {
        let top = self.notes.iter().map(|row| row.depth).min().unwrap_or(0);
        for row in &self.notes {
            crate::views::notes::write_intent(&row.brief, row.depth - top, out);
            if !row.waits_for.is_empty() {
                out.push("  ".repeat(row.depth - top + 2))
                    .styled(DIM, format!("waits for {}", row.waits_for.join(", ")))
                    .end();
            }
        }
        self.conclusion.iter().for_each(|line| _ = out.line(line));
    }

    fn notices(&self) -> Vec<String> {
        self.warnings.clone()
    }
}

/// List the decisions and principles in force on some code
#[derive(clap::Args)]
pub struct Constraints {
    /// A symbol, a folder, or a file, which need not exist yet
    #[arg(value_name = "PATH|SYMBOL")]
    code: String,
}

impl Operation for Constraints {
    const NAME: &'static str = "memory constraints";
    const TOOL: Option<Tool> = Some(Tool::taking(&["code"]));
    type Report = Answer;

    fn run(&self) -> Result<Answer, Failure> {
        let memory = super::open()?;
        let places = references::candidates(&memory.project, &self.code).or_else(|unknown| {
            let is_path = self.code.contains('/') || gb_syntax::Language::of_path(&self.code).is_some();
            let planned = memory.project.relative(Path::new(&self.code)).filter(|_| is_path);
            planned.map(|path| vec![Place { path, ..Place::default() }]).ok_or(unknown)
        })?;
        Ok(Answer::list(
            &memory,
            memory.constraints(&places),
            format!("no decision is in force on {}", self.code),
        ))
    }
}

/// Show why a piece of work exists, or that nothing explains it
#[derive(clap::Args)]
pub struct Ancestry {
    /// Such as T0003
    id: String,
}

impl Operation for Ancestry {
    const NAME: &'static str = "memory ancestry";
    const TOOL: Option<Tool> = Some(Tool::taking(&["id"]));
    type Report = Answer;

    fn run(&self) -> Result<Answer, Failure> {
        let memory = super::open()?;
        let id = memory.find(&self.id)?;
        let ancestry = memory.ancestry(id);
        let unexplained =
            format!("nothing explains {}: it serves no goal, decision or principle", memory[id].name);
        Ok(Answer {
            explained: Some(ancestry.is_explained),
            conclusion: (!ancestry.is_explained).then_some(unexplained),
            ..Answer::tree(&memory, ancestry.steps, String::new())
        })
    }
}

/// List what a goal asked for that is not done
#[derive(clap::Args)]
pub struct Outstanding {
    /// Such as G0002
    id: String,
}

impl Operation for Outstanding {
    const NAME: &'static str = "memory outstanding";
    const TOOL: Option<Tool> = Some(Tool::taking(&["id"]));
    type Report = Answer;

    fn run(&self) -> Result<Answer, Failure> {
        let memory = super::open()?;
        let id = memory.find(&self.id)?;
        let name = &memory[id].name;
        let when_empty = match memory.is_served(id) || memory.is_finished(id) {
            true => format!("nothing is outstanding under {name}"),
            false => format!("no work serves {name} yet"),
        };
        Ok(Answer::tree(&memory, memory.outstanding(id), when_empty))
    }
}

/// List the open tasks that nothing blocks
#[derive(clap::Args)]
pub struct Frontier {}

impl Operation for Frontier {
    const NAME: &'static str = "memory frontier";
    const TOOL: Option<Tool> = Some(Tool::taking(&[]));
    type Report = Answer;

    fn run(&self) -> Result<Answer, Failure> {
        let memory = super::open()?;
        Ok(Answer::list(&memory, memory.frontier(), "no task is ready".into()))
    }
}
