//! The way in for a hook written in its runtime's own language. `docs/adding-a-runtime.md` has the protocol.
//!
//! The shim describes the failure in JSON, with a number for each value. Core then asks it about
//! the values that the budget has room for, one at a time.

use serde::Deserialize;

use crate::record::{Exception, Failure, Frame, Record, Relation};
use crate::settings::Limits;
use crate::value::{Children, Reach, Reader, Value};
use crate::{Capture, Saved};

/// Equal for one container, however it is reached.
pub type Handle = u64;
type Named = Vec<(String, Handle)>;

#[derive(Deserialize)]
struct Draft {
    thrown: Thrown,
    /// The process will end without running what is left for its exit.
    #[serde(default)]
    aborts: bool,
    #[serde(flatten)]
    record: Record,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Thrown {
    kind: Option<Relation>,
    #[serde(rename = "type")]
    type_name: String,
    module: Option<String>,
    message: String,
    place: Option<String>,
    /// Shown as the message, when what was thrown is no error.
    value: Option<Handle>,
    fields: Named,
    /// Innermost first, as most runtimes give them.
    frames: Vec<DraftFrame>,
    frames_trimmed: usize,
    cause: Option<Box<Thrown>>,
    members: Vec<Thrown>,
    members_trimmed: usize,
}

#[derive(Deserialize)]
struct DraftFrame {
    variables: Option<Named>,
    /// Variables of the scopes around the function.
    #[serde(default)]
    outer: Named,
    #[serde(flatten)]
    frame: Frame,
}

#[derive(Deserialize)]
struct Reading {
    items: Option<Vec<Handle>>,
    entries: Option<Vec<(Handle, Handle)>>,
    fields: Option<Named>,
    #[serde(flatten)]
    value: Value,
}

struct Asker<F>(F);

impl<F: FnMut(Handle, Reach) -> Option<String>> Reader for Asker<F> {
    type Handle = Handle;

    fn read(&mut self, handle: &Handle, reach: Reach) -> (Value, Children<Handle>) {
        let Some(reading) =
            self.0(*handle, reach).and_then(|answer| serde_json::from_str::<Reading>(&answer).ok())
        else {
            return (Value::unavailable("", "unreadable"), Children::None);
        };
        let children = (reading.items.map(Children::Items))
            .or(reading.entries.map(Children::Entries))
            .or(reading.fields.map(Children::Fields));
        (reading.value, children.unwrap_or(Children::None))
    }

    fn same(&mut self, one: &Handle, other: &Handle) -> bool {
        one == other
    }
}

/// Stores a shim's draft and announces it. `ask` gives the JSON of one value.
pub fn save(
    mut capture: Capture,
    draft: &str,
    ask: impl FnMut(Handle, Reach) -> Option<String>,
) -> Option<Saved> {
    // The error's own text could quote a value.
    let refuse = |error: &serde_json::Error| {
        crate::debug!("core", "a draft is refused: {:?} error at column {}", error.classify(), error.column())
    };
    let Draft { thrown, aborts, mut record } = serde_json::from_str(draft).inspect_err(refuse).ok()?;
    if record.survived == Some(false) {
        capture = capture.ending_the_process();
    }
    let mut room = Limits::ALL_RELATED;
    record.failure = read(&mut capture, &mut Asker(ask), thrown, &record.language, &mut room);
    let survived = record.survived;
    let saved = capture.save(record).ok()?;
    if survived == Some(false) && !aborts {
        saved.announce_at_exit()
    } else {
        saved.announce()
    }
    Some(saved)
}

fn read(
    capture: &mut Capture,
    reader: &mut impl Reader<Handle = Handle>,
    thrown: Thrown,
    language: &str,
    room: &mut usize,
) -> Failure {
    let Thrown { type_name, module, mut message, place, frames_trimmed, members_trimmed, .. } = thrown;
    if let Some(handle) = thrown.value {
        let value = capture.walker.copy(reader, &handle);
        let shown = || crate::value::Notation::of(language).show(&value, Limits::MESSAGE_READ);
        message = value.as_text().map_or_else(shown, str::to_owned);
    }
    let exception = Exception { type_name, module, message, place, members_trimmed, ..Exception::default() };
    let mut failure = Failure { exception, frames_trimmed, ..Failure::default() };
    let stack = thrown.frames.into_iter().rev().map(|it| (it.frame, (it.variables, it.outer))).collect();
    let scopes = capture.read_stack(reader, &mut failure, stack, |_, (variables, _)| variables.clone());
    if let Some((frame, (_, outer))) =
        failure.frames.iter_mut().zip(scopes).rfind(|(it, _)| it.values.is_some())
    {
        capture.read_globals(reader, frame, outer);
    }
    let exception = &mut failure.exception;
    for (name, handle) in thrown.fields.into_iter().take(capture.limits.locals) {
        exception.values.insert(name, capture.walker.copy(reader, &handle));
    }
    for (position, member) in thrown.members.into_iter().enumerate() {
        if *room == 0 || position >= Limits::RELATED {
            exception.members_trimmed += 1;
            continue;
        }
        *room -= 1;
        let kind = member.kind.unwrap_or(Relation::Member);
        exception.members.push(read(capture, reader, member, language, room).related_as(kind));
    }
    match thrown.cause {
        Some(_) if *room == 0 => exception.chain_trimmed = 1,
        Some(cause) => {
            *room -= 1;
            let kind = cause.kind.unwrap_or(Relation::Cause);
            exception.push_cause(kind, read(capture, reader, *cause, language, room));
        }
        None => {}
    }
    failure
}
