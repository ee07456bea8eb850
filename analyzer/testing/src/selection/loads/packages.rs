//! Go and Rust, where a package is compiled whole and its tests are run together.

use gb_graph::{FileId, Project, Resolution};
use gb_syntax::{Import, Language};
use gb_workspace::manifests::{self, fields};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::{Link, Loads, files_in};
use crate::{Suite, paths};

impl Loads {
    pub(super) fn add_go(&mut self, project: &Project, suite: &Suite) {
        let place = |file: FileId| (file, paths::parent(&project[file].path), project[file].is_test);
        let firsts = self.join(files_in(project, Language::Go).into_iter().map(place).collect());
        // A `replace` applies to the module's other dependencies too, whose imports are out of sight.
        for manifest in
            project.all_paths().into_iter().filter(|path| matches!(paths::name(path), "go.mod" | "go.work"))
        {
            let (home, text) =
                (paths::parent(manifest), project.tree.read_text(manifest).unwrap_or_default());
            let targets = text.lines().filter_map(|line| line.split_once("=>")?.1.split_whitespace().next());
            let replaced = Vec::from_iter(
                targets
                    .filter(|target| target.starts_with('.'))
                    .filter_map(|target| paths::join(home, target)),
            );
            let is_foreign = |(import, found): (&Import, &Resolution)| {
                *found == Resolution::External
                    && import.specifier.split('/').next().is_some_and(|host| host.contains('.'))
            };
            let mut sources = project.files.iter().filter(|file| file.language == Language::Go);
            if replaced.is_empty()
                || !sources.any(|file| file.facts.imports.iter().zip(&file.resolutions).any(is_foreign))
            {
                continue;
            }
            let tests = suite
                .tests
                .iter()
                .filter(|test| test.language == Language::Go && paths::below(home, &test.path).is_some());
            let tests = Vec::from_iter(tests.filter_map(|test| test.file));
            let is_replaced = |folder: &str| {
                replaced.iter().any(|module| module == folder || paths::below(module, folder).is_some())
            };
            for (_, &first) in firsts.iter().filter(|((folder, is_test), _)| !is_test && is_replaced(folder))
            {
                tests.iter().for_each(|&test| self.add(test, first, Link::DependsOnPackage));
            }
        }
    }

    pub(super) fn add_rust(&mut self, project: &Project) {
        let manifests = project.all_paths().into_iter().filter(|it| paths::name(it) == "Cargo.toml");
        let manifests: FxHashMap<&str, Value> = manifests
            .filter_map(|it| Some((paths::parent(it), manifests::toml(&project.tree.read_text(it)?).ok()?)))
            .collect();
        let place = |file: FileId| {
            let path = &project[file].path;
            let package = paths::above(path).find(|it| manifests.contains_key(it)).unwrap_or_default();
            let top = path[package.len()..].trim_start_matches('/').split('/').next();
            (file, package, matches!(top, Some("tests" | "examples" | "benches")))
        };
        let firsts = self.join(files_in(project, Language::Rust).into_iter().map(place).collect());
        // Linking a crate is enough to run its code, so the manifests count and not only the `use` lines.
        let named = |(folder, manifest): (&&str, &Value)| {
            Some((manifest["package"]["name"].as_str()?.to_owned(), *firsts.get(&(*folder, false))?))
        };
        let libraries: Vec<(String, FileId)> = manifests.iter().filter_map(named).collect();
        let shared = manifests.values().flat_map(|manifest| fields(&manifest["workspace"]["dependencies"]));
        let renames: FxHashMap<&str, &str> =
            shared.filter_map(|(key, it)| Some((&**key, it.get("package")?.as_str()?))).collect();
        for ((package, _), &first) in &firsts {
            let mut names = manifests.get(package).map(dependencies).unwrap_or_default();
            names.extend(Vec::from_iter(names.iter().filter_map(|it| renames.get(it).copied())));
            for (_, library) in libraries.iter().filter(|it| names.contains(&*it.0)) {
                self.add(first, *library, Link::DependsOnPackage);
            }
        }
    }

    /// Takes each file with its package and whether only tests see it. Returns one file for each such pair.
    fn join<'a>(&mut self, files: Vec<(FileId, &'a str, bool)>) -> FxHashMap<(&'a str, bool), FileId> {
        let mut firsts = FxHashMap::default();
        for &(file, package, is_test) in &files {
            let first = *firsts.entry((package, is_test)).or_insert(file);
            self.add(file, first, Link::SamePackage);
            self.add(first, file, Link::SamePackage);
        }
        for (test, package, _) in files.into_iter().filter(|it| it.2) {
            if let Some(&source) = firsts.get(&(package, false)) {
                self.add(test, source, Link::TestsPackage);
            }
        }
        firsts
    }
}

fn dependencies(manifest: &Value) -> FxHashSet<&str> {
    let holders = fields(&manifest["target"]).map(|(_, target)| target).chain([manifest]);
    let tables = holders.flat_map(fields).filter(|(key, _)| key.ends_with("dependencies"));
    tables
        .flat_map(|(_, table)| fields(table))
        .map(|(key, source)| source["package"].as_str().unwrap_or(key))
        .collect()
}
