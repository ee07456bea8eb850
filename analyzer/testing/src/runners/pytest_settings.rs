//! What pytest collects and loads, by the project's configuration.

use std::borrow::Cow;

use gb_graph::{File, Project};
use gb_syntax::symbols::{DefId, DefKind};
use gb_syntax::{Extent, Language};
use gb_workspace::manifests::{self, ManifestError, fields};
use gb_workspace::paths;
use globset::{GlobBuilder, GlobSet};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

const NOT_ENTERED: &[&str] = &["*.egg", ".*", "_darcs", "build", "CVS", "dist", "node_modules", "venv"];

pub(crate) struct PytestSettings {
    /// Whether the project configures pytest, or its tests are written for it.
    pub is_used: bool,
    /// `manage.py` or `runtests.py`, where that runs the tests.
    pub django_script: Option<String>,
    pub collects_doctests: bool,
    /// The modules that pytest loads before any test: plugins and Django's settings.
    pub plugins: Vec<String>,
    names: GlobSet,
    folders: GlobSet,
    not_entered: GlobSet,
    ignored: GlobSet,
}

impl PytestSettings {
    pub fn read(project: &Project) -> Self {
        let manifest = parsed(project, "pyproject.toml", manifests::toml).unwrap_or_default();
        let configured = options(project, &manifest);
        let django_script = django_script(project).filter(|script| {
            configured.is_none() && (script.ends_with("runtests.py") || !has_plain_tests(project))
        });
        let is_used = configured.is_some() || django_script.is_none() && !is_written_for_unittest(project);
        let options = configured.unwrap_or_default();
        let words = |key: &str, usual: &[&str]| match &options[key] {
            Value::String(line) => {
                shlex::split(line).unwrap_or_else(|| line.split_whitespace().map(String::from).collect())
            }
            list @ Value::Array(_) => manifests::strings(list).map(String::from).collect(),
            _ => usual.iter().copied().map(String::from).collect(),
        };
        // In a pattern with a folder in it, `*` crosses folders.
        let pattern = |name: &String| {
            format!("**/{}", if name.contains('/') { name.replacen("/*", "/**/*", 1) } else { name.clone() })
        };
        let anywhere = |key, usual| glob_set(words(key, usual).iter().map(pattern));

        let added = words("addopts", &[]);
        let named = added.windows(2).filter(|pair| ["-p", "--ds"].contains(&&*pair[0])).map(|pair| &*pair[1]);
        let joined = added.iter().filter_map(|word| word.strip_prefix("--ds=").or(word.strip_prefix("-p")));
        let installed = fields(&manifest["project"]["entry-points"]["pytest11"])
            .filter_map(|(_, module)| module.as_str());
        let plugins = named.chain(joined).chain(installed).chain(options["DJANGO_SETTINGS_MODULE"].as_str());

        let listed = words("testpaths", &[]);
        let mut folders = glob_set(
            listed.iter().map(|path| path.trim_start_matches("./").trim_end_matches('/').to_owned()),
        );
        // pytest looks everywhere when `testpaths` names nothing that exists.
        if !project.files.iter().any(|file| is_below(&folders, &file.path)) {
            folders = GlobSet::empty();
        }
        let values = |option: &'static str| {
            let apart = added.windows(2).filter(move |pair| pair[0] == option).map(|pair| &*pair[1]);
            apart
                .chain(added.iter().filter_map(move |word| word.strip_prefix(option)?.strip_prefix('=')))
                .map(|path| path.trim_start_matches("./").trim_end_matches('/'))
        };
        Self {
            is_used,
            django_script,
            ignored: glob_set(values("--ignore").map(globset::escape)),
            collects_doctests: added
                .iter()
                .any(|word| word.starts_with("--doctest-") && !word.contains("report")),
            plugins: plugins.filter_map(|plugin| plugin.split(':').next()).map(String::from).collect(),
            names: anywhere(
                "python_files",
                if is_used { &["test_*.py", "*_test.py"] } else { &["test*.py", "*_test.py"] },
            ),
            not_entered: anywhere("norecursedirs", NOT_ENTERED),
            folders,
        }
    }

    pub fn collects(&self, path: &str) -> bool {
        let mut entered = paths::above(path).take_while(|folder| !self.folders.is_match(folder));
        !is_below(&self.ignored, path)
            && (self.folders.is_match(path)
                || self.names.is_match(path)
                    && (self.folders.is_empty() || is_below(&self.folders, path))
                    && !entered.any(|folder| self.not_entered.is_match(folder)))
    }
}

fn glob_set(patterns: impl Iterator<Item = String>) -> GlobSet {
    let globs =
        patterns.filter_map(|pattern| GlobBuilder::new(&pattern).literal_separator(true).build().ok());
    GlobSet::new(globs).unwrap_or_default()
}

