//! What a Python definition does when its file is loaded, apart from what it does when called.

use gb_syntax::INERT_DECORATORS;
use gb_syntax::details::Decorator;
use std::ops::RangeInclusive;

use gb_graph::File;
use gb_graph::symbols::{SymbolGraph, SymbolId, SymbolKind};

/// Bases of the standard library that keep no list of their subclasses.
const INERT_BASES: &[&str] = &[
    "object", "ABC", "Enum", "IntEnum", "StrEnum", "Flag", "NamedTuple", "TypedDict", "Protocol", "Generic",
    "TestCase",
];
/// The packages whose classes take no note of a subclass or an instance. Code reaches one only by its name.
const PLAIN_PACKAGES: &[&str] = &[
    "typing", "typing_extensions", "enum", "abc", "collections", "argparse", "ast", "contextlib", "datetime",
    "decimal", "html", "http", "io", "json", "pathlib", "string", "unittest", "django.forms", "django.views",
    "django.http", "django.test", "django.core.exceptions", "django.core.signing", "django.core.validators",
    "rest_framework.serializers", "rest_framework.views", "rest_framework.generics",
    "rest_framework.viewsets", "rest_framework.permissions", "rest_framework.test", "pydantic", "wtforms",
    "flask_wtf", "flask.views",
];

/// Whether a class that a file writes as `forms.Form` or `BaseModel` comes from one of those.
pub(crate) fn is_plain_library_class(file: &File, written: &str) -> bool {
    let (first, rest) = written.split_at(written.find('.').unwrap_or(written.len()));
    let mut imports = file.facts.imports.iter().zip(&file.resolutions);
    imports.any(|(import, found)| {
        let origin = match (&import.alias, &import.name) {
            (Some(local), Some(name)) | (None, Some(local @ name)) if local == first => {
                format!("{}.{name}{rest}", import.specifier)
            }
            (Some(local), None) if local == first => format!("{}{rest}", import.specifier),
            (None, None) if import.specifier.split('.').next() == Some(first) => written.to_owned(),
            _ => return false,
        };
        let holds_it =
            |package: &&str| origin.strip_prefix(*package).is_some_and(|rest| rest.starts_with('.'));
        found.file().is_none() && PLAIN_PACKAGES.iter().any(holds_it)
    })
}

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
            && !is_plain_library_class(file, word)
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
