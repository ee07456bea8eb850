//! What a Python definition does when its file is loaded, apart from what it does when called.

use std::ops::RangeInclusive;

use gb_graph::symbols::{SymbolGraph, SymbolId, SymbolKind};

/// Decorators that keep no hold on what they decorate.
const INERT: &str = "property setter getter deleter staticmethod classmethod abstractmethod overload override final \
    dataclass total_ordering wraps contextmanager asynccontextmanager cache lru_cache cached_property \
    runtime_checkable";
/// Bases of the standard library that keep no list of their subclasses.
const INERT_BASES: &str =
    "object ABC Enum IntEnum StrEnum Flag NamedTuple TypedDict Protocol Generic TestCase";

/// Each decorator's text, without the `@`.
pub(crate) fn decorators(graph: &SymbolGraph, symbol: SymbolId, text: &str) -> Vec<String> {
    let mut decorators: Vec<String> = Vec::new();
    for span in graph.spans(symbol) {
        for line in lines(text, span).take_while(|it| !opens_definition(it)) {
            match (line.trim().strip_prefix('@'), decorators.last_mut()) {
                (Some(opening), _) => decorators.push(opening.to_owned()),
                (None, Some(last)) => last.push_str(line.trim()),
                (None, None) => {}
            }
        }
    }
    decorators
}

pub(super) fn may_register(decorator: &str) -> bool {
    let (name, arguments) = decorator.split_once('(').unwrap_or((decorator, ""));
    match name.trim().rsplit('.').next().unwrap_or(name) {
        "fixture" => arguments.contains("autouse") || arguments.contains("name"),
        last => !INERT.split_whitespace().any(|it| it == last),
    }
}

/// Whether defining a subclass may run code: a metaclass, `__init_subclass__`, or a framework's base.
pub(super) fn notes_subclasses(graph: &SymbolGraph, class: SymbolId, text: &str) -> bool {
    let file = &graph.project()[class.file];
    let is_foreign = |word: &str| {
        let first = word.split('.').next();
        let mut imports = file.facts.imports.iter().zip(&file.resolutions);
        imports.any(|(import, found)| {
            let local =
                import.alias.as_deref().or(import.name.as_deref()).or(import.specifier.split('.').next());
            local == first && found.file().is_none()
        }) && !INERT_BASES.split(' ').any(|it| word.rsplit('.').next() == Some(it))
    };
    let bases = graph.card(class).signature.split(['(', ')', ',']);
    let mut bases = bases.filter_map(|it| it.trim().split('[').next());
    let mut source = graph.spans(class).flat_map(|span| lines(text, span));
    bases.any(is_foreign) || source.any(|it| it.contains("metaclass") || it.contains("__init_subclass__"))
}

/// The lines of a function that run only when it is called: not its decorators, name or defaults.
pub(crate) fn bodies(graph: &SymbolGraph, symbol: SymbolId, text: &str) -> Vec<RangeInclusive<u32>> {
    if !matches!(graph.kind(symbol), SymbolKind::Function | SymbolKind::Method) {
        return Vec::new();
    }
    let body = |span: (u32, u32)| {
        let mut depth = 0;
        let mut header = (span.0..).zip(lines(text, span)).skip_while(|(_, it)| !opens_definition(it));
        let (last, _) = header.find(|(_, line)| {
            depth += line.matches(['(', '[']).count() as i32 - line.matches([')', ']']).count() as i32;
            depth == 0 && line.split(" #").next().is_some_and(|it| it.trim_end().ends_with(':'))
        })?;
        Some(last + 1..=span.1)
    };
    graph.spans(symbol).filter_map(body).collect()
}

fn opens_definition(line: &str) -> bool {
    ["def ", "async def ", "class "].iter().any(|it| line.trim_start().starts_with(it))
}

fn lines(text: &str, (first, last): (u32, u32)) -> impl Iterator<Item = &str> {
    text.lines().take(last as usize).skip(first.saturating_sub(1) as usize)
}
