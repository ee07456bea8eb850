//! Without the interpreter's lock, the program's other threads go on while a failure is read.

use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use pyo3::prelude::*;

use crate::{Object, raw};

const HAS_ONE_LOCK: bool = cfg!(feature = "abi3");
/// Bounded, since the holder may be this thread, or one that a fork has left behind.
const LONGEST_WAIT: Duration = Duration::from_millis(50);

/// Whether a frame is still live, and not on this thread's stack. Python can crash if it is read then.
pub fn may_be_running(frame: &Object<'_>) -> bool {
    !HAS_ONE_LOCK
        && !raw::has_returned(frame)
        && !std::iter::successors(raw::current_frame(frame.py()), any_caller).any(|own| own.is(frame))
}

/// The frames above this one, nearest first, up to the first that may be running.
pub fn callers<'py>(frame: &Object<'py>) -> impl Iterator<Item = Object<'py>> + use<'py> {
    let caller = |frame: &Object<'py>| (!may_be_running(frame)).then(|| any_caller(frame))?;
    std::iter::successors(caller(frame), caller)
}

fn any_caller<'py>(frame: &Object<'py>) -> Option<Object<'py>> {
    frame.getattr(pyo3::intern!(frame.py(), "f_back")).ok().filter(|it| !it.is_none())
}

pub fn lock<T>(shared: &Mutex<T>) -> Option<MutexGuard<'_, T>> {
    let began = Instant::now();
    loop {
        match shared.try_lock() {
            Ok(guard) => return Some(guard),
            Err(_) if HAS_ONE_LOCK || began.elapsed() > LONGEST_WAIT => return None,
            Err(_) => std::thread::yield_now(),
        }
    }
}
