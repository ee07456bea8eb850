//! The symbols of a project, and the calls between them.

mod broken;
mod links;
mod names;
mod outside;
mod search;
mod site_filter;

use std::sync::OnceLock;

use gb_syntax::Span;
use gb_syntax::details::{Declaration, Decorator};
use gb_syntax::symbols::{Def, DefId, DefKind, Flags, Label, Name};
use serde::Serialize;

pub use broken::BrokenImport;
pub use links::{Call, Census, Counts};
pub(crate) use names::{dotted, ends_in};

use crate::frameworks::Route;
pub use crate::resolve::{Doubt, Reach, Unresolved};
use crate::resolve::{Index, Ref};
use crate::{FileId, Project};

/// Cheap to make: calls are resolved when they are asked for. The project must have been loaded
/// with its symbols.
pub struct SymbolGraph<'a> {
    pub(crate) index: Index<'a>,
    pub(crate) routes: OnceLock<Vec<Route>>,
    pub(crate) framework_calls: OnceLock<Vec<Call>>,
}

/// Overloads, and other definitions of one name in one file, are one symbol.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SymbolId {
    pub file: FileId,
    def: DefId,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum SymbolKind {
    Module,
    Class,
    Function,
    Method,
}

impl SymbolId {
    /// The symbol that stands for a file's top-level code.
    pub fn module(file: FileId) -> Self {
        Self { file, def: DefId::FILE }
    }
}

impl From<Ref> for SymbolId {
    fn from(at: Ref) -> Self {
        Self { file: at.file, def: at.def }
    }
}

impl From<SymbolId> for Ref {
    fn from(id: SymbolId) -> Self {
        Self { file: id.file, def: id.def }
    }
}

