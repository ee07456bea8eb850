//! What a file that is not source means to the tests, by its path.

use gb_graph::Project;
use gb_graph::boundaries::RuleFile;
use gb_syntax::Language;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::paths;

const PROSE_ENDINGS: &[&str] = &["md", "markdown", "rst", "adoc"];
const IMAGE_ENDINGS: &[&str] = &["png", "jpg", "jpeg", "gif", "svg", "webp", "ico", "avif"];
/// Alone, or with `.txt`.
const PROSE_NAMES: &[&str] = &[
    "README", "CHANGELOG", "CHANGES", "HISTORY", "NEWS", "LICENSE", "LICENCE", "COPYING", "NOTICE",
    "AUTHORS", "CONTRIBUTORS", "CODEOWNERS", "PKG-INFO",
];
const PROSE_FOLDERS: &[&str] = &["docs", "doc", "changelog", "changelog.d", "news", "newsfragments"];
const CI_FOLDERS: &[&str] = &[
    ".github", ".circleci", ".gitlab", ".buildkite", ".ci", ".githooks", ".changeset", ".vscode", ".claude",
    ".husky", ".devcontainer", ".idea", ".cursor",
];
const CI_NAMES: &[&str] = &[
    ".gitlab-ci", ".travis", "Jenkinsfile", "azure-pipelines", "appveyor", ".readthedocs",
    ".pre-commit-config", "codecov", ".codecov", "mkdocs", ".editorconfig", ".gitignore", ".mailmap",
    "MANIFEST.in", "CITATION.cff", ".git-blame-ignore-revs", ".npmignore", ".dockerignore", ".gitattributes",
    "renovate.json", ".renovaterc", "cliff.toml", ".goreleaser", "lefthook", ".releaserc",
];
/// The beginnings of the names of linters' and formatters' settings.
const LINTER_NAMES: &[&str] = &[
    ".prettier", ".eslint", "biome.json", ".markdownlint", "cspell.json", ".cspell", "dprint.json",
    ".stylelint", ".flake8", ".pylintrc", "ruff.toml", ".ruff.toml", "mypy.ini", ".golangci", ".rubocop",
    ".yamllint", "rustfmt.toml", ".rustfmt.toml", "clippy.toml",
];
const TEST_DATA_FOLDERS: &[&str] =
    &["test", "tests", "spec", "testdata", "fixtures", "__fixtures__", "__tests__"];
const LOCK_FILES: &[&str] = &[
    "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "bun.lockb", "go.sum", "go.work.sum",
    "pylock.toml",
];
/// The beginnings of the names of the files that say what is installed, or how tests are built and run.
const SETTINGS: &[&str] = &[
    "pytest.", ".pytest.", "tox.ini", "tsconfig", "jsconfig", "jest.config", ".babelrc", "babel.config",
    ".swcrc", ".mocharc", ".npmrc", ".nvmrc", ".node-version", ".python-version", ".ruby-version",
    ".tool-versions", ".rspec", ".env", "Pipfile", "go.work", "pnpm-workspace", "Gemfile", "Rakefile",
    "setup.cfg",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// `.gb-boundaries` says that no test depends on it.
    Inert,
    /// Prose, an image, or a file of CI or of a linter. Only a test that reads files can notice it.
    Document,
    Lock,
    Settings,
    /// Source or data.
    Other,
}

pub(crate) struct Roles {
    inert: Gitignore,
}

impl Roles {
    pub fn of(project: &Project) -> Self {
        let mut inert = GitignoreBuilder::new(".");
        for pattern in RuleFile::find(&project.tree, None, true).rules.inert {
            // A pattern that cannot be read makes nothing inert.
            let _ = inert.add_line(None, &pattern);
        }
        Self { inert: inert.build().unwrap_or_else(|_| Gitignore::empty()) }
    }

    pub fn role(&self, path: &str) -> Role {
        if self.inert.matched_path_or_any_parents(path, false).is_ignore() {
            Role::Inert
        } else {
            by_name(path)
        }
    }
}

pub(crate) fn by_name(path: &str) -> Role {
    let (name, ending) = (paths::name(path), paths::extension(path));
    let is_requirements =
        ending == "txt" && (path.contains("requirements") || name.starts_with("constraints"));
    let is_prose = PROSE_ENDINGS.contains(&ending)
        || PROSE_NAMES.contains(&name.trim_end_matches(".txt"))
        || ending == "txt" && paths::lies_in(path, PROSE_FOLDERS);
    let is_ci = paths::lies_in(path, CI_FOLDERS)
        || CI_NAMES.iter().chain(LINTER_NAMES).any(|known| name.starts_with(known));
    let is_hidden = paths::parent(path).split('/').any(|folder| folder.starts_with('.'));
    match () {
        () if Language::of_path(path).is_some() && !is_hidden => Role::Other,
        // A site of documentation has its own packages and settings.
        () if path.starts_with("docs/") || path.starts_with("doc/") => Role::Document,
        () if paths::lies_in(path, TEST_DATA_FOLDERS) && !is_requirements && name != "README.md" => {
            Role::Other
        }
        () if ending == "lock" || LOCK_FILES.contains(&name) || is_requirements => Role::Lock,
        () if Language::manifests().contains(&name)
            || SETTINGS.iter().any(|known| name.starts_with(known)) =>
        {
            Role::Settings
        }
        () if is_prose || is_ci || IMAGE_ENDINGS.contains(&ending) => Role::Document,
        () => Role::Other,
    }
}
