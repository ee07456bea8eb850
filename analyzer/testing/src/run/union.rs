//! The uncommitted work of every worktree, tested apart and then together.

use std::path::Path;

use serde::Serialize;

use super::checkout::Checkout;
use super::{Run, RunError, isolated, run_at};
use crate::runners::Site;
use crate::selection::{Purpose, Selection};
use gb_change::diff::Scope;
use gb_workspace::git::{Git, GitError};

#[derive(Default, Serialize, schemars::JsonSchema)]
pub struct Union {
    pub branches: Vec<Branch>,
    /// Absent with fewer than two branches, or when they stand on different commits.
    pub together: Option<Run>,
}

#[derive(Serialize, schemars::JsonSchema)]
pub struct Branch {
    pub name: String,
    pub run: Run,
}

impl Union {
    pub fn test(root: &Path) -> Result<Self, RunError> {
        let root = dunce::canonicalize(root)
            .map_err(|error| GitError::Unreadable { path: root.to_owned(), cause: error.to_string() })?;
        let git = Git::around(&root)?;
        let inner = root.strip_prefix(&git.top).unwrap_or(Path::new(""));
        let listed = git.records(&["worktree", "list", "--porcelain", "-z"])?;
        let tops = listed.iter().filter_map(|it| it.strip_prefix("worktree ")).map(Path::new);
        let (mut union, mut dirty) = (Self::default(), Vec::new());
        for top in tops.filter(|it| it.join(".git").exists()) {
            let tree = Git::foreign(top);
            if tree.bytes(&["status", "--porcelain"])?.is_empty() {
                continue;
            }
            let selection = Selection::of(&top.join(inner), &Scope::Worktree, true)?;
            let name = top.file_name().unwrap_or_default().to_string_lossy().into_owned();
            union
                .branches
                .push(Branch { name, run: Run::settled(isolated(&top.join(inner), &selection, false))? });
            dirty.push(tree);
        }
        let heads: Vec<_> = dirty.iter().map(|it| it.resolve("HEAD")).collect();
        if dirty.len() > 1 && heads.iter().all(|it| *it == heads[0]) {
            union.together = Some(Run::settled(together(&dirty, &git, &root))?);
        }
        Ok(union)
    }

    pub fn exit_code(&self) -> u8 {
        self.branches.iter().map(|it| &it.run).chain(&self.together).map(|it| it.exit_code).max().unwrap_or(0)
    }
}

fn together(trees: &[Git], git: &Git, root: &Path) -> Result<Run, RunError> {
    let checkout = Checkout::of(&trees[0])?;
    trees.iter().try_for_each(|tree| checkout.apply(tree, false))?;
    trees.iter().try_for_each(|tree| checkout.add_untracked(tree))?;
    let inner = root.strip_prefix(&git.top).unwrap_or(Path::new(""));
    let selection = Selection::for_copy(
        &checkout.git.top.join(inner),
        &Scope::Worktree,
        Purpose { home: root, will_run: true },
    )?;
    run_at(Site { folder: &checkout.enter(git, root), home: root }, &selection)
}
