//! Dart: relative URIs, and `package:` ones through the tree's `pubspec.yaml` files.

use gb_syntax::{Import, ImportForm, Language};
use rustc_hash::FxHashMap;

use super::{ImportResolver, Layout, Resolution, Sources};
use crate::{FileId, paths};
use gb_workspace::manifests::{self, fields, items};
use serde_json::Value;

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
            let Some(pubspec) = layout.read(tree, path, manifests::yaml) else { continue };
            let home = paths::parent(path);
            let Some(name) = pubspec["name"].as_str() else {
                layout.report(tree, path, "it has no `name`");
                continue;
            };
            let overrides = tree.text(&paths::child(home, "pubspec_overrides.yaml")).unwrap_or_default();
            let overrides = manifests::yaml(&overrides).unwrap_or_default();
            let mut packages: FxHashMap<_, _> =
                path_dependencies(&pubspec, home).chain(path_dependencies(&overrides, home)).collect();
            packages.insert(name.into(), home.into());
            visible.insert(home.into(), packages);
            if has_melos
                || pubspec["resolution"] == "workspace"
                || items(&pubspec["workspace"]).next().is_some()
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

/// Each package that is taken from a folder, with that folder.
fn path_dependencies(pubspec: &Value, home: &str) -> impl Iterator<Item = (String, String)> {
    let lists = ["dependencies", "dev_dependencies", "dependency_overrides"].into_iter();
    let all = lists.flat_map(|list| fields(&pubspec[list]));
    all.filter_map(|(name, source)| Some((name.clone(), paths::join(home, source["path"].as_str()?)?)))
}
