//! What people did with gb: the captures that they read, and the commands that they ran.

use std::collections::BTreeMap;

use gb_core::store;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::{History, IndexEntry, lines, time_of};

pub(crate) const READINGS: &str = "leidas.jsonl";
const USES: &str = "usos.jsonl";
const LARGEST_USAGE_LOG: u64 = 512 << 10;
const DAY: SignedDuration = SignedDuration::from_hours(24);

#[derive(Serialize, Deserialize)]
pub(crate) struct Reading {
    pub id: String,
    #[serde(default)]
    ts: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    project: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Use {
    cmd: String,
    ts: String,
}

/// The logs are conveniences: a history that cannot be written can still be read.
impl History {
    pub fn mark_read(&self, entry: &IndexEntry) {
        let reading = Reading { id: entry.id.clone(), ts: store::now(), project: entry.project.clone() };
        let _ = store::append_line(&self.home.join(READINGS), &reading);
    }

    pub fn log_use(&self, command: &str) {
        let path = self.home.join(USES);
        let _ = store::append_line(&path, &Use { cmd: command.to_owned(), ts: store::now() });
        if path.metadata().is_ok_and(|file| file.len() > LARGEST_USAGE_LOG) {
            let recent = self.uses_within(90);
            // Well under the limit, or a busy agent would have it rewritten at every command.
            let kept = recent[recent.len().saturating_sub(6000)..].iter();
            let text: String = kept.filter_map(|it| Some(serde_json::to_string(it).ok()? + "\n")).collect();
            let _ = store::write_whole(&path, text.as_bytes());
        }
    }

    /// How often each command ran in the last days.
    pub fn usage(&self, days: i32) -> BTreeMap<String, usize> {
        let mut counts = BTreeMap::new();
        self.uses_within(days).into_iter().for_each(|used| *counts.entry(used.cmd).or_default() += 1);
        counts
    }

    fn uses_within(&self, days: i32) -> Vec<Use> {
        let since = Timestamp::now() - DAY * days;
        let mut uses: Vec<Use> = lines::all(&self.home.join(USES)).unwrap_or_default();
        uses.retain(|used| time_of(&used.ts).is_some_and(|time| time >= since));
        uses
    }
}
