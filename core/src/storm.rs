//! A failure that repeats keeps a few whole records and an exact count.
//!
//! The count lies in one small file for each failure. It is opened anew each time, since a
//! descriptor kept open in the host could be closed and given to one of the host's own files.

use std::collections::BTreeMap;
use std::fs::{File, OpenOptions, TryLockError};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, Once};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::budget::{self, Share};
use crate::record::Record;
use crate::{debug, platform, store, text};

pub const TALLIES: &str = "repeats";
/// Whole records of one failure from one process; after them, one each `PAUSE`.
const WHOLE_PER_PROCESS: u32 = 10;
const PAUSE: Duration = Duration::from_secs(3600);
/// Whole records of one failure from all processes in a day.
const WHOLE_PER_DAY: u32 = 100;
const DAY_MS: i64 = 86_400_000;
const SITES_REMEMBERED: usize = 4096;
/// Every tally has this size, so that one write replaces it.
const TALLY_BYTES: usize = 192;
/// How often a count is written once the budget has no room to write each.
const BATCH: Duration = Duration::from_millis(100);
/// A stuck lock costs the count, never the program.
const LOCK_PATIENCE: Duration = Duration::from_millis(200);

/// Tells the failures of one process apart, from what a hook has at hand without reading any value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Site(u64);

impl Site {
    pub fn of(identity: impl Hash) -> Self {
        let mut hasher = DefaultHasher::new();
        identity.hash(&mut hasher);
        Self(hasher.finish())
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    /// Occurrences that have no record.
    pub repeats: u64,
    last_repeat_ms: i64,
    day_began_ms: i64,
    whole_that_day: u32,
    last_id: String,
}

struct Seen {
    tally: PathBuf,
    whole: u32,
    last_whole: Instant,
    has_values: bool,
    /// Repeats that the tally lacks, and the process that met them: a forked child inherits the number.
    unwritten: (u64, u32),
    last_written: Instant,
}

impl Seen {
    fn is_storm(&self, brings_values: bool) -> bool {
        let enough = if Share::FAILURES.has_room() { WHOLE_PER_PROCESS } else { 1 };
        let is_first_with_values = brings_values && !self.has_values && self.whole < WHOLE_PER_DAY;
        self.whole >= enough && self.last_whole.elapsed() < PAUSE && !is_first_with_values
    }

    fn take_unwritten(&mut self) -> u64 {
        let (count, process) = std::mem::take(&mut self.unwritten);
        if count > 0 && process == std::process::id() { count } else { 0 }
    }

