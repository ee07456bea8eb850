//! How much time goes to throws that will mostly be caught.

use std::sync::atomic::{AtomicBool, AtomicI64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::Agent;
use crate::jvmti::Event;

const FIRST_MICROSECONDS: i64 = 60_000;
const LATER_MICROSECONDS: i64 = 20_000;
const RENEWAL: Duration = Duration::from_secs(2);
/// What the JVM itself spends to tell us of one throw.
const EVENT_MICROSECONDS: i64 = 20;

static LEFT: AtomicI64 = AtomicI64::new(FIRST_MICROSECONDS);
static HAS_RUN_OUT: AtomicBool = AtomicBool::new(false);
static IS_ENDING: AtomicBool = AtomicBool::new(false);

pub fn spend(agent: &'static Agent, work: impl FnOnce() -> Option<()>) -> Option<()> {
    let started = Instant::now();
    work();
    // One slow throw is the machine's doing, or the search for sources.
    let cost = (started.elapsed().as_micros() as i64).min(2000) + EVENT_MICROSECONDS;
    let had = LEFT.fetch_sub(cost, Relaxed);
    if agent.locals.is_none() && (1..=cost).contains(&had) {
        HAS_RUN_OUT.store(true, Relaxed);
        agent.jvmti.notify(Event::Exception, false)?;
        // A server throws thousands of times as it starts, and fails hours later.
        std::thread::Builder::new().spawn(|| renew(agent)).ok()?;
    }
    Some(())
}

fn renew(agent: &Agent) {
    std::thread::sleep(RENEWAL);
    if !IS_ENDING.load(Relaxed) {
        LEFT.store(LATER_MICROSECONDS, Relaxed);
        agent.machine.attached("galaxy-brain", || _ = agent.jvmti.notify(Event::Exception, true));
    }
}

pub fn stop_renewing() {
    IS_ENDING.store(true, Relaxed);
}

pub fn has_run_out() -> bool {
    HAS_RUN_OUT.load(Relaxed)
}
