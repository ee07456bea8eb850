//! Arms a runtime again when a launcher, such as `env` or an npm script, has written over its variable.

use std::fs;
use std::os::unix::fs::MetadataExt;

use gb_core::debug;
use libc::pid_t;

use super::ptrace;
use crate::Rearm;

/// For a process that is stopped with its program just loaded.
pub fn rearm(pid: pid_t, program: &str, rearm: Rearm) -> Option<()> {
    let environment = fs::read(format!("/proc/{pid}/environ")).ok()?;
    let entries = || environment.split(|byte| *byte == 0);
    let armed = |(position, entry)| Some((position, rearm(program, str::from_utf8(entry).ok()?)?));
    let (position, entry) = entries().enumerate().find_map(armed)?;
    let name = entry.split('=').next()?;
    // An environment that was made from nothing is meant to hold nothing else.
    if !entries().any(|entry| entry.starts_with(b"GB_SESSION_ID=")) || !sees_our_files(pid) {
        debug!("runner", "process {pid} is not armed: it has its own environment, user or files");
        return None;
    }
    debug!("runner", "{name} was written over for process {pid}, and gets the hook back");
    ptrace::replace_variable(pid, position, &entry)
}

/// Most runtimes refuse to start if they cannot read a preload.
fn sees_our_files(pid: pid_t) -> bool {
    let view = |process: &str| {
        let [root, mounts] =
            ["root", "ns/mnt"].map(|link| fs::read_link(format!("/proc/{process}/{link}")).ok());
        Some((root?, mounts?, fs::metadata(format!("/proc/{process}/")).ok()?.uid()))
    };
    view(&pid.to_string()).is_some_and(|theirs| Some(theirs) == view("self"))
}
