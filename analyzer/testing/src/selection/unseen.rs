//! Whether something may load a file that no test imports.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;

use gb_graph::{FileId, Resolution};
use gb_syntax::symbols::DefKind;
use gb_syntax::{Import, Language};
use rustc_hash::{FxHashMap, FxHashSet};

use super::climb::{Affected, Climber, Wave};
use super::{Doubt, Link};
use crate::file_role::{self, Role};
use crate::paths;

/// Folders of programs that people run, and that no framework loads into a test.
const STANDALONE: &[&str] = &["examples", "example", "docs", "doc", "benchmarks", "benchmark", "bench"];
/// The packages that load a project's files by their places.
const AUTOLOADERS: &[&str] = &[
    "django", "celery", "alembic", "flask_migrate", "scrapy", "airflow", "pyramid", "odoo", "ansible",
    "sphinx", "stevedore", "hydra", "connexion", "venusian", "next", "nuxt", "@nuxt", "@sveltejs", "astro",
    "@remix-run", "@fastify/autoload", "@adonisjs", "egg", "sails", "typeorm", "@mikro-orm", "knex",
    "sequelize", "umzug", "require-all", "require-dir",
];
/// No file of settings is larger.
const LONGEST_SETTINGS: usize = 1 << 20;

/// What the whole project shows of loads out of sight. A climb may ask about thousands of files.
struct Clues<'a> {
    climber: &'a Climber<'a>,
    /// The families of languages that use one of [`AUTOLOADERS`].
    autoloading: OnceCell<BTreeSet<Language>>,
    uses_django: OnceCell<bool>,
    /// The first word of each import that a test can run, and that leads outside the project.
    outside_imports: OnceCell<FxHashSet<&'a str>>,
    is_mapped: RefCell<FxHashMap<&'a str, bool>>,
    /// The text of the settings and the data, and the words in it.
    other_texts: OnceCell<Vec<String>>,
    other_words: OnceCell<FxHashSet<String>>,
}

/// The climb ends, with a doubt, at a file that may be loaded out of sight.
pub(crate) fn climb_from(climber: &Climber, seeds: &[Affected]) -> (Wave, Option<Doubt>) {
    let (project, clues) = (climber.project(), Clues::of(climber));
    let changed = FxHashSet::from_iter(seeds.iter().map(|seed| seed.file()));
    let is_unseen = |file: FileId| {
        !climber.is_loaded(file)
            && (changed.contains(&file) || !clues.is_standalone(file))
            && clues.may_be_loaded(file)
    };
    let wave =
        climber.climb_until(&Vec::from_iter(seeds.iter().map(|&seed| (seed, Link::Changed))), is_unseen);
    let unseen = project.file_ids().find(|&file| wave.reaches(file) && is_unseen(file));
    (wave, unseen.map(|file| Doubt::LoadedUnseen(project[file].path.clone())))
}

pub(super) fn is_sample(path: &str) -> bool {
    path.split_once('/').is_some_and(|(top, _)| STANDALONE.contains(&top))
}

pub(crate) fn is_a_tools_settings(path: &str) -> bool {
    let name = paths::name(path);
    name.starts_with('.')
        || name.contains(".config.")
        || name.starts_with("vitest.")
        || name.ends_with("customize.py")
        || matches!(name, "setup.py" | "manage.py" | "runtests.py")
}

impl<'a> Clues<'a> {
    fn of(climber: &'a Climber<'a>) -> Self {
        let (autoloading, uses_django, outside_imports, is_mapped, other_texts, other_words) =
            Default::default();
        Self { climber, autoloading, uses_django, outside_imports, is_mapped, other_texts, other_words }
    }

    fn may_be_loaded(&self, id: FileId) -> bool {
        let file = &self.climber.project()[id];
        match file.language {
            Language::Go | Language::Rust => false,
            _ if is_a_tools_settings(&file.path) => true,
            _ if is_sample(&file.path) => false,
            // A helper that no test imports is there for the runner.
            _ if file.is_test => true,
            language => {
                language.family() == Language::JavaScript && self.climber.has_build_step
                    || self.uses_an_autoloader(language.family())
                    || self.may_be_imported_otherwise(&file.path)
                    || self.is_named_outside_source(&file.path)
            }
        }
    }

