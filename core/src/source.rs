//! The lines around a frame.

use std::path::Path;

use crate::record::SourceLine;
use crate::settings::Limits;
use crate::text::{digest, prefix};
use crate::{encoding, platform};

const LARGEST_FILE: u64 = 4 << 20;
pub(crate) const LINE_CHARS: usize = 300;

/// A source file, however it was saved, as UTF-8 with `\n` line ends.
pub struct SourceFile(String);

impl SourceFile {
    pub fn of(text: String) -> Self {
        Self(text)
    }

    pub fn read(path: &Path) -> Option<Self> {
        Some(Self(encoding::text(&platform::read_regular_file(path, LARGEST_FILE).ok()?).into_owned()))
    }

    pub fn hash(&self) -> String {
        digest(&self.0, 12)
    }

    pub fn text(&self) -> &str {
        &self.0
    }

    pub fn lines(&self) -> impl Iterator<Item = &str> {
        self.0.lines()
    }

    pub fn around(&self, line: u32, context: usize) -> Vec<SourceLine> {
        let first = (line as usize).saturating_sub(context).max(1);
        let line_starts = memchr::memchr_iter(b'\n', self.0.as_bytes()).map(|at| at + 1);
        let start = std::iter::once(0).chain(line_starts).nth(first - 1).unwrap_or(self.0.len());
        let numbered = (first as u32..=line.saturating_add(context as u32)).zip(self.0[start..].lines());
        let window = numbered.map(|(n, text)| SourceLine {
            n,
            text: prefix(text, LINE_CHARS + Limits::LOOKAHEAD_CHARS).to_owned(),
            is_fail: n == line,
        });
        Some(window.collect::<Vec<_>>()).filter(|lines| lines.iter().any(|it| it.is_fail)).unwrap_or_default()
    }
}