    fn write_unwritten(&mut self) {
        let count = self.take_unwritten();
        if count > 0 {
            update(&self.tally, false, |tally| tally.repeat(count));
        }
    }
}

static SITES: Mutex<BTreeMap<Site, Seen>> = Mutex::new(BTreeMap::new());

pub(crate) enum Admission {
    Whole,
    /// Counted beside the record that has this id.
    CountedWith(String),
}

/// Counts one more occurrence, if this process has had its share of whole records of it.
pub fn counted(site: Site) -> bool {
    count(site, false)
}

/// The first occurrence that `brings_values` is never only counted.
pub(crate) fn count(site: Site, brings_values: bool) -> bool {
    let due = with_sites(|sites| {
        let seen = sites.get_mut(&site).filter(|seen| seen.is_storm(brings_values))?;
        let repeats = seen.take_unwritten() + 1;
        if Share::COUNTS.has_room() || seen.last_written.elapsed() > BATCH {
            seen.last_written = Instant::now();
            return Some(Some((seen.tally.clone(), repeats)));
        }
        static AT_EXIT: Once = Once::new();
        AT_EXIT.call_once(|| platform::at_exit(write_all_unwritten));
        seen.unwritten = (repeats, std::process::id());
        Some(None)
    });
    match due {
        // With no tally to add to, the history has been deleted, and it starts again with a whole record.
        Some(Some((path, repeats))) => {
            budget::worked(|| update(&path, false, |it| it.repeat(repeats))).is_some()
        }
        batched => batched.is_some(),
    }
}

extern "C" fn write_all_unwritten() {
    crate::guarded(|| with_sites(|sites| Some(std::mem::take(sites))).map(forget));
}

fn forget(mut sites: BTreeMap<Site, Seen>) {
    sites.values_mut().for_each(Seen::write_unwritten);
}

/// Whether this process has yet to store the failure with the values of the frame that is blamed for it.
pub fn lacks_values(site: Site) -> bool {
    with_sites(|sites| sites.get(&site).map(|seen| !seen.has_values && seen.whole < WHOLE_PER_DAY))
        .unwrap_or(true)
}

/// Decides whether a finished record is stored or only counted.
pub(crate) fn admit(home: &Path, record: &Record, site: Option<Site>) -> Admission {
    let path =
        Tally::path(home, record.process.project.as_deref(), record.group.as_deref().unwrap_or_default());
    let _ = platform::create_private_folder(&home.join(TALLIES));
    let admission = update(&path, true, |tally| {
        let now = Timestamp::now().as_millisecond();
        if !(0..DAY_MS).contains(&(now - tally.day_began_ms)) {
            (tally.day_began_ms, tally.whole_that_day) = (now, 0);
        }
        let companion = store::path_of(home, record).with_file_name(format!("{}.json", tally.last_id));
        // The newest record may still be on its way to the disk.
        if tally.whole_that_day >= WHOLE_PER_DAY && (tally.repeats > 0 || companion.exists()) {
            tally.repeat(1);
            return Admission::CountedWith(tally.last_id.clone());
        }
        tally.whole_that_day += 1;
        tally.last_id.clone_from(&record.id);
        Admission::Whole
    });
    with_sites(|sites| {
        if sites.len() >= SITES_REMEMBERED {
            forget(std::mem::take(sites));
        }
        let mut earlier = sites.remove(&site?);
        earlier.as_mut().map(Seen::write_unwritten);
        let whole = earlier.as_ref().map_or(0, |seen| seen.whole).saturating_add(1);
        if whole == WHOLE_PER_PROCESS {
            debug!(
                "core",
                "{} has {whole} records; its repeats are only counted", record.failure.exception.type_name
            );
        }
        let has_values = earlier.is_some_and(|seen| seen.has_values) || record.failure.has_values();
        let now = Instant::now();
        sites.insert(
            site?,
            Seen { tally: path, whole, last_whole: now, has_values, unwritten: (0, 0), last_written: now },
        )
    });
    admission.unwrap_or(Admission::Whole)
}

/// Never waits: after a fork the lock may belong to a thread that no longer exists.
fn with_sites<T>(work: impl FnOnce(&mut BTreeMap<Site, Seen>) -> Option<T>) -> Option<T> {
    let mut sites = (0..100).find_map(|_| SITES.try_lock().inspect_err(|_| std::thread::yield_now()).ok())?;
    work(&mut sites)
}

impl Tally {
    pub fn path(home: &Path, project: Option<&str>, group: &str) -> PathBuf {
        home.join(TALLIES).join(text::digest(format!("{}\n{group}", project.unwrap_or_default()), 16))
    }

    pub fn read(home: &Path, project: Option<&str>, group: &str) -> Option<Self> {
        let mut file =
            platform::open_private(OpenOptions::new().read(true), &Self::path(home, project, group)).ok()?;
        lock(&file);
        Some(Self::from_file(&mut file))
    }

    pub fn last_repeat(&self) -> Option<String> {
        Timestamp::from_millisecond(self.last_repeat_ms).ok().filter(|_| self.repeats > 0).map(store::written)
    }

    fn from_file(file: &mut File) -> Self {
        let mut bytes = [b' '; TALLY_BYTES];
        file.read(&mut bytes).ok().and_then(|_| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    fn repeat(&mut self, times: u64) {
        self.repeats = self.repeats.saturating_add(times);
        self.last_repeat_ms = Timestamp::now().as_millisecond();
    }
}

fn update<T>(path: &Path, create: bool, change: impl FnOnce(&mut Tally) -> T) -> Option<T> {
    platform::may_grow_to(TALLY_BYTES as u64).then_some(())?;
    let mut file =
        platform::open_private(OpenOptions::new().read(true).write(true).create(create), path).ok()?;
    lock(&file).then_some(())?;
    let mut tally = Tally::from_file(&mut file);
    let outcome = change(&mut tally);
    let mut bytes = [b' '; TALLY_BYTES];
    let written = serde_json::to_writer(&mut bytes[..], &tally).is_ok()
        && file.rewind().is_ok()
        && file.write_all(&bytes).is_ok();
    // Closing would not be enough if the host has forked meanwhile.
    let _ = file.unlock();
    written.then_some(outcome)
}

fn lock(file: &File) -> bool {
    let started = Instant::now();
    loop {
        match file.try_lock() {
            Err(TryLockError::WouldBlock) if started.elapsed() < LOCK_PATIENCE => {
                std::thread::sleep(Duration::from_micros(50))
            }
            Err(TryLockError::WouldBlock) => return false,
            // A file system without locks still gets a count, exact while one process writes.
            _ => return true,
        }
    }
}
