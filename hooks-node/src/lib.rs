//! The native part of the Node hook. The preload loads it when something has failed.

use std::sync::Mutex;

use gb_core::storm::Site;
use gb_core::{Capture, guarded, shim};
use napi::bindgen_prelude::{FnArgs, Function};
use napi_derive::napi;

/// A value's number, then how many items, keys and characters are wanted of it.
type Question = FnArgs<(u32, u32, u32, u32)>;

const MOST_IN_TRANSIT: usize = 64;

/// Records a failure, unless it has repeated so often at `site` that it is only counted.
#[napi(catch_unwind)]
pub fn capture(site: String, draft: Function<(), String>, read: Function<Question, String>) {
    guarded(|| {
        let capture = Capture::begin_at(Site::of(site))?;
        shim::save(capture, &draft.call(()).ok()?, |handle, reach| {
            read.call((handle as u32, reach.items as u32, reach.keys as u32, reach.chars as u32).into()).ok()
        })
    });
}

/// A worker's failure is thrown again in its parent, as a copy. Threads share only this library.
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
