//! What runtimes print as they die. Printed text alone proves nothing, since any program can log it:
//! a report becomes a record only when its process ends the way that such a report ends one.

mod elixir;
mod native;
mod scripted;
mod systems;

use std::collections::VecDeque;

use gb_core::record::{Exception, Failure, Frame};

pub use scripted::python_frames;
pub use systems::{failed_rust_tests, logged_words, returned_error};

const LONGEST_LINE: usize = 8 << 10;
const LONGEST_REPORT: usize = 48 << 10;
const REPORTS_KEPT: usize = 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Go,
    Rust,
    /// C++ `terminate`, a failed assertion, or glibc giving up.
    Abort,
    Sanitizer,
    Dart,
    ElixirExit,
    /// The virtual machine lives on.
    ElixirProcess,
}

/// A report, understood.
pub struct Report {
    pub language: &'static str,
    pub thread: Option<String>,
    pub failure: Failure,
    pub text: String,
}

/// Keeps the latest reports of a stream, in bounded memory.
#[derive(Default)]
pub struct Listener {
    line: Vec<u8>,
    last_line: Vec<u8>,
    reports: VecDeque<(Kind, String)>,
    /// Whether the newest report still takes the lines that follow.
    is_open: bool,
}

impl Listener {
    pub fn feed(&mut self, bytes: &[u8]) {
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', bytes) {
            self.hold(&bytes[start..end]);
            self.end_line();
            start = end + 1;
        }
        self.hold(&bytes[start..]);
    }

    fn hold(&mut self, bytes: &[u8]) {
        self.line.extend(&bytes[..bytes.len().min(LONGEST_LINE - self.line.len())]);
    }

    fn end_line(&mut self) {
        // Every opening has a colon or a bracket, and most lines of a flood need no closer look.
        if self.is_open || memchr::memchr2(b':', b'(', &self.line).is_some() || self.line.len() < 120 {
            let line = without_colour(&String::from_utf8_lossy(&self.line));
            self.take_line(line.trim_end_matches('\r'));
        }
        if !self.line.is_empty() {
            std::mem::swap(&mut self.line, &mut self.last_line);
        }
        self.line.clear();
    }

    pub fn last_line(&self) -> String {
        without_colour(String::from_utf8_lossy(&self.last_line).trim_end())
    }

    fn take_line(&mut self, line: &str) {
        let open = self.reports.back().filter(|_| self.is_open);
        let continues = |kind| match open {
            Some((Kind::ElixirProcess, text)) => kind == Kind::ElixirExit && !text.contains("** ("),
            Some((Kind::Go, text)) => kind == Kind::Go && text.len() < 600 && text.starts_with("runtime: "),
            _ => false,
        };
        if let Some((kind, start)) = opening(line).filter(|(kind, _)| !continues(*kind)) {
            self.reports.drain(..self.reports.len().saturating_sub(REPORTS_KEPT - 1));
            self.reports.push_back((kind, format!("{}\n", &line[start..])));
            self.is_open = true;
        } else if let Some((_, text)) = self.reports.back_mut().filter(|_| self.is_open) {
            text.push_str(line);
            text.push('\n');
            self.is_open = text.len() < LONGEST_REPORT;
        }
    }

    /// Takes the newest report of a kind that reads as one.
    pub fn claim(&mut self, kind: Kind) -> Option<Report> {
        self.end_line();
        let mut own = self.reports.iter().enumerate().rev().filter(|(_, report)| report.0 == kind);
        let (position, report) =
            own.find_map(|(position, (_, text))| Some((position, parse(kind, text)?)))?;
        self.is_open &= position + 1 < self.reports.len();
        self.reports.remove(position);
        Some(report)
    }
}

pub fn claim_in(text: &[u8], kind: Kind) -> Option<Report> {
    let mut listener = Listener::default();
    listener.feed(text);
    listener.claim(kind)
}

/// The kind of report that a line opens, and where in the line: a program may die in mid-line.
fn opening(line: &str) -> Option<(Kind, usize)> {
    let begins = |prefixes: &[&str]| prefixes.iter().any(|prefix| line.starts_with(prefix));
    let kind = match line {
        _ if begins(&["panic: ", "fatal error: ", "runtime: goroutine stack exceeds"]) => Kind::Go,
        _ if line.starts_with("thread '") && line.contains(" panicked at ") => Kind::Rust,
        "Unhandled exception:" => Kind::Dart,
        _ if line.starts_with("** (") => Kind::ElixirExit,
        _ if line.contains("[error] ")
            && (line.ends_with(" raised an exception") || line.ends_with(" terminating")) =>
        {
            Kind::ElixirProcess
        }
        _ if line.contains("Sanitizer: ") && (line.contains("ERROR: ") || line.starts_with("WARNING: ")) => {
            Kind::Sanitizer
        }
        _ if line.contains(": runtime error: ") && !line.contains("panic: ") => Kind::Sanitizer,
        _ if native::is_abort(line) => Kind::Abort,
        _ => {
            return line.find("panic: ").filter(|at| !line[..*at].trim().is_empty()).map(|at| (Kind::Go, at));
        }
    };
    Some((kind, 0))
}

fn parse(kind: Kind, text: &str) -> Option<Report> {
    let mut report = match kind {
        Kind::Go => systems::go(text),
        Kind::Rust => systems::rust(text),
        Kind::Abort => native::abort(text),
        Kind::Sanitizer => native::sanitizer(text),
        Kind::Dart => scripted::dart(text),
        Kind::ElixirExit | Kind::ElixirProcess => elixir::parse(text),
    }?;
    report.failure.frames.reverse();
    // What follows a short report is the output of other processes.
    if matches!(kind, Kind::Go | Kind::Sanitizer) {
        text.clone_into(&mut report.text);
    }
    Some(report)
}

