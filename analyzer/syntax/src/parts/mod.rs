//! A file as the parts that can change apart: the bodies of its functions, and the statements that run when
//! it is loaded. Comments and blank lines are in neither.

mod statements;

use std::collections::BTreeMap;
use std::ops::Range;

use bitcode::{Decode, Encode};
use xxhash_rust::xxh3::Xxh3;

pub(crate) use statements::{BODY, TopLevel, calls, is_name, split_at_commas};

use crate::SymbolFacts;
use crate::details::names_in;
use crate::landmarks::{Landmarks, covers, unquoted};
use crate::outline::{Outline, TokenKind};
use crate::source::Source;
use crate::spec::Spec;
use crate::symbols::{DefKind, Flags};

/// The comments that tell a compiler or a test runner what to do.
const DIRECTIVES: &[&str] = &[
    "//go:", "//export ", "+build", "#include", "#cgo", "-environment", "@jsx", "@ts-",
    "frozen_string_literal", "coding:",
];
/// The methods that change the container that they are called on.
const MUTATORS: &[&str] = &[
    "append", "add", "update", "extend", "pop", "clear", "insert", "remove", "setdefault", "push", "set",
    "delete",
];
const CLOSURE: &str = ".<closure ";
const PERSISTS: &[&str] = &["commit", "save", "execute"];

#[derive(Debug, Default, Clone, Encode, Decode)]
pub struct Parts {
    pub functions: Vec<Function>,
    pub statements: Vec<Statement>,
}

/// A body, without those of the functions inside it.
#[derive(Debug, Clone, Encode, Decode)]
pub struct Function {
    /// Its path in the file. Overloads share one. One with no name is known by its place in what is around it.
    pub key: String,
    pub hash: u64,
    /// From its first decorator to its end.
    pub lines: (u32, u32),
    /// It may keep a result, and so not do again what it did the first time.
    pub may_cache: bool,
    /// It changes a variable of its file or class.
    pub writes_globals: bool,
    /// It looks as if it wrote to a database.
    pub persists: bool,
    pub mentions: Vec<Mention>,
}

/// A statement outside every function, without the bodies in it. An import is one for each name.
#[derive(Debug, Clone, Encode, Decode)]
pub struct Statement {
    pub hash: u64,
    pub lines: (u32, u32),
    pub effect: Effect,
    /// The keys of the functions whose bodies it holds.
    pub functions: Vec<String>,
    /// It is an import, and nothing else in its file mentions what it binds.
    pub is_unused: bool,
    pub mentions: Vec<Mention>,
}

/// What running a statement does.
#[derive(Debug, Default, Clone, PartialEq, Encode, Decode)]
pub struct Effect {
    pub kind: EffectKind,
    pub binds: Vec<String>,
    /// The outermost class or the type that it adds a member to.
    pub class: Option<String>,
    /// Other files can use what it binds.
    pub is_visible: bool,
}

#[derive(Debug, Default, Clone, PartialEq, Encode, Decode)]
pub enum EffectKind {
    /// It may do anything.
    #[default]
    Unknown,
    /// It gives names their values, and does nothing else.
    Value,
    /// The same, provided that these classes keep to themselves when they are made.
    Instances(Vec<String>),
    /// It gives a name a type, and no value.
    Annotation,
    Function,
    Class,
    /// With no `name`, it binds the module or its default export. `*` is every name.
    Import {
        module: String,
        name: Option<String>,
    },
    /// It sets what importers get under a name of their own choosing.
    DefaultExport,
    /// It runs only when its file is the main program.
    Script,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub struct Mention {
    pub name: String,
    /// It follows a dot or stands in a string, so it may be another file's.
    pub is_member: bool,
    /// No dot follows it: the thing itself is used, and not one of its members.
    pub is_whole: bool,
}

impl Effect {
    pub(crate) fn new(kind: EffectKind, binds: &[&str]) -> Self {
        Self { kind, binds: binds.iter().copied().map(String::from).collect(), class: None, is_visible: true }
    }

    pub(crate) fn import(module: &str, name: Option<&str>, local: &str) -> Self {
        Self::new(
            EffectKind::Import { module: unquoted(module).into(), name: name.map(String::from) },
            &[local],
        )
    }
}

impl Parts {
    /// What is kept of a version that is only compared with later ones.
    pub fn without_mentions(&self) -> Self {
        let mut parts = self.clone();
        parts.functions.iter_mut().for_each(|function| function.mentions = Vec::new());
        parts.statements.iter_mut().for_each(|statement| statement.mentions = Vec::new());
        parts
    }

