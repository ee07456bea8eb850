//! What a diff touched on one of its sides, and whether the graph can account for all of it.

use std::cell::LazyCell;

use gb_graph::symbols::{SymbolGraph, SymbolId};
use gb_syntax::{Extent, Language, Parts};

use super::climb::Affected;
use super::{Doubt, is_measured, python};
use crate::file_role::{self, Role};
use crate::paths;
use gb_change::diff::{Diff, FileChange, FileKind, Side};
use gb_graph::{File, Project};

pub(super) fn seeds(
    changes: &[&FileChange],
    graph: &SymbolGraph,
    side: Side,
) -> Result<Vec<Affected>, Doubt> {
    let mut seeds = Vec::new();
    for change in changes {
        seeds.extend(of_file(change, graph, side)?);
    }
    Ok(seeds)
}

fn of_file(change: &FileChange, graph: &SymbolGraph, side: Side) -> Result<Vec<Affected>, Doubt> {
    let Some(version) = change.version(side) else { return Ok(Vec::new()) };
    let path = || version.path.clone();
    let id = change.file_in(graph, side).filter(|_| change.kind == FileKind::Text);
    let id = id.ok_or_else(|| match file_role::by_name(&version.path) {
        Role::Lock => Doubt::LockFile(path()),
        Role::Settings => Doubt::Settings(path()),
        _ => Doubt::NotSource(path()),
    })?;
    let file = &graph.project()[id];
    check_readable(file)?;
    if paths::name(&file.path) == "conftest.py" {
        return Err(Doubt::SharedSetup(path()));
    }
    let is_whole =
        change.is_rename() || change.before.is_none() || change.after.is_none() || change.hunks.is_empty();
    if is_whole || file.language != Language::Python {
        return Ok(vec![Affected::Load(id)]);
    }

    let mut lines: Vec<(SymbolId, u32)> =
        change.lines(side).map(|line| (graph.enclosing(id, line), line)).collect();
    lines.sort_unstable();
    let seed = |lines: &[(SymbolId, u32)]| {
        let bodies = python::bodies(graph, lines[0].0);
        let is_inside = lines.iter().all(|(_, line)| bodies.iter().any(|body| body.contains(line)));
        if is_inside { Affected::Use(lines[0].0) } else { Affected::Load(id) }
    };
    Ok(lines.chunk_by(|a, b| a.0 == b.0).map(seed).collect())
}

pub(crate) fn check_readable(file: &File) -> Result<(), Doubt> {
    if !is_measured(file.language) {
        return Err(Doubt::Unmeasured(file.language.id()));
    }
    if file.facts.problem.is_some() || file.symbols.too_deep.is_some() {
        return Err(Doubt::Unparsed(file.path.clone()));
    }
    Ok(())
}

/// Whether each file has only lost lines inside the functions where it gained some. Then the earlier graph adds nothing.
pub(super) fn is_inside_functions(changes: &[&FileChange], seeds: &[Affected]) -> bool {
    let is_inside = |change: &&FileChange| {
        let (Some(before), Some(after), Some(kind)) =
            (&change.before, &change.after, gb_syntax::FileKind::of_path(change.path()))
        else {
            return false;
        };
        let [before, after] = [before, after].map(|version| gb_syntax::read_parts(kind, &version.bytes));
        let outline = |parts: &Parts| Vec::from_iter(parts.statements.iter().map(|statement| statement.hash));
        let changed = before.functions.iter().zip(&after.functions).filter(|(old, new)| old.hash != new.hash);
        let mut lines = changed.map(|(_, new)| new.lines);
        outline(&before) == outline(&after)
            && before.functions.len() == after.functions.len()
            && lines.all(|(first, last)| change.lines(Side::After).any(|line| (first..=last).contains(&line)))
    };
    seeds.iter().all(|seed| matches!(seed, Affected::Use(_))) && changes.iter().all(is_inside)
}

/// The symbols that the changed lines were in, read from those files alone.
pub(super) fn in_earlier_text(diff: &Diff, project: &Project) -> Vec<String> {
    let mut quals = Vec::new();
    for (change, version) in diff.files.iter().filter_map(|change| Some((change, change.before.as_ref()?))) {
        let Some((kind, module)) =
            gb_syntax::FileKind::of_path(&version.path).zip(project.module_for(&version.path))
        else {
            continue;
        };
        let facts = gb_syntax::read(kind, &version.bytes, Extent::Symbols).symbols;
        let names = change
            .written_lines(Side::Before)
            .into_iter()
            .map(|line| facts.label(facts.enclosing(line)).path);
        quals.extend(
            names.map(|name| if name.is_empty() { module.clone() } else { format!("{module}.{name}") }),
        );
    }
    quals
}

/// The same function in another graph.
pub(super) fn counterpart(seed: Affected, from: &SymbolGraph, to: &SymbolGraph) -> Option<Affected> {
    let Affected::Use(symbol) = seed else { return None };
    let (file, qual) = (to.project().file_at(&from.project()[symbol.file].path)?, from.qual(symbol));
    to.symbols_in(file).find(|&it| to.qual(it) == qual).map(Affected::Use)
}

/// The place of an import that the change broke. Suites keep some that are broken on purpose.
pub(super) fn newly_broken_import(before: &SymbolGraph, after: &SymbolGraph) -> Option<String> {
    let known = LazyCell::new(|| before.broken_imports());
    after.broken_imports().into_iter().find_map(|now| {
        let path = &after.project()[now.file].path;
        let is_old =
            known.iter().any(|it| before.project()[it.file].path == *path && it.missing == now.missing);
        (!is_old).then(|| format!("{path}:{}", now.line))
    })
}
