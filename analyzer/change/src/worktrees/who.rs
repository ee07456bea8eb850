//! What each worktree is touching, and where two cross.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use gb_core::text::prefix;
use gb_graph::{LoadOptions, ModuleGraph, Project};
use gb_syntax::{Extent, FileKind, Language};
use rayon::prelude::*;
use serde::Serialize;

use super::edits::{self, Edit};
use super::{Ladder, Worktree, Worktrees, commits, modified, modules_of, neighbours, now, sidecars};
use crate::diff::{Diff, FileChange, Scope};
use gb_workspace::git::GitError;

/// Seconds for which a commit keeps its worktree in the report.
const RECENT: u64 = 600;
const SIGNATURES_LISTED: usize = 20;

#[derive(Default, Serialize, schemars::JsonSchema)]
pub struct Activity {
    /// The commit that this worktree stands on.
    pub base: String,
    /// Why nothing, or not everything, could be seen.
    pub reason: String,
    /// The modules and symbols that two or more agents have touched.
    pub crossings: Vec<String>,
    pub by_node: BTreeMap<String, Presence>,
    pub agents: Vec<Agent>,
}

/// The agents at one module or symbol.
#[derive(Default, Serialize, schemars::JsonSchema)]
pub struct Presence {
    pub agents: Vec<String>,
    pub neighbour_of: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub committed_by: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub linked_by: Vec<String>,
}

/// A worktree in which something is going on.
#[derive(Default, Serialize, schemars::JsonSchema)]
pub struct Agent {
    pub name: String,
    pub path: PathBuf,
    pub branch: Option<String>,
    pub base: String,
    pub same_base: bool,
    /// Changed source files, and how many of them match no module here.
    pub files: usize,
    pub off_map: usize,
    pub seconds_ago: Option<u64>,
    pub modules: BTreeSet<String>,
    pub symbols: BTreeSet<String>,
    pub neighbours: BTreeSet<String>,
    pub committed: BTreeSet<String>,
    pub new_modules: BTreeSet<String>,
    /// The known modules that the new ones import.
    pub links: BTreeSet<String>,
    pub signature_changes: Vec<String>,
    pub console: Vec<String>,
    pub ladder: Option<Ladder>,
    /// Seconds since 1970.
    #[serde(skip)]
    pub active_at: Option<u64>,
}

impl Activity {
    pub fn of(graph: &ModuleGraph) -> Self {
        Self::read(graph).unwrap_or_else(|error| Self { reason: error.to_string(), ..Self::default() })
    }

    fn read(graph: &ModuleGraph) -> Result<Self, GitError> {
        let trees = Worktrees::around(&graph.project.root)?;
        let mut activity = Self { base: short(trees.here()?), ..Self::default() };
        let mut unread = Vec::new();
        for tree in trees.all.iter().filter(|tree| tree.root.is_dir()) {
            match Agent::of(tree, &trees, graph) {
                Ok(agent) => activity.agents.extend(agent),
                Err(error) => unread.push(format!("{} was not read: {error}", tree.name)),
            }
        }
        activity.reason = unread.join("; ");
        activity.agents.sort_by(|a, b| a.name.cmp(&b.name));
        for agent in &activity.agents {
            let mut mark = |quals: &BTreeSet<String>, list: fn(&mut Presence) -> &mut Vec<String>| {
                for qual in quals {
                    let names = list(activity.by_node.entry(qual.clone()).or_default());
                    names.extend((!names.contains(&agent.name)).then(|| agent.name.clone()));
                }
            };
            for touched in [&agent.modules, &agent.symbols, &agent.new_modules] {
                mark(touched, |it| &mut it.agents);
            }
            mark(&agent.neighbours, |it| &mut it.neighbour_of);
            mark(&agent.committed, |it| &mut it.committed_by);
            mark(&agent.links, |it| &mut it.linked_by);
        }
        let crossed = activity.by_node.iter().filter(|(_, presence)| presence.touched_by().len() > 1);
        activity.crossings = crossed.map(|(qual, _)| qual.clone()).collect();
        Ok(activity)
    }
}

impl Presence {
    pub fn touched_by(&self) -> BTreeSet<&str> {
        self.agents.iter().chain(&self.committed_by).map(String::as_str).collect()
    }
}