    /// Every function around a line.
    pub fn functions_at(&self, line: u32) -> impl Iterator<Item = &Function> {
        self.functions.iter().filter(move |function| (function.lines.0..=function.lines.1).contains(&line))
    }

    pub fn statements_at(&self, line: u32) -> impl Iterator<Item = &Statement> {
        self.statements
            .iter()
            .filter(move |statement| (statement.lines.0..=statement.lines.1).contains(&line))
    }

    pub(crate) fn new(spec: &Spec, source: &Source, symbols: &SymbolFacts, found: &Landmarks) -> Self {
        let code = Outline::new(spec, source, found);
        let file = File { code: &code, found };
        let bodies = file.bodies(symbols, spec.tests.top_level.has_closures);
        // For each token, the innermost body that holds it.
        let mut owners = vec![None; code.tokens.len()];
        for (at, body) in bodies.iter().enumerate() {
            owners[body.tokens.clone()].fill(Some(at));
        }
        let mut keys = Vec::from_iter(bodies.iter().map(|body| body.name.to_owned()));
        let mut parts = Self::default();
        // The indent of the open `if __name__ == "__main__":`.
        let mut script = None;
        for range in statements::split(spec.tests.top_level, &code, &owners) {
            let own = Vec::from_iter(range.clone().filter(|&at| owners[at].is_none()));
            let hash = file.hash(&own);
            let starts_inside =
                |body: &Body| range.start < body.tokens.start && body.tokens.start <= range.end;
            let first = bodies.partition_point(|body| body.tokens.start <= range.start);
            let inside = first..first + bodies[first..].iter().take_while(|body| starts_inside(body)).count();
            let is_outermost = |at: usize| {
                bodies[at].tokens.start.checked_sub(1).is_none_or(|before| owners[before].is_none())
            };
            for (nth, at) in
                inside.clone().filter(|&at| bodies[at].name.is_empty() && is_outermost(at)).enumerate()
            {
                keys[at] = format!("<{hash:x}.{nth}>");
            }
            let lines = (code.tokens[range.start].line, code.tokens[range.end - 1].line);
            let class = outermost_class(symbols, lines.0);
            let indent = code.tokens[range.start].indent;
            let effects = match script.filter(|header| indent > *header) {
                Some(_) => vec![Effect::new(EffectKind::Script, &[])],
                None => {
                    let effects = statements::effects(spec.tests.top_level, &code, range, &owners);
                    script = effects.iter().any(|effect| effect.kind == EffectKind::Script).then_some(indent);
                    effects
                }
            };
            for mut effect in effects {
                effect.class = effect.class.or_else(|| class.map(String::from));
                let (hash, mentions) = match effect.kind {
                    EffectKind::Import { .. } => {
                        let placed = (&effect, code.tokens[own[0]].indent);
                        (xxhash_rust::xxh3::xxh3_64(format!("{placed:?}").as_bytes()), Vec::new())
                    }
                    _ => (hash, file.mentions(&own)),
                };
                let functions = keys[inside.clone()].iter().filter(|key| !key.is_empty()).cloned().collect();
                parts.statements.push(Statement {
                    hash,
                    lines,
                    effect,
                    functions,
                    is_unused: false,
                    mentions,
                });
            }
        }
        parts.statements.extend(directives(&code, (spec.tests.top_level.directives)(&code)));
        let mut closures: BTreeMap<usize, usize> = BTreeMap::new();
        for (at, body) in bodies.iter().enumerate() {
            let around = body.tokens.start.checked_sub(1).and_then(|before| owners[before]);
            if let Some(around) = around.filter(|_| keys[at].is_empty()) {
                let nth = closures.entry(around).and_modify(|count| *count += 1).or_default();
                keys[at] = format!("{}{CLOSURE}{nth}>", keys[around]);
            }
        }
        let values = parts.statements.iter().filter(|statement| {
            use EffectKind::{Class, Instances, Unknown, Value};
            matches!(statement.effect.kind, Value | Instances(_) | Class | Unknown)
        });
        let globals =
            Vec::from_iter(values.flat_map(|statement| &statement.effect.binds).map(String::as_str));
        let mut own_tokens: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for (at, owner) in owners.iter().enumerate() {
            owner.inspect(|&owner| own_tokens.entry(owner).or_default().push(at));
        }
        let function = |(at, body): (usize, &Body)| {
            let own = own_tokens.get(&at).map_or(&[][..], Vec::as_slice);
            let says = |test: &dyn Fn(usize) -> bool| own.iter().any(|&at| test(at));
            Function {
                key: keys[at].clone(),
                hash: file.hash(own),
                lines: body.lines,
                may_cache: says(&|at| file.may_cache(at)),
                writes_globals: says(&|at| file.writes_global(at, &globals, body.name)),
                persists: says(&|at| PERSISTS.contains(&code.code(at)) && code.before(at, 1) == "."),
                mentions: file.mentions(own),
            }
        };
        parts.functions = bodies.iter().enumerate().map(function).collect();
        parts.mark_unused_imports();
        parts
    }

