//! The one command that runs all of a project's tests.

use gb_graph::{File, Project};
use gb_syntax::Language;

use super::{RUNNERS, Site};
use crate::Suite;

/// A large project may keep a `package.json` for its few scripts, and their tests are not its suite.
const MINOR_SHARE: usize = 10;
const LARGE_FROM_FILES: usize = 30;

pub struct TestCommand {
    pub line: &'static str,
    /// The file that gave it away.
    pub source: String,
}

impl TestCommand {
    pub fn of(project: &Project) -> Option<Self> {
        let site = Site::at(&project.root);
        let mut declared = Vec::from_iter(RUNNERS.iter().filter_map(|runner| runner.declared(site)));
        let is_script = |file: &&File| file.language.family() == Language::JavaScript;
        let (scripts, all) = (project.files.iter().filter(is_script).count(), project.files.len());
        if all >= LARGE_FROM_FILES && scripts * MINOR_SHARE < all {
            declared.sort_by_key(|command| command.source == "package.json");
        }
        declared.into_iter().next().or_else(|| {
            let suite = Suite::of(project);
            RUNNERS.iter().find_map(|runner| runner.implied(site, &suite))
        })
    }

    /// `line`, if one of these files is there.
    pub(super) fn shown_by(site: Site, names: &[&str], line: &'static str) -> Option<Self> {
        site.first_of(names).map(|source| Self { line, source })
    }

    /// The word by which a document would name its tool.
    pub fn tool(&self) -> &'static str {
        let words = self.line.split([' ', '/']);
        let mut telling = words
            .filter(|it| !["python3", "-m", "bundle", "exec", ".", "vendor", "bin", "tests"].contains(it));
        telling.next().unwrap_or(self.line)
    }
}
