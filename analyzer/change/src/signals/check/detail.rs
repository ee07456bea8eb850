//! What a flag says. A report holds each part as an English sentence.

use std::fmt;

/// A `test` is empty for the top level of its file.
#[derive(Debug, Clone)]
pub enum Detail {
    TestFileDeleted,
    RenamedOut { path: String },
    TestsRemoved { removed: usize, added: usize },
    AssertionsRemoved { test: String, removed: usize, added: usize },
    AssertionsWeakened { test: String },
    SkipsAdded(usize),
    WeakenersAdded(usize),
    SignatureChanged { qual: String, was: String, now: String },
}

#[derive(Debug, Clone)]
pub enum Evidence {
    /// An excerpt, or a test's name.
    Code(String),
    Call {
        caller: String,
        file: String,
        line: u32,
    },
}

gb_workspace::serialize_as_text!(Detail);
gb_workspace::serialize_as_text!(Evidence);

impl fmt::Display for Detail {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let named = |test: &str| if test.is_empty() { "the top level".to_owned() } else { test.to_owned() };
        match self {
            Self::TestFileDeleted => f.write_str("the test file was deleted"),
            Self::RenamedOut { path } => write!(f, "now {path}, which is not a test path"),
            Self::TestsRemoved { removed, added } => write!(f, "tests removed: {removed}, added: {added}"),
            Self::AssertionsRemoved { test, removed, added } => {
                write!(f, "{}: assertions removed: {removed}, added: {added}", named(test))
            }
            Self::AssertionsWeakened { test } => {
                write!(f, "{}: fewer assertions compare a value", named(test))
            }
            Self::SkipsAdded(count) => write!(f, "skips added: {count}"),
            Self::WeakenersAdded(count) => write!(f, "looser assertions added: {count}"),
            Self::SignatureChanged { qual, was, now } => {
                write!(f, "{qual}: {was} became {now}, and no caller changed")
            }
        }
    }
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Code(code) => f.write_str(code),
            Self::Call { caller, file, line } => write!(f, "{caller} at {file}:{line}"),
        }
    }
}
