//! Writes a file that readers see whole or not at all.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::{platform, store};

/// Who may read a new file, and the folders that are made for it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Owner,
    /// Whoever may read the user's other files.
    Usual,
}

/// A file that is filled under another name. It is removed again unless [`Self::commit`] puts it in place.
pub struct AtomicFile {
    pub file: File,
    path: PathBuf,
    /// `None` once it is in place.
    unfinished: Option<PathBuf>,
}

pub fn write(path: &Path, content: &[u8], access: Access) -> io::Result<()> {
    store::refuse_past_limit(content.len() as u64)?;
    let mut new = AtomicFile::create(path, access)?;
    new.file.write_all(content)?;
    new.commit()
}

impl AtomicFile {
    pub fn create(path: &Path, access: Access) -> io::Result<Self> {
        match (path.parent(), access) {
            (Some(folder), Access::Owner) => platform::create_private_folder(folder)?,
            (Some(folder), Access::Usual) => fs::create_dir_all(folder)?,
            (None, _) => {}
        }
        Self::create_as(path, path.with_extension(format!("{}.tmp", store::random_hex(4))), access)
    }

    /// `unfinished` must not exist, and must lie on the file system of `path`.
    pub fn create_as(path: &Path, unfinished: PathBuf, access: Access) -> io::Result<Self> {
        let mut options = OpenOptions::new();
        options.write(true).create_new(true);
        let file = match access {
            Access::Owner => platform::open_private(&mut options, &unfinished)?,
            Access::Usual => options.open(&unfinished)?,
        };
        Ok(Self { file, path: path.to_owned(), unfinished: Some(unfinished) })
    }

    /// Takes the permissions of the file that it will replace, if there is one.
    pub fn keep_permissions(&self) -> io::Result<()> {
        self.path.metadata().map_or(Ok(()), |earlier| self.file.set_permissions(earlier.permissions()))
    }

    /// A link in the file's place is replaced, and not followed.
    pub fn commit(mut self) -> io::Result<()> {
        self.unfinished.iter().try_for_each(|unfinished| fs::rename(unfinished, &self.path))?;
        self.unfinished = None;
        Ok(())
    }
}

impl Drop for AtomicFile {
    fn drop(&mut self) {
        if let Some(unfinished) = &self.unfinished {
            let _ = fs::remove_file(unfinished);
        }
    }
}
