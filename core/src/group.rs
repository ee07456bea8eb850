//! What makes two captures the same failure.

use std::collections::BTreeSet;

use crate::record::{Exception, Frame, Record, own_frames};
use crate::text::digest;

/// Built from what stays when lines move: types, functions and the text of lines. Messages are left out,
/// since they quote values.
///
/// The part before a dash says where it failed, and the part after it which of the project's code led there.
pub(crate) fn of(record: &Record) -> String {
    let project = record.process.project.as_deref().unwrap_or_default();
    let Exception { chain, members, .. } = &record.failure.exception;
    let mut identity = site(&record.failure.exception, &record.failure.frames, project);
    let mut path = callers(&record.failure.exception, &record.failure.frames, project);
    for related in chain.last().into_iter().chain(members.first()) {
        identity += &site(&related.exception, &related.frames, project);
        path += &callers(&related.exception, &related.frames, project);
    }
    if path.is_empty() {
        digest(identity, 12)
    } else {
        format!("{}-{}", digest(identity, 12), digest(path, 8))
    }
}

fn site(exception: &Exception, frames: &[Frame], project: &str) -> String {
    let mut site = format!("{}\n", exception.type_name);
    if let Some(frame) = own_frames(frames).next().or(frames.last()) {
        site += &format!("{}\n{:?}\n{}\n", file(frame, project), frame.function, line(frame));
    }
    // One call into a library can fail in many ways, but a runaway recursion ends anywhere.
    let raiser =
        frames.last().filter(|_| !is_overflow(exception)).and_then(|frame| frame.function.as_deref());
    site + raiser.or(exception.place.as_deref()).unwrap_or_default()
}

/// The project's lines that led to its innermost frame. Each counts once and in no order, so that the
/// depth of a recursion makes no difference.
fn callers(exception: &Exception, frames: &[Frame], project: &str) -> String {
    let mut own = own_frames(frames);
    let Some(innermost) = own.next().filter(|_| !is_overflow(exception)) else { return String::new() };
    let is_recursive = |frame: &Frame| {
        !name(frame).is_empty() && (&frame.file, &frame.function) == (&innermost.file, &innermost.function)
    };
    let calls = own.filter(|frame| !frame.is_incidental && !is_recursive(frame));
    let calls = BTreeSet::from_iter(
        calls.map(|frame| format!("{}\n{}\n{}\n", file(frame, project), name(frame), line(frame))),
    );
    calls.into_iter().collect()
}

/// Empty for a lambda or a file's own code, whose names are the runtime's and may hold a serial number.
fn name(frame: &Frame) -> &str {
    frame
        .function
        .as_deref()
        .filter(|name| !name.contains(['<', '{']) && !name.starts_with("lambda$"))
        .unwrap_or_default()
}

fn file<'a>(frame: &'a Frame, project: &str) -> &'a str {
    let file = frame.file.as_deref().unwrap_or_default();
    file.strip_prefix(project).unwrap_or(file)
}

fn line(frame: &Frame) -> String {
    match frame.failing_line() {
        Some(text) => text.split_whitespace().collect(),
        None => frame.line.unwrap_or(0).to_string(),
    }
}

fn is_overflow(exception: &Exception) -> bool {
    ["RecursionError", "StackOverflow"].iter().any(|name| exception.type_name.contains(name))
}
