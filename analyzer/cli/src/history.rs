//! The history as commands see it.

use gb_history::{History, IndexEntry, Scope};

use crate::failure::Failure;
use crate::output::notify;
use crate::views::captures::nothing_captured;

/// What every command does first: count itself, and take in what 0.7's hooks and our signal handler have left.
pub fn begin_command(usage_name: &str) {
    let Some(history) = History::open().ok().filter(|_| !usage_name.is_empty()) else { return };
    history.log_use(usage_name);
    take_in(&history);
}

pub fn take_in(history: &History) {
    gb_runner::import_faults(history.home());
    if let Err(error) = history.import_legacy_crashes() {
        notify(&format!("crashes.jsonl was not imported: {error}"));
    }
}

pub fn find(history: &History, id: &str, all: bool) -> Result<IndexEntry, Failure> {
    history
        .find(&Scope::here(all), id.trim())?
        .ok_or_else(|| Failure::new(tr!("no capture has the id `{id}`; `gb list --all` lists them", id)))
}

pub fn newest(history: &History, scope: &Scope) -> Result<IndexEntry, Failure> {
    if let Some(entry) = history.newest_not_dismissed(scope)? {
        return Ok(entry);
    }
    Err(Failure::new(match history.newest(scope)? {
        None => nothing_captured(scope),
        Some(_) => tr!("every failure here is dismissed; `gb list --dismissed` lists them"),
    }))
}
