//! Decides whether the end of a process is a failure, and records it once.

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use gb_core::record::{Exception, Failure, Frame, Process, Record, own_frame};
use gb_core::threads::Thread;
use gb_core::{Capture, settings};

use crate::reports::{self, Kind, Listener, Report, python_frames};
use crate::{captures, verdicts};

const SIGABRT: i32 = 6;
pub const SIGKILL: i32 = 9;
const GO_PANIC: i32 = 2;
const RUST_PANIC: i32 = 101;
const DART_EXCEPTION: i32 = 255;
const IS_LINUX: bool = cfg!(target_os = "linux");
/// The signals that mean a fault; the others are requests to stop. Then the statuses that mean one on Windows.
const FAULTS: &[(i32, &str, &str)] = &[
    (4, "SIGILL", "illegal instruction"),
    (5, "SIGTRAP", "trap"),
    (SIGABRT, "SIGABRT", "aborted"),
    (if IS_LINUX { 7 } else { 10 }, "SIGBUS", "bus error"),
    (8, "SIGFPE", "arithmetic fault"),
    (11, "SIGSEGV", "segmentation fault"),
    (24, "SIGXCPU", "the limit on processor time was reached"),
    (25, "SIGXFSZ", "the limit on file size was reached"),
    (if IS_LINUX { 31 } else { 12 }, "SIGSYS", "forbidden system call"),
    (0x8000_0003_u32.cast_signed(), "STATUS_BREAKPOINT", "trap"),
    (0xC000_0005_u32.cast_signed(), "STATUS_ACCESS_VIOLATION", "access violation"),
    (0xC000_001D_u32.cast_signed(), "STATUS_ILLEGAL_INSTRUCTION", "illegal instruction"),
    (0xC000_0094_u32.cast_signed(), "STATUS_INTEGER_DIVIDE_BY_ZERO", "arithmetic fault"),
    (0xC000_00FD_u32.cast_signed(), "STATUS_STACK_OVERFLOW", "stack overflow"),
    (0xC000_0374_u32.cast_signed(), "STATUS_HEAP_CORRUPTION", "the heap is corrupt"),
    (0xC000_0409_u32.cast_signed(), "STATUS_STACK_BUFFER_OVERRUN", "aborted, or a check of its stack failed"),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    Signalled(i32),
}

impl Ending {
    /// Windows has no signals: a fault is the process's status, and lies outside those that programs choose.
    #[cfg_attr(target_os = "linux", allow(dead_code))]
    pub fn of_status(status: i32) -> Self {
        if status < 0 && is_fault(status) { Self::Signalled(status) } else { Self::Exited(status) }
    }
}

/// What a binary was written in, where that decides how it fails.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub enum Make {
    Go,
    Rust,
    Python,
    Other,
    /// Or a process whose children are not watched, and so may be anything.
    #[default]
    Unknown,
}

#[derive(Debug, Default, Clone)]
pub struct Subject {
    pub pid: u32,
    pub argv: Vec<String>,
    pub executable: Option<String>,
    pub cwd: Option<String>,
    pub make: Make,
    pub is_root: bool,
    pub untraced_because: Option<&'static str>,
}

/// A library that catches panics.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Catcher {
    Test,
    Task,
    /// Go's HTTP server, or a middleware of it, unless the handler's own code does.
    Server {
        goroutine: u64,
        /// Libraries also panic to unwind, and recover at once.
        is_the_projects: bool,
    },
}

/// A thread, stopped where it failed.
#[derive(Default)]
pub struct Snapshot {
    pub thread: Option<String>,
    pub failure: Failure,
    /// What the kernel said of the fault, or the program of its failure.
    pub detail: Option<String>,
    pub values_missing: Option<String>,
    /// What the thread went on to write.
    pub written: Vec<u8>,
    /// For a Rust panic: whether the program's own code will catch it, if the stack tells.
    pub is_caught: Option<bool>,
    pub caught_by: Option<Catcher>,
    /// Go's, when it hangs, and how many more there are.
    pub threads: (Vec<Thread>, usize),
}

#[derive(Default)]
pub struct Evidence {
    /// The newest last.
    pub panics: Vec<Snapshot>,
    pub fault: Option<Snapshot>,
    /// What Python wrote in its handler.
    pub python_stack: Vec<u8>,
    pub was_out_of_memory: bool,
    /// The budget had no room to read its latest panic.
    pub is_unread: bool,
    /// Those of Go's tests and of GoogleTest, each with its message.
    pub failed_checks: Vec<Snapshot>,
    /// Rust's tests may expect theirs, so the summary decides.
    pub test_panics: Vec<Snapshot>,
    pub test_summary: Vec<u8>,
    pub fatal_log: Option<Snapshot>,
    /// What Rust wrote once `main` had returned an `Err`.
    pub main_error: Option<Vec<u8>>,
}

