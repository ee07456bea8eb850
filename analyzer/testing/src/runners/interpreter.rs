//! The Python that a project's tests run on.

use std::env;
use std::path::PathBuf;

use gb_workspace::programs;

use super::{Job, Site};

pub(super) fn find(site: Site) -> PathBuf {
    let environments =
        env::var_os("VIRTUAL_ENV").map(PathBuf::from).into_iter().chain([site.home.join(".venv")]);
    let mut found = environments.flat_map(|it| [it.join("bin/python"), it.join("Scripts/python.exe")]);
    found.find(|it| it.is_file()).or_else(|| programs::find(&["python3"])).unwrap_or_else(|| "python".into())
}

/// In an isolated copy, an editable install would otherwise lead back to the user's own tree.
pub(super) fn keep_inside(site: Site, job: &mut Job) {
    if site.folder != site.home {
        job.search_first(&[site.folder.join("src"), site.folder.to_owned()]);
    }
}
