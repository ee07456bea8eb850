//! Where a frame of a capture stands in its file as it is now.

use std::path::Path;

use gb_core::record::Frame;
use gb_core::source::SourceFile;
use gb_syntax::symbols::{DefKind, Flags};
use gb_syntax::{Extent, FileKind};

/// 0.7 kept no hash, so its captures go by their lines and by the file's time.
pub fn has_changed(source: &SourceFile, frame: &Frame, file: &Path, ts: &str) -> bool {
    if let Some(hash) = &frame.file_hash {
        return *hash != source.hash();
    }
    let modified = file
        .metadata()
        .and_then(|it| it.modified())
        .ok()
        .and_then(|time| jiff::Timestamp::try_from(time).ok());
    let is_newer = modified
        .zip(crate::time_of(ts))
        .is_some_and(|(modified, failed)| modified.as_second() > failed.as_second());
    let today: Vec<&str> = source.lines().collect();
    let differs = |line: &gb_core::record::SourceLine| {
        !today.get((line.n as usize).wrapping_sub(1)).is_some_and(|it| reads_as(it, &line.text))
    };
    if frame.source.is_empty() { is_newer } else { frame.source.iter().any(differs) }
}

/// The failing line where it has moved to. If it was edited, the line that defines its function.
pub fn line_today(source: &SourceFile, frame: &Frame) -> Option<u32> {
    let then = frame.line?;
    let nearest = |is_it: &dyn Fn(&str) -> bool| {
        let numbered = (1u32..).zip(source.lines());
        numbered
            .filter(|(_, text)| is_it(text))
            .map(|(number, _)| number)
            .min_by_key(|number| number.abs_diff(then))
    };

    let failing = frame.failing_line().filter(|line| !line.trim().is_empty());
    let neighbours = frame.source.iter().filter(|line| line.n < then && line.text.trim().len() > 8).rev();
    (failing.and_then(|failing| nearest(&|text| reads_as(text, failing))))
        .or_else(|| definition(source, frame, then))
        .or_else(|| neighbours.into_iter().find_map(|line| nearest(&|text| reads_as(text, &line.text))))
        .or(frame.source.is_empty().then_some(then))
}

/// Whether a line of the file is the stored one, which may have been redacted or cut.
fn reads_as(text: &str, stored: &str) -> bool {
    match stored.split_once("<redact").or(stored.split_once('…')) {
        Some((opening, _)) => text.trim().starts_with(opening.trim()),
        None => text.trim() == stored.trim(),
    }
}

/// The first line of the function that a frame names. Of several, the one nearest to where it failed.
fn definition(source: &SourceFile, frame: &Frame, then: u32) -> Option<u32> {
    let name = frame.function.as_deref()?.rsplit(['.', ':']).next()?;
    let facts = gb_syntax::read(
        FileKind::of_path(frame.file.as_deref()?)?,
        source.text().as_bytes(),
        Extent::Symbols,
    )
    .symbols;
    let functions = facts.def_ids().filter(|&id| {
        facts.def(id).kind == DefKind::Function && !facts.def(id).flags.intersects(Flags::HIDDEN)
    });
    let named = functions.filter(|&id| facts.label(id).path.rsplit('.').next() == Some(name));
    named.map(|id| facts.def(id).line).min_by_key(|line| line.abs_diff(then))
}
