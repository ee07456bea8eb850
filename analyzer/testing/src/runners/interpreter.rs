//! The Python that a project's tests run on.

use std::path::{Path, PathBuf};
use std::{env, fs};

use gb_workspace::{files, paths, programs};

use super::{Job, RunError, Runtime, Share, Site};

const RECORDER: &[(&str, &str)] = &[
    ("gb_recorder.py", include_str!("../../recorders/python/gb_recorder.py")),
    ("gb_children.py", include_str!("../../recorders/python/gb_children.py")),
    ("gb_templates.py", include_str!("../../recorders/python/gb_templates.py")),
    ("sitecustomize.py", include_str!("../../recorders/python/sitecustomize.py")),
    ("gb_experiment.py", include_str!("../../recorders/python/gb_experiment.py")),
    ("gb_steps.py", include_str!("../../recorders/python/gb_steps.py")),
    ("gb_calls.py", include_str!("../../recorders/python/gb_calls.py")),
    ("gb_pytest.py", include_str!("../../recorders/python/gb_pytest.py")),
    ("gb_unittest.py", include_str!("../../recorders/python/gb_unittest.py")),
];

pub(super) fn find(site: Site) -> PathBuf {
    in_environment(site).or_else(|| programs::find(&["python3"])).unwrap_or_else(|| "python".into())
}

fn in_environment(site: Site) -> Option<PathBuf> {
    // The members of a workspace share the one at its top.
    let top = gb_workspace::roots::repository(site.home).unwrap_or_else(|| site.home.to_owned());
    let own = [site.home.join(".venv"), top.join(".venv")];
    let environments = env::var_os("VIRTUAL_ENV").map(PathBuf::from).into_iter().chain(own);
    environments
        .flat_map(|folder| [folder.join("bin/python"), folder.join("Scripts/python.exe")])
        .find(|python| python.is_file())
}

fn site_packages(python: &Path) -> impl Iterator<Item = PathBuf> {
    let prefix = python.ancestors().nth(2).unwrap_or(python);
    let versions =
        files::names_in(&prefix.join("lib")).into_iter().filter(|name| name.starts_with("python3"));
    let folders = versions.map(|version| prefix.join("lib").join(version)).chain([prefix.join("Lib")]);
    folders.map(|folder| folder.join("site-packages"))
}

/// The packages that are installed beside an interpreter, with their versions.
pub(super) fn installed(python: &Path) -> Vec<String> {
    let names = site_packages(python).flat_map(|folder| files::names_in(&folder));
    let mut names = Vec::from_iter(names.filter(|name| name.ends_with(".dist-info")));
    names.sort();
    names
}

pub(super) fn runtime(site: Site) -> Option<Runtime> {
    let python = find(site);
    let description =
        format!("{} {:?}", Runtime::of_program(Some(python.clone()))?.description, installed(&python));
    Some(Runtime { description, is_guess: in_environment(site).is_none() })
}

/// Gives the recorder's folder, which it puts on Python's path.
pub(super) fn prepare(job: &mut Job, site: Site, share: &Share) -> Result<PathBuf, RunError> {
    let recorder = job.add_recorder(RECORDER, site, share)?;
    // In an isolated copy, an editable install would otherwise lead back to the user's own tree.
    let own = (site.folder != site.home).then(|| import_roots(site));
    job.search_first(&Vec::from_iter(own.into_iter().flatten().chain([recorder.clone()])));
    // gb may itself be run by a test.
    job.command.env_remove("GB_TESTS_OWNER");
    share.changed.iter().filter(|path| path.ends_with(".py")).for_each(|path| remove_bytecode(site, path));
    Ok(recorder)
}

/// The folders of a copy that stand for those which Python finds the user's own code in.
fn import_roots(site: Site) -> Vec<PathBuf> {
    let inherited = env::var_os("PYTHONPATH").unwrap_or_default();
    let mut roots = Vec::from_iter(env::split_paths(&inherited).map(|folder| site.home.join(folder)));
    for folder in site_packages(&find(site)) {
        for name in files::names_in(&folder) {
            let text = || files::text(&folder.join(&name)).unwrap_or_default();
            if name.ends_with(".pth") {
                roots.extend(text().lines().map(PathBuf::from));
            } else if name.starts_with("__editable__") && name.ends_with("finder.py") {
                // It maps each package to its folder.
                let mapping = text()
                    .lines()
                    .find(|line| line.starts_with("MAPPING"))
                    .map(String::from)
                    .unwrap_or_default();
                roots.extend(
                    mapping.split('\'').filter_map(|path| Some(Path::new(path).parent()?.to_owned())),
                );
            }
        }
    }
    let inside = roots.iter().filter_map(|root| root.strip_prefix(site.home).ok());
    inside.chain(["src", ""].map(Path::new)).map(|root| site.folder.join(root)).collect()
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
