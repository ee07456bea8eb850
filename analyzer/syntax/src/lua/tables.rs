//! Lua's tables, which are its modules, classes and objects.

use super::statements::named_value;
use crate::grammar::{Node, Reader};
use crate::symbols::{DefId, DefKind, Definition, ExprId, Flags, Name, Space};

/// What people call the table that a file returns. Its functions are the module's own.
const MODULE_TABLES: [&str; 4] = ["M", "_M", "module", "exports"];

pub(super) fn shown_name(table: Node<'_>) -> &str {
    let is_path = table.text().chars().all(|it| it.is_alphanumeric() || "._".contains(it));
    let (first, rest) = table.text().split_once('.').unwrap_or((table.text(), ""));
    match () {
        () if !is_path => "",
        () if MODULE_TABLES.contains(&first) => rest,
        () => table.text(),
    }
}

/// The fixed name in `t.name`, `t:name`, `t["name"]` or a constructor's `name = value`.
pub(super) fn key(node: Node<'_>) -> Option<Node<'_>> {
    let key = node.field("field").or(node.field("method")).or(node.field("name"))?;
    if node.has("[") { key.field("content").filter(|_| key.is("string")) } else { Some(key) }
}

/// A table that is stored under a name. One with a class's name, at the top of a file, is a class.
pub(super) fn named(r: &mut Reader, name: Node, statement: Node, source: Node) -> Option<ExprId> {
    let text = name.text();
    let is_top = r.timing() == crate::ImportKind::LoadTime;
    let is_class = is_top && text.starts_with(char::is_uppercase) && text.contains(char::is_lowercase);
    let definition = r.definition(DefKind::Object, statement, Some(name), Flags::HIDDEN.when(!is_class));
    let definition = Definition { name: if is_top { shown_name(name) } else { "" }, ..definition };
    match (source.kind(), source.field_text("name")) {
        ("table_constructor", _) => Some(table(r, Some(source), definition, None)),
        ("function_call", "setmetatable") => with_metatable(r, source, definition),
        // `Base:extend()` and `class(Base)` give a new table that borrows from what they are given.
        ("function_call", maker)
            if is_class && ["extend", "class", "Class", "subclass"].iter().any(|it| maker.ends_with(it)) =>
        {
            r.read(source);
            let base = source
                .field("name")?
                .field("table")
                .filter(|_| maker.contains(':'))
                .or(source.within("arguments").last());
            let base = r.read(base.filter(|it| matches!(it.kind(), "identifier" | "dot_index_expression")));
            Some(table(r, None, definition, Some(base)))
        }
        _ => None,
    }
}

pub(super) fn table(
    r: &mut Reader,
    constructor: Option<Node>,
    definition: Definition,
    prototype: Option<ExprId>,
) -> ExprId {
    let fields = || constructor.into_iter().flat_map(Node::children);
    if prototype.is_none() && fields().next().is_some() && fields().all(|it| key(it).is_none()) {
        let values: Vec<ExprId> = fields().map(|it| r.children(it)).collect();
        return r.out.collection(Name::LIST, &values);
    }
    // Only functions belong to the table. Any other value is worked out by the code around it.
    let is_function = |field: &Node| {
        field.field("value").is_some_and(|it| it.is("function_definition")) && key(*field).is_some()
    };
    let mut members = Vec::new();
    for field in fields().filter(|it| !is_function(it)) {
        match key(field) {
            Some(key) => members.push((key, r.value(field.field("value")))),
            None => _ = r.children(field),
        }
    }
    let scope = r.out.open(definition);
    for (field, key) in fields().filter(is_function).filter_map(|it| Some((it, key(it)?))) {
        members.push((key, named_value(r, key, field, field.field("value"))));
    }
    members
        .into_iter()
        .for_each(|(key, value)| r.out.bind(scope, key.text(), value, Space::Any, Flags::empty()));
    inherit(r, scope, prototype);
    r.out.close()
}

fn inherit(r: &mut Reader, scope: DefId, prototype: Option<ExprId>) {
    if let Some(prototype) = prototype {
        let base = r.out.type_of(prototype);
        r.out.base(scope, base);
    }
}

/// `setmetatable(t, mt)`: `t` borrows from `mt.__index`, which by custom is `mt` itself.
pub(super) fn with_metatable(r: &mut Reader, call: Node, definition: Definition) -> Option<ExprId> {
    let mut arguments = call.within("arguments");
    let (subject, metatable) = arguments.next().zip(arguments.next())?;
    let mut prototype = None;
    if metatable.is("table_constructor") {
        for field in metatable.children() {
            let value = field.field("value");
            let is_table = value.is_some_and(|it| !it.is("function_definition"));
            let value = r.value(value);
            prototype = prototype.or((is_table && field.field_text("name") == "__index").then_some(value));
        }
    } else {
        prototype = Some(r.read(metatable));
    }
    if subject.is("table_constructor") {
        return Some(table(r, Some(subject), definition, prototype));
    }
    let given = r.read(subject);
    let Some(prototype) = prototype else { return Some(given) };
    if r.timing() == crate::ImportKind::LoadTime {
        let scope = r.out.open(Definition::hidden(DefKind::Extension, call.range()));
        r.out.def_mut(scope).value = given;
        inherit(r, scope, Some(prototype));
        r.out.close();
        return Some(given);
    }
    let instance = r.out.of_same_type(prototype);
    r.out.assign(subject.text(), instance);
    Some(instance)
}
