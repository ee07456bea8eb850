//! The card: one failure with its values, and where it lies in today's code.

pub mod anchor;
mod company;
mod context;
mod stack;
mod table;
mod threads;

use std::path::Path;

use gb_core::record::Record;
use gb_core::settings::localised;
use gb_history::{Entry, History};
use serde::Serialize;
use serde_json::Value;

use crate::age::ago;
use crate::failure::Failure;
use crate::history::short_commit;
use crate::legacy::{self, Rename};
use crate::operation::Report;
use crate::ops::memory::related::{Notes, Recollection};
use crate::text::{DIM, Text, WARN};
use anchor::InCode;
use company::Company;
use stack::Stack;

#[derive(Serialize, schemars::JsonSchema)]
pub struct Card {
    /// The record as stored, with English keys.
    #[serde(flatten)]
    stored: Value,
    /// When it last happened, if `gb last` finds nothing recent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub old_since: Option<String>,
    company: Company,
    in_code: Option<InCode>,
    #[serde(skip_serializing_if = "Notes::is_empty")]
    seen_before: Notes,
    #[serde(skip_serializing_if = "Notes::is_empty")]
    notes: Notes,
    #[serde(skip)]
    record: Record,
    #[serde(skip)]
    full: bool,
}

impl Card {
    /// Opening a capture marks it read.
    pub fn open(history: &History, entry: &Entry, full: bool) -> Result<Self, Failure> {
        let card = Self::bare(history, entry, full)?;
        let (record, process) = (&card.record, &card.record.process);
        let in_code = InCode::of(record);
        let folder = Path::new(process.project.as_ref().or(process.cwd.as_ref()).map_or(".", String::as_str));
        let (seen_before, notes) =
            Recollection::around(folder).on_failure(record, in_code.as_ref().and_then(InCode::place));
        Ok(Self { in_code, seen_before, notes, ..card })
    }

    /// Without what takes reading the project's code and notes.
    pub fn bare(history: &History, entry: &Entry, full: bool) -> Result<Self, Failure> {
        let found = history.load(entry)?;
        history.mark_read(entry);
        let mut stored = Value::Object(found.json);
        legacy::undo(Self::RENAMES, &mut stored);
        let company = Company::of(history, entry, &found.record)?;
        let (seen_before, notes) = Default::default();
        Ok(Self {
            stored,
            old_since: None,
            company,
            in_code: None,
            seen_before,
            notes,
            record: found.record,
            full,
        })
    }

    fn circumstances(&self) -> String {
        let Record { process, .. } = &self.record;
        let python = process.python.as_ref().map(|version| format!("python {version}"));
        let runtime = process.runtime.clone().or(python).unwrap_or_else(|| self.record.language.clone());
        let mut parts = vec![ago(&self.record.ts), self.record.id.clone(), runtime];
        let thread =
            self.record.thread.as_ref().filter(|name| !["MainThread", "main", ""].contains(&name.as_str()));
        parts.extend(thread.map(|name| format!("{} {name}", localised("thread", "hilo"))));
        if !self.record.threads.is_empty() {
            parts.extend(process.pid.map(|pid| format!("{} {pid}", localised("process", "proceso"))));
        } else if self.record.survived == Some(true) {
            let lived = localised("the process lived on", "el proceso siguió");
            parts.push(format!("{} {}, {lived}", localised("seen by", "visto por"), self.record.source));
        }
        parts.join(" · ")
    }

    fn command(&self) -> Option<String> {
        let process = &self.record.process;
        let words = process.argv.as_ref().or(process.argv_shape.as_ref()).filter(|words| !words.is_empty());
        let mut parts: Vec<String> =
            words.map(|words| format!("$ {}", words.join(" "))).into_iter().collect();
        parts.extend(process.project.clone());
        parts.extend(process.commit.as_ref().map(|commit| format!("commit {}", short_commit(commit))));
        (!parts.is_empty()).then(|| parts.join(" · "))
    }
}

impl Report for Card {
    const RENAMES: &'static [Rename] = &[
        Rename::Key("exception.**.place", "origen"),
        Rename::Key("process.argv_shape", "argv_forma"),
        Rename::Key("unknown_origin", "origin_fuera_de_schema"),
    ];

    fn text(&self, out: &mut Text) {
        let failure = &self.record.failure;
        let stack = Stack::new(&self.record, self.full);
        stack.headline(out, "", &failure.exception);
        if let Some(ts) = &self.old_since {
            let warning = localised(
                format!(
                    "This is old: it happened {}. If you expected a newer one, `gb status` says what is covered.",
                    ago(ts)
                ),
                format!(
                    "Es antiguo: ocurrió {}. Si esperabas otro más reciente, `gb status` dice qué está cubierto.",
                    ago(ts)
                ),
            );
            out.styled(WARN, warning).end();
        }
        context::head(&self.record, out);
        for line in std::iter::once(self.circumstances()).chain(self.command()) {
            out.styled(DIM, line).end();
        }
        if self.record.threads.is_empty() {
            stack.body(out, &failure.exception, &failure.frames, failure.frames_trimmed);
        } else {
            threads::write(&self.record, &stack, self.full, out);
        }
        if let Some(reason) = &self.record.values_missing {
            out.end().styled(WARN, format!("{}: {reason}", localised("Values", "Valores"))).end();
        }
        context::log(&self.record, out);
        self.company.text(self.record.process.project.as_deref(), out);
        self.seen_before.write_as_cases(out);
        self.notes.write_as_notes(out);
        if let Some(in_code) = &self.in_code {
            in_code.text(out);
        }
    }
}
