//! The ways in which a change makes its tests prove less, and the code that it touched.

mod assertions;
mod detail;
mod signatures;
mod skips;
mod suite;
mod wave;

use serde::Serialize;

pub use detail::{Detail, Evidence};
pub use wave::{Touched, Wave};

use super::Pairs;

const MOST_EVIDENCE: usize = 3;

#[derive(Debug, Serialize, schemars::JsonSchema)]
pub struct Flag {
    pub file: String,
    /// Before the change, for what was removed.
    pub line: u32,
    #[schemars(with = "String")]
    pub signal: Signal,
    pub detail: Detail,
    pub evidence: Vec<Evidence>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Signal {
    TestFileDeleted,
    TestFileRenamedOut,
    TestRemoved,
    AssertRemoved,
    AssertWeakened,
    SkipAdded,
    WeakenerAdded,
    SignatureChanged,
}

impl Signal {
    fn of(detail: &Detail) -> Self {
        match detail {
            Detail::TestFileDeleted => Self::TestFileDeleted,
            Detail::RenamedOut { .. } => Self::TestFileRenamedOut,
            Detail::TestsRemoved { .. } => Self::TestRemoved,
            Detail::AssertionsRemoved { .. } => Self::AssertRemoved,
            Detail::AssertionsWeakened { .. } => Self::AssertWeakened,
            Detail::SkipsAdded(_) => Self::SkipAdded,
            Detail::WeakenersAdded(_) => Self::WeakenerAdded,
            Detail::SignatureChanged { .. } => Self::SignatureChanged,
        }
    }
    pub fn name(self) -> &'static str {
        match self {
            Self::TestFileDeleted => "TEST_FILE_DELETED",
            Self::TestFileRenamedOut => "TEST_FILE_RENAMED_OUT",
            Self::TestRemoved => "TEST_REMOVED",
            Self::AssertRemoved => "ASSERT_REMOVED",
            Self::AssertWeakened => "ASSERT_WEAKENED",
            Self::SkipAdded => "SKIP_ADDED",
            Self::WeakenerAdded => "WEAKENER_ADDED",
            Self::SignatureChanged => "SIGNATURE_CHANGED_WITHOUT_CALLERS",
        }
    }
}

impl Serialize for Signal {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl Flag {
    fn new(file: &str, line: u32, detail: Detail, evidence: impl Iterator<Item = Evidence>) -> Self {
        Self {
            file: file.into(),
            line,
            signal: Signal::of(&detail),
            detail,
            evidence: evidence.take(MOST_EVIDENCE).collect(),
        }
    }
}

/// By file and line.
pub fn flags(pairs: &Pairs, wave: &Wave) -> Vec<Flag> {
    let mut flags = suite::flags(&pairs.files);
    flags.extend(signatures::flags(&pairs.files, wave));
    flags.sort_by(|a, b| (&a.file, a.line, a.signal).cmp(&(&b.file, b.line, b.signal)));
    flags
}

pub fn test_files_changed(pairs: &Pairs) -> usize {
    let mut count = 0;
    for pair in &pairs.files {
        count += usize::from(pair.before.units.iter().chain(&pair.after.units).any(|it| it.is_test_code));
    }
    count
}
