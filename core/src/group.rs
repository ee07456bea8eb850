//! What makes two captures the same failure.

use crate::record::{Exception, Frame, Record, own_frame};
use crate::text::digest;

/// Built from what stays when lines move: types, functions and the text of the failing line.
/// Messages are left out, since they quote values.
pub(crate) fn of(record: &Record) -> String {
    let project = record.process.project.as_deref().unwrap_or_default();
    let Exception { chain, members, .. } = &record.failure.exception;
    let mut identity = site(&record.failure.exception, &record.failure.frames, project);
    for related in chain.last().into_iter().chain(members.first()) {
        identity += &site(&related.exception, &related.frames, project);
    }
    digest(identity, 12)
}

fn site(exception: &Exception, frames: &[Frame], project: &str) -> String {
    let mut site = format!("{}\n", exception.type_name);
    if let Some(frame) = own_frame(frames).or(frames.last()) {
        let file = frame.file.as_deref().unwrap_or_default();
        let line: String = match frame.failing_line() {
            Some(text) => text.split_whitespace().collect(),
            None => frame.line.unwrap_or(0).to_string(),
        };
        site += &format!("{}\n{:?}\n{line}\n", file.strip_prefix(project).unwrap_or(file), frame.function);
    }
    // One call into a library can fail in many ways, but a runaway recursion ends anywhere.
    let is_overflow =
        ["RecursionError", "StackOverflow"].iter().any(|name| exception.type_name.contains(name));
    let raiser = frames.last().filter(|_| !is_overflow).and_then(|frame| frame.function.as_deref());
    site + raiser.or(exception.place.as_deref()).unwrap_or_default()
}
