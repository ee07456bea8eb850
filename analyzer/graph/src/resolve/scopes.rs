//! Names in files, modules and namespaces.

use std::rc::Rc;

use gb_syntax::symbols::{Binding, DefId, DefKind, Expr, Flags, Inheritance, Name, Packages, Space};

use super::hierarchy::Base;
use super::index::{Namespace, place};
use super::value::{Foreign, Value};
use super::{Ref, Resolver};
use crate::{FileId, Resolution, paths};

impl<'a> Resolver<'a> {
    /// What a bare name means in a scope.
    pub(super) fn lookup(&mut self, from: Ref, name: Name, space: Space) -> Value {
        let found = self.lookup_unread(from, name, space);
        self.read(found)
    }

    /// As [`Self::lookup`], but a getter is still itself.
    pub(super) fn lookup_unread(&mut self, from: Ref, name: Name, space: Space) -> Value {
        let (file, tables) = (from.file, self.tables(from.file));
        let facts = self.facts(file);
        let outwards = |at: &DefId| {
            (*at != DefId::FILE && !facts.def(*at).flags.has(Flags::SEALED)).then(|| facts.def(*at).parent)
        };
        let is_common = tables.implicit_this
            && space == Space::Function
            && tables.rule(Name::ANONYMOUS, name, false).is_some();
        let mut may_be_inherited = false;
        for scope in std::iter::successors(Some(from.def), outwards).map(|def| from.beside(def)) {
            let found = match self.def(scope).kind {
                DefKind::File | DefKind::Namespace => self.in_scope(file, scope, name, space),
                DefKind::Function => None,
                _ if tables.implicit_this => self.own_member(scope, name, space),
                _ => None,
            };
            match found {
                Some(found) if may_be_inherited => {
                    return Value::join([found, Value::foreign(name, Value::PLAIN)]);
                }
                Some(found) => return found,
                // A library's base class may have a method of so common a name.
                None if is_common && self.def(scope).kind == DefKind::Class => {
                    may_be_inherited |=
                        self.lineage(self.index.class_of(scope)).iter().any(|it| it.class().is_none());
                }
                None => {}
            }
        }
        let outermost = match tables.packages {
            Packages::Declared => {
                self.in_namespace(file, self.index.namespace(file, Name::ROOT), name, space)
            }
            _ => None,
        };
        outermost
            .or_else(|| self.through_shared_globs(file, name, space))
            .or_else(|| self.linked_package(file, name))
            .unwrap_or_else(|| {
                // The receiver may be one that a lambda or a template brings.
                let is_member = tables.implicit_this
                    && space != Space::Type
                    && !tables.builtins.contains(&name)
                    && self.index.members_named(file, name).any(|(_, it)| it.space == space);
                if is_member { Value::AnyMember(name) } else { self.undefined(file, name) }
            })
    }

    /// A package of the project under a name that only its own files or its manifest give.
    fn linked_package(&mut self, file: FileId, name: Name) -> Option<Value> {
        let (project, tables) = (self.index.project, self.tables(file));
        let source = &project[file];
        if tables.packages == Packages::Built {
            let is_named = |it: &Resolution| match it {
                Resolution::Package(package) => {
                    project[*package].files.iter().any(|it| Name::of(&project[*it].facts.package) == name)
                }
                _ => false,
            };
            return source
                .resolutions
                .iter()
                .position(is_named)
                .map(|position| self.imported(file, position as u32));
        }
        if tables.inheritance != Inheritance::Traits
            || name.is_capitalised()
            || tables.builtins.contains(&name)
        {
            return None;
        }
        let paths = source
            .facts
            .imports
            .iter()
            .map(|it| &it.specifier)
            .chain(source.facts.mentions.iter().map(|it| &it.path));
        let written = paths
            .filter_map(|path| path.split("::").find(|it| !it.is_empty()))
            .find(|it| Name::of(it) == name)?;
        match project.resolve(file, written) {
            Resolution::File(root) if self.index.declarer(root).is_none() => {
                Some(Value::Scope(Ref::top(root)))
            }
            _ => None,
        }
    }

