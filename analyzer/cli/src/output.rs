//! From a report to stdout, and from a notice to stderr.

use gb_core::debug;
use gb_core::redact::{Names, Redactor};
use std::io::{self, Write};

use anstream::{AutoStream, ColorChoice};
use gb_query::renames;

use crate::failure::Failure;
use crate::operation::{Format, Report};
use crate::text::Text;

pub fn render<R: Report>(report: &R, format: Format, colour: bool) -> Result<String, Failure> {
    let json = match format {
        Format::Text => {
            let mut text = Text::new(colour);
            report.text(&mut text);
            return Ok(text.finish());
        }
        Format::Other(name) => return report.render(name),
        Format::LegacyJson if !R::RENAMES.is_empty() => serde_json::to_value(report).and_then(|mut value| {
            renames::apply(R::RENAMES, &mut value);
            report.to_legacy(&mut value);
            serde_json::to_string_pretty(&value)
        }),
        Format::Json | Format::LegacyJson => serde_json::to_string_pretty(report),
    };
    json.map(|json| json + "\n")
        .map_err(|error| Failure::new(format!("cannot write the report as JSON: {error}")))
}

pub fn print(output: &str, colour: bool) -> Result<(), Failure> {
    match write(output, colour) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::new(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

pub fn write(output: &str, colour: bool) -> io::Result<()> {
    let choice = if colour { ColorChoice::Always } else { ColorChoice::AlwaysAnsi };
    let mut stdout = AutoStream::new(io::stdout().lock(), choice);
    stdout.write_all(output.as_bytes()).and_then(|()| stdout.flush())
}

/// Says something on stderr. With stderr closed there is nobody left to tell.
pub fn notify(message: &str) {
    log_notice(message);
    let mut text = Text::new(false);
    for (index, line) in message.lines().enumerate() {
        text.push(if index == 0 { "gb: " } else { "    " }).line(line);
    }
    let _ = io::stderr().write_all(text.finish().as_bytes());
}

fn log_notice(message: &str) {
    if debug::is_on() && !message.is_empty() {
        let mut message = message.to_owned();
        Redactor::new(Names::from_environment()).redact_text(&mut message);
        debug!("gb", "it says: {message}");
    }
}
