//! Commits with the files that they changed.

use std::path::Path;

use gb_workspace::git::{Git, GitError};

pub(super) struct Commit {
    pub id: String,
    pub time: u64,
    pub subject: String,
    /// Those below the root, from the root.
    pub files: Vec<String>,
}

/// The first-parent commits that `selection` names to `git log`, newest first, without merges.
pub(super) fn read(git: &Git, root: &Path, selection: &[String]) -> Result<Vec<Commit>, GitError> {
    let prefix = gb_workspace::paths::prefix(&git.top, root);
    let mut arguments = vec!["log", "-z", "--first-parent", "--no-merges", "--name-only", "--no-renames"];
    arguments.extend(["--root", "--no-show-signature", "--encoding=UTF-8", "--format=%x01%H %ct %s"]);
    arguments.extend(selection.iter().map(String::as_str).chain(["--"]));
    let mut commits: Vec<Commit> = Vec::new();
    for record in git.records(&arguments)? {
        if let Some(header) = record.strip_prefix('\u{1}') {
            let mut fields = header.splitn(3, ' ');
            let [id, time, subject] = std::array::from_fn(|_| fields.next().unwrap_or_default());
            let time = time.parse().unwrap_or_default();
            commits.push(Commit { id: id.into(), time, subject: subject.into(), files: Vec::new() });
        } else if let Some(commit) = commits.last_mut() {
            commit.files.extend(record.trim_start_matches('\n').strip_prefix(&prefix).map(String::from));
        }
    }
    Ok(commits)
}

/// An argument of `git log` that keeps the commits of the last seconds.
pub(super) fn within(seconds: u64) -> String {
    format!("--since=@{} +0000", super::now().saturating_sub(seconds))
}

pub(super) fn files(commits: &[Commit]) -> impl Iterator<Item = &str> {
    commits.iter().flat_map(|commit| &commit.files).map(String::as_str)
}
