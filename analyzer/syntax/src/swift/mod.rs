//! Swift.

mod declarations;
mod expressions;
mod functions;
mod patterns;
pub(crate) mod spec;
mod types;

use crate::grammar::{Grammar, Node, Reader, Usage};
use crate::symbols::{DefId, ExprId, Name, Packages, Rule, Semantics, Yields};

static GRAMMAR: Grammar = Grammar {
    language: || tree_sitter_swift::LANGUAGE.into(),
    semantics: &SEMANTICS,
    visit,
    type_: types::type_,
    begin: |r, _| r.out.def_mut(DefId::FILE).namespace = Some(Name::ROOT),
    mend: |_| None,
    blocks: &[
        "statements", "if_statement", "while_statement", "for_statement", "switch_entry", "catch_block",
    ],
    separator: ".",
    import_blind_spots: &[
        "Swift: Xcode's target membership is taken from folders; a use of only an extension's \
                           members, and Objective-C, leave no edge.",
    ],
    call_blind_spots: &[
        "Swift: macros, result builders, property wrappers, key paths, selectors and operators \
                         are not followed; .name with an inferred type is only possible.",
    ],
};

static SEMANTICS: Semantics = Semantics {
    packages: Packages::Built,
    method_values: true,
    accessors: true,
    constructors: &["init"],
    call_operator: &["callAsFunction"],
    index_operator: &["subscript"],
    builtins: &[
        "abs", "assert", "assertionFailure", "debugPrint", "fatalError", "max", "min", "precondition",
        "preconditionFailure", "print", "stride", "type", "zip", "Array", "Bool", "Dictionary", "Double",
        "Float", "Int", "Set", "String",
    ],
    transparent: &["Optional"],
    maps: &["Dictionary"],
    top_types: &["Any", "AnyObject"],
    open_interfaces: &[
        "Error", "CustomStringConvertible", "Encodable", "Decodable", "Codable", "Hashable", "Equatable",
        "Comparable", "Sequence", "Collection",
    ],
    library: &[
        Rule::new(
            &[],
            &[
                "filter", "sorted", "reversed", "dropFirst", "dropLast", "prefix", "suffix", "forEach",
                "lazy", "contains", "allSatisfy",
            ],
            Yields::Same,
        ),
        Rule::new(
            &[],
            &["first", "last", "min", "max", "popLast", "removeFirst", "removeLast", "randomElement"],
            Yields::Element,
        ),
        Rule::new(&[], &["map", "compactMap"], Yields::Mapped),
        Rule::new(&[], &["enumerated"], Yields::Enumerated),
        Rule::new(&[], &["values"], Yields::Values),
        Rule::new(&[], &["keys"], Yields::Keys),
    ],
    ..Semantics::STATIC
};

fn visit(r: &mut Reader, node: Node, usage: Usage) -> Option<ExprId> {
    declarations::visit(r, node).map(|()| ExprId::NOTHING).or_else(|| expressions::visit(r, node, usage))
}

fn has_modifier(node: Node, words: &[&str]) -> bool {
    node.inside("modifiers").any(|it| words.contains(&it.text()))
}

/// The named child that follows a token.
fn after<'t>(node: Node<'t>, token: &str) -> Option<Node<'t>> {
    let rest = node.parts().skip_while(|it| !it.is(token));
    rest.filter(|it| !it.is_token()).find(|it| !it.kind().ends_with("modifiers"))
}
