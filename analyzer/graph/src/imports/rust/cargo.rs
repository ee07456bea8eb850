//! Cargo's packages: the root file of each of their crates, and the names by which they reach each other.

use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::imports::{Layout, Sources};
use crate::{FileId, paths};
use gb_workspace::manifests::{self, fields, items};

/// Each kind of target that is found without being listed, and its folder.
const TARGETS: [(&str, &str); 4] =
    [("bin", "src/bin"), ("test", "tests"), ("example", "examples"), ("bench", "benches")];

#[derive(Default)]
pub(super) struct CargoPackage {
    pub folder: String,
    pub library: Option<FileId>,
    /// The programs, by name.
    pub binaries: Vec<(String, FileId)>,
    /// Tests, examples, benchmarks and the build script.
    pub helpers: Vec<FileId>,
    /// By the name that the code uses.
    pub dependencies: FxHashMap<String, Dependency>,
    pub is_2015: bool,
    library_name: String,
}

#[derive(Clone, Copy)]
pub(super) struct Dependency {
    pub package: usize,
    /// Cargo allows a cycle through these.
    pub is_for_tests: bool,
}

pub(super) fn packages(sources: Sources, layout: &mut Layout) -> Vec<CargoPackage> {
    let manifests: Vec<(&str, Value)> = sources
        .tree
        .named("Cargo.toml")
        .map(|path| {
            (paths::parent(path), layout.read(sources.tree, path, manifests::toml).unwrap_or_default())
        })
        .collect();
    // A broken manifest still marks a package, with Cargo's usual layout.
    let is_package = |(_, manifest): &&(&str, Value)| manifest.is_null() || manifest["package"].is_object();
    let listed: Vec<&(&str, Value)> = manifests.iter().filter(is_package).collect();
    let mut packages: Vec<CargoPackage> =
        listed.iter().map(|(folder, manifest)| package(sources, folder, manifest)).collect();
    let by_folder: FxHashMap<&str, usize> = listed.iter().map(|(folder, _)| *folder).zip(0..).collect();
    for (index, (folder, manifest)) in listed.into_iter().enumerate() {
        let workspace = paths::upwards(folder).find_map(|above| {
            manifests.iter().find(|(home, it)| *home == above && it["workspace"].is_object())
        });
        let own = Dependency { package: index, is_for_tests: false };
        let mut dependencies = FxHashMap::from_iter([(packages[index].library_name.clone(), own)]);
        for (key, entry, is_for_tests) in dependency_entries(manifest) {
            let (home, entry) = match workspace {
                Some((home, root)) if entry["workspace"] == true => {
                    (*home, &root["workspace"]["dependencies"][key])
                }
                _ => (*folder, entry),
            };
            let patched = || {
                let (home, root) = workspace.map_or((*folder, manifest), |(home, root)| (*home, root));
                let name = entry["package"].as_str().unwrap_or(key);
                fields(&root["patch"])
                    .find_map(|(_, patches)| paths::join(home, patches[name]["path"].as_str()?))
            };
            let target = entry["path"].as_str().and_then(|path| paths::join(home, path)).or_else(patched);
            let Some(&package) = target.and_then(|target| by_folder.get(target.as_str())) else { continue };
            let name = if entry["package"].is_string() {
                key.replace('-', "_")
            } else {
                packages[package].library_name.clone()
            };
            dependencies.entry(name).or_insert(Dependency { package, is_for_tests });
        }
        packages[index].dependencies = dependencies;
    }
    packages
}

/// Those for tests come last, so that a crate listed twice counts as a real dependency.
fn dependency_entries(manifest: &Value) -> impl Iterator<Item = (&String, &Value, bool)> {
    ["dependencies", "build-dependencies", "dev-dependencies"].into_iter().flat_map(move |table| {
        let holders = [manifest].into_iter().chain(fields(&manifest["target"]).map(|(_, target)| target));
        holders
            .flat_map(move |it| fields(&it[table]))
            .map(move |(key, entry)| (key, entry, table.starts_with("dev")))
    })
}

fn package(sources: Sources, folder: &str, manifest: &Value) -> CargoPackage {
    let file = |path: &str| sources.at(&paths::join(folder, path)?);
    let name = manifest["package"]["name"].as_str().unwrap_or(paths::name(folder));
    let edition = &manifest["package"]["edition"];
    let mut package = CargoPackage {
        folder: folder.into(),
        library: file(manifest["lib"]["path"].as_str().unwrap_or("src/lib.rs")),
        library_name: manifest["lib"]["name"].as_str().unwrap_or(name).replace('-', "_"),
        helpers: file(manifest["package"]["build"].as_str().unwrap_or("build.rs")).into_iter().collect(),
        is_2015: !manifest.is_null() && (edition.is_null() || edition == "2015"),
        ..CargoPackage::default()
    };
    for (kind, usual_folder) in TARGETS {
        let listed =
            items(&manifest[kind]).filter_map(|it| Some((it["name"].as_str()?, file(it["path"].as_str()?)?)));
        let usual_folder = paths::child(folder, usual_folder);
        let found = sources.tree.inside(&usual_folder).iter().filter_map(|entry| {
            let inside = paths::below(&usual_folder, &entry.path)?;
            let name = inside
                .strip_suffix("/main.rs")
                .or(inside.strip_suffix(".rs"))
                .filter(|it| !it.contains('/'))?;
            Some((name, sources.at(&entry.path)?))
        });
        let targets = listed.chain(found);
        if kind == "bin" {
            let main = file("src/main.rs").map(|main| (name, main));
            package.binaries.extend(targets.chain(main).map(|(name, file)| (name.to_owned(), file)));
        } else {
            package.helpers.extend(targets.map(|(_, file)| file));
        }
    }
    package
}
