//! `alias`, `import`, `require` and `use`, and the full name of a module under the aliases in force.

use super::{arguments, option};
use crate::grammar::{Node, Reader};
use crate::symbols::{Expr, ExprId, Flags, Name, Space};
use crate::{Import, ImportForm, ImportKind};

pub(super) fn directive(r: &mut Reader, call: Node, keyword: &str) {
    let Some(target) = arguments(call).next() else { return };
    let group = target.field("right").filter(|it| it.is("tuple"));
    let modules: Vec<String> = match (group, full_name(r, group.and(target.field("left")).unwrap_or(target)))
    {
        (Some(group), Some(base)) => group.children().map(|it| format!("{base}.{}", it.text())).collect(),
        (None, Some(module)) => vec![module],
        (_, None) => {
            r.read(target);
            return;
        }
    };
    for name in modules {
        let last = name.rsplit('.').next().filter(|_| keyword == "alias");
        let alias = option(call, "as").map(Node::text).or(last).map(String::from);
        // An alias alone makes the compiler wait for nothing, and neither does a quoted line.
        let is_quoted = std::iter::successors(call.parent(), |it| it.parent())
            .any(|it| it.field_text("target") == "quote");
        let kind = if keyword == "alias" || is_quoted { ImportKind::Deferred } else { ImportKind::LoadTime };
        r.import(Import { alias, kind, ..r.new_import(call, &name, ImportForm::Statement) });
        let module = module(r, &name);
        match keyword {
            "import" => import(r, module, option(call, "only")),
            "use" => {
                let options = r.value(arguments(call).nth(1));
                r.out.implicit(module, "__using__", &[options], call.start());
            }
            _ => {}
        }
    }
}

fn import(r: &mut Reader, module: ExprId, only: Option<Node>) {
    let scope = r.out.scope();
    let Some(listed) = only.filter(|it| it.is("list")) else {
        return r.out.bind(scope, Name::GLOB, module, Space::Any, Flags::PRIVATE);
    };
    for pair in listed.inside("keywords") {
        let name = pair.field_text("key").trim_end().trim_end_matches(':');
        let function = r.out.member(module, name, Space::Function);
        r.out.bind(scope, name, function, Space::Function, Flags::PRIVATE | Flags::FIELD);
    }
}

/// `None` for anything that is not written as a module's name.
pub(super) fn full_name(r: &Reader, node: Node) -> Option<String> {
    let written = node.text();
    let (first, rest) = written.split_at(written.find('.').unwrap_or(written.len()));
    match node.kind() {
        "identifier" | "dot" if first == "__MODULE__" && !rest.contains(['{', '(']) => {
            Some([&r.scope, rest].concat())
        }
        "alias" if first == "Elixir" => Some(rest.trim_start_matches('.').into()),
        "alias" => {
            let is_in_force = |it: &&Import| {
                r.scope
                    .strip_prefix(&it.scope)
                    .is_some_and(|rest| it.scope.is_empty() || rest.is_empty() || rest.starts_with('.'))
            };
            let mut aliases = r.imports.facts.imports.iter().rev().filter(is_in_force);
            let meant =
                aliases.find(|it| it.alias.as_deref() == Some(first)).map_or(first, |it| &it.specifier);
            Some([meant, rest].concat())
        }
        _ => None,
    }
}

pub(super) fn module(r: &mut Reader, full_name: &str) -> ExprId {
    let root = r.out.add(Expr::Root);
    r.out.member(root, full_name, Space::Type)
}
