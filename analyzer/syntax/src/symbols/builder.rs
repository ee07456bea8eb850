//! How a language module states its facts, in one walk of its tree.

use rustc_hash::{FxHashMap, FxHashSet};

use super::locals::{Block, BlockId, Locals, Place};
use super::{
    Binding, Def, DefId, DefKind, Expr, ExprId, Flags, ListId, Name, Parameter, Site, SiteKind, Space,
    SymbolFacts, compact, expr,
};
use crate::source::Source;

/// Longer signatures and doc lines are cut.
const MAX_LABEL_CHARS: usize = 400;

/// How many values of a literal collection are followed.
const MAX_CONTENTS: usize = 32;
/// Code nested deeper than this is left unread, which keeps every lookup through scopes short.
pub const MAX_DEPTH: u32 = 2000;

/// A recursive walk of a tree that feeds a [`Builder`].
pub(crate) trait Walk<'a>: Sized {
    fn builder(&mut self) -> &mut Builder<'a>;

    /// Runs one level of the walk, unless it is too deep.
    fn nested(&mut self, at: u32, walk: impl FnOnce(&mut Self) -> ExprId) -> ExprId {
        let builder = self.builder();
        if builder.depth >= MAX_DEPTH {
            builder.facts.too_deep.get_or_insert(builder.source.line(at));
            return ExprId::UNKNOWN;
        }
        builder.depth += 1;
        let value = stacker::maybe_grow(256 << 10, 4 << 20, || walk(self));
        self.builder().depth -= 1;
        value
    }
}

/// What is known of a def when the walk reaches it. Positions are byte offsets.
#[derive(Clone, Copy)]
pub(crate) struct Definition<'a> {
    pub kind: DefKind,
    pub flags: Flags,
    /// Empty for a def that adds nothing to its members' paths.
    pub name: &'a str,
    pub name_at: u32,
    pub range: (u32, u32),
    pub signature: &'a str,
    pub doc: &'a str,
}

impl<'a> Definition<'a> {
    pub fn new(kind: DefKind, name: &'a str, range: (u32, u32)) -> Self {
        Self { kind, flags: Flags::NONE, name, name_at: range.0, range, signature: "", doc: "" }
    }

    pub fn hidden(kind: DefKind, range: (u32, u32)) -> Self {
        Self { flags: Flags::HIDDEN, ..Self::new(kind, "", range) }
    }
}

struct Open {
    def: DefId,
    parameters: Vec<Parameter>,
    returns: Vec<ExprId>,
}

pub(crate) struct Builder<'a> {
    source: &'a Source<'a>,
    facts: SymbolFacts,
    locals: Locals,
    open: Vec<Open>,
    depth: u32,
    /// Each use of a name, which `finish` points at a local's value if there is one.
    uses: Vec<(ExprId, Place)>,
    replaced: Vec<(ExprId, ExprId)>,
    /// Blocks whose variables become the bindings of a scope.
    published: FxHashMap<BlockId, DefId>,
    exports: Vec<(BlockId, Name, Binding)>,
    first_of_path: FxHashMap<Name, DefId>,
    /// Whether a name that no local holds can be looked up in the file's bindings.
    pub names_reach_file: bool,
    /// Whether a variable can be called by its bare name.
    pub variables_are_callable: bool,
    /// Whether a variable keeps the type of its first value.
    pub types_are_fixed: bool,
    /// Whether names are looked up from outside the current scope.
    pub skips_scope: bool,
}

impl<'a> Builder<'a> {
    pub fn new(source: &'a Source<'a>, doc: &str) -> Self {
        let facts = SymbolFacts { defs: Vec::new(), ..SymbolFacts::default() };
        let mut builder = Self {
            source,
            facts,
            locals: Locals::new(),
            open: Vec::new(),
            depth: 0,
            uses: Vec::new(),
            published: FxHashMap::default(),
            exports: Vec::new(),
            first_of_path: FxHashMap::default(),
            names_reach_file: true,
            variables_are_callable: true,
            types_are_fixed: false,
            skips_scope: false,
            replaced: Vec::new(),
        };
        builder
            .open(Definition { doc, ..Definition::new(DefKind::File, "", (0, source.text().len() as u32)) });
        builder
    }

