//! Reads manifests. A broken one is reported, and the rest of the tree stands.

use serde_json::Value;

use super::Layout;
use crate::Tree;

impl Layout {
    pub fn report(&mut self, tree: &Tree, path: &str, cause: impl ToString) {
        self.errors.entry(tree.shown(path)).or_insert_with(|| cause.to_string());
    }

    pub fn text(&mut self, tree: &Tree, path: &str) -> Option<String> {
        tree.text(path).map_err(|error| self.report(tree, path, format!("cannot be read: {error}"))).ok()
    }

    pub fn toml(&mut self, tree: &Tree, path: &str) -> Option<Value> {
        let text = self.text(tree, path)?;
        let parsed = toml::from_str(&text).map_err(|error| {
            let before = &text.as_bytes()[..error.span().map_or(0, |span| span.start).min(text.len())];
            format!("line {}: {}", memchr::memchr_iter(b'\n', before).count() + 1, error.message())
        });
        parsed.map_err(|cause| self.report(tree, path, cause)).ok()
    }

    /// Comments and trailing commas are allowed, as they are in `tsconfig.json`.
    pub fn json(&mut self, tree: &Tree, path: &str) -> Option<Value> {
        let mut text = self.text(tree, path)?;
        // What cannot be stripped fails below, with its line.
        let _ = json_strip_comments::strip(&mut text);
        let parsed = serde_json::from_str(if text.trim().is_empty() { "{}" } else { &text });
        parsed.map_err(|error| self.report(tree, path, format!("not valid JSON: {error}"))).ok()
    }
}

/// The strings of a setting that may be one string or a list of them.
pub(super) fn strings(value: &Value) -> impl Iterator<Item = &str> {
    value.as_str().into_iter().chain(items(value).filter_map(Value::as_str))
}

pub(super) fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

pub(super) fn fields(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// What stands between each pair of quotes, for manifests that are programs.
pub(super) fn quoted(text: &str) -> impl Iterator<Item = &str> {
    text.split(['"', '\'']).skip(1).step_by(2)
}

/// The entries of a top-level YAML list, in block or flow style.
pub(super) fn yaml_list<'a>(text: &'a str, key: &str) -> Vec<&'a str> {
    let mut lines = text.lines().map(|line| line.split(" #").next().unwrap_or(line));
    let Some(inline) = lines.find_map(|line| line.strip_prefix(key)?.strip_prefix(':')) else {
        return Vec::new();
    };
    let block = lines.take_while(|line| line.is_empty() || line.starts_with([' ', '\t', '-', '#']));
    let block = block.filter(|line| !line.trim_start().starts_with('#'));
    let entries = [inline].into_iter().chain(block).flat_map(|line| line.split(','));
    let bare = entries.map(|it| it.trim().trim_start_matches("- ").trim_matches([' ', '[', ']', '"', '\'']));
    bare.filter(|entry| !entry.is_empty()).collect()
}

/// Whether a folder is one of a workspace's members. A pattern that starts with `!` takes some away.
pub(super) fn is_member<'a>(patterns: impl IntoIterator<Item = &'a str>) -> impl Fn(&str) -> bool {
    let globs: Vec<_> = patterns
        .into_iter()
        .filter_map(|pattern| {
            let glob = pattern.trim_start_matches('!').trim_start_matches("./").trim_end_matches('/');
            let glob = globset::GlobBuilder::new(glob).literal_separator(true).build().ok()?;
            Some((glob.compile_matcher(), !pattern.starts_with('!')))
        })
        .collect();
    move |folder| globs.iter().rfind(|(glob, _)| glob.is_match(folder)).is_some_and(|(_, adds)| *adds)
}
