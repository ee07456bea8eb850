//! Ruby: what is required, what is autoloaded for whoever names it, and classes that are reopened.

use std::sync::LazyLock;

use gb_graph::{File, FileId, Project};
use gb_syntax::Language;
use gb_syntax::symbols::DefKind;
use regex::Regex;
use rustc_hash::FxHashMap;

use super::names::{Declarers, last_name};
use super::{Link, Loads, files_in};
use crate::paths;
use crate::suite::Suite;

const SHARES_WITH_ALL: &[&str] = &["RSpec.configure", "Matchers.define"];

const TEMPLATE_ENGINES: &[&str] = &["ERB", "Erubi", "Tilt", "Haml", "Slim", "YAML"];
const TEMPLATE_ENDINGS: &[&str] = &["erb", "rhtml", "haml", "slim", "tt", "yml", "yaml"];

static REQUIRE_OPTION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?:^|\s)(?:--require|-r)[ =]*["']?([^\s"']+)"#).expect("a valid pattern"));

/// A group's name is captured where the group is used by that name alone, and not by metadata.
static SHARED_GROUP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"shared_(?:examples|context)\w*(?:[ (]+["':]([^"'#\n,]+?)["']?\)? (?:do|\{))?"#)
        .expect("a valid pattern")
});

/// Whether a helper has the usual line that requires all of `spec/support`.
pub(in crate::selection) fn requires_support_folder(file: &File, text: &str) -> bool {
    file.is_test && text.lines().any(|it| ["Dir", "support", "require"].iter().all(|word| it.contains(word)))
}

impl Loads {
    pub(super) fn add_ruby(&mut self, project: &Project, suite: &Suite, texts: &[String]) {
        let files = files_in(project, Language::Ruby);
        let mut openers: FxHashMap<&str, Vec<FileId>> = FxHashMap::default();
        for &file in &files {
            project[file].facts.declares.iter().for_each(|it| openers.entry(it).or_default().push(file));
        }
        let homes = |name: &str| -> Vec<FileId> {
            openers
                .get(name)
                .into_iter()
                .flatten()
                .copied()
                .filter(|&it| is_home(&project[it], name))
                .collect()
        };
        let mut declarers = Declarers::default();
        for (name, openers) in &openers {
            let mut files = homes(name);
            if files.is_empty() {
                files.extend(openers.iter().filter(|&&it| !is_only_a_namespace(&project[it], name)));
            }
            // The way to `Shop::One::Error` leads through `One`, and many a class has an `Error`.
            let outer = || name.rmatch_indices('.').map(|(at, _)| &name[..at]);
            files.retain(|&file| !outer().any(|it| is_home(&project[file], it)));
            if let Some(outer) = outer().next() {
                declarers
                    .entry(format!("{}::{}", last_name(outer), last_name(name)))
                    .or_default()
                    .extend(&files);
            }
            declarers.entry(last_name(name).to_owned()).or_default().extend(files);
        }
        // What a test file declares is loaded only for those who require that file.
        declarers.values_mut().for_each(|files| files.retain(|&it| !project[it].is_test));
        let options = project.tree.read_text(".rspec").unwrap_or_default();
        let required = Vec::from_iter(
            REQUIRE_OPTION.captures_iter(&options).filter_map(|it| Some(paths::stem(it.get(1)?.as_str()))),
        );
        let loads_support = files.iter().any(|&it| requires_support_folder(&project[it], &texts[it.index()]));
        for &id in &files {
            let (file, text) = (&project[id], &texts[id.index()]);
            self.add_requires(id, file, text, &mut declarers);
            let mut is_shared = file.is_test && SHARES_WITH_ALL.iter().any(|it| text.contains(it))
                || gb_syntax::is_test_helper(&file.path) && paths::stem(&file.path).ends_with("helper")
                || loads_support && paths::lies_in(&file.path, &["support"])
                || required.contains(&paths::stem(&file.path));
            // Opening a module autoloads it.
            for home in file.facts.declares.iter().flat_map(|it| homes(it)) {
                self.add(id, home, Link::Mentions);
            }
            for group in SHARED_GROUP.captures_iter(text) {
                is_shared |= group.get(1).is_none();
                let names_it =
                    |it: &&FileId| group.get(1).is_some_and(|name| texts[it.index()].contains(name.as_str()));
                files.iter().filter(names_it).for_each(|&user| self.add(user, id, Link::NamesInString));
            }
            for owner in method_owners(file).filter(|_| !file.is_test) {
                homes(owner).into_iter().for_each(|home| self.add(home, id, Link::Reopened));
                // A method added to someone else's class is called without any name of ours.
                is_shared |= file.path.contains("core_ext")
                    || file.path.starts_with("lib/")
                        && homes(owner.split('.').next().unwrap_or(owner)).is_empty();
            }
            if is_shared {
                self.add_setup(suite, |it| it == Language::Ruby, id);
            }
        }
        let uses_names = |line: &&str| {
            let is_comment = line.starts_with('#') && !line.contains("#{");
            let opens_module = line.starts_with("module ") && !line.contains(';');
            !is_comment && !opens_module && autoloaded(line).is_none()
        };
        let renders = |it: FileId| TEMPLATE_ENGINES.iter().any(|name| texts[it.index()].contains(name));
        let mut templates =
            if files.iter().any(|&it| renders(it)) { project.all_paths() } else { Vec::new() };
        templates.retain(|it| it.split('.').skip(1).any(|ending| TEMPLATE_ENDINGS.contains(&ending)));
        let templates = Vec::from_iter(templates.into_iter().filter_map(|it| project.tree.read_text(it)));
        let written = |file: FileId| {
            let rendered = templates.iter().filter(move |_| renders(file)).flat_map(|it| it.lines());
            let lines = texts[file.index()].lines().map(str::trim).filter(uses_names);
            lines.chain(rendered).flat_map(|line| names_in(line, &declarers)).collect()
        };
        self.add_mentions(&files, &declarers, written, str::to_owned);
    }

