//! Whether something may load a file that no test imports.

use gb_graph::{FileId, Project, Resolution};
use gb_syntax::symbols::DefKind;
use gb_syntax::{Import, Language};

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

/// The climb ends, with a doubt, at a file that may be loaded out of sight.
pub(crate) fn climb_from(climber: &Climber, seeds: &[Affected]) -> (Wave, Option<Doubt>) {
    let project = climber.project();
    let is_unseen = |file: FileId| {
        let is_changed = || seeds.iter().any(|seed| seed.file() == file);
        !climber.is_loaded(file)
            && (is_changed() || !is_standalone(climber, file))
            && may_be_loaded(climber, file)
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

fn may_be_loaded(climber: &Climber, id: FileId) -> bool {
    let (project, file) = (climber.project(), &climber.project()[id]);
    match file.language {
        Language::Go | Language::Rust => false,
        _ if is_a_tools_settings(&file.path) => true,
        _ if is_sample(&file.path) => false,
        // A helper that no test imports is there for the runner.
        _ if file.is_test => true,
        language => {
            language.family() == Language::JavaScript && climber.has_build_step
                || uses_an_autoloader(project, language.family())
                || may_be_imported_otherwise(climber, &file.path)
                || is_named_outside_source(project, &file.path)
        }
    }
}

fn uses_an_autoloader(project: &Project, family: Language) -> bool {
    let mut imports = project
        .files
        .iter()
        .filter(|file| file.language.family() == family)
        .flat_map(|file| &file.facts.imports);
    let is_of = |specifier: &str, package: &str| {
        specifier.strip_prefix(package).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '/']))
    };
    imports.any(|import| AUTOLOADERS.iter().any(|package| is_of(&import.specifier, package)))
}

/// A test may put its folder on the search path, and a manifest may give that folder another name.
fn may_be_imported_otherwise(climber: &Climber, path: &str) -> bool {
    let project = climber.project();
    let names = Vec::from_iter(paths::without_extension(path).split('/'));
    let is_unresolved = |(import, found): (&Import, &Resolution)| {
        *found == Resolution::External
            && import.specifier.split(['.', '/']).next().is_some_and(|first| names.contains(&first))
    };
    let loaded = || project.file_ids().filter(|&file| climber.is_loaded(file)).map(|file| &project[file]);
    let is_mapped = |folder: &str| {
        let maps_it = |text: String| {
            text.contains(folder)
                && ["package-dir", "package_dir", "sources"].iter().any(|key| text.contains(key))
        };
        let mut manifests =
            project.all_paths().into_iter().filter(|path| Language::manifests().contains(&paths::name(path)));
        !loaded().any(|file| !file.is_test && paths::below(folder, &file.path).is_some())
            && manifests.any(|path| project.tree.read_text(path).is_some_and(maps_it))
    };
    loaded().any(|file| file.facts.imports.iter().zip(&file.resolutions).any(is_unresolved))
        || names.len() > 1 && is_mapped(names[0])
}

/// By an entry point, a component or any other file that the graph does not read.
fn is_named_outside_source(project: &Project, path: &str) -> bool {
    let stem = match paths::stem(path) {
        "__init__" | "index" => paths::name(paths::parent(path)),
        stem => stem,
    };
    let is_word = |character: char| character.is_alphanumeric() || character == '_';
    let mut others = project.all_paths().into_iter().filter(|other| {
        project.file_at(other).is_none() && matches!(file_role::by_name(other), Role::Settings | Role::Other)
    });
    others.any(|other| {
        let text =
            project.tree.read_text(other).filter(|text| text.len() < LONGEST_SETTINGS).unwrap_or_default();
        text.match_indices(stem)
            .any(|(at, _)| !text[..at].ends_with(is_word) && !text[at + stem.len()..].starts_with(is_word))
    })
}

fn is_standalone(climber: &Climber, id: FileId) -> bool {
    let (file, text) = (&climber.project()[id], climber.text(id));
    // A test that loads a sample by itself is opaque; Django loads a test's apps for it.
    let uses_django = || {
        let mut imports = climber.project().files.iter().flat_map(|it| &it.facts.imports);
        imports.any(|it| it.specifier.starts_with("django"))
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