    // Defs.

    /// Starts a def inside the current one. A function also gets a block for its variables.
    pub fn open(&mut self, it: Definition) -> DefId {
        let id = DefId(self.facts.defs.len() as u32);
        let parent = self.current();
        let (inherited, around) = match self.facts.defs.get(parent.0 as usize) {
            Some(parent) => (Flags::TEST.when(parent.flags.has(Flags::TEST)), parent.symbol),
            None => (Flags::NONE, id),
        };
        let text_start = self.facts.text.len();
        let is_symbol = !it.flags.has(Flags::HIDDEN) && !it.name.is_empty();
        if is_symbol || !matches!(it.kind, DefKind::Function | DefKind::File) && !it.name.is_empty() {
            let prefix = self.path_prefix().to_owned();
            self.facts.text.push_str(&prefix);
            self.facts.text.push_str(if prefix.is_empty() { "" } else { "." });
            self.facts.text.extend(it.name.chars().map(|letter| if letter == '\n' { ' ' } else { letter }));
        }
        let symbol = match is_symbol {
            true => *self.first_of_path.entry(Name::of(&self.facts.text[text_start..])).or_insert(id),
            false => around,
        };
        if is_symbol && symbol != id {
            self.def_mut(symbol).flags |= Flags::REDEFINED;
        }
        if is_symbol || it.kind == DefKind::File {
            self.push_label(it.signature);
            self.push_label(it.doc.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or_default());
        }
        let is_member = it.kind == DefKind::Function && is_symbol && self.in_type();
        self.facts.defs.push(Def {
            kind: it.kind,
            flags: it.flags | inherited | Flags::METHOD.when(is_member),
            name: Name::of(it.name),
            parent,
            symbol,
            line: self.source.line(it.name_at),
            first_line: self.source.line(it.range.0),
            end: self.source.line(it.range.1.saturating_sub(1).max(it.range.0)),
            value: ExprId::UNKNOWN,
            expected: ExprId::UNKNOWN,
            namespace: None,
            parameters: (0, 0),
            text: (text_start as u32, self.facts.text.len() as u32),
        });
        self.open.push(Open { def: id, parameters: Vec::new(), returns: Vec::new() });
        if it.kind == DefKind::Function {
            self.locals.open(Block::Function);
            self.locals.enter_region(false);
        }
        id
    }

    /// Ends the current def, and gives the expression that stands for it.
    pub fn close(&mut self) -> ExprId {
        let Some(Open { def, parameters, returns }) = self.open.pop() else { return ExprId::UNKNOWN };
        if self.facts.def(def).kind == DefKind::Function {
            self.locals.leave_region(false);
            self.locals.close();
            if !self.facts.def(def).flags.has(Flags::DECLARED) {
                self.def_mut(def).value = self.either(&returns);
            }
        }
        let start = self.facts.parameters.len() as u32;
        self.facts.parameters.extend(parameters);
        self.def_mut(def).parameters = (start, self.facts.parameters.len() as u32);
        self.add(Expr::Def(def))
    }

    pub fn current(&self) -> DefId {
        self.open.last().map_or(DefId::FILE, |open| open.def)
    }

    pub fn def(&self, id: DefId) -> &Def {
        self.facts.def(id)
    }

    pub fn def_mut(&mut self, id: DefId) -> &mut Def {
        &mut self.facts.defs[id.0 as usize]
    }

    /// The open defs, innermost first.
    pub fn enclosing(&self) -> impl Iterator<Item = (DefId, &Def)> {
        self.open.iter().rev().map(|open| (open.def, self.facts.def(open.def)))
    }

