//! Elixir.

mod definitions;
mod directives;
mod expressions;
pub(crate) mod spec;

use crate::grammar::{Grammar, Node};
use crate::symbols::{Packages, Semantics};

static GRAMMAR: Grammar = Grammar {
    language: || tree_sitter_elixir::LANGUAGE.into(),
    semantics: &SEMANTICS,
    visit: |r, node, _| expressions::visit(r, node),
    type_: |r, node| r.read(node),
    begin: |r, _| r.package(""),
    mend: |_| None,
    blocks: &["do_block", "stab_clause"],
    separator: ".",
    import_blind_spots: &[
        "Elixir: aliases and imports that a macro injects, and modules named by atoms or in \
                           configuration, leave no edge.",
    ],
    call_blind_spots: &[
        "Elixir: macros are not expanded; apply with a computed name, messages between processes \
                         and Erlang code are not followed.",
    ],
};

static SEMANTICS: Semantics = Semantics {
    packages: Packages::Declared,
    method_values: true,
    separate_methods: true,
    builtins: &[
        "abs", "apply", "binary_part", "byte_size", "div", "elem", "exit", "get_in", "hd", "inspect",
        "is_atom", "is_binary", "is_boolean", "is_float", "is_function", "is_integer", "is_list", "is_map",
        "is_map_key", "is_nil", "is_number", "is_pid", "is_struct", "is_tuple", "length", "make_ref",
        "map_size", "match?", "max", "min", "put_elem", "put_in", "raise", "rem", "reraise", "round", "self",
        "send", "spawn", "struct", "struct!", "then", "throw", "tl", "to_charlist", "to_string", "trunc",
        "tuple_size", "update_in",
    ],
    ..Semantics::STATIC
};

fn arguments(call: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    call.inside("arguments")
}

/// The value after `key:` among a call's arguments.
fn option<'t>(call: Node<'t>, key: &str) -> Option<Node<'t>> {
    let mut pairs = arguments(call).filter(|it| it.is("keywords")).flat_map(Node::children);
    pairs.find(|pair| pair.field_text("key").trim_end().trim_end_matches(':') == key)?.field("value")
}
