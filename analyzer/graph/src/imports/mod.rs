//! From an import as written to the files behind it, the way each language's toolchain goes.

mod javascript;
mod manifests;
pub(crate) mod python;

use std::collections::BTreeMap;
use std::ops::Index;

use gb_syntax::{Import, ImportKind, Language};

use crate::{EdgeKind, File, FileId, Package, PackageId, Tree};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Resolution {
    /// The import names this file.
    File(FileId),
    /// It names something that the file holds, by this dotted path inside it.
    Member {
        file: FileId,
        name: String,
    },
    Package(PackageId),
    /// A folder that only gives a name to what is in it: a Python namespace package.
    Folder,
    /// Something in the repository that is no module: data, a stub, a skipped file.
    Unread,
    External,
    /// It should be the project's own and is not there. The file is the nearest that is.
    Missing(Option<FileId>),
}

impl Resolution {
    /// The one file that the import leads to.
    pub fn file(&self) -> Option<FileId> {
        match *self {
            Self::File(file) | Self::Member { file, .. } | Self::Missing(Some(file)) => Some(file),
            _ => None,
        }
    }
}

/// How one language, or a family that shares its modules, finds what a file depends on.
pub(crate) trait ImportResolver: Send + Sync {
    fn resolve(&self, sources: Sources, importer: FileId, import: &Import) -> Resolution;

    fn kind(&self, _sources: Sources, _importer: FileId, import: &Import, _to: &Resolution) -> EdgeKind {
        match import.kind {
            ImportKind::LoadTime => EdgeKind::LoadTime,
            ImportKind::Deferred => EdgeKind::Deferred,
            ImportKind::TypeOnly | ImportKind::InferredTypeOnly => EdgeKind::TypeOnly,
        }
    }

    /// The kind and the name of the group of files within which a cycle is no fault.
    /// `None` where the file itself is the unit.
    fn cycle_unit(&self, _sources: Sources, _file: FileId) -> Option<(&'static str, String)> {
        None
    }
}

/// What a resolver may look at. Its paths start at the tree's base.
#[derive(Clone, Copy)]
pub(crate) struct Sources<'a> {
    pub tree: &'a Tree,
    pub files: &'a [File],
}

impl<'a> Sources<'a> {
    pub fn path(self, file: FileId) -> &'a str {
        &self.files[file.index()].tree_path
    }

    pub fn at(self, path: &str) -> Option<FileId> {
        self.files.binary_search_by(|file| file.tree_path.as_str().cmp(path)).ok().map(|at| FileId(at as u32))
    }

    /// The module at a path, or the fact that some other file is there.
    pub fn find(self, path: &str) -> Option<Resolution> {
        self.at(path).map(Resolution::File).or_else(|| self.tree.has_file(path).then_some(Resolution::Unread))
    }

    pub fn of(self, wanted: impl Fn(Language) -> bool) -> impl Iterator<Item = (FileId, &'a File)> {
        (0..).map(FileId).zip(self.files).filter(move |(_, file)| wanted(file.language))
    }

    /// Whether a path lies where the tree was not listed, so that nothing is known of it.
    pub fn is_outside(self, path: &str) -> bool {
        crate::paths::below(self.tree.root_folder(), path).is_none()
    }
}

impl Index<FileId> for Sources<'_> {
    type Output = File;

    fn index(&self, file: FileId) -> &File {
        &self.files[file.index()]
    }
}

/// What the resolvers learn while they read the manifests.
#[derive(Default)]
pub(crate) struct Layout {
    pub packages: Vec<Package>,
    /// Broken manifests, by their path from the root.
    pub errors: BTreeMap<String, String>,
}

type Build = fn(Sources, &mut Layout) -> Box<dyn ImportResolver>;

/// The languages that import each other's files share a family, which has one resolver.
fn family(language: Language) -> (Language, Build) {
    use Language::*;
    match language {
        Python => (Python, |sources, layout| Box::new(python::Python::new(sources, layout))),
        JavaScript | TypeScript | Tsx => {
            (JavaScript, |sources, layout| Box::new(javascript::JavaScript::new(sources, layout)))
        }
        _ => family(Python),
    }
}

pub(crate) fn family_of(language: Language) -> Language {
    family(language).0
}

/// One resolver for each family present.
pub(crate) struct Resolvers(BTreeMap<Language, Box<dyn ImportResolver>>);

impl Resolvers {
    pub fn new(tree: &Tree, files: &mut [File]) -> (Self, Layout) {
        let mut layout = Layout::default();
        let mut resolvers = BTreeMap::new();
        for file in &*files {
            let (family, build) = family(file.language);
            resolvers.entry(family).or_insert_with(|| build(Sources { tree, files }, &mut layout));
        }
        for (id, package) in (0..).zip(&layout.packages) {
            for file in &package.files {
                files[file.index()].package.get_or_insert(PackageId(id));
            }
        }
        (Self(resolvers), layout)
    }

    /// The resolver of a language that some file is written in.
    pub fn of(&self, language: Language) -> &dyn ImportResolver {
        &*self.0[&family(language).0]
    }
}
