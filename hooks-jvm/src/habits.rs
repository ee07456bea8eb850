//! Knows a repeat without reading a breakpoint's arguments.
//!
//! To read a local the JVM stops every thread, which on a busy machine takes milliseconds. But a thread
//! mostly reports the exception that it made last, or a cause of it. Once the arguments have shown that
//! for one stack and one chain of types, a budget that is short takes it on trust. Trust only ever adds
//! to the count of a failure that has its records already.

use std::cell::Cell;
use std::collections::{BTreeMap, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use gb_core::budget::Share;
use gb_core::debug;

use crate::Vm;
use crate::jni::{Object, Weak};
use crate::throwable::Throwables;

const EXCEPTIONS_REMEMBERED: usize = 32;
const HABITS_REMEMBERED: usize = 1024;
const FRAMES_COMPARED: usize = 24;
const CAUSES_COMPARED: usize = 6;
/// After a report, this many exceptions are noted. A loop of caught ones then costs no more.
const NOTED_PER_REPORT: u64 = 1000;

#[derive(Clone, Copy)]
enum Latest {
    None,
    Unnoted,
    Numbered(u64),
}

struct Made {
    number: u64,
    exception: Weak,
    /// A bit for each row of the watched methods that has been reached since. Each trusts it once.
    rows: u64,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Habit {
    /// The exception at this depth of the chain is reported.
    Reports(usize),
    /// It is no failure: a warning, say.
    Dismisses,
    /// The arguments must be read each time.
    Varies,
}

thread_local!(static LATEST: Cell<Latest> = const { Cell::new(Latest::None) });
static MADE: Mutex<VecDeque<Made>> = Mutex::new(VecDeque::new());
static HABITS: Mutex<BTreeMap<u64, Habit>> = Mutex::new(BTreeMap::new());
static LEFT_TO_NOTE: AtomicU64 = AtomicU64::new(0);

/// Called for every exception that the program makes. Says whether to [`note`] it.
pub fn exception_is_made() -> bool {
    let is_noted = LEFT_TO_NOTE.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).is_ok();
    if !is_noted {
        LATEST.set(Latest::Unnoted);
    }
    is_noted
}

pub fn thread_has_made_any() -> bool {
    !matches!(LATEST.get(), Latest::None)
}

pub fn note(vm: Vm, exception: Object) -> Option<()> {
    // Loggers make a bare `Throwable` to find their caller, as Tomcat's does for each line.
    (!Throwables::new(vm)?.is_bare(exception)).then_some(())?;
    LATEST.set(Latest::Unnoted);
    let mut all = MADE.lock().ok()?;
    let number = all.front().map_or(0, |newest| newest.number + 1);
    all.push_front(Made { number, exception: vm.jni.weak(exception)?, rows: 0 });
    LATEST.set(Latest::Numbered(number));
    let kept = all.len().min(EXCEPTIONS_REMEMBERED);
    all.drain(kept..).for_each(|old| vm.jni.release(old.exception));
    Some(())
}

/// A watched method has been reached, by a thread whose latest exception we know.
pub struct Situation {
    key: u64,
    /// That exception, and its causes.
    chain: Vec<Object>,
}

impl Situation {
    pub fn now(vm: Vm, row: usize) -> Option<Self> {
        (!Share::THROWS.has_room()).then_some(())?;
        LEFT_TO_NOTE.store(NOTED_PER_REPORT, Relaxed);
        let Latest::Numbered(number) = LATEST.get() else { return None };
        let latest = {
            let mut all = MADE.lock().ok()?;
            let made = all.iter_mut().find(|it| it.number == number && it.rows & (1 << row) == 0)?;
            made.rows |= 1 << row;
            vm.jni.upgrade(&made.exception)?
        };
        let throwables = Throwables::new(vm)?;
        let chain = std::iter::successors(Some(latest), |it| throwables.stored_cause(*it));
        let chain = Vec::from_iter(chain.take(CAUSES_COMPARED));
        let mut hasher = DefaultHasher::new();
        vm.jvmti.stack(FRAMES_COMPARED)?.iter().for_each(|it| (it.method, it.location).hash(&mut hasher));
        chain.iter().for_each(|it| vm.jvmti.class_descriptor(vm.jni.class_of(*it)).hash(&mut hasher));
        Some(Self { key: hasher.finish(), chain })
    }

    fn habit(&self) -> Option<Habit> {
        HABITS.lock().ok()?.get(&self.key).copied()
    }

    /// The exception that is usually reported here.
    pub fn suspect(&self) -> Option<Object> {
        let Habit::Reports(depth) = self.habit()? else { return None };
        self.chain.get(depth).copied()
    }

    /// One line may log at several levels, so this is trusted only when the budget is far shorter.
    pub fn is_dismissed(&self) -> bool {
        !Share::COUNTS.has_room() && matches!(self.habit(), Some(Habit::Dismisses))
    }

    /// With what the arguments have shown to be reported.
    pub fn learn(&self, vm: Vm, reported: Option<Object>) -> Option<()> {
        let depth = |reported| self.chain.iter().position(|it| vm.jni.same(*it, reported));
        let habit = reported.map_or(Habit::Dismisses, |it| depth(it).map_or(Habit::Varies, Habit::Reports));
        let mut habits = HABITS.lock().ok()?;
        if habits.len() >= HABITS_REMEMBERED {
            habits.clear();
        }
        let known = habits.entry(self.key).or_insert_with(|| {
            debug!("jvm", "a place that reports exceptions has the habit {habit:?}");
            habit
        });
        if *known != habit {
            *known = Habit::Varies;
        }
        Some(())
    }
}
