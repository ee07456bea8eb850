//! The imports that wait until a function is entered. A recording shows who gets that far.

use gb_graph::FileId;
use gb_syntax::parts::{EffectKind, Function};
use gb_syntax::{Import, ImportKind, Language};

use super::super::tree::PartTree;
use crate::selection::climb::Climber;

/// The lines at which one file imports another, if each is such an import.
pub(super) fn lines(climber: &Climber, tree: &PartTree, importer: FileId, file: FileId) -> Option<Vec<u32>> {
    let source = Some(&tree.project[importer]).filter(|source| source.language == Language::Python)?;
    let imports = source.facts.imports.iter().zip(&source.resolutions);
    let own =
        imports.filter(|(import, found)| found.file() == Some(file) && import.kind != ImportKind::TypeOnly);
    let lines = own.map(|(import, _)| {
        (import.kind == ImportKind::Deferred && waits(tree, importer, import, climber.text(importer)))
            .then_some(import.line)
    });
    lines.collect::<Option<Vec<u32>>>().filter(|lines| !lines.is_empty())
}

fn waits(tree: &PartTree, file: FileId, import: &Import, text: &str) -> bool {
    let line = import.line;
    // These keep what they import, for code that never enters them.
    let publishes = |function: &Function| {
        function.writes_globals
            || function.key == "__getattr__"
            || function.mentions.iter().any(|mention| matches!(mention.name.as_str(), "globals" | "modules"))
    };
    let parts = tree.of(file);
    parts.statements_at(line).any(|statement| statement.effect.kind == EffectKind::Script)
        || parts.functions_at(line).any(|function| is_used(import, function, text))
            && !parts.functions_at(line).any(publishes)
}

/// A module that is imported and not used is there for what it registers, which lasts for every later test.
fn is_used(import: &Import, function: &Function, text: &str) -> bool {
    let first = import.specifier.split('.').next().unwrap_or_default();
    let local = import.alias.as_deref().or(import.name.as_deref()).unwrap_or(first);
    let count = |code: &str| {
        code.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|word| *word == local).count()
    };
    let later = text.lines().take(function.lines.1 as usize).skip(import.line as usize - 1);
    let code = later.filter_map(|line| line.split('#').next());
    let in_import = count(&import.specifier)
        + [&import.name, &import.alias].into_iter().flatten().map(|it| count(it)).sum::<usize>();
    code.map(count).sum::<usize>() > in_import
}
