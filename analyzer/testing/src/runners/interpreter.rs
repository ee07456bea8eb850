//! The Python that a project's tests run on.

use std::path::{Path, PathBuf};
use std::{env, fs};

use gb_workspace::{files, paths, programs};

use super::{Job, RunError, Runtime, Share, Site};

const RECORDER: &[(&str, &str)] = &[
    ("gb_recorder.py", include_str!("../../recorders/python/gb_recorder.py")),
    ("gb_pytest.py", include_str!("../../recorders/python/gb_pytest.py")),
    ("gb_unittest.py", include_str!("../../recorders/python/gb_unittest.py")),
];

pub(super) fn find(site: Site) -> PathBuf {
    in_environment(site).or_else(|| programs::find(&["python3"])).unwrap_or_else(|| "python".into())
}

fn in_environment(site: Site) -> Option<PathBuf> {
    let environments =
        env::var_os("VIRTUAL_ENV").map(PathBuf::from).into_iter().chain([site.home.join(".venv")]);
    environments
        .flat_map(|folder| [folder.join("bin/python"), folder.join("Scripts/python.exe")])
        .find(|python| python.is_file())
}

/// The packages that are installed beside an interpreter, with their versions.
pub(super) fn installed(python: &Path) -> Vec<String> {
    let prefix = python.ancestors().nth(2).unwrap_or(python);
    let versions =
        files::names_in(&prefix.join("lib")).into_iter().filter(|name| name.starts_with("python3"));
    let folders = versions.map(|version| prefix.join("lib").join(version)).chain([prefix.join("Lib")]);
    let mut names = Vec::from_iter(
        folders
            .flat_map(|folder| files::names_in(&folder.join("site-packages")))
            .filter(|name| name.ends_with(".dist-info")),
    );
    names.sort();
    names
}

pub(super) fn runtime(site: Site) -> Option<Runtime> {
    let python = find(site);
    let description =
        format!("{} {:?}", Runtime::of_program(Some(python.clone()))?.description, installed(&python));
    Some(Runtime { description, is_guess: in_environment(site).is_none() })
}

/// Gives the recorder's folder. `is_imported` puts that on Python's path.
pub(super) fn prepare(
    job: &mut Job,
    site: Site,
    share: &Share,
    is_imported: bool,
) -> Result<PathBuf, RunError> {
    let recorder = job.add_recorder(RECORDER, site, share)?;
    // In an isolated copy, an editable install would otherwise lead back to the user's own tree.
    let own = (site.folder != site.home).then(|| [site.folder.join("src"), site.folder.to_owned()]);
    let first = Vec::from_iter(own.into_iter().flatten().chain(is_imported.then(|| recorder.clone())));
    if !first.is_empty() {
        job.search_first(&first);
    }
    share.changed.iter().filter(|path| path.ends_with(".py")).for_each(|path| remove_bytecode(site, path));
    Ok(recorder)
}

/// Python takes a file of the same size and the same second for unchanged.
fn remove_bytecode(site: Site, path: &str) {
    let source = site.folder.join(paths::parent(path));
    let elsewhere = env::var_os("PYTHONPYCACHEPREFIX")
        .map(|prefix| PathBuf::from_iter(Path::new(&prefix).components().chain(source.components().skip(1))));
    let folder = elsewhere.unwrap_or_else(|| source.join("__pycache__"));
    let start = format!("{}.", paths::stem(path));
    for name in
        files::names_in(&folder).iter().filter(|name| name.starts_with(&start) && name.ends_with(".pyc"))
    {
        let _ = fs::remove_file(folder.join(name));
    }
}
