//! A note as reports hold it.

use std::path::PathBuf;

use gb_memory::code::{Fingerprints, Stale};
use gb_memory::note::Summary;
use gb_memory::{Memory, NoteId};
use serde::Serialize;

const FAULTS_NAMED: usize = 10;

#[derive(Serialize, schemars::JsonSchema)]
pub struct Brief {
    #[serde(flatten)]
    pub summary: Summary,
    pub path: PathBuf,
    pub stale: bool,
    /// The code that is no longer what the note saw.
    pub changed: Vec<Stale>,
    pub expired: bool,
}

impl Brief {
    pub fn all(memory: &Memory, ids: impl IntoIterator<Item = NoteId>) -> Vec<Self> {
        let today = Fingerprints::of_project(&memory.project.root);
        let brief = |id| {
            let (mut summary, changed) = (memory[id].clone(), memory.staleness(id, &today));
            summary.superseded_by =
                memory.successors(id).into_iter().map(|it| memory[it].name.clone()).collect();
            Self {
                expired: summary.is_expired(),
                summary,
                path: memory.path(id),
                stale: !changed.is_empty(),
                changed,
            }
        };
        ids.into_iter().map(brief).collect()
    }
}

/// A file that was not read as meant is named, and hides no other.
pub fn warnings(memory: &Memory) -> Vec<String> {
    let faults = memory.faults();
    let named = faults.iter().take(FAULTS_NAMED).map(|(path, fault)| format!("{}: {fault}", path.display()));
    let rest = faults.len().checked_sub(FAULTS_NAMED).filter(|rest| *rest > 0);
    named.chain(rest.map(|rest| format!("and {rest} more, which `gb memory lint` lists"))).collect()
}
