//! Dart: relative URIs, and `package:` ones through the tree's `pubspec.yaml` files.

use gb_syntax::{Import, ImportForm, Language};
use rustc_hash::FxHashMap;

use super::manifests::yaml_list;
use super::{ImportResolver, Layout, Resolution, Sources};
use crate::{FileId, paths};

pub(super) struct Dart {
    /// By the folder of each pubspec, the packages that it finds in the tree, and their folders.
    visible: FxHashMap<String, FxHashMap<String, String>>,
}

impl Dart {
    pub fn new(sources: Sources, layout: &mut Layout) -> Self {
        let tree = sources.tree;
        let mut visible: FxHashMap<String, FxHashMap<String, String>> = FxHashMap::default();
        let mut shared = Vec::new();
        let has_melos = tree.named("melos.yaml").next().is_some();
        for path in tree.named("pubspec.yaml") {
            let (home, text) = (paths::parent(path), layout.text(tree, path).unwrap_or_default());
            let Some(name) = yaml_list(&text, "name").first().copied() else {
                layout.report(tree, path, "it has no `name`");
                continue;
            };
            let overrides = tree.text(&paths::child(home, "pubspec_overrides.yaml")).unwrap_or_default();
            let mut packages: FxHashMap<_, _> =
                path_dependencies(&text, home).chain(path_dependencies(&overrides, home)).collect();
            packages.insert(name.into(), home.into());
            visible.insert(home.into(), packages);
            if has_melos
                || yaml_list(&text, "resolution") == ["workspace"]
                || !yaml_list(&text, "workspace").is_empty()
            {
                shared.push((name.to_owned(), home));
            }
        }
        for (_, member) in &shared {
            let packages = visible.entry(member.to_string()).or_default();
            shared
                .iter()
                .for_each(|(name, home)| _ = packages.entry(name.clone()).or_insert(home.to_string()));
        }
        let dart = Self { visible };
        for (id, file) in sources.of(|language| language == Language::Dart) {
            let parts = file.facts.imports.iter().filter(|import| import.form == ImportForm::Module);
            let parts: Vec<FileId> =
                parts.filter_map(|part| dart.resolve(sources, id, part).file()).collect();
            if !parts.is_empty() {
                layout.add_package(&file.path, [vec![id], parts].concat());
            }
        }
        dart
    }
}

impl ImportResolver for Dart {
    fn resolve(&self, sources: Sources, importer: FileId, import: &Import) -> Resolution {
        let found = match import.specifier.split_once(':') {
            None => sources.relative(importer, &import.specifier, &[""]),
            Some(("package", uri)) => {
                let (package, file) = uri.split_once('/').unwrap_or((uri, ""));
                let packages = paths::upwards(sources.path(importer)).find_map(|home| self.visible.get(home));
                let path = packages.and_then(|it| paths::join(&paths::child(it.get(package)?, "lib"), file));
                let Some(path) = path else { return Resolution::External };
                sources.find(&path).unwrap_or(if sources.is_outside(&path) {
                    Resolution::Unread
                } else {
                    Resolution::Missing(None)
                })
            }
            Some(_) => Resolution::External,
        };
        // `a.g.dart` and its like exist only after a build.
        let is_built = paths::stem(&import.specifier).contains('.');
        if found == Resolution::Missing(None) && is_built { Resolution::Unread } else { found }
    }
}

/// Each `name:` that is followed by a `path:`, on its line or below it.
fn path_dependencies<'a>(text: &'a str, home: &'a str) -> impl Iterator<Item = (String, String)> + 'a {
    let lines = text.lines().map(|line| line.split('#').next().unwrap_or(line).trim());
    let entries = lines.flat_map(|line| line.split(['{', '}'])).filter_map(|entry| entry.split_once(':'));
    let mut above = "";
    entries.filter_map(move |(key, value)| {
        let (key, value) = (key.trim(), value.trim().trim_matches(['"', '\'']));
        if value.is_empty() {
            above = key;
        }
        (key == "path" && !value.is_empty() && above != "git")
            .then(|| Some((above.to_owned(), paths::join(home, value)?)))?
    })
}
