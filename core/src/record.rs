//! The stored form of a failure, described in `docs/record.md`. It also reads 0.7's schema 1.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize};

use crate::context::{Comparison, Request, SourceKind};
use crate::line::Lookup;
use crate::threads::Thread;
use crate::value::Value;

pub const SCHEMA: u32 = 3;

/// Values by name, in the order of their names.
pub type Variables = BTreeMap<String, Value>;

#[derive(Debug, Default, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Record {
    pub schema: u32,
    #[serde(deserialize_with = "null_as_default")]
    pub id: String,
    #[serde(deserialize_with = "null_as_default")]
    pub ts: String,
    /// A language id of the graph. 0.7 left it out for Python.
    #[serde(deserialize_with = "null_as_default")]
    pub language: String,
    /// How the failure was seen.
    #[serde(deserialize_with = "null_as_default")]
    pub source: String,
    /// The kind of that signal. 1.0 left it out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_kind: Option<SourceKind>,
    pub thread: Option<String>,
    /// Whether the process lived on, when that is known.
    pub survived: Option<bool>,
    /// The test that failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comparison: Option<Comparison>,
    /// The request that was being served.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request: Option<Request>,
    /// The function that a queue, a pool or an event loop was running.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<String>,
    /// The last lines that the process logged, oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub log: Vec<String>,
    #[serde(flatten)]
    pub failure: Failure,
    /// Those of a snapshot. The failure's frames are the first one's.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub threads: Vec<Thread>,
    #[serde(skip_serializing_if = "is_zero")]
    pub threads_trimmed: usize,
    /// Why frames lack their values, and how to get them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub values_missing: Option<String>,
    #[serde(deserialize_with = "null_as_default")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
    pub traceback: String,
    #[serde(deserialize_with = "null_as_default")]
    pub process: Process,
    /// Shared by the occurrences of one failure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    /// Shared by the failures of one `gb-run`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub span_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent_span: Option<String>,
    /// An imported crash's origin, when it is none that 0.7 knew.
    #[serde(rename = "origin_fuera_de_schema", skip_serializing_if = "Option::is_none")]
    pub unknown_origin: Option<String>,
}

/// An exception and the stack that it went through.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Failure {
    pub exception: Exception,
    /// Outermost first.
    #[serde(deserialize_with = "null_as_default")]
    pub frames: Vec<Frame>,
    pub frames_trimmed: usize,
}

#[derive(Debug, Default, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Exception {
    #[serde(rename = "type", deserialize_with = "null_as_default")]
    pub type_name: String,
    pub module: Option<String>,
    #[serde(deserialize_with = "null_as_default")]
    pub message: String,
    /// What led to it, nearest first.
    pub chain: Vec<Related>,
    #[serde(skip_serializing_if = "is_zero")]
    pub chain_trimmed: usize,
    /// The exceptions that it holds together.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub members: Vec<Related>,
    #[serde(skip_serializing_if = "is_zero")]
    pub members_trimmed: usize,
    /// The `file:line` that the exception itself carries, as a syntax error does.
    #[serde(rename = "origen")]
    pub place: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// The exception object's own fields.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub values: Variables,
}

/// A cause or a member, with a stack of its own.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Related {
    pub kind: Relation,
    #[serde(flatten)]
    pub exception: Exception,
    #[serde(default)]
    pub frames: Vec<Frame>,
    #[serde(default)]
    pub frames_trimmed: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Relation {
    Cause,
    /// It was being handled when the other was raised.
    Context,
    Member,
    Suppressed,
}

#[derive(Debug, Default, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Frame {
    pub file: Option<String>,
    pub line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<u32>,
    pub function: Option<String>,
    /// The module or class that holds the function, as the runtime names it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub module: Option<String>,
    pub is_library: bool,
    #[serde(deserialize_with = "null_as_default")]
    pub source: Vec<SourceLine>,
    /// The display text of `values`.
    pub locals: Option<BTreeMap<String, String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub values: Option<Variables>,
    #[serde(skip_serializing_if = "is_zero")]
    pub values_trimmed: usize,
    /// The module-level data that the frame's line names.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub globals: Variables,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lookup: Option<Box<Lookup>>,
    /// Frames left out between this one and the next.
    #[serde(skip_serializing_if = "is_zero")]
    pub gap: usize,
    /// Tells later whether the file has changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file_hash: Option<String>,
    /// The hook sees this frame in only some occurrences of a failure, so it has no part in the group.
    #[serde(skip_serializing)]
    #[cfg_attr(feature = "schema", schemars(skip))]
    pub is_incidental: bool,
    /// Values that are searched for secrets and never stored.
    #[serde(skip_serializing)]
    pub unkept: Vec<(String, Value)>,
}

#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SourceLine {
    pub n: u32,
    pub text: String,
    pub is_fail: bool,
}

#[derive(Debug, Default, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Process {
    pub cwd: Option<String>,
    pub project: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    pub program: Option<String>,
    pub argv: Option<Vec<String>>,
    pub argv_count: Option<usize>,
    #[serde(rename = "argv_forma")]
    pub argv_shape: Option<Vec<String>>,
    pub runtime: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub python: Option<String>,
    pub executable: Option<String>,
    /// A JVM's, with which a test of the failure can be run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub class_path: Option<String>,
    pub platform: Option<String>,
    #[serde(deserialize_with = "lenient_number")]
    pub pid: Option<u32>,
    #[serde(deserialize_with = "lenient_number")]
    pub ppid: Option<u32>,
}

