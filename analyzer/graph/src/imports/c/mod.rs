//! C and C++: `#include` along the compiler's search path, or the usual one where no build states it.

mod database;

use gb_syntax::{Import, ImportForm};
use rustc_hash::FxHashMap;

use self::database::Database;
use super::{ImportResolver, Layout, Resolution, Sources};
use crate::{FileId, paths};

/// Headers of the system. A file of that name somewhere in the tree is a stand-in for another platform.
const SYSTEM_HEADERS: &[&str] = &[
    "assert", "complex", "ctype", "dirent", "dlfcn", "endian", "errno", "error", "fcntl", "features", "fenv",
    "float", "fnmatch", "getopt", "glob", "inttypes", "io", "limits", "locale", "malloc", "math", "memory",
    "netdb", "poll", "process", "pthread", "regex", "sched", "semaphore", "setjmp", "signal", "stdalign",
    "stdarg", "stdatomic", "stdbool", "stddef", "stdint", "stdio", "stdlib", "string", "strings", "syslog",
    "termios", "threads", "time", "unistd", "wchar", "wctype", "windows",
];
const SYSTEM_FOLDERS: [&str; 7] = ["sys/", "linux/", "arpa/", "net/", "netinet/", "asm/", "bits/"];

pub(super) struct Includes {
    database: Database,
    /// Every path of the tree, by its last part.
    by_name: FxHashMap<String, Vec<String>>,
}

impl Includes {
    pub fn new(sources: Sources, layout: &mut Layout) -> Self {
        let mut by_name: FxHashMap<String, Vec<String>> = FxHashMap::default();
        for entry in sources.tree.entries() {
            by_name.entry(paths::name(&entry.path).to_owned()).or_default().push(entry.path.clone());
        }
        Self { database: Database::read(sources, layout), by_name }
    }

    /// With no search path known: the one file that ends so, or the closest of several.
    fn by_convention(&self, sources: Sources, importer: FileId, import: &Import) -> Resolution {
        let (own, wanted) = (sources.path(importer), import.specifier.as_str());
        let is_system = SYSTEM_FOLDERS.iter().any(|folder| wanted.starts_with(folder))
            || wanted.strip_suffix(".h").is_some_and(|stem| SYSTEM_HEADERS.contains(&stem));
        let is_quoted = import.form != ImportForm::System;
        let candidates =
            self.by_name.get(paths::name(wanted)).into_iter().flatten().filter(|path| *path != own);
        let ranked = candidates.filter_map(|path| {
            let folder = path
                .strip_suffix(wanted)
                .filter(|it| it.is_empty() || it.ends_with('/'))?
                .trim_end_matches('/');
            let is_include_folder = matches!(paths::name(folder), "include" | "inc" | "includes");
            let home = if is_include_folder || paths::name(folder) == "src" {
                paths::parent(folder)
            } else {
                folder
            };
            let is_above = paths::below(home, own).is_some();
            let is_plausible = match (is_system, is_quoted) {
                (true, true) => is_above,
                (true, false) => false,
                (false, true) => true,
                (false, false) => wanted.contains('.') && (is_include_folder || is_above),
            };
            is_plausible.then(|| ((is_above, paths::shared_folders(own, path), is_include_folder), path))
        });
        let mut ranked: Vec<_> = ranked.collect();
        ranked.sort();
        match ranked[..] {
            [] => Resolution::External,
            [.., (second, _), (best, _)] if second == best => Resolution::Missing(None),
            [.., (_, path)] => sources.find(path).unwrap_or(Resolution::Unread),
        }
    }
}

impl ImportResolver for Includes {
    fn resolve(&self, sources: Sources, importer: FileId, import: &Import) -> Resolution {
        let beside = (import.form != ImportForm::System).then(|| paths::parent(sources.path(importer)));
        let mut folders =
            beside.into_iter().chain(self.database.folders(importer).iter().map(String::as_str));
        match folders.find_map(|folder| sources.find(&paths::join(folder, &import.specifier)?)) {
            Some(found) => found,
            None if import.specifier.starts_with('.') => sources.relative(importer, &import.specifier, &[""]),
            None if self.database.knows(importer) => Resolution::External,
            None => self.by_convention(sources, importer, import),
        }
    }
}