    /// The class, object or extension whose receiver is meant here.
    pub fn enclosing_type(&self) -> Option<DefId> {
        let is_type = |def: &Def| matches!(def.kind, DefKind::Class | DefKind::Extension | DefKind::Object);
        self.enclosing().find(|(_, def)| is_type(def)).map(|(id, _)| id)
    }

    pub fn in_type(&self) -> bool {
        self.enclosing_type() == Some(self.current())
    }

    pub fn in_function(&self) -> bool {
        self.def(self.current()).kind == DefKind::Function
    }

    /// Makes a def start earlier, at its decorators.
    pub fn extend_upwards(&mut self, def: DefId, start: u32) {
        self.def_mut(def).first_line = self.source.line(start);
    }

    /// The nearest def that can hold bindings.
    pub fn scope(&self) -> DefId {
        self.enclosing().find(|(_, def)| def.kind != DefKind::Function).map_or(DefId::FILE, |(id, _)| id)
    }

    /// Adds a parameter to the current function, and gives the expression for its value inside.
    pub fn parameter(&mut self, name: impl Into<Name>, value: ExprId, flags: Flags) -> ExprId {
        let Some(open) = self.open.last_mut() else { return ExprId::UNKNOWN };
        open.parameters.push(Parameter { name: name.into(), value, flags });
        let expr = Expr::Parameter { function: open.def, index: open.parameters.len() as u32 - 1 };
        self.add(expr)
    }

    /// States what the current function is declared to return, as a value.
    pub fn declare_result(&mut self, value: ExprId) {
        let def = self.def_mut(self.current());
        def.value = value;
        def.flags |= Flags::DECLARED;
    }

    pub fn returns(&mut self, value: ExprId) {
        self.open.last_mut().into_iter().for_each(|open| open.returns.push(value));
    }

    /// As [`Self::returns`], for a value that takes its type from what the function should return.
    pub fn returns_expected(&mut self, value: ExprId) {
        let function = self.current();
        self.expect(value, |this| this.add(Expr::ExpectedResult(function)));
        self.returns(value);
    }

    /// Gives the file a doc line.
    pub fn describe_file(&mut self, doc: &str) {
        let start = self.facts.text.len() as u32;
        self.push_label("");
        self.push_label(doc);
        self.def_mut(DefId::FILE).text = (start, self.facts.text.len() as u32);
    }

    /// The path of a shared namespace inside another, which this file adds to.
    pub fn namespace(&mut self, outer: Name, name: &str) -> Name {
        let path = outer.child(Name::of(name));
        self.facts.namespaces.push(path);
        path
    }

    /// Says which function type a value should have, if it is a lambda. Its parameters follow.
    pub fn expect(&mut self, value: ExprId, expected: impl FnOnce(&mut Self) -> ExprId) {
        let is_function = |this: &Self, it| matches!(this.expr(it), Expr::Def(def) if this.def(def).kind == DefKind::Function);
        let options = match self.expr(value) {
            Expr::Either(options) => self.items(options).to_vec(),
            _ if is_function(self, value) => vec![value],
            _ => return,
        };
        let expected = expected(self);
        for option in options {
            if let (Expr::Def(def), true) = (self.expr(option), is_function(self, option)) {
                self.def_mut(def).expected = expected;
            }
        }
    }

    // Bindings: names that other files can look up.

    pub fn bind(&mut self, scope: DefId, name: impl Into<Name>, value: ExprId, space: Space, flags: Flags) {
        self.facts.bindings.push(Binding { scope, name: name.into(), value, space, flags });
    }

    /// Binds in the current scope what a variable of the current block ends up holding.
    pub fn export(&mut self, local: impl Into<Name>, name: impl Into<Name>, space: Space) {
        let binding = Binding {
            scope: self.scope(),
            name: name.into(),
            value: ExprId::UNKNOWN,
            space,
            flags: Flags::NONE,
        };
        self.exports.push((self.locals.block(), local.into(), binding));
    }

