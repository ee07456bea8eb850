//! The parts of a project's files, each cut when it is first asked for.

use std::sync::OnceLock;

use gb_graph::{FileId, Project, Resolution};
use gb_syntax::{FileKind, Import, ImportForm, ImportKind, Parts};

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

    /// Where an import statement of the file leads. It may be one that only an earlier version had.
    pub fn resolve(&self, file: FileId, module: &str, name: Option<&str>) -> Resolution {
        let whole = Import::new(module, 0, ImportKind::LoadTime, ImportForm::Statement);
        self.project.resolve_import(file, &Import { name: name.map(Into::into), ..whole })
    }
}

pub(super) fn cut(path: &str, bytes: &[u8]) -> Parts {
    FileKind::of_path(path).map(|kind| gb_syntax::read_parts(kind, bytes)).unwrap_or_default()
}
