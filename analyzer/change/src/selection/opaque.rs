//! The code that may run anything: it launches programs, imports by a computed name, or was not read.

use std::sync::LazyLock;

use gb_graph::{File, FileId, Project, Resolution};
use gb_syntax::{Import, Language};
use regex::Regex;
use rustc_hash::FxHashSet;
use serde_json::Value;

use super::climb::{Affected, Climber};
use crate::paths;
use crate::suite::is_javascript;

const LAUNCHES: &str = "may launch or load any code";
const NODE_MODULES: &str = "assert async_hooks buffer console constants crypto dgram diagnostics_channel dns domain \
    events fs http http2 https inspector module net os path perf_hooks process punycode querystring readline repl \
    stream string_decoder timers tls tty url util v8 zlib";
const DATA_ENDINGS: &[&str] = &[".json", ".css", ".scss", ".svg", ".png", ".txt", ".d.ts"];

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

static PYTHON_TEST: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"subprocess|Popen|runpy|os\.(system|spawn|exec|popen)|multiprocessing|importlib|pytester|testdir|doctest|pexpect|\b(exec|eval)\(",
    )
});
static PYTHON_SOURCE: LazyLock<Regex> = LazyLock::new(|| {
    let computed = r#"(import_module|__import__|import_string)\(\s*($|[^"'\s]|["'][^"']*["']\s*[+%.])"#;
    let launches = r#"sys\.executable|["']python[\d.]*["' ]|runpy\.|spec_from_file_location|entry_points\("#;
    pattern(&format!(r"{computed}|{launches}|pkgutil\.(walk|iter|resolve)"))
});
static JAVASCRIPT: LazyLock<Regex> = LazyLock::new(|| {
    let modules = r#"["'](node:)?(child_process|worker_threads|cluster|vm|execa|cross-spawn|shelljs|zx)["']"#;
    let loaders = r"import\.meta\.glob|require\.context|createRequire|new Worker\(|proxyquire|rewire|esmock";
    pattern(&format!(r"{modules}|{loaders}|(require|import)(Actual|Mock)|\beval\("))
});
static GO: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#""(os/exec|plugin|go/parser|go/build|[^"\n]*go/packages)"|go:linkname"#));

pub(super) fn seeds(climber: &Climber) -> Vec<(Affected, &'static str)> {
    let project = climber.project();
    let packages = declared_packages(project);
    let mut seeds = Vec::new();
    for id in project.file_ids() {
        let (file, text) = (&project[id], climber.text(id));
        let is_unknown = |(import, found): (&Import, &Resolution)| match found {
            Resolution::Unread => !DATA_ENDINGS.iter().any(|it| import.specifier.ends_with(it)),
            Resolution::Missing(_) => true,
            // Neither installed nor built in, so an alias that only the runner knows.
            Resolution::External if is_javascript(file.language) => !is_package(&import.specifier, &packages),
            _ => false,
        };
        if file.facts.problem.is_some() || file.symbols.too_deep.is_some() {
            seeds.push((Affected::Load(id), "was not read whole"));
        } else if file.facts.imports.iter().zip(&file.resolutions).any(is_unknown) {
            seeds.push((Affected::Load(id), "imports code that was not read"));
        } else if launches(file, text) {
            seeds.push((Affected::Load(id), LAUNCHES));
        } else if file.language == Language::Python {
            seeds.extend(python_lines(id, text).map(|place| (climber.at(place), LAUNCHES)));
        }
    }
    seeds
}

fn launches(file: &File, text: &str) -> bool {
    match file.language {
        Language::Python => file.is_test && PYTHON_TEST.is_match(text),
        Language::Go => GO.is_match(text),
        language => file.facts.computed_imports > 0 || is_javascript(language) && JAVASCRIPT.is_match(text),
    }
}

fn python_lines(file: FileId, text: &str) -> impl Iterator<Item = (FileId, u32)> {
    let lines = (1..).zip(text.lines()).filter(|(_, it)| !it.trim_start().starts_with('#'));
    lines.filter(|(_, it)| PYTHON_SOURCE.is_match(it)).map(move |(line, _)| (file, line))
}

fn is_package(specifier: &str, declared: &FxHashSet<String>) -> bool {
    let name =
        Vec::from_iter(specifier.split('/').take(if specifier.starts_with('@') { 2 } else { 1 })).join("/");
    specifier.starts_with("node:")
        || matches!(&*name, "vitest" | "@jest/globals")
        || declared.contains(&name)
        || NODE_MODULES.split_whitespace().any(|it| it == name)
}

fn declared_packages(project: &Project) -> FxHashSet<String> {
    let manifests = paths::all(project).into_iter().filter(|it| paths::name(it) == "package.json");
    let manifests = manifests.filter_map(|it| serde_json::from_str::<Value>(&paths::text(project, it)?).ok());
    let mut packages = FxHashSet::default();
    for manifest in manifests {
        for key in ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"] {
            packages.extend(manifest[key].as_object().into_iter().flat_map(|it| it.keys().cloned()));
        }
    }
    packages
}
