//! The note files of a folder, each with a stamp that changes when it does.

use std::fs::{self, DirEntry};
use std::io::ErrorKind;
use std::path::Path;

use rayon::prelude::*;

/// 0.7's table of contents, which is not a note.
pub const CONTENTS: &str = "MEMORY.md";
const DEEPEST_FOLDER: usize = 32;

pub struct Listed {
    pub file: String,
    /// `None` when it cannot vouch for the content.
    pub stamp: Option<u64>,
}

/// Folders that cannot be read are named in `faults`.
pub fn list(folder: &Path, faults: &mut Vec<(String, String)>) -> Vec<Listed> {
    let (mut found, mut waiting): (Vec<(String, DirEntry)>, _) = (Vec::new(), vec![String::new()]);
    while let Some(prefix) = waiting.pop() {
        let entries = match fs::read_dir(folder.join(&prefix)) {
            Ok(_) if prefix.matches('/').count() > DEEPEST_FOLDER => {
                faults.push((prefix, format!("it is more than {DEEPEST_FOLDER} folders deep")));
                continue;
            }
            Ok(entries) => entries,
            Err(error) => {
                faults.extend((error.kind() != ErrorKind::NotFound).then(|| (prefix, error.to_string())));
                continue;
            }
        };
        for entry in entries.flatten() {
            let name =
                entry.file_name().into_string().unwrap_or_else(|name| name.to_string_lossy().into_owned());
            let is_note = Path::new(&name).extension().is_some_and(|end| end.eq_ignore_ascii_case("md"));
            if name.starts_with('.') || name == CONTENTS && prefix.is_empty() {
                continue;
            } else if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                waiting.push(format!("{prefix}{name}/"));
            } else if is_note {
                found.push((if prefix.is_empty() { name } else { format!("{prefix}{name}") }, entry));
            }
        }
    }
    let now = std::time::SystemTime::now();
    let stamped = found.into_par_iter().with_min_len(256).map(|(file, entry)| {
        let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
        let metadata = if is_link { fs::metadata(entry.path()) } else { entry.metadata() };
        Listed { file, stamp: metadata.ok().and_then(|it| gb_workspace::platform::settled_stamp(&it, now)) }
    });
    stamped.collect()
}
