//! `gb floor`: what a project needs before an agent can work in it, and what to add next.

mod text;

use std::path::PathBuf;

use crate::failure::Failure;
use crate::operation::{Format, Operation, Report, Tool};
use crate::registry;
use crate::text::Text;
use gb_query::floor::{self, Actions, FloorReport, Outcome, Piece};
use gb_query::renames::Rename;

const LEVEL_KEYS: &[(&str, &str)] = &[
    ("map", "mapa"),
    ("invariants", "invariantes"),
    ("decisions", "porque"),
    ("undo", "barato"),
    ("done", "terminado"),
    ("agents", "agentes"),
];
const PHASE_NAMES: &[(&str, &str)] = &[
    ("declare", "declarar"),
    ("verify", "verificador"),
    ("build", "construir"),
    ("close", "cerrar"),
    ("throughout", "transversal"),
];
const STATUSES: &[(&str, &str)] = &[
    ("partial", "parcial"),
    ("missing", "falta"),
    ("skeleton", "esqueleto"),
    ("undetectable", "no-detectable"),
];

/// Audit what a project needs before an agent works in it, and name the next step
#[derive(clap::Args)]
pub struct Floor {
    /// The folder to look at
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Run the test suite, for 900 s at most, and say how long it takes
    #[arg(long)]
    time: bool,
    /// First create the missing documents and hooks; nothing is overwritten
    #[arg(long)]
    init: bool,
}

impl Operation for Floor {
    const NAME: &'static str = "floor";
    const TOOL: Option<Tool> = Some(Tool::taking(&["path"]));
    type Report = FloorReport;

    fn run(&self) -> Result<FloorReport, Failure> {
        Ok(floor::audit(&self.path, Actions { init: self.init, time: self.time }, registry::unknown_flags)?)
    }
}

impl Report for FloorReport {
    const RENAMES: &'static [Rename] = &[
        Rename::Key("subfolder_of", "subdir_de"),
        Rename::Key("levels.phase", "fase"),
        Rename::Key("phases", "fases"),
        Rename::Key("phases.name", "nombre"),
        Rename::Key("phases.title", "titulo"),
        Rename::Key("phases.levels", "capas"),
        Rename::Key("next", "siguiente"),
        Rename::Key("next.level", "capa"),
        Rename::Key("next.title", "titulo"),
        Rename::Key("next.phase", "fase"),
        Rename::Key("next.why", "porque"),
        Rename::Values("levels.status", STATUSES),
        Rename::Values("levels.key", LEVEL_KEYS),
        Rename::Values("phases.levels", LEVEL_KEYS),
        Rename::Values("next.level", LEVEL_KEYS),
        Rename::Values("levels.phase", PHASE_NAMES),
        Rename::Values("phases.name", PHASE_NAMES),
        Rename::Values("next.phase", PHASE_NAMES),
    ];

    fn text(&self, out: &mut Text) {
        if self.root_error.is_none() {
            text::write(self, out);
        }
    }

    fn exit_code(&self, _format: Format) -> u8 {
        u8::from(self.root_error.is_some() || self.init.iter().any(|piece| piece.outcome == Outcome::Failed))
    }

    fn notices(&self) -> Vec<String> {
        self.root_error.iter().cloned().collect()
    }

    fn asides(&self) -> Vec<String> {
        self.init.iter().map(Piece::to_string).collect()
    }
}