    /// The fixture that pytest would pick: from the class, the file, or the nearest folder that has one.
    pub(super) fn provider(&mut self, scope: Ref, name: Name) -> Value {
        let (file, project, provided) = (scope.file, self.index.project, name.provided());
        let in_class = (scope.def != DefId::FILE)
            .then(|| self.declared_member(file, &Value::This(scope), provided, Space::Any));
        let folders = paths::upwards(paths::parent(&project[file].path));
        let shared = folders
            .filter_map(|folder| project.file_at(&paths::child(folder, self.tables(file).shared_providers)));
        let holders: Vec<FileId> = [file].into_iter().chain(shared).collect();
        let mut in_files = holders.into_iter().map(|holder| {
            // One that is imported is found by its own name.
            let imported = || {
                self.facts(holder)
                    .bound(DefId::FILE, name)
                    .iter()
                    .any(|it| matches!(self.facts(holder).expr(it.value), Expr::Import(_)))
            };
            let name = if imported() { name } else { provided };
            self.in_scope(file, Ref::top(holder), name, Space::Any)
        });
        in_class
            .flatten()
            .or_else(|| in_files.find_map(|it| it.filter(|it| matches!(it, Value::Function(_)))))
            .unwrap_or(Value::Unknown)
    }

    /// A name that the project does not define.
    pub(super) fn undefined(&self, file: FileId, name: Name) -> Value {
        let tables = self.tables(file);
        let is_builtin = tables.builtins.contains(&name);
        let sees_every_name = tables.compiled || tables.packages == Packages::Declared;
        match is_builtin || sees_every_name || name.is_capitalised() && !tables.checks_arity {
            true => Value::Foreign(Rc::new(Foreign { name, receiver: Value::Nothing, is_builtin })),
            false => Value::Unknown,
        }
    }

    /// A name that a file or module binds, shares through its namespace, or takes with a glob.
    fn in_scope(&mut self, asker: FileId, scope: Ref, name: Name, space: Space) -> Option<Value> {
        let own = self.facts(scope.file).bound(scope.def, name);
        let shared = self.def(scope).namespace.map(|path| self.index.namespace(scope.file, path));
        let is_private = |it: &&Binding| shared.is_none() || it.flags.has(Flags::PRIVATE);
        let own: Vec<_> = own.iter().filter(is_private).map(|it| (scope.file, it)).collect();
        self.bound_value(own, space)
            .or_else(|| self.in_namespace(asker, shared?, name, space))
            .or_else(|| self.through_globs(scope, name, space))
    }

    pub(super) fn in_namespace(
        &mut self,
        asker: FileId,
        key: Namespace,
        name: Name,
        space: Space,
    ) -> Option<Value> {
        let mut found: Vec<_> =
            self.index.in_namespace(key, name).filter(|(_, it)| it.space.serves(space)).collect();
        for part in self.index.hierarchy.parts(Base::Namespace(key)) {
            found.extend(self.facts(part.file).bound(part.def, name).iter().map(|it| (part.file, it)));
        }
        if found.iter().any(|(file, _)| *file != found[0].0) {
            self.keep_nearest(asker, &mut found);
        }
        let inner = key.child(name);
        self.bound_value(found, space).or_else(|| {
            (space != Space::Function && self.index.has_namespace(inner)).then_some(Value::Namespace(inner))
        })
    }

    /// Several programs in one tree may each define a name. A file means its own program's.
    fn keep_nearest(&mut self, asker: FileId, found: &mut Vec<(FileId, &Binding)>) {
        let project = self.index.project;
        let nearness = |file: FileId| {
            let (left, right) = (paths::parent(&project[asker].path), paths::parent(&project[file].path));
            let shared =
                left.split('/').zip(right.split('/')).take_while(|(left, right)| left == right).count();
            let imported = project[asker].resolutions.iter().any(|it| it.file() == Some(file));
            (file == asker, imported, !project[file].is_test || project[asker].is_test, shared)
        };
        let ranks: Vec<_> = found.iter().map(|(file, _)| nearness(*file)).collect();
        let Some(best) = ranks.iter().max() else { return };
        let functions: Vec<Option<Ref>> = found.iter().map(|(file, it)| self.method_of(*file, it)).collect();
        let nearest: Vec<Ref> =
            functions.iter().zip(&ranks).filter_map(|(it, rank)| it.filter(|_| rank == best)).collect();
        let overloads = self.tables(asker).overloads && !nearest.is_empty();
        let mut candidates = functions.into_iter().zip(&ranks);
        found.retain(|_| {
            candidates.next().is_some_and(|(function, rank)| {
                let is_overload = |it: Ref| {
                    overloads && rank.2 && !nearest.iter().any(|near| self.same_parameters(*near, it))
                };
                rank == best || function.is_some_and(is_overload)
            })
        });
    }