    fn uses_an_autoloader(&self, family: Language) -> bool {
        let is_of = |specifier: &str, package: &str| {
            specifier
                .strip_prefix(package)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '/']))
        };
        let is_autoloader =
            |import: &Import| AUTOLOADERS.iter().any(|package| is_of(&import.specifier, package));
        let users =
            self.climber.project().files.iter().filter(|file| file.facts.imports.iter().any(is_autoloader));
        self.autoloading.get_or_init(|| users.map(|file| file.language.family()).collect()).contains(&family)
    }

    /// A test may put its folder on the search path, and a manifest may give that folder another name.
    fn may_be_imported_otherwise(&self, path: &'a str) -> bool {
        let (climber, project) = (self.climber, self.climber.project());
        let loaded = || project.file_ids().filter(|&file| climber.is_loaded(file)).map(|file| &project[file]);
        let outside_imports = self.outside_imports.get_or_init(|| {
            let imports = loaded().flat_map(|file| file.facts.imports.iter().zip(&file.resolutions));
            let outside = imports.filter(|(_, found)| **found == Resolution::External);
            outside.filter_map(|(import, _)| import.specifier.split(['.', '/']).next()).collect()
        });
        let is_mapped = |folder: &str| {
            let maps_it = |text: String| {
                text.contains(folder)
                    && ["package-dir", "package_dir", "sources"].iter().any(|key| text.contains(key))
            };
            let mut manifests = project
                .all_paths()
                .into_iter()
                .filter(|path| Language::manifests().contains(&paths::name(path)));
            !loaded().any(|file| !file.is_test && paths::below(folder, &file.path).is_some())
                && manifests.any(|path| project.tree.read_text(path).is_some_and(maps_it))
        };
        paths::without_extension(path).split('/').any(|name| outside_imports.contains(name))
            || path.split_once('/').is_some_and(|(top, _)| {
                *self.is_mapped.borrow_mut().entry(top).or_insert_with(|| is_mapped(top))
            })
    }

    /// By an entry point, a component or any other file that the graph does not read.
    fn is_named_outside_source(&self, path: &str) -> bool {
        let project = self.climber.project();
        let stem = match paths::stem(path) {
            "__init__" | "index" => paths::name(paths::parent(path)),
            stem => stem,
        };
        let is_word = |character: char| character.is_alphanumeric() || character == '_';
        let texts = self.other_texts.get_or_init(|| {
            let others = project.all_paths().into_iter().filter(|other| {
                project.file_at(other).is_none()
                    && matches!(file_role::by_name(other), Role::Settings | Role::Other)
            });
            others
                .filter_map(|other| project.tree.read_text(other))
                .filter(|text| text.len() < LONGEST_SETTINGS)
                .collect()
        });
        let words = self.other_words.get_or_init(|| {
            let words = FxHashSet::from_iter(texts.iter().flat_map(|text| text.split(|it| !is_word(it))));
            words.into_iter().map(String::from).collect()
        });
        let holds_it = |text: &String| {
            text.match_indices(stem).any(|(at, _)| {
                !text[..at].ends_with(is_word) && !text[at + stem.len()..].starts_with(is_word)
            })
        };
        stem.split(|it| !is_word(it)).all(|word| word.is_empty() || words.contains(word))
            && texts.iter().any(holds_it)
    }

    fn is_standalone(&self, id: FileId) -> bool {
        let (project, text) = (self.climber.project(), self.climber.text(id));
        let file = &project[id];
        // A test that loads a sample by itself is opaque; Django loads a test's apps for it.
        let uses_django = || {
            let mut imports = project.files.iter().flat_map(|it| &it.facts.imports);
            *self.uses_django.get_or_init(|| imports.any(|it| it.specifier.starts_with("django")))
        };
        matches!(file.language, Language::Go | Language::Rust)
        // An autoloader finds only classes.
        || file.language == Language::Php && file.symbols.defs.iter().all(|it| it.kind != DefKind::Class)
        || file.language == Language::Java && text.contains("static void main(")
        || is_sample(&file.path)
        || matches!(paths::name(&file.path), "setup.py" | "noxfile.py" | "__main__.py" | "example.js")
        || file.is_test
            && file.language == Language::Python
            && (paths::name(&file.path).starts_with("test_") || !uses_django())
        || text.starts_with("#!")
    }
}
