//! One version of a file: its tokens, and the function, class or test that owns each.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Deref, Range};

use gb_syntax::outline::Outline;
use gb_syntax::symbols::{DefId, Flags};
use gb_syntax::{FileKind, Language, Problem, SymbolFacts};

use crate::diff::Version;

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
        let named = FileKind::of_path(path);
        let kind = named.unwrap_or(fallback.into());
        let (facts, outline) = gb_syntax::read_with_outline(kind, bytes);
        let mut listing = Self {
            outline,
            language: kind.language,
            is_test_file: named.is_some() && gb_graph::is_test_path(path, kind.language),
            facts: facts.symbols,
            problem: facts.imports.problem,
            units: Vec::new(),
            owners: Vec::new(),
        };
        let tests =
            facts.details.tests.into_iter().filter(|test| listing.is_test_file || !test.needs_test_file);
        let (functions, titled): (Vec<_>, Vec<_>) = tests.partition(|test| test.def.is_some());
        let functions = BTreeSet::from_iter(functions.iter().filter_map(|test| test.def));
        let mut units = Vec::from_iter(
            listing.facts.def_ids().filter_map(|id| listing.defined(id, functions.contains(&id))),
        );
        units.extend(titled.into_iter().map(|test| Unit {
            tokens: listing.within(test.span),
            name: test.name,
            def: None,
            is_test: true,
            is_test_code: true,
        }));
        units.sort_by_key(|it| (it.tokens.start, std::cmp::Reverse(it.tokens.end)));
        listing.owners = vec![0; listing.tokens.len()];
        for (position, unit) in units.iter().enumerate() {
            listing.owners[unit.tokens.clone()].fill(position);
        }
        listing.units = units;
        listing
    }

    /// Where the parser is exact, a problem is the code's and not a grammar's.
    pub fn is_lost(&self) -> bool {
        self.problem.is_some() && (self.language.spec().is_parsed_exactly || self.units.len() == 1)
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

    /// The innermost conditional around a token, within its function.
    pub fn conditional_around(&self, at: usize) -> Option<&Range<usize>> {
        let earlier = &self.conditionals[..self.conditionals.partition_point(|it| it.start <= at)];
        let floor = self.owner(at).tokens.start;
        earlier.iter().rev().take_while(|it| it.start >= floor).find(|it| it.contains(&at))
    }

    fn defined(&self, id: DefId, is_test: bool) -> Option<Unit> {
        let (def, name) = (self.facts.def(id), self.facts.label(id).path);
        if def.flags.intersects(Flags::HIDDEN) {
            return None;
        }
        let from = |line: u32| self.tokens.partition_point(|it| it.line < line);
        let start = from(def.first_line);
        let tokens =
            if id == DefId::FILE { 0..self.tokens.len() } else { start..from(def.end + 1).max(start) };
        let is_test_code = self.is_test_file || def.flags.intersects(Flags::TEST) || is_test;
        Some(Unit { name: name.into(), def: Some(id), tokens, is_test, is_test_code })
    }
}
