//! From the words of a command to the source file that it runs.

use std::cell::LazyCell;

use gb_syntax::{Import, ImportForm, ImportKind, Language};
use rustc_hash::FxHashMap;

use crate::imports::{Layout, Resolvers, Sources, nearest};
use crate::{FileId, paths};

/// What may stand before a program without being the program.
const RUNNERS: &[&str] = &[
    "bun", "bundle", "dart", "deno", "dotnet", "elixir", "env", "exec", "go", "java", "lua", "luajit",
    "node", "npx", "php", "poetry", "python", "run", "ruby", "swift", "ts-node", "tsx", "uv", "cargo",
];

type ByName<'a> = FxHashMap<&'a str, Vec<FileId>>;

pub(super) struct Launcher<'a> {
    sources: Sources<'a>,
    resolvers: &'a Resolvers,
    layout: &'a Layout,
    by_name: LazyCell<ByName<'a>, Box<dyn FnOnce() -> ByName<'a> + 'a>>,
}

impl<'a> Launcher<'a> {
    pub fn new(sources: Sources<'a>, resolvers: &'a Resolvers, layout: &'a Layout) -> Self {
        let index = move || {
            let mut by_name = ByName::default();
            sources
                .of(|_| true)
                .for_each(|(id, file)| by_name.entry(paths::name(&file.path)).or_default().push(id));
            by_name
        };
        Self { sources, resolvers, layout, by_name: LazyCell::new(Box::new(index)) }
    }

    /// The file, and the word that names it.
    pub fn program(&self, test: FileId, command: &str) -> Option<(FileId, String)> {
        let words: Vec<&str> = command.split(' ').collect();
        let is_runner = |word: &str| {
            let name = paths::name(word).trim_end_matches(|it: char| it.is_ascii_digit() || it == '.');
            word.starts_with('-') || name.is_empty() || RUNNERS.contains(&name)
        };
        let first = words.iter().position(|word| !is_runner(word))?;
        let (word, before) = (words[first], &words[..first]);
        let named = match before {
            [.., "-m"] => self.python_module(test, word),
            [.., "go", "run"] => self.go_package(test, word),
            _ => None,
        };
        let installed = || {
            let programs = self.layout.programs.get(word.trim_start_matches("CARGO_BIN_EXE_"))?;
            self.only(test, programs)
        };
        let found = named.or_else(installed).map(|file| (file, word.to_owned()));
        found.or_else(|| self.script(test, &words[first..]))
    }

    /// A path may come in pieces, as `ROOT / "tools" / "sync.py"` does. Each must be part of it.
    fn script(&self, test: FileId, words: &[&str]) -> Option<(FileId, String)> {
        let last = words.iter().position(|word| Language::of_path(word).is_some())?;
        let parts = words[..=last].iter().flat_map(|word| word.split(['/', '\\']));
        let parts: Vec<&str> = parts
            .filter(|part| !matches!(*part, "" | "." | "..") && !part.contains(['{', '$', '%']))
            .collect();
        let ending = parts.join("/");
        let mut files = self.by_name.get(paths::name(&ending))?.clone();
        files.retain(|&file| {
            self.sources.path(file).strip_suffix(&ending).is_some_and(|it| it.is_empty() || it.ends_with('/'))
        });
        // A path from the test's folder, or from one above it, beats one that merely ends alike.
        let mut homes = paths::upwards(paths::parent(self.sources.path(test)));
        let exact = homes.find_map(|home| self.sources.at(&paths::child(home, &ending)));
        Some((exact.or_else(|| self.only(test, &files))?, ending))
    }

    fn python_module(&self, test: FileId, module: &str) -> Option<FileId> {
        let python = self.sources.of(|language| language == Language::Python).map(|(id, _)| id).next()?;
        let from = if self.sources[test].language == Language::Python { test } else { python };
        let import = Import {
            name: Some("__main__".into()),
            ..Import::new(module, 0, ImportKind::LoadTime, ImportForm::Statement)
        };
        let found = self.resolvers.of(Language::Python).resolve(self.sources, from, &import);
        found.file().filter(|_| !matches!(found, crate::Resolution::Missing(_)))
    }

    fn go_package(&self, test: FileId, folder: &str) -> Option<FileId> {
        let homes = paths::upwards(paths::parent(self.sources.path(test)));
        homes.filter_map(|home| paths::join(home, folder)).find_map(|folder| {
            let mut files = self.sources.of(|language| language == Language::Go);
            let main = files.find(|(_, it)| {
                paths::parent(&it.tree_path) == folder && it.facts.declares.iter().any(|name| name == "main")
            });
            main.map(|(id, _)| id)
        })
    }

    fn only(&self, test: FileId, files: &[FileId]) -> Option<FileId> {
        Some(nearest(self.sources, test, files)).filter(|files| files.len() == 1).map(|files| files[0])
    }
}
