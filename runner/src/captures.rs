//! What the hooks below the runner have put in the history.

use std::fs;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::time::SystemTime;

use gb_core::store::{self, IndexEntry};
use gb_core::storm::TALLIES;

const INDEX_TAIL: u64 = 1 << 16;

/// Those of a run that are among the latest captures, newest first.
pub fn of_run(home: &Path, run_id: &str) -> Vec<IndexEntry> {
    let mut tail = Vec::new();
    let index = gb_core::platform::open_private(fs::OpenOptions::new().read(true), &home.join(store::INDEX));
    let _ = index.and_then(|mut index| {
        index.seek(SeekFrom::Start(index.metadata()?.len().saturating_sub(INDEX_TAIL)))?;
        index.read_to_end(&mut tail)
    });
    let entries =
        tail.rsplit(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice::<IndexEntry>(line).ok());
    entries.filter(|entry| entry.run_id.as_deref() == Some(run_id)).collect()
}

/// A repeat that was only counted names no run, so any failure since the start may be this run's.
pub fn any_since(home: &Path, run_id: &str, start: SystemTime) -> bool {
    let is_fresh =
        |tally: fs::DirEntry| tally.metadata().and_then(|it| it.modified()).is_ok_and(|at| at >= start);
    !of_run(home, run_id).is_empty()
        || fs::read_dir(home.join(TALLIES)).into_iter().flatten().flatten().any(is_fresh)
}
