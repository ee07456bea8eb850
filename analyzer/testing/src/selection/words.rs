//! The uses in Python that are no call: a name in a string, a module handed on whole, reflection.

use std::hash::BuildHasher;

use gb_graph::{File, FileId, Project, Resolution};
use gb_syntax::Language;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::tokens;
use crate::paths;

const SEES_OWN_NAMES: &[&str] = &["globals", "locals", "eval", "exec"];

pub(super) type Place = (FileId, u32);

#[derive(Default)]
pub(super) struct Words {
    /// The text of each file.
    pub texts: Vec<String>,
    /// Where a name is written in a way that the graph may not have followed. Two names that share a
    /// hash select more, and never less.
    mentions: Vec<(u64, Place)>,
    /// For a file, where its names may be looked up at run time.
    pub reflections: FxHashMap<FileId, Vec<Place>>,
    /// A file, and a module that one of its strings names.
    pub named_modules: Vec<(FileId, FileId)>,
}

#[derive(Default)]
struct Found<'a> {
    mentions: Vec<(&'a str, u32)>,
    reflections: Vec<(FileId, u32)>,
    named_modules: Vec<FileId>,
}

impl Words {
    pub fn of(project: &Project) -> Self {
        let read = |file: &File| project.tree.read_text(&file.path).unwrap_or_default();
        let texts: Vec<String> = project.files.par_iter().map(read).collect();
        let python: Vec<FileId> =
            project.file_ids().filter(|&it| project[it].language == Language::Python).collect();
        let parts = python.iter().flat_map(|&it| project[it].path.trim_end_matches(".py").split('/'));
        let module_words: FxHashSet<&str> = parts.collect();
        let found: Vec<Found> =
            python.par_iter().map(|&it| scan(project, it, &texts[it.index()], &module_words)).collect();
        let mut words = Self::default();
        for (file, found) in python.into_iter().zip(found) {
            let mentions = found.mentions.into_iter();
            words.mentions.extend(mentions.map(|(name, line)| (FxBuildHasher.hash_one(name), (file, line))));
            for (module, line) in found.reflections {
                words.reflections.entry(module).or_default().push((file, line));
            }
            words.named_modules.extend(found.named_modules.into_iter().map(|module| (file, module)));
        }
        words.mentions.par_sort_unstable();
        words.spread_through_imports(project);
        Self { texts, ..words }
    }

    pub fn mentions_of(&self, name: &str) -> impl Iterator<Item = Place> + use<'_> {
        let hash = FxBuildHasher.hash_one(name);
        let from = &self.mentions[self.mentions.partition_point(|it| it.0 < hash)..];
        from.iter().take_while(move |it| it.0 == hash).map(|it| it.1)
    }

    /// A module that is searched by name also holds every name that it has imported.
    fn spread_through_imports(&mut self, project: &Project) {
        for (holder, places) in self.reflections.clone() {
            let (mut pending, mut seen) = (vec![holder], FxHashSet::from_iter([holder]));
            while let Some(file) = pending.pop() {
                for source in project[file].resolutions.iter().filter_map(Resolution::file) {
                    if seen.insert(source) {
                        self.reflections.entry(source).or_default().extend(&places);
                        pending.extend(project[source].path.ends_with("__init__.py").then_some(source));
                    }
                }
            }
        }
    }
}

fn scan<'a>(project: &Project, id: FileId, text: &'a str, module_words: &FxHashSet<&str>) -> Found<'a> {
    let file = &project[id];
    let imports = || file.facts.imports.iter().zip(&file.resolutions);
    let mut modules: FxHashMap<&str, FileId> = FxHashMap::default();
    let mut real_names: FxHashMap<&str, &'a str> = FxHashMap::default();
    for (import, resolution) in imports() {
        let local = import.alias.as_deref().or(import.name.as_deref()).unwrap_or(&import.specifier);
        if let Resolution::File(module) = resolution {
            modules.insert(local, *module);
        } else if let (Some(_), Some(name)) = (&import.alias, &import.name) {
            real_names.extend(text.find(name.as_str()).map(|at| (local, &text[at..at + name.len()])));
        }
    }
    let mut found = Found::default();
    let (mut line, mut counted, mut skipped_until) = (1, 0, 0);
    for (start, word) in tokens::of(text) {
        line += text.as_bytes()[counted..start].iter().filter(|&&it| it == b'\n').count() as u32;
        counted = start;
        let (before, rest) = (&text[..start], &text[start + word.len()..]);
        if start < skipped_until {
            continue;
        }
        if matches!(word, "import" | "from" | "__all__")
            && before.trim_end_matches([' ', '\t']).chars().last().is_none_or(|it| it == '\n')
        {
            skipped_until = start + word.len() + statement_length(rest);
        } else if word.starts_with(['"', '\'']) {
            let name = word.trim_matches(['"', '\'']);
            if name.is_empty() || !name.chars().all(|it| it.is_alphanumeric() || "_.:".contains(it)) {
                continue;
            }
            let parts = || name.split(['.', ':']).filter(|it| !it.is_empty());
            let is_annotation =
                before.ends_with("-> ") || before.ends_with(": ") && !before.ends_with("\": ");
            if name.contains(['.', ':']) || !(is_annotation && name.starts_with(char::is_uppercase)) {
                found.mentions.extend(parts().map(|part| (part, line)));
            }
            let lists_modules = file.path.contains("settings") || file.path.ends_with("conftest.py");
            if (name.contains(['.', ':']) || lists_modules)
                && parts().next().is_some_and(|it| module_words.contains(it))
            {
                found
                    .named_modules
                    .extend(project.resolve(id, name.split(':').next().unwrap_or(name)).file());
            }
        } else {
            let whole = word.strip_suffix(".__dict__").unwrap_or(word);
            let submodule = || {
                let (first, last) = (whole.split('.').next()?, whole.rsplit_once('.')?.1);
                let package = modules.get(first).filter(|_| module_words.contains(last))?;
                let inner = whole[first.len() + 1..].replace('.', "/");
                let path = paths::child(paths::parent(&project[*package].path), &inner);
                project
                    .file_at(&format!("{path}.py"))
                    .or_else(|| project.file_at(&format!("{path}/__init__.py")))
            };
            if let Some(module) = modules.get(whole).copied().or_else(submodule) {
                found.reflections.push((module, line));
            }
            let is_own = SEES_OWN_NAMES.contains(&word) && rest.starts_with('(')
                || word == "vars" && rest.starts_with("()")
                || word == "sys.modules" && rest.starts_with("[__name__");
            found.reflections.extend(is_own.then_some((id, line)));
            // `Class.make()` may build the class, and `thing.name` may be a module's function.
            if word.contains('.') && !word.starts_with("self.") || before.ends_with('.') {
                let parts = word.split('.').enumerate().filter(|(at, it)| {
                    *at > 0
                        || before.ends_with('.')
                        || it.trim_start_matches('_').starts_with(char::is_uppercase)
                });
                found.mentions.extend(parts.map(|(_, it)| (real_names.get(it).copied().unwrap_or(it), line)));
            } else if file.is_test && !rest.starts_with('(') {
                // A fixture is asked for by a parameter's name.
                found.mentions.push((word, line));
            }
        }
    }
    found
}

/// Up to the first line break outside brackets.
fn statement_length(text: &str) -> usize {
    let mut depth = 0;
    let ends = |it: char| {
        depth += i32::from("([".contains(it)) - i32::from(")]".contains(it));
        depth <= 0 && "\n;".contains(it)
    };
    text.find(ends).unwrap_or(0)
}
