//! Errors that were logged or answered inside a test. They are failures only if that test fails.

use std::sync::Mutex;

use crate::budget::Share;
use crate::record::Record;
use crate::storm::Site;
use crate::{Capture, debug};

const MOST_HELD: usize = 8;

/// Each with the place that raised it.
static HELD: Mutex<Vec<(Site, Capture, Record)>> = Mutex::new(Vec::new());

/// Most tests pass, so what they log must leave room in the budget for one that does not.
pub fn has_room() -> bool {
    Share::COUNTS.has_room() && HELD.try_lock().is_ok_and(|held| held.len() < MOST_HELD)
}

pub fn keep(raised_at: Site, mut capture: Capture, record: Record) {
    capture.set_aside();
    if let Ok(mut held) = HELD.try_lock() {
        held.push((raised_at, capture, record));
    }
}

/// Takes out the error that has gone on to fail the test itself, and so is recorded as that.
pub fn withdraw(raised_at: Site) -> Option<Record> {
    let mut held = HELD.try_lock().ok()?;
    let position = held.iter().rposition(|(known, ..)| *known == raised_at)?;
    Some(held.remove(position).2)
}

/// Stores what is held if a test has failed, and else forgets it.
pub fn settle(failed_test: Option<&str>) {
    let held = HELD.try_lock().map(|mut held| std::mem::take(&mut *held)).unwrap_or_default();
    for (_, capture, record) in held {
        match failed_test {
            Some(test) => {
                drop(capture.save(Record { test: record.test.clone().or(Some(test.to_owned())), ..record }))
            }
            None => debug!("core", "an error from {} is left alone: its test did not fail", record.source),
        }
    }
}
