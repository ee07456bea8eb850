//! The runner where it cannot trace: it hears stderr through a pipe, and sees how the command ends.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio, exit};
use std::time::{Duration, Instant};

use crate::death::{Ending, Evidence, Recorder, Subject};
use crate::reports::Listener;
use crate::{Rearm, Variables};

pub fn run(
    argv: &[OsString],
    variables: &Variables,
    _: Rearm,
    mut recorder: Recorder,
    timeout: Option<Duration>,
) -> ! {
    let started = Command::new(&argv[0])
        .args(&argv[1..])
        .envs(variables.iter().cloned())
        .stderr(Stdio::piped())
        .spawn();
    let mut child = started.unwrap_or_else(|error| exit(crate::explain_failure_to_start(&argv[0], &error)));
    let (mut stderr, began) = (child.stderr.take(), Instant::now());
    let relay = std::thread::spawn(move || {
        let (mut listener, mut buffer) = (Listener::default(), vec![0; 1 << 16]);
        while let Some(Ok(count @ 1..)) = stderr.as_mut().map(|stderr| stderr.read(&mut buffer)) {
            let _ = io::stderr().write_all(&buffer[..count]);
            listener.feed(&buffer[..count]);
        }
        listener
    });
    while let Some((allowed, Ok(None))) = timeout.map(|allowed| (allowed, child.try_wait())) {
        if began.elapsed() > allowed {
            let _ = child.kill();
            exit(crate::TIMED_OUT);
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    let (Ok(mut listener), Ok(status)) = (relay.join(), child.wait()) else { exit(1) };
    #[cfg(unix)]
    let signal = std::os::unix::process::ExitStatusExt::signal(&status);
    #[cfg(not(unix))]
    let signal: Option<i32> = None;
    let ending = signal.map_or(Ending::Exited(status.code().unwrap_or(1)), Ending::Signalled);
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
