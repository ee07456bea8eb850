//! The part of a card that shows an exception: its frames, their source and values, and its causes.

use gb_core::line::Lookup;
use gb_core::record::{Exception, Frame, Record, Relation, Variables, own_frame};
use gb_core::value::{Kind, Notation, Value};

use super::table;
use crate::text::{BAD, BOLD, DIM, NAME, PLAIN, Text, WARN};
use gb_history::within;

const CALLERS_SHOWN: usize = 4;
const LOST_VALUES_LISTED: usize = 2;
const CALLERS_VALUES: usize = 8;
const MESSAGE_LINES: usize = 12;
const VALUE_WIDTH: usize = 240;
const NAME_WIDTH: usize = 20;
const KEY_WIDTH: usize = 60;

/// A name, its text, and its value where there is room to show more of that.
type Row<'a> = (&'a str, String, Option<&'a Value>);

pub struct Stack<'a> {
    project: Option<&'a str>,
    notation: Notation,
    full: bool,
    /// As when an installed program fails, so that a library's values are all that there is.
    is_all_library: bool,
    /// Nothing was raised: the threads stand where they are.
    is_a_snapshot: bool,
}

impl<'a> Stack<'a> {
    pub fn new(record: &'a Record, full: bool) -> Self {
        Self {
            project: record.process.project.as_deref(),
            notation: Notation::of(&record.language),
            full,
            is_all_library: record.failure.blamed_frame().is_none_or(|frame| frame.is_library),
            is_a_snapshot: !record.threads.is_empty(),
        }
    }

    pub fn headline(&self, out: &mut Text, lead: &str, exception: &Exception) {
        let mut lines = exception.message.lines();
        out.push(lead).styled(BAD, &exception.type_name);
        if let Some(first) = lines.next() {
            out.push(": ").styled(BOLD, first);
        }
        out.end();
        let shown = if self.full { usize::MAX } else { MESSAGE_LINES };
        // Indented, so that a message cannot pass for a line of the card.
        for line in lines.by_ref().take(shown).chain(exception.notes.iter().flat_map(|note| note.lines())) {
            out.push("  | ").line(line);
        }
        self.omitted(out, lines.count(), tr!("more lines (--full)"));
    }

    pub fn body(&self, out: &mut Text, exception: &Exception, frames: &[Frame], trimmed: usize) {
        if !exception.values.is_empty() {
            out.end().styled(DIM, tr!("its fields")).end();
            self.rows(out, self.shown(&exception.values, "").collect());
        }
        if let Some(place) = exception
            .place
            .as_ref()
            .filter(|place| frames.last().and_then(Frame::place).as_ref() != Some(place))
        {
            out.end().push(tr!("at ")).styled(NAME, within(place, self.project)).end();
        }
        self.frames(out, frames, trimmed);
        for (position, related) in exception.related().enumerate() {
            let lead = match related.kind {
                Relation::Cause => tr!("Caused by ").to_owned(),
                Relation::Context => tr!("While handling ").to_owned(),
                Relation::Suppressed => tr!("Suppressed ").to_owned(),
                Relation::Member => format!("{} {}: ", tr!("Member"), position + 1),
            };
            self.headline(out.end(), &lead, &related.exception);
            self.body(out, &related.exception, &related.frames, related.frames_trimmed);
        }
        let unkept = exception.members_trimmed + exception.chain_trimmed;
        self.omitted(out, unkept, tr!("more related exceptions were not kept"));
    }

    pub fn frames(&self, out: &mut Text, frames: &[Frame], trimmed: usize) {
        if self.full {
            self.all_frames(out, frames)
        } else {
            self.chief_frames(out, frames)
        }
        self.omitted(out, trimmed, tr!("more frames were not kept (GB_MAX_FRAMES)"));
    }

    /// `queue.py:171 in get`
    pub fn whereabouts(&self, frame: &Frame) -> String {
        let place = frame.place().map(|place| match frame.is_library {
            true => place.rsplit('/').next().unwrap_or_default().to_owned(),
            false => within(&place, self.project).to_owned(),
        });
        Vec::from_iter(place.into_iter().chain(frame.function.clone())).join(tr!(" in "))
    }

    fn all_frames(&self, out: &mut Text, frames: &[Frame]) {
        for (position, frame) in frames.iter().rev().enumerate() {
            self.omitted(out, frame.gap, tr!("frames between"));
            self.frame(out.end(), if position == 0 { "" } else { called_from() }, frame, true);
        }
    }

    /// The project's innermost frame in full, then what it called and who called it, in brief.
    fn chief_frames(&self, out: &mut Text, frames: &[Frame]) {
        let Some(chief) = own_frame(frames).or(frames.last()) else { return };
        let position = frames.iter().position(|frame| std::ptr::eq(frame, chief)).unwrap_or_default();
        let is_aside = chief.is_library && !self.is_all_library;
        self.frame(out.end(), "", chief, !is_aside);
        let below = &frames[position + 1..];
        let raiser = below.last().filter(|_| !self.is_a_snapshot);
        raiser.inspect(|raiser| self.frame(out.end(), tr!("raised in "), raiser, false));
        let mut callers: Vec<&Frame> =
            frames[..position].iter().rev().filter(|it| self.is_all_library || !it.is_library).collect();
        callers.dedup_by_key(|frame| frame.place());
        callers.truncate(if self.is_a_snapshot { CALLERS_SHOWN / 2 } else { CALLERS_SHOWN });
        for caller in &callers {
            self.frame(out.end(), called_from(), caller, false);
        }
        let hidden = frames.len() - 1 - callers.len() - usize::from(raiser.is_some());
        self.omitted(out, hidden, tr!("more in the stack (--full)"));
    }

