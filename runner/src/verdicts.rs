//! Failures that are no death: a failing test, a recovered panic, and an exit that the program chose.

use gb_core::context::SourceKind;
use gb_core::record::{Exception, Frame, Record};

use crate::death::{Catcher, Ending, Evidence, Snapshot, Subject, compose};
use crate::reports::{self, Kind, Listener};

fn record(
    subject: &Subject,
    snapshot: Option<Snapshot>,
    source: &str,
    type_name: &str,
    message: String,
) -> Record {
    let mut record = compose(subject, None, snapshot, None);
    record.failure.exception = Exception { type_name: type_name.to_owned(), message, ..Exception::default() };
    Record { source: source.to_owned(), survived: Some(true), ..record }
}

/// What a process that has ended with a failing status has to show for it.
pub fn at_exit(
    subject: &Subject,
    ending: Ending,
    evidence: &mut Evidence,
    heard: &mut Listener,
) -> Vec<Record> {
    let failed = |mut snapshot: Snapshot| {
        let (test, message) = (test_in(&snapshot.failure.frames), snapshot.detail.take().unwrap_or_default());
        Record { test, ..record(subject, Some(snapshot), "test", "test failure", message) }
    };
    let mut records = Vec::from_iter(evidence.failed_checks.drain(..).map(failed));
    let summary = String::from_utf8_lossy(&evidence.test_summary);
    records.extend(
        reports::failed_rust_tests(&summary).map(|it| rust_test(subject, it, &mut evidence.test_panics)),
    );
    if let Some(snapshot) = evidence.fatal_log.take() {
        let message = reports::logged_words(&heard.last_line());
        records.push(Record {
            survived: Some(false),
            ..record(subject, Some(snapshot), "exit", "fatal", message)
        });
    }
    let said = String::from_utf8_lossy(evidence.main_error.as_deref().unwrap_or_default());
    if let Some(failure) = reports::returned_error(&said).filter(|_| ending == Ending::Exited(1)) {
        // With no frames, only its words tell one from another.
        let words = failure
            .exception
            .message
            .chars()
            .take_while(|it| !"\n\"'`/".contains(*it))
            .filter(|it| it.is_alphabetic());
        let group = failure.frames.is_empty().then(|| gb_core::text::digest(String::from_iter(words), 12));
        records.push(Record {
            failure,
            group,
            source: "main".to_owned(),
            survived: Some(false),
            values_missing: Some("`main` had returned, and its frames were gone; with anyhow, RUST_BACKTRACE=1 gives their lines".to_owned()),
            ..compose(subject, None, None, None)
        });
    }
    records
}

fn rust_test(subject: &Subject, (name, output): (&str, &str), panics: &mut Vec<Snapshot>) -> Record {
    let is_it = |frame: &Frame| {
        frame
            .function
            .as_deref()
            .and_then(|it| it.split_once("::"))
            .is_some_and(|(_, it)| it.trim_end_matches("::{{closure}}") == name)
    };
    let snapshot =
        panics.iter().rposition(|it| it.failure.frames.iter().any(is_it)).map(|at| panics.remove(at));
    let report =
        reports::claim_in(output.as_bytes(), Kind::Rust).or_else(|| snapshot.as_ref()?.report(Kind::Rust));
    let record = match (report, snapshot) {
        (None, None) => Record {
            values_missing: Some("the test ended with no panic".to_owned()),
            ..record(
                subject,
                None,
                "test",
                "test failure",
                output.trim().lines().last().unwrap_or_default().to_owned(),
            )
        },
        (report, snapshot) => compose(subject, report, snapshot, None),
    };
    Record {
        source: "test".to_owned(),
        test: Some(name.to_owned()),
        thread: None,
        survived: Some(true),
        ..record
    }
}

/// A panic that a server or a runtime has caught, and lives on after.
pub fn recovered(subject: &Subject, mut snapshot: Snapshot) -> Record {
    if snapshot.caught_by != Some(Catcher::Task) {
        let message = snapshot.detail.take().unwrap_or_default();
        return Record { thread: None, ..record(subject, Some(snapshot), "request", "panic", message) };
    }
    let record = compose(subject, snapshot.report(Kind::Rust), Some(snapshot), None);
    let task =
        record.failure.frames.iter().find(|frame| !frame.is_library).and_then(|it| it.function.clone());
    Record { source: "task".to_owned(), task, survived: Some(true), ..record }
}

/// A Go test that panics takes its process with it.
pub fn name_the_test(record: &mut Record) {
    let runs_a_test =
        record.failure.frames.iter().any(|it| it.function.as_deref() == Some("testing.tRunner"));
    if runs_a_test && gb_core::settings::captures_swallowed() {
        (record.test, record.source_kind) = (test_in(&record.failure.frames), Some(SourceKind::Test));
    }
}

/// From `shop.TestTotal.func1`, or `Cart_Total_Test::TestBody()`.
fn test_in(frames: &[Frame]) -> Option<String> {
    frames.iter().filter(|frame| !frame.is_library).find_map(|frame| {
        let name = frame.function.as_deref()?;
        if let Some((class, _)) = name.split_once("_Test::TestBody") {
            return Some(class.rsplit("::").next()?.replacen('_', ".", 1));
        }
        let is_a_tests =
            |part: &&str| ["Test", "Benchmark", "Fuzz", "Example"].iter().any(|it| part.starts_with(it));
        name.rsplit('/').next()?.split('.').skip(1).find(is_a_tests).map(str::to_owned)
    })
}
