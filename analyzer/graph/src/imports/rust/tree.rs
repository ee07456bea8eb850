//! The tree of Rust modules, from each crate's root down its `mod` lines.

use gb_syntax::{Import, ImportForm, Language};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cargo::CargoPackage;
use crate::imports::Sources;
use crate::{FileId, paths};

pub(super) type NodeId = usize;

/// A module: a file, or a `mod { }` block inside one.
#[derive(Default)]
pub(super) struct Node {
    pub file: FileId,
    /// The blocks from the file down to here: `a::b`.
    pub scope: String,
    pub parent: Option<NodeId>,
    pub root: NodeId,
    pub package: Option<usize>,
    /// Several where `cfg` picks one.
    pub children: FxHashMap<String, Vec<NodeId>>,
    pub items: FxHashSet<String>,
    /// The position of each `use` among the file's imports, by the name that it binds.
    pub named: FxHashMap<String, Vec<usize>>,
    pub globs: Vec<usize>,
    /// Where the files of its `mod` lines are.
    folder: String,
}

#[derive(Default)]
pub(super) struct ModuleTree {
    pub nodes: Vec<Node>,
    of_file: FxHashMap<FileId, NodeId>,
}

impl ModuleTree {
    pub fn new(sources: Sources, packages: &[CargoPackage]) -> Self {
        let mut tree = Self::default();
        let roots = |pick: fn(&CargoPackage) -> Vec<FileId>| {
            packages
                .iter()
                .enumerate()
                .flat_map(move |(index, it)| pick(it).into_iter().map(move |file| (file, index)))
        };
        let products = roots(|it| it.library.into_iter().collect())
            .chain(roots(|it| it.binaries.iter().map(|bin| bin.1).collect()));
        products.for_each(|(file, package)| tree.add_root(sources, file, Some(package)));
        roots(|it| it.helpers.clone())
            .for_each(|(file, package)| tree.add_root(sources, file, Some(package)));

        // What no `mod` line reaches: a macro declares it, or there is no manifest. Its path says where it goes.
        let mut rest: Vec<FileId> =
            sources.of(|language| language == Language::Rust).map(|(id, _)| id).collect();
        rest.sort_by_key(|&file| {
            let path = sources.path(file);
            (module_path(path).matches('/').count(), !matches!(paths::name(path), "lib.rs" | "main.rs"))
        });
        for file in rest {
            if !tree.of_file.contains_key(&file) {
                tree.adopt(sources, packages, file);
            }
        }
        tree
    }

    pub fn of_file(&self, file: FileId) -> NodeId {
        self.of_file[&file]
    }

    /// The module of a place in a file.
    pub fn at(&self, file: FileId, scope: &str) -> NodeId {
        scope.split("::").fold(self.of_file(file), |node, name| {
            let children = self.nodes[node].children.get(name).into_iter().flatten();
            children.copied().find(|&child| self.nodes[child].file == file).unwrap_or(node)
        })
    }

    /// Where the file of a `mod x;` line may be.
    pub fn places_of(&self, sources: Sources, file: FileId, import: &Import) -> Vec<String> {
        let folder = &self.nodes[self.at(file, &import.scope)].folder;
        let name = import.specifier.trim_start_matches("r#");
        let places = match &import.name {
            Some(path) if import.scope.is_empty() => {
                vec![paths::join(paths::parent(sources.path(file)), path)]
            }
            Some(path) => vec![paths::join(folder, path)],
            None => vec![
                paths::join(folder, &format!("{name}.rs")),
                paths::join(folder, &format!("{name}/mod.rs")),
            ],
        };
        places.into_iter().flatten().collect()
    }

    fn add_root(&mut self, sources: Sources, file: FileId, package: Option<usize>) {
        if !self.of_file.contains_key(&file) {
            let folder = paths::parent(sources.path(file)).to_owned();
            self.grow(sources, Node { file, root: self.nodes.len(), package, folder, ..Node::default() });
        }
    }

