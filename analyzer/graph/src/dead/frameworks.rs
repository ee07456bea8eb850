//! What a framework is told of, by a decorator, an attribute or a base class, and then calls itself.

use rustc_hash::{FxHashMap, FxHashSet};

use super::mentions::words;

use crate::symbols::{SymbolGraph, SymbolId, SymbolKind};

/// Decorators and attributes that change a symbol and hand it to nobody.
const INERT: &[&str] = &[
    "dataclass", "cache", "lru_cache", "cached_property", "contextmanager", "asynccontextmanager", "wraps",
    "total_ordering", "overload", "final", "property", "staticmethod", "classmethod", "abstractmethod",
    "setter", "unique", "deprecated", "derive", "inline", "allow", "expect", "warn", "cfg", "cfg_attr",
    "doc", "must_use", "cold", "repr", "non_exhaustive", "track_caller", "serde", "error", "Override",
    "override", "Deprecated", "SuppressWarnings", "Suppress", "FunctionalInterface", "Nullable", "Obsolete",
    "Serializable", "discardableResult", "inlinable", "available", "spec",
];
/// Bases from outside the project that no framework looks for.
const PLAIN_BASES: &[&str] = &[
    "object", "Object", "ABC", "Enum", "IntEnum", "NamedTuple", "TypedDict", "Protocol", "Generic", "dict",
    "list", "str",
];

pub(super) struct Frameworks {
    bases: FxHashMap<SymbolId, Vec<SymbolId>>,
    /// The classes whose heirs are found through `__init_subclass__`, a metaclass or the like.
    collectors: FxHashSet<SymbolId>,
}

impl Frameworks {
    pub fn find(graph: &SymbolGraph) -> Self {
        let mut bases: FxHashMap<_, Vec<_>> = FxHashMap::default();
        graph.extends().into_iter().for_each(|(class, base)| bases.entry(class).or_default().push(base));
        let hooks = graph.symbols().filter(|it| matches!(graph.name(*it), "__init_subclass__" | "inherited"));
        let with_metaclass = graph.symbols().filter(|it| {
            let signature = graph.card(*it).signature;
            graph.kind(*it) == SymbolKind::Class
                && signature.contains("metaclass=")
                && !signature.contains("ABCMeta")
        });
        Self { bases, collectors: hooks.filter_map(|it| graph.owner(it)).chain(with_metaclass).collect() }
    }

    pub fn know(&self, graph: &SymbolGraph, id: SymbolId) -> bool {
        let members = graph.symbols_in(id.file).filter(|it| graph.owner(*it) == Some(id));
        let is_class = graph.kind(id) == SymbolKind::Class;
        is_marked(graph, id)
            || is_class
                && (self.descends_from_framework(graph, id) || { members }.any(|it| is_marked(graph, it)))
    }

    fn descends_from_framework(&self, graph: &SymbolGraph, class: SymbolId) -> bool {
        if !graph.project()[class.file].language.spec().declarations.bases_register {
            return false;
        }
        let (mut pending, mut seen) = (vec![class], FxHashSet::default());
        while let Some(class) = pending.pop() {
            let own = self.bases.get(&class).map_or(&[][..], Vec::as_slice);
            let is_plain = |name: &str| {
                name.ends_with("Error") || name.ends_with("Exception") || PLAIN_BASES.contains(&name)
            };
            let plain = words(graph.card(class).signature).filter(|word| is_plain(word.1)).count();
            let plain = plain.saturating_sub(own.iter().filter(|it| is_plain(graph.name(**it))).count());
            if self.collectors.contains(&class) || graph.bases_written(class) > own.len() + plain {
                return true;
            }
            pending.extend(own.iter().filter(|it| seen.insert(**it)));
        }
        false
    }
}

fn is_marked(graph: &SymbolGraph, id: SymbolId) -> bool {
    graph.decorators(id).any(|decorator| !INERT.contains(&decorator.last_name()))
}
