//! Puts a backup's files back. Nothing is written until all of it has been read and found sound.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use gb_core::store::write_whole;
use serde::Serialize;

use super::{archive, parts};
use crate::folder::CONTENTS;
use crate::writer::Writer;
use crate::{Error, Memory, Project};

const CONFLICTS_NAMED: usize = 5;

/// What to do where a live file differs from the backup's.
#[derive(Clone, Copy, PartialEq)]
pub enum Conflicts {
    Refuse,
    KeepLive,
    Replace,
}

#[derive(Default, Serialize, schemars::JsonSchema)]
pub struct Restored {
    pub restored: usize,
    pub unchanged: usize,
    pub kept_live: usize,
    /// The backup of the live data, made before any of it was replaced.
    pub safety_copy: Option<PathBuf>,
    /// Whose intent was left out, since it is not this project's.
    pub other_project: Option<String>,
}

/// With `to`, the parts become folders there and the live data is left alone.
pub fn restore(
    backup: &Path,
    project: &Project,
    to: Option<&Path>,
    conflicts: Conflicts,
) -> Result<Restored, Error> {
    let mut report = Restored::default();
    let manifest = archive::read(backup, |_, _| Ok(()))?;
    report.other_project = manifest.project.filter(|owner| to.is_none() && !project.is_known_as(owner));
    let mut homes = Vec::from(parts(project)?);
    homes.retain(|(part, _)| *part != "intent" || report.other_project.is_none());
    let target = |name: &Path| match to {
        Some(folder) => Some(folder.join(name)),
        None if name == Path::new("vault").join(CONTENTS) => None,
        None => homes.iter().find_map(|(part, home)| Some(home.join(name.strip_prefix(part).ok()?))),
    };
    // A log is never replaced: its missing lines are put back, so that later captures stay listed.
    let is_log = |name: &Path| {
        to.is_none()
            && ["history/index.jsonl", "history/leidas.jsonl", "history/dismissed.jsonl"]
                .map(Path::new)
                .contains(&name)
    };

    let mut differing = Vec::new();
    archive::read(backup, |name, content| {
        let differs = |path: &PathBuf| path.exists() && !fs::read(path).is_ok_and(|live| live == content);
        differing.extend(target(name).filter(|path| !is_log(name) && differs(path)));
        Ok(())
    })?;
    match conflicts {
        Conflicts::Refuse if !differing.is_empty() => return Err(refusal(&differing)),
        Conflicts::Replace if !differing.is_empty() => {
            report.safety_copy = Some(super::create(project, None)?.path)
        }
        _ => {}
    }

    let writer = to.is_none().then(|| Writer::lock(&homes[0].1, true)).transpose()?;
    archive::read(backup, |name, content| {
        let Some(path) = target(name) else { return Ok(()) };
        let live = fs::read(&path).ok();
        let content =
            live.as_ref().filter(|_| is_log(name)).map(|live| merged(&content, live)).unwrap_or(content);
        if live.as_ref() == Some(&content) {
            report.unchanged += 1;
        } else if path.exists() && !is_log(name) && conflicts != Conflicts::Replace {
            report.kept_live += 1;
        } else {
            write_whole(&path, &content).map_err(Error::on("write", &path))?;
            report.restored += 1;
        }
        Ok(())
    })?;
    writer.map_or(Ok(()), |writer| Memory::open(project.clone())?.write_contents(&writer, None, None))?;
    Ok(report)
}

/// The saved lines that the live log lacks, by their ids, and then the live log.
fn merged(saved: &[u8], live: &[u8]) -> Vec<u8> {
    let id = |line: &[u8]| Some(serde_json::from_slice::<gb_core::store::IndexEntry>(line).ok()?.id);
    let known: HashSet<String> = live.split(|byte| *byte == b'\n').filter_map(id).collect();
    let missing =
        saved.split(|byte| *byte == b'\n').filter(|line| id(line).is_some_and(|id| !known.contains(&id)));
    missing.flat_map(|line| [line, b"\n"]).chain([live]).collect::<Vec<_>>().concat()
}

fn refusal(differing: &[PathBuf]) -> Error {
    let named: String =
        differing.iter().take(CONFLICTS_NAMED).map(|path| format!("\n{}", path.display())).collect();
    Error::Refused(format!(
        "nothing was restored, since live files differ from the backup's ({}):{named}\n\
         --missing restores only what is gone, --to DIR unpacks it apart, and --force replaces them",
        differing.len()
    ))
}
