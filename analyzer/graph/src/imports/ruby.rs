//! Ruby: `require` along the gems' load paths, and constants as an autoloader would find them.

use gb_syntax::{Import, ImportForm, Language};

use super::declarations::{Declarations, enclosing, head, nearest, qualified, split_last};
use super::manifests::quoted;
use super::{ImportResolver, Layout, Resolution, Sources, Uses};
use crate::{FileId, paths};

/// A file that reopens one of these adds to it, and is not where it comes from.
const CORE: &[&str] = &[
    "Array", "BasicObject", "Class", "Comparable", "Data", "Date", "DateTime", "Dir", "Enumerable",
    "Enumerator", "Exception", "FalseClass", "File", "Float", "Hash", "IO", "Integer", "JSON", "Kernel",
    "Logger", "Math", "Method", "Module", "NilClass", "Numeric", "Object", "Pathname", "Proc", "Process",
    "Range", "Regexp", "Set", "StandardError", "String", "StringIO", "Struct", "Symbol", "Thread", "Time",
    "TrueClass", "URI", "Minitest", "RSpec", "Rails", "Gem", "Rake",
];
const USUAL_LOAD_PATHS: [&str; 3] = ["lib", "spec", "test"];

pub(super) struct Ruby {
    /// The load paths that the gems of the tree declare.
    gems: Vec<String>,
    declarations: Declarations,
}

impl Ruby {
    pub fn new(sources: Sources, layout: &mut Layout) -> Self {
        let mut gems = Vec::new();
        for entry in sources.tree.entries().iter().filter(|entry| entry.path.ends_with(".gemspec")) {
            let text = layout.text(sources.tree, &entry.path).unwrap_or_default();
            let setting = text.lines().find_map(|line| line.split_once("require_path")?.1.split_once('='));
            let mut folders: Vec<&str> =
                setting.map_or(Vec::new(), |(_, value)| match value.split_once("%w") {
                    Some((_, words)) => {
                        words.split(|it: char| it.is_whitespace() || "[](){}".contains(it)).collect()
                    }
                    None => quoted(value).collect(),
                });
            folders.retain(|folder| !folder.is_empty());
            folders.extend(folders.is_empty().then_some("lib"));
            gems.extend(
                folders.into_iter().filter_map(|folder| paths::join(paths::parent(&entry.path), folder)),
            );
        }
        let mut declarations = Declarations::default();
        for (id, file) in sources.of(|language| language == Language::Ruby) {
            file.facts.declares.iter().for_each(|name| declarations.add(name, id));
        }
        Self { gems, declarations }
    }

    /// Many files open a namespace. Its home is the one named after it, or else the only one.
    fn home(&self, sources: Sources, user: FileId, name: &str) -> Option<FileId> {
        let plain = |text: &str| text.replace(['_', '-'], "").to_lowercase();
        let mut files = self.declarations.of(name).to_vec();
        files.retain(|&file| sources[user].is_test || !sources[file].is_test);
        if files.len() > 1 {
            let stem = plain(split_last(name).1);
            files.retain(|&file| plain(paths::stem(sources.path(file))) == stem);
        }
        match nearest(sources, user, &files)[..] {
            [only] if !CORE.contains(&name) => Some(only),
            _ => None,
        }
    }
}

impl ImportResolver for Ruby {
    fn resolve(&self, sources: Sources, importer: FileId, import: &Import) -> Resolution {
        let name = import.specifier.as_str();
        if import.form != ImportForm::System {
            return sources.relative(importer, name, &[".rb", "", ".so"]);
        }
        let own = sources.path(importer);
        let above = || paths::upwards(paths::parent(own));
        let mut load_path: Vec<String> = Vec::new();
        if name.starts_with('.') {
            // Relative to the working directory, which is the script's or one above it.
            load_path.extend(above().map(String::from));
        } else {
            let is_on_path = |it: &String| paths::name(it) == "lib" || paths::below(it, own).is_some();
            load_path.extend(
                above().flat_map(|home| USUAL_LOAD_PATHS.map(|it| paths::child(home, it))).filter(is_on_path),
            );
            load_path.extend(self.gems.iter().cloned());
        }
        let file = format!("{}.rb", name.trim_end_matches(".rb"));
        let mut candidates =
            load_path.iter().filter_map(|folder| paths::join(folder, &file)).filter(|path| path != own);
        candidates.find_map(|path| sources.find(&path)).unwrap_or(Resolution::External)
    }

    fn add_uses(&self, uses: &mut Uses) {
        let (sources, user) = (uses.sources, uses.from);
        for mention in &sources.files[user.index()].facts.mentions {
            let is_here =
                |scope: &&str| !self.declarations.of(&qualified(scope, head(&mention.path))).is_empty();
            let scope = enclosing(&mention.scope).find(is_here).unwrap_or_default();
            let Some((_, end)) = self.declarations.longest(scope, &mention.path) else { continue };
            // Constants are looked up when the code runs, so their loops load nothing twice.
            if let Some(to) = self.home(sources, user, &qualified(scope, &mention.path[..end])) {
                uses.implicit(to, mention.line, false);
            }
        }
    }
}
