//! What pytest collects and loads, by the project's configuration.

use std::borrow::Cow;

use gb_graph::{File, Project};
use gb_syntax::symbols::{DefId, DefKind, Name};
use gb_syntax::{Extent, Language};
use gb_workspace::manifests::{self, ManifestError, fields};
use gb_workspace::paths;
use globset::{GlobBuilder, GlobSet};
use serde_json::Value;

const NOT_ENTERED: &[&str] = &["*.egg", ".*", "_darcs", "build", "CVS", "dist", "node_modules", "venv"];

pub(crate) struct PytestSettings {
    /// Whether the project configures pytest, or its tests are written for it.
    pub is_used: bool,
    pub collects_doctests: bool,
    /// The modules that pytest loads before any test: plugins and Django's settings.
    pub plugins: Vec<String>,
    names: GlobSet,
    folders: GlobSet,
    not_entered: GlobSet,
}

impl PytestSettings {
    pub fn read(project: &Project) -> Self {
        let manifest = parsed(project, "pyproject.toml", manifests::toml).unwrap_or_default();
        let configured = options(project, &manifest);
        let is_used = configured.is_some() || !is_written_for_unittest(project);
        let options = configured.unwrap_or_default();
        let words = |key: &str, usual: &[&str]| match &options[key] {
            Value::String(line) => {
                shlex::split(line).unwrap_or_else(|| line.split_whitespace().map(String::from).collect())
            }
            list @ Value::Array(_) => manifests::strings(list).map(String::from).collect(),
            _ => usual.iter().copied().map(String::from).collect(),
        };
        let anywhere = |key, usual| glob_set(words(key, usual).iter().map(|name| format!("**/{name}")));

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
        Self {
            is_used,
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
        self.folders.is_match(path)
            || self.names.is_match(path)
                && (self.folders.is_empty() || is_below(&self.folders, path))
                && !entered.any(|folder| self.not_entered.is_match(folder))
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

/// unittest would pass over a plain function without a word, so one is enough to need pytest.
fn is_written_for_unittest(project: &Project) -> bool {
    let tests = || project.files.iter().filter(|file| file.is_test && file.language == Language::Python);
    let imports = |name| tests().flat_map(|file| &file.facts.imports).any(|import| import.specifier == name);
    (imports("unittest") || imports("django.test"))
        && !imports("pytest")
        && !tests().any(|file| has_plain_test(project, file))
}

fn has_plain_test(project: &Project, file: &File) -> bool {
    let read = || {
        gb_syntax::read(file.language, &project.tree.read(&file.path).unwrap_or_default(), Extent::Symbols)
            .symbols
    };
    let facts =
        if project.extent >= Extent::Symbols { Cow::Borrowed(&file.symbols) } else { Cow::Owned(read()) };
    facts.def_ids().filter(|&id| facts.def(id).parent == DefId::FILE).any(|id| match facts.def(id).kind {
        DefKind::Function => facts.label(id).path.starts_with("test"),
        DefKind::Class => facts.label(id).path.starts_with("Test") && facts.bound(id, Name::BASE).is_empty(),
        _ => false,
    })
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
