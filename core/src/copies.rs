//! The values of the latest throws, kept in case one of them turns out to be a failure.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::record::Frame;
use crate::weight;

/// For all threads together. The newest copy stays whatever it weighs, which the walker limits.
const MOST_BYTES: usize = 8 << 20;

struct Kept {
    number: u32,
    bytes: usize,
    frames: Vec<Frame>,
}

/// Oldest first.
static KEPT: Mutex<VecDeque<Kept>> = Mutex::new(VecDeque::new());

pub(crate) fn keep(frames: Vec<Frame>) -> Option<u32> {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    let number = NEXT.fetch_add(1, Relaxed);
    let bytes = size_of::<Kept>() + weight::of_frames(&frames);
    let mut kept = KEPT.lock().ok()?;
    let mut total = bytes + kept.iter().map(|it| it.bytes).sum::<usize>();
    while total > MOST_BYTES
        && let Some(oldest) = kept.pop_front()
    {
        total -= oldest.bytes;
    }
    kept.push_back(Kept { number, bytes, frames });
    Some(number)
}

pub fn has(number: u32) -> bool {
    KEPT.lock().is_ok_and(|kept| kept.iter().rev().any(|it| it.number == number))
}

pub(crate) fn frame(number: u32, position: usize) -> Option<Frame> {
    KEPT.lock().ok()?.iter().rfind(|it| it.number == number)?.frames.get(position).cloned()
}
