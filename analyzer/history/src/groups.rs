//! Captures gathered into failures.

use std::collections::HashMap;

use gb_core::storm::Tally;
use serde::Serialize;

use crate::life::Stage;
use crate::{Entry, Error, History, Scope, time_of};

/// The occurrences of one failure.
#[derive(Debug, Clone, Serialize)]
pub struct Group {
    #[serde(rename = "type")]
    pub type_name: String,
    /// Where it last happened.
    #[serde(rename = "where")]
    pub place: Option<String>,
    pub project: Option<String>,
    pub count: u64,
    pub first_ts: String,
    pub last_ts: String,
    pub last_id: String,
    pub last_message: String,
    pub stage: Stage,
    /// The newest commit to its file since it was first captured.
    pub touched_by: Option<String>,
    #[serde(skip)]
    pub(crate) first_commit: Option<String>,
    #[serde(skip)]
    pub(crate) last_commit: Option<String>,
}

/// A failure of code that was typed or piped in, and so cannot be opened again.
pub fn is_ephemeral(place: Option<&str>) -> bool {
    place.is_some_and(|place| {
        place.starts_with('<') || place.starts_with("[eval") || place.starts_with("[stdin")
    })
}

/// 0.7's captures have no group, and go by their type and place.
fn key(entry: &Entry) -> (Option<&str>, &str, Option<&str>) {
    (entry.project.as_deref(), &entry.type_name, entry.group.as_deref().or(entry.place.as_deref()))
}

pub fn same_group(one: &Entry, other: &Entry) -> bool {
    key(one) == key(other)
}

impl History {
    /// The failures of the scope, by count and then by recency, without asking git about them.
    pub fn groups(&self, scope: &Scope) -> Result<Vec<Group>, Error> {
        let entries = self.entries(scope)?;
        let read = self.read_ids()?;
        let mut occurrences: HashMap<_, Vec<&Entry>> = HashMap::new();
        // A failure that 0.7 saw goes on in ours at the same place.
        let successors: HashMap<_, _> = entries
            .iter()
            .filter(|entry| entry.group.is_some())
            .map(|entry| {
                ((entry.project.as_deref(), entry.type_name.as_str(), entry.place.as_deref()), key(entry))
            })
            .collect();
        for entry in &entries {
            occurrences
                .entry(successors.get(&key(entry)).copied().unwrap_or(key(entry)))
                .or_default()
                .push(entry);
        }
        let group = |entries: Vec<&Entry>| {
            let first = entries.iter().min_by_key(|entry| time_of(&entry.ts))?;
            let last = entries.iter().max_by_key(|entry| time_of(&entry.ts))?;
            let tally =
                last.group.as_ref().and_then(|group| Tally::read(&self.home, last.project.as_deref(), group));
            let repeated =
                tally.as_ref().and_then(Tally::last_repeat).filter(|ts| time_of(ts) > time_of(&last.ts));
            Some(Group {
                type_name: last.type_name.clone(),
                place: last.place.clone(),
                project: last.project.clone(),
                count: entries.len() as u64 + tally.map_or(0, |tally| tally.repeats),
                first_ts: first.ts.clone(),
                last_commit: last.commit.clone().filter(|_| repeated.is_none()),
                last_ts: repeated.unwrap_or_else(|| last.ts.clone()),
                last_id: last.id.clone(),
                last_message: last.message.clone(),
                stage: if entries.iter().any(|entry| read.contains(&entry.id)) {
                    Stage::Read
                } else {
                    Stage::Captured
                },
                touched_by: None,
                first_commit: first.commit.clone(),
            })
        };
        let mut groups: Vec<Group> = occurrences.into_values().filter_map(group).collect();
        groups
            .sort_by_cached_key(|it| std::cmp::Reverse((it.count, time_of(&it.last_ts), it.last_id.clone())));
        Ok(groups)
    }
}
