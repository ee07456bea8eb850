//! A worker's failure is thrown again in its parent, as a copy. Threads share only this library.

use std::sync::Mutex;

use gb_core::storm::Site;
use napi_derive::napi;

const MOST_IN_TRANSIT: usize = 64;

static IN_TRANSIT: Mutex<Vec<Site>> = Mutex::new(Vec::new());

#[napi(catch_unwind)]
pub fn leave_worker(failure: String) {
    if let Ok(mut failures) = IN_TRANSIT.lock() {
        failures.insert(0, Site::of(failure));
        failures.truncate(MOST_IN_TRANSIT);
    }
}

#[napi(catch_unwind)]
pub fn came_from_worker(failure: String) -> bool {
    let failure = Site::of(failure);
    IN_TRANSIT.lock().is_ok_and(|mut failures| failures.extract_if(.., |it| *it == failure).next().is_some())
}