#[derive(Clone)]
pub struct Recorder {
    run_id: String,
    trace_id: String,
    parent_span: String,
    started: SystemTime,
}

impl Subject {
    pub fn root(pid: u32, argv: &[OsString]) -> Self {
        Self {
            pid,
            argv: argv.iter().map(|word| word.to_string_lossy().into_owned()).collect(),
            is_root: true,
            ..Self::default()
        }
    }
}

impl Snapshot {
    /// Whether this panic is only the news of an earlier one.
    pub fn only_passes_on(&self) -> bool {
        let said = String::from_utf8_lossy(&self.written);
        [
            "Any { .. }", "JoinError::Panic", "a scoped thread panicked", "panic in a destructor",
            "cannot unwind",
        ]
        .iter()
        .any(|it| said.contains(it))
    }

    /// Whether the process sent itself the signal with `kill`, as a wrapper does to end like its child.
    pub fn was_raised_by_wrapper(&self) -> bool {
        self.failure.frames.last().is_some_and(|frame| {
            frame.function.as_ref().is_some_and(|name| name.trim_start_matches('_') == "kill")
        })
    }

    pub fn report(&self, kind: Kind) -> Option<Report> {
        reports::claim_in(&self.written, kind)
    }
}

pub fn is_fault(signal: i32) -> bool {
    FAULTS.iter().any(|fault| fault.0 == signal)
}

pub fn fault(signal: i32, detail: Option<&str>) -> Exception {
    let (_, name, meaning) =
        FAULTS.iter().find(|fault| fault.0 == signal).unwrap_or(&(SIGKILL, "SIGKILL", "killed"));
    Exception {
        type_name: (*name).to_owned(),
        message: detail.unwrap_or(meaning).to_owned(),
        ..Exception::default()
    }
}

impl Recorder {
    pub fn new(run_id: String, trace_id: String, parent_span: String) -> Self {
        Self { run_id, trace_id, parent_span, started: SystemTime::now() }
    }

    /// Returns whether the ending was a failure.
    pub fn judge(
        &mut self,
        subject: &Subject,
        ending: Ending,
        mut evidence: Evidence,
        heard: &mut Listener,
    ) -> bool {
        let lesser = verdicts::at_exit(subject, ending, &mut evidence, heard);
        let (has_failed, is_explained) = (!lesser.is_empty(), !evidence.test_summary.is_empty());
        lesser.into_iter().for_each(|record| self.save(subject, record));
        if is_explained && ending == Ending::Exited(RUST_PANIC) {
            // Those that it printed are told of already.
            while heard.claim(Kind::Rust).is_some() {}
            return true;
        }
        let may_be = |make| subject.make == make || subject.make == Make::Unknown;
        let ends = |status| ending == Ending::Exited(status) || ending == Ending::Signalled(SIGABRT);
        // Through an untraced wrapper, any failing status may stand for the program's own.
        let is_veiled = subject.make == Make::Unknown && ending != Ending::Exited(0);
        let panicked = [(Make::Go, Kind::Go, GO_PANIC), (Make::Rust, Kind::Rust, RUST_PANIC)]
            .into_iter()
            .find_map(|(make, kind, status)| {
                (may_be(make) && (ends(status) || is_veiled && kind == Kind::Go)).then_some(())?;
                let (printed, snapshot) = (heard.claim(kind), fatal_panic(&mut evidence.panics, ending));
                if snapshot
                    .as_ref()
                    .is_some_and(|it| it.is_caught == Some(true) && ending != Ending::Signalled(SIGABRT))
                {
                    return None;
                }
                let report = snapshot.as_ref().and_then(|it| it.report(kind)).or(printed);
                (report.is_some() || snapshot.is_some()).then_some((report, snapshot))
            });
        let (report, snapshot) = panicked.unwrap_or_else(|| {
            let kinds: &[Kind] = match ending {
                Ending::Exited(0) => &[],
                Ending::Signalled(SIGABRT) => &[Kind::Sanitizer, Kind::Abort],
                Ending::Exited(DART_EXCEPTION) => &[Kind::Dart],
                _ if is_veiled => &[Kind::Sanitizer, Kind::ElixirExit, Kind::Dart],
                Ending::Exited(1) if subject.executable.as_ref().is_some_and(|it| it.contains("beam")) => {
                    &[Kind::ElixirExit]
                }
                _ => &[],
            };
            (kinds.iter().find_map(|kind| heard.claim(*kind)), evidence.fault.take())
        });
        let signal = match ending {
            Ending::Signalled(signal) if is_fault(signal) => Some(signal),
            Ending::Signalled(SIGKILL) if subject.is_root || evidence.was_out_of_memory => Some(SIGKILL),
            _ => None,
        };
        if report.is_none() && snapshot.is_none() && signal.is_none() {
            return has_failed;
        }
        let mut record = compose(subject, report, snapshot, signal);
        if signal == Some(SIGKILL) {
            let (message, source) = match evidence.was_out_of_memory {
                true => ("killed by the out-of-memory killer", "oom"),
                false => ("killed; nothing says by whom", "signal"),
            };
            (record.failure.exception.message, record.source) = (message.to_owned(), source.to_owned());
            record.values_missing =
                Some("a process cannot be stopped on its way out from SIGKILL".to_owned());
        }
        if evidence.is_unread && !record.failure.has_values() {
            record.values_missing = Some(gb_core::budget::SPENT.to_owned());
        }
        add_python_frames(&mut record, &evidence.python_stack);
        record.survived = Some(false);
        verdicts::name_the_test(&mut record);
        self.save(subject, record);
        true
    }

