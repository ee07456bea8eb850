//! The worktrees of a repository: what each is touching, and what one has that another lacks.

mod commits;
mod edits;
mod sidecars;
mod sync;
mod who;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use gb_graph::{ModuleGraph, Project};

pub use sidecars::Ladder;
pub use sync::{Bearing, Debt, Missing};
pub use who::{Activity, Agent, Presence};

use gb_workspace::git::{Git, GitError};

struct Worktree {
    /// Its folder's name, with the folder above when two share one.
    name: String,
    top: PathBuf,
    /// The folder in it that matches the one being looked at.
    root: PathBuf,
    /// `None` before the first commit.
    head: Option<String>,
    branch: Option<String>,
    is_here: bool,
}

struct Worktrees {
    git: Git,
    /// The main one first.
    all: Vec<Worktree>,
}

impl Worktrees {
    fn around(root: &Path) -> Result<Self, GitError> {
        let git = Git::around(root)?;
        let inner = root.strip_prefix(&git.top).unwrap_or(Path::new(""));
        let mut all: Vec<Worktree> = Vec::new();
        // Before 2.36 git has no `-z` here.
        let by_line = |_| {
            git.line(&["worktree", "list", "--porcelain"]).map(|it| it.lines().map(String::from).collect())
        };
        for record in git.records(&["worktree", "list", "--porcelain", "-z"]).or_else(by_line)? {
            match (record.split_once(' '), all.last_mut()) {
                (Some(("worktree", path)), _) => all.push(Worktree::at(Path::new(path), inner, &git.top)),
                (Some(("HEAD", id)), Some(tree)) if id.bytes().any(|it| it != b'0') => {
                    tree.head = Some(id.into());
                }
                (Some(("branch", name)), Some(tree)) => {
                    tree.branch = Some(name.strip_prefix("refs/heads/").unwrap_or(name).into());
                }
                _ => {}
            }
        }
        // A submodule's main worktree is listed by its git folder.
        if let Some(main) = all.iter().all(|it| !it.is_here).then(|| all.first_mut()).flatten() {
            let (head, branch) = (main.head.take(), main.branch.take());
            *main = Worktree { head, branch, ..Worktree::at(&git.top, inner, &git.top) };
        }
        // A bare repository has no files, and neither has a worktree whose folder was deleted.
        all.retain(|tree| tree.top.join(".git").exists());
        let names = Vec::from_iter(all.iter().map(|tree| tree.name.clone()));
        for tree in all.iter_mut().filter(|tree| names.iter().filter(|it| **it == tree.name).count() > 1) {
            tree.name = format!("{}/{}", folder_name(tree.top.parent().unwrap_or(&tree.top)), tree.name);
        }
        Ok(Self { git, all })
    }

    fn here(&self) -> Result<&Worktree, GitError> {
        let here = self.all.iter().find(|tree| tree.is_here);
        here.ok_or_else(|| GitError::NoWorktree(self.git.top.clone()))
    }
}

impl Worktree {
    fn at(top: &Path, inner: &Path, here: &Path) -> Self {
        let top = dunce::canonicalize(top).unwrap_or_else(|_| top.to_owned());
        let root = top.components().chain(inner.components()).collect();
        Self { name: folder_name(&top), root, head: None, branch: None, is_here: top == here, top }
    }
}

fn folder_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn modules_of<'a>(project: &Project, paths: impl IntoIterator<Item = &'a str>) -> BTreeSet<String> {
    paths.into_iter().filter_map(|path| project.module_for(path)).collect()
}

/// The modules one edge away from these, in either direction.
fn neighbours(graph: &ModuleGraph, modules: &BTreeSet<String>) -> BTreeSet<String> {
    let ends = graph.edges.iter().map(|edge| (graph.names[edge.from], graph.names[edge.to]));
    let both_ways = ends.flat_map(|(from, to)| [(from, to), (to, from)]);
    let leaving = both_ways.filter(|(near, far)| modules.contains(*near) && !modules.contains(*far));
    leaving.map(|(_, far)| far.to_owned()).collect()
}

fn now() -> u64 {
    seconds_of(std::time::SystemTime::now())
}

fn seconds_of(time: std::time::SystemTime) -> u64 {
    time.duration_since(std::time::UNIX_EPOCH).map_or(0, |it| it.as_secs())
}

fn modified(path: &Path) -> Option<u64> {
    path.metadata().and_then(|it| it.modified()).ok().map(seconds_of)
}
