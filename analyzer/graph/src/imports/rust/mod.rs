//! Rust: a path is followed through modules, `use` lines and globs to the file that defines its item.

mod cargo;
mod tree;

use gb_syntax::{Import, ImportForm};

use self::cargo::CargoPackage;
use self::tree::{ModuleTree, NodeId};
use super::{ImportResolver, Layout, Resolution, Sources, Uses};
use crate::FileId;

/// A glob may name a module that another glob brings in, so they are resolved in rounds.
const GLOB_ROUNDS: usize = 3;
/// Re-exports are followed this far.
const MAX_DEPTH: usize = 64;

pub(super) struct Rust {
    packages: Vec<CargoPackage>,
    tree: ModuleTree,
    /// For each module, those whose names it takes over, and whether it passes them on.
    globs: Vec<Vec<(NodeId, bool)>>,
}

#[derive(Clone, Copy)]
enum Target<'a> {
    Module(NodeId),
    /// Defined in a module, or last seen there on its way from another crate.
    Item(NodeId, &'a str),
}

/// One path being followed.
struct Search<'a> {
    rust: &'a Rust,
    sources: Sources<'a>,
    /// Each name is looked up in a module once, which ends loops of re-exports.
    asked: Vec<(NodeId, &'a str, bool)>,
    depth: usize,
}

impl Rust {
    pub fn new(sources: Sources, layout: &mut Layout) -> Self {
        let packages = cargo::packages(sources, layout);
        for (name, file) in packages.iter().flat_map(|package| &package.binaries) {
            layout.programs.entry(name.clone()).or_default().push(*file);
        }
        let tree = ModuleTree::new(sources, &packages);
        let mut rust = Self { globs: vec![Vec::new(); tree.nodes.len()], packages, tree };
        for _ in 0..GLOB_ROUNDS {
            let of_node = |(id, node): (NodeId, &tree::Node)| {
                let imports = node.globs.iter().map(|&position| &sources[node.file].facts.imports[position]);
                let modules = imports.filter_map(|import| {
                    match rust.search(sources).path(id, &import.specifier, true, true)? {
                        Target::Module(module) => Some((module, import.exported)),
                        Target::Item(..) => None,
                    }
                });
                modules.collect()
            };
            let globs: Vec<_> = rust.tree.nodes.iter().enumerate().map(of_node).collect();
            if std::mem::replace(&mut rust.globs, globs) == rust.globs {
                break;
            }
        }
        rust
    }

    fn search<'a>(&'a self, sources: Sources<'a>) -> Search<'a> {
        Search { rust: self, sources, asked: Vec::new(), depth: 0 }
    }

    fn file_of(&self, target: Target) -> FileId {
        let (Target::Module(node) | Target::Item(node, _)) = target;
        self.tree.nodes[node].file
    }

    fn package_of(&self, file: FileId) -> Option<usize> {
        self.tree.nodes[self.tree.of_file(file)].package
    }
}

impl<'a> Search<'a> {
    fn path(&mut self, from: NodeId, path: &'a str, in_use: bool, wants_module: bool) -> Option<Target<'a>> {
        let nodes = &self.rust.tree.nodes;
        let mut names =
            path.trim_end_matches("::self").split("::").filter(|name| !name.is_empty()).peekable();
        let first = names.next()?;
        let is_module = names.peek().is_some() || wants_module;
        let is_2015 = nodes[from].package.is_some_and(|package| self.rust.packages[package].is_2015);
        let root = nodes[from].root;
        let mut target = match first {
            "crate" | "$crate" => Target::Module(root),
            "self" => Target::Module(from),
            "super" => Target::Module(nodes[from].parent?),
            _ if is_2015 && (in_use || path.starts_with("::")) => {
                self.other_crate(from, first).or_else(|| self.name(root, first, is_module, from))?
            }
            _ if path.starts_with("::") => self.other_crate(from, first)?,
            _ => match self.name(from, first, is_module, from) {
                // `use serde;` binds the name of the crate, and is no item of this module.
                Some(Target::Item(node, name)) if !nodes[node].items.contains(name) => {
                    self.other_crate(from, first).or((node != from).then_some(Target::Item(node, name)))?
                }
                Some(found) => found,
                None => self.other_crate(from, first).filter(|_| is_module || in_use)?,
            },
        };
        while let (Target::Module(module), Some(name)) = (target, names.next()) {
            let is_module = names.peek().is_some() || wants_module;
            target = match name {
                "super" => Target::Module(nodes[module].parent?),
                // A macro may define what no line of the module does.
                _ => self.name(module, name, is_module, from).unwrap_or(Target::Item(module, name)),
            };
        }
        Some(target)
    }

    fn other_crate(&self, from: NodeId, name: &str) -> Option<Target<'a>> {
        let Rust { packages, tree, .. } = self.rust;
        let dependency = packages[tree.nodes[from].package?].dependencies.get(name)?;
        Some(Target::Module(tree.of_file(packages[dependency.package].library?)))
    }