    pub fn base(&mut self, class: DefId, base: ExprId) {
        self.bind(class, Name::BASE, base, Space::Type, Flags::NONE);
    }

    // Local variables.

    pub fn open_block(&mut self, kind: Block) {
        self.locals.open(kind);
    }

    pub fn close_block(&mut self) {
        self.locals.close();
    }

    /// Makes the variables of the current block the bindings of the current def.
    pub fn publish_block(&mut self) {
        self.published.insert(self.locals.block(), self.current());
    }

    /// Starts code that may be skipped.
    pub fn enter_branch(&mut self) {
        self.locals.enter_region(false);
    }

    pub fn enter_loop(&mut self) {
        self.locals.enter_region(true);
    }

    /// Ends a branch or loop. `exits` says that it ends by leaving the function.
    pub fn leave(&mut self, exits: bool) {
        self.locals.leave_region(exits);
    }

    /// A variable of the whole block, assigned here. With `declared`, it holds that whatever is assigned.
    pub fn hoist(&mut self, name: impl Into<Name>, value: Option<ExprId>, declared: Option<ExprId>) {
        self.variable(self.locals.block(), name.into(), true, value, declared);
    }

    /// As [`Self::hoist`], for the whole function.
    pub fn hoist_to_body(&mut self, name: impl Into<Name>, value: Option<ExprId>, declared: Option<ExprId>) {
        self.variable(self.locals.body(), name.into(), true, value, declared);
    }

    /// As [`Self::hoist`], for the whole file.
    pub fn hoist_to_file(&mut self, name: impl Into<Name>, value: ExprId) {
        self.variable(Locals::FILE, name.into(), true, Some(value), None);
    }

    /// A new variable from here to the end of the block.
    pub fn declare(&mut self, name: impl Into<Name>, value: Option<ExprId>, declared: Option<ExprId>) {
        self.variable(self.locals.block(), name.into(), false, value, declared);
    }

    fn variable(
        &mut self,
        block: BlockId,
        name: Name,
        hoisted: bool,
        value: Option<ExprId>,
        declared: Option<ExprId>,
    ) {
        let id = self.locals.declare(block, name, Space::Value, hoisted);
        declared.into_iter().for_each(|instance| self.locals.set_type(id, instance));
        value.into_iter().for_each(|value| self.locals.write(id, value));
    }

    /// A name that means the same all through the block: a function, a type, an import.
    pub fn item(&mut self, name: impl Into<Name>, value: ExprId, space: Space) {
        let id = self.locals.declare(self.locals.block(), name.into(), space, true);
        self.locals.write_first(id, value);
    }

    pub fn assign(&mut self, name: impl Into<Name>, value: ExprId) {
        self.locals.write_named(name.into(), value, false);
    }

    /// Says that a variable is this for the rest of the current branch.
    pub fn narrow(&mut self, name: impl Into<Name>, value: ExprId) {
        self.locals.write_named(name.into(), value, true);
    }

    /// Whether a variable of this name has been declared so far.
    pub fn sees(&self, name: impl Into<Name>) -> bool {
        self.locals.sees(name.into(), Space::Value)
    }

    /// Whether the current block has a variable of this name.
    pub fn declares(&self, name: impl Into<Name>) -> bool {
        self.locals.named(self.locals.block(), name.into()).next().is_some()
    }

    // Expressions.

    pub fn add(&mut self, expr: Expr) -> ExprId {
        self.facts.exprs.push(expr);
        ExprId(self.facts.exprs.len() as u32 - 1)
    }

    pub fn expr(&self, id: ExprId) -> Expr {
        self.facts.expr(id)
    }

