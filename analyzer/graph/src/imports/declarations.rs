//! Which files declare each name, for the languages where a name, and not a path, is imported.

use rustc_hash::FxHashMap;

use super::Sources;
use crate::{FileId, paths};

#[derive(Default)]
pub(super) struct Declarations(FxHashMap<String, Vec<FileId>>);

impl Declarations {
    pub fn add(&mut self, name: &str, file: FileId) {
        match self.0.get_mut(name) {
            Some(files) if files.last() == Some(&file) => {}
            Some(files) => files.push(file),
            None => drop(self.0.insert(name.to_owned(), vec![file])),
        }
    }

    pub fn of(&self, name: &str) -> &[FileId] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }

    /// The longest declared start of a dotted `path` inside a namespace: its files, and its length in `path`.
    pub fn longest(&self, namespace: &str, path: &str) -> Option<(&[FileId], usize)> {
        let whole = qualified(namespace, path);
        let start = whole.len() - path.len();
        let ends = [path.len()].into_iter().chain(path.rmatch_indices('.').map(|(at, _)| at));
        ends.map(|end| (self.of(&whole[..start + end]), end)).find(|(files, _)| !files.is_empty())
    }
}

pub(super) fn qualified(namespace: &str, name: &str) -> String {
    if namespace.is_empty() { name.to_owned() } else { [namespace, ".", name].concat() }
}

/// A namespace and those around it, innermost first, ending with the global one.
pub(super) fn enclosing(namespace: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(namespace), |it| (!it.is_empty()).then(|| split_last(it).0))
}

pub(super) fn split_last(name: &str) -> (&str, &str) {
    name.rsplit_once('.').unwrap_or(("", name))
}

pub(super) fn head(path: &str) -> &str {
    path.split('.').next().unwrap_or(path)
}

/// Of the files that declare one name, those that `user` means: itself, or else the closest in the
/// tree. Several are the parts of one thing. Source never means a test's declaration if there is another.
pub(crate) fn nearest(sources: Sources, user: FileId, files: &[FileId]) -> Vec<FileId> {
    if files.len() < 2 {
        return files.to_vec();
    }
    if files.contains(&user) {
        return vec![user];
    }
    let closeness = |&file: &FileId| {
        let is_visible = sources[user].is_test || !sources[file].is_test;
        (is_visible, paths::shared_folders(sources.path(user), sources.path(file)))
    };
    let best = files.iter().map(closeness).max();
    files.iter().filter(|file| Some(closeness(file)) == best).copied().collect()
}
