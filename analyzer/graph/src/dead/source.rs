//! The text of a project: its code, and the other files that may name it.

use gb_syntax::Language;
use rayon::prelude::*;

use crate::{FileId, Project, SIZE_LIMIT, paths};

/// Configuration, templates, scripts, and code that the graph does not read.
const WIRING: &[&str] = &[
    "toml", "cfg", "ini", "json", "jsonc", "yaml", "yml", "xml", "plist", "properties", "conf", "gradle",
    "html", "htm", "vue", "svelte", "astro", "erb", "haml", "slim", "twig", "jinja", "jinja2", "j2", "tmpl",
    "tpl", "eex", "heex", "cshtml", "razor", "xaml", "sh", "bash", "ps1", "bat", "mk", "cmake", "am", "in",
    "def", "map", "s", "S", "asm", "m", "mm", "pyi", "pyx", "ipynb", "rake", "ru", "gemspec", "rockspec",
    "csproj", "storyboard", "xib", "tf", "mdx",
];
const PROSE: &[&str] = &["md", "rst", "txt", "adoc"];
/// Prose that tells of names which may be long out of use.
const HISTORIES: &[&str] = &["change", "history", "release", "news"];

pub(super) struct Sources<'a> {
    pub project: &'a Project,
    /// By [`FileId`].
    pub code: Vec<String>,
    pub others: Vec<Other>,
}

pub(super) struct Other {
    pub text: String,
    pub is_prose: bool,
}

impl<'a> Sources<'a> {
    pub fn read(project: &'a Project) -> Self {
        let tree = &project.tree;
        let code = project.files.par_iter().map(|file| tree.text(&file.tree_path).unwrap_or_default());
        let read: rustc_hash::FxHashSet<&str> = project.files.iter().map(|file| &*file.tree_path).collect();
        let others = tree.entries().par_iter().filter(|it| !read.contains(&*it.path)).filter_map(|entry| {
            let (path, extension) = (entry.path.as_str(), paths::extension(&entry.path));
            let is_among = |list: &[&str]| list.contains(&extension);
            let is_prose = is_among(PROSE) && paths::name(path) != "CMakeLists.txt";
            let is_history = is_prose && HISTORIES.iter().any(|it| path.to_lowercase().contains(it));
            let is_wanted = extension.is_empty()
                || is_among(WIRING)
                || is_among(PROSE)
                || Language::of_path(path).is_some()
                || path.ends_with(".d.ts");

            (is_wanted && !is_history && !path.contains("lock.") && !path.ends_with(".js.map"))
                .then_some(())?;
            Some(Other { text: tree.text_within(path, SIZE_LIMIT).ok()?, is_prose })
        });
        Self { project, code: code.collect(), others: others.collect() }
    }

    pub fn of(&self, file: FileId) -> &str {
        &self.code[file.index()]
    }
}
