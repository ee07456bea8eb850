//! The arguments that name a change, shared by the commands that read one.

use std::path::PathBuf;

use gb_change::diff::Scope;

const LAST_COMMIT: &str = "HEAD~1..HEAD";

#[derive(clap::Args)]
pub struct ChangeArgs {
    /// A git range, or one commit to compare with the disk
    #[arg(default_value = LAST_COMMIT)]
    pub range: Option<String>,
    /// The folder to look at
    #[arg(default_value = ".")]
    pub path: PathBuf,
    /// Compare the index with HEAD; beats RANGE
    #[arg(long)]
    pub staged: bool,
    /// Compare the disk with HEAD, untracked files included; beats --staged
    #[arg(long)]
    pub worktree: bool,
}

impl ChangeArgs {
    pub fn scope(&self) -> Scope {
        match (self.worktree, self.staged) {
            (true, _) => Scope::Worktree,
            (_, true) => Scope::Staged,
            _ => Scope::Range(self.range.as_deref().unwrap_or(LAST_COMMIT).to_owned()),
        }
    }
}
