//! One failure is one record, however many loggers and handlers are told of it.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Mutex;

use gb_core::{Capture, budget, debug, store};

use crate::jni::{Object, Weak};
use crate::sighting::Sighting;
use crate::throwable::Throwables;
use crate::{Vm, failure, tasks};

const REMEMBERED: usize = 32;

#[derive(Clone, Copy)]
pub struct Reporter {
    pub source: &'static str,
    /// Of the table of watched methods.
    pub row: usize,
}

struct Reported {
    exception: Weak,
    row: usize,
    /// Without a trace it may be one object that is thrown for every failure, as compiled code does.
    has_trace: bool,
    record: Option<PathBuf>,
}

static REPORTED: Mutex<VecDeque<Reported>> = Mutex::new(VecDeque::new());

fn recall<T>(vm: Vm, exception: Object, look: impl FnOnce(&mut Reported) -> Option<T>) -> Option<T> {
    look(REPORTED.lock().ok()?.iter_mut().find(|it| vm.jni.refers_to(&it.exception, Some(exception)))?)
}

pub fn is_repeated(vm: Vm, exception: Object, reporter: Reporter) -> bool {
    let is_repeated = |earlier: &mut Reported| {
        Some(earlier.row != reporter.row || (earlier.has_trace && reporter.source != "uncaught"))
    };
    recall(vm, exception, is_repeated).unwrap_or(false)
}

pub fn is_reported(vm: Vm, exception: Object) -> bool {
    recall(vm, exception, |earlier| Some(earlier.has_trace)).unwrap_or(false)
}

pub fn report(vm: Vm, exception: Object, thread: Object, reporter: Reporter) -> Option<()> {
    let (sighting, thread, is_fatal) = budget::timed(|| {
        let thread = failure::thread_name(vm, thread);
        let is_fatal = reporter.source == "uncaught" && thread.as_deref() == Some("main");
        if is_repeated(vm, exception, reporter) {
            // What ends the process is recorded whole, even if its first report was only counted.
            is_fatal.then_some(())?;
            if let Some(record) = recall(vm, exception, |earlier| earlier.record.clone()) {
                if let Err(error) = store::mark_fatal(&record) {
                    debug!("jvm", "{} is not marked as fatal: {error}", record.display());
                }
                return None;
            }
        }
        let sighting = Sighting::of(Throwables::new(vm)?, exception)?;
        remember(vm, exception, reporter, sighting.has_trace);
        tasks::forget_failure(vm, exception);
        sighting.ask_for_values();
        Some((sighting, thread, is_fatal))
    })?;
    // From here core keeps the time.
    let mut capture = match is_fatal {
        true => Capture::begin()?,
        false => Capture::begin_repeat(sighting.site, sighting.has_values)?,
    };
    let Some(mut record) = failure::read(vm, &mut capture.walker, exception, reporter.source) else {
        debug!("jvm", "a failure from {} is left alone: it cannot be read", reporter.source);
        capture.set_aside();
        return None;
    };
    (record.thread, record.survived) = (thread, Some(!is_fatal));
    let saved = capture.save(record).ok()?;
    if is_fatal {
        saved.announce_at_exit()
    } else {
        saved.announce()
    }
    recall(vm, exception, |reported| reported.record.replace(saved.path));
    Some(())
}

fn remember(vm: Vm, exception: Object, reporter: Reporter, has_trace: bool) -> Option<()> {
    let mut all = REPORTED.lock().ok()?;
    all.push_front(Reported {
        exception: vm.jni.weak(exception)?,
        row: reporter.row,
        has_trace,
        record: None,
    });
    let kept = all.len().min(REMEMBERED);
    all.drain(kept..).for_each(|old| vm.jni.release(old.exception));
    Some(())
}
