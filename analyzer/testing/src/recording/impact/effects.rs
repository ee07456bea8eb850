//! Whether an import, by coming or going, changes more than the names that it binds.

use gb_graph::{FileId, Project};
use gb_syntax::ImportKind;
use rustc_hash::FxHashSet;

use super::super::tree::PartTree;
use super::instances::may_do_anything;

/// Whether it loads some module that may do anything, and that the file's other imports do not load anyway.
pub(super) fn comes_with(tree: &PartTree, file: FileId, imported: FileId) -> bool {
    let mut seen = FxHashSet::from_iter([file]);
    let others = Vec::from_iter(loaded_at_once(tree.project, file).filter(|&other| other != imported));
    load(tree.project, others, &mut seen);
    let has_effects =
        |&new: &FileId| tree.of(new).statements.iter().any(|statement| may_do_anything(tree, new, statement));
    load(tree.project, vec![imported], &mut seen).iter().any(has_effects)
}

/// Gives the files that were not seen before.
fn load(project: &Project, mut pending: Vec<FileId>, seen: &mut FxHashSet<FileId>) -> Vec<FileId> {
    let mut new = Vec::new();
    while let Some(file) = pending.pop() {
        if seen.insert(file) {
            new.push(file);
            pending.extend(loaded_at_once(project, file));
        }
    }
    new
}

fn loaded_at_once(project: &Project, file: FileId) -> impl Iterator<Item = FileId> {
    let imports = project[file].facts.imports.iter().zip(&project[file].resolutions);
    imports.filter(|(import, _)| import.kind == ImportKind::LoadTime).filter_map(|(_, found)| found.file())
}
