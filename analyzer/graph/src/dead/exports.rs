//! What a library offers to code outside the tree, by each language's own rule.

use gb_syntax::ImportForm;
use gb_syntax::details::Visibility;
use gb_syntax::spec::Exports as Rule;
use gb_workspace::manifests::PackageJson;
use rustc_hash::FxHashSet;

use super::entry_points::EntryPoints;
use crate::symbols::{SymbolGraph, SymbolId};
use crate::{File, FileId, Project, paths};

const BUILT_FOLDERS: &[&str] = &["dist", "build", "lib", "out", "src", "esm", "cjs", "es"];

pub(super) struct Exports {
    /// The files whose public names can be used from outside.
    open: FxHashSet<FileId>,
}

impl Exports {
    pub fn find(project: &Project, entry_points: &EntryPoints) -> Self {
        let (tree, entries) = (&project.tree, package_entries(project));
        let published = Vec::from_iter(project.languages().into_iter().filter(|language| {
            let Rule::Published { manifest, says } = language.spec().declarations.exports else {
                return false;
            };
            let mut manifests = tree.paths().filter(|path| path.ends_with(manifest));
            manifests.any(|path| tree.text(path).is_ok_and(|text| says(&text)))
        }));
        let is_open = |id: &FileId| {
            let file = &project[*id];
            let (spec, is_program) = (file.language.spec(), entry_points.has_program(file.language));
            match spec.declarations.exports {
                Rule::FolderModules => spec.layout.folder_modules.contains(&paths::stem(&file.path)),
                Rule::PackageEntries => is_package_entry(file, &entries),
                Rule::ImportablePackages => {
                    file.facts.package != "main" && !paths::lies_in(&file.path, &["internal"])
                }
                Rule::Below(root) => {
                    paths::above(&file.tree_path).any(|folder| tree.has_file(&paths::child(folder, root)))
                }
                Rule::LibFolder => {
                    paths::lies_in(&file.path, &["lib"]) && !file.path.contains("lib/src/") && !is_program
                }
                Rule::Published { .. } => published.contains(&file.language),
                Rule::Headers => is_header(file) && (paths::lies_in(&file.path, &["include"]) || !is_program),
                Rule::UnlessProgram => !is_program,
            }
        };
        let mut open: FxHashSet<FileId> = project.file_ids().filter(is_open).collect();
        let mut pending = Vec::from_iter(open.iter().copied());
        while let Some(id) = pending.pop() {
            pending.extend(passed_on(&project[id]).filter(|file| open.insert(*file)));
        }
        Self { open }
    }

    pub fn holds_file(&self, file: FileId) -> bool {
        self.open.contains(&file)
    }

    pub fn holds_symbol(&self, graph: &SymbolGraph, id: SymbolId) -> bool {
        let is_header =
            matches!(graph.project()[id.file].language.spec().declarations.exports, Rule::Headers);
        match graph.declaration(id).visibility {
            Visibility::External => true,
            visibility => self.open.contains(&id.file) && (visibility == Visibility::Public || is_header),
        }
    }
}

/// The files all of whose names this one offers as its own.
fn passed_on(file: &File) -> impl Iterator<Item = FileId> {
    let by_directive = matches!(file.language.spec().declarations.exports, Rule::LibFolder);
    let imports = (0..).zip(&file.facts.imports).filter(move |(position, import)| {
        file.details.reexports.contains(position)
            || by_directive && (import.exported || import.form == ImportForm::Module)
    });
    imports.filter_map(|(position, _)| file.resolutions[position as usize].file())
}

fn is_header(file: &File) -> bool {
    paths::extension(&file.path).starts_with(['h', 'i', 't'])
}

fn is_package_entry(file: &File, entries: &[String]) -> bool {
    let own = unbuilt(&file.tree_path);
    let matches = |entry: &String| match entry.split_once('*') {
        Some((start, _)) => own.starts_with(start),
        None => own == *entry || own.strip_suffix("/index") == Some(entry),
    };
    unbuilt(&file.path) == "index" || entries.iter().any(matches)
}

fn package_entries(project: &Project) -> Vec<String> {
    let mut entries = Vec::new();
    for (path, manifest) in PackageJson::all(&project.tree) {
        let manifest = manifest.unwrap_or_default();
        let files =
            manifest.entry_files().into_iter().filter_map(|file| paths::join(paths::parent(path), file));
        entries.extend(files.map(|file| unbuilt(&file)));
    }
    entries
}

/// What a source file and the file built from it have in common: `src/a/b.ts` and `dist/a/b.js` are `a/b`.
fn unbuilt(path: &str) -> String {
    let parts = paths::without_extension(path).split('/').filter(|part| !BUILT_FOLDERS.contains(part));
    Vec::from_iter(parts).join("/")
}
