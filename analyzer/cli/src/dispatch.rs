//! From the command line to an operation, and from its report to stdout.

use std::io::{self, Write};

use anstream::{AutoStream, ColorChoice};
use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgAction, ArgMatches, Command};

use crate::failure::Failure;
use crate::operation::{Format, Operation, Report, Tool};
use crate::text::Text;
use crate::{legacy, mcp};

/// One row of the table of operations.
pub struct Entry {
    pub name: &'static str,
    pub command: fn() -> Command,
    pub tool: Option<Tool>,
    pub schema: fn() -> schemars::Schema,
    execute: fn(&ArgMatches) -> Result<u8, Failure>,
}

impl Entry {
    pub const fn of<O: Operation>() -> Self {
        Self {
            name: O::NAME,
            command: command::<O>,
            tool: O::TOOL,
            schema: crate::ops::reference::schema_of::<O::Report>,
            execute: execute::<O>,
        }
    }
}

/// A word that holds other commands: `memory` holds the operation named `memory recall`.
pub struct Group {
    pub name: &'static str,
    pub about: &'static str,
    /// The operation that runs when the word stands alone.
    pub usual: &'static str,
}

/// The whole command line, which help, completions and man pages come from too.
pub fn command_line(table: &[Entry], groups: &[Group]) -> Command {
    Command::new("galaxy-brain")
        .bin_name("gb")
        .version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .subcommands(commands_below("", table, groups))
        .subcommand(Command::new("run").about(crate::launch::ABOUT))
        .subcommand(Command::new("mcp").about(mcp::ABOUT))
        .args_conflicts_with_subcommands(true)
        .arg(
            Arg::new("tools-json")
                .long("tools-json")
                .action(ArgAction::SetTrue)
                .help("Print the name, description and schema of each MCP tool"),
        )
}

fn commands_below(parent: &str, table: &[Entry], groups: &[Group]) -> Vec<Command> {
    let own_word = |name: &'static str| {
        let (above, word) = name.rsplit_once(' ').unwrap_or(("", name));
        (above == parent).then_some(word)
    };
    let single =
        table.iter().filter_map(|entry| own_word(entry.name).map(|word| (entry.command)().name(word)));
    let grouped = groups.iter().filter_map(|group| {
        let word = own_word(group.name)?;
        let usual = table.iter().find(|entry| entry.name == group.usual)?;
        let command = (usual.command)().name(word).about(group.about).args_conflicts_with_subcommands(true);
        Some(command.subcommands(commands_below(group.name, table, groups)))
    });
    single.chain(grouped).collect()
}

fn called<'a>(
    table: &'a [Entry],
    groups: &[Group],
    mut matches: &'a ArgMatches,
) -> Option<(&'a Entry, &'a ArgMatches)> {
    let mut words = Vec::new();
    while let Some((word, below)) = matches.subcommand() {
        words.push(word);
        matches = below;
    }
    let name = words.join(" ");
    let name = groups.iter().find(|group| group.name == name).map_or(name.as_str(), |group| group.usual);
    Some((table.iter().find(|entry| entry.name == name)?, matches))
}

pub fn run(table: &[Entry], groups: &[Group]) -> u8 {
    let mut gb = command_line(table, groups);
    let matches = gb.get_matches_mut();
    let call = called(table, groups, &matches);
    crate::debug::begin(call.map(|(entry, _)| entry.name).or(matches.subcommand_name()).unwrap_or_default());
    let outcome = match call {
        Some((entry, arguments)) => (entry.execute)(arguments),
        None if matches.subcommand_name() == Some("mcp") => {
            crate::history::attend("mcp");
            mcp::serve(table).map(|()| 0)
        }
        None if matches.get_flag("tools-json") => print(&mcp::schemas(table), false).map(|()| 0),
        None => print(&gb.render_help().to_string(), false).map(|()| 0),
    };
    let exit_code = outcome.unwrap_or_else(|failure| {
        notify(&failure.message);
        failure.exit_code
    });
    gb_core::debug!("gb", "it exits with {exit_code}");
    exit_code
}

