//! Which frames a record keeps, and what is added to them from the disk.

use std::collections::HashMap;
use std::path::Path;

use crate::record::{Frame, own_frame};
use crate::redact::Names;
use crate::settings::Limits;
use crate::source::{LINE_CHARS, SourceFile};
use crate::text::shorten;
use crate::value::{Kind, Notation, Value};

/// Keeps the innermost frames, and the project's own innermost however deep a library went below it.
/// Returns how many went.
pub(crate) fn trim<T>(frames: &mut Vec<T>, limit: usize, frame_of: impl Fn(&mut T) -> &mut Frame) -> usize {
    let excess = frames.len().saturating_sub(limit);
    let mut innermost =
        |is_it: fn(&Frame) -> bool| frames.iter_mut().rposition(|frame| is_it(frame_of(frame)));
    let own = innermost(|it| !it.is_library && it.is_in_a_file()).or_else(|| innermost(|it| !it.is_library));
    if let Some(own) = own.filter(|own| *own < excess && limit > 1) {
        frame_of(&mut frames[own]).gap = excess - own;
        frames.swap(own, excess);
    }
    frames.drain(..excess);
    excess
}

/// Library frames keep their values only when asked to, or when the whole stack is theirs.
pub(crate) fn keeps_values(frame: &Frame, has_own_frame: bool, limits: &Limits) -> bool {
    !frame.is_library || limits.all_frames || !has_own_frame
}

/// The source files of one record, each read once.
#[derive(Default)]
pub(crate) struct Sources(HashMap<String, Option<(SourceFile, Option<String>)>>);

impl Sources {
    pub fn add_to(&mut self, frame: &mut Frame, cwd: Option<&str>, limits: &Limits) {
        let (Some(file), Some(line)) = (&mut frame.file, frame.line) else { return };
        if !frame.source.is_empty() || file.starts_with('<') {
            return;
        }
        if let Some(cwd) = cwd.filter(|_| Path::new(file).is_relative()) {
            let whole: std::path::PathBuf = Path::new(cwd).join(&file).components().collect();
            if whole.is_file() {
                *file = whole.to_string_lossy().into_owned();
            }
        }
        let found = self.0.entry(file.clone()).or_insert_with(|| {
            let source = SourceFile::read(Some(Path::new(file)).filter(|path| path.is_absolute())?)?;
            let hash = (!frame.is_library).then(|| source.hash());
            Some((source, hash))
        });
        if let Some((source, hash)) = found {
            frame.source = source.around(line, limits.context_lines);
            frame.file_hash.clone_from(hash);
        }
    }
}

/// 0.7 kept only texts. As values they get the same redaction, and are written out the same.
pub(crate) fn revive_values(frame: &mut Frame) {
    if let Some(locals) = frame.locals.take().filter(|_| frame.values.is_none()) {
        frame.values = Some(
            locals.into_iter().map(|(name, text)| (name, Value::leaf(Kind::Literal, "", text))).collect(),
        );
    }
}

/// Cuts redacted frames to size, and writes their display texts.
pub(crate) fn finish(frames: &mut [Frame], notation: &Notation, limits: &Limits, names: &Names) {
    let has_own_frame = own_frame(frames).is_some();
    for frame in frames {
        frame.unkept.clear();
        for line in &mut frame.source {
            shorten(&mut line.text, LINE_CHARS);
        }
        if !keeps_values(frame, has_own_frame, limits) {
            (frame.values, frame.values_trimmed) = (None, 0);
            frame.globals.clear();
        }
        frame.lookup =
            frame.lookup.take().filter(|it| frame.values.is_some() && !it.touches_a_secret(frame, names));
        for key in frame.lookup.iter_mut().flat_map(|it| it.nearest.iter_mut().chain([&mut it.key])) {
            key.trim(limits, 1);
        }
        while frame.values.as_mut().is_some_and(|it| it.len() > limits.locals && it.pop_last().is_some()) {
            frame.values_trimmed += 1;
        }
        for value in frame.values.iter_mut().flat_map(|it| it.values_mut()).chain(frame.globals.values_mut())
        {
            value.trim(limits, limits.depth);
        }
        frame.locals = frame.values.as_ref().map(|values| {
            let texts = values.iter().map(|(name, value)| (name.clone(), notation.show(value, limits.chars)));
            let overflow = frame.values_trimmed;
            texts.chain((overflow > 0).then(|| ("...".to_owned(), format!("{overflow} more")))).collect()
        });
    }
}
