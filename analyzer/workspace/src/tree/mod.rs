//! The files of a project as the disk, the git index or a commit holds them.
//!
//! Paths start at the tree's *base*, which is the repository or else the folder of the nearest
//! manifest, so that a look at `src` alone still sees the `go.mod` or `tsconfig.json` above it.

mod disk;
mod git;
mod ignores;

use std::io;
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use bitcode::{Decode, Encode};
use serde::Serialize;

use crate::git::{Blobs, Git, GitError};
use crate::{encoding, files, paths, roots};

/// Outside a repository, how many folders above the root may hold its manifest.
const MANIFEST_DISTANCE: usize = 4;
const MANIFEST_SIZE_LIMIT: u64 = 256 << 20;

/// What a tree has to be told of languages.
pub struct Conventions<'a> {
    /// By a file's name or path. What is left out is reported only if it may be source.
    pub is_source: fn(&str) -> bool,
    /// The names of the files that mark the root of a package.
    pub manifests: &'a [&'a str],
}

#[derive(Debug, thiserror::Error)]
pub enum TreeError {
    #[error("{}", describe_root(path, cause))]
    Root { path: PathBuf, cause: io::Error },
    #[error(transparent)]
    Git(#[from] GitError),
}

fn describe_root(path: &Path, cause: &io::Error) -> String {
    match cause.kind() {
        io::ErrorKind::NotFound => format!("{} does not exist", path.display()),
        io::ErrorKind::NotADirectory => format!("{} is a file; name the folder to look at", path.display()),
        _ => format!("cannot read {}: {cause}", path.display()),
    }
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Encode, Decode, schemars::JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum SkipReason {
    NestedProject,
    TooLarge,
    Unreadable,
    NameNotUnicode,
    NotAFile,
    Link,
    Generated,
    Minified,
    Vendored,
    BuildOutput,
    Environment,
}

#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub enum Origin {
    #[default]
    Disk,
    Index,
    /// Any git revision. `HEAD` before the first commit is an empty tree.
    Commit(String),
}

pub struct Tree {
    root: PathBuf,
    base: PathBuf,
    /// The root, from the base.
    folder: String,
    git: Option<Git>,
    origin: Origin,
    /// Sorted: everything below the root, and the files of each folder above it.
    entries: Vec<TreeFile>,
    left_out: Vec<(String, SkipReason)>,
    blobs: Option<Blobs>,
}

pub struct TreeFile {
    pub path: String,
    /// Git's name for the content, when the tree is not the disk.
    pub blob: Option<Box<str>>,
}

#[derive(Clone, Copy)]
struct Lister<'a> {
    root: &'a str,
    is_source: fn(&str) -> bool,
    nested: bool,
}

#[derive(Default)]
struct Listing {
    entries: Vec<TreeFile>,
    left_out: Vec<(String, SkipReason)>,
}

impl Tree {
    /// `nested` enters the repositories below `root`, which only the disk holds.
    pub fn open(root: &Path, origin: &Origin, nested: bool, known: &Conventions) -> Result<Self, TreeError> {
        let unreadable = |cause| TreeError::Root { path: root.to_owned(), cause };
        let root = dunce::canonicalize(root).map_err(unreadable)?;
        fs::read_dir(&root).map_err(unreadable)?;
        let git = Git::around(&root).ok();
        let base = git.as_ref().map_or_else(|| manifest_folder(&root, known.manifests), |git| &git.top);
        let (base, folder) = match paths::relative(base, &root) {
            Some(folder) => (base.to_owned(), folder),
            None => (root.clone(), String::new()),
        };
        let git = git.map(|git| git.at(&base));
        let lister = Lister { root: &folder, is_source: known.is_source, nested };
        let Listing { mut entries, mut left_out } = match (origin, &git) {
            (Origin::Disk, _) => disk::list(&base, git.as_ref(), lister),
            (_, None) => return Err(GitError::NoRepository(root).into()),
            (Origin::Index, Some(git)) => git::list_index(git, lister)?,
            (Origin::Commit(revision), Some(git)) => git::list_commit(git, lister, revision)?,
        };
        entries.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        entries.dedup_by(|a, b| a.path == b.path);
        left_out.sort();
        left_out.dedup();
        let blobs = git.clone().filter(|_| *origin != Origin::Disk).map(Blobs::new);
        Ok(Self { root, base, folder, git, origin: origin.clone(), entries, left_out, blobs })
    }

    pub fn origin(&self) -> &Origin {
        &self.origin
    }

    pub fn git(&self) -> Option<&Git> {
        self.git.as_ref()
    }

