//! Lua: `require` through the rockspecs' module tables and the usual `package.path`.

use gb_syntax::{Import, ImportForm};
use rustc_hash::FxHashMap;

use super::manifests::quoted;
use super::{ImportResolver, Layout, Resolution, Sources};
use crate::{FileId, paths};

const USUAL_ROOTS: [&str; 4] = ["", "lua", "src", "lib"];
/// Loaded before any search.
const BUILT_IN: [&str; 13] = [
    "bit", "bit32", "coroutine", "debug", "ffi", "io", "jit", "math", "os", "package", "string", "table",
    "utf8",
];

pub(super) struct Lua {
    /// From a module's name to its path.
    rocks: FxHashMap<String, String>,
}

impl Lua {
    pub fn new(sources: Sources, layout: &mut Layout) -> Self {
        let mut rocks = FxHashMap::default();
        for entry in sources.tree.entries().iter().filter(|entry| entry.path.ends_with(".rockspec")) {
            let text = layout.text(sources.tree, &entry.path).unwrap_or_default();
            let lines = text.lines().map(|line| line.split("--").next().unwrap_or(line));
            for (key, value) in
                lines.flat_map(|line| line.split([',', '{', ';'])).filter_map(|it| it.split_once('='))
            {
                let Some(file) = quoted(value).next().filter(|file| file.ends_with(".lua")) else { continue };
                // Paths start at the top of the source, which may be above a folder of rockspecs.
                let mut places =
                    paths::upwards(paths::parent(&entry.path)).filter_map(|home| paths::join(home, file));
                let name = quoted(key).next().unwrap_or(key.trim());
                rocks.extend(
                    places.find(|path| sources.tree.has_file(path)).map(|path| (name.to_owned(), path)),
                );
            }
        }
        Self { rocks }
    }
}

impl ImportResolver for Lua {
    fn resolve(&self, sources: Sources, importer: FileId, import: &Import) -> Resolution {
        let (own, name) = (sources.path(importer), import.specifier.as_str());
        if BUILT_IN.contains(&name) {
            return Resolution::External;
        }
        let stem = if name.contains('/') { name.to_owned() } else { name.replace('.', "/") };
        let files = match import.form {
            ImportForm::Require => vec![format!("{stem}.lua"), format!("{stem}/init.lua")],
            _ => vec![name.to_owned()],
        };
        // Outermost first: a program runs from its top folder, and a sibling is only a script's last resort.
        let mut homes: Vec<&str> = paths::upwards(paths::parent(own)).collect();
        if !name.starts_with('.') {
            homes.reverse();
        }
        let roots =
            homes.into_iter().flat_map(|home| USUAL_ROOTS.map(|root| paths::join(home, root))).flatten();
        let searched = roots.flat_map(|root| files.iter().filter_map(move |file| paths::join(&root, file)));
        let mut candidates =
            self.rocks.get(name).cloned().into_iter().chain(searched).filter(|path| path != own);
        candidates.find_map(|path| sources.find(&path)).unwrap_or(Resolution::External)
    }
}
