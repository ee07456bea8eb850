//! Swift: the files of one target see each other, and `import` names another target.

use std::collections::BTreeMap;

use gb_syntax::{Import, Language};
use rustc_hash::FxHashMap;

use super::declarations::{Declarations, head};
use super::manifests::quoted;
use super::{ImportResolver, Layout, Resolution, Sources, Uses};
use crate::{FileId, PackageId, Tree, paths};

const TARGET_KINDS: [&str; 5] = [".target(", ".executableTarget(", ".testTarget(", ".macro(", ".plugin("];
const USUAL_FOLDERS: [&str; 6] = ["Sources", "Source", "src", "srcs", "Tests", "Plugins"];

pub(super) struct Swift {
    /// The targets of each name, with their folders.
    targets: FxHashMap<String, Vec<(String, PackageId)>>,
    declarations: FxHashMap<PackageId, Declarations>,
    folders: FxHashMap<PackageId, String>,
}

impl Swift {
    pub fn new(sources: Sources, layout: &mut Layout) -> Self {
        let declared = declared_targets(sources.tree, layout);
        let projects = sources
            .tree
            .entries()
            .iter()
            .filter_map(|entry| entry.path.strip_suffix(".xcodeproj/project.pbxproj"));
        let projects: Vec<&str> = projects.map(paths::parent).collect();
        let mut members: BTreeMap<(&str, &str), Vec<FileId>> = BTreeMap::new();
        for (id, file) in sources.of(|language| language == Language::Swift) {
            let path = file.tree_path.as_str();
            let above = || paths::upwards(paths::parent(path));
            let is_usual = |folder: &&str| {
                let home = paths::parent(folder);
                !folder.is_empty()
                    && (projects.contains(&home)
                        || declared.is_empty() && matches!(paths::name(home), "Sources" | "Tests"))
            };
            let target = match above().find_map(|folder| declared.get_key_value(folder)) {
                _ if paths::name(path).starts_with("Package")
                    && sources.tree.has_file(&paths::child(paths::parent(path), "Package.swift")) =>
                {
                    (path, "")
                }
                Some((folder, name)) => (folder.as_str(), name.as_str()),
                None => above().find(is_usual).map_or(("", ""), |folder| (folder, paths::name(folder))),
            };
            members.entry(target).or_default().push(id);
        }
        let mut swift = Self {
            targets: FxHashMap::default(),
            declarations: FxHashMap::default(),
            folders: FxHashMap::default(),
        };
        for ((folder, name), files) in members {
            let mut declarations = Declarations::default();
            for &file in &files {
                sources[file].facts.declares.iter().for_each(|name| declarations.add(name, file));
            }
            let package = layout.add_package(name, files);
            swift.declarations.insert(package, declarations);
            swift.folders.insert(package, folder.into());
            swift.targets.entry(name.replace(['-', ' '], "_")).or_default().push((folder.into(), package));
        }
        swift
    }
}

impl ImportResolver for Swift {
    fn resolve(&self, sources: Sources, importer: FileId, import: &Import) -> Resolution {
        let targets = self.targets.get(head(&import.specifier)).into_iter().flatten();
        let others = targets.filter(|(_, package)| Some(*package) != sources[importer].package);
        let closest = others.max_by_key(|(folder, _)| paths::shared_folders(sources.path(importer), folder));
        closest.map_or(Resolution::External, |(_, package)| Resolution::Package(*package))
    }

    fn add_uses(&self, uses: &mut Uses) {
        let file = &uses.sources.files[uses.from.index()];
        for mention in &file.facts.mentions {
            let own =
                file.package.map_or(&[][..], |package| self.declarations[&package].of(head(&mention.path)));
            if !own.is_empty() {
                own.iter()
                    .filter(|_| !own.contains(&uses.from))
                    .collect::<Vec<_>>()
                    .into_iter()
                    .for_each(|&to| uses.implicit(to, mention.line, true));
                continue;
            }
            for (position, resolution) in uses.resolutions.iter().enumerate() {
                let Resolution::Package(package) = resolution else { continue };
                let prefix = format!("{}.", head(&file.facts.imports[position].specifier));
                let name = head(mention.path.strip_prefix(&prefix).unwrap_or(&mention.path));
                self.declarations[package].of(name).iter().for_each(|&to| uses.through(position, to));
            }
        }
    }

    fn cycle_unit(&self, sources: Sources, file: FileId) -> Option<(&'static str, String)> {
        Some(("target", self.folders[&sources[file].package?].clone()))
    }
}

/// From each target's folder to its name.
fn declared_targets(tree: &Tree, layout: &mut Layout) -> FxHashMap<String, String> {
    let mut targets = FxHashMap::default();
    for path in tree.named("Package.swift") {
        let text = layout.text(tree, path).unwrap_or_default();
        let code: String =
            text.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join(" ");
        if !code.contains("Package(") {
            layout.report(tree, path, "it defines no `Package`");
        }
        let home = paths::parent(path);
        for (at, kind) in TARGET_KINDS.iter().flat_map(|kind| code.match_indices(kind)) {
            let arguments = own_arguments(&code[at + kind.len()..]);
            let value = |label: &str| quoted(arguments.split_once(label)?.1).next();
            let Some(name) = value("name:") else { continue };
            let usual = USUAL_FOLDERS.iter().map(|folder| paths::child(home, &paths::child(folder, name)));
            match value("path:").and_then(|folder| paths::join(home, folder)) {
                Some(folder) => drop(targets.insert(folder, name.to_owned())),
                None => targets
                    .extend(usual.filter(|it| tree.has_folder(it)).map(|folder| (folder, name.to_owned()))),
            }
        }
    }
    targets
}

/// The text up to a call's closing bracket, less what nested brackets hold.
fn own_arguments(text: &str) -> String {
    let mut depth = 0;
    let kept = text.chars().map_while(|character| {
        depth += i32::from("([".contains(character)) - i32::from(")]".contains(character));
        (depth >= 0).then_some((depth == 0).then_some(character))
    });
    kept.flatten().collect()
}
