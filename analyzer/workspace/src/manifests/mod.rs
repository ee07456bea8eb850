//! Manifests and settings. Every format is read into one kind of value.

mod package_json;

use std::collections::{BTreeMap, HashMap};
use std::io;

pub use package_json::PackageJson;
use serde_json::Value;

#[derive(Debug, thiserror::Error)]
pub enum ManifestError {
    #[error("cannot be read: {0}")]
    Unreadable(#[from] io::Error),
    #[error("not valid JSON: {0}")]
    Json(#[from] serde_json::Error),
    #[error("line {line}: {message}")]
    Toml { line: usize, message: String },
    #[error("not valid YAML: {0}")]
    Yaml(String),
    #[error("not valid INI: {0}")]
    Ini(String),
}

/// Comments and trailing commas are allowed, as they are in `tsconfig.json`.
pub fn json(text: &str) -> Result<Value, ManifestError> {
    let mut text = text.to_owned();
    // What cannot be stripped fails below, with its line.
    let _ = json_strip_comments::strip(&mut text);
    Ok(serde_json::from_str(if text.trim().is_empty() { "{}" } else { &text })?)
}

pub fn toml(text: &str) -> Result<Value, ManifestError> {
    toml::from_str(text).map_err(|error| {
        let before = &text.as_bytes()[..error.span().map_or(0, |span| span.start).min(text.len())];
        let line = memchr::memchr_iter(b'\n', before).count() + 1;
        ManifestError::Toml { line, message: error.message().to_owned() }
    })
}

pub fn yaml(text: &str) -> Result<Value, ManifestError> {
    let first_line = |error: serde_saphyr::Error| error.to_string().lines().take(1).collect();
    serde_saphyr::from_str(text).map_err(|error| ManifestError::Yaml(first_line(error)))
}

/// Each section's keys with their text, in which continuation lines keep their line ends.
pub fn ini(text: &str) -> Result<Value, ManifestError> {
    let mut parser = configparser::ini::Ini::new_cs();
    parser.set_multiline(true);
    parser.set_inline_comment_symbols(Some(&[]));
    let section = |keys: HashMap<String, Option<String>>| Value::from_iter(BTreeMap::from_iter(keys));
    // Sorted, so that no result depends on the order of a hash table.
    let sections = BTreeMap::from_iter(parser.read(text.to_owned()).map_err(ManifestError::Ini)?);
    Ok(sections.into_iter().map(|(name, keys)| (name, section(keys))).collect())
}

/// The strings of a setting that may be one string or a list of them.
pub fn strings(value: &Value) -> impl Iterator<Item = &str> {
    value.as_str().into_iter().chain(items(value).filter_map(Value::as_str))
}

pub fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

pub fn fields(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// Whether a folder is one of a workspace's members. A pattern that starts with `!` takes some away.
pub fn is_member<'a>(patterns: impl IntoIterator<Item = &'a str>) -> impl Fn(&str) -> bool {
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn ini_keeps_continuation_lines_and_marks_inside_values() {
        let text = "[pytest] ; ours\n# why\naddopts =\n    -p a\n    -k 'b;c'\n[options]\npackage_dir =\n  =lib\n[empty]\n";
        let read = ini(text).unwrap();
        assert_eq!(read["pytest"]["addopts"].as_str().unwrap().trim(), "-p a\n-k 'b;c'");
        assert_eq!(read["options"]["package_dir"].as_str().unwrap().trim(), "=lib");
        assert_eq!(read["empty"], json!({}));
    }

    #[test]
    fn yaml_follows_aliases_and_refuses_one_that_explodes() {
        assert_eq!(yaml("a: &x [p/*]\nb: *x # same").unwrap(), json!({"a": ["p/*"], "b": ["p/*"]}));
        let levels = (1..40).map(|level| format!("k{level}: &k{level} [*k{0}, *k{0}]\n", level - 1));
        assert!(yaml(&format!("k0: &k0 [a, b]\n{}", String::from_iter(levels))).is_err());
    }
}
