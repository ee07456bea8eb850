//! What a Python definition does when its file is loaded, apart from what it does when called.

use gb_syntax::INERT_DECORATORS;
use gb_syntax::details::Decorator;
use std::ops::RangeInclusive;

use gb_graph::symbols::{SymbolGraph, SymbolId, SymbolKind};

/// Bases of the standard library that keep no list of their subclasses.
const INERT_BASES: &[&str] = &[
    "object", "ABC", "Enum", "IntEnum", "StrEnum", "Flag", "NamedTuple", "TypedDict", "Protocol", "Generic",
    "TestCase",
];

pub(super) fn may_register(decorator: &Decorator) -> bool {
    match decorator.last_name() {
        "fixture" => decorator
            .arguments
            .iter()
            .any(|argument| matches!(argument.keyword.as_deref(), Some("autouse" | "name"))),
        last => !INERT_DECORATORS.contains(&last),
    }
}

/// Whether defining a subclass may run code: a metaclass, `__init_subclass__`, or a framework's base.
pub(super) fn notes_subclasses(graph: &SymbolGraph, class: SymbolId) -> bool {
    let file = &graph.project()[class.file];
    let is_foreign = |word: &str| {
        let first = word.split('.').next();
        let mut imports = file.facts.imports.iter().zip(&file.resolutions);
        imports.any(|(import, found)| {
            let local =
                import.alias.as_deref().or(import.name.as_deref()).or(import.specifier.split('.').next());
            local == first && found.file().is_none()
        }) && !INERT_BASES.contains(&word.rsplit('.').next().unwrap_or(word))
    };
    let bases = graph.card(class).signature.split(['(', ')', ',']);
    let mut bases = bases.filter_map(|it| it.trim().split('[').next());
    bases.any(|base| is_foreign(base) || base.contains("metaclass"))
        || graph.decorators(class).any(|decorator| decorator.name.contains("metaclass"))
        || ["__init_subclass__", "__metaclass__"].iter().any(|name| graph.has_own_member(class, name))
}

/// The lines of a function that run only when it is called: not its decorators, name or defaults.
pub(super) fn bodies(graph: &SymbolGraph, symbol: SymbolId) -> Vec<RangeInclusive<u32>> {
    if !matches!(graph.kind(symbol), SymbolKind::Function | SymbolKind::Method) {
        return Vec::new();
    }
    // A body starts at its colon, whose line is the header's.
    graph.bodies(symbol).map(|body| body.start.line + 1..=body.end.line).collect()
}
