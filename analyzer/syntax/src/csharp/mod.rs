//! C#.

mod declarations;
mod expressions;
mod members;
pub(crate) mod spec;
mod types;

use crate::grammar::{Grammar, Node, Reader, Usage, without_conditionals};
use crate::symbols::{DefId, ExprId, Name, Rule, Semantics, Yields};

static GRAMMAR: Grammar = Grammar {
    language: || tree_sitter_c_sharp::LANGUAGE.into(),
    semantics: &SEMANTICS,
    visit,
    type_: types::type_,
    begin: |r, _| r.out.def_mut(DefId::FILE).namespace = Some(Name::ROOT),
    mend: without_conditionals,
    blocks: &[
        "block", "for_statement", "foreach_statement", "using_statement", "catch_clause", "switch_section",
        "switch_expression_arm", "query_expression",
    ],
    separator: ".",
    import_blind_spots: &[
        "C#: types that are loaded by name, injected or written by a source generator leave no edge.",
    ],
    call_blind_spots: &[
        "C#: reflection, `dynamic`, operators, events raised by libraries and calls made by libraries \
                         back into the project are not followed; of #if branches that are not each whole, \
                         only the first is read.",
    ],
};

const MAPS: &[&str] =
    &["Dictionary", "IDictionary", "IReadOnlyDictionary", "ConcurrentDictionary", "SortedDictionary"];
const PAIRS: &[&str] = &["<tuple>", "KeyValuePair", "Tuple"];

static SEMANTICS: Semantics = Semantics {
    method_values: true,
    accessors: true,
    capitalises_functions: true,
    iterator: &["GetEnumerator"],
    index_operator: &["this[]"],
    builtins: &["nameof"],
    transparent: &["Nullable"],
    wrappers: &["Task", "ValueTask"],
    maps: MAPS,
    top_types: &["object", "Object", "dynamic"],
    library: &[
        Rule::new(&["Function"], &["Invoke"], Yields::Invoked),
        Rule::new(&["<object>"], &["ToString", "Equals", "GetHashCode", "GetType", "HasFlag"], Yields::Plain),
        Rule::new(&["<object>"], &["MemberwiseClone", "ConfigureAwait"], Yields::Same),
        Rule::new(&["Func"], &["Invoke"], Yields::Last),
        Rule::new(PAIRS, &["Key", "Item1"], Yields::First),
        Rule::new(PAIRS, &["Value", "Item2"], Yields::Last),
        Rule::new(MAPS, &["Keys"], Yields::Keys),
        Rule::new(MAPS, &["Values"], Yields::Values),
        Rule::new(MAPS, &["GetValueOrDefault", "GetOrAdd"], Yields::Last),
        Rule::new(&[], &["Value", "Result", "Current", "Object"], Yields::First),
        Rule::new(
            &[],
            &[
                "First", "FirstOrDefault", "Last", "LastOrDefault", "Single", "SingleOrDefault", "ElementAt",
                "Find", "Peek", "Pop", "Dequeue",
            ],
            Yields::Element,
        ),
        Rule::new(&[], &["ConfigureAwait", "GetEnumerator"], Yields::Same),
        Rule::new(
            &[],
            &[
                "Where", "OrderBy", "OrderByDescending", "ThenBy", "Distinct", "Skip", "Take", "Reverse",
                "Concat", "ToList", "ToArray", "AsEnumerable",
            ],
            Yields::Elements,
        ),
        Rule::new(&[], &["Select"], Yields::Mapped),
        Rule::new(
            &[],
            &["Any", "All", "Count", "ForEach", "Sum", "RemoveAll", "ToString", "Equals", "Add"],
            Yields::Plain,
        ),
        Rule::new(&[], &["SelectMany", "ToDictionary", "GroupBy", "Cast", "OfType"], Yields::Unknown),
    ],
    ..Semantics::STATIC
};

fn visit(r: &mut Reader, node: Node, usage: Usage) -> Option<ExprId> {
    let declared = declarations::visit(r, node).or_else(|| members::visit(r, node));
    declared.map(|()| ExprId::NOTHING).or_else(|| expressions::visit(r, node, usage))
}
