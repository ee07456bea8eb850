//! What differs between operating systems.

mod files;
#[cfg(target_os = "linux")]
pub mod inquiry;
mod processes;

pub use files::*;
pub use processes::*;

/// As Python's `sys.platform` spells it.
pub const NAME: &str = if cfg!(windows) {
    "win32"
} else if cfg!(target_os = "macos") {
    "darwin"
} else {
    std::env::consts::OS
};
