//! The imports that wait until a function is entered. A recording shows who gets that far.

use gb_graph::FileId;
use gb_syntax::parts::{EffectKind, Function};
use gb_syntax::{ImportKind, Language};

use super::super::tree::PartTree;

/// The lines at which one file imports another, if each is such an import.
pub(super) fn lines(tree: &PartTree, importer: FileId, file: FileId) -> Option<Vec<u32>> {
    let source = Some(&tree.project[importer]).filter(|source| source.language == Language::Python)?;
    let imports = source.facts.imports.iter().zip(&source.resolutions);
    let own =
        imports.filter(|(import, found)| found.file() == Some(file) && import.kind != ImportKind::TypeOnly);
    let lines = own.map(|(import, _)| {
        (import.kind == ImportKind::Deferred && waits(tree, importer, import.line)).then_some(import.line)
    });
    lines.collect::<Option<Vec<u32>>>().filter(|lines| !lines.is_empty())
}

fn waits(tree: &PartTree, file: FileId, line: u32) -> bool {
    // These keep what they import, for code that never enters them.
    let publishes = |function: &Function| {
        function.writes_globals
            || function.key == "__getattr__"
            || function.mentions.iter().any(|mention| matches!(mention.name.as_str(), "globals" | "modules"))
    };
    let parts = tree.of(file);
    let mut scripts = parts.statements.iter().filter(|statement| statement.effect.kind == EffectKind::Script);
    scripts.any(|statement| (statement.lines.0..=statement.lines.1).contains(&line))
        || parts.functions_at(line).next().is_some() && !parts.functions_at(line).any(publishes)
}
