//! The values of the latest throws, kept in case one of them turns out to be a failure.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use gb_core::record::Frame;
use gb_core::value::Value;

/// For all threads together. The newest copy stays whatever it weighs, which core's walker limits.
const MOST_BYTES: usize = 8 << 20;

struct Kept {
    number: u32,
    bytes: usize,
    frames: Vec<Frame>,
}

/// Oldest first.
static KEPT: Mutex<VecDeque<Kept>> = Mutex::new(VecDeque::new());

pub fn keep(frames: Vec<Frame>) -> Option<u32> {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    let number = NEXT.fetch_add(1, Relaxed);
    let bytes = size_of::<Kept>() + frames.iter().map(frame_bytes).sum::<usize>();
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

pub fn frame(number: u32, position: usize) -> Option<Frame> {
    KEPT.lock().ok()?.iter().rfind(|it| it.number == number)?.frames.get(position).cloned()
}

fn frame_bytes(frame: &Frame) -> usize {
    // A map takes room for a dozen entries at once.
    let maps = 2 * 12 * size_of::<(String, Value)>();
    let named = frame.values.iter().flatten().chain(&frame.globals);
    let named = named.chain(frame.unkept.iter().map(|(name, value)| (name, value)));
    size_of::<Frame>()
        + frame.values.as_ref().map_or(0, |_| maps)
        + frame.file.as_ref().map_or(0, String::len)
        + frame.source.iter().map(|line| line.text.len()).sum::<usize>()
        + named.map(|(name, value)| name.len() + value_bytes(value)).sum::<usize>()
}

fn value_bytes(value: &Value) -> usize {
    size_of::<Value>()
        + value.text.as_ref().map_or(0, String::len)
        + value.items.iter().map(value_bytes).sum::<usize>()
        + value.entries.iter().map(|(key, item)| value_bytes(key) + value_bytes(item)).sum::<usize>()
        + value.fields.iter().map(|(name, item)| name.len() + value_bytes(item)).sum::<usize>()
}
