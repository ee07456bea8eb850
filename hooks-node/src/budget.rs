//! Node's shares of the one budget.

use std::time::Duration;

use gb_core::budget::{self, Share};
use napi_derive::napi;

/// Which throws are paused on, and up to what debt. The names are the preload's.
const PAUSES: [(&str, Share); 3] = [
    ("all", Share(Duration::from_millis(100))),
    ("project", Share(Duration::from_millis(300))),
    ("uncaught", Share(Duration::from_millis(500))),
];
/// Turning the inspector on after a failure. A storm of counted ones holds the debt at `Share::COUNTS`.
const WAKING: Share = Share(Share::COUNTS.0.saturating_add(Duration::from_millis(50)));

/// The throws that the budget has room to pause on. Where a failure is expected, each share begins at `WAKING`.
#[napi(catch_unwind)]
pub fn affordable_pauses(expects_failure: bool) -> &'static str {
    let start = if expects_failure { WAKING.0 } else { Duration::ZERO };
    PAUSES.iter().find(|(_, share)| Share(start + share.0).has_room()).map_or("none", |(name, _)| name)
}

#[napi(catch_unwind)]
pub fn may_wake() -> bool {
    WAKING.has_room()
}

#[napi(catch_unwind)]
pub fn spend(seconds: f64) {
    budget::spend(Duration::try_from_secs_f64(seconds).unwrap_or_default());
}

/// A count is never left out, so its cost must not raise the debt without end.
#[napi(catch_unwind)]
pub fn spend_on_count(seconds: f64) {
    if Share::COUNTS.has_room() {
        spend(seconds);
    }
}

#[napi(catch_unwind)]
pub fn why_spent() -> &'static str {
    budget::SPENT
}
