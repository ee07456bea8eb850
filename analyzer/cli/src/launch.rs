//! Arms a process tree and runs it.

use std::ffi::OsString;
use std::io::{self, Write};

use gb_arming::variable;
use gb_core::debug;

pub const ABOUT: &str = "Run a command with every runtime below it armed, and record how it dies";

pub fn run(mut words: Vec<OsString>) -> ! {
    let usage = format!("{ABOUT}\n\nUsage: gb-run [--] COMMAND [ARGUMENT]...\n");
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
    gb_runner::run(&words, variables, &|program, entry| variable::rearmed(hooks.as_deref()?, program, entry))
}

fn leave(mut stream: impl Write, text: &str, status: i32) -> ! {
    let _ = stream.write_all(text.as_bytes());
    std::process::exit(status)
}
