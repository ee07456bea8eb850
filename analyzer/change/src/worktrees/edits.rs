//! The symbols that an uncommitted change touches, from the two versions of its file alone.

use std::collections::{BTreeMap, BTreeSet};

use gb_syntax::symbols::{DefId, DefKind, Flags};
use gb_syntax::{Extent, FileKind, SymbolFacts};

use crate::diff::{FileChange, Side};

/// Symbols go by their path inside the file: `Class.method`.
#[derive(Default)]
pub(super) struct Edit {
    pub touched: BTreeSet<String>,
    /// The older and the newer signature of those whose signature changed.
    pub signatures: BTreeMap<String, (String, String)>,
}

impl Edit {
    pub fn of(change: &FileChange) -> Self {
        let mut edit = Self::default();
        let [before, after] = [Side::Before, Side::After].map(|side| {
            let version = change.version(side)?;
            let facts =
                gb_syntax::read(FileKind::of_path(&version.path)?, &version.bytes, Extent::Symbols).symbols;
            let text = version.text();
            let lines = Vec::from_iter(text.lines());
            let written = change.lines(side).filter(|&line| !lines[line as usize - 1].trim().is_empty());
            let symbols = written.filter_map(|line| enclosing(&facts, line));
            edit.touched.extend(symbols.map(|symbol| facts.label(symbol).path.to_owned()));
            Some(facts)
        });
        if let Some((before, after)) = before.zip(after) {
            let changed = edit.touched.iter().filter_map(|path| {
                let (old, new) = (signature(&before, path)?, signature(&after, path)?);
                (old != new).then(|| (path.clone(), (old, new)))
            });
            edit.signatures = changed.collect();
        }
        edit
    }
}

/// Of overloads, every one's.
pub(super) fn signature(facts: &SymbolFacts, path: &str) -> Option<String> {
    let shown = facts.def_ids().filter(|def| !facts.def(*def).flags.intersects(Flags::HIDDEN));
    let labels = shown.map(|def| facts.label(def)).filter(|label| label.path == path);
    let signatures = Vec::from_iter(labels.map(|label| label.signature));
    (!signatures.is_empty()).then(|| signatures.join(" | "))
}

fn enclosing(facts: &SymbolFacts, line: u32) -> Option<DefId> {
    let holders = facts.defs.iter().filter(|def| (def.first_line..=def.end).contains(&line));
    let symbol = holders.rev().find(|def| !def.flags.intersects(Flags::HIDDEN))?.symbol;
    (!matches!(facts.def(symbol).kind, DefKind::File | DefKind::Namespace)).then_some(symbol)
}
