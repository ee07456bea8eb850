//! Tells a new failure from a second report of one exception, as when it is logged and then raised again.
//!
//! Holding the exception would keep its frames alive, so it is known by addresses, which Python
//! reuses. A reporter never reports one exception twice: when it seems to, that is a new occurrence.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use gb_core::storm::Site;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyInt, PyTraceback};

use crate::{Object, raw};

const REMEMBERED: usize = 32;
const FRAMES_COMPARED: usize = 12;
const DEEPEST_STACK: usize = 100_000;

pub struct Sighting {
    /// The same for every occurrence of the failure.
    pub site: Site,
    /// The same for every report of this occurrence.
    occurrence: Site,
    reporter: Site,
}

struct Seen {
    occurrence: Site,
    reporters: Vec<Site>,
    record: Option<PathBuf>,
}

/// Only ever locked under the interpreter's own lock.
static SEEN: Mutex<VecDeque<Seen>> = Mutex::new(VecDeque::new());

impl Sighting {
    pub fn of(error: &Object<'_>, source: &str, about: &Object<'_>) -> Option<Self> {
        raw::is_exception(error).then_some(())?;
        let address = |object: &Object| object.as_ptr() as usize;
        let entries = innermost_entries(error);
        let place = |entry: &Object| {
            let code = entry
                .getattr(intern!(entry.py(), "tb_frame"))
                .ok()?
                .getattr(intern!(entry.py(), "f_code"))
                .ok()?;
            Some((
                address(&code),
                entry.getattr(intern!(entry.py(), "tb_lasti")).ok()?.extract::<i64>().ok()?,
            ))
        };
        let places: Vec<_> = entries.iter().map(place).collect();
        let root = std::iter::successors(raw::predecessor(error), raw::predecessor).take(10).last();
        let root = root.map(|root| (address(&root.get_type()), innermost_entries(&root).back().map(place)));
        let logged_at = raw::sequence(about, 2).map(|(parts, _)| {
            parts
                .iter()
                .map(|it| {
                    it.cast_exact::<PyInt>().ok().and_then(|line| line.extract().ok()).unwrap_or(address(it))
                })
                .collect::<Vec<_>>()
        });
        let test = raw::text(about, 500);
        Some(Self {
            occurrence: Site::of((
                std::process::id(),
                address(error),
                entries.back().map(address),
                places.last(),
            )),
            site: Site::of((address(&error.get_type()), places, root, &test)),
            reporter: Site::of((source, logged_at, test)),
        })
    }

    pub fn is_repeated_report(&self, is_fatal: bool) -> bool {
        let Ok(mut seen) = SEEN.try_lock() else { return false };
        let earlier = seen
            .iter()
            .position(|seen| seen.occurrence == self.occurrence)
            .and_then(|position| seen.remove(position));
        let current = earlier.filter(|earlier| !earlier.reporters.contains(&self.reporter));
        if let Some(record) = current.as_ref().and_then(|it| it.record.as_ref()).filter(|_| is_fatal) {
            let _ = gb_core::store::mark_fatal(record);
        }
        // What ends the process is always recorded whole, even if its first report was only counted.
        let is_repeated = current.as_ref().is_some_and(|it| it.record.is_some() || !is_fatal);
        let mut current =
            current.unwrap_or(Seen { occurrence: self.occurrence, reporters: Vec::new(), record: None });
        current.reporters.push(self.reporter);
        seen.push_front(current);
        seen.truncate(REMEMBERED);
        is_repeated
    }

    pub fn was_stored_at(&self, path: &Path) {
        if let Some(seen) = SEEN
            .try_lock()
            .ok()
            .as_mut()
            .and_then(|all| all.iter_mut().find(|it| it.occurrence == self.occurrence))
        {
            seen.record = Some(path.to_owned());
        }
    }
}

fn innermost_entries<'py>(error: &Object<'py>) -> VecDeque<Object<'py>> {
    let next = |entry: &Object<'py>| {
        entry
            .getattr(intern!(entry.py(), "tb_next"))
            .ok()
            .filter(|it| it.is_exact_instance_of::<PyTraceback>())
    };
    let mut entries = VecDeque::with_capacity(FRAMES_COMPARED + 1);
    for entry in std::iter::successors(raw::traceback(error), next).take(DEEPEST_STACK) {
        entries.push_back(entry);
        if entries.len() > FRAMES_COMPARED {
            entries.pop_front();
        }
    }
    entries
}
