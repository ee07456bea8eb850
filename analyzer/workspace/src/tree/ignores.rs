//! Git's ignore rules, stacked folder by folder.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::{encoding, paths, roots};

#[derive(Clone, Default)]
pub(super) struct Ignores(Option<Arc<Layer>>);

struct Layer {
    folder: String,
    rules: Gitignore,
    outer: Ignores,
}

impl Ignores {
    /// The rules that reach `folder` from above. Someone who names an ignored folder wants it read.
    pub fn above(base: &Path, folder: &str) -> Self {
        let mut ignores = Self::default().with("", Gitignore::global().0);
        // A linked worktree shares this file with the main one.
        ignores = ignores.with_file("", &roots::git_folders(base).1.join("info/exclude"));
        let mut descent: Vec<&str> = paths::upwards(folder).collect();
        descent.reverse();
        for step in descent.windows(2) {
            ignores = ignores.with_file(step[0], &base.join(step[0]).join(".gitignore"));
            if ignores.cover(step[1], true) {
                return Self::default();
            }
        }
        ignores
    }

    pub fn with_file(self, folder: &str, file: &Path) -> Self {
        let Ok(bytes) = fs::read(file) else { return self };
        let mut builder = GitignoreBuilder::new(".");
        for line in encoding::text(&bytes).lines() {
            // Git passes over a pattern that it cannot read, too.
            let _ = builder.add_line(None, line);
        }
        self.with(folder, builder.build().unwrap_or_else(|_| Gitignore::empty()))
    }

    fn with(self, folder: &str, rules: Gitignore) -> Self {
        if rules.is_empty() {
            return self;
        }
        Self(Some(Arc::new(Layer { folder: folder.to_owned(), rules, outer: self })))
    }

    pub fn cover(&self, path: &str, is_folder: bool) -> bool {
        std::iter::successors(self.0.as_deref(), |layer| layer.outer.0.as_deref())
            .filter_map(|layer| Some(layer.rules.matched(paths::below(&layer.folder, path)?, is_folder)))
            .find(|verdict| !verdict.is_none())
            .is_some_and(|verdict| verdict.is_ignore())
    }
}
