//! Arms a process tree and runs it.

use std::ffi::OsString;
use std::io::{self, Write};
use std::time::Duration;

use gb_arming::variable;
use gb_core::debug;

pub const ABOUT: &str = "Run a command with every runtime below it armed, and record how it dies";
const OPTIONS: &str =
    "Options:\n      --timeout DURATION  Record the command where it stands, and end it: 90, 60s, 5m\n";

pub fn run(mut words: Vec<OsString>) -> ! {
    let usage =
        format!("{ABOUT}\n\nUsage: gb-run [--timeout DURATION] [--] COMMAND [ARGUMENT]...\n\n{OPTIONS}");
    let timeout = take_timeout(&mut words)
        .unwrap_or_else(|cause| leave(io::stderr(), &format!("gb-run: {cause}\n"), 2));
    match words.first().and_then(|word| word.to_str()) {
        Some("--") => drop(words.remove(0)),
        Some("-h" | "--help") => leave(io::stdout(), &usage, 0),
        Some("-V" | "--version") => {
            leave(io::stdout(), concat!("galaxy-brain ", env!("CARGO_PKG_VERSION"), "\n"), 0)
        }
        _ => {}
    }
    if words.is_empty() {
        leave(io::stderr(), &usage, 2);
    }
    // With nowhere to unpack the hooks, the runner still records what it sees itself.
    let unpacked = (!gb_core::settings::switch("GB_DISABLE")).then(gb_arming::unpack::unpack);
    let hooks =
        unpacked.and_then(|it| it.inspect_err(|error| debug!("runner", "no runtime is armed: {error}")).ok());
    let variables = hooks.as_deref().map(variable::for_process_tree).unwrap_or_default();
    gb_runner::run(
        &words,
        variables,
        &|program, entry| variable::rearmed(hooks.as_deref()?, program, entry),
        timeout,
    )
}

fn take_timeout(words: &mut Vec<OsString>) -> Result<Option<Duration>, String> {
    let Some(rest) = words.first().and_then(|word| word.to_str()?.strip_prefix("--timeout")) else {
        return Ok(None);
    };
    let (given, count) = match rest.strip_prefix('=') {
        Some(given) => (given.into(), 1),
        None if rest.is_empty() => (words.get(1).map(|word| word.to_string_lossy()).unwrap_or_default(), 2),
        None => return Ok(None),
    };
    let timeout = gb_runner::parse_duration(&given).filter(|it| !it.is_zero()).ok_or_else(|| {
        format!(
            "--timeout takes a duration such as 90, 60s or 5m, and not `{}`",
            gb_core::text::printable(&given)
        )
    })?;
    words.drain(..count);
    Ok(Some(timeout))
}

fn leave(mut stream: impl Write, text: &str, status: i32) -> ! {
    let _ = stream.write_all(text.as_bytes());
    std::process::exit(status)
}