fn command<O: Operation>() -> Command {
    let formats = ["text", "json"].into_iter().chain(O::FORMATS.iter().copied());
    O::augment_args(Command::new(O::NAME)).args_override_self(true).next_help_heading("Output").args([
        Arg::new("format")
            .long("format")
            .value_name("FORMAT")
            .value_parser(PossibleValuesParser::new(formats))
            .help("How to print the report"),
        Arg::new("json")
            .long("json")
            .action(ArgAction::SetTrue)
            .conflicts_with("format")
            .help("JSON with the key names of galaxy-brain 0.7"),
        Arg::new("color")
            .long("color")
            .value_name("WHEN")
            .value_parser(["auto", "always", "never"])
            .help("When to use colour [default: on a terminal]"),
    ])
}

fn execute<O: Operation>(arguments: &ArgMatches) -> Result<u8, Failure> {
    let operation = O::from_arg_matches(arguments).map_err(Failure::usage)?;
    crate::history::attend(operation.usage_name());
    let format = if operation.text_only() {
        Format::Text
    } else {
        format_asked(arguments, O::FORMATS, O::USUAL_FORMAT)
    };
    let colour = format == Format::Text && wants_colour(arguments);
    operation.stream(&mut |report| {
        let line =
            serde_json::to_string(report).map(|json| json + "\n").ok().filter(|_| format != Format::Text);
        write(&line.map_or_else(|| render(report, format, colour), Ok)?, colour)
            .map_err(|_| Failure { message: String::new(), exit_code: 0 })
    })?;
    let report = operation.run()?;
    print(&render(&report, format, colour)?, colour)?;
    if format != Format::Text {
        report.asides().iter().for_each(|aside| notify(aside));
    }
    report.notices().iter().for_each(|notice| notify(notice));
    let exit_code = report.exit_code(format);
    // The process is about to end, and freeing a large graph piece by piece takes time.
    std::mem::forget(report);
    Ok(exit_code)
}

fn format_asked(arguments: &ArgMatches, others: &[&'static str], usual: Format) -> Format {
    match arguments.get_one::<String>("format").map(String::as_str) {
        None if arguments.get_flag("json") => Format::LegacyJson,
        None => usual,
        Some("json") => Format::Json,
        asked => {
            others.iter().find(|name| Some(**name) == asked).map_or(Format::Text, |name| Format::Other(name))
        }
    }
}

fn wants_colour(arguments: &ArgMatches) -> bool {
    match arguments.get_one::<String>("color").map(String::as_str) {
        Some("always") => true,
        Some("never") => false,
        _ => AutoStream::choice(&io::stdout()) != ColorChoice::Never,
    }
}

fn render<R: Report>(report: &R, format: Format, colour: bool) -> Result<String, Failure> {
    let json = match format {
        Format::Text => {
            let mut text = Text::new(colour);
            report.text(&mut text);
            return Ok(text.finish());
        }
        Format::Other(name) => return report.render(name),
        Format::LegacyJson if !R::RENAMES.is_empty() => serde_json::to_value(report).and_then(|mut value| {
            legacy::apply(R::RENAMES, &mut value);
            report.to_legacy(&mut value);
            serde_json::to_string_pretty(&value)
        }),
        Format::Json | Format::LegacyJson => serde_json::to_string_pretty(report),
    };
    json.map(|json| json + "\n")
        .map_err(|error| Failure::new(format!("cannot write the report as JSON: {error}")))
}

fn print(output: &str, colour: bool) -> Result<(), Failure> {
    match write(output, colour) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::new(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

fn write(output: &str, colour: bool) -> io::Result<()> {
    let choice = if colour { ColorChoice::Always } else { ColorChoice::AlwaysAnsi };
    let mut stdout = AutoStream::new(io::stdout().lock(), choice);
    stdout.write_all(output.as_bytes()).and_then(|()| stdout.flush())
}

/// Says something on stderr. With stderr closed there is nobody left to tell.
pub fn notify(message: &str) {
    crate::debug::log_notice(message);
    let mut text = Text::new(false);
    for (index, line) in message.lines().enumerate() {
        text.push(if index == 0 { "gb: " } else { "    " }).line(line);
    }
    let _ = io::stderr().write_all(text.finish().as_bytes());
}