    /// What was not entered or followed.
    pub fn left_out(&self) -> &[(String, SkipReason)] {
        &self.left_out
    }

    /// The folder being looked at, absolute and without links.
    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn repository(&self) -> Option<&Path> {
        self.git.as_ref().map(|git| &*git.top)
    }

    /// The path of each file, from the repository's root.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|entry| entry.path.as_str())
    }

    /// The repository, or else the folder of the nearest manifest.
    pub fn base(&self) -> &Path {
        &self.base
    }

    /// The root, from the base.
    pub fn root_folder(&self) -> &str {
        &self.folder
    }

    pub fn entries(&self) -> &[TreeFile] {
        &self.entries
    }

    pub fn is_disk(&self) -> bool {
        self.blobs.is_none()
    }

    /// A path as reports show it: from the root.
    pub fn shown(&self, path: &str) -> String {
        let mut shared = paths::upwards(&self.folder).enumerate();
        let found = shared.find_map(|(ups, folder)| Some("../".repeat(ups) + paths::below(folder, path)?));
        found.unwrap_or_else(|| path.to_owned())
    }

    /// The path in this tree of an absolute one.
    pub fn path_of(&self, absolute: &Path) -> Option<String> {
        paths::join("", absolute.strip_prefix(&self.base).ok()?.to_str()?)
    }

    pub fn has_file(&self, path: &str) -> bool {
        self.entry(path).is_some()
    }

    pub fn has_folder(&self, folder: &str) -> bool {
        !self.inside(folder).is_empty()
    }

    /// Every file below a folder, at any depth.
    pub fn inside(&self, folder: &str) -> &[TreeFile] {
        let prefix = paths::child(folder, "");
        let rest = &self.entries[self.entries.partition_point(|entry| entry.path < prefix)..];
        &rest[..rest.partition_point(|entry| entry.path.starts_with(&prefix))]
    }

    /// The paths of the files with this name.
    pub fn named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        let paths = self.entries.iter().map(|entry| entry.path.as_str());
        paths.filter(move |path| path.ends_with(name) && paths::name(path) == name)
    }

    /// The content of a file, by its path from the root.
    pub fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.bytes(&paths::join(&self.folder, path).ok_or(io::ErrorKind::NotFound)?)
    }

    /// The text of a file, by its path from the root.
    pub fn read_text(&self, path: &str) -> Option<String> {
        self.read(path).ok().map(|bytes| encoding::text(&bytes).into_owned())
    }

    fn bytes(&self, path: &str) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.read_into(self.entry(path).ok_or(io::ErrorKind::NotFound)?, MANIFEST_SIZE_LIMIT, &mut bytes)?;
        Ok(bytes)
    }

    pub fn text(&self, path: &str) -> io::Result<String> {
        self.text_within(path, MANIFEST_SIZE_LIMIT)
    }

    pub fn text_within(&self, path: &str, limit: u64) -> io::Result<String> {
        let mut bytes = Vec::new();
        self.read_into(self.entry(path).ok_or(io::ErrorKind::NotFound)?, limit, &mut bytes)?;
        Ok(encoding::text(&bytes).into_owned())
    }

    /// Fails with `FileTooLarge` past `limit` bytes.
    pub fn read_into(&self, entry: &TreeFile, limit: u64, bytes: &mut Vec<u8>) -> io::Result<()> {
        bytes.clear();
        if let (Some(blobs), Some(blob)) = (&self.blobs, &entry.blob) {
            return blobs.read_into(blob, limit, bytes);
        }
        files::read_within(&self.base.join(&entry.path), limit, bytes)
    }

    fn entry(&self, path: &str) -> Option<&TreeFile> {
        self.entries.binary_search_by(|entry| entry.path.as_str().cmp(path)).ok().map(|at| &self.entries[at])
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Disk => "the disk",
            Self::Index => "the index",
            Self::Commit(revision) => revision,
        })
    }
}

/// Folders that never hold a project's own source, and that nobody needs to hear about.
fn is_never_source(folder_name: &str) -> bool {
    folder_name.starts_with('.')
        || matches!(folder_name, "node_modules" | "__pycache__" | "site-packages" | "dist-packages")
}

fn manifest_folder<'a>(root: &'a Path, manifests: &[&str]) -> &'a Path {
    let outside_packages = root.ancestors().find(|it| !it.join("__init__.py").is_file()).unwrap_or(root);
    let is_near =
        |found: &&Path| outside_packages.ancestors().take(MANIFEST_DISTANCE + 1).any(|it| it == *found);
    let found = roots::marked(outside_packages, |folder| roots::holds_any(folder, manifests));
    found.filter(is_near).unwrap_or(outside_packages)
}
