//! The functions of whichever interpreter loaded us. They are looked up when needed, so that the
//! library links to none and serves every version.

use std::ffi::{CStr, c_void};
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

pub fn symbol(name: &CStr) -> Option<*mut c_void> {
    // SAFETY: the name is a C string.
    Some(unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) }).filter(|found| !found.is_null())
}

/// A lookup takes longer than a throw.
pub fn remembered(found: &AtomicPtr<c_void>, name: &CStr) -> Option<*mut c_void> {
    let known = Some(found.load(Relaxed)).filter(|known| !known.is_null());
    known.or_else(|| symbol(name).inspect(|function| found.store(*function, Relaxed)))
}

/// Calls a function of the host, or returns `None` from the caller if the host has none of that name.
macro_rules! host {
    ($name:literal ($($argument:expr => $type:ty),*) -> $result:ty) => {{
        static FOUND: std::sync::atomic::AtomicPtr<std::ffi::c_void> = std::sync::atomic::AtomicPtr::new(std::ptr::null_mut());
        let function = $crate::host::remembered(&FOUND, $name)?;
        // SAFETY: the types are those of the host's public header, and each caller passes values
        // that the host has given it and that are still alive.
        unsafe { std::mem::transmute::<*mut std::ffi::c_void, unsafe extern "C" fn($($type),*) -> $result>(function)($($argument),*) }
    }};
}

pub(crate) use host;
