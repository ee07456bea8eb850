//! Carries the hooks inside gb, and puts them where each runtime finds them.

mod carried;
pub mod dotnet;
pub mod python;
pub mod runtimes;
pub mod unpack;
pub mod variable;

use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot {action} {}: {source}", path.display())]
    Io { action: &'static str, path: PathBuf, source: io::Error },
    #[error("{0}")]
    Refused(String),
}

impl Error {
    fn on(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { action, path: path.to_owned(), source }
    }
}

/// The first of these programs on `PATH`.
pub fn find_program(names: &[&str]) -> Option<PathBuf> {
    let path = std::env::var_os("PATH")?;
    let in_folder = |folder: PathBuf| {
        names.iter().map(move |name| folder.join(format!("{name}{}", std::env::consts::EXE_SUFFIX)))
    };
    std::env::split_paths(&path).flat_map(in_folder).find(|candidate| candidate.is_file())
}
