//! Core's C ABI, which `include/galaxy_brain.h` documents, and the hooks that need native code.
//!
//! It links to no interpreter, and finds its host's functions when it needs them. No panic leaves it, and
//! none of the program's code is run from it.

#![allow(unsafe_code)]

#[cfg(target_os = "linux")]
mod claimed;
#[cfg(target_os = "linux")]
mod fault;
#[cfg(unix)]
mod host;
#[cfg(unix)]
mod lua;
#[cfg(all(unix, target_pointer_width = "64"))]
mod php;
#[cfg(unix)]
mod ruby;

use std::ffi::{CStr, c_char, c_int, c_void};
use std::time::Duration;

use gb_core::budget::{self, Share};
use gb_core::shim::{self, Handle};
use gb_core::storm::Site;
use gb_core::value::Reach;
use gb_core::{Capture, debug, guarded};

type ReadValue = unsafe extern "C" fn(*mut c_void, Handle, usize, usize, usize) -> *const c_char;

#[unsafe(no_mangle)]
extern "C" fn gb_abi_version() -> u32 {
    1
}

/// # Safety
/// The strings must be null or end in a zero, and `read` must behave as the header says.
#[unsafe(no_mangle)]
unsafe extern "C" fn gb_capture(
    site: *const c_char,
    draft: *const c_char,
    read: Option<ReadValue>,
    context: *mut c_void,
) -> c_int {
    // SAFETY: the caller's promise.
    let ask =
        |handle, reach: Reach| unsafe { text(read?(context, handle, reach.items, reach.keys, reach.chars)) };
    // SAFETY: the caller's promise.
    let (site, draft) = unsafe { (text(site), text(draft)) };
    capture(site, draft, ask).into()
}

#[unsafe(no_mangle)]
extern "C" fn gb_spend(nanoseconds: u64) -> c_int {
    budget::spend(Duration::from_nanos(nanoseconds));
    guarded(|| Share::REPORTS.has_room().then_some(())).is_some().into()
}

/// # Safety
/// The strings must be null or end in a zero.
#[unsafe(no_mangle)]
unsafe extern "C" fn gb_log(part: *const c_char, line: *const c_char) {
    // SAFETY: the caller's promise.
    let (part, line) = unsafe { (text(part), text(line)) };
    log(&part.unwrap_or_default(), line);
}

fn log(part: &str, line: Option<String>) {
    guarded(|| line.map(|line| debug!(part, "{line}")));
}

#[unsafe(no_mangle)]
extern "C" fn gb_install_fault_handler() -> c_int {
    #[cfg(target_os = "linux")]
    return guarded(fault::install).is_some().into();
    #[cfg(not(target_os = "linux"))]
    0
}

fn capture(
    site: Option<String>,
    draft: Option<String>,
    ask: impl FnMut(Handle, Reach) -> Option<String>,
) -> bool {
    let begin = || site.map_or_else(Capture::begin, |site| Capture::begin_at(Site::of(site)));
    guarded(|| shim::save(begin()?, &draft?, ask)).is_some()
}

/// # Safety
/// The string must be null or end in a zero.
unsafe fn text(string: *const c_char) -> Option<String> {
    // SAFETY: the caller's promise.
    (!string.is_null()).then(|| unsafe { CStr::from_ptr(string) }.to_string_lossy().into_owned())
}
