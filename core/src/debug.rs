//! The log that `GB_DEBUG=FILE` asks for: what a hook or a command did, and why it left something alone.
//!
//! A line names types, places and reasons. It never holds a value or a message of the program's.

use std::fmt::Arguments;
use std::io::{self, Write};
use std::panic::PanicHookInfo;
use std::path::PathBuf;
use std::sync::OnceLock;

use crate::{platform, settings, store, text};

/// Logs a line if `GB_DEBUG` is set: `debug!("node", "the inspector is off: {reason}")`.
#[macro_export]
macro_rules! debug {
    ($part:expr, $($line:tt)+) => {
        if $crate::debug::is_on() {
            $crate::debug::write($part, format_args!($($line)+));
        }
    };
}

enum Destination {
    Stderr,
    File(PathBuf),
}

/// Read once, so that a program that changes its folder or its environment keeps one log.
fn destination() -> Option<&'static Destination> {
    static CHOSEN: OnceLock<Option<Destination>> = OnceLock::new();
    let choose = || match settings::text("GB_DEBUG")?.to_lowercase().as_str() {
        _ if !settings::switch("GB_DEBUG") => None,
        "1" | "true" | "yes" | "on" | "/dev/stderr" => Some(Destination::Stderr),
        _ => crate::folders::chosen("GB_DEBUG", "").map(Destination::File),
    };
    CHOSEN.get_or_init(choose).as_ref()
}

pub fn is_on() -> bool {
    destination().is_some()
}

/// The log's absolute path, for a child that may start in another folder.
pub fn file() -> Option<&'static PathBuf> {
    match destination()? {
        Destination::File(path) => Some(path),
        Destination::Stderr => None,
    }
}

/// Writes a line, or tells why the log cannot be written.
pub fn try_write(part: &str, line: Arguments) -> io::Result<()> {
    let line =
        format!("{} {} {part}: {}\n", store::now(), std::process::id(), text::printable(&line.to_string()));
    match destination() {
        None => Ok(()),
        Some(Destination::Stderr) => io::stderr().write_all(line.as_bytes()),
        // Opened for each line: the host could close a descriptor that we kept, and reuse its number.
        Some(Destination::File(path)) => {
            let mut file = platform::open_private(std::fs::File::options().append(true).create(true), path)?;
            store::refuse_past_limit(file.metadata()?.len() + line.len() as u64)?;
            file.write_all(line.as_bytes())
        }
    }
}

/// A hook has nobody to tell that its log cannot be written.
pub fn write(part: &str, line: Arguments) {
    let _ = try_write(part, line);
}

pub fn log_panic(panic: &PanicHookInfo) {
    // A message such as that of a bad slice goes on to quote the text, which may be a secret.
    let reason = panic.payload_as_str().and_then(|it| it.split(['`', '"', '\'']).next()).unwrap_or_default();
    let place = panic.location().map(ToString::to_string).unwrap_or_default();
    debug!("core", "a panic at {place}: {reason}");
}
