//! How a change weakens its tests, and what it couples and touches.

use std::path::Path;

use gb_change::diff::{Diff, Scope, Side};
use gb_change::signals::check::{self, Flag, Touched, Wave};
use gb_change::signals::{Gap, Pairs};
use gb_graph::TreeError;
use gb_graph::boundaries::RuleFile;
use gb_graph::gate::Fault;
use gb_graph::symbols::SymbolGraph;
use serde::Serialize;

use super::{Coupling, Subject, side};
use crate::notes::{Notes, RelatedNotes};

const COVERED: &[&str] = &[
    "Tests and assertions that were removed, skipped or loosened.",
    "Signatures that changed under untouched callers.",
    "New cycles and crossed boundaries.",
];

#[derive(Default, Serialize, schemars::JsonSchema)]
pub struct Findings {
    pub test_files_changed: usize,
    pub flags: Vec<Flag>,
    pub wave: Vec<Touched>,
    pub coupling: Option<Coupling>,
    /// How many commits `gb sync` lists.
    pub commits_elsewhere: usize,
    pub notes: Notes,
    pub covered: &'static [&'static str],
    pub not_covered: Vec<NotCovered>,
}

/// A report holds it as an English sentence.
#[derive(Debug, thiserror::Error)]
pub enum NotCovered {
    #[error("{0}")]
    File(Gap),
    #[error("Rule not applied: {0}")]
    Rule(Fault),
    #[error("Not read: changed expected values, snapshots, mocks, and the configuration of the test runner.")]
    Always,
}

gb_workspace::serialize_as_text!(NotCovered);

pub fn check(path: &Path, scope: &Scope) -> (Subject, Findings) {
    Subject::examine(path, scope, examine)
}

fn examine(diff: &Diff) -> Result<Findings, TreeError> {
    let after = side(diff, Side::After, true)?;
    let rules = RuleFile::find(&after.tree, None, false);
    let before = side(diff, Side::Before, rules.rules.restrict())?;
    let pairs = Pairs::read(diff, &[&before, &after]);
    let graph = SymbolGraph::new(&after);
    let wave = Wave::of(&pairs, &graph);
    let coupling = Coupling::between(&before, &after, &rules);
    let broken_rules = coupling.iter().flat_map(|it| &it.broken_rules);
    let gaps = pairs.gaps.iter().cloned().map(NotCovered::File);
    let not_covered =
        gaps.chain(broken_rules.cloned().map(NotCovered::Rule)).chain([NotCovered::Always]).collect();
    Ok(Findings {
        test_files_changed: check::test_files_changed(&pairs),
        flags: check::flags(&pairs, &wave),
        wave: wave.touched(),
        coupling,
        commits_elsewhere: gb_change::worktrees::Debt::count(&after),
        notes: RelatedNotes::around(&diff.root).on_change(diff, &graph, wave.symbols()),
        covered: COVERED,
        not_covered,
    })
}