    pub fn list(&mut self, items: &[ExprId]) -> ListId {
        if items.is_empty() {
            return ListId::EMPTY;
        }
        let id = ListId(self.facts.lists.len() as u32);
        self.facts.lists.push(ExprId(items.len() as u32));
        self.facts.lists.extend_from_slice(items);
        id
    }

    pub fn items(&self, list: ListId) -> &[ExprId] {
        expr::list_at(&self.facts.lists, list)
    }

    pub fn name(&mut self, name: impl Into<Name>, space: Space) -> ExprId {
        let mut scopes = self.enclosing().filter(|(_, def)| def.kind != DefKind::Function);
        let scope = scopes.nth(usize::from(self.skips_scope)).map_or(DefId::FILE, |(id, _)| id);
        drop(scopes);
        let id = self.add(Expr::Name { name: name.into(), scope, space });
        self.uses.push((id, self.locals.tick()));
        id
    }

    pub fn member(&mut self, of: ExprId, name: impl Into<Name>, space: Space) -> ExprId {
        self.add(Expr::Member { of, name: name.into(), space })
    }

    pub fn instance(&mut self, of_type: ExprId) -> ExprId {
        if of_type.0 <= ExprId::NOTHING.0 { of_type } else { self.add(Expr::Instance(of_type)) }
    }

    pub fn type_of(&mut self, value: ExprId) -> ExprId {
        if value == ExprId::UNKNOWN { value } else { self.add(Expr::TypeOf(value)) }
    }

    /// Any value of this one's type.
    pub fn of_same_type(&mut self, value: ExprId) -> ExprId {
        let its_type = self.type_of(value);
        self.instance(its_type)
    }

    pub fn applied(&mut self, generic: ExprId, arguments: &[ExprId]) -> ExprId {
        if arguments.is_empty() {
            return generic;
        }
        let arguments = self.list(arguments);
        self.add(Expr::Applied { generic, arguments })
    }

    /// A value of a library type that holds these values.
    pub fn library(&mut self, name: impl Into<Name>, contents: &[ExprId]) -> ExprId {
        let arguments = self.list(contents);
        self.add(Expr::Library { name: name.into(), arguments })
    }

    /// A library type with these types as its arguments.
    pub fn library_type(&mut self, name: impl Into<Name>, arguments: &[ExprId]) -> ExprId {
        let contents: Vec<ExprId> = arguments.iter().map(|it| self.instance(*it)).collect();
        let value = self.library(name, &contents);
        self.type_of(value)
    }

    pub fn tuple(&mut self, items: &[ExprId]) -> ExprId {
        if items.len() > MAX_CONTENTS {
            self.collection(Name::LIST, items)
        } else {
            self.library(Name::TUPLE, items)
        }
    }

    /// A list or map written with these values. It may gain others later.
    pub fn collection(&mut self, kind: Name, values: &[ExprId]) -> ExprId {
        let is_named =
            |it: &ExprId| matches!(self.expr(*it), Expr::Name { .. } | Expr::Member { .. } | Expr::Def(_));
        let named = values.iter().copied().filter(is_named).take(MAX_CONTENTS);
        let options: Vec<ExprId> = named.chain([ExprId::UNKNOWN]).collect();
        let value = self.either(&options);
        if kind == Name::MAP {
            self.library(kind, &[ExprId::UNKNOWN, value])
        } else {
            self.library(kind, &[value])
        }
    }

    /// The type of functions with these types of parameters and result.
    pub fn function_type(&mut self, parameters: &[ExprId], result: ExprId) -> ExprId {
        self.open(Definition {
            flags: Flags::HIDDEN | Flags::ABSTRACT,
            ..Definition::hidden(DefKind::Function, (0, 0))
        });
        for parameter in parameters {
            let value = self.instance(*parameter);
            self.parameter(Name::ANONYMOUS, value, Flags::DECLARED);
        }
        let result = self.instance(result);
        self.declare_result(result);
        let signature = self.close();
        self.type_of(signature)
    }