    fn mark_unused_imports(&mut self) {
        let in_statements = self.statements.iter().flat_map(|statement| &statement.mentions);
        let mentions = self.functions.iter().flat_map(|function| &function.mentions).chain(in_statements);
        let used = rustc_hash::FxHashSet::from_iter(mentions.map(|mention| mention.name.clone()));
        for statement in self
            .statements
            .iter_mut()
            .filter(|statement| matches!(statement.effect.kind, EffectKind::Import { .. }))
        {
            statement.is_unused = !statement.effect.binds.iter().any(|name| used.contains(name));
        }
    }
}

/// The key of the named function that a closure is in, or else the key itself.
pub fn outside_closures(key: &str) -> &str {
    key.split(CLOSURE).next().unwrap_or(key)
}

/// Whether a name suggests that results are kept.
pub fn names_a_cache(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    ["cache", "memoi", "singleton"].iter().any(|word| name.contains(word)) || name == "memo"
}

/// Not the class whose own header is on this line.
fn outermost_class(symbols: &SymbolFacts, line: u32) -> Option<&str> {
    let holds = |id: &_| {
        let def = symbols.def(*id);
        def.kind == DefKind::Class && def.line < line && line <= def.end
    };
    symbols.def_ids().find(holds).map(|id| symbols.label(id).path)
}

fn directives(code: &Outline, own: &[&str]) -> Option<Statement> {
    let mut hasher = Xxh3::new();
    // With cgo, comments are C.
    let all_count = code.comments.iter().any(|(_, text)| text.contains("#include"));
    let mut found = code
        .comments
        .iter()
        .filter(|(_, text)| all_count || DIRECTIVES.iter().chain(own).any(|word| text.contains(word)))
        .peekable();
    found.peek()?;
    found.for_each(|(_, text)| hasher.update(text.as_bytes()));
    Some(Statement {
        hash: hasher.digest(),
        lines: (0, 0),
        effect: Effect::default(),
        functions: Vec::new(),
        is_unused: false,
        mentions: Vec::new(),
    })
}

struct Body<'a> {
    /// Empty for a function with no name.
    name: &'a str,
    tokens: Range<usize>,
    lines: (u32, u32),
}

struct File<'a> {
    code: &'a Outline,
    found: &'a Landmarks,
}

