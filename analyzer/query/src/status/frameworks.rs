//! The frameworks that the project's manifests name, and which of their failures get a card.

use std::collections::BTreeSet;

use gb_arming::frameworks::{Coverage, FRAMEWORKS};
use gb_graph::Tree;
use gb_workspace::manifests::{self, PackageJson, fields};
use gb_workspace::paths;
use serde::Serialize;

#[derive(Serialize, schemars::JsonSchema)]
pub struct FrameworkStatus {
    pub name: &'static str,
    pub coverage: Coverage,
    /// What gets no card, when some failures do.
    pub gap: Option<&'static str>,
}

/// The runtime whose packages a file lists.
fn runtime_of(path: &str) -> Option<&'static str> {
    let name = paths::name(path);
    Some(match name {
        "pyproject.toml" | "Pipfile" | "setup.py" | "setup.cfg" => "python",
        _ if path.contains("requirements") && (name.ends_with(".txt") || name.ends_with(".in")) => "python",
        "package.json" => "node",
        "pom.xml" | "build.gradle" | "build.gradle.kts" | "libs.versions.toml" => "jvm",
        "Gemfile" => "ruby",
        "composer.json" => "php",
        "go.mod" | "Cargo.toml" => "native",
        _ => return None,
    })
}

/// The names that may be dependencies: a JSON manifest's own, or what opens a line, a string or an element.
fn names_in(path: &str, text: &str) -> BTreeSet<String> {
    if paths::name(path) == PackageJson::NAME {
        return PackageJson::parse(text).unwrap_or_default().own_dependencies().map(String::from).collect();
    } else if path.ends_with(".json") {
        let composer = manifests::json(text).unwrap_or_default();
        return ["require", "require-dev"]
            .iter()
            .flat_map(|list| fields(&composer[list]))
            .map(|(name, _)| name.clone())
            .collect();
    }
    let is_in_name = |character: char| character.is_alphanumeric() || "-_./".contains(character);
    let lines = text
        .lines()
        .map(str::trim)
        .filter(|line| !line.starts_with(['#', '/']) && !line.ends_with("// indirect"));
    let openings = lines.flat_map(|line| line.trim_start_matches("require ").split(['"', '\'', '>', ':']));
    // A description goes on with another word.
    let name = |opening: &str| {
        let (name, rest) = opening.split_at(opening.find(|it| !is_in_name(it)).unwrap_or(opening.len()));
        (name.contains('/') || !rest.trim_start().starts_with(char::is_alphabetic))
            .then(|| name.to_lowercase())
    };
    openings.filter_map(name).collect()
}

pub fn of(runtime: &str, tree: &Tree) -> Vec<FrameworkStatus> {
    let manifests = tree.paths().filter(|path| runtime_of(path) == Some(runtime));
    let read = |path| Some(names_in(path, &tree.read_text(path)?));
    let named: BTreeSet<String> = manifests.filter_map(read).flatten().collect();
    let used = FRAMEWORKS.iter().filter(|it| it.runtime == runtime).flat_map(|row| {
        row.packages.iter().filter(|name| named.contains(**name)).map(|name| FrameworkStatus {
            name,
            coverage: row.coverage,
            gap: row.gap,
        })
    });
    used.collect()
}
