//! Go: an import path names a folder, through `go.mod`, its `replace` lines and `go.work`.

use std::collections::BTreeMap;

use gb_syntax::{Import, Language};
use rustc_hash::{FxHashMap, FxHashSet};

use super::declarations::{Declarations, head};
use super::{ImportResolver, Layout, Resolution, Sources, Uses};
use crate::{FileId, PackageId, paths};

pub(super) struct Go {
    /// By the folder of each module, the import paths that it finds in the tree, longest first.
    modules: FxHashMap<String, Vec<Mount>>,
    /// The package that an import of each folder gets.
    importable: FxHashMap<String, PackageId>,
    declarations: FxHashMap<PackageId, Declarations>,
}

#[derive(Clone)]
struct Mount {
    import_path: String,
    folder: String,
}

impl Go {
    pub fn new(sources: Sources, layout: &mut Layout) -> Self {
        let mut members: BTreeMap<(&str, &str), Vec<FileId>> = BTreeMap::new();
        for (id, file) in sources.of(|language| language == Language::Go) {
            members.entry((paths::parent(&file.tree_path), &file.facts.package)).or_default().push(id);
        }
        let mut go = Self {
            modules: modules(sources, layout),
            importable: FxHashMap::default(),
            declarations: FxHashMap::default(),
        };
        let mut best = FxHashMap::default();
        for ((folder, name), files) in members {
            let mut declarations = Declarations::default();
            for &file in &files {
                sources[file].facts.declares.iter().for_each(|name| declarations.add(name, file));
            }
            // A folder may also hold its external tests, and scripts that a build tag leaves out.
            let rank = (name != "main", files.iter().filter(|&&file| !sources[file].is_test).count());
            let package = layout.add_package(name, files);
            go.declarations.insert(package, declarations);
            if rank.1 > 0 && best.get(folder).is_none_or(|known| rank > *known) {
                best.insert(folder, rank);
                go.importable.insert(folder.to_owned(), package);
            }
        }
        if go.modules.is_empty() {
            go.modules.insert(String::new(), go.mounts_without_a_manifest(sources));
        }
        go
    }

    /// `GOPATH`'s `src`, and the one import path under which the tree evidently imports itself.
    fn mounts_without_a_manifest(&self, sources: Sources) -> Vec<Mount> {
        let root = sources.tree.root_folder();
        let mut evidence: BTreeMap<&str, FxHashSet<&str>> = BTreeMap::new();
        for import in
            sources.of(|language| language == Language::Go).flat_map(|(_, file)| &file.facts.imports)
        {
            let mut splits = import.specifier.match_indices('/').map(|(at, _)| import.specifier.split_at(at));
            if let Some((prefix, rest)) =
                splits.find(|(_, rest)| self.importable.contains_key(&paths::child(root, &rest[1..])))
            {
                evidence.entry(prefix).or_default().insert(rest);
            }
        }
        let own_name = sources.tree.root().file_name().and_then(|name| name.to_str());
        evidence.retain(|prefix, folders| {
            Some(paths::name(prefix)) == own_name || folders.len() > 1 && prefix.contains('.')
        });
        let own = evidence.into_iter().max_by_key(|(_, folders)| folders.len());
        let own = own.map(|(prefix, _)| Mount { import_path: prefix.into(), folder: root.into() });
        own.into_iter()
            .chain([Mount { import_path: String::new(), folder: paths::child(root, "src") }])
            .collect()
    }

    fn declaring(&self, uses: &Uses, package: PackageId, name: &str) -> Vec<FileId> {
        let is_visible = |file: &FileId| uses.sources[uses.from].is_test || !uses.sources[*file].is_test;
        self.declarations[&package].of(name).iter().copied().filter(is_visible).collect()
    }
}

impl ImportResolver for Go {
    fn resolve(&self, sources: Sources, importer: FileId, import: &Import) -> Resolution {
        let folder = paths::parent(sources.path(importer));
        let mounts =
            paths::upwards(folder).find_map(|home| self.modules.get(home)).map_or(&[][..], Vec::as_slice);
        let target = match mounts
            .iter()
            .find_map(|it| Some((it, paths::below(&it.import_path, &import.specifier)?)))
        {
            _ if import.specifier.starts_with('.') => paths::join(folder, &import.specifier),
            Some((mount, rest)) if mount.import_path.is_empty() => {
                paths::join(&mount.folder, rest).filter(|it| self.importable.contains_key(it))
            }
            Some((mount, rest)) => paths::join(&mount.folder, rest),
            None => None,
        };
        let Some(target) = target else { return Resolution::External };
        let own_home = paths::upwards(folder).find(|home| self.modules.contains_key(*home));
        let target_home = paths::upwards(&target).find(|home| self.modules.contains_key(*home));
        // A module nested in this one is another module, and is downloaded unless something mounts it.
        if target_home != own_home && !mounts.iter().any(|mount| Some(mount.folder.as_str()) == target_home) {
            return Resolution::External;
        }
        match self.importable.get(&target) {
            Some(&package) => Resolution::Package(package),
            None if sources.is_outside(&target) || sources.tree.has_folder(&target) => Resolution::Unread,
            None => Resolution::Missing(None),
        }
    }

