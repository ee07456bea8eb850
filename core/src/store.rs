//! Writes to the history, which any number of processes share without a lock.
//!
//! A record appears whole, by a rename. Its line in the index is one appending write.

use std::fs::{self, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::record::{Frame, Record, null_as_default};
use crate::{atomic, platform, project, text};

pub const INDEX: &str = "index.jsonl";
pub const RECORDS: &str = "errors";
/// Where the preloaded handler leaves its notes, to be resolved later.
pub const FAULTS: &str = "faults";
const INDEXED_MESSAGE_CHARS: usize = 200;

/// One line of the index.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct IndexEntry {
    pub id: String,
    #[serde(default, deserialize_with = "null_as_default")]
    pub ts: String,
    #[serde(rename = "type", default, deserialize_with = "null_as_default")]
    pub type_name: String,
    #[serde(default, deserialize_with = "null_as_default")]
    pub message: String,
    pub project: Option<String>,
    #[serde(rename = "where")]
    pub place: Option<String>,
    #[serde(default, deserialize_with = "null_as_default")]
    pub path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caller: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pid: Option<u32>,
}

impl IndexEntry {
    pub fn of(record: &Record, path: &Path) -> Self {
        let exception = &record.failure.exception;
        Self {
            id: record.id.clone(),
            ts: record.ts.clone(),
            type_name: exception.type_name.clone(),
            message: text::prefix(&exception.message, INDEXED_MESSAGE_CHARS).to_owned(),
            project: record.process.project.clone(),
            place: record.failure.place(),
            caller: record.failure.caller().and_then(Frame::place),
            path: path.to_string_lossy().into_owned(),
            group: record.group.clone(),
            commit: record.process.commit.clone(),
            run_id: record.run_id.clone(),
            pid: record.process.pid.filter(|_| record.run_id.is_some()),
        }
    }
}

/// Where a record belongs.
pub fn path_of(home: &Path, record: &Record) -> PathBuf {
    let owner = record.process.project.as_ref().or(record.process.cwd.as_ref());
    let folder = owner.map_or_else(|| "sin-proyecto".to_owned(), |path| project::slug(Path::new(path)));
    home.join(RECORDS).join(folder).join(format!("{}.json", record.id))
}

/// Stores a record that is already redacted.
pub(crate) fn append(home: &Path, record: &Record) -> io::Result<()> {
    let path = path_of(home, record);
    write_whole(&path, &serde_json::to_vec(record)?)?;
    platform::make_private(&home.join(RECORDS));
    append_line(&home.join(INDEX), &IndexEntry::of(record, &path))
}

/// Corrects a record that said its process lived on, when the same failure has now ended it.
pub fn mark_fatal(path: &Path) -> io::Result<()> {
    write_whole(
        path,
        fs::read_to_string(path)?.replacen("\"survived\":true", "\"survived\":false", 1).as_bytes(),
    )
}

/// Writes one of gb's own files, whole or not at all.
pub fn write_whole(path: &Path, content: &[u8]) -> io::Result<()> {
    atomic::write(path, content, atomic::Access::Owner)
}

/// Adds a line of JSON to a file, on a line of its own even after a torn one.
pub fn append_line(path: &Path, value: &impl Serialize) -> io::Result<()> {
    path.parent().map_or(Ok(()), platform::create_private_folder)?;
    let mut file = platform::open_private(OpenOptions::new().read(true).append(true).create(true), path)?;
    platform::make_private(path);
    let size = file.seek(SeekFrom::End(0))?;
    let mut last = *b"\n";
    if size > 0 {
        file.seek(SeekFrom::Start(size - 1))?;
        file.read_exact(&mut last)?;
    }
    let mut line = if last == *b"\n" { Vec::new() } else { b"\n".to_vec() };
    serde_json::to_writer(&mut line, value)?;
    line.push(b'\n');
    refuse_past_limit(size + line.len() as u64)?;
    file.write_all(&line)
}

pub(crate) fn refuse_past_limit(size: u64) -> io::Result<()> {
    if platform::may_grow_to(size) { Ok(()) } else { Err(io::ErrorKind::FileTooLarge.into()) }
}

/// The present, as the history writes it.
pub fn now() -> String {
    written(jiff::Timestamp::now())
}

pub fn written(time: jiff::Timestamp) -> String {
    format!("{time:.3}").replace('Z', "+00:00")
}

/// `20261225T050230-870ba4`
pub fn id_from(ts: &str, digits: &str) -> String {
    let compact: String = ts.chars().filter(char::is_ascii_alphanumeric).take(15).collect();
    format!("{}-{digits}", if compact.is_empty() { "sin-fecha" } else { &compact })
}

/// Whether a text can be an id, and so a file's name.
pub fn is_id(text: &str) -> bool {
    (1..=64).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
}

/// Asked of the system each time: a seed kept in memory would be shared by forked children.
pub fn random_hex(bytes: usize) -> String {
    let mut random = vec![0; bytes];
    match getrandom::fill(&mut random) {
        Ok(()) => text::hex(&random),
        Err(_) => {
            text::digest(format!("{} {:?}", std::process::id(), std::time::SystemTime::now()), bytes * 2)
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_line_is_whole_after_any_damage(damage: Vec<u8>, message in "\\PC*\n?") {
            let home = tempfile::tempdir().unwrap();
            let path = home.path().join(INDEX);
            fs::write(&path, &damage).unwrap();
            append_line(&path, &message).unwrap();
            let bytes = fs::read(&path).unwrap();
            prop_assert!(bytes.starts_with(&damage));
            let last = bytes.split(|byte| *byte == b'\n').nth_back(1).unwrap();
            prop_assert_eq!(serde_json::from_slice::<String>(last).unwrap(), message);
        }
    }
}