fn is_below(folders: &GlobSet, path: &str) -> bool {
    paths::upwards(path).any(|folder| folders.is_match(folder))
}

fn parsed(project: &Project, name: &str, parse: fn(&str) -> Result<Value, ManifestError>) -> Option<Value> {
    project.tree.read_text(name).map(|text| parse(&text).unwrap_or_default())
}

/// From the first file that configures pytest, in pytest's own order.
fn options(project: &Project, manifest: &Value) -> Option<Value> {
    let section =
        |name, header: &str| parsed(project, name, manifests::ini).map(|sections| sections[header].clone());
    let shared = |name, header| section(name, header).filter(Value::is_object);
    let table = &manifest["tool"]["pytest"];
    parsed(project, "pytest.toml", manifests::toml)
        .and_then(|own| own.get("pytest").cloned())
        .or_else(|| section("pytest.ini", "pytest"))
        .or_else(|| section(".pytest.ini", "pytest"))
        .or_else(|| table.is_object().then(|| table.get("ini_options").unwrap_or(table).clone()))
        .or_else(|| shared("tox.ini", "pytest"))
        .or_else(|| shared("setup.cfg", "tool:pytest"))
}

/// The outermost one.
fn django_script(project: &Project) -> Option<String> {
    let is_script = |file: &&File| {
        paths::name(&file.path) == "manage.py" && file.path.matches('/').count() <= 1
            || file.path == "tests/runtests.py"
    };
    let scripts = project
        .files
        .iter()
        .filter(is_script)
        .filter(|file| file.facts.imports.iter().any(|import| import.specifier.starts_with("django")));
    scripts.min_by_key(|file| file.path.len()).map(|file| file.path.clone())
}

fn test_files(project: &Project) -> impl Iterator<Item = &File> {
    project.files.iter().filter(|file| {
        file.language == Language::Python && (file.is_test || paths::name(&file.path) == "tests.py")
    })
}

fn tests_import(project: &Project, module: &str) -> bool {
    test_files(project).flat_map(|file| &file.facts.imports).any(|import| import.specifier == module)
}

fn is_written_for_unittest(project: &Project) -> bool {
    (tests_import(project, "unittest") || tests_import(project, "django.test")) && !has_plain_tests(project)
}

/// unittest would pass over a plain function or class without a word, so one is enough to need pytest.
fn has_plain_tests(project: &Project) -> bool {
    let read = |file: &File| {
        gb_syntax::read(file.language, &project.tree.read(&file.path).unwrap_or_default(), Extent::Symbols)
            .symbols
    };
    let facts = Vec::from_iter(test_files(project).map(|file| {
        (
            file,
            if project.extent >= Extent::Symbols {
                Cow::Borrowed(&file.symbols)
            } else {
                Cow::Owned(read(file))
            },
        )
    }));
    // For each class, the last names of its bases.
    let mut bases: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
    let mut candidates = Vec::new();
    for (file, facts) in &facts {
        let name = paths::name(&file.path);
        let is_collected = name.starts_with("test_") || name.ends_with("_test.py");
        for id in facts.def_ids().skip(1).filter(|&id| facts.def(id).parent == DefId::FILE) {
            let label = facts.label(id);
            match facts.def(id).kind {
                // Suites of unittest have helpers with such names, and those take arguments.
                DefKind::Function
                    if is_collected
                        && label.path.starts_with("test")
                        && (facts.parameters(id).is_empty() || !tests_import(project, "django.test")) =>
                {
                    return true;
                }
                DefKind::Class => {
                    let written = label
                        .signature
                        .split(['(', ')', ','])
                        .skip(1)
                        .filter_map(|base| base.trim().rsplit('.').next());
                    bases
                        .entry(label.path)
                        .or_default()
                        .extend(written.filter(|base| !matches!(*base, "" | ":" | "object")));
                    let has_cases = || {
                        facts.def_ids().any(|member| {
                            facts.def(member).parent == id && facts.label(member).path.contains(".test")
                        })
                    };
                    candidates.extend(
                        (is_collected && label.path.starts_with("Test") && has_cases()).then_some(label.path),
                    );
                }
                _ => {}
            }
        }
    }
    // A base from elsewhere may be a `TestCase`, and a class that others extend may be a mixin.
    let is_plain = |class: &str| {
        let (mut pending, mut seen) = (vec![class], FxHashSet::default());
        while let Some(name) = pending.pop() {
            let Some(own) = bases.get(name) else { return false };
            pending.extend(own.iter().filter(|base| seen.insert(**base)));
        }
        !bases.values().flatten().any(|base| *base == class)
    };
    tests_import(project, "pytest") || candidates.into_iter().any(is_plain)
}
