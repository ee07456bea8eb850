//! Failures that somebody has set aside. One that happens in a new way is another group, and so is not among them.

use std::collections::HashSet;

use gb_core::store;
use serde::{Deserialize, Serialize};

use crate::{Error, History, IndexEntry, Scope, lines, summary};

const DISMISSALS: &str = "dismissed.jsonl";

/// The latest line about a failure decides.
#[derive(Serialize, Deserialize)]
struct Dismissal {
    is_dismissed: bool,
    ts: String,
    capture: IndexEntry,
}

impl History {
    /// Sets the failure of this capture aside, or takes it back.
    pub fn set_dismissed(&self, entry: &IndexEntry, is_dismissed: bool) -> Result<(), Error> {
        // What the failure said is not needed here, and should go when its record is pruned.
        let capture = IndexEntry { message: String::new(), ..entry.clone() };
        let path = self.home.join(DISMISSALS);
        store::append_line(&path, &Dismissal { is_dismissed, ts: store::now(), capture })
            .map_err(|source| Error::Unwritable { path, source })
    }

    pub(crate) fn dismissed_keys(&self) -> HashSet<u64> {
        let mut keys = HashSet::new();
        for line in lines::all::<Dismissal>(&self.home.join(DISMISSALS)).unwrap_or_default() {
            let key = summary::key(&line.capture);
            if line.is_dismissed {
                keys.insert(key)
            } else {
                keys.remove(&key)
            };
        }
        keys
    }

    pub fn newest_not_dismissed(&self, scope: &Scope) -> Result<Option<IndexEntry>, Error> {
        let dismissed = self.dismissed_keys();
        let is_wanted = |entry: &IndexEntry| !dismissed.contains(&summary::key(entry));
        match self.newest(scope)? {
            Some(entry) if !is_wanted(&entry) => Ok(self.search(scope, "", 1, is_wanted)?.pop()),
            newest => Ok(newest),
        }
    }
}
