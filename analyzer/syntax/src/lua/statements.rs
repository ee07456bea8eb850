//! Lua's functions, variables and control flow.

use super::tables;
use crate::grammar::{Node, Reader};
use crate::symbols::{DefId, DefKind, Definition, Expr, ExprId, Flags, Name, Space};

pub(super) fn visit(r: &mut Reader, node: Node) -> Option<()> {
    match node.kind() {
        "function_declaration" => {
            let target = node.field("name")?;
            if node.has("local") {
                r.out.declare(target.text(), None, None);
            }
            store(r, target, node, Some(node));
        }
        "variable_declaration" => {
            let declaration = node.child("assignment_statement").unwrap_or(node);
            let mut sources = declaration.inside("expression_list");
            let names = declaration.inside("variable_list").filter(|it| it.is("identifier"));
            let is_assigned = declaration != node;
            let values: Vec<_> = names
                .map(|name| (name, is_assigned.then(|| named_value(r, name, node, sources.next()))))
                .collect();
            sources.for_each(|extra| _ = r.read(extra));
            values.into_iter().for_each(|(name, value)| r.out.declare(name.text(), value, None));
        }
        "assignment_statement" => {
            let mut sources = node.inside("expression_list");
            node.inside("variable_list").for_each(|target| store(r, target, node, sources.next()));
            sources.for_each(|extra| _ = r.read(extra));
        }
        "return_statement" => {
            let value = r.values(node.inside("expression_list")).first().copied().unwrap_or(ExprId::NOTHING);
            match r.out.current() {
                DefId::FILE => r.out.bind(DefId::FILE, Name::WHOLE, value, Space::Any, Flags::PRIVATE),
                _ => r.out.returns(value),
            }
        }
        "if_statement" | "elseif_statement" => _ = r.choice(node, &["condition"]),
        "while_statement" | "repeat_statement" => _ = r.repeated(|r| _ = r.children(node)),
        "for_statement" => {
            let clause = node.field("clause")?;
            let variables: Vec<Node> = clause.inside("variable_list").chain(clause.field("name")).collect();
            clause
                .children()
                .filter(|it| !it.is("variable_list") && it.field_name() != "name")
                .for_each(|it| _ = r.read(it));
            r.repeated(|r| {
                variables.into_iter().for_each(|name| r.local(name, None, Some(ExprId::UNKNOWN)));
                r.read(node.field("body"));
            });
        }
        _ => return None,
    }
    Some(())
}

/// A value that takes its name from where it is stored, and its doc from the statement.
pub(super) fn named_value(r: &mut Reader, name: Node, statement: Node, source: Option<Node>) -> ExprId {
    let Some(source) = source else { return ExprId::UNKNOWN };
    match source.kind() {
        "function_definition" | "function_declaration" => {
            function(r, source, r.definition(DefKind::Function, statement, Some(name), Flags::empty()))
        }
        _ => tables::named(r, name, statement, source).unwrap_or_else(|| r.value(source)),
    }
}

pub(super) fn function(r: &mut Reader, node: Node, definition: Definition) -> ExprId {
    let is_member = r.out.in_type();
    let signature = if definition.name.is_empty() { "" } else { node.field_text("parameters") };
    r.function(Definition { signature, ..definition }, |r, _| {
        let this = r.out.this();
        if node.field("name").is_some_and(|it| it.is("method_index_expression")) {
            r.out.declare("self", Some(this), None);
        }
        for (position, parameter) in node.within("parameters").enumerate() {
            match parameter.text() {
                "self" if position == 0 && is_member => r.out.declare("self", Some(this), None),
                "..." => _ = r.parameter(None, None, Flags::VARIADIC),
                _ => _ = r.parameter(Some(parameter), None, Flags::empty()),
            }
        }
        r.read(node.field("body"));
    })
}

fn store(r: &mut Reader, target: Node, statement: Node, source: Option<Node>) {
    if target.is("identifier") {
        let value = named_value(r, target, statement, source);
        if r.out.sees(target.text()) {
            return r.out.assign(target.text(), value);
        }
        return r.out.bind(DefId::FILE, target.text(), value, Space::Any, Flags::empty());
    }
    let (Some(table), Some(key)) = (target.field("table"), tables::key(target)) else {
        r.read(target);
        r.value(source);
        return;
    };
    if table.text() == "self" && r.out.enclosing_type().is_some() {
        let value = r.value(source);
        return r.store_field(key.text(), value);
    }
    let is_function = source.is_some_and(|it| it.kind().starts_with("function_de"));
    let subject = r.read(table);
    let scope = r.out.open(Definition {
        flags: Flags::HIDDEN,
        ..Definition::new(DefKind::Extension, tables::shown_name(table), statement.range())
    });
    r.out.def_mut(scope).value = subject;
    let value = named_value(r, key, statement, source);
    // A table's own index is the table: following it would find nothing new.
    if key.text() != "__index" || !matches!(r.out.expr(value), Expr::Name { .. }) {
        r.out.bind(
            scope,
            key.text(),
            value,
            Space::Any,
            Flags::FIELD.when(!is_function && r.timing() != crate::ImportKind::LoadTime),
        );
    }
    r.out.close();
}
