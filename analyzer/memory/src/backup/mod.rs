//! Backups of all that git does not hold: the vault, the history, and intent kept beside the project.

mod archive;
mod restore;

use std::path::{Path, PathBuf};
use std::{fs, io};

use gb_core::platform;
use gb_workspace::atomic::{Access, AtomicFile};
use serde::Serialize;

pub use restore::{Conflicts, Restored, restore};

use crate::{Error, Project, intent, vault_folder};

const EXTENSION: &str = ".tar.gz";
/// Written by merely using gb, and of no worth afterwards.
const DISPOSABLE: &[&str] =
    &["usos.jsonl", "index.summary", "shape", "mapa.json", "mapa.html", "hooks", ".gb-writing", ".gb-lock"];

#[derive(Serialize, schemars::JsonSchema)]
pub struct Backup {
    pub path: PathBuf,
    pub created: String,
    pub files: u64,
    pub bytes: u64,
}

/// Not in the history's folder, which people delete.
pub fn folder() -> Result<PathBuf, Error> {
    Ok(gb_workspace::folders::data().ok_or(Error::NoHome)?.join("backups"))
}

/// Each top folder of an archive, and where it lives.
fn parts(project: &Project) -> Result<[(&'static str, PathBuf); 3], Error> {
    let history = gb_core::folders::history().ok_or(Error::NoHome)?;
    Ok([("vault", vault_folder()?), ("history", history), ("intent", intent::sibling_folder(project))])
}

/// `to` is a new file, or a folder for one.
pub fn create(project: &Project, to: Option<&Path>) -> Result<Backup, Error> {
    let time = jiff::Timestamp::now().strftime("%Y%m%dT%H%M%S%3f");
    let name = format!("gb-{time}-{}{EXTENSION}", gb_core::store::random_hex(2));
    let path = match to {
        Some(file) if !file.is_dir() => platform::real_path(file),
        Some(folder) => platform::real_path(folder).join(name),
        None => folder()?.join(name),
    };
    let (mut sources, parts, backups) = (Vec::new(), parts(project)?, folder()?);
    for (part, home) in parts.iter().filter(|(_, home)| home.exists()) {
        let is_kept = |entry: &walkdir::DirEntry| {
            let name = entry.file_name().to_string_lossy();
            let is_disposable = DISPOSABLE.contains(&&*name) && (*part == "history" || name.starts_with('.'));
            let is_apart = entry.path() == backups || parts.iter().any(|(_, other)| other == entry.path());
            entry.depth() == 0 || !is_disposable && !is_apart
        };
        for entry in walkdir::WalkDir::new(home).sort_by_file_name().into_iter().filter_entry(is_kept) {
            let file = entry.map_err(|error| Error::on("read", home)(error.into()))?.into_path();
            if let Some(within) = file.strip_prefix(home).ok().filter(|_| file.is_file()) {
                sources.push((Path::new(part).join(within), file.clone()));
            }
        }
    }
    let has_intent = sources.iter().any(|(name, _)| name.starts_with("intent"));
    let taken = || io::Error::new(io::ErrorKind::AlreadyExists, "File exists");
    let written = AtomicFile::create(&path, Access::Owner).and_then(|new| {
        let manifest = archive::write(&new.file, &sources, has_intent.then(|| project.identity()))?;
        if path.symlink_metadata().is_ok() { Err(taken()) } else { new.commit().map(|()| manifest) }
    });
    Ok(Backup::of(written.map_err(Error::on("write", &path))?, &path))
}

/// Those in the usual folder, oldest first.
pub fn list() -> Result<Vec<PathBuf>, Error> {
    let entries = fs::read_dir(folder()?).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut paths = Vec::from_iter(entries.filter(|path| path.to_string_lossy().ends_with(EXTENSION)));
    paths.sort();
    Ok(paths)
}

/// A path, or a name in the usual folder. With neither, the newest there.
pub fn find(named: Option<&Path>) -> Result<PathBuf, Error> {
    let Some(named) = named else {
        return list()?
            .pop()
            .ok_or(Error::Refused("there is no backup; `gb memory backup create` makes one".into()));
    };
    let found = [named.to_owned(), folder()?.join(named)].into_iter().find(|path| path.is_file());
    found.ok_or_else(|| {
        Error::Refused(format!("{} is no backup; `gb memory backup list` lists them", named.display()))
    })
}

pub fn verify(path: &Path) -> Result<Backup, Error> {
    Ok(Backup::of(archive::read(path, |_, _| Ok(()))?, path))
}

impl Backup {
    fn of(manifest: archive::Manifest, path: &Path) -> Self {
        Self {
            path: path.to_owned(),
            created: manifest.created,
            files: manifest.files,
            bytes: manifest.bytes,
        }
    }
}