    /// What the globs that hold for every file offer.
    fn through_shared_globs(&mut self, file: FileId, name: Name, space: Space) -> Option<Value> {
        let index = self.index;
        let globs = index.in_namespace(index.namespace(file, Name::ROOT), Name::SHARED_GLOB);
        let found = globs.filter_map(|(holder, glob)| {
            let source = self.evaluate(holder, glob.value);
            self.offered_by(file, &source, name, space)
        });
        let found: Vec<Value> = found.collect();
        (!found.is_empty()).then(|| Value::join(found))
    }

    /// What a set of bindings of one name holds.
    pub(super) fn bound_value(
        &mut self,
        mut bindings: Vec<(FileId, &Binding)>,
        space: Space,
    ) -> Option<Value> {
        keep_best(&mut bindings, space);
        let values = bindings.iter().map(|(file, it)| (self.evaluate(*file, it.value), it.flags));
        let values: Vec<Value> = values
            .filter(|(value, flags)| !(value.is_unknown() && flags.has(Flags::IMPORTED)))
            .map(|(it, _)| it)
            .collect();
        (!values.is_empty()).then(|| self.overloaded(values))
    }

    fn through_globs(&mut self, scope: Ref, name: Name, space: Space) -> Option<Value> {
        let globs = self.facts(scope.file).bound(scope.def, Name::GLOB);
        if globs.is_empty() || name == Name::DEFAULT {
            return None;
        }
        if let Some(known) = self.offered.get(&(scope, name, space)) {
            return known.clone();
        }
        // Globs may go round in a circle.
        self.offered.insert((scope, name, space), None);
        let is_outermost = !std::mem::replace(&mut self.in_glob, true);
        let (found, is_settled) = self.isolated(|this| {
            let mut found = Vec::new();
            for glob in globs.iter().rev() {
                let source = this.evaluate(scope.file, glob.value);
                found.extend(
                    source.options().iter().filter_map(|it| this.offered_by(scope.file, it, name, space)),
                );
                if !found.is_empty() && (space != Space::Function || !this.tables(scope.file).overloads) {
                    break;
                }
            }
            (!found.is_empty()).then(|| this.overloaded(found))
        });
        self.glob_trail.push((scope, name, space));
        if is_outermost {
            // What an inner scope offered was cut short wherever the circle closed.
            self.in_glob = false;
            self.glob_trail.drain(..).for_each(|key| _ = self.offered.remove(&key));
        }
        if is_settled {
            self.offered.insert((scope, name, space), found.clone());
        }
        found
    }

    fn offered_by(&mut self, asker: FileId, source: &Value, name: Name, space: Space) -> Option<Value> {
        match source {
            Value::Scope(module) => {
                let has = |name| !self.facts(module.file).bound(module.def, name).is_empty();
                let is_offered = !has(Name::LISTED) || has(name.listed()) || has(Name::GLOB.listed());
                is_offered.then(|| self.module_member(asker, *module, name, space)).flatten()
            }
            Value::Namespace(key) => self.in_namespace(asker, *key, name, space),
            Value::Type(_) | Value::Object(_) => self.declared_member(asker, source, name, space),
            _ => None,
        }
    }

    pub(super) fn module_member(
        &mut self,
        asker: FileId,
        module: Ref,
        name: Name,
        space: Space,
    ) -> Option<Value> {
        if name == Name::PARENT {
            return self.parent_module(module).map(Value::Scope);
        }
        let bound = self.in_scope(asker, module, name, space);
        if self.tables(module.file).packages == Packages::Folders && module.def == DefId::FILE {
            // `from . import x` in a package's own file binds `x` to itself.
            let bound = bound.filter(|it| *it != Value::Unknown);
            return bound.or_else(|| self.at_place(place(self.index.module_path(module.file)).child(name)));
        }
        bound.or_else(|| {
            let whole = self.whole(module)?;
            let member = self.isolated(|this| this.declared_member(asker, &whole, name, space)).0;
            member.or((name == Name::DEFAULT).then_some(whole))
        })
    }

    /// Whether a module has no such name, and no way to get one that is out of view.
    pub fn surely_lacks(&mut self, module: FileId, name: Name) -> bool {
        self.restart();
        let facts = self.facts(module);
        let has = |name| !facts.bound(DefId::FILE, name).is_empty();
        !has(name)
            && !has(Name::of("__getattr__"))
            && self.module_member(module, Ref::top(module), name, Space::Any).is_none()
            && facts.bound(DefId::FILE, Name::GLOB).iter().all(|glob| {
                match self.evaluate(module, glob.value) {
                    Value::Scope(source) => {
                        let source = self.facts(source.file);
                        [Name::GLOB, Name::OPEN, name]
                            .iter()
                            .all(|it| source.bound(DefId::FILE, *it).is_empty())
                    }
                    _ => false,
                }
            })
    }

