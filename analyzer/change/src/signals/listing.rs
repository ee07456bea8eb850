//! One version of a file: its tokens, and the function, class or test that owns each.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Deref, Range};

use gb_syntax::outline::{Outline, TokenKind};
use gb_syntax::symbols::{DefId, DefKind, Flags};
use gb_syntax::{Language, Problem, SymbolFacts};

use super::among;
use crate::diff::Version;

/// No statement that matters here is longer, and the bound keeps nested ones linear.
const LONGEST_STATEMENT: usize = 2000;
const TEST_CALLS: &str = "it test specify scenario example xit xtest fit testWidgets property Run should \
    TEST_CASE SCENARIO ignore pending";

pub(super) struct Listing {
    outline: Outline,
    pub language: Language,
    pub is_test_file: bool,
    pub facts: SymbolFacts,
    pub problem: Option<Problem>,
    /// Each before those inside it. The first is the file.
    pub units: Vec<Unit>,
    /// For each token, a position in `units`.
    owners: Vec<usize>,
}

pub(super) struct Unit {
    /// `Class.method`, or the title of a test.
    pub name: String,
    /// `None` for a test that is declared by a call.
    pub def: Option<DefId>,
    pub tokens: Range<usize>,
    pub is_test: bool,
    pub is_test_code: bool,
}

impl Deref for Listing {
    type Target = Outline;

    fn deref(&self) -> &Outline {
        &self.outline
    }
}

impl Listing {
    pub fn read(version: Option<&Version>, fallback: Language) -> Self {
        let (path, bytes) = version.map_or(("", &[][..]), |it| (&it.path, &it.bytes));
        let named = Language::of_path(path);
        let language = named.unwrap_or(fallback);
        let facts = gb_syntax::read(language, bytes);
        let mut listing = Self {
            outline: Outline::read(language, bytes),
            language,
            is_test_file: named.is_some() && gb_graph::is_test_path(path, language),
            facts: facts.symbols,
            problem: facts.imports.problem,
            units: Vec::new(),
            owners: Vec::new(),
        };
        let mut units = Vec::from_iter(listing.facts.def_ids().filter_map(|id| listing.defined(id)));
        if listing.is_test_file {
            units.extend((0..listing.tokens.len()).filter_map(|at| listing.titled_test(at)));
        }
        units.sort_by_key(|it| (it.tokens.start, std::cmp::Reverse(it.tokens.end)));
        listing.owners = vec![0; listing.tokens.len()];
        for (position, unit) in units.iter().enumerate() {
            listing.owners[unit.tokens.clone()].fill(position);
        }
        listing.units = units;
        listing
    }

    /// Python and JavaScript are parsed exactly, so a problem there is the code's and not a grammar's.
    pub fn is_lost(&self) -> bool {
        let is_exact = self.language == Language::Python || self.is_javascript();
        self.problem.is_some() && (is_exact || self.units.len() == 1)
    }

    pub fn is_javascript(&self) -> bool {
        matches!(self.language, Language::JavaScript | Language::TypeScript | Language::Tsx)
    }

    pub fn owner(&self, at: usize) -> &Unit {
        &self.units[self.owners.get(at).copied().unwrap_or(0)]
    }

    pub fn names(&self) -> BTreeSet<&str> {
        self.units.iter().map(|it| it.name.as_str()).collect()
    }

    /// The units by name, without the names that several share.
    pub fn unique_units(&self) -> BTreeMap<&str, &Unit> {
        let mut named = BTreeMap::new();
        for unit in &self.units {
            named.entry(unit.name.as_str()).and_modify(|it| *it = None).or_insert(Some(unit));
        }
        named.into_iter().filter_map(|(name, unit)| Some((name, unit?))).collect()
    }

    /// A token as it counts in a comparison: nothing for the marks that formatters add and remove.
    pub fn essence(&self, at: usize) -> Option<&str> {
        match self.written(at) {
            text if self.is(at, TokenKind::String) => Some(text.trim_matches(['"', '\'', '`'])),
            "(" | ")" | "{" | "}" | "," | ";" | "\\" => None,
            text => Some(text),
        }
    }

    pub fn starts_statement(&self, at: usize) -> bool {
        let before = self.before(at, 1);
        matches!(before, ";" | "{" | "}")
            || self.tokens.get(at).is_some_and(|it| it.starts_line)
                && !among(before, "( [ , . = => || && ? :=")
    }

