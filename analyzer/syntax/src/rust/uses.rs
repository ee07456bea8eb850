//! `use` trees.

use super::items::{own_module, parent_of};
use crate::grammar::{Node, Reader};
use crate::symbols::{Expr, ExprId, Flags, Space, Walk};
use crate::{Import, ImportForm};

pub(super) fn declaration(r: &mut Reader, node: Node) {
    node.field("argument")
        .into_iter()
        .for_each(|argument| tree(r, argument, &[], node.has("visibility_modifier")));
}

pub(super) fn extern_crate(r: &mut Reader, node: Node) {
    let alias = node.field("alias").map(|it| it.text().to_owned());
    let library = r.import(Import {
        alias: alias.clone(),
        ..r.new_import(node, node.field_text("name"), ImportForm::Statement)
    });
    alias
        .into_iter()
        .for_each(|alias| r.define(&alias, library, Space::Type, Flags::PRIVATE | Flags::IMPORTED));
}

fn tree(r: &mut Reader, node: Node, prefix: &[&str], exported: bool) {
    let written = match node.kind() {
        "use_list" => None,
        "scoped_use_list" | "use_as_clause" => node.field("path"),
        "use_wildcard" => node.first(),
        _ => Some(node),
    };
    let own = written.map_or("", Node::text).split("::").map(str::trim).filter(|it| !it.is_empty());
    let mut path: Vec<&str> = prefix.iter().copied().chain(own).collect();
    if let "use_list" | "scoped_use_list" = node.kind() {
        for branch in node.field("list").unwrap_or(node).children() {
            r.nested(branch.start(), |r| {
                tree(r, branch, &path, exported);
                ExprId::NOTHING
            });
        }
        return;
    }
    let is_module = path.len() > 1 && path.pop_if(|last| *last == "self").is_some();
    let alias = node.field("alias").map(Node::text);
    let form = if node.is("use_wildcard") { ImportForm::Wildcard } else { ImportForm::Statement };
    r.import(Import {
        alias: alias.map(String::from),
        exported,
        ..r.new_import(node, path.join("::"), form)
    });
    if form == ImportForm::Wildcard {
        let source = resolve(r, &path, Space::Type);
        return r.glob(source);
    }
    let Some(name) = alias.or(path.last().copied()) else { return };
    // `use serde;` leaves the name to mean the crate, and inside a function one variable has to do.
    let spaces: &[Space] = match (path.len(), is_module, r.out.in_function()) {
        (1, _, _) if alias.is_none() => &[],
        (_, true, _) => &[Space::Type],
        (_, _, true) => &[Space::Any],
        _ => &[Space::Type, Space::Value],
    };
    for &space in spaces {
        let value = resolve(r, &path, space);
        r.define(name, value, space, Flags::PRIVATE | Flags::IMPORTED);
    }
}

/// What a path names, with its last part looked up in `space`.
pub(super) fn resolve(r: &mut Reader, path: &[&str], space: Space) -> ExprId {
    let mut value = ExprId::UNKNOWN;
    for (index, &part) in path.iter().enumerate() {
        let space = if index + 1 == path.len() { space } else { Space::Type };
        value = match (index, part) {
            (0, "crate" | "$crate") => r.out.add(Expr::Root),
            (0, "self") => own_module(r),
            (0, "super") => {
                let module = own_module(r);
                parent_of(r, module)
            }
            (_, "super") => parent_of(r, value),
            (0, _) => r.out.name(part, space),
            _ => r.out.member(value, part, space),
        };
    }
    value
}
