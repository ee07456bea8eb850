//! Lua's expressions, and `require`.

use super::{literal, statements, tables};
use crate::grammar::{Node, Reader, Usage};
use crate::symbols::{DefKind, Definition, Expr, ExprId, Name, Space};
use crate::{Import, ImportForm};

pub(super) fn visit(r: &mut Reader, node: Node, usage: Usage) -> Option<ExprId> {
    Some(match node.kind() {
        "identifier" => {
            let variable = r.out.name(node.text(), Space::Value);
            r.out.refer(variable, node.range());
            r.used(variable, node, usage)
        }
        "dot_index_expression" | "method_index_expression" | "bracket_index_expression" => {
            let table = r.read(node.field("table"));
            match tables::key(node) {
                Some(key) => r.access(table, key, usage),
                None => {
                    r.read(node.field("field"));
                    r.out.add(Expr::Indexed(table))
                }
            }
        }
        "function_call" => call(r, node),
        "function_definition" => {
            statements::function(r, node, Definition::hidden(DefKind::Function, node.range()))
        }
        "table_constructor" => {
            tables::table(r, Some(node), Definition::hidden(DefKind::Object, node.range()), None)
        }
        "parenthesized_expression" => r.visit(node.first(), usage),
        "binary_expression" => match node.field_text("operator") {
            "or" => r.either(node.children()),
            "and" => r.children(node),
            // A metamethod may give arithmetic any result.
            "+" | "-" | "*" | "/" => return None,
            _ => r.plain(node),
        },
        "nil" | "false" => ExprId::NOTHING,
        "string" | "number" | "true" | "unary_expression" => r.plain(node),
        _ => return None,
    })
}

fn call(r: &mut Reader, node: Node) -> ExprId {
    let mut arguments = node.within("arguments").peekable();
    let written = node.field_text("name");
    let is_protected = written == "pcall" && arguments.next_if(|it| it.text() == "require").is_some();
    let form = match written {
        _ if is_protected => Some(ImportForm::Require),
        "require" => Some(ImportForm::Require),
        "dofile" => Some(ImportForm::Dynamic),
        _ => None,
    };
    match (form, arguments.peek().copied().and_then(literal)) {
        (Some(form), Some(name)) => {
            let file = r.import(Import { kind: r.timing(), ..r.new_import(node, name, form) });
            return if is_protected { ExprId::PLAIN } else { r.out.member(file, Name::WHOLE, Space::Any) };
        }
        (Some(_), None) => r.imports.facts.computed_imports += 1,
        (None, _) => {}
    }
    if written == "setmetatable"
        && let Some(made) = tables::with_metatable(r, node, Definition::hidden(DefKind::Object, node.range()))
    {
        return made;
    }
    r.call(node.field("name"), |r| r.values(arguments))
}
