//! A hook's one budget, in time, for all that it does while the program works.
//!
//! What a hook spends is a debt, which a hundredth of the passing time pays off. Each kind of work
//! stops at its own level of debt, so guesses about throws never use up what failures need.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::{platform, settings};

/// For each unit of time that a hook spends, this many pass.
const PAYBACK: u32 = 100;

/// The debt up to which a kind of work goes on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Share(pub Duration);

impl Share {
    /// Reading the locals at a throw, which the program will most likely catch.
    pub const THROWS: Self = Self(Duration::from_millis(60));
    /// The same, at a place that has not thrown lately.
    pub const NEW_THROWS: Self = Self(Duration::from_millis(250));
    /// Writing a count at each repeat. Past it, counts are written a few times a second.
    pub const COUNTS: Self = Self(Duration::from_millis(500));
    /// Reading the values of a failure that the program lives through. Past it, a record has frames only.
    pub const FAILURES: Self = Self(Duration::from_secs(1));
    /// Looking at such a failure at all. It outlasts `FAILURES`, so cards say that the budget is spent
    /// before any is missed.
    pub const REPORTS: Self = Self(Duration::from_millis(1500));

    pub fn has_room(self) -> bool {
        self.renewed_in().is_zero()
    }

    /// How long until there is room, if nothing more is spent.
    pub fn renewed_in(self) -> Duration {
        if *IS_LIFTED { Duration::ZERO } else { debt().saturating_sub(self.0) * PAYBACK }
    }
}

static START: LazyLock<Instant> = LazyLock::new(Instant::now);
static IS_LIFTED: LazyLock<bool> = LazyLock::new(|| settings::switch("GB_LOCALS"));
/// When the debt will have been paid, in nanoseconds since `START`. One number needs no lock.
static PAID_AT: AtomicU64 = AtomicU64::new(0);

fn now() -> u64 {
    START.elapsed().as_nanos() as u64
}

pub fn debt() -> Duration {
    Duration::from_nanos(PAID_AT.load(Relaxed).saturating_sub(now())) / PAYBACK
}

/// One piece of work counts for no more than the largest share: a machine may sleep in the middle of it.
pub fn spend(cost: Duration) {
    let (now, payback) = (now(), (cost.min(Share::FAILURES.0) * PAYBACK).as_nanos() as u64);
    let _ = PAID_AT.fetch_update(Relaxed, Relaxed, |paid_at| Some(paid_at.max(now) + payback));
}

/// Runs work, and spends the time that it took.
pub fn timed<T>(work: impl FnOnce() -> T) -> T {
    let started = Instant::now();
    let outcome = work();
    spend(started.elapsed());
    outcome
}

/// As [`timed`], by this thread's own clock: for work that stops no other thread. On a busy machine most
/// of the passing time is theirs.
pub fn worked<T>(work: impl FnOnce() -> T) -> T {
    let Some(started) = platform::thread_time() else { return timed(work) };
    let outcome = work();
    spend(platform::thread_time().unwrap_or_default().saturating_sub(started));
    outcome
}

/// Whether to copy the locals of a throw. A place that throws often leaves room for one that has not yet.
pub fn admits_throw(place: impl Hash) -> bool {
    static LATELY: [AtomicU64; 1024] = [const { AtomicU64::new(0) }; 1024];
    let mut hasher = DefaultHasher::new();
    place.hash(&mut hasher);
    let (place, slot) = (hasher.finish(), &LATELY[hasher.finish() as usize % LATELY.len()]);
    let share = if slot.load(Relaxed) == place { Share::THROWS } else { Share::NEW_THROWS };
    let has_room = share.has_room();
    if has_room {
        slot.store(place, Relaxed);
    }
    has_room
}

/// What a card says when the budget is why it has no values.
pub const SPENT: &str = "the hook had spent its time budget; GB_LOCALS=1 lifts it";

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn throws_stop_while_failures_still_have_room() {
        spend(Duration::from_millis(200));
        assert!(admits_throw("here") && !admits_throw("here") && admits_throw("elsewhere"));
        spend(Duration::from_millis(700));
        assert!(!Share::THROWS.has_room() && !Share::COUNTS.has_room() && Share::FAILURES.has_room());
        assert!(Share::THROWS.renewed_in() > Share::COUNTS.renewed_in());
        spend(Duration::from_secs(3600));
        assert!(!Share::FAILURES.has_room() && debt() < Duration::from_secs(2));
    }
}
