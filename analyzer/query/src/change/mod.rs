//! A change, read with the graph of each of its sides.

mod check;
mod coupling;

use std::path::{Path, PathBuf};

pub use check::{Findings, NotCovered, check};
pub use coupling::Coupling;
use gb_change::diff::{Diff, Scope, Side};
use gb_change::signals::delta::Delta;
use gb_change::signals::{Gap, Pairs};
use gb_graph::{LoadOptions, Project, TreeError};
use gb_syntax::Language;
use serde::Serialize;

use crate::load;

/// Why a change was not read. A report holds it as an English sentence.
#[derive(Debug, thiserror::Error)]
pub enum ChangeError {
    #[error("{} is a file; name the folder to look at", .0.display())]
    IsAFile(PathBuf),
    #[error(transparent)]
    Tree(#[from] TreeError),
}

gb_workspace::serialize_as_text!(ChangeError);

#[derive(Default, Serialize, schemars::JsonSchema)]
pub struct Errors {
    pub files: usize,
    #[serde(flatten)]
    pub found: Delta,
    pub not_covered: Vec<Gap>,
}

/// The classic errors that a change introduced.
pub fn delta(path: &Path, scope: &Scope) -> (Subject, Errors) {
    Subject::examine(path, scope, |diff| {
        let pairs = Pairs::read(diff, &[&side(diff, Side::After, false)?]);
        Ok(Errors { files: pairs.count(), found: Delta::of(&pairs), not_covered: pairs.gaps })
    })
}

#[derive(Serialize, schemars::JsonSchema)]
pub struct Subject {
    root: PathBuf,
    pub range: String,
    staged: bool,
    pub range_error: Option<ChangeError>,
    /// The source files that were read although git does not track them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    untracked: Vec<String>,
}

impl Subject {
    /// Hands the diff to `examine`. A failure of either is the subject's error.
    fn examine<T: Default>(
        path: &Path,
        scope: &Scope,
        examine: impl FnOnce(&Diff) -> Result<T, TreeError>,
    ) -> (Self, T) {
        let mut subject = Self {
            root: std::path::absolute(path).unwrap_or_else(|_| path.to_owned()),
            range: scope.label().into(),
            staged: *scope == Scope::Staged,
            range_error: None,
            untracked: Vec::new(),
        };
        let diff = if path.is_file() {
            Err(ChangeError::IsAFile(path.to_owned()))
        } else {
            Diff::read(path, scope).map_err(|error| TreeError::from(error).into())
        };
        let found = diff.and_then(|diff| {
            let untracked = diff.files.iter().filter(|it| it.is_untracked).map(|it| it.path().to_owned());
            subject.untracked = untracked.filter(|it| Language::of_path(it).is_some()).collect();
            subject.root.clone_from(&diff.root);
            Ok(examine(&diff)?)
        });
        let found = found.map_err(|error| subject.range_error = Some(error)).unwrap_or_default();
        (subject, found)
    }
}

fn side(diff: &Diff, side: Side, needs_symbols: bool) -> Result<Project, TreeError> {
    let options = LoadOptions {
        origin: diff.origin(side).clone(),
        extent: load::extent(needs_symbols),
        ..LoadOptions::default()
    };
    load::project(&diff.root, options)
}