    pub fn either(&mut self, options: &[ExprId]) -> ExprId {
        match options {
            [] => ExprId::NOTHING,
            [only] => *only,
            _ => {
                let options = self.list(options);
                self.add(Expr::Either(options))
            }
        }
    }

    pub fn both(&mut self, parts: &[ExprId]) -> ExprId {
        match parts {
            [] => ExprId::UNKNOWN,
            [only] => *only,
            _ => {
                let parts = self.list(parts);
                self.add(Expr::Both(parts))
            }
        }
    }

    pub fn alias(&mut self, target: ExprId, parameters: &[ExprId]) -> ExprId {
        let parameters = self.list(parameters);
        if parameters == ListId::EMPTY { target } else { self.add(Expr::Alias { target, parameters }) }
    }

    pub fn type_parameter(&mut self, bound: ExprId) -> ExprId {
        self.add(Expr::TypeParameter { bound, at: self.facts.exprs.len() as u32 })
    }

    pub fn set_bound(&mut self, parameter: ExprId, bound: ExprId) {
        self.facts.exprs[parameter.0 as usize] = Expr::TypeParameter { bound, at: parameter.0 };
    }

    /// The receiver here, or nothing known outside a class.
    pub fn this(&mut self) -> ExprId {
        self.enclosing_type().map_or(ExprId::UNKNOWN, |class| self.add(Expr::This(class)))
    }

    pub fn super_(&mut self) -> ExprId {
        self.enclosing_type().map_or(ExprId::UNKNOWN, |class| self.add(Expr::Super(class)))
    }

    /// The result of a call that is not itself a site.
    pub fn result(&mut self, callee: ExprId, arguments: &[ExprId]) -> ExprId {
        let list = self.list(arguments);
        let call = self.add(Expr::Call { callee, arguments: list });
        for (index, &argument) in arguments.iter().enumerate() {
            let value = if let Expr::Keyword { value, .. } = self.expr(argument) { value } else { argument };
            self.expect(value, |this| this.add(Expr::Expected { call, index: index as u32 }));
        }
        call
    }

    // Sites.

    pub fn call(&mut self, callee: ExprId, arguments: &[ExprId], at: u32) -> ExprId {
        let call = self.result(callee, arguments);
        self.site(SiteKind::Call, call, at)
    }

    /// A method that syntax calls without naming it.
    pub fn implicit(
        &mut self,
        receiver: ExprId,
        method: impl Into<Name>,
        arguments: &[ExprId],
        at: u32,
    ) -> ExprId {
        let callee = self.member(receiver, method, Space::Function);
        let call = self.result(callee, arguments);
        self.site(SiteKind::Implicit, call, at)
    }

    pub fn site(&mut self, kind: SiteKind, expr: ExprId, at: u32) -> ExprId {
        self.facts.sites.push(Site { kind, expr, owner: self.current(), line: self.source.line(at) });
        expr
    }

    pub fn site_count(&self) -> usize {
        self.facts.sites.len()
    }

    /// Gives earlier sites to another def.
    pub fn adopt_sites(&mut self, sites: std::ops::Range<usize>, owner: DefId) {
        self.facts.sites[sites].iter_mut().for_each(|site| site.owner = owner);
    }

    pub fn finish(mut self) -> SymbolFacts {
        if !self.open.is_empty() {
            self.settle();
        }
        compact::compact(self.facts, self.replaced)
    }

    /// Ends the walk, and points each use of a local at its value.
    pub fn settle(&mut self) {
        while !self.open.is_empty() {
            self.close();
        }
        let members: FxHashSet<_> =
            self.facts.bindings.iter().map(|it| (it.scope, it.name, it.space)).collect();
        let is_member = |scope, name, space| {
            members.contains(&(scope, name, space)) || members.contains(&(scope, name, Space::Any))
        };
        self.locals.settle(&is_member);
        if self.types_are_fixed {
            for (variable, first) in self.locals.reassigned() {
                let declared = self.of_same_type(first);
                self.locals.set_type(variable, declared);
            }
        }
        self.publish_variables();
        self.replaced = self.resolve_uses(&is_member);
        self.facts.bindings.sort_by_key(|binding| (binding.scope, binding.name));
    }

