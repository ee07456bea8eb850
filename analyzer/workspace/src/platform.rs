//! What differs between operating systems, beyond what the hooks need too.

use std::fs::{File, OpenOptions};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;
use std::process::{Child, Command};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// The signal that a closed terminal sends.
pub const HANG_UP: Option<i32> = if cfg!(unix) { Some(1) } else { None };

/// The system's shell, and the flag before a line for it.
pub const SHELL: [&str; 2] = if cfg!(windows) { ["cmd", "/C"] } else { ["sh", "-c"] };

/// A line for the system's shell, which [`end_with_children`] can end whole.
pub fn shell(line: &str) -> Command {
    let [program, flag] = SHELL;
    let mut command = Command::new(program);
    #[cfg(not(windows))]
    command.args([flag, line]);
    // cmd knows no escaped quote. With /S it drops the outer two and keeps the rest.
    #[cfg(windows)]
    std::os::windows::process::CommandExt::raw_arg(&mut command, format!("/S {flag} \"{line}\""));
    in_own_group(&mut command);
    command
}

/// So that [`end_with_children`] can end it whole.
pub fn in_own_group(_command: &mut Command) {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(_command, 0);
}

pub fn end_with_children(child: &mut Child) {
    let id = child.id();
    let end =
        if cfg!(windows) { format!("taskkill /T /F /PID {id}") } else { format!("kill -s KILL -- -{id}") };
    let _ = shell(&end).output();
    let _ = child.kill().and_then(|()| child.wait());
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

/// Whether some process of this user's has a variable that names a path. Where that cannot be told, it may have.
pub fn is_in_any_environment(path: &Path) -> bool {
    let names_it =
        |variables: Vec<u8>| memchr::memmem::find(&variables, path.as_os_str().as_encoded_bytes()).is_some();
    let processes = std::fs::read_dir("/proc").ok().filter(|_| cfg!(target_os = "linux"));
    processes.is_none_or(|all| {
        all.flatten().any(|process| std::fs::read(process.path().join("environ")).is_ok_and(names_it))
    })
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
    std::os::windows::fs::symlink_dir(folder, link).and_then(|()| link.symlink_metadata().map(drop))
}

/// Windows lets few users do this. Wine says that it has, and has not.
pub fn link_file(file: &Path, link: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(file, link);
    #[cfg(windows)]
    std::os::windows::fs::symlink_file(file, link).and_then(|()| link.symlink_metadata().map(drop))
}

/// Several threads may read one file so.
pub fn read_at(file: &File, bytes: &mut [u8], start: u64) -> io::Result<usize> {
    #[cfg(unix)]
    return std::os::unix::fs::FileExt::read_at(file, bytes, start);
    #[cfg(windows)]
    std::os::windows::fs::FileExt::seek_read(file, bytes, start)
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
