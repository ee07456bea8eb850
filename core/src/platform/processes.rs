//! This process.

use std::io::{self, Write};
use std::sync::Mutex;
use std::time::Duration;

/// Writes to stderr once the host has said all that it has to say.
pub fn print_at_exit(text: String) {
    static PENDING: Mutex<String> = Mutex::new(String::new());
    extern "C" fn print() {
        let _ =
            PENDING.try_lock().map(|mut text| io::stderr().write_all(std::mem::take(&mut *text).as_bytes()));
    }
    if let Ok(mut pending) = PENDING.try_lock() {
        pending.push_str(&text);
        at_exit(print);
    }
}

/// The C library runs the callback when this library is unloaded, if that comes first.
pub fn at_exit(callback: extern "C" fn()) {
    #[allow(unsafe_code)]
    unsafe extern "C" {
        safe fn atexit(callback: extern "C" fn()) -> std::ffi::c_int;
    }
    atexit(callback);
}

/// The processor time that this thread has had.
pub fn thread_time() -> Option<Duration> {
    #[cfg(unix)]
    #[allow(unsafe_code)]
    {
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: it fills a live local.
        let status = unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
        (status == 0).then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
    }
    #[cfg(not(unix))]
    None
}

pub fn parent_process_id() -> Option<u32> {
    #[cfg(unix)]
    return Some(std::os::unix::process::parent_id());
    #[cfg(not(unix))]
    None
}
