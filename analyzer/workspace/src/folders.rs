//! Where gb keeps things on this machine, beside the history.

use std::env;
use std::path::{Path, PathBuf};

use gb_core::folders::variable;

/// What can be derived again, and so deleted at any time: `GB_CACHE_DIR`, else the user's cache folder.
pub fn cache() -> Option<PathBuf> {
    variable("GB_CACHE_DIR").or_else(|| user_folder("XDG_CACHE_HOME", ".cache", "Library/Caches"))
}

/// The unpacked hooks, which must outlive a deleted history.
pub fn data() -> Option<PathBuf> {
    user_folder("XDG_DATA_HOME", ".local/share", "Library/Application Support")
}

fn user_folder(xdg_variable: &str, unix: &str, macos: &str) -> Option<PathBuf> {
    let base = match variable(xdg_variable).filter(|path| path.is_absolute()) {
        Some(base) => base,
        None if cfg!(windows) => variable("LOCALAPPDATA")?,
        None => env::home_dir()?.join(Path::new(if cfg!(target_os = "macos") { macos } else { unix })),
    };
    Some(gb_core::platform::plain_spelling(base).join("galaxy-brain"))
}
