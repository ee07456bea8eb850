//! Turns what the preloaded handler wrote at a fault into a record, resolving its addresses now.

use std::fs;
use std::path::Path;

use gb_core::record::{Failure, Frame, Process, Record};
use gb_core::settings::Limits;
use gb_core::{Capture, store};
use object::Object;

use super::binary::{Binaries, Layout};
use super::unwind::StackFrame;
use super::variables::frames_at;
use crate::death;

const LARGEST_NOTE: u64 = 16 << 20;

/// A note whose process is still running is left: an earlier handler may have recovered.
pub fn import_faults(home: &Path) {
    for note in fs::read_dir(home.join(store::FAULTS)).into_iter().flatten().flatten() {
        let name = note.file_name().to_string_lossy().into_owned();
        let pid: Option<u32> = name.split('-').next().and_then(|pid| pid.parse().ok());
        let state = pid.and_then(|pid| crate::linux::ptrace::status(pid as i32, "State"));
        let written = note.metadata().and_then(|found| found.modified()).ok();
        let is_recent =
            written.and_then(|time| time.elapsed().ok()).is_some_and(|age| age.as_secs() < 86_400);
        if state.is_some_and(|state| !state.starts_with('Z')) && is_recent {
            continue;
        }
        let text = gb_core::platform::read_regular_file(&note.path(), LARGEST_NOTE).unwrap_or_default();
        let stored =
            record(&String::from_utf8_lossy(&text), pid).zip(written).map(|(mut record, written)| {
                record.ts = store::written(written.try_into().unwrap_or_default());
                record.id = store::id_from(&record.ts, &gb_core::text::digest(&name, 6));
                Capture::with(home.to_owned(), Limits::from_environment()).save_late(record)
            });
        if stored.is_none_or(|stored| stored.is_ok()) {
            let _ = fs::remove_file(note.path());
        }
    }
}

/// The note has lines of a key and a value, and those of `/proc/self/maps`.
fn record(note: &str, pid: Option<u32>) -> Option<Record> {
    let values =
        |key: &'static str| note.lines().filter_map(move |line| line.strip_prefix(key)?.strip_prefix(' '));
    let numbers = |key| values(key).filter_map(|number| u64::from_str_radix(number, 16).ok());
    let signal = numbers("signal").next()? as i32;
    let layout = Layout::parse(note);
    let mut binaries = Binaries::default();
    let mut frames: Vec<Frame> = Vec::new();
    for (depth, counter) in numbers("frame").enumerate() {
        let address = counter.saturating_sub((depth > 0).into());
        // The handler noted how each binary began, which holds its build id.
        let is_same_build = |(binary, _): &(&super::binary::Binary, u64)| {
            binary
                .file
                .build_id()
                .ok()
                .flatten()
                .map(gb_core::text::hex)
                .is_some_and(|id| values("header").any(|it| it.contains(&id)))
        };
        match (binaries.at(&layout, address).filter(is_same_build), layout.file_at(address)) {
            (None, Some((path, offset))) => frames.push(Frame {
                module: Some(format!("{}+{offset:#x}", path.display())),
                is_library: true,
                ..Frame::default()
            }),
            (binary, _) => {
                let frame =
                    StackFrame { address, binary, registers: [None; 17], base: None, was_interrupted: false };
                frames.extend(frames_at(&frame).into_iter().map(|(frame, _)| frame));
            }
        }
    }
    frames.reverse();
    let detail = numbers("code")
        .zip(numbers("address"))
        .next()
        .and_then(|(code, address)| super::describe(signal, code as i32, address));
    let failure = Failure { exception: death::fault(signal, detail.as_deref()), frames, frames_trimmed: 0 };
    let executable = values("executable").next().map(str::to_owned);
    let is_resolved = failure.blamed_frame().is_some_and(|frame| frame.line.is_some());
    let unresolved =
        if is_resolved { "" } else { "; lines need the same build of the binary, with debug data" };
    Some(Record {
        language: failure.blamed_frame().and_then(death::language_of).unwrap_or("c").to_owned(),
        source: "signal".to_owned(),
        survived: Some(false),
        values_missing: Some(format!("a signal handler cannot read them safely, and gb-run can{unresolved}")),
        process: Process {
            pid,
            cwd: values("cwd").next().map(str::to_owned),
            argv: executable.clone().map(|it| vec![it]),
            executable,
            ..Process::default()
        },
        failure,
        ..Record::default()
    })
}
