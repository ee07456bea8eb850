//! Where the failures that had no values began. For a while, exceptions made there get their locals
//! copied even though the budget has no room for others.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use gb_core::budget::Share;
use gb_core::debug;

const MOST_ORIGINS: usize = 16;
/// The wait for the next occurrence ends after this long, or once it has cost as much as `Share::THROWS`.
const PATIENCE: Duration = Duration::from_secs(3600);

#[derive(Clone, PartialEq)]
pub struct Origin {
    pub type_name: String,
    /// `shop.Cart.total`
    pub method: String,
}

struct Wait {
    /// Newest first.
    origins: Vec<Origin>,
    since: Instant,
    cost: Duration,
}

static WAIT: Mutex<Option<Wait>> = Mutex::new(None);
static IS_WAITING: AtomicBool = AtomicBool::new(false);

pub fn is_waiting() -> bool {
    IS_WAITING.load(Relaxed) && Share::FAILURES.has_room()
}

pub fn add(origin: &Origin) -> Option<()> {
    let mut wait = WAIT.lock().ok()?;
    let mut origins = wait.take().map(|it| it.origins).unwrap_or_default();
    if !origins.contains(origin) {
        debug!("jvm", "waiting for the next {} from {}, for its values", origin.type_name, origin.method);
        origins.insert(0, origin.clone());
    }
    origins.truncate(MOST_ORIGINS);
    *wait = Some(Wait { origins, since: Instant::now(), cost: Duration::ZERO });
    IS_WAITING.store(true, Relaxed);
    Some(())
}

pub fn any(is_match: impl Fn(&Origin) -> bool) -> bool {
    WAIT.lock().is_ok_and(|wait| wait.iter().flat_map(|it| &it.origins).any(is_match))
}

/// A failure from there has come with its values.
pub fn remove(origin: &Origin) {
    update(|wait| wait.origins.retain(|it| it != origin));
}

pub fn charge(cost: Duration) {
    update(|wait| wait.cost += cost);
}

fn update(change: impl FnOnce(&mut Wait)) -> Option<()> {
    let mut slot = WAIT.lock().ok()?;
    let wait = slot.as_mut()?;
    change(wait);
    if wait.origins.is_empty() || wait.cost > Share::THROWS.0 || wait.since.elapsed() > PATIENCE {
        debug!("jvm", "the wait for values is over, with {} places not seen again", wait.origins.len());
        *slot = None;
        IS_WAITING.store(false, Relaxed);
    }
    Some(())
}
