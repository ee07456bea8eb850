//! From the parts that changed to the functions that may now behave otherwise, by the names between them.
//!
//! A constant, a signature or a class is used without being entered, so no recording shows who depends on
//! it. Whatever mentions its name may. Where names cannot tell, loading the file is what has changed.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use gb_graph::{FileId, Project};
use gb_syntax::parts::{EffectKind, Mention, Statement};
use gb_syntax::{Import, ImportKind, Language, Parts};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use similar::{Algorithm, DiffTag};

use super::super::tree::PartTree;
use super::Cause;
use super::instances::may_do_anything;
use super::{effects, lazy};
use crate::paths;
use crate::selection::Link;
use crate::selection::climb::{Affected, Climber, Wave};

#[derive(Clone, PartialEq, Eq, Hash)]
enum Taint {
    /// A name of the file, and whether other files can use it.
    Name(String, bool),
    Member(String),
    Class(String),
    DefaultExport,
}

pub(super) struct Spread<'a> {
    climber: &'a Climber<'a>,
    tree: &'a PartTree<'a>,
    /// The files whose names a library may read.
    loaded_by_library: &'a BTreeSet<String>,
    /// For a file, every file that can load it.
    scopes: FxHashMap<FileId, Wave>,
    pending: VecDeque<(FileId, Taint, Cause)>,
    seen: FxHashSet<(FileId, Taint)>,
    pub functions: BTreeMap<(FileId, String), Cause>,
    /// The files whose loading may do anything else.
    pub loads: BTreeMap<FileId, Cause>,
    /// The files in which a statement is affected.
    pub reshaped: BTreeMap<FileId, Cause>,
    /// The files that load one of `loads` at once. The functions that import them later are affected.
    pub eager_loaders: FxHashSet<FileId>,
}

impl<'a> Spread<'a> {
    pub fn new(
        climber: &'a Climber<'a>,
        tree: &'a PartTree<'a>,
        loaded_by_library: &'a BTreeSet<String>,
    ) -> Self {
        let (scopes, pending, seen, functions, loads, reshaped, eager_loaders) = Default::default();
        Self {
            climber,
            tree,
            loaded_by_library,
            scopes,
            pending,
            seen,
            functions,
            loads,
            reshaped,
            eager_loaders,
        }
    }

