//! Reads manifests. A broken one is reported, and the rest of the tree stands.

use gb_workspace::manifests::ManifestError;

use super::Layout;
use crate::Tree;

impl Layout {
    pub fn report(&mut self, tree: &Tree, path: &str, cause: impl ToString) {
        self.errors.entry(tree.shown(path)).or_insert_with(|| cause.to_string());
    }

    pub fn text(&mut self, tree: &Tree, path: &str) -> Option<String> {
        self.read(tree, path, |text| Ok(text.to_owned()))
    }

    /// `parse` is one of the readers in [`gb_workspace::manifests`].
    pub fn read<T>(
        &mut self,
        tree: &Tree,
        path: &str,
        parse: impl FnOnce(&str) -> Result<T, ManifestError>,
    ) -> Option<T> {
        let parsed = tree.text(path).map_err(ManifestError::from).and_then(|text| parse(&text));
        parsed.map_err(|cause| self.report(tree, path, cause)).ok()
    }
}

/// What stands between each pair of quotes, for manifests that are programs.
pub(super) fn quoted(text: &str) -> impl Iterator<Item = &str> {
    text.split(['"', '\'']).skip(1).step_by(2)
}
