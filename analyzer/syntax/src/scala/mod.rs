//! Scala 2 and 3.

mod classes;
mod expressions;
mod imports;
mod members;
mod patterns;
pub(crate) mod spec;
mod types;

use crate::grammar::{Grammar, Node, Reader, Usage};
use crate::java::library::JVM;
use crate::symbols::{ExprId, Semantics};

static GRAMMAR: Grammar = Grammar {
    language: || tree_sitter_scala::LANGUAGE.into(),
    semantics: &Semantics {
        accessors: true,
        method_values: true,
        call_operator: &["apply"],
        builtins: &[
            "println", "print", "require", "assert", "implicitly", "summon", "classOf", "Some", "List",
            "Seq", "Vector", "Set", "Map", "Option", "Left", "Right",
        ],
        ..JVM
    },
    visit,
    type_: types::type_,
    begin: imports::package,
    mend: |_| None,
    blocks: &["block", "indented_block", "for_expression"],
    separator: ".",
    import_blind_spots: &[
        "Scala: implicits that no import names, and classes loaded by name, leave no edge.",
    ],
    call_blind_spots: &[
        "Scala: implicit conversions and parameters, givens, macros, extractors, the calls that a `for` \
                         stands for and calls made by libraries back into the project are not followed.",
    ],
};

fn visit(r: &mut Reader, node: Node, usage: Usage) -> Option<ExprId> {
    match node.kind() {
        "package_clause" | "package_object" => {
            node.field("body")
                .into_iter()
                .for_each(|body| r.namespace(node.field_text("name"), node, |r| _ = r.children(body)));
        }
        "import_declaration" | "export_declaration" => imports::declaration(r, node),
        "class_definition" | "trait_definition" | "object_definition" | "enum_definition"
        | "simple_enum_case" | "full_enum_case" => {
            classes::class(r, node);
        }
        "given_definition" => classes::given(r, node),
        "extension_definition" => members::extension(r, node),
        "function_definition" | "function_declaration" => members::function(r, node),
        "val_definition" | "var_definition" | "val_declaration" | "var_declaration" => {
            members::variable(r, node)
        }
        "type_definition" => types::alias(r, node),
        _ => return expressions::visit(r, node, usage),
    }
    Some(ExprId::NOTHING)
}

fn has_modifier(node: Node, modifier: &str) -> bool {
    node.child("modifiers")
        .is_some_and(|it| it.text().split_whitespace().any(|word| word.split('[').next() == Some(modifier)))
}
