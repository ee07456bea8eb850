//! The other times that a failure happened, and the other failures of its run.

use std::collections::BTreeMap;

use gb_core::record::Record;
use gb_core::storm::Tally;
use gb_history::{Error, History, IndexEntry, Scope};
use serde::Serialize;

const RUN_SHOWN: usize = 8;

#[derive(Serialize, schemars::JsonSchema)]
pub struct Occurrences {
    pub occurrences: u64,
    /// Each local of the failing frame that is not the same every time, with the values that it took.
    pub differing: BTreeMap<String, Vec<String>>,
    pub same_run: Vec<IndexEntry>,
}

impl Occurrences {
    pub fn of(history: &History, entry: &IndexEntry, record: &Record) -> Result<Self, Error> {
        let everywhere = Scope::default();
        let (latest, recorded) = history.occurrences(entry)?;
        let tally = entry
            .group
            .as_ref()
            .and_then(|group| Tally::read(history.home(), entry.project.as_deref(), group));
        let others =
            latest.iter().filter(|other| other.id != entry.id).filter_map(|other| history.load(other).ok());
        let others: Vec<Record> = others.map(|stored| stored.record).collect();
        let same_run = match &record.run_id {
            Some(run) => history
                .search(&everywhere, run, RUN_SHOWN, |it| it.run_id == record.run_id && it.id != entry.id)?,
            None => Vec::new(),
        };
        let occurrences = recorded.max(1) + tally.map_or(0, |tally| tally.repeats);
        Ok(Self { occurrences, differing: differing(std::iter::once(record).chain(&others)), same_run })
    }
}

fn differing<'a>(records: impl Iterator<Item = &'a Record>) -> BTreeMap<String, Vec<String>> {
    let mut taken: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for (name, text) in records.filter_map(|record| record.failure.blamed_frame()?.locals.as_ref()).flatten()
    {
        let values = taken.entry(name.clone()).or_default();
        values.extend((!values.contains(text)).then(|| text.clone()));
    }
    // An address differs every time, and says nothing.
    taken.retain(|_, values| {
        values.len() > 1 && !values.iter().all(|it| it.starts_with("0x") || it.contains(" at 0x"))
    });
    taken
}
