//! Loads the project that a command looks at.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::time::Duration;

use gb_graph::{LoadError, LoadOptions, Progress, Project, SIZE_LIMIT, SkipReason, Tree};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::failure::Failure;

/// A load that ends sooner than this shows nothing.
const PATIENCE: Duration = Duration::from_millis(400);

pub fn load(path: &Path, options: LoadOptions) -> Result<Project, LoadError> {
    Ok(of_tree(Tree::open(path, &options.origin, options.include_nested)?, options))
}

pub fn of_tree(tree: Tree, options: LoadOptions) -> Project {
    if !io::stderr().is_terminal() {
        return Project::of_tree(tree, &options);
    }
    let style = ProgressStyle::with_template("reading {human_pos}/{human_len} files {wide_bar}");
    let bar = Bar(ProgressBar::hidden().with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar())));
    let project = Project::of_tree(tree, &LoadOptions { progress: Some(&bar), ..options });
    bar.0.finish_and_clear();
    project
}

pub fn describe_skip(reason: SkipReason) -> String {
    match reason {
        SkipReason::NestedProject => "nested project (--include-nested reads it)",
        SkipReason::TooLarge => return format!("larger than {} MiB", SIZE_LIMIT >> 20),
        SkipReason::Unreadable => "unreadable folder",
        SkipReason::NameNotUnicode => "name is not Unicode",
        SkipReason::NotAFile => "not a regular file",
        SkipReason::Link => "symbolic link",
        SkipReason::Generated => "generated",
        SkipReason::Minified => "minified",
        SkipReason::Vendored => "vendored",
        SkipReason::BuildOutput => "build output",
        SkipReason::Environment => "virtual environment",
    }
    .into()
}

struct Bar(ProgressBar);

impl Progress for Bar {
    fn begin(&self, files: usize) {
        self.0.set_length(files as u64);
    }

    fn file_read(&self) {
        if self.0.is_hidden() && self.0.elapsed() > PATIENCE {
            self.0.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.0.inc(1);
    }
}

impl From<LoadError> for Failure {
    fn from(error: LoadError) -> Self {
        Self::new(error)
    }
}
