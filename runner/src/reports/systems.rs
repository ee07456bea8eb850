//! The panics of Go and Rust.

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
    let mut frames = Vec::new();
    let mut function = None;
    for line in rest
        .split_once("stack backtrace:\n")
        .map_or("", |(_, stack)| stack)
        .lines()
        .map_while(|it| it.strip_prefix(' '))
    {
        match line.trim().strip_prefix("at ") {
            Some(place) => frames.push(frame(function.take(), place)),
            None => {
                function = line.split_once(": ").map(|(_, name)| name.rsplit(" - ").next().unwrap_or(name))
            }
        }
    }
    if frames.iter().all(|frame| frame.is_library) {
        frames = vec![frame(None, place.trim_end_matches(':'))];
    }
    let thread = thread.rsplit_once('\'').map(|(name, _)| name.to_owned());
    Some(Report { thread, ..Report::new("rust", "panic", message, frames) })
}
