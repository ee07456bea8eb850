//! The part of a card that shows the threads of a snapshot.

use gb_core::record::{Record, own_frame};
use gb_core::threads::Thread;

use super::stack::Stack;
use crate::text::{BAD, BOLD, DIM, PLAIN, Text};

const STACKS_SHOWN: usize = 6;
const LINES_SHOWN: usize = 12;

/// Those in the project's code with their frames, and the rest in a line each.
pub fn write(record: &Record, stack: &Stack, full: bool, out: &mut Text) {
    let shown = if full { usize::MAX } else { STACKS_SHOWN + LINES_SHOWN };
    let mut follows_a_stack = true;
    for (position, thread) in record.threads.iter().enumerate().take(shown) {
        let is_telling = position == 0
            || thread.is_deadlocked
            || (position < STACKS_SHOWN && own_frame(&thread.frames).is_some());
        let has_a_stack = (full || is_telling) && !thread.frames.is_empty();
        if std::mem::replace(&mut follows_a_stack, has_a_stack) || has_a_stack {
            out.end();
        }
        heading(thread, out);
        if has_a_stack {
            stack.frames(out, &thread.frames, thread.frames_trimmed);
            continue;
        }
        let named = || thread.frames.iter().rfind(|frame| frame.function.is_some());
        if let Some(frame) = own_frame(&thread.frames).or_else(named) {
            out.styled(DIM, format!(" · {}", stack.whereabouts(frame)));
        }
        out.end();
    }
    let hidden = record.threads.iter().skip(shown).map(|thread| thread.count).sum();
    stack.omitted(out, hidden, tr!("more threads (--full)"));
    stack.omitted(out, record.threads_trimmed, tr!("more threads were not kept"));
}

fn heading(thread: &Thread, out: &mut Text) {
    out.styled(BOLD, &thread.name);
    if thread.count > 1 {
        out.push(tr!(" and {number} alike", number = thread.count - 1));
    }
    let state = match &thread.waits_on {
        Some(what) => format!("{} {what}", tr!("waiting on")),
        None => tr!("running").to_owned(),
    };
    out.push(": ").styled(if thread.is_deadlocked { BAD } else { PLAIN }, state);
    if let Some(holder) = &thread.held_by {
        let is_joined = thread.waits_on.as_ref().is_some_and(|what| what.starts_with("the end of"));
        out.push(if is_joined { ", " } else { tr!(", held by ") }).styled(BOLD, holder);
    }
}
