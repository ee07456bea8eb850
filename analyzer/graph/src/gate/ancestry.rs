//! Which file of the baseline each of today's was, so that moving old debt does not make it new.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{File, FileId, Origin, Project, paths};

pub(super) fn predecessors(now: &Project, before: &Project) -> Vec<Option<FileId>> {
    let mut found: Vec<Option<FileId>> = now.files.iter().map(|file| before.file_at(&file.path)).collect();
    let mut gone: FxHashSet<FileId> =
        before.file_ids().filter(|&it| now.file_at(&before[it].path).is_none()).collect();
    if gone.is_empty() || found.iter().all(Option::is_some) {
        return found;
    }
    let renamed = renames(now, before);
    // Each way gives a file of today and a file of the baseline a mark; one match is a move.
    type Mark<'m> = &'m dyn Fn(&Project, &File) -> String;
    let ways: [Mark; 4] = [
        &|project, file| format!("{:?} {}", file.language.family(), project[file.module].name),
        &|_, file| format!("{} {}", file.content_hash, paths::name(&file.path)),
        &|_, file| renamed.get(&file.tree_path).unwrap_or(&file.tree_path).clone(),
        &|_, file| file.content_hash.to_string(),
    ];
    for mark in ways {
        let mut by_mark: FxHashMap<String, Option<FileId>> = FxHashMap::default();
        for &old in &gone {
            by_mark.entry(mark(before, &before[old])).and_modify(|it| *it = None).or_insert(Some(old));
        }
        for (file, predecessor) in now.files.iter().zip(&mut found).filter(|(_, it)| it.is_none()) {
            *predecessor = by_mark.remove(&mark(now, file)).flatten().filter(|old| gone.remove(old));
        }
    }
    found
}

/// From today's path to the baseline's, for the moves that git recognises in spite of edits.
fn renames(now: &Project, before: &Project) -> FxHashMap<String, String> {
    let (Some(git), Origin::Commit(revision)) = (now.tree.git(), before.tree.origin()) else {
        return FxHashMap::default();
    };
    let mut arguments = vec!["diff-index", "-M", "--diff-filter=R", "--name-status", "-z"];
    arguments.extend((*now.tree.origin() == Origin::Index).then_some("--cached"));
    arguments.extend(["--end-of-options", revision, "--"]);
    let fields = git.records(&arguments).unwrap_or_default();
    fields.chunks_exact(3).map(|record| (record[2].to_string(), record[1].to_string())).collect()
}