    /// A Rust thread has ended by a panic, and its process goes on.
    pub fn thread_panicked(&mut self, subject: &Subject, snapshot: Snapshot, heard: &mut Listener) {
        let report = snapshot.report(Kind::Rust).or(heard.claim(Kind::Rust));
        self.save(subject, Record { survived: Some(true), ..compose(subject, report, Some(snapshot), None) });
    }

    pub fn recovered(&mut self, subject: &Subject, snapshot: Snapshot) {
        self.save(subject, verdicts::recovered(subject, snapshot));
    }

    /// Records the Elixir processes that have crashed so far.
    pub fn crashed_processes(&mut self, subject: &Subject, heard: &mut Listener) {
        while let Some(report) = heard.claim(Kind::ElixirProcess) {
            self.save(subject, Record { survived: Some(true), ..compose(subject, Some(report), None, None) });
        }
    }

    fn save(&mut self, subject: &Subject, mut record: Record) {
        let Some(capture) = Capture::begin() else { return };
        if record.source == "signal" && self.hook_saw_it(capture.home(), subject.pid) {
            return;
        }
        record.process = Process {
            pid: Some(subject.pid),
            argv: Some(subject.argv.clone()),
            executable: subject.executable.clone(),
            cwd: subject.cwd.clone(),
            runtime: Some(format!("gb-run/{}", record.language)),
            ..Process::default()
        };
        self.sign(&mut record);
        if let Ok(saved) = capture.save(record) {
            saved.announce();
        }
    }

    /// Makes a record one of this run's.
    pub fn sign(&self, record: &mut Record) {
        (record.run_id, record.trace_id) = (Some(self.run_id.clone()), Some(self.trace_id.clone()));
        record.parent_span = Some(self.parent_span.clone());
    }

    /// Some runtimes abort once their hook has recorded the exception.
    fn hook_saw_it(&self, home: &Path, pid: u32) -> bool {
        captures::of_run(home, &self.run_id).into_iter().filter(|entry| entry.pid == Some(pid)).any(|entry| {
            std::fs::read(entry.path).is_ok_and(|bytes| {
                serde_json::from_slice::<Record>(&bytes).is_ok_and(|it| it.survived == Some(false))
            })
        })
    }

    /// A command that failed and left no card gets one line, so that nobody looks for one in vain.
    pub fn own_up_to_a_miss(&self, ending: Ending) {
        // Above 128, a shell passes on a request to stop.
        let Ending::Exited(status @ (1..=128 | 160..)) = ending else { return };
        let is_missed = |home: PathBuf| !captures::any_since(&home, &self.run_id, self.started);
        if !settings::switch("GB_QUIET") && gb_core::folders::history().is_some_and(is_missed) {
            let _ = std::io::stderr().write_all(gb_core::notice::nothing_captured(status).as_bytes());
        }
    }
}

/// The panic that ended a process: the main thread's last, unless that only passed another thread's on.
fn fatal_panic(panics: &mut Vec<Snapshot>, ending: Ending) -> Option<Snapshot> {
    let last = panics.pop()?;
    match panics.pop().filter(|_| last.only_passes_on()) {
        Some(earlier) => Some(Snapshot { is_caught: None, ..earlier }),
        None => Some(Snapshot {
            is_caught: last.is_caught.filter(|_| ending != Ending::Exited(GO_PANIC)),
            ..last
        }),
    }
}

