//! Files and paths.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io::{self, Read};
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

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

/// The same folder, spelt in ASCII where Windows has a short name for it. A shell there reads what a program
/// prints in one code page, and the JVM reads its options in another.
pub fn plain_spelling(folder: PathBuf) -> PathBuf {
    #[cfg(windows)]
    #[allow(unsafe_code)]
    if !folder.as_os_str().is_ascii() {
        use std::os::windows::ffi::{OsStrExt, OsStringExt};
        unsafe extern "system" {
            fn GetShortPathNameW(long: *const u16, short: *mut u16, room: u32) -> u32;
        }
        let long = Vec::from_iter(folder.as_os_str().encode_wide().chain([0]));
        let mut short = [0; 1024];
        // SAFETY: the first is ended by a zero, and the second has the room that is named.
        let length = unsafe { GetShortPathNameW(long.as_ptr(), short.as_mut_ptr(), short.len() as u32) };
        if let Some(short) = short.get(..length as usize).filter(|short| !short.is_empty()) {
            return std::ffi::OsString::from_wide(short).into();
        }
    }
    folder
}

/// One text for all the spellings that the system takes for the same path.
pub fn path_identity(path: &Path) -> String {
    let text = path.to_string_lossy();
    if cfg!(windows) { text.to_lowercase().replace('/', "\\") } else { text.into_owned() }
}