    fn adopt(&mut self, sources: Sources, packages: &[CargoPackage], file: FileId) {
        let path = sources.path(file);
        let (above, name) = (paths::parent(module_path(path)), paths::name(module_path(path)));
        let owners = [
            format!("{above}.rs"),
            paths::child(above, "mod.rs"),
            paths::child(above, "lib.rs"),
            paths::child(above, "main.rs"),
        ];
        let parent = owners.iter().find_map(|owner| self.of_file.get(&sources.at(owner)?)).copied();
        match parent.filter(|_| !matches!(paths::name(path), "lib.rs" | "main.rs")) {
            Some(parent) => {
                let node = self.child(parent, file, String::new(), module_path(path).to_owned());
                let child = self.grow(sources, node);
                self.nodes[parent].children.entry(name.into()).or_default().push(child);
            }
            None => {
                let package = paths::upwards(path)
                    .find_map(|it| packages.iter().position(|package| package.folder == it));
                self.add_root(sources, file, package);
            }
        }
    }

    fn child(&self, parent: NodeId, file: FileId, scope: String, folder: String) -> Node {
        let Node { root, package, .. } = self.nodes[parent];
        Node { file, scope, parent: Some(parent), root, package, folder, ..Node::default() }
    }

    /// Adds a file and every file that its `mod` lines reach.
    fn grow(&mut self, sources: Sources, first: Node) -> NodeId {
        let top = self.add_file(sources, first);
        let mut pending = vec![self.nodes[top].file];
        while let Some(file) = pending.pop() {
            for import in
                sources[file].facts.imports.iter().filter(|import| import.form == ImportForm::Module)
            {
                let Some(target) = self.places_of(sources, file, import).iter().find_map(|it| sources.at(it))
                else {
                    continue;
                };
                if sources[target].language != Language::Rust {
                    continue;
                }
                let parent = self.at(file, &import.scope);
                let child = self.of_file.get(&target).copied().unwrap_or_else(|| {
                    let path = sources.path(target);
                    let folder = if import.name.is_some() { paths::parent(path) } else { module_path(path) };
                    pending.push(target);
                    self.add_file(sources, self.child(parent, target, String::new(), folder.to_owned()))
                });
                self.nodes[parent].children.entry(import.specifier.clone()).or_default().push(child);
            }
        }
        top
    }

    fn add_file(&mut self, sources: Sources, node: Node) -> NodeId {
        let (file, id) = (node.file, self.nodes.len());
        self.of_file.insert(file, id);
        self.nodes.push(node);
        let facts = &sources[file].facts;
        for name in &facts.declares {
            let (scope, item) = name.rsplit_once("::").unwrap_or(("", name));
            let node = self.block(id, scope);
            self.nodes[node].items.extend((!item.is_empty()).then(|| item.to_owned()));
        }
        for (position, import) in facts.imports.iter().enumerate() {
            let node = self.block(id, &import.scope);
            let last = import.specifier.trim_end_matches("::self").rsplit("::").next().unwrap_or_default();
            match import.form {
                ImportForm::Module => {}
                ImportForm::Wildcard => self.nodes[node].globs.push(position),
                _ => self.nodes[node]
                    .named
                    .entry(import.alias.as_deref().unwrap_or(last).into())
                    .or_default()
                    .push(position),
            }
        }
        id
    }

    /// The node of a `mod { }` block, made if need be.
    fn block(&mut self, file_node: NodeId, scope: &str) -> NodeId {
        scope.split("::").filter(|name| !name.is_empty()).fold(file_node, |parent, name| {
            if let Some(&known) = self.nodes[parent].children.get(name).and_then(|it| it.first()) {
                return known;
            }
            let Node { file, ref scope, ref folder, .. } = self.nodes[parent];
            let scope = if scope.is_empty() { name.to_owned() } else { format!("{scope}::{name}") };
            self.nodes.push(self.child(parent, file, scope, paths::child(folder, name)));
            let child = self.nodes.len() - 1;
            self.nodes[parent].children.insert(name.into(), vec![child]);
            child
        })
    }
}

/// `a/b` for both `a/b.rs` and `a/b/mod.rs`.
fn module_path(path: &str) -> &str {
    if paths::name(path) == "mod.rs" { paths::parent(path) } else { paths::without_extension(path) }
}
