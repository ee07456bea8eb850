//! The text of a stack, for records whose runtime gave none. It is made from redacted parts.

use crate::record::{Exception, Frame, Record, Relation};

pub(crate) fn of(record: &Record) -> String {
    let mut text = String::new();
    let write = if record.language == "python" { innermost_last } else { innermost_first };
    write(&mut text, &record.failure.exception, &record.failure.frames);
    text
}

fn innermost_last(text: &mut String, exception: &Exception, frames: &[Frame]) {
    for earlier in exception.chain.iter().rev() {
        innermost_last(text, &earlier.exception, &earlier.frames);
        text.push_str(if earlier.kind == Relation::Cause {
            "\nThat caused:\n\n"
        } else {
            "\nWhile handling that:\n\n"
        });
    }
    if !frames.is_empty() {
        text.push_str("Traceback (most recent call last):\n");
    }
    for frame in frames {
        let (file, function) =
            (frame.file.as_deref().unwrap_or("?"), frame.function.as_deref().unwrap_or("?"));
        text.push_str(&format!("  File \"{file}\", line {}, in {function}\n", frame.line.unwrap_or(0)));
        text.extend(frame.failing_line().map(|line| format!("    {}\n", line.trim())));
    }
    headline(text, exception);
    for member in &exception.members {
        text.push_str("\nIt holds:\n\n");
        innermost_last(text, &member.exception, &member.frames);
    }
}

fn innermost_first(text: &mut String, exception: &Exception, frames: &[Frame]) {
    headline(text, exception);
    for frame in frames.iter().rev() {
        let place = frame.place().map(|place| format!(" ({place})")).unwrap_or_default();
        text.push_str(&format!("    at {}{place}\n", frame.function.as_deref().unwrap_or("?")));
    }
    for related in exception.related() {
        text.push_str(if related.kind == Relation::Cause { "Caused by: " } else { "With: " });
        innermost_first(text, &related.exception, &related.frames);
    }
}

fn headline(text: &mut String, exception: &Exception) {
    let separator = if exception.message.is_empty() { "" } else { ": " };
    text.push_str(&format!("{}{separator}{}\n", exception.type_name, exception.message));
}