    /// A module and a function may share a name, and `wants_module` says which is meant.
    fn name(
        &mut self,
        module: NodeId,
        name: &'a str,
        wants_module: bool,
        user: NodeId,
    ) -> Option<Target<'a>> {
        if self.depth > MAX_DEPTH || self.asked.contains(&(module, name, wants_module)) {
            return None;
        }
        let node = &self.rust.tree.nodes[module];
        let child = node.children.get(name).and_then(|it| it.first()).map(|&child| Target::Module(child));
        if wants_module && child.is_some() {
            return child;
        }
        if node.items.contains(name) && child.is_none() {
            return Some(Target::Item(module, name));
        }
        let mark = self.asked.len();
        self.asked.push((module, name, wants_module));
        self.depth += 1;
        let found = self.imported(module, name, wants_module, user, child);
        self.depth -= 1;
        if found.is_some() {
            self.asked.truncate(mark);
        }
        found
    }

    fn imported(
        &mut self,
        module: NodeId,
        name: &'a str,
        wants_module: bool,
        user: NodeId,
        child: Option<Target<'a>>,
    ) -> Option<Target<'a>> {
        let nodes = &self.rust.tree.nodes;
        let sees_private =
            std::iter::successors(Some(user), |&node| nodes[node].parent).any(|node| node == module);
        let imports = &self.sources.files[nodes[module].file.index()].facts.imports;
        let named = nodes[module].named.get(name).into_iter().flatten().map(|&position| &imports[position]);
        let mut is_foreign = false;
        for import in named.filter(|import| import.exported || sees_private) {
            match self.path(module, &import.specifier, true, wants_module) {
                Some(found) => return Some(found),
                None => is_foreign = true,
            }
        }
        if child.is_some() || is_foreign {
            return child.or(Some(Target::Item(module, name)));
        }
        let mut globs =
            self.rust.globs[module].iter().filter(|(_, is_exported)| *is_exported || sees_private);
        globs.find_map(|&(other, _)| self.name(other, name, wants_module, module))
    }
}

impl ImportResolver for Rust {
    fn resolve(&self, sources: Sources, importer: FileId, import: &Import) -> Resolution {
        if import.form == ImportForm::Module {
            let places = self.tree.places_of(sources, importer, import);
            let is_unknown = places.iter().all(|place| sources.is_outside(place));
            let absent = if is_unknown { Resolution::Unread } else { Resolution::Missing(None) };
            return places.iter().find_map(|place| sources.find(place)).unwrap_or(absent);
        }
        let from = self.tree.at(importer, &import.scope);
        let (node, name) = match self.search(sources).path(
            from,
            &import.specifier,
            true,
            import.form == ImportForm::Wildcard,
        ) {
            None => return Resolution::External,
            Some(Target::Module(node)) => (&self.tree.nodes[node], ""),
            Some(Target::Item(node, name)) => (&self.tree.nodes[node], name),
        };
        let inside: Vec<&str> =
            node.scope.split("::").chain([name]).filter(|part| !part.is_empty()).collect();
        if inside.is_empty() {
            Resolution::File(node.file)
        } else {
            Resolution::Member { file: node.file, name: inside.join(".") }
        }
    }

    fn add_uses(&self, uses: &mut Uses) {
        let sources = uses.sources;
        for mention in &sources.files[uses.from.index()].facts.mentions {
            let from = self.tree.at(uses.from, &mention.scope);
            // A lone name that is a module is a variable or a macro of the same name.
            if let Some(target @ Target::Item(..)) =
                self.search(sources).path(from, &mention.path, false, false)
            {
                uses.implicit(self.file_of(target), mention.line, true);
            }
        }
    }

    fn may_close_cycles(&self, from: FileId, to: FileId) -> bool {
        let Some((from, to)) = self.package_of(from).zip(self.package_of(to)) else { return true };
        self.packages[from].dependencies.values().any(|it| it.package == to && to != from && !it.is_for_tests)
    }

    fn cycle_unit(&self, sources: Sources, file: FileId) -> Option<(&'static str, String)> {
        let node = &self.tree.nodes[self.tree.of_file(file)];
        let name = match node.package {
            Some(package) => &self.packages[package].folder,
            None => crate::paths::parent(sources.path(self.tree.nodes[node.root].file)),
        };
        Some(("crate", sources.tree.shown(name)))
    }
}