impl Record {
    /// As [`Failure::visit`], with the stacks of its threads too.
    pub fn visit(&mut self, visitor: &mut impl FnMut(&mut Exception, &mut Vec<Frame>, &mut usize)) {
        self.failure.visit(visitor);
        for thread in &mut self.threads {
            visitor(&mut Exception::default(), &mut thread.frames, &mut thread.frames_trimmed);
        }
    }
}

impl Failure {
    pub fn related_as(self, kind: Relation) -> Related {
        Related { kind, exception: self.exception, frames: self.frames, frames_trimmed: self.frames_trimmed }
    }

    /// Visits this exception and every related one, each with its frames and its count of trimmed ones.
    pub fn visit(&mut self, visitor: &mut impl FnMut(&mut Exception, &mut Vec<Frame>, &mut usize)) {
        visitor(&mut self.exception, &mut self.frames, &mut self.frames_trimmed);
        self.exception.visit_related(visitor);
    }

    /// The innermost frame of the project's own code, in a related exception if need be,
    /// else the innermost frame.
    pub fn blamed_frame(&self) -> Option<&Frame> {
        own_frame(&self.frames).or_else(|| self.exception.own_related_frame()).or(self.frames.last())
    }

    /// The project's frame above the blamed one.
    pub fn caller(&self) -> Option<&Frame> {
        let blamed = own_frame(&self.frames)?;
        own_frames(&self.frames)
            .skip_while(|frame| !std::ptr::eq(*frame, blamed))
            .find(|it| it.place() != blamed.place())
    }

    pub fn has_values(&self) -> bool {
        self.blamed_frame().is_some_and(|frame| frame.values.is_some())
    }

    /// `file:line` of the failure.
    pub fn place(&self) -> Option<String> {
        self.blamed_frame().and_then(Frame::place).or_else(|| self.exception.place.clone())
    }
}

/// The innermost frame that is not a library's, in a file if one is: a template or `eval` has none to open.
pub fn own_frame(frames: &[Frame]) -> Option<&Frame> {
    own_frames(frames).find(|frame| frame.is_in_a_file()).or_else(|| own_frames(frames).next())
}

/// The frames that are not a library's, innermost first.
pub fn own_frames(frames: &[Frame]) -> impl Iterator<Item = &Frame> {
    frames.iter().rev().filter(|frame| !frame.is_library && frame.file.is_some())
}

/// Whether a runtime's name for some code says that it was typed, piped in or made at run time.
pub fn is_generated(place: &str) -> bool {
    ["<", "[eval", "[stdin", "(eval", "[string \""].iter().any(|opening| place.starts_with(opening))
        || place.contains(" : eval()'d code")
}

impl Exception {
    pub fn related(&self) -> impl Iterator<Item = &Related> {
        self.members.iter().chain(&self.chain)
    }

    /// Adds a cause, and after it the causes of its own.
    pub fn push_cause(&mut self, kind: Relation, mut cause: Failure) {
        let further = std::mem::take(&mut cause.exception.chain);
        self.chain_trimmed += std::mem::take(&mut cause.exception.chain_trimmed);
        self.chain.push(cause.related_as(kind));
        self.chain.extend(further);
    }

    fn visit_related(&mut self, visitor: &mut impl FnMut(&mut Exception, &mut Vec<Frame>, &mut usize)) {
        for related in self.members.iter_mut().chain(&mut self.chain) {
            visitor(&mut related.exception, &mut related.frames, &mut related.frames_trimmed);
            related.exception.visit_related(visitor);
        }
    }

    fn own_related_frame(&self) -> Option<&Frame> {
        self.related().find_map(|it| own_frame(&it.frames).or_else(|| it.exception.own_related_frame()))
    }
}

impl Frame {
    pub fn place(&self) -> Option<String> {
        let file = self.file.as_ref()?;
        Some(self.line.map_or_else(|| file.clone(), |line| format!("{file}:{line}")))
    }

    /// With what was read of its variables at the throw.
    pub fn with_values_of(self, copy: Self) -> Self {
        let Self { values, values_trimmed, globals, lookup, unkept, .. } = copy;
        Self { values, values_trimmed, globals, lookup, unkept, ..self }
    }

    pub fn is_in_a_file(&self) -> bool {
        self.file.as_deref().is_some_and(|file| !is_generated(file))
    }

    pub fn failing_line(&self) -> Option<&str> {
        self.source.iter().find(|line| line.is_fail).map(|line| line.text.as_str())
    }
}

pub(crate) fn is_zero(count: &usize) -> bool {
    *count == 0
}

pub(crate) fn null_as_default<'de, D: Deserializer<'de>, T: Default + Deserialize<'de>>(
    input: D,
) -> Result<T, D::Error> {
    Option::deserialize(input).map(Option::unwrap_or_default)
}

/// Some of 0.7's hooks wrote process ids as strings.
fn lenient_number<'de, D: Deserializer<'de>>(input: D) -> Result<Option<u32>, D::Error> {
    let value = serde_json::Value::deserialize(input)?;
    Ok(value.as_u64().and_then(|number| number.try_into().ok()).or_else(|| value.as_str()?.parse().ok()))
}