    fn parent_module(&self, module: Ref) -> Option<Ref> {
        match module.def {
            DefId::FILE => self.index.declarer(module.file),
            _ => Some(module.beside(self.def(module).parent)),
        }
    }

    pub(super) fn at_place(&self, key: Name) -> Option<Value> {
        Some(self.index.at_place(key)?.map_or(Value::Folder(key), |file| Value::Scope(Ref::top(file))))
    }

    /// The value that a module exports in place of its names.
    pub(super) fn whole(&mut self, module: Ref) -> Option<Value> {
        let bindings = self.facts(module.file).bound(module.def, Name::WHOLE);
        self.bound_value(bindings.iter().map(|it| (module.file, it)).collect(), Space::Any)
    }

    pub(super) fn imported(&mut self, file: FileId, position: u32) -> Value {
        let source = &self.index.project[file];
        let import = &source.facts.imports[position as usize];
        let last = || import.name.as_deref().or_else(|| import.specifier.rsplit(['.', '/', ':']).next());
        match &source.resolutions[position as usize] {
            Resolution::File(target) => self.attribute_over_submodule(*target, import.name.as_deref()),
            Resolution::Member { file: target, name } => {
                name.split('.').fold(Value::Scope(Ref::top(*target)), |of, name| {
                    self.read_member(file, &of, Name::of(name), Space::Any)
                })
            }
            Resolution::Package(package) => match self.index.project[*package].files.first() {
                Some(member) => Value::Namespace(
                    self.index
                        .namespace(*member, self.def(Ref::top(*member)).namespace.unwrap_or(Name::ROOT)),
                ),
                None => Value::Unknown,
            },
            Resolution::External | Resolution::Unread => {
                Value::foreign(Name::of(last().unwrap_or_default()), Value::Nothing)
            }
            Resolution::Folder | Resolution::Missing(_) => Value::Unknown,
        }
    }

    /// `from p import x` takes what `p` binds as `x`, even when `p.x` is a module too.
    fn attribute_over_submodule(&mut self, module: FileId, name: Option<&str>) -> Value {
        let itself = Value::Scope(Ref::top(module));
        let Some(name) = name.filter(|_| self.tables(module).packages == Packages::Folders) else {
            return itself;
        };
        let Some(Some(package)) = self.index.at_place(place(paths::parent(self.index.module_path(module))))
        else {
            return itself;
        };
        self.in_scope(package, Ref::top(package), Name::of(name), Space::Any)
            .filter(|it| !it.is_unknown())
            .unwrap_or(itself)
    }

    pub(super) fn above(&self, module: &Value, levels: u32) -> Value {
        match module {
            Value::Scope(module) => {
                let folder = paths::upwards(self.index.module_path(module.file)).nth(levels as usize);
                folder.and_then(|folder| self.at_place(place(folder))).unwrap_or(Value::Unknown)
            }
            Value::Foreign(_) => Value::foreign(Name::ANONYMOUS, Value::Nothing),
            _ => Value::Unknown,
        }
    }

    pub(super) fn root(&self, file: FileId) -> Value {
        if self.tables(file).packages == Packages::Declared {
            return Value::Namespace(self.index.namespace(file, Name::ROOT));
        }
        let declarers = std::iter::successors(Some(file), |file| Some(self.index.declarer(*file)?.file));
        Value::Scope(Ref::top(declarers.take(self.index.project.files.len()).last().unwrap_or(file)))
    }
}

/// Of the bindings of one name, those that a lookup in `space` means.
pub(super) fn keep_best<T>(bindings: &mut Vec<(T, &Binding)>, space: Space) {
    if bindings.iter().any(|(_, it)| it.space == space && space != Space::Any) {
        bindings.retain(|(_, it)| it.space == space || it.space == Space::Any);
    } else {
        bindings.retain(|(_, it)| it.space.serves(space));
    }
    if bindings.iter().any(|(_, it)| it.flags.has(Flags::DECLARED)) {
        bindings.retain(|(_, it)| it.flags.has(Flags::DECLARED));
    }
}