    fn add_requires(&mut self, id: FileId, file: &File, text: &str, declarers: &mut Declarers) {
        let lines: Vec<&str> = text.lines().collect();
        for (import, found) in file.facts.imports.iter().zip(&file.resolutions) {
            let Some(target) = found.file() else { continue };
            match lines.get(import.line as usize - 1).and_then(|it| autoloaded(it)) {
                Some(name) => declarers.entry(name.to_owned()).or_default().push(target),
                None => self.add(id, target, Link::Imports),
            }
        }
    }
}

/// Each word, or `Outer::Word` where the project declares just that.
fn names_in<'a>(line: &'a str, declarers: &Declarers) -> Vec<&'a str> {
    let mut names = Vec::new();
    for path in line.split(|it: char| !it.is_alphanumeric() && !"_:".contains(it)) {
        let (mut outer, mut start) = (0, 0);
        for part in path.split("::") {
            let pair = &path[outer..start + part.len()];
            match declarers.contains_key(pair) {
                true => names.push(pair),
                false => names.extend(part.split(':')),
            }
            (outer, start) = (start, start + part.len() + 2);
        }
    }
    names
}

/// The `Name` of `autoload :Name, "path"`.
fn autoloaded(line: &str) -> Option<&str> {
    let arguments = line.trim_start().strip_prefix("autoload")?.trim_start_matches([' ', '(']);
    Some(arguments.strip_prefix(':')?.split_once(',')?.0.trim())
}

fn is_home(file: &File, name: &str) -> bool {
    paths::stem(&file.path).replace(['_', '-'], "").eq_ignore_ascii_case(&last_name(name).replace('_', ""))
}

fn is_only_a_namespace(file: &File, name: &str) -> bool {
    let is_inside = |it: &String| it.strip_prefix(name).is_some_and(|rest| rest.starts_with('.'));
    file.facts.declares.iter().any(is_inside) && method_owners(file).all(|it| it != name)
}

/// The full name of each method's class. It is empty for a method at the top level.
fn method_owners(file: &File) -> impl Iterator<Item = &str> {
    let facts = &file.symbols;
    let methods = facts.def_ids().filter(|&it| facts.def(it).kind == DefKind::Function);
    let paths = methods.map(|it| facts.label(it).path).filter(|it| !it.is_empty());
    paths.map(|it| it.rsplit_once('.').map_or("", |(owner, _)| owner))
}
