//! Puts back in the index the records that it lacks: it was deleted or cut, or a writer was killed.

use std::collections::HashSet;

use gb_core::store::{INDEX, IndexEntry};

use crate::summary::{SUMMARY, Summary};
use crate::{Error, History, Scope, index, lines, time_of};

/// Where the index and the records disagree.
pub struct Mismatch {
    /// Records that no line lists.
    pub unlisted: usize,
    /// Lines whose record is gone.
    pub dangling: usize,
}

impl History {
    pub fn mismatch(&self) -> Result<Mismatch, Error> {
        let entries = self.entries(&Scope::default())?;
        let ids: HashSet<&str> = entries.iter().map(|entry| entry.id.as_str()).collect();
        Ok(Mismatch {
            unlisted: self.unlisted(|id| ids.contains(id)).len(),
            dangling: entries.iter().filter(|entry| !self.file_of(entry).exists()).count(),
        })
    }

    /// Makes the index list the records that there are, and no others.
    pub fn reindex(&self) -> Result<(), Error> {
        let entries = self.entries(&Scope::default())?;
        let gone = entries.iter().filter(|entry| !self.file_of(entry).exists());
        let gone: HashSet<&str> = gone.map(|entry| entry.id.as_str()).collect();
        if !gone.is_empty() {
            self.drop_lines(INDEX, &gone)?;
        }
        let _ = std::fs::remove_file(self.home.join(SUMMARY));
        Self::at(self.home.clone()).summary().map(drop)
    }

    /// Says how many there were. In a history that cannot be written, `find` still reaches them.
    pub(crate) fn adopt_unlisted(&self, summary: &mut Summary) -> usize {
        let mut lost = self.unlisted(summary.lister());
        if lost.is_empty() {
            return 0;
        }
        // A living writer may be between its record and its line.
        std::thread::sleep(lines::WRITERS_GRACE);
        let _ = summary.catch_up(&self.home);
        let is_listed = summary.lister();
        lost.retain(|entry| !is_listed(&entry.id));
        let adopted = || lines::rewrite(&self.home.join(INDEX), |listed| in_time_order(listed, &lost));
        gb_core::debug!("history", "{} records that the index lacks go back in it", lost.len());
        if !lost.is_empty() && adopted().is_ok() { lost.len() } else { 0 }
    }

    /// Oldest first.
    fn unlisted(&self, is_listed: impl Fn(&str) -> bool) -> Vec<IndexEntry> {
        let files = self.record_files(|id| !is_listed(id));
        let entries =
            files.iter().filter_map(|file| Some(IndexEntry::of(&index::read(file).ok()?.record, file)));
        let mut ids = HashSet::new();
        let mut entries =
            Vec::from_iter(entries.filter(|entry| !is_listed(&entry.id) && ids.insert(entry.id.clone())));
        entries.sort_by_cached_key(|entry| time_of(&entry.ts));
        entries
    }
}

/// The listed lines as they are, with each lost entry before the first that is later.
fn in_time_order(listed: &[u8], lost: &[IndexEntry]) -> Vec<u8> {
    let entries = || {
        listed
            .split(|byte| *byte == b'\n')
            .filter(|it| !it.is_empty())
            .map(|it| (it, lines::parse::<IndexEntry>(it)))
    };
    // Another gb may have adopted them meanwhile.
    let known: HashSet<String> = entries().filter_map(|(_, entry)| Some(entry?.id)).collect();
    let (mut lost, mut all) = (lost.iter().filter(|it| !known.contains(&it.id)).peekable(), Vec::new());
    let line_of = |entry| serde_json::to_vec::<IndexEntry>(entry).unwrap_or_default();
    for (line, entry) in entries() {
        let time = entry.and_then(|entry| time_of(&entry.ts));
        all.extend(std::iter::from_fn(|| lost.next_if(|it| time_of(&it.ts) < time)).map(line_of));
        all.push(line.to_vec());
    }
    all.extend(lost.map(line_of));
    all.into_iter().flat_map(|line| line.into_iter().chain([b'\n'])).collect()
}
