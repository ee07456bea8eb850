//! The commits in other worktrees that this one lacks, and that bear on its work.

use std::collections::BTreeSet;

use gb_graph::boundaries::RuleFile;
use gb_graph::{ModuleGraph, Project};
use serde::Serialize;

use super::{Worktree, Worktrees, commits, modules_of, neighbours, now};
use crate::diff::{Diff, Scope};
use gb_workspace::git::GitError;

/// The main worktree has no branch point, so its own work is that of the last seconds.
const OWN_WORK: u64 = 3600;
const COMMITS_READ: usize = 500;

#[derive(Default, Serialize, schemars::JsonSchema)]
pub struct Debt {
    pub worktree: String,
    /// The modules changed here, uncommitted or in this worktree's own commits.
    pub mine: BTreeSet<String>,
    /// Why nothing, or not everything, was compared.
    pub reason: String,
    pub commits: Vec<Missing>,
}

#[derive(Serialize, schemars::JsonSchema)]
pub struct Missing {
    pub agent: String,
    pub id: String,
    pub subject: String,
    pub seconds_ago: u64,
    pub bearing: Bearing,
    /// Those of its modules that are mine, or else next to mine.
    pub through: Vec<String>,
    pub modules: BTreeSet<String>,
    /// Its modules already depend on mine, so importing them would close a cycle.
    pub cycle_if_called: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Bearing {
    SameModule,
    Neighbour,
}

impl Debt {
    pub fn of(project: &Project) -> Self {
        let mut debt = Self { worktree: super::folder_name(&project.root), ..Self::default() };
        if let Err(error) = Worktrees::around(&project.root).and_then(|trees| debt.read(&trees, project)) {
            debt.reason = error.to_string();
        }
        debt
    }

    /// How many commits [`Self::of`] lists. With one worktree, this costs one call of git.
    pub fn count(project: &Project) -> usize {
        let has_others = Worktrees::around(&project.root).is_ok_and(|trees| trees.all.len() > 1);
        if has_others { Self::of(project).commits.len() } else { 0 }
    }

    fn read(&mut self, trees: &Worktrees, project: &Project) -> Result<(), GitError> {
        let here = trees.here()?;
        self.worktree.clone_from(&here.name);
        self.mine = own_work(trees, here, project)?;
        if trees.all.len() == 1 {
            self.reason = "this repository has no other worktree".into();
            return Ok(());
        }
        if self.mine.is_empty() {
            self.reason = "no module has changed in this worktree".into();
            return Ok(());
        }
        let rules = RuleFile::find(&project.tree, None, false);
        let graph = ModuleGraph::new(project, &rules.rules.declared, &rules.shown);
        let (near, dependents) = (neighbours(&graph, &self.mine), dependents(&graph, &self.mine));
        let mut seen = BTreeSet::new();
        for other in trees.all.iter().filter(|it| it.head != here.head) {
            let Some(theirs) = &other.head else { continue };
            // A commit that was rebased or picked into this worktree is not missing from it.
            let range = here.head.as_ref().map_or(theirs.clone(), |ours| format!("{ours}...{theirs}"));
            let selection =
                ["--cherry-pick".into(), "--right-only".into(), format!("-{COMMITS_READ}"), range];
            let lacking = commits::read(&trees.git, &project.root, &selection)?;
            if lacking.len() == COMMITS_READ {
                self.reason +=
                    &format!("Only the newest {COMMITS_READ} commits of {} were read. ", other.name);
            }
            for commit in lacking.into_iter().filter(|commit| seen.insert(commit.id.clone())) {
                let modules = modules_of(project, commit.files.iter().map(String::as_str));
                let ties = [(Bearing::SameModule, &self.mine), (Bearing::Neighbour, &near)];
                let Some((bearing, among)) = ties.into_iter().find(|it| !it.1.is_disjoint(&modules)) else {
                    continue;
                };
                self.commits.push(Missing {
                    agent: other.name.clone(),
                    id: gb_core::text::prefix(&commit.id, 7).into(),
                    subject: commit.subject,
                    seconds_ago: now().saturating_sub(commit.time),
                    bearing,
                    through: modules.intersection(among).cloned().collect(),
                    cycle_if_called: modules.iter().any(|it| dependents.contains(it.as_str())),
                    modules,
                });
            }
        }
        self.reason.truncate(self.reason.trim_end().len());
        self.commits.sort_by_key(|it| (it.bearing, it.seconds_ago));
        Ok(())
    }
}

fn own_work(trees: &Worktrees, here: &Worktree, project: &Project) -> Result<BTreeSet<String>, GitError> {
    let bound = match &trees.all[0] {
        Worktree { is_here: false, head: Some(main), .. } => format!("^{main}"),
        _ => commits::within(OWN_WORK),
    };
    let own = match &here.head {
        Some(head) => commits::read(&trees.git, &project.root, &[head.clone(), bound])?,
        None => Vec::new(),
    };
    let changes = Diff::read(&project.root, &Scope::Worktree)?.files;
    let versions = changes.iter().flat_map(|change| change.before.iter().chain(&change.after));
    let paths = versions.map(|version| version.path.as_str()).chain(commits::files(&own));
    // A file that is there and is no module was left out of the graph on purpose.
    let is_source = |path: &&str| project.file_at(path).is_some() || !project.root.join(path).exists();
    Ok(modules_of(project, paths.filter(is_source)))
}

/// The modules from which one or more edges lead to these.
fn dependents<'a>(graph: &ModuleGraph<'a>, modules: &BTreeSet<String>) -> BTreeSet<&'a str> {
    let mut importers = vec![Vec::new(); graph.names.len()];
    graph.edges.iter().for_each(|edge| importers[edge.to].push(edge.from));
    let mut pending = Vec::from_iter((0..graph.names.len()).filter(|&it| modules.contains(graph.names[it])));
    let mut reached = BTreeSet::new();
    while let Some(module) = pending.pop() {
        pending.extend(importers[module].iter().filter(|&&it| reached.insert(graph.names[it])));
    }
    reached
}
