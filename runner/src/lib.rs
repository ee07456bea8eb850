//! Runs a command unseen, and records the deaths that no hook can see.
//!
//! Two witnesses are heard: what the runtime printed ([`reports`]), and the process itself,
//! stopped at its fault (`debug`). How the process then ends decides whether either is a failure.

mod captures;
// Without ptrace, less is known of a death.
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
mod death;
#[cfg(target_os = "linux")]
mod debug;
mod error;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(not(target_os = "linux"))]
mod portable;
#[cfg(any(test, not(target_os = "linux")))]
mod relay;
pub mod reports;
#[cfg(target_os = "linux")]
mod snap;
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
mod verdicts;

use std::ffi::OsString;
use std::time::Duration;

use gb_core::{settings, store};
#[cfg(target_os = "linux")]
use linux as platform;
#[cfg(not(target_os = "linux"))]
use portable as platform;

pub use error::{Obstacle, SnapError};
pub use platform::{family, import_faults, snap};

/// The status of a command that `--timeout` has ended, as `timeout` gives it.
const TIMED_OUT: i32 = 124;

/// What the command gets beside this process's environment.
pub type Variables = Vec<(&'static str, OsString)>;

/// Takes a program's name and a `NAME=value` of its environment, and gives the entry that arms it, if that is another.
pub type Rearm<'a> = &'a dyn Fn(&str, &str) -> Option<String>;

/// Runs the command, and ends this process the way that it ended.
pub fn run(argv: &[OsString], mut variables: Variables, rearm: Rearm, timeout: Option<Duration>) -> ! {
    let run_id = settings::text("GB_SESSION_ID").filter(|id| id != "unknown").unwrap_or_else(new_uuid);
    let inherited = settings::text("TRACEPARENT");
    let (trace_id, parent_span) = match inherited.as_deref().and_then(gb_core::parse_traceparent) {
        Some((trace, span)) => (trace.to_owned(), span.to_owned()),
        None => {
            let (trace, span) = (store::random_hex(16), store::random_hex(8));
            variables.push(("TRACEPARENT", format!("00-{trace}-{span}-01").into()));
            (trace, span)
        }
    };
    variables.extend([
        ("GB_SESSION_ID", run_id.clone().into()),
        ("GB_PPID", std::process::id().to_string().into()),
    ]);
    // The command's processes share one log, whichever folder each starts in.
    variables.extend(gb_core::debug::file().map(|file| ("GB_DEBUG", file.into())));
    platform::run(argv, &variables, rearm, death::Recorder::new(run_id, trace_id, parent_span), timeout)
}

/// As `timeout` takes it: `90`, `1.5s`, `2m`, `1h`, `1d`. And `500ms`.
pub fn parse_duration(text: &str) -> Option<Duration> {
    let units = [("ms", 0.001), ("s", 1.0), ("m", 60.0), ("h", 3600.0), ("d", 86_400.0), ("", 1.0)];
    let (number, seconds) =
        units.iter().find_map(|(unit, seconds)| Some((text.strip_suffix(unit)?, seconds)))?;
    Duration::try_from_secs_f64(number.parse::<f64>().ok()? * seconds).ok()
}

fn new_uuid() -> String {
    let digits = store::random_hex(16);
    format!("{}-{}-4{}-a{}-{}", &digits[..8], &digits[8..12], &digits[13..16], &digits[17..20], &digits[20..])
}

/// Says why a command did not start, and returns the status that a shell gives for it.
fn explain_failure_to_start(command: &std::ffi::OsStr, error: &std::io::Error) -> i32 {
    use std::io::Write;
    let is_missing = error.kind() == std::io::ErrorKind::NotFound;
    let cause = match is_missing {
        true if std::path::Path::new(command).is_file() => "its interpreter was not found".to_owned(),
        true => "command not found".to_owned(),
        false => format!("cannot be executed: {error}"),
    };
    let _ = writeln!(
        std::io::stderr(),
        "gb-run: {}: {cause}",
        gb_core::text::printable(&command.to_string_lossy())
    );
    if is_missing { 127 } else { 126 }
}