    fn frame(&self, out: &mut Text, lead: &str, frame: &Frame, with_context: bool) {
        let place = frame.place().or_else(|| frame.module.clone()).unwrap_or_else(|| "?".to_owned());
        let installed =
            ["site-packages/", "node_modules/"].iter().find_map(|folder| Some(place.rsplit_once(folder)?.1));
        out.push(lead)
            .styled(NAME, installed.filter(|_| !self.full).unwrap_or_else(|| within(&place, self.project)));
        if let Some(function) = &frame.function {
            out.push(tr!(" in ")).styled(BOLD, function);
        }
        out.styled(DIM, if frame.is_library { tr!(" (library)") } else { "" }).end();
        self.source(out, frame, with_context);
        if frame.is_library && !self.full && !(self.is_all_library && with_context) {
            return;
        }
        let mut rows: Vec<Row> = Vec::new();
        for (name, text) in frame.locals.iter().flatten() {
            let value = frame.values.as_ref().and_then(|values| values.get(name));
            let is_definition = value.map_or_else(
                || ["<function ", "<class ", "<module "].iter().any(|opening| text.starts_with(opening)),
                |value| value.kind == Kind::Definition,
            );
            // A module's top level is mostly what it imports and defines.
            if self.full
                || !is_definition
                || frame.function.as_ref().is_some_and(|name| !name.starts_with('<'))
            {
                rows.push((name, text.clone(), value.filter(|_| with_context)));
            }
        }
        rows.sort_by_key(|(name, ..)| *name == "...");
        let is_lost = |row: &Row| !self.full && row.1.starts_with("<optimised out");
        let are_many = rows.iter().filter(|row| is_lost(row)).count() > LOST_VALUES_LISTED;
        let lost = Vec::from_iter(rows.extract_if(.., |row| are_many && is_lost(row)));
        rows.extend(self.shown(&frame.globals, "  (global)"));
        let hidden = if with_context { 0 } else { rows.len().saturating_sub(CALLERS_VALUES) };
        rows.truncate(rows.len() - hidden);
        self.rows(out, rows);
        if let Some((_, why, _)) = lost.first() {
            out.styled(
                DIM,
                format!("    {} = {why}", Vec::from_iter(lost.iter().map(|row| row.0)).join(", ")),
            )
            .end();
        }
        self.omitted(out, hidden, tr!("more values (--full)"));
        frame.lookup.as_ref().filter(|_| !self.is_a_snapshot).inspect(|lookup| self.lookup(out, lookup));
    }

    fn lookup(&self, out: &mut Text, Lookup { container, key, nearest, length, .. }: &Lookup) {
        let key = self.notation.show(key, KEY_WIDTH);
        out.push("    ").styled(WARN, tr!("{container} has no key {key}", container, key));
        let keys = Vec::from_iter(nearest.iter().map(|key| self.notation.show(key, KEY_WIDTH))).join(", ");
        out.line(match *length {
            0 => tr!("; it is empty").to_owned(),
            all if all == nearest.len() => tr!("; it has {keys}", keys),
            all => tr!("; the nearest of {all}: {keys}", all, keys),
        });
    }

    fn source(&self, out: &mut Text, frame: &Frame, with_context: bool) {
        let mut lines: Vec<_> = frame.source.iter().skip_while(|line| line.text.trim().is_empty()).collect();
        lines.retain(|line| with_context || line.is_fail);
        while lines.pop_if(|line| line.text.trim().is_empty()).is_some() {}
        let texts: Vec<String> =
            lines.iter().map(|line| line.text.trim_end().replace('\t', "    ")).collect();
        let indent_of = |text: &String| text.len() - text.trim_start_matches(' ').len();
        let indent = texts.iter().filter(|text| !text.is_empty()).map(indent_of).min().unwrap_or(0);
        for (line, text) in lines.iter().zip(&texts) {
            let text = text.get(indent..).unwrap_or_default();
            out.styled(BAD, if line.is_fail { "  →" } else { "   " }).styled(DIM, format!("{:>5} │", line.n));
            out.push(if text.is_empty() { "" } else { " " })
                .styled(if line.is_fail { BOLD } else { PLAIN }, text)
                .end();
        }
    }

    fn shown<'v>(&self, values: &'v Variables, remark: &str) -> impl Iterator<Item = Row<'v>> {
        values.iter().map(move |(name, value)| {
            (name.as_str(), self.notation.show(value, VALUE_WIDTH) + remark, Some(value))
        })
    }

    fn rows(&self, out: &mut Text, rows: Vec<Row>) {
        let width = rows
            .iter()
            .map(|(name, ..)| name.chars().count())
            .filter(|it| *it <= NAME_WIDTH)
            .max()
            .unwrap_or(0);
        for (name, text, value) in rows {
            let (frame, summary) = value.and_then(|it| Some((it, table::summary(it)?))).unzip();
            out.push("    ").styled(NAME, format!("{name:width$}")).push(" = ").line(summary.unwrap_or(text));
            frame.inspect(|frame| table::write(frame, &self.notation, out));
        }
    }

    pub fn omitted(&self, out: &mut Text, count: usize, what: &str) {
        if count > 0 {
            out.styled(DIM, format!("  … {count} {what}")).end();
        }
    }
}

fn called_from() -> &'static str {
    tr!("called from ")
}
