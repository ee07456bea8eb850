//! Removes captures on request. Nothing else ever does.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

use gb_core::store::{INDEX, IndexEntry};
use gb_core::storm::Tally;
use jiff::Timestamp;
use serde::Serialize;

use crate::summary::SUMMARY;
use crate::usage::READINGS;
use crate::{Error, History, Scope, lines, time_of};

/// With neither limit, all of the scope goes.
pub struct Pruning {
    pub scope: Scope,
    pub before: Option<Timestamp>,
    /// The oldest go until the scope's records take no more than this.
    pub most_bytes: Option<u64>,
}

#[derive(Serialize, schemars::JsonSchema)]
pub struct Pruned {
    pub removed: Vec<String>,
    pub freed_bytes: u64,
    pub kept: usize,
}

impl History {
    pub fn prune(&self, pruning: &Pruning, dry_run: bool) -> Result<Pruned, Error> {
        let mut entries = self.entries(&pruning.scope)?;
        entries.sort_by_cached_key(|entry| time_of(&entry.ts));
        let sizes: Vec<u64> =
            entries.iter().map(|entry| self.own_record(entry).map_or(0, |(_, size)| size)).collect();
        let (total, mut freed_bytes) = (sizes.iter().sum::<u64>(), 0);
        let (mut doomed, mut kept) = (Vec::new(), Vec::new());
        for (entry, size) in entries.iter().zip(sizes) {
            let is_old = pruning.before.zip(time_of(&entry.ts)).is_some_and(|(before, time)| time < before);
            let is_over = pruning.most_bytes.is_some_and(|most| total - freed_bytes > most);
            if is_old || is_over || (pruning.before.is_none() && pruning.most_bytes.is_none()) {
                freed_bytes += size;
                doomed.push(entry);
            } else {
                kept.push(entry);
            }
        }
        if !dry_run && !doomed.is_empty() {
            self.remove(&doomed, &kept)?;
        }
        Ok(Pruned {
            removed: doomed.iter().map(|entry| entry.id.clone()).collect(),
            freed_bytes,
            kept: kept.len(),
        })
    }

    pub(crate) fn drop_lines(&self, log: &str, ids: &HashSet<&str>) -> Result<(), Error> {
        let is_kept = |line: &&[u8]| {
            lines::parse::<IndexEntry>(line).is_none_or(|entry| !ids.contains(entry.id.as_str()))
        };
        let kept = |all: &[u8]| {
            all.split_inclusive(|byte| *byte == b'\n').filter(is_kept).collect::<Vec<_>>().concat()
        };
        let path = self.home.join(log);
        if path.exists() {
            lines::rewrite(&path, kept).map_err(|source| Error::Unwritable { path, source })
        } else {
            Ok(())
        }
    }

    fn remove(&self, doomed: &[&IndexEntry], kept: &[&IndexEntry]) -> Result<(), Error> {
        let ids: HashSet<&str> = doomed.iter().map(|entry| entry.id.as_str()).collect();
        [INDEX, READINGS].into_iter().try_for_each(|log| self.drop_lines(log, &ids))?;
        let _ = fs::remove_file(self.home.join(SUMMARY));
        let living: HashSet<_> = kept.iter().map(|entry| (&entry.project, &entry.group)).collect();
        // One record that will not go is no reason to keep the others.
        let mut outcome = Ok(());
        for entry in doomed {
            if let Some((path, _)) = self.own_record(entry) {
                let removed = fs::remove_file(&path);
                path.parent().map(fs::remove_dir);
                outcome = outcome.and(removed.map_err(|source| Error::Unwritable { path, source }));
            } else {
                gb_core::debug!(
                    "history",
                    "only the line of {} goes: it names no record of this history",
                    entry.id
                );
            }
            if let Some(group) =
                entry.group.as_ref().filter(|_| !living.contains(&(&entry.project, &entry.group)))
            {
                let _ = fs::remove_file(Tally::path(&self.home, entry.project.as_deref(), group));
            }
        }
        outcome
    }

    /// The entry's record and its size, if it lies in this history. A damaged line may name any path,
    /// and a copied history names the original's files.
    fn own_record(&self, entry: &IndexEntry) -> Option<(PathBuf, u64)> {
        let path = self.place_of(entry)?;
        let (folder, file) = (path.parent()?.symlink_metadata().ok()?, path.symlink_metadata().ok()?);
        let is_its_own = path.file_name()?.to_str()?.strip_suffix(".json")? == entry.id;
        (is_its_own && folder.is_dir() && file.is_file()).then_some((path, file.len()))
    }
}
