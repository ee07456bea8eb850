//! Files and paths.

use std::fs::{DirBuilder, File, OpenOptions};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read};
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// Creates the missing folders of a path, for their owner alone.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    builder.mode(0o700);
    builder.recursive(true).create(path)
}

/// Opens a regular file, creating it for its owner alone. A pipe in its place is refused, not waited for.
pub fn open_private(options: &mut OpenOptions, path: &Path) -> io::Result<File> {
    #[cfg(unix)]
    options.mode(0o600).custom_flags(libc::O_NONBLOCK | libc::O_NOCTTY);
    let file = options.open(path)?;
    if !file.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    Ok(file)
}

/// Takes other users' access away from something that 0.7 may have left open to them.
pub fn make_private(path: &Path) {
    #[cfg(unix)]
    if let Ok(mode) = path.metadata().map(|found| found.permissions().mode())
        && mode & 0o077 != 0
    {
        let _ = std::fs::set_permissions(path, std::fs::Permissions::from_mode(mode & 0o700));
    }
    #[cfg(not(unix))]
    let _ = path;
}

/// A new file that is the project's, and so as open to others as the user's files usually are.
pub fn create_shared(path: &Path, is_program: bool) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    options.mode(if is_program { 0o777 } else { 0o666 });
    #[cfg(not(unix))]
    let _ = is_program;
    options.write(true).create_new(true).open(path)
}

pub fn is_program(path: &Path) -> bool {
    #[cfg(unix)]
    return path.metadata().is_ok_and(|found| found.is_file() && found.permissions().mode() & 0o111 != 0);
    #[cfg(not(unix))]
    path.is_file()
}

pub fn link_folder(folder: &Path, link: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(folder, link);
    #[cfg(windows)]
    std::os::windows::fs::symlink_dir(folder, link)
}

/// Windows lets few users do this.
pub fn link_file(file: &Path, link: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(file, link);
    #[cfg(windows)]
    std::os::windows::fs::symlink_file(file, link)
}

/// Several threads may read one file so.
pub fn read_at(file: &File, bytes: &mut [u8], start: u64) -> io::Result<usize> {
    #[cfg(unix)]
    return std::os::unix::fs::FileExt::read_at(file, bytes, start);
    #[cfg(windows)]
    std::os::windows::fs::FileExt::seek_read(file, bytes, start)
}

pub fn read_regular_file(path: &Path, largest: u64) -> io::Result<Vec<u8>> {
    // Even opening a device or a pipe can be felt by another process.
    let found = path.metadata()?;
    if !found.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if found.len() > largest {
        return Err(io::Error::other(format!("it is larger than the limit of {} MiB", largest >> 20)));
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(found.len() as usize + 1)?;
    File::open(path)?.take(largest).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A number that changes whenever the file does. `None` while it is so fresh that another write could
/// still fall in the same tick of the file system's clock.
pub fn settled_stamp(file: &std::fs::Metadata, now: SystemTime) -> Option<u64> {
    let modified = file.modified().ok()?.duration_since(UNIX_EPOCH).unwrap_or_default();
    #[cfg(unix)]
    let (changed, identity) =
        (Duration::new(file.ctime().max(0) as u64, file.ctime_nsec() as u32), file.ino());
    #[cfg(not(unix))]
    let (changed, identity) = (modified, 0);
    let tick = Duration::from_millis(if changed.subsec_nanos() == 0 { 2000 } else { 30 });
    let mut hasher = DefaultHasher::new();
    (modified, changed, identity, file.len()).hash(&mut hasher);
    (now.duration_since(UNIX_EPOCH).ok()?.abs_diff(changed) > tick).then(|| hasher.finish())
}

/// Whether a file may grow to this size. Passing the limit raises a signal that would end the host.
pub fn may_grow_to(size: u64) -> bool {
    #[cfg(unix)]
    {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        #[allow(unsafe_code)]
        // SAFETY: the pointer is to a live `rlimit`, which is all that the call writes.
        let failed = unsafe { libc::getrlimit(libc::RLIMIT_FSIZE, &mut limit) } != 0;
        failed || size <= limit.rlim_cur
    }
    #[cfg(not(unix))]
    (size < u64::MAX)
}

/// The absolute path, without links where it exists, in the spelling that people use.
pub fn real_path(path: &Path) -> PathBuf {
    let absolute = || std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    if cfg!(windows) { absolute() } else { path.canonicalize().unwrap_or_else(|_| absolute()) }
}

/// One text for all the spellings that the system takes for the same path.
pub fn path_identity(path: &Path) -> String {
    let text = path.to_string_lossy();
    if cfg!(windows) { text.to_lowercase().replace('/', "\\") } else { text.into_owned() }
}
