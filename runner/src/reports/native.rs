//! What C and C++ programs print before they abort, and sanitizers' reports.

use super::{Report, frame};

const GLIBC_COMPLAINTS: &[&str] =
    &["free(): ", "malloc(): ", "realloc(): ", "double free or", "corrupted ", "munmap_chunk(): "];

pub fn is_abort(line: &str) -> bool {
    line.contains("terminate called ")
        || line.starts_with("libc++abi: terminating")
        || (line.contains("Assertion ") && line.ends_with(" failed."))
        || line.ends_with("***: terminated")
        || GLIBC_COMPLAINTS.iter().any(|complaint| line.starts_with(complaint))
}

pub fn abort(text: &str) -> Option<Report> {
    let (line, rest) = text.split_once('\n')?;
    if line.contains("terminat") && !line.ends_with("***: terminated") {
        let thrown = line.split_once("instance of '").map(|(_, name)| name.trim_end_matches('\''));
        let what = rest.lines().next().and_then(|next| next.strip_prefix("  what():"));
        return Some(Report::new(
            "cpp",
            thrown.unwrap_or("terminate"),
            what.unwrap_or(if thrown.is_some() { "" } else { line }),
            Vec::new(),
        ));
    }
    // program: file:line: function: Assertion `condition' failed.
    let Some((whereabouts, condition)) = line.split_once(": Assertion ") else {
        return Some(Report::new("c", "SIGABRT", line, Vec::new()));
    };
    let parts: Vec<&str> = whereabouts.split(": ").collect();
    let place = parts
        .iter()
        .position(|part| part.rsplit_once(':').is_some_and(|(_, line)| line.parse::<u32>().is_ok()));
    let frames = place.map(|at| frame(parts.get(at + 1).copied(), parts[at])).into_iter().collect();
    let condition = condition.trim_end_matches(" failed.").trim_matches(['`', '\'']);
    Some(Report::new("c", "assertion failed", condition, frames))
}

pub fn sanitizer(text: &str) -> Option<Report> {
    let (line, rest) = text.split_once('\n')?;
    let stack = rest
        .lines()
        .map(str::trim)
        .skip_while(|it| !it.starts_with("#0 "))
        .take_while(|it| it.starts_with('#'));
    let mut frames: Vec<_> = stack
        .map(|line| {
            let described = line.split_once(" in ").or(line.split_once(' ')).map_or("", |(_, rest)| rest);
            let described = described.split(" (BuildId").next().unwrap_or(described);
            // ThreadSanitizer adds the binary after the line.
            let located = described
                .rsplit_once(" (")
                .filter(|(_, binary)| binary.contains("+0x"))
                .map_or(described, |it| it.0);
            let (function, place) = located
                .split_once(" /")
                .map(|(name, _)| (name, &located[name.len() + 1..]))
                .or(located.rsplit_once(' '))
                .unwrap_or((located, ""));
            frame(Some(function), place)
        })
        .collect();
    if let Some((place, message)) = line.split_once(": runtime error: ") {
        frames.extend(frames.is_empty().then(|| frame(None, place)));
        return Some(Report::new("c", "UndefinedBehaviorSanitizer", message, frames));
    }
    let (name, message) = line.split_once("Sanitizer: ")?;
    let name = format!("{}Sanitizer", name.rsplit(' ').next()?);
    let message =
        [" at pc ", " (pc ", " (pid="].iter().fold(message, |it, end| it.split(end).next().unwrap_or(it));
    (!frames.is_empty()).then(|| Report::new("c", &name, message, frames))
}
