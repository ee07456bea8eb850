//! Captures gathered into failures.

use std::collections::HashMap;

use gb_core::storm::Tally;
use serde::Serialize;

use crate::life::Stage;
use crate::summary::Row;
use crate::{Error, History, IndexEntry, Scope, time_of};

/// The occurrences of one failure.
#[derive(Debug, Clone, Serialize, schemars::JsonSchema)]
pub struct Group {
    #[serde(rename = "type")]
    pub type_name: String,
    /// Where it last happened.
    #[serde(rename = "where")]
    pub place: Option<String>,
    /// The project's line that called there, which tells apart failures of one place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caller: Option<String>,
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
    place.is_some_and(gb_core::record::is_generated)
}

impl History {
    /// When a capture's failure last happened, which may be after its last record.
    pub fn last_seen(&self, entry: &IndexEntry) -> String {
        let tally =
            entry.group.as_ref().and_then(|group| Tally::read(&self.home, entry.project.as_deref(), group));
        let repeated =
            tally.and_then(|tally| tally.last_repeat()).filter(|ts| time_of(ts) > time_of(&entry.ts));
        repeated.unwrap_or_else(|| entry.ts.clone())
    }

    /// The failures of the scope, by count and then by recency, without asking git about them.
    pub fn groups(&self, scope: &Scope) -> Result<Vec<Group>, Error> {
        let summary = self.summary()?;
        let is_held =
            Vec::from_iter(summary.projects.iter().map(|project| scope.holds(project.path.as_deref())));
        let rows = Vec::from_iter(summary.failures.iter().filter(|row| is_held[row.project as usize]));
        // A failure that 0.7 saw goes on in ours at the same place.
        let successors: HashMap<u64, u64> =
            rows.iter().flat_map(|row| row.legacy_keys.iter().map(|legacy| (*legacy, row.key))).collect();
        let mut failures: HashMap<u64, Vec<&Row>> = HashMap::new();
        for row in rows {
            failures.entry(successors.get(&row.key).copied().unwrap_or(row.key)).or_default().push(row);
        }
        let dismissed = self.dismissed_keys();
        let group = |rows: Vec<&Row>| {
            let first = &rows.iter().min_by_key(|row| row.first.micros)?.first;
            let last = rows.iter().max_by_key(|row| row.last.micros)?;
            let project = summary.projects[last.project as usize].path.clone();
            let tally =
                last.group.as_ref().and_then(|group| Tally::read(&self.home, project.as_deref(), group));
            let repeated =
                tally.as_ref().and_then(Tally::last_repeat).filter(|ts| time_of(ts) > time_of(&last.last.ts));
            let micros =
                repeated.as_deref().and_then(time_of).map_or(last.last.micros, |it| it.as_microsecond());
            let group = Group {
                type_name: last.type_name.clone(),
                place: last.place.clone(),
                caller: last.caller.clone(),
                project,
                count: rows.iter().map(|row| row.count).sum::<u64>() + tally.map_or(0, |tally| tally.repeats),
                first_ts: first.ts.clone(),
                last_commit: last.last.commit.clone().filter(|_| repeated.is_none()),
                last_ts: repeated.unwrap_or_else(|| last.last.ts.clone()),
                last_id: last.last_id.clone(),
                last_message: last.message.clone(),
                stage: match () {
                    _ if rows.iter().any(|row| dismissed.contains(&row.key)) => Stage::Dismissed,
                    _ if rows.iter().any(|row| row.is_read) => Stage::Read,
                    _ => Stage::Captured,
                },
                touched_by: None,
                first_commit: first.commit.clone(),
            };
            Some((micros, group))
        };
        let mut groups = Vec::from_iter(failures.into_values().filter_map(group));
        groups.sort_unstable_by(|(when, one), (then, other)| {
            (other.count, then, &other.last_id).cmp(&(one.count, when, &one.last_id))
        });
        Ok(groups.into_iter().map(|(_, group)| group).collect())
    }
}
