//! Java and PHP, where a class is loaded by whoever writes its name: in code, a string or a setting.

use std::sync::LazyLock;

use gb_graph::{FileId, Project};
use gb_syntax::Language;
use rayon::prelude::*;
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Link, Loads, files_in};
use crate::paths;
use crate::suite::Suite;

/// The files that declare each name, which is in lower case where the language ignores case.
pub(super) type Declarers = FxHashMap<String, Vec<FileId>>;

/// Annotations from which classes of other names are generated, and the generators themselves.
static GENERATES: LazyLock<Regex> = LazyLock::new(|| {
    let packages =
        r"dagger|org\.immutables|com\.google\.auto\.(factory|service)|javax\.annotation\.processing";
    Regex::new(&format!(r"(?m)^import ({packages}|org\.aspectj)")).expect("a valid pattern")
});

impl Loads {
    pub(super) fn add_java(&mut self, project: &Project, suite: &Suite, texts: &[String]) {
        let files = files_in(project, Language::Java);
        let declarers = declarers(project, &files, str::to_owned);
        self.add_mentions(&files, &declarers, |it| words(code_lines(&texts[it.index()])), str::to_owned);
        let is_setting = |path: &str| {
            paths::lies_in(path, &["resources"])
                || ["pom", "build", "build.gradle"].contains(&paths::stem(path))
        };
        let generating = files.iter().copied().filter(|it| GENERATES.is_match(&texts[it.index()]));
        for file in generating.chain(named_in_settings(project, &files, is_setting)) {
            self.add_setup(suite, |it| it == Language::Java, file);
        }
    }

    pub(super) fn add_php(&mut self, project: &Project, suite: &Suite, texts: &[String]) {
        let files = files_in(project, Language::Php);
        let declarers = declarers(project, &files, str::to_lowercase);
        let written = |file: FileId| {
            let text = &texts[file.index()];
            let annotations =
                text.lines().filter(|it| it.contains("@dataProvider") || it.contains("@depends"));
            words(code_lines(text).into_iter().chain(annotations))
        };
        self.add_mentions(&files, &declarers, written, str::to_lowercase);
        let is_setting = |path: &str| {
            let name = paths::name(path);
            name == "composer.json" || name.starts_with("phpunit") || paths::lies_in(path, &["config"])
        };
        let pest = files.iter().copied().filter(|&it| paths::name(&project[it].path) == "Pest.php");
        for file in pest.chain(named_in_settings(project, &files, is_setting)) {
            self.add_setup(suite, |it| it == Language::Php, file);
        }
    }

    /// A word is enough, whatever scope it is in: a wrong guess only selects more.
    pub(super) fn add_mentions<'a>(
        &mut self,
        files: &[FileId],
        declarers: &Declarers,
        words: impl Fn(FileId) -> FxHashSet<&'a str> + Sync,
        spell: fn(&str) -> String,
    ) {
        let mentioned = |&file: &FileId| -> FxHashSet<FileId> {
            words(file).into_iter().filter_map(|it| declarers.get(&spell(it))).flatten().copied().collect()
        };
        for (&file, found) in files.iter().zip(files.par_iter().map(mentioned).collect::<Vec<_>>()) {
            found.into_iter().for_each(|it| self.add(file, it, Link::Mentions));
        }
    }
}

fn words<'a>(lines: impl IntoIterator<Item = &'a str>) -> FxHashSet<&'a str> {
    lines.into_iter().flat_map(|line| line.split(|it: char| !it.is_alphanumeric() && it != '_')).collect()
}

pub(super) fn last_name(qualified: &str) -> &str {
    qualified.rsplit('.').next().unwrap_or(qualified)
}

fn declarers(project: &Project, files: &[FileId], spell: fn(&str) -> String) -> Declarers {
    let mut declarers = Declarers::default();
    for &file in files {
        for name in &project[file].facts.declares {
            declarers.entry(spell(last_name(name))).or_default().push(file);
        }
    }
    declarers
}

/// Without the lines that are nothing but comment.
fn code_lines(text: &str) -> Vec<&str> {
    let mut is_in_block = false;
    let is_code = |line: &&str| {
        let is_comment = is_in_block && line.starts_with('*') || line.starts_with("/*");
        is_in_block = is_comment && !line.contains("*/");
        !line.starts_with("//") && !(is_comment && (is_in_block || line.ends_with("*/")))
    };
    text.lines().map(str::trim).filter(is_code).collect()
}

/// The files whose path, or the full name of whose class, is written in a file of settings.
fn named_in_settings(project: &Project, files: &[FileId], is_setting: impl Fn(&str) -> bool) -> Vec<FileId> {
    if files.is_empty() {
        return Vec::new();
    }
    let mut words = FxHashSet::default();
    for path in project.all_paths().into_iter().filter(|it| is_setting(it)) {
        let text = project.tree.read_text(path).unwrap_or_default().replace("\\\\", ".").replace('\\', ".");
        for word in text.split(|it: char| !it.is_alphanumeric() && !"_./-".contains(it)) {
            if word.ends_with(".php") {
                words.insert(paths::child(paths::parent(path), word.trim_start_matches("./")));
            } else if word.contains('.') {
                words.insert(word.trim_matches('.').to_owned());
            }
        }
    }
    let is_named = |&file: &FileId| {
        words.contains(&project[file].path)
            || project[file].facts.declares.iter().any(|it| words.contains(it))
    };
    files.iter().copied().filter(is_named).collect()
}
