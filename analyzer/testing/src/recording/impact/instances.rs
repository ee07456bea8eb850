//! Whether a top-level statement does anything beyond giving its names their values.

use gb_graph::FileId;
use gb_syntax::parts::{EffectKind, Mention, Statement};

use super::super::tree::PartTree;
use crate::selection::python::is_plain_library_class;

/// Through imports and bases.
const MOST_STEPS: usize = 8;

pub(super) fn may_do_anything(tree: &PartTree, file: FileId, statement: &Statement) -> bool {
    match &statement.effect.kind {
        EffectKind::Instances(classes) => !classes.iter().all(|class| keeps_to_itself(tree, file, class, 0)),
        kind => *kind == EffectKind::Unknown,
    }
}

/// It and its bases are the project's own or a plain library's, and no method of theirs changes a variable of a file or a class.
fn keeps_to_itself(tree: &PartTree, file: FileId, class: &str, steps: usize) -> bool {
    if is_plain_library_class(&tree.project[file], class) {
        return true;
    }
    let parts = tree.of(file);
    let mut binding = parts
        .statements
        .iter()
        .filter(|statement| statement.effect.class.is_none() && statement.effect.binds == [class]);
    let (Some(statement), None, true) = (binding.next(), binding.next(), steps < MOST_STEPS) else {
        return false;
    };
    if let EffectKind::Import { module, name } = &statement.effect.kind {
        return match (tree.resolve(file, module, name.as_deref()).file(), name) {
            (Some(home), Some(name)) => keeps_to_itself(tree, home, name, steps + 1),
            _ => false,
        };
    }
    let is_method = |key: &str| key.strip_prefix(class).is_some_and(|rest| rest.starts_with('.'));
    let is_base = |mention: &&Mention| mention.name != class && mention.name.starts_with(char::is_uppercase);
    let mut bases = statement.mentions.iter().filter(is_base);
    // As in `class Name(forms.Form)`.
    let is_plain_member = |base: &Mention| {
        let mut modules =
            statement.mentions.iter().filter(|mention| !mention.is_whole && !mention.is_member).peekable();
        modules.peek().is_some()
            && modules.all(|module| {
                is_plain_library_class(&tree.project[file], &format!("{}.{}", module.name, base.name))
            })
    };
    statement.mentions.iter().any(|mention| mention.name == "class")
        && !parts.functions.iter().any(|function| function.writes_globals && is_method(&function.key))
        && bases.all(|base| match base.is_member {
            true => is_plain_member(base),
            false => keeps_to_itself(tree, file, &base.name, steps + 1),
        })
}
