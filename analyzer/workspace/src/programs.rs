//! Finding programs, and writing their command lines.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

/// The first of these programs in the first folder of `PATH` that has any.
pub fn find(names: &[impl AsRef<OsStr>]) -> Option<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH")?)
        .find_map(|folder| names.iter().find_map(|name| in_folder(&folder, name)))
}

/// On Windows that is the name with an ending, such as `.exe` or `.cmd`.
pub fn in_folder(folder: &Path, name: impl AsRef<OsStr>) -> Option<PathBuf> {
    // Python's installer makes no `python3` there, and the one that Windows has opens its store.
    let name = if cfg!(windows) && name.as_ref() == "python3" { "python".as_ref() } else { name.as_ref() };
    which::which_in(name, Some(std::env::join_paths([folder]).ok()?), ".").ok()
}

/// One word for a shell.
pub fn quoted(word: &str) -> String {
    shlex::try_quote(word).map_or_else(|_| word.to_owned(), String::from)
}
