//! The functions of whichever interpreter loaded us. They are looked up when needed, so that the
//! library links to none and serves every version.

use std::ffi::{CStr, c_void};

pub fn symbol(name: &CStr) -> Option<*mut c_void> {
    // SAFETY: the name is a C string.
    Some(unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) }).filter(|found| !found.is_null())
}

/// Calls a function of the host, or returns `None` from the caller if the host has none of that name.
macro_rules! host {
    ($name:literal ($($argument:expr => $type:ty),*) -> $result:ty) => {{
        let function = $crate::host::symbol($name)?;
        // SAFETY: the types are those of the host's public header, and each caller passes values
        // that the host has given it and that are still alive.
        unsafe { std::mem::transmute::<*mut std::ffi::c_void, unsafe extern "C" fn($($type),*) -> $result>(function)($($argument),*) }
    }};
}

pub(crate) use host;
