//! The index boiled down to one row for each failure, so that no question reads years of it again.
//!
//! The summary is kept beside the index, and can be deleted. It says how far it has read each log.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use gb_core::store::{self, INDEX};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::usage::{READINGS, Reading};
use crate::{Error, History, IndexEntry, lines, time_of};

pub(crate) const SUMMARY: &str = "index.summary";
/// Raise it when the same logs would give another summary.
const FORMAT: u64 = 2;
/// With this many new lines to read, saving the summary again is worth its cost.
const LINES_WORTH_SAVING: usize = 256;
const LARGEST_SUMMARY: u64 = 1 << 30;
const LATEST_OF_A_FAILURE: usize = 20;
pub(crate) const LATEST_OF_A_PROJECT: usize = 200;

#[derive(Default, bitcode::Encode, bitcode::Decode)]
pub(crate) struct Summary {
    index: Progress,
    readings: Progress,
    pub projects: Vec<ProjectRow>,
    pub failures: Vec<Row>,
    /// The hash of each capture's id, and its failure.
    captures: Vec<(u64, u32)>,
}

#[derive(bitcode::Encode, bitcode::Decode)]
pub(crate) struct ProjectRow {
    pub path: Option<String>,
    /// Where its last lines start in the index.
    pub latest: Vec<u64>,
}

#[derive(bitcode::Encode, bitcode::Decode)]
pub(crate) struct Row {
    pub key: u64,
    /// The keys that 0.7 would have given its captures. Empty for 0.7's own.
    pub legacy_keys: Vec<u64>,
    pub project: u32,
    pub type_name: String,
    pub group: Option<String>,
    pub count: u64,
    pub is_read: bool,
    pub first: Moment,
    pub last: Moment,
    pub last_id: String,
    pub place: Option<String>,
    pub caller: Option<String>,
    pub message: String,
    pub latest: Vec<u64>,
}

#[derive(Clone, bitcode::Encode, bitcode::Decode)]
pub(crate) struct Moment {
    pub micros: i64,
    pub ts: String,
    pub commit: Option<String>,
}

/// How much of a log was read, and a hash of that part's two ends, which a rewritten log does not share.
#[derive(Default, PartialEq, bitcode::Encode, bitcode::Decode)]
struct Progress {
    length: u64,
    ends: u64,
}

/// 0.7's captures have no group, and go by their type and place.
pub(crate) fn key(entry: &IndexEntry) -> u64 {
    key_with(entry, entry.group.as_deref().or(entry.place.as_deref()))
}

fn key_with(entry: &IndexEntry, site: Option<&str>) -> u64 {
    let parts = [entry.project.as_deref(), Some(&entry.type_name), site];
    parts.iter().fold(0, |hash, part| xxh3_64_with_seed(part.unwrap_or("\0").as_bytes(), hash))
}

impl History {
    pub(crate) fn summary(&self) -> Result<&Summary, Error> {
        if let Some(summary) = self.summary.get() {
            return Ok(summary);
        }
        let kept = self.kept_summary();
        let is_new = kept.is_none();
        let mut summary = kept.unwrap_or_default();
        let mut lines_read = summary.catch_up(&self.home)?;
        // Listing every record is slow in a long history, so there it is done only now and then.
        if (is_new || lines_read >= LINES_WORTH_SAVING) && self.adopt_unlisted(&mut summary) > 0 {
            summary = Summary::default();
            lines_read = summary.catch_up(&self.home)?;
        }
        if lines_read >= LINES_WORTH_SAVING {
            let bytes = bitcode::encode(&summary);
            let sum = xxh3_64_with_seed(&bytes, FORMAT).to_le_bytes();
            // A history that cannot be written is only slower.
            let _ = store::write_whole(&self.home.join(SUMMARY), &[&sum, &bytes[..]].concat());
        }
        Ok(self.summary.get_or_init(|| summary))
    }

    fn kept_summary(&self) -> Option<Summary> {
        let bytes = gb_core::platform::read_regular_file(&self.home.join(SUMMARY), LARGEST_SUMMARY).ok()?;
        let (sum, bytes) = bytes.split_first_chunk()?;
        (u64::from_le_bytes(*sum) == xxh3_64_with_seed(bytes, FORMAT)).then_some(())?;
        let summary: Summary = bitcode::decode(bytes).ok()?;
        let holds = |log: &str, read: &Progress| Progress::of(&self.home.join(log), read.length) == *read;
        (holds(INDEX, &summary.index) && holds(READINGS, &summary.readings)).then_some(summary)
    }
}

