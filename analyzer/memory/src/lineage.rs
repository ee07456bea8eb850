//! How a project knows the notes that were written under its earlier remote.

use std::collections::HashSet;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::sync::OnceLock;

use gb_core::text::digest;
use gb_workspace::git::Git;
use gb_workspace::roots;

use crate::Project;
use crate::note::{Header, Summary};

impl Project {
    /// Marks a note as this project's. Its lineage is a digest of where the repository is, and its first commit.
    pub(crate) fn sign(&self, header: &mut Header) {
        header.set_text("project", &self.identity());
        if let Some(commit) = self.first_commit() {
            header.set_text("lineage", &format!("{}@{commit}", self.folder_digest()));
        }
    }

    /// Takes the identities of those notes as its own.
    pub(crate) fn recognise(&mut self, notes: &[Summary]) {
        let (first, cloned_from, here) = (OnceLock::new(), OnceLock::new(), self.folder_digest());
        let mut seen = HashSet::new();
        for note in
            notes.iter().filter(|it| !it.project.is_empty() && seen.insert((&it.project, &it.lineage)))
        {
            // A first commit alone would join a fork, and all that grew from one template.
            let is_kin = |(folder, commit): (&str, &str)| {
                folder == here && first.get_or_init(|| self.first_commit()).as_deref() == Some(commit)
            };
            let is_source = || cloned_from.get_or_init(|| self.cloned_from()).as_ref() == Some(&note.project);
            if !self.is_exactly(&note.project)
                && (note.lineage.split_once('@').is_some_and(is_kin) || is_source())
            {
                self.earlier.push(note.project.clone());
            }
        }
    }

    fn folder_digest(&self) -> String {
        digest(gb_core::platform::path_identity(&self.main), 8)
    }

    fn first_commit(&self) -> Option<String> {
        roots::is_repository(&self.root).then_some(())?;
        let commit = Git::foreign(&self.root)
            .line(&["rev-list", "--first-parent", "--max-parents=0", "HEAD", "--"])
            .ok()?;
        Some(commit.get(..12)?.to_owned())
    }

    /// The reflog's first line keeps it, which serves the notes of 1.0 that have no lineage.
    fn cloned_from(&self) -> Option<String> {
        let log = File::open(roots::git_folders(&self.main).1.join("logs/HEAD")).ok()?;
        let first = BufReader::new(log).split(b'\n').next()?.ok()?;
        crate::project::normalised(String::from_utf8_lossy(&first).trim_end().split_once("\tclone: from ")?.1)
    }
}
