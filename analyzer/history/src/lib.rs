//! Reads captures: finds, lists and groups them, and follows each failure through its life.

mod dismissal;
pub mod export;
mod follow;
mod groups;
mod import;
mod index;
mod legacy;
mod life;
mod lines;
mod mend;
mod prune;
pub mod repro;
mod summary;
mod usage;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use gb_core::settings::localised;
pub use gb_core::store::Entry;
pub use groups::{Group, is_ephemeral};
pub use import::Imported;
pub use index::Stored;
use jiff::Timestamp;
pub use life::Stage;
pub use mend::Mismatch;
pub use prune::{Pruned, Pruning};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "{}",
        localised(
            "there is no home folder to keep the history in; set GB_HOME",
            "no hay carpeta personal donde guardar el historial; define GB_HOME"
        )
    )]
    NoHome,
    #[error("{} {}: {source}", localised("cannot read", "no se puede leer"), path.display())]
    Unreadable { path: PathBuf, source: io::Error },
    #[error("{} {}: {source}", localised("cannot write", "no se puede escribir"), path.display())]
    Unwritable { path: PathBuf, source: io::Error },
    #[error("{} {}: {source}", path.display(), localised("is damaged", "está dañado"))]
    Damaged { path: PathBuf, source: serde_json::Error },
}

/// Its failures are those of the moment when they are first asked for.
pub struct History {
    home: PathBuf,
    summary: OnceLock<summary::Summary>,
}

/// Which captures a question is about.
#[derive(Debug, Clone, Default)]
pub struct Scope {
    /// `None` is every project.
    pub project: Option<PathBuf>,
}

impl History {
    pub fn open() -> Result<Self, Error> {
        gb_core::folders::history().map(Self::at).ok_or(Error::NoHome)
    }

    pub fn at(home: PathBuf) -> Self {
        Self { home, summary: OnceLock::new() }
    }

    pub fn home(&self) -> &Path {
        &self.home
    }
}

impl Scope {
    /// The project around the working directory, or all of them when there is none.
    pub fn here(all: bool) -> Self {
        Self { project: if all { None } else { gb_core::project::root(Path::new(".")) } }
    }

    pub fn holds(&self, project: Option<&str>) -> bool {
        self.project.as_deref().is_none_or(|own| project.is_some_and(|project| own == Path::new(project)))
    }
}

pub fn time_of(ts: &str) -> Option<Timestamp> {
    ts.parse().ok()
}

/// The file and line of a `file:line`.
pub fn split_place(place: &str) -> (&str, Option<u32>) {
    place
        .rsplit_once(':')
        .and_then(|(file, line)| Some((file, Some(line.parse().ok()?))))
        .unwrap_or((place, None))
}