    /// From a token to the end of its statement, or of the brackets around it.
    pub fn statement(&self, start: usize) -> Range<usize> {
        let limit = self.tokens.len().min(start + LONGEST_STATEMENT);
        let mut at = start + 1;
        while at < limit && !matches!(self.code(at), ";" | ")" | "]" | "}") {
            let goes_on = || self.code(at) == "." || among(self.before(at, 1), ". , \\ == != || && = +");
            if self.tokens[at].starts_line && !goes_on() {
                break;
            }
            at = self.past(at);
        }
        start..at.min(limit)
    }

    /// The innermost conditional around a token, within its function.
    pub fn conditional_around(&self, at: usize) -> Option<&Range<usize>> {
        let earlier = &self.conditionals[..self.conditionals.partition_point(|it| it.start <= at)];
        let floor = self.owner(at).tokens.start;
        earlier.iter().rev().take_while(|it| it.start >= floor).find(|it| it.contains(&at))
    }

    fn defined(&self, id: DefId) -> Option<Unit> {
        let (def, name) = (self.facts.def(id), self.facts.label(id).path);
        if def.flags.has(Flags::HIDDEN) {
            return None;
        }
        let from = |line: u32| self.tokens.partition_point(|it| it.line < line);
        let start = from(def.first_line);
        let tokens =
            if id == DefId::FILE { 0..self.tokens.len() } else { start..from(def.end + 1).max(start) };
        let is_marked = def.flags.has(Flags::TEST);
        let is_test = def.kind == DefKind::Function
            && match self.language {
                // Everything in a test module bears the mark, helpers too.
                Language::Rust => (start..from(def.line + 1))
                    .take_while(|at| self.code(*at) != "fn")
                    .any(|at| among(self.code(at), "test rstest test_case") && self.before(at, 1) != "("),
                _ if self.is_javascript() => false,
                _ => {
                    let last = name.rsplit('.').next().unwrap_or(name);
                    is_marked || self.is_test_file && (last.starts_with("test") || last.starts_with("Test"))
                }
            };
        let is_test_code = self.is_test_file || is_marked || is_test;
        Some(Unit { name: name.into(), def: Some(id), tokens, is_test, is_test_code })
    }

    /// `it("adds", …)`, `test.each(…)("adds", …)`, `it "adds" do … end`, `"adds" in {…}`.
    fn titled_test(&self, at: usize) -> Option<Unit> {
        let unit = |title: usize, end: usize| {
            let name = self.essence(title)?.to_owned();
            Some(Unit { name, def: None, tokens: at..end, is_test: true, is_test_code: true })
        };
        if self.is(at, TokenKind::String) {
            let is_spec = self.language == Language::Scala && among(self.code(at + 1), "in ignore");
            return if is_spec && self.code(at + 2) == "{" { unit(at, self.past(at + 2)) } else { None };
        }
        let is_foreign = self.before(at, 1) == "." && !among(self.before(at, 2), "t Deno QUnit");
        let has_titles = !matches!(self.language, Language::Python | Language::Rust | Language::Java);
        if !has_titles || is_foreign || !among(self.code(at), TEST_CALLS) {
            return None;
        }
        let mut next = at + 1;
        while self.code(next) == "." {
            next += 2;
            if self.code(next) == "(" && self.code(self.past(next)) == "(" {
                next = self.past(next);
            }
        }
        let title = next + usize::from(self.code(next) == "(");
        if !self.is(title, TokenKind::String) {
            return None;
        }
        let mut end = self.statement(at).end.max(self.past(next));
        if (title..end).rev().take(8).any(|it| self.code(it) == "do") {
            end = self.block_end(end);
        }
        // Elixir's grammar has already made a definition of it.
        if self.language == Language::Elixir { None } else { unit(title, end) }
    }

    /// Past the `end` that closes the Ruby block in which a token lies.
    fn block_end(&self, inside: usize) -> usize {
        let mut depth = 1;
        let closer = (inside..self.tokens.len()).find(|&at| {
            match self.code(at) {
                _ if among(self.before(at, 1), ". :") || self.code(at + 1) == ":" => {}
                "do" | "def" | "begin" | "case" => depth += 1,
                "if" | "unless" | "while" | "until" | "class" | "module" => {
                    depth += i32::from(self.tokens[at].starts_line || self.before(at, 1) == "=");
                }
                "end" => depth -= 1,
                _ => {}
            }
            depth == 0
        });
        closer.map_or(self.tokens.len(), |at| at + 1)
    }
}