    /// Whether a name, once settled, means something that the file does not itself define.
    pub fn is_free(&self, id: ExprId) -> bool {
        let Expr::Name { name, scope, space } = self.expr(id) else { return true };
        let outwards = |at: &DefId| (*at != DefId::FILE).then(|| self.def(*at).parent);
        let mut bindings =
            std::iter::successors(Some(scope), outwards).flat_map(|at| self.facts.bound(at, name));
        let leads_out = |it: &Binding| {
            it.flags.has(Flags::IMPORTED | Flags::SUBMODULE)
                || matches!(self.expr(it.value), Expr::Def(def) if self.def(def).kind == DefKind::Namespace)
        };
        self.replaced.binary_search_by_key(&id, |(used, _)| *used).is_err()
            && bindings.find(|it| it.space.serves(space)).is_none_or(leads_out)
    }

    fn publish_variables(&mut self) {
        let mut values = Vec::new();
        for variable in &self.locals.variables {
            let Some(&scope) = self.published.get(&variable.block) else { continue };
            let flags = self.locals.final_values(variable, &mut values);
            let binding = |value| Binding { scope, name: variable.name, value, space: Space::Any, flags };
            self.facts.bindings.extend(values.drain(..).map(binding));
        }
        let mut done = FxHashSet::default();
        for &(block, local, binding) in &self.exports {
            for (id, variable) in self.locals.named(block, local) {
                if variable.space.serves(binding.space) && done.insert((id, binding.name)) {
                    let flags = self.locals.final_values(variable, &mut values);
                    let space = variable.space;
                    self.facts.bindings.extend(values.drain(..).map(|value| Binding {
                        value,
                        flags,
                        space,
                        ..binding
                    }));
                }
            }
        }
    }

    /// Each use of a local, with what it holds there.
    fn resolve_uses(&mut self, is_member: &impl Fn(DefId, Name, Space) -> bool) -> Vec<(ExprId, ExprId)> {
        let mut replaced = Vec::new();
        let mut values = Vec::new();
        for (id, place) in std::mem::take(&mut self.uses) {
            let Expr::Name { name, space, .. } = self.expr(id) else { continue };
            let found = self.locals.find(name, space, place, is_member).filter(|variable| {
                self.variables_are_callable
                    || space != Space::Function
                    || self.locals.variable(*variable).space != Space::Value
            });
            match found {
                Some(variable) => {
                    values.clear();
                    self.locals.reaching(variable, place, &mut values);
                    replaced
                        .push((id, if values.is_empty() { ExprId::UNKNOWN } else { self.either(&values) }));
                }
                None if self.names_reach_file => {}
                None => self.facts.exprs[id.0 as usize] = Expr::Global(name),
            }
        }
        replaced
    }

    fn path_prefix(&self) -> &str {
        let mut paths = self.open.iter().rev().map(|open| self.facts.label(open.def).path);
        paths.find(|path| !path.is_empty()).unwrap_or_default()
    }

    /// Adds one line to the label, with its white space made single.
    fn push_label(&mut self, text: &str) {
        let out = &mut self.facts.text;
        out.push('\n');
        let kept = text.char_indices().nth(MAX_LABEL_CHARS).map_or(text, |(end, _)| &text[..end]);
        let mut previous = "(";
        for word in kept.split_whitespace() {
            if word.starts_with(')') && previous.ends_with(',') {
                out.pop();
            } else if !previous.ends_with('(') && !word.starts_with(')') {
                out.push(' ');
            }
            out.push_str(word);
            previous = word;
        }
        if kept.len() < text.len() {
            out.push('…');
        }
    }
}
