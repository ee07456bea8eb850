//! Finding programs, and writing their command lines.

use std::ffi::OsStr;
use std::path::PathBuf;

/// The first of these programs in the first folder of `PATH` that has any.
pub fn find(names: &[impl AsRef<OsStr>]) -> Option<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH")?)
        .find_map(|folder| names.iter().find_map(|name| which::which_in(name, Some(&folder), ".").ok()))
}

/// One word for a shell.
pub fn quoted(word: &str) -> String {
    shlex::try_quote(word).map_or_else(|_| word.to_owned(), String::from)
}
