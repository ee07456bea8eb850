//! From what the user named to the two trees that are compared.

use gb_graph::Origin;

use gb_workspace::git::{Git, GitError};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Scope {
    /// `A..B`, `A...B`, `A^!`, or `A` alone for `A` against the disk.
    Range(String),
    /// The index against `HEAD`.
    Staged,
    /// The disk against `HEAD`, untracked files included.
    Worktree,
}

impl Scope {
    /// As reports name it.
    pub fn label(&self) -> &str {
        match self {
            Self::Range(range) => range,
            Self::Staged => "staged",
            Self::Worktree => "worktree",
        }
    }

    /// The id of the older side, and the newer side.
    pub(super) fn sides(&self, git: &Git) -> Result<(String, Origin), GitError> {
        let head = || git.resolve("HEAD").map_or_else(|| git.empty_tree(), Ok);
        let range = match self {
            Self::Staged => return Ok((head()?, Origin::Index)),
            Self::Worktree => return Ok((head()?, Origin::Disk)),
            Self::Range(range) => range,
        };
        if let Some((left, right)) = range.split_once("...") {
            let (left, right) = (commit(git, left)?, commit(git, right)?);
            let base = git.line(&["merge-base", &left, &right]);
            let base = base
                .map_err(|_| GitError::NoMergeBase { range: range.clone(), is_shallow: git.is_shallow() })?;
            return Ok((base, Origin::Commit(right)));
        }
        if let Some(only) = range.strip_suffix("^!") {
            return Ok((base(git, &format!("{only}^"))?, Origin::Commit(commit(git, only)?)));
        }
        match range.split_once("..") {
            Some((left, right)) => {
                let newer = commit(git, right)?;
                Ok((base(git, left)?, Origin::Commit(newer)))
            }
            None if range.is_empty() => Err(GitError::EmptyRange),
            None => Ok((base(git, range)?, Origin::Disk)),
        }
    }
}

fn commit(git: &Git, name: &str) -> Result<String, GitError> {
    let name = if name.is_empty() { "HEAD" } else { name };
    git.resolve(name)
        .ok_or_else(|| GitError::UnknownCommit { name: name.to_owned(), is_shallow: git.is_shallow() })
}

/// What comes before a first commit is the empty tree. A shallow clone's oldest commit is not a first one.
fn base(git: &Git, name: &str) -> Result<String, GitError> {
    commit(git, name).or_else(|error| {
        let child = ["~1", "^1", "~", "^"].iter().find_map(|step| git.resolve(name.strip_suffix(step)?));
        let stored = child.and_then(|child| git.line(&["cat-file", "commit", &child]).ok());
        let is_first =
            stored.is_some_and(|commit| !commit.lines().nth(1).is_some_and(|it| it.starts_with("parent ")));
        if is_first { git.empty_tree() } else { Err(error) }
    })
}
