//! What Go and Rust print of a failure.

use gb_core::record::{Failure, Frame};

use super::{Report, frame};

pub fn go(text: &str) -> Option<Report> {
    let text = &text[text.find("fatal error: ").filter(|_| text.starts_with("runtime: ")).unwrap_or(0)..];
    let (kind, rest) = text.split_once(": ")?;
    let message = rest.split("\n\n").next()?;
    let (header, stack) = rest
        .split("\ngoroutine ")
        .skip(1)
        .filter_map(|it| it.split_once("]:\n"))
        .find(|it| !it.0.starts_with("0 "))?;
    let mut frames = Vec::new();
    let mut function = None;
    for line in stack.lines().take_while(|line| !line.is_empty() && !line.starts_with("created by ")) {
        match line.strip_prefix('\t') {
            Some(place) => {
                frames.push(frame(function.take(), place.split(" +0x").next()?.split(" fp=").next()?))
            }
            None => function = line.rsplit_once('(').map(|(name, _)| name),
        }
    }
    let thread = Some(format!("goroutine {}", header.split(' ').next()?));
    (!frames.is_empty()).then(|| Report { thread, ..Report::new("go", kind, message, frames) })
}

pub fn rust(text: &str) -> Option<Report> {
    let (header, rest) = text.split_once('\n')?;
    let (thread, place) = header.strip_prefix("thread '")?.split_once(" panicked at ")?;
    // Until 1.73 the message stood in the first line, quoted.
    let (message, place) = match place.strip_prefix('\'').and_then(|old| old.rsplit_once("', ")) {
        Some((message, place)) => (message, place),
        None => (
            ["\nnote: ", "\nstack backtrace:", "\n\n"]
                .iter()
                .fold(rest, |it, end| it.split(end).next().unwrap_or(it)),
            place,
        ),
    };
    let mut frames = backtrace(rest.split_once("stack backtrace:\n").map_or("", |(_, stack)| stack));
    if frames.iter().all(|frame| frame.is_library) {
        frames = vec![frame(None, place.trim_end_matches(':'))];
    }
    let thread = thread.rsplit_once('\'').map(|(name, _)| name.to_owned());
    Some(Report { thread, ..Report::new("rust", "panic", message, frames) })
}

fn backtrace(stack: &str) -> Vec<Frame> {
    let mut frames = Vec::new();
    let mut function = None;
    for line in stack.lines().map_while(|it| it.strip_prefix(' ')) {
        match line.trim().strip_prefix("at ") {
            Some(place) => frames.push(frame(function.take(), place)),
            None => {
                function = line.split_once(": ").map(|(_, name)| name.rsplit(" - ").next().unwrap_or(name))
            }
        }
    }
    frames
}

/// What Rust prints when `main` returns an `Err`.
pub fn returned_error(text: &str) -> Option<Failure> {
    let said = text.strip_prefix("Error: ")?;
    let (message, stack) = said.split_once("\n\nStack backtrace:\n").unwrap_or((said, ""));
    Some(Report::new("rust", "Error", message, backtrace(stack).into_iter().rev().collect()).failure)
}

/// The name and the output of each test that the summary of Rust's test harness lists as failed.
pub fn failed_rust_tests(summary: &str) -> impl Iterator<Item = (&str, &str)> {
    let (outputs, names) = summary.rsplit_once("\nfailures:\n").unwrap_or_default();
    names.lines().map_while(|line| line.strip_prefix("    ")).map(move |name| {
        let output = outputs.split_once(&format!("---- {name} stdout ----\n")).map_or("", |(_, rest)| rest);
        (name, output.split("\n---- ").next().unwrap_or_default())
    })
}

/// The message of Go's own logger, in the last line on stderr. Any other line may not be the logger's.
pub fn logged_words(line: &str) -> String {
    let is_stamp =
        |word: &str, mark| word.len() >= 8 && word.split([mark, '.']).all(|it| it.parse::<u32>().is_ok());
    match line.splitn(3, ' ').collect::<Vec<_>>()[..] {
        [day, time, words] if is_stamp(day, '/') && is_stamp(time, ':') => words.to_owned(),
        [""] => String::new(),
        _ => format!("after this line on stderr: {line}"),
    }
}
