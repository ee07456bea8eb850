//! `gb who`: what each worktree is touching, as text and on the map.

mod text;

use std::path::{Path, PathBuf};
use std::time::Duration;

use gb_change::worktrees::Activity;
use gb_graph::boundaries::RuleFile;
use gb_graph::gate::Review;
use gb_graph::{LoadOptions, ModuleGraph};
use serde::Serialize;

use crate::age;
use crate::failure::Failure;
use crate::map::{Destination, Map};
use crate::operation::{Operation, Report, Tool};
use crate::text::Text;
use gb_query::load;
use gb_query::renames::Rename;
use gb_workspace::interrupt;

const SHORTEST_PAUSE: Duration = Duration::from_millis(100);

/// Show what each git worktree is touching and where two cross, in text or on a map
#[derive(clap::Args)]
pub struct Who {
    /// The folder to look at [default: the one that the map shows, else .]
    path: Option<PathBuf>,
    /// Look again every few seconds, until Ctrl-C
    #[arg(long, value_name = "SECONDS", num_args = 0..=1, default_missing_value = "3", value_parser = age::parse_duration)]
    watch: Option<jiff::SignedDuration>,
    /// Also write the map [default: over an existing mapa.html, else in the history folder]
    #[arg(long, value_name = "FILE")]
    html: Option<Option<PathBuf>>,
}

#[derive(Serialize, schemars::JsonSchema)]
pub struct WhoReport {
    #[serde(flatten)]
    activity: Activity,
    #[serde(skip_serializing_if = "Option::is_none")]
    map: Option<PathBuf>,
    #[serde(skip)]
    is_watching: bool,
}

impl Operation for Who {
    const NAME: &'static str = "who";
    const TOOL: Option<Tool> = Some(Tool {
        about: Some("Show what each git worktree is touching, and where two cross"),
        ..Tool::taking(&["path"])
    });
    type Report = WhoReport;

    fn run(&self) -> Result<WhoReport, Failure> {
        let (root, mut map) = self.subject()?;
        self.look(&root, map.as_mut())
    }

    fn stream(&self, print: &mut dyn FnMut(&WhoReport) -> Result<(), Failure>) -> Result<(), Failure> {
        let Some(pause) = self.pause() else { return Ok(()) };
        let (root, mut map) = self.subject()?;
        interrupt::catch();
        loop {
            print(&self.look(&root, map.as_mut())?)?;
            if interrupt::comes_within(pause) {
                return Err(Failure { message: String::new(), exit_code: 0 });
            }
        }
    }

    fn text_only(&self) -> bool {
        self.watch.is_some()
    }
}

impl Who {
    fn pause(&self) -> Option<Duration> {
        self.watch.map(|pause| pause.unsigned_abs().max(SHORTEST_PAUSE))
    }

    fn subject(&self) -> Result<(PathBuf, Option<Map>), Failure> {
        let Some(named) = &self.html else {
            return Ok((self.path.clone().unwrap_or_else(|| ".".into()), None));
        };
        let Destination { root, file } = Destination::choose(self.path.as_deref(), named.as_deref())?;
        Ok((root, Some(Map::new(file, self.pause()))))
    }

    fn look(&self, root: &Path, map: Option<&mut Map>) -> Result<WhoReport, Failure> {
        let project = load::project(
            root,
            LoadOptions { extent: load::extent(map.is_some()), ..LoadOptions::default() },
        )?;
        let file = RuleFile::find(&project.tree, None, false);
        let activity = Activity::of(&ModuleGraph::new(&project, &file.rules.declared, &file.shown));
        let map = map.map(|map| map.draw(&Review::of(&project, &file), &activity)).transpose()?;
        load::release(project);
        Ok(WhoReport { activity, map, is_watching: self.watch.is_some() })
    }
}

impl Report for WhoReport {
    const RENAMES: &'static [Rename] = &[
        Rename::Key("reason", "motivo"),
        Rename::Key("crossings", "cruces"),
        Rename::Key("by_node", "por_nodo"),
        Rename::Key("by_node.*.agents", "agentes"),
        Rename::Key("by_node.*.neighbour_of", "vecino_de"),
        Rename::Key("by_node.*.committed_by", "commitaron"),
        Rename::Key("by_node.*.linked_by", "enlazan"),
        Rename::Key("agents", "agentes"),
        Rename::Key("agents.name", "nombre"),
        Rename::Key("agents.path", "ruta"),
        Rename::Key("agents.same_base", "misma_base"),
        Rename::Key("agents.files", "ficheros"),
        Rename::Key("agents.off_map", "fuera_del_mapa"),
        Rename::Key("agents.seconds_ago", "hace_seg"),
        Rename::Key("agents.modules", "nodos"),
        Rename::Key("agents.symbols", "simbolos"),
        Rename::Key("agents.neighbours", "vecinos"),
        Rename::Key("agents.committed", "commitados"),
        Rename::Key("agents.new_modules", "nacientes"),
        Rename::Key("agents.links", "enlaza"),
        Rename::Key("agents.signature_changes", "cambios"),
        Rename::Key("agents.console", "consola"),
        Rename::Key("agents.ladder", "escalera"),
        Rename::Key("agents.ladder.verdict", "veredicto"),
        Rename::Key("agents.ladder.reason", "motivo"),
        Rename::Key("agents.ladder.anchor", "ancla"),
        Rename::Key("agents.ladder.rungs", "peldanos"),
        Rename::Key("agents.ladder.rungs.verdict", "veredicto"),
        Rename::Key("agents.ladder.rungs.reason", "motivo"),
    ];

    fn text(&self, out: &mut Text) {
        if self.is_watching {
            out.new_screen();
        }
        text::write(&self.activity, out);
        if let Some(map) = &self.map {
            out.end().line(format!("map: {}", map.display()));
        }
    }
}
