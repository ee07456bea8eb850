//! An exception with its causes and members, each with its own frames and locals.

use gb_core::Capture;
use gb_core::record::{Exception, Failure, Frame, Relation};
use gb_core::settings::Limits;
use gb_core::value::{Reader, Value};
use pyo3::prelude::*;

use crate::marks::Sensitive;
use crate::message::Messages;
use crate::stack::{self, Libraries};
use crate::values::Values;
use crate::{Object, literal, raw};

/// A chain is followed this far in search of its root.
const LONGEST_CHAIN: usize = 1000;

/// Anything but a request to stop.
pub fn is_failure<'py>(values: &mut Values<'py>, error: &Object<'py>) -> bool {
    let Some(lineage) = values.classes.of(error) else { return false };
    let is_a = |name| lineage.iter().any(|class| class.is_native && class.is("builtins", name));
    is_a("BaseException") && !is_a("SystemExit") && !is_a("KeyboardInterrupt")
}

pub fn came_from_a_pool<'py>(values: &mut Values<'py>, error: &Object<'py>) -> bool {
    let lineage = cause(values, error).and_then(|(_, cause)| values.classes.of(&cause));
    lineage.is_some_and(|it| {
        it[0].is("multiprocessing.pool", "RemoteTraceback")
            || it[0].is("concurrent.futures.process", "_RemoteTraceback")
    })
}

/// The exception and the nearest of those related to it.
pub fn family<'py>(values: &mut Values<'py>, error: &Object<'py>) -> Vec<Object<'py>> {
    let mut family = vec![error.clone()];
    let mut next = 0;
    while let Some(error) = family.get(next).filter(|_| next < Limits::ALL_RELATED * 4).cloned() {
        family.extend(cause(values, &error).map(|(_, cause)| cause));
        family.extend(members(values, &error).0);
        next += 1;
    }
    family
}

fn cause<'py>(values: &mut Values<'py>, error: &Object<'py>) -> Option<(Relation, Object<'py>)> {
    let mut get = |attribute| values.built_in(error, "BaseException", attribute);
    if let Some(cause) = get("__cause__") {
        return Some((Relation::Cause, cause));
    }
    let is_suppressed = get("__suppress_context__")?.is_truthy().ok()?;
    get("__context__").filter(|_| !is_suppressed).map(|context| (Relation::Context, context))
}

fn members<'py>(values: &mut Values<'py>, error: &Object<'py>) -> (Vec<Object<'py>>, usize) {
    let held = values.built_in(error, "BaseExceptionGroup", "exceptions").or_else(|| {
        // The backport for 3.9 and 3.10.
        values.classes.of(error)?.iter().find(|class| class.name == "BaseExceptionGroup")?;
        values.field(error, "_exceptions")
    });
    held.and_then(|held| raw::sequence(&held, Limits::RELATED)).unwrap_or_default()
}

pub struct Exceptions<'a, 'py> {
    values: &'a mut Values<'py>,
    capture: &'a mut Capture,
    libraries: Libraries,
    heard: &'a [(Object<'py>, Object<'py>)],
    seen: Vec<Object<'py>>,
}

impl<'a, 'py> Exceptions<'a, 'py> {
    pub fn new(
        values: &'a mut Values<'py>,
        capture: &'a mut Capture,
        libraries: Libraries,
        heard: &'a [(Object<'py>, Object<'py>)],
    ) -> Self {
        Self { values, capture, libraries, heard, seen: Vec::new() }
    }

    pub fn read(&mut self, error: &Object<'py>) -> Failure {
        let mut failure = self.read_with_members(error);
        let mut chain: Vec<(Relation, Object)> = Vec::new();
        while let Some(next) = cause(self.values, chain.last().map_or(error, |(_, last)| last)) {
            let is_repeated = self.seen.iter().chain(chain.iter().map(|(_, it)| it)).any(|it| it.is(&next.1));
            if is_repeated || chain.len() == LONGEST_CHAIN {
                break;
            }
            chain.push(next);
        }
        let total = chain.len();
        // The root cause is worth more than the middle of a long chain.
        if total > Limits::RELATED {
            chain.drain(Limits::RELATED - 1..total - 1);
        }
        for (relation, cause) in chain {
            if self.has_room() {
                failure.exception.chain.push(self.read_with_members(&cause).related_as(relation));
            }
        }
        failure.exception.chain_trimmed = total - failure.exception.chain.len();
        failure
    }

    fn has_room(&self) -> bool {
        self.seen.len() <= Limits::ALL_RELATED
    }

