//! Why a selection is what it is. A report holds it as an English sentence.

use std::sync::Arc;

use gb_workspace::TreeError;

use crate::recording::RecordingError;

#[derive(Debug, Clone, thiserror::Error)]
pub enum Reason {
    #[error("nothing changed")]
    NothingChanged,
    #[error("they can reach what changed")]
    Reached,
    #[error("no test can reach what changed")]
    NoneReached,
    #[error("they used what changed when they last ran, or may now")]
    Learned,
    #[error(transparent)]
    Doubt(Doubt),
}

gb_workspace::serialize_as_text!(Reason);

/// Why every test has to run.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Doubt {
    #[error("the change cannot be read: {0}")]
    UnreadableRange(Arc<TreeError>),
    #[error("{0} changed outside this folder")]
    OutsideRoot(String),
    #[error("{0} is not source that the graph reads, and any test may use it")]
    NotSource(String),
    #[error("{0} does not parse")]
    Unparsed(String),
    #[error("{0} sets up the tests")]
    SharedSetup(String),
    #[error("narrowing has not been measured for {0}")]
    Unmeasured(&'static str),
    #[error("pytest collects doctests, which have no edges")]
    Doctests,
    #[error("an import is broken at {0}")]
    BrokenImport(String),
    #[error("the change reaches {0}, which no test imports and a framework may load")]
    LoadedUnseen(String),
    #[error("no test is seen to reach the change")]
    NoTestReached,
    #[error("the lock file {0} changed")]
    LockFile(String),
    #[error("{0} changed, and it says what is installed or how the tests run")]
    Settings(String),
    #[error("{0} has changed since the tests were recorded")]
    ChangedSinceRecording(String),
    #[error("the runtime for {0}, or what is installed in it, has changed since the tests were recorded")]
    OtherRuntime(String),
    #[error("the recording cannot be used: {0}")]
    Recording(Arc<RecordingError>),
    #[error("the whole suite was asked for")]
    Asked,
}

/// Why the graph decides, though there is a recording.
#[derive(Debug, thiserror::Error)]
pub enum Disuse {
    #[error("the recording is not used: {0} is gone, and only the graph knows who loaded it")]
    Removed(String),
}

gb_workspace::serialize_as_text!(Disuse);
