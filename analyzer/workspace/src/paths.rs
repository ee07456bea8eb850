//! Paths inside a tree: relative, with `/` between the parts, and `""` for the top.

use std::path::Path;

pub fn parent(path: &str) -> &str {
    last_slash(path).map_or("", |at| &path[..at])
}

pub fn name(path: &str) -> &str {
    last_slash(path).map_or(path, |at| &path[at + 1..])
}

/// On paths this short, a plain loop beats the standard library's search.
fn last_slash(path: &str) -> Option<usize> {
    path.bytes().rposition(|byte| byte == b'/')
}

pub fn extension(path: &str) -> &str {
    name(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}

pub fn without_extension(path: &str) -> &str {
    match name(path).rsplit_once('.') {
        Some((_, extension)) => &path[..path.len() - extension.len() - 1],
        None => path,
    }
}

pub fn stem(path: &str) -> &str {
    without_extension(name(path))
}

pub fn child(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { [folder, "/", name].concat() }
}

/// `relative` as seen from `folder`. `None` when it is absolute or climbs out of the tree.
pub fn join(folder: &str, relative: &str) -> Option<String> {
    if relative.starts_with('/') {
        return None;
    }
    let mut joined = folder.to_owned();
    for part in relative.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if joined.is_empty() => return None,
            ".." => joined.truncate(parent(&joined).len()),
            _ => {
                if !joined.is_empty() {
                    joined.push('/');
                }
                joined.push_str(part);
            }
        }
    }
    Some(joined)
}

/// `folder` and every folder above it, nearest first, ending with the top.
pub fn upwards(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| (!folder.is_empty()).then(|| parent(folder)))
}

/// The folders that hold a file, nearest first, ending with the top.
pub fn above(path: &str) -> impl Iterator<Item = &str> {
    upwards(parent(path))
}

/// Whether any folder that holds a file has one of these names.
pub fn lies_in(path: &str, names: &[&str]) -> bool {
    parent(path).split('/').any(|folder| names.contains(&folder))
}

/// An absolute path as one inside `top`. `None` if it lies outside, or is not Unicode.
pub fn relative(top: &Path, path: &Path) -> Option<String> {
    let parts = path.strip_prefix(top).ok()?.iter().map(|part| part.to_str().filter(|&name| name != ".."));
    Some(parts.collect::<Option<Vec<_>>>()?.join("/"))
}

/// What the paths inside `top` begin with when they lie in `folder`: `a/b/`, or nothing.
pub fn prefix(top: &Path, folder: &Path) -> String {
    let parts = folder.strip_prefix(top).into_iter().flatten();
    parts.map(|part| format!("{}/", part.to_string_lossy())).collect()
}

/// The part of `path` below `folder`.
pub fn below<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    match path.strip_prefix(folder)? {
        rest if folder.is_empty() || rest.is_empty() => Some(rest),
        rest => rest.strip_prefix('/'),
    }
}

/// How many folders two paths share from the top.
pub fn shared_folders(a: &str, b: &str) -> usize {
    a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).filter(|(a, _)| *a == b'/').count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joining_normalises_and_stays_inside() {
        assert_eq!(join("a/b", "../c/./d.h").as_deref(), Some("a/c/d.h"));
        assert_eq!(join("a", "..").as_deref(), Some(""));
        assert_eq!(join("a", "../../x"), None);
        assert_eq!(join("a", "/etc/x"), None);
    }

    #[test]
    fn a_folder_holds_only_whole_parts() {
        assert_eq!(below("a/b", "a/b/c"), Some("c"));
        assert_eq!(below("a/b", "a/bc"), None);
        assert_eq!(below("", "a"), Some("a"));
    }
}
