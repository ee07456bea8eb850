//! What has become of a failure: captured, read, quiet since a commit touched it, or back after one.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use gb_workspace::git::Git;
use gb_workspace::roots;
use serde::Serialize;

use crate::{Group, History, is_ephemeral, split_place, time_of};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Captured,
    Read,
    /// A commit touched its file, and it has not happened since.
    Quiet,
    /// A commit touched its file, and it has happened since.
    Back,
    /// Somebody has set it aside.
    Dismissed,
}

/// A project's commits since some time, newest first.
#[derive(Default)]
struct Log {
    commits: Vec<(String, i64)>,
    newest_by_file: HashMap<String, usize>,
}

impl History {
    /// Moves on the groups whose files have been committed to. It asks git once for each project.
    pub fn follow_commits(&self, groups: &mut [Group]) {
        let projects: BTreeSet<String> = groups.iter().filter_map(|group| group.project.clone()).collect();
        for project in projects {
            let is_followed = |it: &&mut Group| {
                it.project.as_ref() == Some(&project)
                    && it.stage != Stage::Dismissed
                    && !is_ephemeral(it.place.as_deref())
            };
            let own: Vec<&mut Group> = groups.iter_mut().filter(is_followed).collect();
            let since = own.iter().filter_map(|group| time_of(&group.first_ts)).min();
            if let Some(log) = since.and_then(|since| Log::read(Path::new(&project), since.as_second())) {
                own.into_iter().for_each(|group| _ = log.advance(group, &project));
            }
        }
    }
}

impl Log {
    fn read(project: &Path, since: i64) -> Option<Self> {
        roots::is_repository(project).then_some(())?;
        let since = format!("--since=@{} +0000", since - 1);
        let options =
            ["log", "-z", "--name-only", "--no-renames", "--no-show-signature", "--root", "--encoding=UTF-8"];
        let fields =
            Git::foreign(project).records(&[&options[..], &["--format=%x01%H %ct", &since]].concat()).ok()?;
        let mut log = Self::default();
        for field in fields {
            if let Some((commit, time)) =
                field.strip_prefix('\u{1}').and_then(|header| header.split_once(' '))
            {
                log.commits.push((commit.to_owned(), time.trim().parse().ok()?));
            } else if let Some(current) = log.commits.len().checked_sub(1) {
                log.newest_by_file.entry(field.trim_start_matches('\n').to_owned()).or_insert(current);
            }
        }
        Some(log)
    }

    fn advance(&self, group: &mut Group, project: &str) -> Option<()> {
        let file = Path::new(split_place(group.place.as_deref()?).0);
        let file = file.strip_prefix(project).unwrap_or(file).to_string_lossy().replace('\\', "/");
        let newest = *self.newest_by_file.get(&file)?;
        if self.came_after(newest, &group.first_ts, group.first_commit.as_deref())? {
            let is_quiet = self.came_after(newest, &group.last_ts, group.last_commit.as_deref())?;
            group.stage = if is_quiet { Stage::Quiet } else { Stage::Back };
            group.touched_by = Some(self.commits[newest].0.clone());
        }
        Some(())
    }

    /// Commits are timed to the second, so the one that was checked out decides when it can.
    fn came_after(&self, position: usize, ts: &str, checked_out: Option<&str>) -> Option<bool> {
        if let Some(then) = self.commits.iter().position(|(commit, _)| Some(commit.as_str()) == checked_out) {
            return Some(position < then);
        }
        let (committed, captured) = (self.commits[position].1, time_of(ts)?.as_second());
        Some(committed > captured || (committed == captured && checked_out.is_some()))
    }
}
