//! When the breakpoint at a thread's death may be taken away.
//!
//! Compiled code throws one stored exception again and again, and a pool that loses a thread to each pays
//! for the breakpoint on a cold thread. Any other failure is preceded by a new exception, which brings it back.

use std::cell::Cell;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use gb_core::budget::Share;

use crate::habits;

/// The main thread may be on its way to dying for this many seconds after it makes an exception.
const UNWINDING: u64 = 10;

thread_local!(static IS_MAIN: Cell<bool> = const { Cell::new(false) });
static START: LazyLock<Instant> = LazyLock::new(Instant::now);
static NEEDED_UNTIL: AtomicU64 = AtomicU64::new(0);
static MAY_BE_OFF: AtomicBool = AtomicBool::new(false);

pub fn this_thread_is_main() {
    IS_MAIN.set(true);
}

/// Says whether the breakpoint must come back at once.
pub fn exception_is_made() -> bool {
    IS_MAIN.get() && {
        NEEDED_UNTIL.store(START.elapsed().as_secs() + UNWINDING, Relaxed);
        MAY_BE_OFF.swap(false, Relaxed)
    }
}

/// Asked by a thread that is dying.
pub fn may_go_unwatched() -> bool {
    let is_a_flood = !habits::thread_has_made_any() && !Share::COUNTS.has_room();
    let may = is_a_flood && START.elapsed().as_secs() > NEEDED_UNTIL.load(Relaxed);
    MAY_BE_OFF.fetch_or(may, Relaxed);
    may
}
