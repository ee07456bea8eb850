//! Writes a test that calls a function of the failing stack with the captured arguments.

mod java;
mod javascript;
mod python;

use std::path::{Path, PathBuf};

use gb_core::record::{Frame, Record};
use gb_core::source::SourceFile;
use gb_core::text::{prefix, printable};
use gb_core::value::{Kind, Value};
use serde::Serialize;

use crate::today::line_today;

const CALLERS_TRIED: usize = 12;

/// Why no test can be written for a capture.
#[derive(Debug, thiserror::Error)]
pub enum NoTest {
    #[error("it is a snapshot, in which nothing failed")]
    Snapshot,
    #[error("tests are written for Python, JavaScript, TypeScript and Java, and this one is {0}")]
    Language(String),
    /// With the reason that the hook gave.
    #[error("this capture has no value trees; {}", .0.as_deref().unwrap_or("it may be one of galaxy-brain 0.7"))]
    NoValues(Option<String>),
    #[error("it failed outside any function that a test can call, or that function is gone")]
    NoFunction,
}

#[derive(Serialize, schemars::JsonSchema)]
pub struct Repro {
    pub function: String,
    pub runner: Runner,
    /// A name that the runner takes for a test's.
    pub file_name: &'static str,
    /// What was redacted, cut or possibly reassigned, and has to be filled in.
    pub gaps: Vec<String>,
    pub test: String,
    /// The file of the function.
    #[serde(skip)]
    pub source: PathBuf,
}

#[derive(Clone, Copy, PartialEq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Runner {
    Pytest,
    Vitest,
    Jest,
    Junit,
}

/// A frame in today's code.
struct Call<'a> {
    record: &'a Record,
    frame: &'a Frame,
    file: &'a Path,
    source: SourceFile,
    line: u32,

    /// It only led to the function that failed.
    is_a_caller: bool,
}

/// The best first: the innermost function whose arguments are all known, else the innermost. Never empty.
pub fn write(record: &Record) -> Result<Vec<Repro>, NoTest> {
    let write = match record.language.as_str() {
        _ if !record.threads.is_empty() => return Err(NoTest::Snapshot),
        "python" => python::write,
        "js" | "ts" | "tsx" => javascript::write,
        "java" => java::write,
        other => return Err(NoTest::Language(other.into())),
    };
    let failure = &record.failure;
    let stacks =
        std::iter::once(&failure.frames).chain(failure.exception.related().map(|related| &related.frames));
    let own =
        Vec::from_iter(stacks.flat_map(|frames| frames.iter().rev()).filter(|frame| frame.values.is_some()));
    if own.is_empty() {
        return Err(NoTest::NoValues(record.values_missing.clone()));
    }
    let mut tests: Vec<Repro> = Vec::new();
    for frame in own.into_iter().take(CALLERS_TRIED) {
        let call = || {
            let file = Path::new(frame.file.as_ref()?);
            let source = SourceFile::read(file)?;
            Some(Call {
                record,
                frame,
                file,
                line: line_today(&source, frame)?,
                source,
                is_a_caller: !tests.is_empty(),
            })
        };
        tests.extend(call().and_then(|call| write(&call)));
    }
    tests.sort_by_key(|test| !test.gaps.is_empty());
    Some(tests).filter(|tests| !tests.is_empty()).ok_or(NoTest::NoFunction)
}

impl Call<'_> {
    fn value(&self, name: &str) -> Option<&Value> {
        self.frame.values.as_ref()?.get(name)
    }

    /// A caller that takes nothing, such as `main`, gets what matters from outside the capture.
    fn is_worth_calling(&self, parameters: usize) -> bool {
        parameters > 0 || !self.is_a_caller
    }

    /// The file's opening, in comments that begin with `mark`.
    fn heading(&self, mark: &str, gaps: &Gaps) -> String {
        let exception = &self.record.failure.exception;
        let promise = match gaps.0.is_empty() {
            true => "It repeats the captured call; `gb repro --check` says whether that fails the same way.",
            false => "It is not a reproduction until the values marked below are filled in.",
        };
        // Not on the first two lines, where Python would take `coding:` in a message for a declaration.
        let headline = comment(prefix(&format!("{}: {}", exception.type_name, exception.message), 200));
        format!("{mark} Written by `gb repro`. {promise}\n{mark}\n{mark} {headline}\n")
    }
}

/// Java reads `\u` even in a comment.
fn comment(text: &str) -> String {
    printable(text).replace("\\u", "\\ u")
}

/// What a person has to fill in.
#[derive(Default)]
struct Gaps(Vec<String>);

impl Gaps {
    fn add(&mut self, path: &str, why: &str) {
        let gap = format!("{path} {why}");
        self.0.extend((!self.0.contains(&gap)).then_some(gap));
    }

    fn reassigned(&mut self, name: &str) {
        self.add(name, "may have been reassigned; this is its value at the failure");
    }

    /// Notes what a value lacks, and gives the reason to state if it cannot be built at all.
    fn look_at(&mut self, value: &Value, path: &str) -> String {
        match value.kind {
            Kind::Redacted => return "was redacted".to_owned(),
            Kind::Cycle => return "refers back to what holds it".to_owned(),
            Kind::Unavailable => {}
            _ if value.redacted.is_some() => self.add(path, "was redacted in part"),
            _ if value.cut => {
                let length = value
                    .length
                    .filter(|it| *it > value.child_count())
                    .map(|length| format!("; its length was {length}"));
                self.add(path, &format!("was cut{}", length.unwrap_or_default()));
            }
            _ => {}
        }
        format!("cannot be rebuilt: {}", value.type_name)
    }

    fn comments(&self, lead: &str) -> String {
        self.0.iter().map(|gap| format!("{lead} FILL IN: {}\n", comment(gap))).collect()
    }
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && name.chars().all(|it| it.is_alphanumeric() || it == '_')
}

fn integer(text: &str) -> Option<&str> {
    let digits = text.strip_prefix('-').unwrap_or(text);
    (!digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())).then_some(text)
}

/// A string literal of JavaScript and of Java, in ASCII.
fn quoted(text: &str) -> String {
    let escaped = text.encode_utf16().map(|unit| match u8::try_from(unit) {
        Ok(byte @ (b'"' | b'\\' | b'\n' | b'\r' | b'\t')) => byte.escape_ascii().to_string(),
        Ok(byte @ b' '..=b'~') => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

/// The folders above a file that hold one of these names, nearest first, each with its text.
fn manifests<'a>(file: &'a Path, names: &'a [&str]) -> impl Iterator<Item = (&'a Path, SourceFile)> {
    file.ancestors().skip(1).filter_map(|folder| {
        Some((folder, names.iter().find_map(|name| SourceFile::read(&folder.join(name)))?))
    })
}
