//! Lua.

mod expressions;
pub(crate) mod spec;
mod statements;
mod tables;

use crate::grammar::{Grammar, Node, Reader, Usage};
use crate::symbols::{ExprId, Packages, Semantics};

static GRAMMAR: Grammar = Grammar {
    language: || tree_sitter_lua::LANGUAGE.into(),
    semantics: &SEMANTICS,
    visit,
    type_: |r, node| r.read(node),
    // Globals are shared by every file.
    begin: |r, _| r.package(""),
    mend: |_| None,
    blocks: &["block", "for_statement"],
    separator: ".",
    import_blind_spots: &[
        "Lua: computed require, changes to package.path and globals shared between files leave no edge.",
    ],
    call_blind_spots: &["Lua: computed keys, __index functions, class libraries and tables that are filled \
                         at run time are not followed."],
};

static SEMANTICS: Semantics = Semantics {
    packages: Packages::Declared,
    checks_arity: false,
    accessors: false,
    call_operator: &["__call"],
    builtins: &[
        "assert", "collectgarbage", "coroutine", "debug", "dofile", "error", "getmetatable", "io", "ipairs",
        "load", "loadfile", "loadstring", "math", "next", "os", "package", "pairs", "pcall", "print",
        "rawequal", "rawget", "rawlen", "rawset", "require", "select", "setmetatable", "string", "table",
        "tonumber", "tostring", "type", "unpack", "utf8", "xpcall",
    ],
    ..Semantics::DYNAMIC
};

fn visit(r: &mut Reader, node: Node, usage: Usage) -> Option<ExprId> {
    statements::visit(r, node).map(|()| ExprId::NOTHING).or_else(|| expressions::visit(r, node, usage))
}

/// The text of a string literal.
fn literal(node: Node<'_>) -> Option<&str> {
    node.field("content").filter(|_| node.is("string")).map(Node::text)
}