impl Report {
    /// With its frames innermost first, as runtimes print them.
    fn new(language: &'static str, type_name: &str, message: &str, frames: Vec<Frame>) -> Self {
        let exception = Exception {
            type_name: type_name.to_owned(),
            message: message.trim().to_owned(),
            ..Exception::default()
        };
        Self {
            language,
            thread: None,
            failure: Failure { exception, frames, frames_trimmed: 0 },
            text: String::new(),
        }
    }
}

/// A frame at `file:line` or `file:line:column`.
fn frame(function: Option<&str>, place: &str) -> Frame {
    let (rest, last) = place
        .rsplit_once(':')
        .and_then(|(rest, last)| Some((rest, Some(last.parse().ok()?))))
        .unwrap_or((place, None));
    let (file, line, column) =
        match rest.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse().ok()?))) {
            Some((file, line)) => (file, Some(line), last),
            None => (rest, last, None),
        };
    let file = (!file.is_empty()).then(|| file.to_owned());
    let mut frame = Frame { file, line, column, function: function.map(str::to_owned), ..Frame::default() };
    frame.is_library = is_library(&frame);
    frame
}

/// Code of a toolchain or from a registry, and whatever has no source.
pub fn is_library(frame: &Frame) -> bool {
    const FOLDERS: &[&str] = &[
        "/rustc/", "/rust/deps/", "/.cargo/registry/", "/.cargo/git/", "/.rustup/", "/pkg/mod/", "/vendor/",
        "/usr/include/", "/usr/lib/", "/usr/local/go/", "/sysdeps/", "/libsanitizer/", "/compiler-rt/",
        "/csu/", "/nptl/", "/.pub-cache/", "/_deps/", "/googletest/",
    ];
    const GO_PACKAGES: &[&str] = &[
        "bufio", "bytes", "compress", "container", "context", "crypto", "database", "encoding", "errors",
        "fmt", "html", "internal", "io", "iter", "log", "maps", "math", "mime", "net", "os", "reflect",
        "regexp", "runtime", "slices", "sort", "strconv", "strings", "sync", "syscall", "testing", "text",
        "time", "unique",
    ];
    let (Some(file), Some(_)) = (&frame.file, frame.line) else { return true };
    let file = file.replace('\\', "/");
    let function = frame.function.as_deref().unwrap_or_default();
    // Go's own packages have no dot in their first folder, and lie where they are named.
    let package = function.split_once('.').map(|(package, _)| package).filter(|package| *package != "main");
    let is_of_go = file.ends_with(".go") || file.ends_with(".s");
    let is_in_goroot = package.is_some_and(|it| {
        it == "runtime" || file.contains(&format!("go/src/{it}/")) && !file.contains("/home/")
    });
    let is_beside_the_runtime = || {
        let has_it = |(at, _)| std::path::Path::new(&file[..at]).join("src/runtime/proc.go").is_file();
        file.match_indices("/src/").any(has_it)
    };
    // With `-trimpath` a file is named from its package, and a dependency's with its version.
    let is_trimmed = file.split_once('/').is_some_and(|(top, _)| GO_PACKAGES.contains(&top))
        || (!file.starts_with('/') && file.contains("@v"));
    (is_of_go
        && (is_in_goroot
            || is_trimmed
            || function == "panic"
            || function.contains(".gowrap")
            || is_beside_the_runtime()))
        || file.starts_with("library/")
        || file.ends_with("<autogenerated>")
        || file.ends_with("_testmain.go")
        || FOLDERS.iter().any(|folder| file.contains(folder))
}

fn without_colour(line: &str) -> String {
    anstream::adapter::strip_str(line).to_string()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const PIECES: &str = "(panic: |goroutine 1 \\[running\\]:|thread '|' panicked at |Unhandled exception:|\\*\\* \\(|\\) |\
        ==1==ERROR: AddressSanitizer: |    #0 0x1 in |#0  | \\(|: Assertion `|' failed\\.|terminate called |\t|a\\.c:1|:|\n|\n|\u{1b}\\[|é| )";

    #[test]
    fn a_library_is_known_by_a_path_of_windows_too() {
        let is_at =
            |file: &str| is_library(&Frame { file: Some(file.into()), line: Some(1), ..Frame::default() });
        assert!(is_at(r"C:\Users\Zoe Hara\.cargo\registry\src\serde-1.0.0\src\de.rs"));
        assert!(!is_at(r"D:\shop\src\main.rs"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_stream_reads_alike_however_it_is_cut(pieces in prop::collection::vec(PIECES, 0..30), noise: Vec<u8>, cut in 1..9usize) {
            let bytes = [&noise[..], b"\n", pieces.concat().as_bytes()].concat();
            let (mut whole, mut parts) = (Listener::default(), Listener::default());
            whole.feed(&bytes);
            bytes.chunks(cut).for_each(|chunk| parts.feed(chunk));
            for kind in [Kind::Go, Kind::Rust, Kind::Abort, Kind::Sanitizer, Kind::Dart, Kind::ElixirExit, Kind::ElixirProcess] {
                let message = |listener: &mut Listener| listener.claim(kind).map(|report| report.failure.exception.message);
                prop_assert_eq!(message(&mut whole), message(&mut parts));
            }
        }
    }
}
