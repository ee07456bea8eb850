//! Where the history is kept on this machine.

use std::env;
use std::path::PathBuf;

/// The history: `GB_HOME`, else `~/.galaxy-brain`.
pub fn history() -> Option<PathBuf> {
    chosen("GB_HOME", ".galaxy-brain")
}

/// The folder that a variable names, else the usual one in the user's home.
pub fn chosen(name: &str, usual: &str) -> Option<PathBuf> {
    let Some(chosen) = variable(name) else { return Some(env::home_dir()?.join(usual)) };
    // A service file or a container sets the variable with no shell to expand it.
    match chosen.strip_prefix("~") {
        Ok(rest) => Some(env::home_dir()?.join(rest)),
        Err(_) => std::path::absolute(chosen).ok(),
    }
}

/// The path in a variable, unless it is empty.
pub fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}
