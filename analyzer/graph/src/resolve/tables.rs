//! A language's [`Semantics`], with its lists of words turned into names.

use std::ops::Deref;

use gb_syntax::Language;
use gb_syntax::symbols::{Name, Semantics, Yields};
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) struct Tables {
    semantics: &'static Semantics,
    pub family: Name,
    pub constructors: Vec<Name>,
    pub call_operator: Vec<Name>,
    pub iterator: Vec<Name>,
    pub next: Vec<Name>,
    pub index_operator: Vec<Name>,
    pub dereference: Vec<Name>,
    /// The methods that call their receiver.
    pub invokers: Vec<Name>,
    pub builtins: FxHashSet<Name>,
    pub transparent: FxHashSet<Name>,
    pub wrappers: FxHashSet<Name>,
    pub maps: FxHashSet<Name>,
    pub top_types: FxHashSet<Name>,
    pub open_interfaces: FxHashSet<Name>,
    /// By method: the types that each rule is for, none meaning any.
    rules: FxHashMap<Name, Vec<(Vec<Name>, Yields)>>,
}

fn names(words: &[&str]) -> impl Iterator<Item = Name> {
    words.iter().copied().map(Name::of)
}

impl Tables {
    pub fn new(language: Language) -> Self {
        let semantics = language.semantics();
        let mut rules: FxHashMap<Name, Vec<_>> = FxHashMap::default();
        for rule in semantics.library {
            for method in names(rule.methods) {
                rules.entry(method).or_default().push((names(rule.on).collect(), rule.yields));
            }
        }
        Self {
            semantics,
            family: Name::of(language.family().id()),
            constructors: names(semantics.constructors).chain([Name::NEW]).collect(),
            call_operator: names(semantics.call_operator).chain([Name::CALL]).collect(),
            iterator: names(semantics.iterator).collect(),
            next: names(semantics.next).collect(),
            index_operator: names(semantics.index_operator).collect(),
            dereference: names(semantics.dereference).collect(),
            invokers: semantics
                .library
                .iter()
                .filter(|it| it.yields == Yields::Invoked)
                .flat_map(|it| names(it.methods))
                .collect(),
            builtins: names(semantics.builtins).collect(),
            transparent: names(semantics.transparent).collect(),
            wrappers: names(semantics.wrappers).collect(),
            maps: names(semantics.maps).chain([Name::MAP]).collect(),
            top_types: names(semantics.top_types).collect(),
            open_interfaces: names(semantics.open_interfaces).collect(),
            rules,
        }
    }

    /// The rule for a method of a type. With `exactly`, rules for any type do not count.
    pub fn rule(&self, on: Name, method: Name, exactly: bool) -> Option<Yields> {
        let mut rules = self.rules.get(&method)?.iter();
        rules
            .find(|(types, _)| types.contains(&on) || types.is_empty() && !exactly)
            .map(|(_, yields)| *yields)
    }
}

impl Deref for Tables {
    type Target = Semantics;

    fn deref(&self) -> &Semantics {
        self.semantics
    }
}
