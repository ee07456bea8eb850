//! Ctrl-C and its kin, for a command that has something to clean up before it stops.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

const POLL: Duration = Duration::from_millis(10);

static RECEIVED: LazyLock<Arc<AtomicUsize>> = LazyLock::new(|| {
    let received = Arc::new(AtomicUsize::new(0));
    for &signal in signal_hook::consts::TERM_SIGNALS.iter().chain(&crate::platform::HANG_UP) {
        // A signal that cannot be caught ends gb, as it did before.
        let _ = signal_hook::flag::register_usize(signal, received.clone(), signal as usize);
    }
    received
});

/// From here on, the signals that would end gb are only noted.
pub fn catch() {
    LazyLock::force(&RECEIVED);
}

/// The signal that has asked gb to stop. Asking begins to [`catch`] them.
pub fn received() -> Option<u8> {
    Some(RECEIVED.load(Ordering::Relaxed) as u8).filter(|&signal| signal != 0)
}

/// Waits, and says whether one has come.
pub fn comes_within(time: Duration) -> bool {
    let start = Instant::now();
    while start.elapsed() < time && received().is_none() {
        std::thread::sleep(POLL);
    }
    received().is_some()
}
