//! One failure is one record, however many loggers and handlers are told of it.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, Once};

use gb_core::budget::Share;
use gb_core::{Capture, budget, debug, held, store, storm};

use crate::habits::{self, Situation};
use crate::jni::{Object, Weak};
use crate::sighting::Sighting;
use crate::throwable::Throwables;
use crate::{Vm, answers, failure, shares, tasks, throws};

const REMEMBERED: usize = 32;

#[derive(Clone, Copy)]
pub struct Reporter {
    pub source: &'static str,
    /// Of the table of watched methods.
    pub row: usize,
}

impl Reporter {
    /// In a test, what is logged or answered is a failure only if the test fails.
    fn awaits_a_verdict(self) -> bool {
        matches!(self.source, "logging" | "print" | "request") && IS_TEST_RUN.load(Relaxed)
    }
}

struct Reported {
    exception: Weak,
    is_held: bool,
    is_answered: bool,
    row: usize,
    /// Without a trace it may be one object that is thrown for every failure, as compiled code does.
    has_trace: bool,
    record: Option<PathBuf>,
}

static REPORTED: Mutex<VecDeque<Reported>> = Mutex::new(VecDeque::new());
static IS_TEST_RUN: AtomicBool = AtomicBool::new(false);

pub fn tests_begin() {
    IS_TEST_RUN.store(true, Relaxed);
}

fn recall<T>(vm: Vm, exception: Object, look: impl FnOnce(&mut Reported) -> Option<T>) -> Option<T> {
    look(REPORTED.lock().ok()?.iter_mut().find(|it| vm.jni.refers_to(&it.exception, Some(exception)))?)
}

fn is_repeated(vm: Vm, exception: Object, reporter: Reporter) -> bool {
    let is_repeated = |earlier: &mut Reported| {
        let is_known = earlier.row != reporter.row || (earlier.has_trace && reporter.source != "uncaught");
        Some(is_known && (!earlier.is_held || reporter.awaits_a_verdict()))
    };
    // A container wraps an error, and may log the one and answer 500 for the other.
    let wraps_one = || {
        let cause = Throwables::new(vm)?.stored_cause(exception)?;
        let is_in_a_request = |earlier: &Reported| {
            reporter.source == "request" || (earlier.is_answered && reporter.source == "logging")
        };
        recall(vm, cause, |earlier| Some(earlier.has_trace && is_in_a_request(earlier)))
    };
    recall(vm, exception, is_repeated).or_else(wraps_one).unwrap_or(false)
}

pub fn is_reported(vm: Vm, exception: Object) -> bool {
    recall(vm, exception, |earlier| Some(earlier.has_trace)).unwrap_or(false)
}

/// Reports the exception that `find` reads from a watched method's arguments, if it finds one.
pub fn reached(
    vm: Vm,
    thread: Object,
    reporter: Reporter,
    find: impl FnOnce() -> Option<Object>,
) -> Option<()> {
    let thread = budget::worked(|| failure::thread_name(vm, thread));
    let is_uncaught = reporter.source == "uncaught";
    let is_fatal = is_uncaught && thread.as_deref() == Some("main");
    let is_dispensable = !is_fatal && reporter.source != "test";
    if is_dispensable && is_spent(Share::REPORTS) {
        return None;
    }
    if reporter.awaits_a_verdict() {
        return held::has_room().then(|| report(vm, budget::timed(find)?, reporter, thread, false))?;
    }
    let situation = is_dispensable.then(|| budget::worked(|| Situation::now(vm, reporter.row))).flatten();
    if let Some(situation) = &situation
        && (situation.is_dismissed()
            || situation.suspect().is_some_and(|it| count(vm, it, reporter).is_some()))
    {
        return None;
    }
    // An exception that this thread did not make is most likely the one object that compiled code
    // throws again and again, so it gives way first.
    if is_dispensable && is_uncaught && !habits::thread_has_made_any() && is_spent(Share::COUNTS) {
        return None;
    }
    let exception = budget::timed(find);
    situation.inspect(|it| _ = it.learn(vm, exception));
    report(vm, exception?, reporter, thread, is_fatal)
}

fn is_spent(share: Share) -> bool {
    static SAID: Once = Once::new();
    let is_spent = !share.has_room();
    if is_spent {
        SAID.call_once(|| debug!("jvm", "the budget is spent: from now on some failures may go uncounted"));
    }
    is_spent
}

/// `None` if the exception may need more than to be counted.
fn count(vm: Vm, exception: Object, reporter: Reporter) -> Option<()> {
    // Locals are copied this late only for a failure that lacks them, and must not go to waste.
    let has_values = || budget::worked(|| throws::has_values(vm, exception)) == Some(true);
    if is_repeated(vm, exception, reporter) || (is_spent(shares::REPEATS) && !has_values()) {
        return Some(());
    }
    let sighting = budget::worked(|| Sighting::of(Throwables::new(vm)?, exception))?;
    let is_first_with_values = sighting.has_values && storm::lacks_values(sighting.site);
    (!is_first_with_values && storm::counted(sighting.site)).then_some(())?;
    budget::worked(|| remember(vm, exception, reporter, &sighting));
    Some(())
}

fn report(
    vm: Vm,
    exception: Object,
    reporter: Reporter,
    thread: Option<String>,
    is_fatal: bool,
) -> Option<()> {
    let sighting = budget::worked(|| {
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
        remember(vm, exception, reporter, &sighting);
        Some(sighting)
    })?;
    // From here core keeps the time.
    let mut capture = match is_fatal {
        true => Capture::begin()?,
        false if reporter.awaits_a_verdict() => Capture::begin_uncounted(sighting.site)?,
        false => Capture::begin_repeat(sighting.site, sighting.has_values)?,
    };
    let Some(mut record) = failure::read(vm, &mut capture.walker, exception, reporter.source) else {
        debug!("jvm", "a failure from {} is left alone: it cannot be read", reporter.source);
        capture.set_aside();
        return None;
    };
    (record.thread, record.survived) = (thread, Some(!is_fatal));
    if reporter.awaits_a_verdict() {
        held::keep(sighting.site, capture, record);
        return Some(());
    }
    let earlier = held::withdraw(sighting.site);
    record.request = record.request.take().or(earlier.and_then(|it| it.request));
    if reporter.source == "test" {
        held::settle(Some(record.test.as_deref().unwrap_or_default()));
    }
    let saved = capture.save(record).ok()?;
    if is_fatal {
        saved.announce_at_exit()
    } else {
        saved.announce()
    }
    recall(vm, exception, |reported| reported.record.replace(saved.path));
    Some(())
}

fn remember(vm: Vm, exception: Object, reporter: Reporter, sighting: &Sighting) -> Option<()> {
    answers::take_suspicion();
    tasks::forget_failure(vm, exception);
    sighting.ask_for_values();
    let mut all = REPORTED.lock().ok()?;
    all.push_front(Reported {
        exception: vm.jni.weak(exception)?,
        is_held: reporter.awaits_a_verdict(),
        is_answered: reporter.source == "request",
        row: reporter.row,
        has_trace: sighting.has_trace,
        record: None,
    });
    let kept = all.len().min(REMEMBERED);
    all.drain(kept..).for_each(|old| vm.jni.release(old.exception));
    Some(())
}
