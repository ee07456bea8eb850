//! The include paths that `compile_commands.json` gives each translation unit.

use std::fs;
use std::path::Path;

use gb_workspace::{encoding, files};
use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::imports::{Layout, Sources};
use crate::{FileId, paths};

const NAME: &str = "compile_commands.json";
const FLAGS: [&str; 5] = ["-I", "-iquote", "-isystem", "-idirafter", "/I"];

#[derive(Default)]
pub(super) struct Database {
    by_file: FxHashMap<FileId, Vec<String>>,
    /// Every folder that some unit searches. A header is read with its includer's, so it gets them all.
    all: Vec<String>,
}

#[derive(Deserialize)]
struct Command {
    directory: String,
    file: String,
    #[serde(default)]
    arguments: Vec<String>,
    #[serde(default)]
    command: String,
}

impl Database {
    /// A build writes the file and git seldom holds it, so it is read from the disk for any tree.
    pub fn read(sources: Sources, layout: &mut Layout) -> Self {
        let tree = sources.tree;
        let mut places: Vec<String> = tree.named(NAME).map(String::from).collect();
        for home in [tree.root_folder(), ""] {
            let mut names = files::names_in(&tree.base().join(home));
            names.retain(|name| name.contains("build") || name == "out");

            places.push(paths::child(home, NAME));
            places.extend(names.iter().map(|name| paths::child(home, &paths::child(name, NAME))));
        }
        let mut database = Self::default();
        for (index, place) in places.iter().enumerate().filter(|(index, it)| !places[..*index].contains(it)) {
            let Ok(bytes) = fs::read(tree.base().join(&places[index])) else { continue };
            match serde_json::from_str::<Vec<Command>>(&encoding::text(&bytes)) {
                Ok(commands) => {
                    commands.iter().for_each(|it| database.add(sources, paths::parent(place), it))
                }
                Err(error) => layout.report(tree, place, format!("not a compilation database: {error}")),
            }
        }
        database
    }

    pub fn folders(&self, file: FileId) -> &[String] {
        self.by_file.get(&file).unwrap_or(&self.all)
    }

    pub fn knows(&self, file: FileId) -> bool {
        self.by_file.contains_key(&file)
    }

    fn add(&mut self, sources: Sources, home: &str, command: &Command) {
        let directory = sources.tree.base().join(home).join(&command.directory);
        let in_tree = |path: &str| sources.tree.path_of(&without_dots(&directory.join(path)));
        let Some(file) = in_tree(&command.file).and_then(|path| sources.at(&path)) else { return };
        let split = if command.arguments.is_empty() { shlex::split(&command.command) } else { None };
        let mut words = split.as_ref().unwrap_or(&command.arguments).iter();
        let folders = self.by_file.entry(file).or_default();
        while let Some(word) = words.next() {
            let value = match FLAGS.iter().find_map(|flag| word.strip_prefix(flag)) {
                Some("") => words.next().map(String::as_str),
                joined => joined,
            };
            let Some(folder) = value.and_then(in_tree) else { continue };
            for list in [&mut *folders, &mut self.all] {
                list.extend((!list.contains(&folder)).then(|| folder.clone()));
            }
        }
    }
}

/// A build folder beside the tree reaches into it through `..`.
fn without_dots(path: &Path) -> std::path::PathBuf {
    let mut plain = std::path::PathBuf::new();
    for part in path.components() {
        match part {
            std::path::Component::ParentDir => drop(plain.pop()),
            part => plain.push(part),
        }
    }
    plain
}
