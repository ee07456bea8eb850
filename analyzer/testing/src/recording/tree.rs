//! The parts of a project's files, each cut when it is first asked for.

use std::sync::OnceLock;

use gb_graph::{FileId, Project};
use gb_syntax::{FileKind, Parts};

pub(crate) struct PartTree<'a> {
    pub project: &'a Project,
    parts: Vec<OnceLock<Parts>>,
}

impl<'a> PartTree<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project, parts: project.files.iter().map(|_| OnceLock::new()).collect() }
    }

    pub fn of(&self, file: FileId) -> &Parts {
        let path = &self.project[file].path;
        self.parts[file.index()].get_or_init(|| cut(path, &self.project.tree.read(path).unwrap_or_default()))
    }
}

pub(super) fn cut(path: &str, bytes: &[u8]) -> Parts {
    FileKind::of_path(path).map(|kind| gb_syntax::read_parts(kind, bytes)).unwrap_or_default()
}
