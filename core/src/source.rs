//! The lines around a frame.

use std::path::Path;

use encoding_rs::{Encoding, WINDOWS_1252};

use crate::platform;
use crate::record::SourceLine;
use crate::settings::Limits;
use crate::text::{digest, prefix};

const LARGEST_FILE: u64 = 4 << 20;
pub(crate) const LINE_CHARS: usize = 300;

/// A source file, however it was saved, as UTF-8 with `\n` line ends.
pub struct SourceFile(String);

impl SourceFile {
    pub fn of(text: String) -> Self {
        Self(text)
    }

    pub fn read(path: &Path) -> Option<Self> {
        Some(Self(with_unix_lines(decode(platform::read_regular_file(path, LARGEST_FILE).ok()?))))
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

/// Text as people save it: by its byte order mark, as UTF-8, by its `coding:` line, or as Windows-1252.
pub fn decode(bytes: Vec<u8>) -> String {
    if let Some((encoding, _)) = Encoding::for_bom(&bytes) {
        return encoding.decode_with_bom_removal(&bytes).0.into_owned();
    }
    String::from_utf8(bytes).unwrap_or_else(|error| {
        let bytes = error.as_bytes();
        declared_encoding(bytes).unwrap_or(WINDOWS_1252).decode_without_bom_handling(bytes).0.into_owned()
    })
}

pub fn with_unix_lines(text: String) -> String {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}

fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    bytes.split(|byte| *byte == b'\n').take(2).find_map(|line| {
        let line = String::from_utf8_lossy(line);
        let name = line.split_once("coding")?.1.strip_prefix([':', '='])?.split_whitespace().next()?;
        [name, &name.replace('_', "-")].iter().find_map(|label| Encoding::for_label(label.as_bytes()))
    })
}
