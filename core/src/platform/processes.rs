//! Programs, and this process.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::Mutex;
use std::time::Duration;

/// The signal that a closed terminal sends.
pub const HANG_UP: Option<i32> = if cfg!(unix) { Some(1) } else { None };

/// The first of these programs on `PATH`.
pub fn find_program(names: &[impl AsRef<OsStr>]) -> Option<PathBuf> {
    let in_folder = |folder: PathBuf| {
        names.iter().map(move |name| {
            let mut path = folder.join(name.as_ref()).into_os_string();
            path.push(std::env::consts::EXE_SUFFIX);
            PathBuf::from(path)
        })
    };
    std::env::split_paths(&std::env::var_os("PATH")?).flat_map(in_folder).find(|it| it.is_file())
}

/// `git` in a folder, such that it neither takes the index's lock nor fetches a missing object.
pub fn git(folder: &Path) -> Command {
    crate::debug!("git", "it is started in {}", folder.display());
    let mut command = Command::new("git");
    command.current_dir(folder).env("GIT_OPTIONAL_LOCKS", "0").env("GIT_NO_LAZY_FETCH", "1");
    command
}

/// Writes to stderr once the host has said all that it has to say.
pub fn print_at_exit(text: String) {
    static PENDING: Mutex<String> = Mutex::new(String::new());
    extern "C" fn print() {
        let _ =
            PENDING.try_lock().map(|mut text| io::stderr().write_all(std::mem::take(&mut *text).as_bytes()));
    }
    if let Ok(mut pending) = PENDING.try_lock() {
        pending.push_str(&text);
        at_exit(print);
    }
}

/// The C library runs the callback when this library is unloaded, if that comes first.
pub fn at_exit(callback: extern "C" fn()) {
    #[allow(unsafe_code)]
    unsafe extern "C" {
        safe fn atexit(callback: extern "C" fn()) -> std::ffi::c_int;
    }
    atexit(callback);
}

/// The processor time that this thread has had.
pub fn thread_time() -> Option<Duration> {
    #[cfg(unix)]
    #[allow(unsafe_code)]
    {
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: it fills a live local.
        let status = unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
        (status == 0).then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
    }
    #[cfg(not(unix))]
    None
}

pub fn parent_process_id() -> Option<u32> {
    #[cfg(unix)]
    return Some(std::os::unix::process::parent_id());
    #[cfg(not(unix))]
    None
}

/// A line for the system's shell, which [`end_with_children`] can end whole.
pub fn shell(line: &str) -> Command {
    let (program, flag) = if cfg!(windows) { ("cmd", "/C") } else { ("sh", "-c") };
    let mut command = Command::new(program);
    command.args([flag, line]);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command
}

pub fn end_with_children(child: &mut Child) {
    let id = child.id();
    let end =
        if cfg!(windows) { format!("taskkill /T /F /PID {id}") } else { format!("kill -s KILL -- -{id}") };
    let _ = shell(&end).output();
    let _ = child.kill().and_then(|()| child.wait());
}
