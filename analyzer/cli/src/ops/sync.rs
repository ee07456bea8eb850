//! `gb sync`

use std::path::PathBuf;

use gb_change::worktrees::{Bearing, Debt};
use gb_graph::LoadOptions;

use crate::age;
use crate::failure::Failure;
use crate::operation::{Operation, Report, Tool};
use crate::text::some_of;
use crate::text::{BOLD, DIM, NAME, Text, WARN, count};
use gb_query::renames::Rename;

const SHOWN: usize = 20;

/// List the commits in other worktrees that this one lacks and that bear on its work
#[derive(clap::Args)]
pub struct Sync {
    /// The folder to look at
    #[arg(default_value = ".")]
    path: PathBuf,
}

impl Operation for Sync {
    const NAME: &'static str = "sync";
    const TOOL: Option<Tool> = Some(Tool::taking(&["path"]));
    type Report = Debt;

    fn run(&self) -> Result<Debt, Failure> {
        Ok(match gb_query::load::project(&self.path, LoadOptions::default()) {
            Ok(project) => Debt::of(&project),
            Err(error) => Debt { reason: error.to_string(), ..Debt::default() },
        })
    }
}

impl Report for Debt {
    const RENAMES: &'static [Rename] = &[
        Rename::Key("worktree", "arbol"),
        Rename::Key("mine", "mio"),
        Rename::Key("reason", "motivo"),
        Rename::Key("commits", "deuda"),
        Rename::Key("commits.agent", "agente"),
        Rename::Key("commits.seconds_ago", "hace_seg"),
        Rename::Key("commits.bearing", "clase"),
        Rename::Key("commits.through", "por"),
        Rename::Key("commits.modules", "nodos"),
        Rename::Key("commits.cycle_if_called", "ciclo_si_llamas"),
        Rename::Values("commits.bearing", &[("same-module", "mismo-nodo"), ("neighbour", "vecino")]),
    ];

    fn text(&self, out: &mut Text) {
        if self.commits.is_empty() && !self.reason.is_empty() {
            out.line(format!("sync: {}", self.reason));
            return;
        }
        let commits = count(self.commits.len(), "commit elsewhere bears", "commits elsewhere bear");
        out.line(format!("sync {}: {commits} on {}", self.worktree, some_of(&Vec::from_iter(&self.mine))));
        for commit in self.commits.iter().take(SHOWN) {
            out.end().styled(BOLD, &commit.id).push(" ").push(&commit.subject);
            out.styled(DIM, format!(" · {} · {}", commit.agent, age::seconds_ago(commit.seconds_ago))).end();
            match commit.bearing {
                Bearing::SameModule => out.styled(WARN, "  also changes "),
                Bearing::Neighbour => out.push("  changes the neighbour "),
            };
            out.styled(NAME, some_of(&commit.through)).end();
            if commit.cycle_if_called {
                out.line("  its modules already depend on yours: importing them may close a cycle");
            }
        }
        if self.commits.len() > SHOWN {
            out.end().line(format!("and {} more, which --format json lists", self.commits.len() - SHOWN));
        }
        if !self.reason.is_empty() {
            out.end().styled(DIM, &self.reason).end();
        }
    }
}
