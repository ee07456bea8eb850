//! Bytes to text with `\n` line ends, and offsets to line numbers.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

use crate::Problem;

/// How far to look for the NUL byte that marks a binary file. Git looks as far.
const BINARY_PROBE: usize = 8000;

pub(crate) struct Source<'a> {
    text: Cow<'a, str>,
    line_ends: Vec<u32>,
}

impl<'a> Source<'a> {
    pub fn new(text: impl Into<Cow<'a, str>>) -> Self {
        let mut text = text.into();
        if memchr::memchr(b'\r', text.as_bytes()).is_some() {
            text = text.replace("\r\n", "\n").replace('\r', "\n").into();
        }
        let line_ends = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at as u32).collect();
        Self { text, line_ends }
    }

    /// A byte order mark beats a declared encoding, which beats UTF-8.
    pub fn decode(bytes: &'a [u8], declared: Option<&str>) -> (Self, Option<Problem>) {
        let refuse = |message: &str| (Self::new(""), Some(Problem { line: 1, message: message.into() }));
        if u32::try_from(bytes.len()).is_err() {
            return refuse("larger than 4 GiB");
        }
        let mut problem = None;
        let (encoding, body) = match Encoding::for_bom(bytes) {
            Some((encoding, mark)) => (encoding, &bytes[mark..]),
            None => {
                let known = declared.and_then(encoding_named);
                if let (Some(name), None, false) = (declared, known, bytes.is_ascii()) {
                    problem = Some(Problem { line: 1, message: format!("unknown encoding {name}") });
                }
                (known.unwrap_or(UTF_8), bytes)
            }
        };
        let (text, damaged) = encoding.decode_without_bom_handling(body);
        if is_binary(&text, damaged) {
            return refuse("a binary file, not source code");
        }
        let source = Self::new(text);
        if damaged && problem.is_none() {
            let at = source.text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
            problem = Some(source.problem(at as u32, format!("not valid {}", encoding.name())));
        }
        (source, problem)
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The line, from 1, that holds a byte offset.
    pub fn line(&self, offset: u32) -> u32 {
        self.line_ends.partition_point(|&end| end < offset) as u32 + 1
    }

    pub fn problem(&self, offset: u32, message: impl ToString) -> Problem {
        let last = self.text.trim_end().len() as u32;
        Problem { line: self.line(offset.min(last)), message: message.to_string() }
    }
}

/// A stray NUL in a string literal does not make a program binary; many, or one among invalid text, do.
fn is_binary(text: &str, damaged: bool) -> bool {
    let probe = &text.as_bytes()[..text.len().min(BINARY_PROBE)];
    let nuls = memchr::memchr_iter(0, probe).count();
    nuls > 0 && (damaged || nuls * 50 > probe.len())
}

/// Programs spell encodings more freely than the web's table of labels does.
fn encoding_named(name: &str) -> Option<&'static Encoding> {
    let name = name.to_ascii_lowercase().replace('_', "-");
    let label = match name.as_str() {
        "cp932" => "shift_jis",
        "cp936" => "gbk",
        "cp949" => "euc-kr",
        "cp950" => "big5",
        "mac-roman" => "macintosh",
        other if other.starts_with("utf-8") => "utf-8",
        other => other,
    };
    let known = |label: &str| Encoding::for_label_no_replacement(label.as_bytes());
    known(label).or_else(|| known(&label.replace('-', ""))).filter(|it| it.is_ascii_compatible())
}
