//! Lists a folder with one directory read per subfolder, which also tells what marks each holds.

use std::fs;
use std::path::Path;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::ignores::Ignores;
use super::{Lister, Listing, SkipReason, TreeFile, git, is_never_source};
use crate::git::Git;
use crate::paths;

pub(super) fn list(base: &Path, git: Option<&Git>, lister: Lister) -> Listing {
    let (Lister { root, is_source, nested }, in_repository) = (lister, git.is_some());
    let walk = Walk { base, root, in_repository, nested, is_source };
    let ignores = if in_repository { Ignores::above(base, root) } else { Ignores::default() };
    let Found { mut listing, ignored } = walk.folder(root, ignores);
    if let Some(git) = git.filter(|_| !ignored.is_empty()) {
        listing.entries.extend(tracked_among(git, lister, &ignored));
    }
    for folder in paths::upwards(root).skip(1) {
        let files = fs::read_dir(base.join(folder)).into_iter().flatten().flatten();
        let names = files.filter(|it| it.path().is_file()).filter_map(|it| it.file_name().into_string().ok());
        listing.entries.extend(names.map(|name| TreeFile { path: paths::child(folder, &name), blob: None }));
    }
    listing
}

/// An ignore rule does not apply to what git already tracks.
fn tracked_among(git: &Git, lister: Lister, ignored: &[String]) -> Vec<TreeFile> {
    let ignored: FxHashSet<&str> = ignored.iter().map(String::as_str).collect();
    let tracked = git::list_index(git, lister).unwrap_or_default().entries.into_iter();
    tracked
        .filter(|entry| paths::upwards(&entry.path).any(|path| ignored.contains(path)))
        .filter(|entry| git.top.join(&entry.path).is_file())
        .map(|entry| TreeFile { blob: None, ..entry })
        .collect()
}

struct Walk<'a> {
    base: &'a Path,
    root: &'a str,
    in_repository: bool,
    nested: bool,
    is_source: fn(&str) -> bool,
}

#[derive(Default)]
struct Found {
    listing: Listing,
    ignored: Vec<String>,
}

impl Walk<'_> {
    fn folder(&self, folder: &str, mut ignores: Ignores) -> Found {
        let mut found = Found::default();
        let absolute = self.base.join(folder);
        let children = match self.children(folder, &absolute) {
            Ok(children) => children,
            Err(reason) => {
                found.listing.left_out.push((folder.to_owned(), reason));
                return found;
            }
        };
        if self.in_repository && children.iter().any(|(name, _)| name == ".gitignore") {
            ignores = ignores.with_file(folder, &absolute.join(".gitignore"));
        }
        let mut subfolders = Vec::new();
        for (name, kind) in children {
            let shown = name.to_string_lossy();
            if kind.is_dir() && is_never_source(&shown) {
                continue;
            }
            let path = paths::child(folder, &shown);
            let is_source = || (self.is_source)(&shown);
            if ignores.cover(&path, kind.is_dir()) {
                found.ignored.push(path);
            } else if name.to_str().is_none() {
                if kind.is_dir() || is_source() {
                    found.listing.left_out.push((path, SkipReason::NameNotUnicode));
                }
            } else if kind.is_dir() {
                subfolders.push(path);
            } else if kind.is_file() {
                found.listing.entries.push(TreeFile { path, blob: None });
            } else if !kind.is_symlink() {
                found.listing.left_out.extend(is_source().then_some((path, SkipReason::NotAFile)));
            } else if !is_source() && absolute.join(&name).is_file() {
                // A linked manifest or rule file says the same as the file behind it.
                found.listing.entries.push(TreeFile { path, blob: None });
            } else if !is_never_source(&shown) {
                found.listing.left_out.push((path, SkipReason::Link));
            }
        }
        let below: Vec<Found> = subfolders.par_iter().map(|it| self.folder(it, ignores.clone())).collect();
        for other in below {
            found.listing.entries.extend(other.listing.entries);
            found.listing.left_out.extend(other.listing.left_out);
            found.ignored.extend(other.ignored);
        }
        found
    }

    fn children(
        &self,
        folder: &str,
        absolute: &Path,
    ) -> Result<Vec<(std::ffi::OsString, fs::FileType)>, SkipReason> {
        let children: Vec<_> = fs::read_dir(absolute)
            .and_then(|all| {
                all.map(|listed| listed.and_then(|it| Ok((it.file_name(), it.file_type()?)))).collect()
            })
            .map_err(|_| SkipReason::Unreadable)?;
        let mark = children.iter().find_map(|(name, _)| match name.to_str()? {
            ".git" if !self.nested => Some(SkipReason::NestedProject),
            "pyvenv.cfg" | "conda-meta" => Some(SkipReason::Environment),
            "CACHEDIR.TAG" => Some(SkipReason::BuildOutput),
            _ => None,
        });
        match mark {
            Some(reason) if folder != self.root => Err(reason),
            _ => Ok(children),
        }
    }
}
