//! The `test` script of a `package.json`, and the configuration that jest, vitest and node would read.

use std::collections::BTreeSet;

use gb_graph::Project;
use gb_syntax::{Language, Setting, Settings};
use gb_workspace::manifests::{self, PackageJson};
use gb_workspace::paths;
use regex::Regex;

use super::Collector;

const CONFIG_PREFIXES: &[&str] =
    &["jest.config.", "vitest.config.", "vite.config.", "vitest.workspace.", ".mocharc"];
/// With any of these, the tests may be elsewhere than the patterns say.
const MOVING_KEYS: &[&str] = &["projects", "rootDir", "root", "dir", "preset", "includeSource"];
const MOVING_OPTIONS: &[&str] = &["--root", "--dir", "--testM", "--testR", "--proj"];
/// They check prose and settings too.
const LINTERS: &[&str] =
    &["prettier", "eslint", "biome", "markdownlint", "dprint", "cspell", "remark", "oxfmt"];

pub(crate) struct Script {
    pub exists: bool,
    /// Something runs before the runner, and may build what the tests load.
    pub has_build_step: bool,
    /// It can fail for a file that no test uses.
    pub lints: bool,
    /// A type error fails the tests that load its file. vitest checks types apart, and always whole.
    pub checks_types: bool,
    /// The configuration files and every string in them, any of which may name a set-up file.
    pub named: Vec<String>,
    /// Its words, if it is one plain command whose configuration can be known without running it.
    words: Vec<String>,
    configs: Vec<Settings>,
}

/// A script that is one plain call of a runner.
pub(super) struct Call<'a> {
    pub options: Vec<&'a str>,
    pub operands: Vec<&'a str>,
}

impl Script {
    pub fn read(project: &Project) -> Self {
        let manifest = project
            .tree
            .read_text(PackageJson::NAME)
            .and_then(|text| PackageJson::parse(&text).ok())
            .unwrap_or_default();
        let script = manifest.script("test");
        let words = script.and_then(shlex::split).unwrap_or_default();
        let is_config = |path: &&str| {
            CONFIG_PREFIXES.iter().any(|prefix| paths::name(path).starts_with(prefix))
                || words.iter().any(|word| word == path)
        };
        let files = Vec::from_iter(project.all_paths().into_iter().filter(is_config));

        let mut configs =
            Vec::from_iter(manifest.value().get("jest").map(|own| Settings::of_json(&own.to_string())));
        let mut named = words.clone();
        for path in &files {
            let config = config_in(path, &project.tree.read_text(path).unwrap_or_default());
            let strings = config.iter().flat_map(|config| &config.strings);
            named.extend(strings.map(|string| paths::child(paths::parent(path), local(string))));
            named.push((*path).to_owned());
            configs.extend(config);
        }
        named.extend(configs.iter().flat_map(|config| config.strings.iter().cloned()));
        let named = Vec::from_iter(
            named.iter().map(|word| local(word.rsplit('=').next().unwrap_or(word)).to_owned()),
        );

        let is_plain = script.is_some_and(|line| !line.contains(['&', '|', ';', '$', '<', '>', '`']))
            && ["pretest", "posttest"].iter().all(|hook| manifest.script(hook).is_none());
        let is_known = |config: &Settings| {
            config.is_complete && MOVING_KEYS.iter().all(|key| config.named(key).next().is_none())
        };
        let is_one_project = files.iter().all(|path| !path.contains('/') && !path.contains("workspace"))
            && configs.iter().all(is_known);
        Self {
            exists: script.is_some(),
            has_build_step: manifest.script("pretest").is_some()
                || script.is_some_and(|line| line.contains("&&")),
            lints: lints(&manifest),
            checks_types: named
                .iter()
                .any(|word| ["ts-jest", "ts-node"].iter().any(|tool| word.contains(tool))),
            named,
            words: if is_plain && is_one_project { words } else { Vec::new() },
            configs,
        }
    }

    /// `valued` are the program's options that take the next word.
    pub(super) fn call_of(&self, program: &str, valued: &[&str]) -> Option<Call<'_>> {
        let variables = Vec::from_iter(self.words.iter().map_while(|word| word.split_once('=')));
        let (_, arguments) =
            self.words[variables.len()..].split_first().filter(|(first, _)| *first == program)?;
        let mut call = Call { options: Vec::new(), operands: Vec::new() };
        for word in arguments {
            let is_value = call.options.last().is_some_and(|last| valued.contains(last));
            if word.starts_with('-') || is_value { &mut call.options } else { &mut call.operands }.push(word);
        }
        let moves_tests =
            call.options.iter().any(|option| MOVING_OPTIONS.iter().any(|moving| option.starts_with(moving)));
        (!moves_tests).then_some(call)
    }

    /// Every place where the configuration sets a key.
    pub(super) fn settings<'a>(&'a self, key: &'a str) -> Vec<&'a Setting> {
        self.configs.iter().flat_map(|config| config.named(key)).collect()
    }
}

/// Through the scripts that `test` calls by name, and their hooks.
fn lints(manifest: &PackageJson) -> bool {
    let (mut pending, mut seen) = (vec!["test"], BTreeSet::new());
    while let Some(name) = pending.pop() {
        let lines = ["pre", "", "post"].map(|hook| manifest.script(&format!("{hook}{name}")));
        let words = lines.into_iter().flatten().flat_map(|line| line.split([' ', '&', '|', ';', '"', '\'']));
        pending.extend(words.filter(|word| !word.is_empty() && seen.insert(*word)));
    }
    seen.iter().any(|word| LINTERS.iter().any(|linter| word.starts_with(linter)))
}

/// `None` if any pattern could not be read.
pub(super) fn collector(patterns: impl IntoIterator<Item = Option<Regex>>) -> Option<Collector<'static>> {
    let patterns: Vec<Regex> = patterns.into_iter().collect::<Option<_>>()?;
    Some(Box::new(move |path| {
        patterns.iter().any(|pattern| pattern.is_match(path) || pattern.is_match(&format!("/{path}")))
    }))
}

fn config_in(path: &str, text: &str) -> Option<Settings> {
    match paths::extension(path) {
        "json" | "jsonc" | "mocharc" => Some(Settings::of_json(text)),
        "yml" | "yaml" => {
            Some(manifests::yaml(text).map(|value| Settings::of_json(&value.to_string())).unwrap_or_default())
        }
        _ => Language::of_path(path)
            .filter(|language| language.family() == Language::JavaScript)
            .map(|_| Settings::of_module(text)),
    }
}

fn local(path: &str) -> &str {
    path.trim_start_matches("<rootDir>/").trim_start_matches("./")
}