    fn project(&self) -> &'a Project {
        self.tree.project
    }

    /// Takes note of the statements that one version has and the other lacks, or has elsewhere.
    pub fn compare_statements(&mut self, file: FileId, old: &Parts, cause: Cause) {
        let new = self.tree.of(file);
        let hashes = |parts: &Parts| Vec::from_iter(parts.statements.iter().map(|statement| statement.hash));
        let steps = similar::capture_diff_slices(Algorithm::Patience, &hashes(old), &hashes(new));
        for step in steps.iter().filter(|step| step.tag() != DiffTag::Equal) {
            old.statements[step.old_range()]
                .iter()
                .for_each(|statement| self.changed(file, statement, new, cause));
            new.statements[step.new_range()]
                .iter()
                .for_each(|statement| self.changed(file, statement, old, cause));
        }
    }

    fn changed(&mut self, file: FileId, statement: &Statement, other: &Parts, cause: Cause) {
        let (effect, source) = (&statement.effect, &self.project()[file]);
        let name = effect.binds.first().map_or("", String::as_str);
        let is_test = source.is_test && name.to_ascii_lowercase().starts_with("test");
        let is_kept = other.statements.iter().any(|known| known.effect == *effect);
        // Elsewhere a class's methods may stand apart from it.
        let is_new_class = |class: &String| {
            source.language == Language::Python
                && !other.statements.iter().any(|known| known.effect.binds.contains(class))
        };
        let changes_load = match &effect.kind {
            EffectKind::Import { module, name: Some(all) } if all == "*" => {
                !self.taint_imported_names(file, module, cause)
            }
            EffectKind::Import { module, name } => {
                self.import_has_effects(file, statement, (module, name), other)
            }
            // A runner finds these by their names: `pytestmark`, `setup_module`.
            _ if source.is_test && effect.class.is_none() && source.language == Language::Python => {
                !is_test
                    && (name.starts_with("pytest")
                        || name.to_ascii_lowercase().contains("setup")
                        || name.to_ascii_lowercase().contains("teardown")
                        || name == "load_tests")
            }
            _ if effect.class.is_none() && name == "__all__" => {
                self.importers(file).any(|(_, import)| import.name.as_deref() == Some("*"))
            }
            EffectKind::Function => effect.class.is_none() && name.starts_with("__"),
            _ => false,
        };
        if changes_load {
            self.loads.entry(file).or_insert(cause);
        }
        self.affect_statement(file, statement, cause);
        match (&effect.kind, &effect.class) {
            (EffectKind::Function, None) => {
                self.taint(file, Taint::Name(name.into(), effect.is_visible), cause)
            }
            // Whoever called it has entered it.
            (EffectKind::Function, Some(_)) if is_kept => {}
            // Only code that names a new class can have one, and that code has changed too.
            (EffectKind::Function, Some(class)) if is_new_class(class) => {}
            (EffectKind::Function, Some(class)) => {
                self.taint(file, Taint::Member(name.into()), cause);
                // A library or an operator may call a new method. A subclass elsewhere inherits a new test.
                let is_private =
                    name.starts_with('_') && !name.starts_with("__") && !self.is_reflective(file);
                if !is_private
                    && (!is_test || self.importers(file).next().is_some() || self.has_subclass(file, class))
                {
                    self.taint(file, Taint::Class(class.clone()), cause);
                }
            }
            _ => {}
        }
    }

    fn is_reflective(&self, file: FileId) -> bool {
        self.climber.text(file).contains("getattr(self") || self.climber.text(file).contains("this[")
    }

    fn has_subclass(&self, file: FileId, class: &str) -> bool {
        let mut classes = self
            .tree
            .of(file)
            .statements
            .iter()
            .filter(|statement| statement.effect.kind == EffectKind::Class);
        classes.any(|statement| {
            statement.effect.binds != [class]
                && statement.mentions.iter().any(|mention| mention.name == class)
        })
    }

    /// For `export * from` and `from module import *`. False where loading that module may do more than define names.
    fn taint_imported_names(&mut self, file: FileId, module: &str, cause: Cause) -> bool {
        let Some(source) = self.tree.resolve(file, module, Some("*")).file() else { return false };
        let statements = &self.tree.of(source).statements;
        let visible = statements.iter().map(|it| &it.effect).filter(|it| it.is_visible && it.class.is_none());
        for name in visible.flat_map(|effect| &effect.binds) {
            self.taint(file, Taint::Name(name.clone(), true), cause);
        }
        statements.iter().all(|it| it.effect.binds != ["*"]) && !effects::comes_with(self.tree, file, source)
    }

    /// A module that is imported and not used is there for what loading it does.
    fn import_has_effects(
        &self,
        file: FileId,
        statement: &Statement,
        (module, name): (&String, &Option<String>),
        other: &Parts,
    ) -> bool {
        let project = self.project();
        let is_of_module = |known: &Statement| matches!(&known.effect.kind, EffectKind::Import { module: known, .. } if known == module);
        let resolution = self.tree.resolve(file, module, name.as_deref());
        let is_submodule = name.is_some()
            && project[file].language == Language::Python
            && matches!(resolution, gb_graph::Resolution::File(_));
        let is_new = is_submodule || !other.statements.iter().any(is_of_module);
        let has_effects = |target| effects::comes_with(self.tree, file, target);
        name.is_none() && statement.is_unused || is_new && resolution.file().is_some_and(has_effects)
    }

    fn importers(&self, file: FileId) -> impl Iterator<Item = (FileId, &'a Import)> + use<'a> {
        let project = self.project();
        let is_of_file = move |resolution: &gb_graph::Resolution| match resolution {
            gb_graph::Resolution::Package(package) => project[file].package == Some(*package),
            other => other.file() == Some(file),
        };
        let importers = BTreeSet::from_iter(self.climber.loaders(file).iter().map(|(loader, _)| *loader));
        importers.into_iter().flat_map(move |importer| {
            let imports = project[importer].facts.imports.iter().zip(&project[importer].resolutions);
            imports
                .filter(move |(_, resolution)| is_of_file(resolution))
                .map(move |(import, _)| (importer, import))
        })
    }

    pub fn affect_function(&mut self, file: FileId, key: &str, cause: Cause) {
        self.functions.entry((file, key.to_owned())).or_insert(cause);
    }

    /// Whoever mentions a function may use a result that it has kept.
    pub fn taint_function(&mut self, file: FileId, key: &str, cause: Cause) {
        match key.rsplit_once('.') {
            Some((_, name)) => self.taint(file, Taint::Member(name.into()), cause),
            None => self.taint(file, Taint::Name(key.into(), true), cause),
        }
    }

    /// A class's statement runs its body too.
    pub fn affect_statement_with(&mut self, file: FileId, hash: u64, cause: Cause) {
        let statements = &self.tree.of(file).statements;
        for statement in statements.iter().filter(|statement| statement.hash == hash) {
            let is_inside = |member: &&Statement| {
                member.effect.class.as_ref().is_some_and(|class| statement.effect.binds.contains(class))
            };
            for affected in statements.iter().filter(is_inside).chain([statement]) {
                self.affect_statement(file, affected, cause);
            }
        }
    }

    fn affect_statement(&mut self, file: FileId, statement: &Statement, cause: Cause) {
        let effect = &statement.effect;
        self.reshaped.entry(file).or_insert(cause);
        statement.functions.iter().for_each(|key| self.affect_function(file, key, cause));
        let names = effect.binds.iter().cloned();
        let taints: Vec<Taint> = match (&effect.kind, &effect.class) {
            // Whoever has run the file as a script has read it.
            (EffectKind::Function | EffectKind::Script, _) => Vec::new(),
            _ if may_do_anything(self.tree, file, statement) => {
                self.loads.entry(file).or_insert(cause);
                Vec::new()
            }
            (_, Some(class)) => vec![Taint::Class(class.clone())],
            (EffectKind::Class, None) => names.map(Taint::Class).collect(),
            // It is known by the names that it passes on.
            (EffectKind::Value, None) if effect.binds == ["__all__"] => Vec::new(),
            (kind, None) => {
                let default = (*kind == EffectKind::DefaultExport).then_some(Taint::DefaultExport);
                names.map(|name| Taint::Name(name, effect.is_visible)).chain(default).collect()
            }
        };
        taints.into_iter().for_each(|taint| self.taint(file, taint, cause));
    }

    fn taint(&mut self, file: FileId, taint: Taint, cause: Cause) {
        if self.seen.insert((file, taint.clone())) {
            self.pending.push_back((file, taint, cause));
        }
    }

    /// Follows every name and every load as far as it goes.
    pub fn settle(&mut self) {
        self.follow_names();
        while let Some((&file, &cause)) =
            self.loads.iter().find(|(file, _)| !self.eager_loaders.contains(file))
        {
            self.follow_load(file, cause);
            self.follow_names();
        }
    }

    fn follow_load(&mut self, file: FileId, cause: Cause) {
        let (climber, tree) = (self.climber, self.tree);
        let is_lazy = |importer, file| lazy::lines(climber, tree, importer, file).is_some();
        let wave = climber.climb_without(&[(Affected::Load(file), Link::Changed)], is_lazy);
        for reached in tree.project.file_ids().filter(|&file| wave.reaches(file)) {
            if !self.eager_loaders.insert(reached) {
                continue;
            }
            for &(importer, _) in climber.loaders(reached) {
                for line in lazy::lines(climber, tree, importer, reached).unwrap_or_default() {
                    self.affect_line(importer, line, cause);
                }
            }
        }
    }

    fn follow_names(&mut self) {
        while let Some((file, taint, cause)) = self.pending.pop_front() {
            let source = &self.project()[file];
            let is_read_by_library = self.loaded_by_library.contains(&source.path) && !source.is_test;
            match taint {
                _ if self.loads.contains_key(&file) => {}
                Taint::Name(..) | Taint::Class(_) if is_read_by_library => _ = self.loads.insert(file, cause),
                Taint::Name(name, is_visible) => self.follow_name(file, &name, is_visible, cause),
                Taint::Member(name) => {
                    self.follow_elsewhere(file, &name, cause, |_, mention| mention.is_member)
                }
                Taint::Class(name) => self.follow_class(file, &name, cause),
                Taint::DefaultExport => self.follow_default(file, cause),
            }
        }
    }

    fn follow_name(&mut self, file: FileId, name: &str, is_visible: bool, cause: Cause) {
        self.affect_mentioning(
            file,
            cause,
            |mention| mention.name == name,
            |statement| statement.effect.kind != EffectKind::Class || statement.effect.binds != [name],
        );
        if !is_visible {
            return;
        }
        let project = self.project();
        let shares_names = |other: FileId| {
            project[file].package.is_some()
                && paths::parent(&project[other].path) == paths::parent(&project[file].path)
        };
        let (tree, module_names) = (self.tree, self.module_names(file));
        let importers = FxHashSet::from_iter(self.importers(file).map(|(importer, _)| importer));
        // A module that is handed on whole may be kept anywhere.
        let is_handed_on = !self.climber.reflections(file).is_empty();
        let holds_module = |other: FileId| {
            is_handed_on
                || other == file
                || importers.contains(&other)
                || may_hold_module(tree, other, &module_names)
        };
        self.follow_elsewhere(file, name, cause, |other, mention| {
            shares_names(other) || mention.is_member && holds_module(other)
        });
        for (importer, import) in self.importers(file) {
            for statement in self.tree.of(importer).statements_at(import.line) {
                match &statement.effect.kind {
                    EffectKind::Import { name: Some(imported), .. } if imported == name => {
                        self.affect_statement(importer, statement, cause)
                    }
                    EffectKind::Import { name: Some(all), .. } if all == "*" => {
                        self.taint(importer, Taint::Name(name.into(), true), cause)
                    }
                    // A module that is handed on whole may be asked for any name.
                    EffectKind::Import { name: None, .. }
                        if project[file].language.family() == Language::JavaScript =>
                    {
                        let local = &statement.effect.binds[0];
                        self.affect_mentioning(
                            importer,
                            cause,
                            |mention| mention.name == *local && mention.is_whole && !mention.is_member,
                            |_| true,
                        );
                    }
                    _ => {}
                }
            }
            // An import inside a function binds a name that no statement shows.
            if import.kind == ImportKind::Deferred
                && import.name.as_deref().is_none_or(|imported| imported == name)
            {
                self.affect_line(importer, import.line, cause);
            }
        }
        for &(other, line) in self.climber.reflections(file) {
            self.affect_line(other, line, cause);
        }
    }

    /// What a Python module may be called where it is not imported itself.
    fn module_names(&self, file: FileId) -> Vec<&'a str> {
        let path = &self.project()[file].path;
        let own = match paths::stem(path) {
            "__init__" => paths::name(paths::parent(path)),
            stem => stem,
        };
        self.importers(file).filter_map(|(_, import)| import.alias.as_deref()).chain([own]).collect()
    }

    fn follow_class(&mut self, file: FileId, name: &str, cause: Cause) {
        for statement in &self.tree.of(file).statements {
            let is_header = statement.effect.class.is_none() && statement.effect.binds == [name];
            if is_header || statement.effect.class.as_deref() == Some(name) {
                statement.functions.iter().for_each(|key| self.affect_function(file, key, cause));
            }
            let is_registered = || {
                statement.effect.kind == EffectKind::Unknown
                    || self.climber.is_registered_class(file, statement.lines.0)
            };
            if is_header && is_registered() {
                self.loads.entry(file).or_insert(cause);
            }
        }
        self.taint(file, Taint::Name(name.into(), true), cause);
    }

    fn follow_default(&mut self, file: FileId, cause: Cause) {
        for (importer, import) in self.importers(file) {
            if self.tree.of(importer).functions_at(import.line).next().is_some() {
                self.affect_line(importer, import.line, cause);
                continue;
            }
            for statement in self.tree.of(importer).statements_at(import.line) {
                self.affect_statement(importer, statement, cause);
            }
        }
    }

    /// In every file that can load this one, and in this one.
    fn follow_elsewhere(
        &mut self,
        file: FileId,
        name: &str,
        cause: Cause,
        counts: impl Fn(FileId, &Mention) -> bool,
    ) {
        let (climber, tree) = (self.climber, self.tree);
        let scope = self
            .scopes
            .entry(file)
            .or_insert_with(|| climber.climb(&[(Affected::Load(file), Link::Changed)]));
        let finder = memchr::memmem::Finder::new(name);
        let holders = Vec::from_iter(tree.project.file_ids().filter(|&other| scope.reaches(other)));
        let mentions_it = |&other: &FileId| {
            finder.find(climber.text(other).as_bytes()).is_some() && !tree.of(other).statements.is_empty()
        };
        for other in holders.into_par_iter().filter(mentions_it).collect::<Vec<_>>() {
            self.affect_mentioning(
                other,
                cause,
                |mention| mention.name == name && counts(other, mention),
                |_| true,
            );
        }
    }

    fn affect_mentioning(
        &mut self,
        file: FileId,
        cause: Cause,
        counts: impl Fn(&Mention) -> bool,
        is_wanted: impl Fn(&Statement) -> bool,
    ) {
        let parts = self.tree.of(file);
        for function in parts.functions.iter().filter(|function| function.mentions.iter().any(&counts)) {
            self.affect_function(file, &function.key, cause);
        }
        for statement in parts
            .statements
            .iter()
            .filter(|statement| statement.mentions.iter().any(&counts) && is_wanted(statement))
        {
            self.affect_statement(file, statement, cause);
        }
    }

    fn affect_line(&mut self, file: FileId, line: u32, cause: Cause) {
        let parts = self.tree.of(file);
        let mut functions = parts.functions_at(line).peekable();
        if functions.peek().is_none() {
            for statement in parts.statements_at(line) {
                self.affect_statement(file, statement, cause);
            }
        }
        functions.for_each(|function| self.affect_function(file, &function.key, cause));
    }
}

/// In Python, `a.NAME` is a module's name only where that module is reached through a package or a string.
fn may_hold_module(tree: &PartTree, file: FileId, names: &[&str]) -> bool {
    let (source, parts) = (&tree.project[file], tree.of(file));
    let mut imports = source.facts.imports.iter().zip(&source.resolutions);
    let in_statements = parts.statements.iter().flat_map(|statement| &statement.mentions);
    let mut mentions = parts.functions.iter().flat_map(|function| &function.mentions).chain(in_statements);
    source.language != Language::Python
        || imports.any(|(import, found)| {
            let is_named = |name: &str| name == "*" || names.contains(&name);
            found.file().is_some() && import.name.as_deref().is_none_or(is_named)
        })
        || mentions.any(|mention| mention.is_member && names.contains(&mention.name.as_str()))
}