    fn add_uses(&self, uses: &mut Uses) {
        let file = &uses.sources.files[uses.from.index()];
        let mut imported: Vec<(&str, usize, PackageId)> = Vec::new();
        for (position, (import, resolution)) in file.facts.imports.iter().zip(uses.resolutions).enumerate() {
            if let Resolution::Package(package) = *resolution {
                imported.push((
                    import.alias.as_deref().unwrap_or(&uses.packages[package.index()].name),
                    position,
                    package,
                ));
            }
        }
        for mention in &file.facts.mentions {
            let first = head(&mention.path);
            let second = mention.path.split('.').nth(1).unwrap_or_default();
            for &(local, position, package) in &imported {
                let name = if local == "." {
                    first
                } else if local == first {
                    second
                } else {
                    continue;
                };
                self.declaring(uses, package, name).into_iter().for_each(|to| uses.through(position, to));
            }
            if let Some(own) = file.package.filter(|_| !file.facts.declares.iter().any(|name| name == first))
            {
                self.declaring(uses, own, first)
                    .into_iter()
                    .for_each(|to| uses.implicit(to, mention.line, true));
            }
        }
        // A blank import is there for what every file of the package does when it loads.
        for &(_, position, package) in imported.iter().filter(|(local, ..)| *local == "_") {
            let files = uses.packages[package.index()].files.iter().filter(|&&it| !uses.sources[it].is_test);
            files.copied().collect::<Vec<_>>().into_iter().for_each(|to| uses.through(position, to));
        }
    }

    fn cycle_unit(&self, sources: Sources, file: FileId) -> Option<(&'static str, String)> {
        let folder = paths::parent(&sources[file].path);
        // A `main` beside a library is a script that a build tag keeps apart.
        let is_importable =
            self.importable.get(paths::parent(sources.path(file))).copied() == sources[file].package;
        is_importable.then(|| ("package", folder.to_owned()))
    }
}

fn modules(sources: Sources, layout: &mut Layout) -> FxHashMap<String, Vec<Mount>> {
    let tree = sources.tree;
    let mut modules: FxHashMap<String, Vec<Mount>> = FxHashMap::default();
    let mut own: FxHashMap<&str, Mount> = FxHashMap::default();
    for path in tree.named("go.mod") {
        let (folder, text) = (paths::parent(path), layout.text(tree, path).unwrap_or_default());
        let Some(name) = directives(&text, "module").first().and_then(|words| words.first().copied()) else {
            layout.report(tree, path, "it has no `module` line");
            continue;
        };
        let mount = Mount { import_path: name.into(), folder: folder.into() };
        modules.insert(folder.into(), replacements(&text, folder).chain([mount.clone()]).collect());
        own.insert(folder, mount);
    }
    for path in tree.named("go.work") {
        let (folder, text) = (paths::parent(path), layout.text(tree, path).unwrap_or_default());
        let used =
            directives(&text, "use").into_iter().filter_map(|words| paths::join(folder, words.first()?));
        let members: Vec<Mount> = used.filter_map(|member| own.get(member.as_str()).cloned()).collect();
        for member in &members {
            let mounts = modules.entry(member.folder.clone()).or_default();
            mounts.splice(..0, members.iter().cloned().chain(replacements(&text, folder)));
        }
    }
    for mounts in modules.values_mut() {
        mounts.sort_by_key(|mount| std::cmp::Reverse(mount.import_path.len()));
    }
    modules
}

/// The `replace` lines that point at a folder.
fn replacements(text: &str, folder: &str) -> impl Iterator<Item = Mount> {
    directives(text, "replace").into_iter().filter_map(move |words| {
        let target =
            words.iter().skip_while(|word| **word != "=>").nth(1).filter(|it| it.starts_with('.'))?;
        Some(Mount { import_path: words[0].into(), folder: paths::join(folder, target)? })
    })
}

/// The words of each line of a directive, whether it stands alone or in a block.
fn directives<'a>(text: &'a str, name: &str) -> Vec<Vec<&'a str>> {
    let (mut found, mut block) = (Vec::new(), None);
    for line in text.lines().map(|line| line.split("//").next().unwrap_or(line).trim()) {
        let words = |text: &'a str| {
            text.split_whitespace().map(|word| word.trim_matches(['"', '`'])).collect::<Vec<_>>()
        };
        match (block, line.strip_suffix('(')) {
            (Some(_), _) if line == ")" => block = None,
            (Some(open), _) => found.extend((open == name && !line.is_empty()).then(|| words(line))),
            (None, Some(opening)) => block = Some(opening.trim()),
            (None, None) => found.extend(
                words(line).split_first().filter(|(first, _)| **first == name).map(|(_, rest)| rest.to_vec()),
            ),
        }
    }
    found
}