impl Agent {
    fn of(tree: &Worktree, trees: &Worktrees, graph: &ModuleGraph) -> Result<Option<Self>, GitError> {
        let project = graph.project;
        let mut changes = Diff::read(&tree.root, &Scope::Worktree)?.files;
        changes.retain(|change| Language::of_path(change.path()).is_some());
        let recent = match &tree.head {
            Some(head) => {
                let others = trees.all.iter().filter(|it| it.top != tree.top).flat_map(|it| &it.head);
                let own = others.map(|id| format!("^{id}")).chain([head.clone(), commits::within(RECENT)]);
                commits::read(&trees.git, &project.root, &Vec::from_iter(own))?
            }
            None => Vec::new(),
        };
        let console = sidecars::console(&tree.top);
        if changes.is_empty() && recent.is_empty() && console.is_none() {
            return Ok(None);
        }
        let edited = changes.iter().filter_map(|change| modified(&tree.root.join(change.path())));
        let logged = console.as_ref().and_then(|it| it.modified);
        let active_at = edited.chain(recent.iter().map(|it| it.time)).chain(logged).max();
        let mut agent = Self {
            name: tree.name.clone(),
            path: tree.top.clone(),
            branch: tree.branch.clone(),
            base: short(tree),
            same_base: tree.head == trees.here()?.head,
            files: changes.len(),
            active_at,
            seconds_ago: active_at.map(|time| now().saturating_sub(time)),
            committed: modules_of(project, commits::files(&recent)),
            console: console.map(|it| it.lines).unwrap_or_default(),
            ladder: sidecars::ladder(&tree.top),
            ..Self::default()
        };
        agent.add_edits(&changes, tree, project);
        agent.add_new_modules(&changes, tree, project);
        agent.neighbours = neighbours(graph, &agent.modules);
        Ok(Some(agent))
    }

    fn add_edits(&mut self, changes: &[FileChange], tree: &Worktree, project: &Project) {
        let module_of = |change: &FileChange| {
            let paths = change.before.iter().chain(&change.after).map(|version| &version.path);
            let known = paths.filter_map(|path| project.file_at(path)).next();
            // What this very worktree removed is no longer on its map, and is still its work.
            let removed =
                change.before.as_ref().filter(|it| tree.is_here && !tree.root.join(&it.path).exists());
            let removed = removed.and_then(|it| project.module_for(&it.path));
            removed.or_else(|| known.map(|file| project.module_name(file).to_owned()))
        };
        let mapped = Vec::from_iter(changes.iter().filter_map(|change| Some((change, module_of(change)?))));
        self.off_map = changes.len() - mapped.len();
        let edits: Vec<Edit> = mapped.par_iter().map(|(change, _)| Edit::of(change)).collect();
        for ((change, module), edit) in mapped.into_iter().zip(edits) {
            self.symbols.extend(edit.touched.iter().map(|path| format!("{module}.{path}")));
            let room = SIGNATURES_LISTED - self.signature_changes.len();
            for (path, (old, new)) in edit.signatures.into_iter().take(room) {
                let old =
                    signature_here(project, change.path(), &path).filter(|it| *it != new).unwrap_or(old);
                self.signature_changes.push(format!("{module}.{path}: {old} -> {new}"));
            }
            self.modules.insert(module);
        }
    }

    fn add_new_modules(&mut self, changes: &[FileChange], tree: &Worktree, project: &Project) {
        let added = changes.iter().filter(|change| change.before.is_none() || change.is_rename());
        let added = Vec::from_iter(added.map(FileChange::path));
        if added.is_empty() {
            return;
        }
        // Only that worktree's own graph knows what is source there, and what its imports name.
        let loaded =
            (!tree.is_here).then(|| Project::load(&tree.root, &LoadOptions::default()).ok()).flatten();
        let theirs = loaded.as_ref().unwrap_or(project);
        let files = BTreeSet::from_iter(added.iter().filter_map(|path| theirs.file_at(path)));
        self.new_modules = files.iter().map(|&file| theirs.module_name(file).to_owned()).collect();
        let edges =
            theirs.edges.iter().filter(|edge| files.contains(&edge.from) && !files.contains(&edge.to));
        let imported = edges.map(|edge| theirs.module_name(edge.to));
        self.links = imported.filter(|name| project.module_named(name).is_some()).map(String::from).collect();
    }
}

fn signature_here(project: &Project, file: &str, symbol: &str) -> Option<String> {
    let facts = gb_syntax::read(FileKind::of_path(file)?, &project.tree.read(file).ok()?, Extent::Symbols);
    edits::signature(&facts.symbols, symbol)
}

fn short(tree: &Worktree) -> String {
    prefix(tree.head.as_deref().unwrap_or_default(), 7).to_owned()
}
