//! Which files cause another to be loaded: imports, and what runners and runtimes load unasked.

mod names;
mod packages;
mod ruby;

use gb_graph::boundaries::RuleFile;
use gb_graph::{EdgeKind, FileId, Project};
use gb_syntax::Language;
use rustc_hash::FxHashSet;

pub(super) use ruby::requires_support_folder;

use super::Link;
use super::words::Words;
use crate::paths;
use crate::suite::{Suite, find_script};

pub(super) struct Loads {
    /// For each file, those that load it and how.
    loaders: Vec<Vec<(FileId, Link)>>,
    /// For each file, those that depend on all of it through a tie that has no calls.
    tied: Vec<Vec<(FileId, Link)>>,
}

impl Loads {
    pub fn of(project: &Project, suite: &Suite, words: &Words) -> Self {
        let empty = vec![Vec::new(); project.files.len()];
        let mut loads = Self { loaders: empty.clone(), tied: empty };
        for edge in &project.edges {
            let is_loaded = match project[edge.from].language {
                // TypeScript's runners may check types, so there a type-only import counts.
                Language::Python => edge.kind != EdgeKind::TypeOnly,
                // `add_ruby` tells an `autoload` from a `require` inside a method.
                Language::Ruby => edge.kind != EdgeKind::Deferred,
                _ => true,
            };
            if is_loaded {
                loads.add(edge.from, edge.to, Link::Imports);
            }
        }
        for &(from, to) in &words.named_modules {
            loads.add(from, to, Link::NamesInString);
        }
        for bridge in &project.bridges {
            loads.tied[bridge.to.index()].push((bridge.from, Link::Bridges));
        }
        loads.add_declared(project);
        loads.add_python(project, suite);
        loads.add_javascript(project, suite);
        loads.add_go(project, suite);
        loads.add_rust(project);
        loads.add_java(project, suite, &words.texts);
        loads.add_php(project, suite, &words.texts);
        loads.add_ruby(project, suite, &words.texts);
        loads
    }

    pub fn loaders(&self, file: FileId) -> &[(FileId, Link)] {
        &self.loaders[file.index()]
    }

    pub fn tied(&self, file: FileId) -> &[(FileId, Link)] {
        &self.tied[file.index()]
    }

    /// For each file, whether some test can load it.
    pub fn loaded_by(&self, suite: &Suite) -> Vec<bool> {
        let mut loaded = vec![Vec::new(); self.loaders.len()];
        for (to, (loaders, tied)) in self.loaders.iter().zip(&self.tied).enumerate() {
            loaders.iter().chain(tied).for_each(|(from, _)| loaded[from.index()].push(to));
        }
        let mut is_loaded = vec![false; loaded.len()];
        let mut pending: Vec<usize> = suite.tests.iter().filter_map(|it| Some(it.file?.index())).collect();
        while let Some(file) = pending.pop() {
            if !std::mem::replace(&mut is_loaded[file], true) {
                pending.extend(&loaded[file]);
            }
        }
        is_loaded
    }

    fn add(&mut self, from: FileId, to: FileId, how: Link) {
        if from != to {
            self.loaders[to.index()].push((from, how));
        }
    }

    fn add_setup(&mut self, suite: &Suite, is_of: impl Fn(Language) -> bool, setup: FileId) {
        for test in suite.tests.iter().filter(|it| is_of(it.language)).filter_map(|it| it.file) {
            self.add(test, setup, Link::SetUp);
        }
    }

    fn add_declared(&mut self, project: &Project) {
        let arrows = RuleFile::find(&project.tree, None, true).rules.declared;
        let files = |name: &str| project.module_named(name).map_or(&[][..], |it| &project[it].files);
        for arrow in &arrows {
            // A chain may pass through a name that has no file, such as a queue.
            let (mut pending, mut seen) = (vec![arrow.target.as_str()], FxHashSet::default());
            while let Some(target) = pending.pop() {
                for to in files(target) {
                    let sources = files(&arrow.source).iter();
                    self.tied[to.index()].extend(sources.map(|&from| (from, Link::Declared)));
                }
                if files(target).is_empty() && seen.insert(target) {
                    pending
                        .extend(arrows.iter().filter(|it| it.source == target).map(|it| it.target.as_str()));
                }
            }
        }
    }

    fn add_python(&mut self, project: &Project, suite: &Suite) {
        let beside = |folder, name| project.file_at(&paths::child(folder, name));
        for file in project.file_ids().filter(|&it| project[it].language == Language::Python) {
            for package in paths::above(&project[file].path).filter_map(|it| beside(it, "__init__.py")) {
                self.add(file, package, Link::Inside);
            }
        }
        for test in suite.tests.iter().filter(|it| it.language == Language::Python) {
            let Some(file) = test.file else { continue };
            for conftest in paths::above(&test.path).filter_map(|it| beside(it, "conftest.py")) {
                self.add(file, conftest, Link::SetUp);
            }
        }
        let Some(anyone) = project.file_ids().find(|&it| project[it].language == Language::Python) else {
            return;
        };
        for plugin in suite.settings.pytest.plugins.iter().filter(|it| !it.is_empty()) {
            if let Some(plugin) = project.resolve(anyone, plugin).file() {
                self.add_setup(suite, |it| it == Language::Python, plugin);
            }
        }
    }

    fn add_javascript(&mut self, project: &Project, suite: &Suite) {
        let is_javascript = |language: Language| language.family() == Language::JavaScript;
        for setup in suite.setup_scripts(project) {
            self.add_setup(suite, is_javascript, setup);
        }
        for mock in project.file_ids().filter(|&it| paths::lies_in(&project[it].path, &["__mocks__"])) {
            let real = project[mock].path.replacen("__mocks__/", "", 1);
            match find_script(project, real.rsplit_once('.').map_or(&real, |(stem, _)| stem)) {
                Some(real) => self.add(real, mock, Link::Mocked),
                // The mock of a package is used without being asked for.
                None => self.add_setup(suite, is_javascript, mock),
            }
        }
    }
}

fn files_in(project: &Project, language: Language) -> Vec<FileId> {
    project.file_ids().filter(|&it| project[it].language == language).collect()
}
