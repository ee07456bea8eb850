//! The manifest of npm and its kin.

use std::path::Path;

use serde_json::Value;

use super::{ManifestError, fields, json, strings};
use crate::{Tree, files, paths};

const DEPENDENCY_LISTS: [&str; 4] =
    ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];
/// The keys that lead to the files which a package's users load.
const ENTRY_KEYS: [&str; 7] = ["main", "module", "browser", "exports", "bin", "types", "source"];

/// A key of an unexpected type reads as absent.
#[derive(Debug, Default)]
pub struct PackageJson(Value);

impl From<Value> for PackageJson {
    fn from(value: Value) -> Self {
        Self(value)
    }
}

impl PackageJson {
    pub const NAME: &str = "package.json";

    pub fn parse(text: &str) -> Result<Self, ManifestError> {
        json(text).map(Self)
    }

    /// The one in a folder of the disk, if it can be read.
    pub fn in_folder(folder: &Path) -> Option<Self> {
        Self::parse(&files::text(&folder.join(Self::NAME))?).ok()
    }

    /// Each in a tree, with its path from the tree's base.
    pub fn all(tree: &Tree) -> impl Iterator<Item = (&str, Result<Self, ManifestError>)> {
        let read = |path| Self::parse(&tree.text(path)?);
        tree.named(Self::NAME).map(move |path| (path, read(path)))
    }

    /// The whole of it, which also holds the settings of tools.
    pub fn value(&self) -> &Value {
        &self.0
    }

    pub fn name(&self) -> Option<&str> {
        self.0["name"].as_str()
    }

    pub fn script(&self, name: &str) -> Option<&str> {
        self.0["scripts"][name].as_str()
    }

    /// Each dependency of any kind, with its version or its place.
    pub fn dependencies(&self) -> impl Iterator<Item = (&str, &str)> {
        DEPENDENCY_LISTS.into_iter().flat_map(|list| self.listed_in(list))
    }

    /// The names of those that an install of this package itself brings.
    pub fn own_dependencies(&self) -> impl Iterator<Item = &str> {
        DEPENDENCY_LISTS[..2].iter().flat_map(|list| self.listed_in(list)).map(|(name, _)| name)
    }

    /// Whether it depends on a tool, or holds that tool's settings.
    pub fn uses(&self, tool: &str) -> bool {
        self.0.get(tool).is_some()
            || self.script("test") == Some(tool)
            || self.dependencies().any(|(name, _)| name == tool)
    }

    /// Each command that it installs, with its file.
    pub fn programs(&self) -> impl Iterator<Item = (&str, &str)> {
        let only = self.name().map(paths::name).zip(self.0["bin"].as_str());
        fields(&self.0["bin"]).filter_map(|(name, file)| Some((name.as_str(), file.as_str()?))).chain(only)
    }

    /// The patterns of its workspace's members.
    pub fn workspaces(&self) -> impl Iterator<Item = &str> {
        strings(&self.0["workspaces"]).chain(strings(&self.0["workspaces"]["packages"]))
    }

    /// The files that its users load, as it writes them. One may hold a `*`.
    pub fn entry_files(&self) -> Vec<&str> {
        let (mut found, mut pending) = (vec!["index.js"], Vec::from(ENTRY_KEYS.map(|key| &self.0[key])));
        while let Some(value) = pending.pop() {
            match value {
                Value::String(file) => found.push(file),
                Value::Array(items) => pending.extend(items),
                Value::Object(conditions) => pending.extend(conditions.values()),
                _ => {}
            }
        }
        found
    }

    fn listed_in(&self, list: &str) -> impl Iterator<Item = (&str, &str)> + use<'_> {
        fields(&self.0[list]).map(|(name, version)| (name.as_str(), version.as_str().unwrap_or_default()))
    }
}
