//! The runner where it cannot trace: it hears stderr through a pipe, and sees how the command ends.

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::{Command, Stdio, exit};
use std::time::Duration;

use crate::death::{Ending, Evidence, Recorder, Subject};
use crate::relay::relay;
use crate::reports::Listener;
use crate::{Rearm, Variables};

pub fn run(
    argv: &[OsString],
    variables: &Variables,
    _: Rearm,
    mut recorder: Recorder,
    timeout: Option<Duration>,
) -> ! {
    // By itself Windows finds only an `.exe`, and npm, Maven and Gradle are scripts.
    let script = cfg!(windows).then(|| which::which(&argv[0]).ok()).flatten();
    let started = Command::new(script.as_deref().unwrap_or(Path::new(&argv[0])))
        .args(&argv[1..])
        .envs(variables.iter().cloned())
        .stderr(Stdio::piped())
        .spawn();
    let mut child = started.unwrap_or_else(|error| exit(crate::explain_failure_to_start(&argv[0], &error)));
    if io::stdin().is_terminal() {
        // Ctrl-C reaches the command too, which may have more to say on the pipe.
        let _ = signal_hook::flag::register(signal_hook::consts::SIGINT, Default::default());
    }
    let mut listener = Listener::default();
    let status = relay(&mut child, timeout, |chunk| {
        let _ = io::stderr().write_all(chunk);
        listener.feed(chunk);
    });
    let Some(status) = status.unwrap_or_else(|_| exit(1)) else { exit(crate::TIMED_OUT) };
    #[cfg(unix)]
    let signal = std::os::unix::process::ExitStatusExt::signal(&status);
    #[cfg(not(unix))]
    let signal: Option<i32> = None;
    let ending = signal.map_or(Ending::of_status(status.code().unwrap_or(1)), Ending::Signalled);
    let subject = Subject {
        untraced_because: Some("gb-run traces programs only on Linux"),
        ..Subject::root(child.id(), argv)
    };
    recorder.judge(&subject, ending, Evidence::default(), &mut listener);
    recorder.own_up_to_a_miss(ending);
    exit(signal.map_or(status.code().unwrap_or(1), |signal| 128 + signal))
}

pub fn snap(_pid: u32) -> Result<gb_core::Saved, crate::SnapError> {
    Err(crate::SnapError::OtherSystem)
}

pub fn family(pid: u32) -> Vec<u32> {
    vec![pid]
}

/// The preloaded handler exists only on Linux.
pub fn import_faults(_home: &Path) {}
