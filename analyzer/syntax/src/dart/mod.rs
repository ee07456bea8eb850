//! Dart.

mod declarations;
mod directives;
mod expressions;
mod functions;
pub(crate) mod spec;
mod types;

use crate::grammar::{Grammar, Node, Reader, Usage};
use crate::symbols::{ExprId, Packages, Rule, Semantics, Yields};

static GRAMMAR: Grammar = Grammar {
    language: || tree_sitter_dart::LANGUAGE.into(),
    semantics: &SEMANTICS,
    visit,
    type_: types::type_,
    begin: directives::begin,
    mend: |_| None,
    blocks: &[
        "block", "for_statement", "for_element", "switch_statement_case", "switch_expression_case",
        "try_statement",
    ],
    separator: ".",
    import_blind_spots: &[
        "Dart: files that build_runner has not written, and packages that only a registry \
                           provides, leave no edge; every branch of a conditional import counts.",
    ],
    call_blind_spots: &[
        "Dart: dynamic values, noSuchMethod, and calls made by Flutter or other libraries back \
                         into the project are not followed.",
    ],
};

static SEMANTICS: Semantics = Semantics {
    packages: Packages::Built,
    overloads: false,
    method_values: true,
    accessors: true,
    call_operator: &["call"],
    index_operator: &["[]"],
    builtins: &[
        "print", "identical", "assert", "bool", "double", "int", "num", "String", "List", "Map", "Set",
        "Iterable", "Future", "Stream", "Duration", "DateTime", "Object", "Exception", "StateError",
        "ArgumentError",
    ],
    transparent: &["FutureOr"],
    wrappers: &["Future"],
    maps: &["Map", "HashMap", "LinkedHashMap", "SplayTreeMap"],
    top_types: &["dynamic", "Object", "Function"],
    open_interfaces: &["Comparable", "Iterator", "Sink", "Exception"],
    library: &[
        Rule::new(
            &[],
            &["where", "toList", "toSet", "reversed", "skip", "take", "sublist", "forEach", "any", "every"],
            Yields::Same,
        ),
        Rule::new(
            &[],
            &[
                "first", "last", "single", "firstOrNull", "lastOrNull", "firstWhere", "lastWhere",
                "removeLast", "removeAt", "elementAt",
            ],
            Yields::Element,
        ),
        Rule::new(&[], &["map"], Yields::Mapped),
        Rule::new(&[], &["values"], Yields::Values),
        Rule::new(&[], &["keys"], Yields::Keys),
        Rule::new(&["<object>"], &["toString", "hashCode", "runtimeType"], Yields::Plain),
    ],
    ..Semantics::STATIC
};

fn visit(r: &mut Reader, node: Node, usage: Usage) -> Option<ExprId> {
    declarations::visit(r, node).map(|()| ExprId::NOTHING).or_else(|| expressions::visit(r, node, usage))
}
