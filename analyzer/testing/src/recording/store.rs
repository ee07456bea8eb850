//! A recording on disk. The worktrees of one repository share it.

use std::io;
use std::path::{Path, PathBuf};

use gb_workspace::atomic::{self, Access};
use gb_workspace::git::Git;
use gb_workspace::{files, folders, paths};
use xxhash_rust::xxh3::xxh3_64;

use super::Recording;

const MAGIC: &[u8] = b"gb tests recording ";
/// Raise it when the same bytes would mean something else.
const FORMAT: u32 = 3;
const SIZE_LIMIT: u64 = 1 << 30;

#[derive(Debug, thiserror::Error)]
pub enum RecordingError {
    #[error("nothing is recorded here yet; run `gb tests --learn`")]
    Absent,
    #[error("{} is damaged, or is no recording of gb's", .0.display())]
    Damaged(PathBuf),
    #[error("{} was recorded by another version of gb; run `gb tests --learn`", .0.display())]
    OtherVersion(PathBuf),
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("cannot write {}: {cause}", path.display())]
    Unwritable { path: PathBuf, cause: io::Error },
}

gb_workspace::serialize_as_text!(RecordingError);

/// Where the recording of a folder is kept.
pub(crate) struct Stored(Option<PathBuf>);

impl Stored {
    pub fn of(root: &Path) -> Self {
        let root = dunce::canonicalize(root).unwrap_or_else(|_| root.to_owned());
        let in_main_worktree = || {
            let git = Git::around(&root).ok().filter(|git| git.top.join(".git").is_file())?;
            let shared =
                dunce::canonicalize(git.top.join(git.line(&["rev-parse", "--git-common-dir"]).ok()?)).ok()?;
            let top = if shared.ends_with(".git") { shared.parent()? } else { &shared };
            Some(top.join(paths::relative(&git.top, &root)?).components().collect())
        };
        let name = gb_core::project::slug(&in_main_worktree().unwrap_or(root));
        Self(folders::cache().map(|cache| cache.join("recordings").join(name)))
    }

    pub fn load(&self) -> Result<Recording, RecordingError> {
        read(self.0.as_deref().filter(|path| path.exists()).ok_or(RecordingError::Absent)?)
    }

    pub(super) fn saved_at(&self) -> Option<std::time::SystemTime> {
        self.0.as_ref()?.metadata().ok()?.modified().ok()
    }

    /// The folder of the uncommitted versions that its runs were made on.
    pub(super) fn texts(&self) -> Option<PathBuf> {
        let recording = self.0.as_ref()?;
        Some(recording.parent()?.with_file_name("texts").join(recording.file_name()?))
    }

    pub(super) fn save(&self, recording: &Recording) -> Result<(), RecordingError> {
        let cause = || io::Error::other("there is no cache folder");
        write(
            self.0
                .as_deref()
                .ok_or_else(|| RecordingError::Unwritable { path: "the recording".into(), cause: cause() })?,
            recording,
        )
    }
}

/// Gives the number of test files in it.
pub fn export(root: &Path, to: &Path) -> Result<usize, RecordingError> {
    let recording = Stored::of(root).load()?;
    write(to, &recording).map(|()| recording.files.len())
}

/// Adds a file's recording to this project's, and gives the number of test files in it.
pub fn import(root: &Path, from: &Path) -> Result<usize, RecordingError> {
    let (stored, added) = (Stored::of(root), read(from)?);
    let (mut recording, count) = (stored.load().unwrap_or_default(), added.files.len());
    recording.absorb(added);
    stored.save(&recording).map(|()| count)
}

fn version() -> String {
    format!("{FORMAT}.{}\n", gb_syntax::FACTS_VERSION)
}

fn read(path: &Path) -> Result<Recording, RecordingError> {
    let mut bytes = Vec::new();
    files::read_within(path, SIZE_LIMIT, &mut bytes)
        .map_err(|cause| RecordingError::Unreadable { path: path.to_owned(), cause })?;
    let damaged = || RecordingError::Damaged(path.to_owned());
    let (content, checksum) = bytes.split_last_chunk().ok_or_else(damaged)?;
    let content = content
        .strip_prefix(MAGIC)
        .filter(|_| xxh3_64(content) == u64::from_le_bytes(*checksum))
        .ok_or_else(damaged)?;
    let content = content
        .strip_prefix(version().as_bytes())
        .ok_or_else(|| RecordingError::OtherVersion(path.to_owned()))?;
    bitcode::decode(content).ok().filter(Recording::is_consistent).ok_or_else(damaged)
}

fn write(path: &Path, recording: &Recording) -> Result<(), RecordingError> {
    let mut bytes = [MAGIC, version().as_bytes(), &bitcode::encode(recording)].concat();
    bytes.extend(xxh3_64(&bytes).to_le_bytes());
    atomic::write(path, &bytes, Access::Owner)
        .map_err(|cause| RecordingError::Unwritable { path: path.to_owned(), cause })
}
