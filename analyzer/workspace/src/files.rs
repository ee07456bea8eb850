//! Small files on the disk, which may be absent.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use gb_core::platform::read_regular_file;

use crate::{encoding, paths};

const LARGEST: u64 = 16 << 20;

/// A file's text, however an editor saved it.
pub fn text(path: &Path) -> Option<String> {
    read_regular_file(path, LARGEST).ok().map(|bytes| encoding::text(&bytes).into_owned())
}

/// The names in a folder, sorted.
pub fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names = Vec::from_iter(entries.filter_map(|entry| entry.file_name().into_string().ok()));
    names.sort();
    names
}

/// The first path below `root` that matches a pattern, whose last part may be a glob.
pub fn find(root: &Path, pattern: &str) -> Option<String> {
    if !pattern.contains('*') {
        return root.join(pattern).exists().then(|| pattern.into());
    }
    let (folder, name) = (paths::parent(pattern), paths::name(pattern));
    let glob = globset::Glob::new(name).ok()?.compile_matcher();
    let found = names_in(&root.join(folder)).into_iter().find(|name| glob.is_match(name))?;
    Some(paths::child(folder, &found))
}

/// Appends a file's content. Fails with `FileTooLarge` past `limit` bytes.
pub fn read_within(path: &Path, limit: u64, bytes: &mut Vec<u8>) -> io::Result<()> {
    let file = File::open(path)?;
    // The second test is for a file that grows while it is read.
    let is_too_large =
        file.metadata()?.len() > limit || file.take(limit + 1).read_to_end(bytes)? as u64 > limit;
    if is_too_large { Err(too_large(limit)) } else { Ok(()) }
}

pub(crate) fn too_large(limit: u64) -> io::Error {
    io::Error::new(io::ErrorKind::FileTooLarge, format!("it is larger than the limit of {} MiB", limit >> 20))
}
