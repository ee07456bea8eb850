//! The agent's kinds of work that core's budget does not name, each with the debt at which it stops.

use std::time::Duration;

use gb_core::budget::Share;

/// Following a failed task, which the program will most likely collect.
pub const TASKS: Share = Share(Duration::from_millis(100));
/// Seeing which of the tasks that we follow is collected.
pub const COLLECTIONS: Share = Share(Duration::from_millis(200));
/// Counting a repeat. It ends before `Share::FAILURES`, so a flood leaves room for a new failure's values.
pub const REPEATS: Share = Share(Duration::from_millis(900));
/// Having breakpoints in loggers at all.
pub const LOGS: Share = Share(Duration::from_millis(2000));

/// What the JVM spends on a breakpoint, outside our callback.
pub const BREAKPOINT: Duration = Duration::from_micros(5);

/// What it spends besides on one in a dying thread, where nothing is warm.
pub const DEATH: Duration = Duration::from_micros(60);

/// Setting a breakpoint stops every thread, so work resumes only with room to go on for a while.
pub fn has_room_to_resume(share: Share) -> bool {
    Share(share.0.saturating_sub(Duration::from_millis(25))).has_room()
}