impl Summary {
    /// Reads what the logs have gained, and says how many lines that was.
    pub(crate) fn catch_up(&mut self, home: &Path) -> Result<usize, Error> {
        let (index, readings) = (home.join(INDEX), home.join(READINGS));
        let (mut count, mut tables) = (0, None);
        let end = lines::forwards(&index, self.index.length, |start, line| {
            if let Some(entry) = lines::parse::<IndexEntry>(line) {
                let tables = tables.get_or_insert_with(|| Tables::of(self));
                self.add(entry, start, tables);
                count += 1;
            } else {
                gb_core::debug!("history", "the damaged line at byte {start} of {INDEX} is passed over");
            }
        })?;
        self.index = Progress::of(&index, end);
        let mut read = HashSet::new();
        let end = lines::forwards(&readings, self.readings.length, |_, line| {
            read.extend(lines::parse::<Reading>(line).map(|reading| xxh3_64(reading.id.as_bytes())));
            count += 1;
        })?;
        self.readings = Progress::of(&readings, end);
        for (_, row) in self.captures.iter().filter(|(id, _)| !read.is_empty() && read.contains(id)) {
            self.failures[*row as usize].is_read = true;
        }
        Ok(count)
    }

    /// Tells the ids that are listed.
    pub(crate) fn lister(&self) -> impl Fn(&str) -> bool + use<> {
        let ids: HashSet<u64> = self.captures.iter().map(|(id, _)| *id).collect();
        move |id| ids.contains(&xxh3_64(id.as_bytes()))
    }

    fn add(&mut self, entry: IndexEntry, start: u64, tables: &mut Tables) {
        let project = tables.projects.get(&entry.project).copied().unwrap_or_else(|| {
            self.projects.push(ProjectRow { path: entry.project.clone(), latest: Vec::new() });
            *tables.projects.entry(entry.project.clone()).or_insert(self.projects.len() - 1)
        });
        keep_latest(&mut self.projects[project].latest, start, LATEST_OF_A_PROJECT);
        let micros = time_of(&entry.ts).map_or(i64::MIN, |time| time.as_microsecond());
        let (key, legacy_key) = (key(&entry), key_with(&entry, entry.place.as_deref()));
        let moment = Moment { micros, ts: entry.ts, commit: entry.commit };
        let at = *tables.failures.entry(key).or_insert_with(|| {
            self.failures.push(Row {
                key,
                legacy_keys: Vec::new(),
                project: project as u32,
                type_name: entry.type_name,
                group: entry.group,
                count: 0,
                is_read: false,
                first: moment.clone(),
                last: moment.clone(),
                last_id: String::new(),
                place: None,
                caller: None,
                message: String::new(),
                latest: Vec::new(),
            });
            self.failures.len() - 1
        });
        self.captures.push((xxh3_64(entry.id.as_bytes()), at as u32));
        let row = &mut self.failures[at];
        row.count += 1;
        keep_latest(&mut row.latest, start, LATEST_OF_A_FAILURE);
        if key != legacy_key && !row.legacy_keys.contains(&legacy_key) {
            row.legacy_keys.push(legacy_key);
        }
        if micros < row.first.micros {
            row.first = moment.clone();
        }
        if micros >= row.last.micros {
            (row.last, row.last_id, row.place, row.message) = (moment, entry.id, entry.place, entry.message);
            row.caller = entry.caller;
        }
    }
}

/// Where each project and each failure is, needed only while lines are added.
struct Tables {
    projects: HashMap<Option<String>, usize>,
    failures: HashMap<u64, usize>,
}

impl Tables {
    fn of(summary: &Summary) -> Self {
        Self {
            projects: summary.projects.iter().map(|project| project.path.clone()).zip(0..).collect(),
            failures: summary.failures.iter().map(|row| row.key).zip(0..).collect(),
        }
    }
}

fn keep_latest(starts: &mut Vec<u64>, start: u64, most: usize) {
    if starts.len() == most {
        starts.remove(0);
    }
    starts.push(start);
}

impl Progress {
    fn of(log: &Path, length: u64) -> Self {
        let window = length.min(4096);
        let hash_at = |file: &mut File, start: u64| {
            let mut bytes = vec![0; window as usize];
            file.seek(SeekFrom::Start(start)).and_then(|_| file.read_exact(&mut bytes)).ok()?;
            Some(xxh3_64_with_seed(&bytes, start))
        };
        let file = (length > 0).then(|| lines::open(log).ok()).flatten();
        let ends = file.and_then(|mut file| {
            Some(hash_at(&mut file, 0)?.wrapping_add(hash_at(&mut file, length - window)?))
        });
        Self { length, ends: ends.unwrap_or(0) }
    }
}
