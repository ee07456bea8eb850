//! The tree as the resolver sees it: installed and built, whatever state the disk is in.
//!
//! A workspace's packages appear in `node_modules`, and build output appears wherever its source
//! is. So a fresh clone, a built one and a commit all give the same graph.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use oxc_resolver::{FileMetadata, FileSystem, ResolveError};
use rustc_hash::FxHashSet;

use super::workspace::Workspace;
use crate::imports::Sources;
use crate::paths;

const SOURCE_EXTENSIONS: [&str; 8] = ["ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs"];

#[derive(Clone, Default)]
pub(super) struct View(Arc<Contents>);

#[derive(Default)]
struct Contents {
    base: PathBuf,
    root: String,
    files: FxHashSet<String>,
    folders: FxHashSet<String>,
    /// The files that are modules of the graph.
    modules: FxHashSet<String>,
    workspace: Workspace,
}

impl View {
    pub fn new(sources: Sources, mut workspace: Workspace) -> Self {
        let tree = sources.tree;
        let files: FxHashSet<String> = tree.entries().iter().map(|entry| entry.path.clone()).collect();
        let mut folders = FxHashSet::default();
        for folder in files.iter().map(|path| paths::parent(path)) {
            for above in paths::upwards(folder) {
                if folders.contains(above) {
                    break;
                }
                folders.insert(above.to_owned());
            }
        }
        // A configuration may extend a file of any name.
        let mut pending: Vec<(String, String)> = workspace.manifests.clone().into_iter().collect();
        while let Some((path, manifest)) = pending.pop() {
            let named =
                manifest.split('"').filter(|it| it.starts_with('.') && manifest.contains("\"extends\""));
            for other in named.filter_map(|it| paths::join(paths::parent(&path), it)) {
                let other = if other.ends_with(".json") { other } else { other + ".json" };
                if let (false, Ok(text)) = (workspace.manifests.contains_key(&other), tree.text(&other)) {
                    workspace.manifests.insert(other.clone(), text.clone());
                    pending.push((other, text));
                }
            }
        }
        let modules = sources.files.iter().map(|file| file.tree_path.clone()).collect();
        let (base, root) = (tree.base().to_owned(), tree.root_folder().to_owned());
        Self(Arc::new(Contents { base, root, files, folders, modules, workspace }))
    }

    /// The file of the tree behind a path that the resolver found.
    pub fn file_behind(&self, path: &Path) -> Option<String> {
        self.0.file(&self.0.unlinked(self.0.relative(path)?)?)
    }

    pub fn is_linked(&self, importer: &str, specifier: &str) -> bool {
        let mut homes = paths::upwards(importer).filter_map(|home| self.0.workspace.links.get(home));
        homes.any(|links| links.contains_key(package_name(specifier)))
    }
}

fn package_name(specifier: &str) -> &str {
    let parts = if specifier.starts_with('@') { 2 } else { 1 };
    specifier.match_indices('/').nth(parts - 1).map_or(specifier, |(at, _)| &specifier[..at])
}

impl Contents {
    fn relative(&self, path: &Path) -> Option<String> {
        paths::join("", path.strip_prefix(&self.base).ok()?.to_str()?)
    }

    /// Follows a workspace link. `None` for the rest of `node_modules`.
    fn unlinked(&self, path: String) -> Option<String> {
        let Some((home, inside)) = path.split_once("node_modules/") else { return Some(path) };
        let name = package_name(inside);
        let folder = self.workspace.links.get(home.trim_end_matches('/'))?.get(name)?;
        paths::join(folder, inside[name.len()..].trim_start_matches('/'))
    }

    fn file(&self, path: &str) -> Option<String> {
        if self.modules.contains(path) {
            return Some(path.to_owned());
        }
        self.built_from(path).or_else(|| self.files.contains(path).then(|| path.to_owned()))
    }

    fn built_from(&self, path: &str) -> Option<String> {
        let stem = [".d.ts", ".d.mts", ".js", ".mjs", ".cjs"].iter().find_map(|it| path.strip_suffix(it))?;
        let mut sources =
            self.sources_of(stem).flat_map(|stem| SOURCE_EXTENSIONS.map(|it| format!("{stem}.{it}")));
        sources.find(|source| self.modules.contains(source))
    }

    fn sources_of<'a>(&'a self, built: &'a str) -> impl Iterator<Item = String> + 'a {
        paths::upwards(built).flat_map(move |output| {
            let sources = self.workspace.outputs.get(output).into_iter().flatten();
            sources.filter_map(move |source| paths::join(source, paths::below(output, built)?))
        })
    }

    fn is_folder(&self, path: &str) -> bool {
        self.folders.contains(path) || self.sources_of(path).any(|source| self.folders.contains(&source))
    }

    /// Shared compiler settings may come from an installed package, or from beside the root.
    fn is_foreign_setting(&self, path: &str) -> bool {
        path.contains("node_modules") || paths::below(&self.root, path).is_none()
    }
}

impl FileSystem for View {
    fn new() -> Self {
        Self::default()
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.read_to_string(path).map(String::into_bytes)
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        let relative = self.0.relative(path).ok_or(io::ErrorKind::NotFound)?;
        let inside = self.0.unlinked(relative.clone());
        if let Some(text) = inside.as_ref().and_then(|it| self.0.workspace.manifests.get(it)) {
            return Ok(text.clone());
        }
        // A broken manifest has been reported, and now says nothing.
        if inside.is_some_and(|it| self.0.files.contains(&it)) {
            return Ok("{}".into());
        }
        if !self.0.is_foreign_setting(&relative) {
            return Err(io::ErrorKind::NotFound.into());
        }
        fs::read(path).map(|bytes| gb_workspace::encoding::text(&bytes).into_owned())
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        let (file, folder) = (FileMetadata::new(true, false, false), FileMetadata::new(false, true, false));
        let Some(relative) = self.0.relative(path) else {
            return if self.0.base.starts_with(path) {
                Ok(folder)
            } else {
                Err(io::ErrorKind::NotFound.into())
            };
        };
        let name = paths::name(&relative);
        if name == "node_modules"
            || name.starts_with('@') && paths::parent(&relative).ends_with("node_modules")
        {
            return Ok(folder);
        }
        match self.0.unlinked(relative.clone()) {
            Some(inside) if self.0.file(&inside).is_some() => Ok(file),
            Some(inside) if self.0.is_folder(&inside) => Ok(folder),
            _ if self.0.is_foreign_setting(&relative) => match fs::metadata(path)? {
                found if found.is_dir() => Ok(folder),
                _ if name.ends_with(".json") => Ok(file),
                _ => Err(io::ErrorKind::NotFound.into()),
            },
            _ => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.metadata(path)
    }

    fn read_link(&self, _path: &Path) -> Result<PathBuf, ResolveError> {
        Err(io::Error::from(io::ErrorKind::InvalidInput).into())
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(path.to_owned())
    }
}
