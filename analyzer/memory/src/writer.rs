//! Writes in a folder of notes: one writer at a time, and each file whole or not at all.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use gb_core::platform;
use gb_workspace::atomic::{Access, AtomicFile};

use crate::Error;
use crate::note::{LARGEST_NOTE, Note};

/// One name for every write, so that a killed writer leaves at most one, for the next to replace.
const UNFINISHED: &str = ".gb-writing";
const LOCK: &str = ".gb-lock";
const PATIENCE: Duration = Duration::from_secs(10);

/// Holds the folder's lock, which the system frees when its holder dies.
pub struct Writer {
    folder: PathBuf,
    is_private: bool,
    _lock: File,
}

impl Writer {
    /// A private folder's new files are for their owner alone.
    pub fn lock(folder: &Path, is_private: bool) -> Result<Self, Error> {
        let made =
            if is_private { platform::create_private_folder(folder) } else { fs::create_dir_all(folder) };
        made.map_err(Error::on("create", folder))?;
        // Locking the folder itself leaves nothing in it, but not every system can.
        let own_file = || OpenOptions::new().append(true).create(true).open(folder.join(LOCK));
        let lock =
            File::open(folder).and_then(|it| acquire(it, folder)).or_else(|error| match error.kind() {
                io::ErrorKind::TimedOut => Err(error),
                _ => own_file().and_then(|it| acquire(it, folder)),
            });
        Ok(Self { folder: folder.to_owned(), is_private, _lock: lock.map_err(Error::on("lock", folder))? })
    }

    pub fn save(&self, path: &Path, note: &Note) -> Result<(), Error> {
        let text = note.render();
        if text.len() as u64 > LARGEST_NOTE {
            let limit = LARGEST_NOTE >> 20;
            return Err(Error::Wrong(format!(
                "a note with its timeline may take {limit} MiB; nothing was written"
            )));
        }
        self.write(path, text.as_bytes())
    }

    /// A link in the file's place is replaced, never followed out of the folder.
    pub fn write(&self, path: &Path, content: &[u8]) -> Result<(), Error> {
        let unfinished = self.folder.join(UNFINISHED);
        let _ = fs::remove_file(&unfinished);
        let access = if self.is_private { Access::Owner } else { Access::Usual };
        let written = AtomicFile::create_as(path, unfinished, access).and_then(|mut new| {
            if !platform::may_grow_to(content.len() as u64) {
                return Err(io::ErrorKind::FileTooLarge.into());
            }
            new.file.write_all(content)?;
            new.keep_permissions()?;
            new.file.sync_data()?;
            new.commit()
        });
        written.map_err(Error::on("write", path))
    }
}

/// Waits while others take their turns, which shows in the folder's time, and not for one who is stuck.
fn acquire(file: File, folder: &Path) -> io::Result<File> {
    let progress = || folder.metadata().and_then(|it| it.modified()).ok();
    let (mut seen, mut since) = (progress(), Instant::now());
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) if progress() != seen => {
                (seen, since) = (progress(), Instant::now())
            }
            Err(TryLockError::WouldBlock) if since.elapsed() > PATIENCE => {
                let stuck =
                    format!("another process has held it for {} s; nothing was written", PATIENCE.as_secs());
                return Err(io::Error::new(io::ErrorKind::TimedOut, stuck));
            }
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(5)),
        }
    }
}
