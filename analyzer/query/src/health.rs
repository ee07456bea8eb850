//! Checks the hooks, the history, the vault and the wiring, and says how to mend each fault.

use std::path::Path;

use gb_arming::python::{Python, State};
use gb_arming::runtimes::RUNTIMES;
use gb_graph::{Origin, Tree};
use gb_history::{History, Mismatch};
use gb_memory::lint::Rule;
use gb_memory::{Memory, Project};
use gb_workspace::programs::quoted;
use gb_workspace::roots;
use serde::Serialize;

use crate::count;
use crate::wiring::{self, Fault, UnknownFlags};

/// Why an area could not be looked at.
#[derive(Debug, thiserror::Error)]
pub enum HealthError {
    #[error(transparent)]
    Arming(#[from] gb_arming::Error),
    #[error(transparent)]
    Memory(#[from] gb_memory::Error),
}

#[derive(Serialize, schemars::JsonSchema)]
pub struct Diagnosis {
    pub ok: bool,
    pub areas: Vec<Area>,
}

#[derive(Serialize, schemars::JsonSchema)]
pub struct Area {
    pub name: &'static str,
    pub faults: Vec<Fault>,
}

/// Of the project around the working directory. `python` is an interpreter or an environment.
pub fn diagnose(
    history: &History,
    python: Option<&Path>,
    unknown_flags: UnknownFlags,
) -> Result<Diagnosis, HealthError> {
    let tree = roots::repository(Path::new("."))
        .and_then(|root| gb_graph::open_tree(&root, &Origin::Disk, false).ok());
    let areas = [
        ("hooks", hook_faults(python, tree.as_ref())?),
        ("history", history_faults(history)),
        ("vault", vault_faults()?),
        ("wiring", tree.iter().flat_map(|tree| wiring::faults(tree, unknown_flags)).collect()),
    ];
    let areas = Vec::from(areas.map(|(name, faults)| Area { name, faults }));
    Ok(Diagnosis { ok: areas.iter().all(|area| area.faults.is_empty()), areas })
}

/// A Python that is not armed is a fault only where there is Python to run.
fn hook_faults(named: Option<&Path>, tree: Option<&Tree>) -> Result<Vec<Fault>, gb_arming::Error> {
    let mut faults = Vec::new();
    if gb_core::settings::switch("GB_DISABLE") {
        faults.push(Fault::new("GB_DISABLE is set, so nothing is captured", "unset GB_DISABLE"));
    }
    let python =
        Python::find(named).map(Some).or_else(|error| if named.is_some() { Err(error) } else { Ok(None) })?;
    let is_wanted = named.is_some() || tree.is_none_or(|tree| tree.paths().any(|path| path.ends_with(".py")));
    if let Some(python) = python {
        let what = match python.state() {
            State::Off if is_wanted => Some("is not armed"),
            State::Legacy => Some("has the hook of galaxy-brain 0.7"),
            State::Outdated => Some("has another version's hook, or a damaged one"),
            State::Off | State::On => None,
        };
        let program = python.executable.to_string_lossy();
        faults.extend(what.map(|what| {
            Fault::new(format!("{program} {what}"), format!("gb on --python {}", quoted(&program)))
        }));
    }
    let hooks = gb_arming::unpack::folder()?;
    let variables = RUNTIMES.iter().filter_map(|runtime| runtime.misarmed_variable(&hooks));
    faults.extend(variables.map(|name| {
        Fault::new(format!("{name} names a hook that is old or gone"), gb_arming::variable::ARM_THE_SHELL)
    }));
    Ok(faults)
}

fn history_faults(history: &History) -> Vec<Fault> {
    let mut faults = Vec::from_iter(folder_fault(history.home(), "GB_HOME"));
    match history.mismatch() {
        Ok(Mismatch { unlisted, dangling }) => {
            let counts =
                [(unlisted, "missing from the index"), (dangling, "in the index but gone from the disk")];
            let found = counts.into_iter().filter(|(number, _)| *number > 0);
            faults.extend(found.map(|(number, how)| {
                Fault::new(
                    format!("{} {how}", count(number, "capture is", "captures are")),
                    "gb doctor --reindex",
                )
            }));
        }
        Err(error) if faults.is_empty() => {
            faults.push(Fault::new(
                error.to_string(),
                format!("chmod -R u+rwX {}", quoted(&history.home().to_string_lossy())),
            ));
        }
        Err(_) => {}
    }
    faults
}

fn vault_faults() -> Result<Vec<Fault>, gb_memory::Error> {
    let memory = Memory::open(Project::around(Path::new(".")))?;
    let mut faults = Vec::from_iter(folder_fault(memory.vault(), "GALAXY_BRAIN_MEMORY_DIR"));
    // Code changes all day, and a note that says so is no fault.
    faults.extend(memory.lint().into_iter().filter(|finding| finding.rule != Rule::Stale).map(|finding| {
        let (path, stem) =
            (finding.path.to_string_lossy(), finding.path.file_stem().unwrap_or_default().to_string_lossy());
        let mend = match finding.rule {
            _ if finding.is_fixable => "gb memory lint --fix".to_owned(),
            Rule::Orphan => format!("gb memory set {} --serves ID", quoted(&stem)),
            _ => format!("$EDITOR {}", quoted(&path)),
        };
        Fault::new(format!("{path}: {}", finding.detail), mend)
    }));
    Ok(faults)
}

/// A folder that does not exist yet is sound if it can be made.
fn folder_fault(folder: &Path, variable: &str) -> Option<Fault> {
    let nearest = folder.ancestors().find(|path| path.exists())?;
    let error = tempfile::tempfile_in(nearest)
        .and_then(|mut file| std::io::Write::write_all(&mut file, b"gb"))
        .err()?;
    let mend = match error.kind() {
        std::io::ErrorKind::PermissionDenied => format!("chmod u+rwx {}", quoted(&nearest.to_string_lossy())),
        std::io::ErrorKind::StorageFull => "gb prune --max-size 50M".to_owned(),
        _ => format!("export {variable}=ANOTHER_FOLDER"),
    };
    Some(Fault::new(format!("{} cannot be written: {}", folder.display(), error.kind()), mend))
}