/// The printed report knows the words best, and the stopped process the frames.
pub fn compose(
    subject: &Subject,
    report: Option<Report>,
    snapshot: Option<Snapshot>,
    signal: Option<i32>,
) -> Record {
    let source = if report.is_some() {
        "stderr"
    } else if signal.is_some() {
        "signal"
    } else {
        "panic"
    };
    let mut record = Record { source: source.to_owned(), ..Record::default() };
    let detail = snapshot.as_ref().and_then(|it| it.detail.as_deref());
    record.failure.exception = signal.map_or_else(
        || Exception { type_name: "panic".to_owned(), ..Exception::default() },
        |it| fault(it, detail),
    );
    if let Some(report) = report {
        (record.language, record.thread) = (report.language.to_owned(), report.thread);
        (record.failure, record.traceback) = (report.failure, report.text);
    }
    record.values_missing = Some(match (&snapshot, subject.untraced_because, record.language.as_str()) {
        (.., "dart") => "Dart does not give them out".to_owned(),
        (.., "elixir") => "only those that Elixir printed are kept".to_owned(),
        (None, Some(reason), _) => format!("it was not traced: {reason}"),
        _ if subject.make == Make::Rust => {
            "its binary has no debug data for this code; set `debug = true` in Cargo's profile, without `strip`".to_owned()
        }
        _ if subject.make == Make::Go => "its binary has no debug data for this code; leave out -ldflags='-s -w'".to_owned(),
        _ => "its binary has no debug data for this code; build it with -g, unstripped".to_owned(),
    });
    if let Some(snapshot) = snapshot {
        record.thread = record.thread.or(snapshot.thread);
        (record.threads, record.threads_trimmed) = snapshot.threads;
        if own_frame(&snapshot.failure.frames).is_some() {
            record.values_missing = snapshot.values_missing;
        }
        if own_frame(&snapshot.failure.frames).is_some() || own_frame(&record.failure.frames).is_none() {
            (record.failure.frames, record.failure.frames_trimmed) =
                (snapshot.failure.frames, snapshot.failure.frames_trimmed);
            record.source = if source == "stderr" { "ptrace" } else { source }.to_owned();
        }
    }
    let by_make =
        [(Make::Go, "go"), (Make::Rust, "rust")].iter().find(|it| it.0 == subject.make).map(|it| it.1);
    let known = record.failure.blamed_frame().and_then(language_of).or(by_make);
    if known.is_some() || record.language.is_empty() {
        known.unwrap_or("c").clone_into(&mut record.language);
    }
    record
}

pub fn language_of(frame: &Frame) -> Option<&'static str> {
    Some(match frame.file.as_deref().filter(|_| !frame.is_library)?.rsplit('.').next()? {
        "c" => "c",
        "cc" | "cpp" | "cxx" | "hpp" | "hh" | "C" => "cpp",
        "rs" => "rust",
        "go" => "go",
        "swift" => "swift",
        _ => return None,
    })
}

/// The interpreter's own frames give way to the Python frames that they were running.
fn add_python_frames(record: &mut Record, written: &[u8]) {
    let mut frames = python_frames(&String::from_utf8_lossy(written));
    if frames.is_empty() {
        return;
    }
    let is_interpreter = |frame: &Frame| {
        frame.function.as_ref().is_some_and(|name| name.contains("PyEval_") || name.contains("PyObject_"))
    };
    let native = std::mem::take(&mut record.failure.frames);
    let first_native =
        native.iter().rposition(is_interpreter).map_or(native.len().saturating_sub(3), |at| at + 1);
    frames.extend(native.into_iter().skip(first_native).map(|frame| {
        let has_source = frame.file.as_ref().is_some_and(|file| Path::new(file).is_file());
        Frame { is_library: frame.is_library || !has_source, ..frame }
    }));
    (record.failure.frames, record.failure.frames_trimmed) = (frames, 0);
    "python".clone_into(&mut record.language);
    record.values_missing = Some("Python's own cannot be read once its interpreter has faulted".to_owned());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_status_of_windows_itself_is_a_fault() {
        let violation = 0xC000_0005_u32.cast_signed();
        assert_eq!(Ending::of_status(violation), Ending::Signalled(violation));
        assert_eq!(fault(violation, None).type_name, "STATUS_ACCESS_VIOLATION");
        // The last is Ctrl-C.
        for status in [0, 11, -1, 0xC000_013A_u32.cast_signed()] {
            assert_eq!(Ending::of_status(status), Ending::Exited(status));
        }
    }
}
