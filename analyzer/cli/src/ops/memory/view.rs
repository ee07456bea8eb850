//! The reports that several memory commands share.

use gb_memory::{Memory, NoteId, Saved};
use gb_query::notes::{Brief, warnings};
use serde::Serialize;

use crate::operation::Report;
use crate::text::Text;
use crate::views::notes::write_line;

pub const REDACTED: &str =
    "a secret was redacted before the note was written; GB_KEEP_NAMES spares a harmless name";

/// Notes, a line each.
#[derive(Serialize, schemars::JsonSchema)]
pub struct Listing {
    notes: Vec<Brief>,
    warnings: Vec<String>,
    #[serde(skip)]
    when_empty: Option<String>,
}

impl Listing {
    pub fn of(memory: &Memory, ids: Vec<NoteId>, when_empty: impl Into<String>) -> Self {
        let when_empty = ids.is_empty().then(|| when_empty.into());
        Self { notes: Brief::all(memory, ids), warnings: warnings(memory), when_empty }
    }
}

impl Report for Listing {
    fn text(&self, out: &mut Text) {
        self.notes.iter().for_each(|note| write_line(note, out));
    }

    fn notices(&self) -> Vec<String> {
        self.warnings.iter().chain(&self.when_empty).cloned().collect()
    }
}

impl Report for Saved {
    fn text(&self, out: &mut Text) {
        out.line(format!("saved: {} [{}] -> {}", self.name, self.scope, self.path.display()));
    }

    fn notices(&self) -> Vec<String> {
        self.is_redacted.then(|| REDACTED.to_owned()).into_iter().collect()
    }
}
