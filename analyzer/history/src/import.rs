//! Merges an export from elsewhere, and anchors it in a local checkout.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufRead, Read};
use std::path::{Path, PathBuf};

use gb_core::record::{Record, SCHEMA};
use gb_core::settings::Limits;
use gb_core::{Capture, platform};
use serde::Serialize;

use crate::lines::LONGEST_LINE;
use crate::{Error, History, Scope};

const LOCK: &str = "import.lock";
const PROBLEMS_NAMED: usize = 20;

#[derive(Default, Serialize, schemars::JsonSchema)]
pub struct Imported {
    pub imported: usize,
    /// Of those, how many now point at the local checkout.
    pub anchored: usize,
    pub already_present: usize,
    pub refused: usize,
    /// Why, for the first of them.
    pub problems: Vec<Refusal>,
}

/// Why something was not imported. A report holds it as an English sentence.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("cannot read {}: {cause}", file.display())]
    Unreadable { file: PathBuf, cause: io::Error },
    #[error("{file}:{line}: {fault}")]
    Line { file: String, line: usize, fault: LineFault },
}

gb_workspace::serialize_as_text!(Refusal);

#[derive(Debug, thiserror::Error)]
pub enum LineFault {
    #[error("longer than the limit of {mebibytes} MiB")]
    TooLong { mebibytes: u64 },
    #[error("not a record: {0}")]
    NotARecord(serde_json::Error),
    #[error("not a record of schema 1 to {SCHEMA}; `gb import` reads `gb export --format jsonl`")]
    UnknownSchema,
    #[error("{0:?} is not the id of a capture")]
    BadId(String),
}

impl Imported {
    pub fn refuse(&mut self, problem: Refusal) {
        self.refused += 1;
        self.problems.extend((self.problems.len() < PROBLEMS_NAMED).then_some(problem));
    }
}

impl History {
    /// A line that is no record is named and passed over. Each record is redacted again, by our rules.
    pub fn import(
        &self,
        name: &str,
        mut input: impl BufRead,
        checkout: Option<&Path>,
        outcome: &mut Imported,
    ) -> Result<(), Error> {
        let unreadable = |source| Error::Unreadable { path: name.into(), source };
        // A pipe's writer may take its time, and others need not wait for that.
        if input.fill_buf().map_err(unreadable)?.is_empty() {
            return Ok(());
        }
        let _turn = self.wait_for_other_imports();
        let mut known: HashSet<String> =
            self.entries(&Scope::default())?.into_iter().map(|entry| entry.id).collect();
        // What the other machine chose to keep is kept.
        let limits = Limits { frames: 2000, locals: 2000, all_frames: true, ..Limits::from_environment() };
        let capture = Capture::with(self.home.clone(), limits);
        for number in 1.. {
            let refusal = |fault| Refusal::Line { file: name.to_owned(), line: number, fault };
            let mut line = Vec::new();
            match input.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line).map_err(unreadable)? as u64 {
                0 => break,
                LONGEST_LINE => {
                    outcome.refuse(refusal(LineFault::TooLong { mebibytes: LONGEST_LINE >> 20 }));
                    // An input without line ends may have no end at all.
                    if input.by_ref().take(LONGEST_LINE * 16).skip_until(b'\n').map_err(unreadable)? as u64
                        == LONGEST_LINE * 16
                    {
                        break;
                    }
                    continue;
                }
                _ => {}
            }
            let text = gb_workspace::encoding::text(&line);
            match (!text.trim().is_empty()).then(|| parse(&text)) {
                None => {}
                Some(Err(fault)) => outcome.refuse(refusal(fault)),
                Some(Ok(record)) if !known.insert(record.id.clone()) => outcome.already_present += 1,
                Some(Ok(mut record)) => {
                    outcome.anchored +=
                        usize::from(checkout.is_some_and(|checkout| anchor(&mut record, checkout)));
                    capture
                        .save_imported(record)
                        .map_err(|source| Error::Unwritable { path: self.home.clone(), source })?;
                    outcome.imported += 1;
                }
            }
        }
        Ok(())
    }

    /// Two imports of one file would each find its captures missing. Where there can be no lock, there is no wait.
    fn wait_for_other_imports(&self) -> Option<File> {
        platform::create_private_folder(&self.home).ok()?;
        let lock =
            platform::open_private(File::options().append(true).create(true), &self.home.join(LOCK)).ok()?;
        lock.lock().ok().map(|()| lock)
    }
}

fn parse(line: &str) -> Result<Record, LineFault> {
    let mut record: Record = serde_json::from_str(line).map_err(LineFault::NotARecord)?;
    if !(1..=SCHEMA).contains(&record.schema) || record.failure.exception.type_name.is_empty() {
        return Err(LineFault::UnknownSchema);
    } else if !gb_core::store::is_id(&record.id) {
        return Err(LineFault::BadId(gb_core::text::prefix(&record.id, 80).into()));
    }
    if record.language.is_empty() {
        "python".clone_into(&mut record.language);
    }
    Ok(record)
}

/// Moves a record to the checkout, if its own files are found there.
fn anchor(record: &mut Record, checkout: &Path) -> bool {
    let slashed = |path: &str| path.replace('\\', "/");
    let Some(file) = record.failure.blamed_frame().and_then(|frame| frame.file.as_deref()).map(slashed)
    else {
        return false;
    };
    let is_here = |root: &&str| {
        file.strip_prefix(root)
            .and_then(|it| it.strip_prefix('/'))
            .is_some_and(|it| !it.contains("..") && checkout.join(it).is_file())
    };
    // A container has the files and seldom the repository, so any folder above the file may be its root.
    let stated = record.process.project.as_deref().map(slashed);
    let above = file.match_indices('/').map(|(at, _)| &file[..at]).filter(|_| stated.is_none());
    let Some(root) = stated.as_deref().into_iter().chain(above).find(is_here) else { return false };
    record.failure.visit(&mut |_, frames, _| {
        for file in
            frames.iter_mut().filter(|frame| !frame.is_library).filter_map(|frame| frame.file.as_mut())
        {
            if let Some(inside) = slashed(file).strip_prefix(root).and_then(|rest| rest.strip_prefix('/')) {
                *file = checkout.join(inside).to_string_lossy().into_owned();
            }
        }
    });
    (record.process.project, record.group) = (Some(checkout.to_string_lossy().into_owned()), None);
    true
}
