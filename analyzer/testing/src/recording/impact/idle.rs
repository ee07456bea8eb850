//! The source files that no test imports, and that nothing loaded while the tests ran.

use gb_graph::{File, FileId, Project};
use gb_syntax::Language;

use super::{Change, Context};
use crate::file_role::{self, Role};
use crate::paths;
use crate::selection::climb::Affected;
use crate::selection::{Link, is_a_tools_settings};

pub(super) fn is_idle(context: &Context, id: FileId, changes: &[Change]) -> bool {
    let (loaded, project) = (&context.recording.loaded, context.tree.project);
    let (file, family) = (&project[id], project[id].language.family());
    // Otherwise the tests may run an installed or a built copy.
    let is_own_source = |path: &String| {
        project
            .file_at(path)
            .is_some_and(|it| project[it].language.family() == family && !project[it].is_test)
    };
    // A framework may find a new file beside one that it loads, and a runner finds these by their names.
    let stays_unfound = || {
        file.is_test
            && family == Language::Python
            && !matches!(paths::name(&file.path), "conftest.py" | "__init__.py")
            && !loaded.iter().any(|path| paths::parent(path) == paths::parent(&file.path))
    };
    !context.climber.is_loaded(id)
        && !loaded.contains(&file.path)
        && loaded.iter().any(is_own_source)
        && (!changes.iter().any(|change| change.is_added && change.path == file.path) || stays_unfound())
        && match family {
            // `sitecustomize.py` runs before the recorder starts.
            Language::Python => !file.path.ends_with("customize.py"),
            Language::JavaScript => !may_serve_the_runner(context, id),
            _ => false,
        }
}

/// What Node's runners load for themselves is not recorded: settings, plugins, transformers.
fn may_serve_the_runner(context: &Context, id: FileId) -> bool {
    let project = context.tree.project;
    let wave = context.climber.climb(&[(Affected::Load(id), Link::Changed)]);
    let mut loaders = project.file_ids().filter(|&file| wave.reaches(file)).map(|file| &project[file]);
    loaders.any(|file| file.is_test || is_a_tools_settings(&file.path) || is_named_in_settings(project, file))
}

/// By its path from the settings of a folder above it.
fn is_named_in_settings(project: &Project, file: &File) -> bool {
    let is_settings = |path: &&str| is_a_tools_settings(path) || file_role::by_name(path) == Role::Settings;
    project.all_paths().into_iter().filter(is_settings).any(|settings| {
        paths::below(paths::parent(settings), &file.path).is_some_and(|path| {
            let written = paths::without_extension(path).trim_end_matches("/index");
            project.tree.read_text(settings).is_some_and(|text| text.contains(written))
        })
    })
}
