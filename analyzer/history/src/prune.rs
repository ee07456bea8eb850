//! Removes captures on request. Nothing else ever does.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::Read;
use std::time::Duration;

use gb_core::store::{self, Entry};
use gb_core::storm::Tally;
use jiff::Timestamp;
use serde::Serialize;

use crate::{Error, History, Scope, lines, time_of};

/// A hook that opened the index just before it was replaced writes within this time.
const WRITERS_GRACE: Duration = Duration::from_millis(50);

/// With neither limit, all of the scope goes.
pub struct Pruning {
    pub scope: Scope,
    pub before: Option<Timestamp>,
    /// The oldest go until the scope's records take no more than this.
    pub most_bytes: Option<u64>,
}

#[derive(Serialize)]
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
            entries.iter().map(|entry| self.file_of(entry).metadata().map_or(0, |file| file.len())).collect();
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

    fn remove(&self, doomed: &[&Entry], kept: &[&Entry]) -> Result<(), Error> {
        let ids: HashSet<&str> = doomed.iter().map(|entry| entry.id.as_str()).collect();
        for log in [self.index(), self.home.join(crate::usage::READINGS)].iter().filter(|log| log.exists()) {
            without(log, &ids).map_err(|source| Error::Unwritable { path: log.clone(), source })?;
        }
        let living: HashSet<_> = kept.iter().map(|entry| (&entry.project, &entry.group)).collect();
        for entry in doomed {
            // A copied history names the original's files, which are not ours to remove.
            if let Some(file) =
                Some(self.file_of(entry)).filter(|file| file.starts_with(&self.home) && file.exists())
            {
                fs::remove_file(&file).map_err(|source| Error::Unwritable { path: file.clone(), source })?;
                file.parent().map(fs::remove_dir);
            }
            if let Some(group) =
                entry.group.as_ref().filter(|_| !living.contains(&(&entry.project, &entry.group)))
            {
                let _ = fs::remove_file(Tally::path(&self.home, entry.project.as_deref(), group));
            }
        }
        Ok(())
    }
}

/// Rewrites a log without the lines of these ids, keeping what is appended to it meanwhile.
fn without(log: &std::path::Path, ids: &HashSet<&str>) -> std::io::Result<()> {
    let (mut old, mut bytes) = (File::open(log)?, Vec::new());
    old.read_to_end(&mut bytes)?;
    let is_kept =
        |line: &&[u8]| lines::parse::<Entry>(line).is_none_or(|entry| !ids.contains(entry.id.as_str()));
    store::write_whole(
        log,
        &bytes.split_inclusive(|byte| *byte == b'\n').filter(is_kept).collect::<Vec<_>>().concat(),
    )?;
    std::thread::sleep(WRITERS_GRACE);
    bytes.clear();
    old.read_to_end(&mut bytes)?;
    bytes
        .split(|byte| *byte == b'\n')
        .filter_map(lines::parse::<serde_json::Value>)
        .try_for_each(|late| store::append_line(log, &late))
}