impl File<'_> {
    /// In source order. A function with no name inside another counts only if it has lines of its own.
    fn bodies<'s>(&self, symbols: &'s SymbolFacts, has_closures: bool) -> Vec<Body<'s>> {
        let (code, all) = (self.code, &self.found.bodies);
        let mut bodies = Vec::new();
        for (id, place) in symbols.def_ids().zip(&self.found.defs) {
            let def = symbols.def(id);
            if def.kind != DefKind::Function {
                continue;
            }
            let is_hidden = def.flags.intersects(Flags::HIDDEN);
            let later = all[all.partition_point(|body| body.0 < place.range.0.max(place.name_at))..].iter();
            let own = later.take_while(|body| body.0 < place.range.1).filter(|body| body.1 <= place.range.1);
            let Some(&body) = own.min_by_key(|body| std::cmp::Reverse(body.1)) else { continue };
            let mut tokens = code.between(body);
            // Python's body starts at its colon, and a docstring is read without a call.
            tokens.start += usize::from(code.code(tokens.start) == ":");
            tokens.start += usize::from(tokens.start < tokens.end && self.is_docstring(tokens.start));
            let is_last =
                code.between((body.1, place.range.1)).all(|at| matches!(code.code(at), "end" | ";"));
            if is_last && (!is_hidden || has_closures && body.1 == place.range.1) {
                let name = if is_hidden { "" } else { symbols.label(id).path };
                bodies.push(Body { name, tokens, lines: (def.first_line, def.end) });
            }
        }
        bodies.sort_by_key(|body| (body.tokens.start, std::cmp::Reverse(body.tokens.end)));
        let mut covered = 0;
        bodies.retain(|body| {
            let is_kept =
                !body.name.is_empty() || body.tokens.start >= covered || body.lines.0 < body.lines.1;
            covered = covered.max(body.tokens.end);
            is_kept
        });
        bodies
    }

    fn is_docstring(&self, at: usize) -> bool {
        self.code.is(at, TokenKind::String) && covers(&self.found.docstrings, self.code.offsets(at).0)
    }

    /// Line breaks, indentation and gaps count, since each is syntax somewhere.
    fn hash(&self, tokens: &[usize]) -> u64 {
        let mut hasher = Xxh3::new();
        for &at in tokens {
            let token = &self.code.tokens[at];
            let has_gap = at > 0 && self.code.offsets(at - 1).1 < self.code.offsets(at).0;
            hasher.update(&[
                0xff,
                u8::from(token.starts_line),
                u8::from(has_gap || token.starts_line),
                token.indent as u8,
            ]);
            self.code.written(at).split('\r').for_each(|piece| hasher.update(piece.as_bytes()));
        }
        hasher.digest()
    }

    fn mentions(&self, tokens: &[usize]) -> Vec<Mention> {
        let mut found = Vec::new();
        for &at in tokens {
            let (word, before, next) = self.code.around(at);
            match self.code.tokens[at].kind {
                TokenKind::Word => found.push((word, matches!(before, "." | "::"), next != ".")),
                TokenKind::String if !self.is_docstring(at) => {
                    let text = unquoted(self.code.written(at));
                    // A name to be looked up, or a template with code in it.
                    if !text.contains(' ') || text.contains('{') {
                        found.extend(names_in(text).map(|name| (name, true, false)));
                    }
                }
                _ => {}
            }
        }
        found.sort_unstable();
        found.dedup();
        found
            .into_iter()
            .map(|(name, is_member, is_whole)| Mention { name: name.into(), is_member, is_whole })
            .collect()
    }

    fn may_cache(&self, at: usize) -> bool {
        let code = self.code;
        let sets_class = code.reads(at, &["cls", "."]) && code.code(at + 3) == "=";
        // `static $made`, `self::$made`
        let variable = at + 1 + usize::from(code.code(at + 1) == "::");
        let keeps_in_php = matches!(code.code(at), "static" | "self") && code.code(variable).starts_with('$');
        code.code(at) == "global"
            || code.reads(at, &["||", "="])
            || sets_class
            || keeps_in_php
            || matches!(code.code(at), "computeIfAbsent" | "getOrComputeIfAbsent" | "putIfAbsent")
            || names_a_cache(code.code(at))
    }

    fn writes_global(&self, at: usize, globals: &[&str], function: &str) -> bool {
        let code = self.code;
        let (word, before, next) = code.around(at);
        let is_assigned =
            |at| code.code(at) == "=" || matches!(code.code(at), "+" | "-") && code.code(at + 1) == "=";
        let is_class =
            matches!(word, "cls" | "__class__") && !function.to_ascii_lowercase().contains("setup");
        let is_changed = || match next {
            "[" => is_assigned(code.past(at + 1)),
            "." => {
                let last = (at + 2..).step_by(2).find(|&member| code.code(member + 1) != ".").unwrap_or(at);
                let past = if code.code(last + 1) == "[" { code.past(last + 1) } else { last + 1 };
                is_assigned(past) || MUTATORS.contains(&code.code(last)) && code.code(last + 1) == "("
            }
            _ => false,
        };
        word == "global" && next != "."
            || matches!(next, "[" | ".")
                && (is_class || (before != "." || code.before(at, 2) == "self") && globals.contains(&word))
                && is_changed()
    }
}

#[cfg(test)]
mod tests;