impl<'a> SymbolGraph<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { index: Index::new(project), routes: OnceLock::new(), framework_calls: OnceLock::new() }
    }

    /// Enough to list and name symbols, and not to resolve anything.
    pub fn unlinked(project: &'a Project) -> Self {
        Self { index: Index::unlinked(project), routes: OnceLock::new(), framework_calls: OnceLock::new() }
    }

    /// Finds symbols by name or place, then links only the languages that they are written in.
    pub fn around(
        project: &'a mut Project,
        find: impl FnOnce(&SymbolGraph) -> Vec<SymbolId>,
    ) -> (Self, Vec<SymbolId>) {
        let found = find(&SymbolGraph::unlinked(project));
        project.focus_on(&Vec::from_iter(found.iter().map(|it| it.file)));
        (Self::new(project), found)
    }

    pub fn project(&self) -> &'a Project {
        self.index.project
    }

    /// By file, and then in source order.
    pub fn symbols(&self) -> impl Iterator<Item = SymbolId> {
        self.project().file_ids().flat_map(|file| self.symbols_in(file))
    }

    pub fn symbols_in(&self, file: FileId) -> impl Iterator<Item = SymbolId> + use<'a> {
        let facts = self.index.facts(file);
        facts
            .def_ids()
            .filter(move |def| facts.def(*def).symbol == *def)
            .map(move |def| SymbolId { file, def })
    }

    /// `module.Class.method`.
    pub fn qual(&self, id: SymbolId) -> String {
        let module = self.project().module_name(id.file);
        match self.label(id).path {
            "" => module.to_owned(),
            path => [module, ".", path].concat(),
        }
    }

    /// The last part of its qual.
    pub fn name(&self, id: SymbolId) -> &'a str {
        let path =
            if id.def == DefId::FILE { self.project().module_name(id.file) } else { self.label(id).path };
        let computed = path.rfind(".[").filter(|_| path.ends_with(']'));
        computed.or_else(|| path.rfind('.')).map_or(path, |dot| &path[dot + 1..])
    }

    pub fn kind(&self, id: SymbolId) -> SymbolKind {
        let def = self.def(id);
        match def.kind {
            DefKind::File | DefKind::Namespace => SymbolKind::Module,
            DefKind::Class | DefKind::Extension | DefKind::Object => SymbolKind::Class,
            DefKind::Function if def.flags.intersects(Flags::METHOD) && self.label(id).path.contains('.') => {
                SymbolKind::Method
            }
            DefKind::Function => SymbolKind::Function,
        }
    }

    /// Of several definitions, the last is the one that holds, or has the body. Any may have the doc.
    pub fn card(&self, id: SymbolId) -> Label<'a> {
        let first = self.label(id);
        let labels = || self.definitions(id).map(|def| self.index.facts(id.file).label(def));
        let doc = labels().map(|it| it.doc).find(|doc| !doc.is_empty()).unwrap_or_default();
        let is_accessor = self.def(id).flags.intersects(Flags::GETTER | Flags::SETTER);
        let is_one_function = !is_accessor && !self.project()[id.file].language.semantics().overloads;
        let signature = labels().last().filter(|_| is_one_function).unwrap_or(first).signature;
        Label { doc, signature, ..first }
    }

    pub fn line(&self, id: SymbolId) -> u32 {
        self.def(id).line
    }

    /// The first and last line of each of its definitions, decorators included.
    pub fn spans(&self, id: SymbolId) -> impl Iterator<Item = (u32, u32)> {
        let facts = self.index.facts(id.file);
        self.definitions(id).map(|def| (facts.def(def).first_line, facts.def(def).end))
    }

    /// Of its first definition. The project must have been loaded with its details.
    pub fn declaration(&self, id: SymbolId) -> Declaration {
        self.project()[id.file].details.declaration(id.def)
    }

    /// Of all its definitions. The project must have been loaded with its details.
    pub fn decorators(&self, id: SymbolId) -> impl Iterator<Item = &'a Decorator> + use<'a> {
        let details = &self.project()[id.file].details;
        self.definitions(id).flat_map(|def| details.decorators(def))
    }

    /// The body of each of its definitions. The project must have been loaded with its details.
    pub fn bodies(&self, id: SymbolId) -> impl Iterator<Item = Span> + use<'a> {
        let details = &self.project()[id.file].details;
        self.definitions(id).filter_map(|def| details.declaration(def).body)
    }

    /// Whether the class itself binds a name, whatever its bases do.
    pub fn has_own_member(&self, class: SymbolId, name: &str) -> bool {
        self.definitions(class).any(|def| !self.index.facts(class.file).bound(def, Name::of(name)).is_empty())
    }

    pub fn is_test(&self, id: SymbolId) -> bool {
        self.project()[id.file].is_test || self.def(id).flags.intersects(Flags::TEST)
    }

    /// A class that exists to be extended, and is no mere interface.
    pub fn is_abstract(&self, id: SymbolId) -> bool {
        let def = self.def(id);
        def.kind == DefKind::Class
            && def.flags.intersects(Flags::ABSTRACT)
            && !def.flags.intersects(Flags::INTERFACE)
    }

    pub fn is_constructor(&self, id: SymbolId) -> bool {
        self.def(id).flags.intersects(Flags::CONSTRUCTOR)
    }

    /// The class that a method belongs to, which may be in another file, or else the symbol around it.
    pub fn owner(&self, id: SymbolId) -> Option<SymbolId> {
        let holder = self.index.class_of(Ref::from(id).beside(self.def(id).parent));
        (id.def != DefId::FILE).then(|| self.symbol(holder))
    }

    /// Each class with each of the project's classes that it extends or implements.
    pub fn extends(&self) -> Vec<(SymbolId, SymbolId)> {
        let is_symbol = |it: &&Ref| !self.index.def(**it).flags.intersects(Flags::HIDDEN);
        let pairs = self.symbols().filter(|it| it.def != DefId::FILE).flat_map(|class| {
            self.index
                .bases(class.into())
                .iter()
                .filter(is_symbol)
                .map(move |base| (class, self.symbol(*base)))
        });
        let mut pairs: Vec<_> = pairs.filter(|(class, base)| class != base).collect();
        pairs.sort_unstable();
        pairs.dedup();
        pairs
    }

    /// The innermost symbol that holds a line: the module, if nothing else does.
    pub fn enclosing(&self, file: FileId, line: u32) -> SymbolId {
        SymbolId { file, def: self.index.facts(file).enclosing(line) }
    }

    fn definitions(&self, id: SymbolId) -> impl Iterator<Item = DefId> + use<'a> {
        let facts = self.index.facts(id.file);
        let count = if facts.def(id.def).flags.intersects(Flags::REDEFINED) { usize::MAX } else { 1 };
        let later = (id.def.0..facts.defs.len() as u32).map(DefId).take(count);
        later.filter(move |def| {
            facts.def(*def).symbol == id.def && !facts.def(*def).flags.intersects(Flags::HIDDEN)
        })
    }

    fn symbol(&self, at: Ref) -> SymbolId {
        at.beside(self.index.def(at).symbol).into()
    }

    /// How many bases a class names, the libraries' too.
    pub(crate) fn bases_written(&self, class: SymbolId) -> usize {
        self.index.facts(class.file).bound(class.def, Name::BASE).len()
    }

    pub(crate) fn def(&self, id: SymbolId) -> &'a Def {
        self.index.def(id.into())
    }

    fn label(&self, id: SymbolId) -> Label<'a> {
        self.index.facts(id.file).label(id.def)
    }
}