    fn read_with_members(&mut self, error: &Object<'py>) -> Failure {
        self.seen.push(error.clone());
        let (frames, frames_trimmed) = stack::frames(self.values, error, &self.libraries);
        let sensitive = Sensitive::in_stack(frames.iter().map(|(_, frame)| frame));
        sensitive.names.iter().for_each(|name| self.capture.mark_name(name));
        let mut failure = Failure { exception: self.describe(error), frames_trimmed, ..Failure::default() };
        self.read_frames(error, frames, &sensitive, &mut failure);
        let (members, total) = members(self.values, error);
        for member in members {
            if self.has_room() {
                failure.exception.members.push(self.read(&member).related_as(Relation::Member));
            }
        }
        failure.exception.members_trimmed = total - failure.exception.members.len();
        failure
    }

    fn describe(&mut self, error: &Object<'py>) -> Exception {
        let walker = &mut self.capture.walker;
        let message = Messages { values: self.values, walker, heard: self.heard }.of(error);
        let mut exception = Exception { message, ..Exception::default() };
        if let Some(lineage) = self.values.classes.of(error) {
            lineage[0].name.rsplit('.').next().unwrap_or_default().clone_into(&mut exception.type_name);
            exception.module = Some(lineage[0].module.clone());
        }
        let notes =
            self.values.field(error, "__notes__").and_then(|notes| raw::sequence(&notes, Limits::RELATED));
        exception.notes = notes
            .iter()
            .flat_map(|it| &it.0)
            .filter_map(|note| raw::text(note, Limits::MESSAGE_READ))
            .collect();
        if let Some(lineage) = self.values.classes_of_own_making(error) {
            let (fields, _) = self.values.fields(error, &lineage, self.capture.limits.locals);
            exception.values =
                fields.into_iter().map(|(name, it)| (name, walker.copy(self.values, &it))).collect();
            for name in self.values.marked_fields(error) {
                exception.values.get_mut(&name).map(Value::mark);
            }
        }
        exception
    }

    fn read_frames(
        &mut self,
        error: &Object<'py>,
        mut frames: Vec<(Frame, Object<'py>)>,
        sensitive: &Sensitive<'py>,
        failure: &mut Failure,
    ) {
        if let Some(unparsed) = self.unparsed_line(error) {
            failure.exception.place = unparsed.place();
            // No frame ever ran there, and yet it is where the fault lies.
            if unparsed.file.as_ref().is_some_and(|file| std::path::Path::new(file).is_file()) {
                frames.push((unparsed, error.py().None().into_bound(error.py())));
            }
        }
        let is_a_cell = |file: &&str| file.starts_with("<ipython-input") || file.contains("ipykernel_");
        for (frame, _) in &mut frames {
            let source =
                frame.file.as_deref().filter(is_a_cell).and_then(|it| stack::cached_source(error.py(), it));
            if let Some((source, line)) = source.zip(frame.line) {
                frame.source = source.around(line, self.capture.limits.context_lines);
            }
        }
        // The outermost frame caught the exception, and goes on running.
        let spared = frames.first().map(|(_, frame)| frame.clone()).filter(stack::would_notice_a_reading);
        let locals = |frame: &Object<'py>| {
            spared.as_ref().is_none_or(|it| !it.is(frame)).then(|| stack::locals(frame))?
        };
        let handles = self.capture.read_stack(self.values, failure, frames, |_, frame| locals(frame));
        for (frame, _) in failure.frames.iter_mut().zip(&handles).filter(|(_, it)| sensitive.hides_all_of(it))
        {
            frame.values.iter_mut().flatten().for_each(|(_, value)| value.mark());
        }
        if let Some((frame, handle)) =
            failure.frames.iter_mut().zip(&handles).rfind(|(it, _)| it.values.is_some())
        {
            let (locals, outer) =
                (locals(handle).unwrap_or_default(), stack::globals(handle).unwrap_or_default());
            self.capture.read_line(self.values, frame, Some(&failure.exception), &locals, outer);
        }
    }

    fn unparsed_line(&mut self, error: &Object<'py>) -> Option<Frame> {
        let file = raw::text(&self.values.built_in(error, "SyntaxError", "filename")?, 4096)?;
        let mut number =
            |field| literal::integer(&self.values.built_in(error, "SyntaxError", field)?)?.parse().ok();
        Some(Frame {
            line: number("lineno"),
            column: number("offset"),
            function: Some("<module>".to_owned()),
            is_library: self.libraries.hold(&file),
            file: Some(file),
            ..Frame::default()
        })
    }
}
