//! The locals where each recent exception was made. By the time that it is known to be a failure,
//! `finally` blocks and handlers have unwound its frames.
//!
//! Values are copied and not held, so that the collector sees the program as it would unobserved.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{LazyLock, Mutex};
use std::time::Instant;

use gb_core::budget::{self, Share};
use gb_core::debug;
use gb_core::record::Frame;
use gb_core::weight;

use crate::jni::{Object, Weak};
use crate::jvmti::StackFrame;
use crate::values::Values;
use crate::{Vm, sources, variables, wanted};

const THROWS_REMEMBERED: usize = 64;
/// For all copies together. The newest stays whatever it weighs, which core's walker bounds.
const MOST_BYTES: usize = 4 << 20;
const FRAMES_SEARCHED: usize = 100;
const FRAMES_WITH_VALUES: usize = 10;
/// Frameworks make thousands of these as they look for what is installed, and the JVM as it links lambdas.
const PROBES: [&str; 6] = [
    "java.lang.IncompatibleClassChangeError",
    "java.lang.NoSuchMethodError",
    "java.lang.ClassNotFoundException",
    "java.lang.NoClassDefFoundError",
    "java.lang.NoSuchFieldException",
    "java.lang.NoSuchMethodException",
];
const SCREENED_AT_ONCE: u64 = 200;
const SCREENED_PER_MILLISECOND: u64 = 1;

struct Throw {
    exception: Weak,
    /// Innermost first, with `module` and `function` to know them by.
    frames: Vec<Frame>,
    bytes: usize,
}

static THROWS: Mutex<VecDeque<Throw>> = Mutex::new(VecDeque::new());
static HAS_PASSED_OVER: AtomicBool = AtomicBool::new(false);

/// Which exceptions the budget has room to copy the locals of.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    All,
    /// Those from a place that has not thrown lately, below the project's code.
    New,
    /// Those that a failure without values has asked for.
    Wanted,
}

pub fn reach() -> Option<Reach> {
    if Share::THROWS.has_room() {
        return Some(Reach::All);
    }
    if !HAS_PASSED_OVER.load(Relaxed) {
        HAS_PASSED_OVER.store(true, Relaxed);
        debug!("jvm", "the budget for locals is spent: from now on they are copied as it is renewed");
    }
    wanted::is_waiting()
        .then_some(Reach::Wanted)
        .or_else(|| (Share::NEW_THROWS.has_room() && may_screen()).then_some(Reach::New))
}

/// A loop of caught exceptions is looked at only now and then.
fn may_screen() -> bool {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    static SCREENED: AtomicU64 = AtomicU64::new(0);
    let allowed = START.elapsed().as_millis() as u64 * SCREENED_PER_MILLISECOND + SCREENED_AT_ONCE;
    let next = |screened: u64| (screened < allowed).then(|| screened.max(allowed - SCREENED_AT_ONCE) + 1);
    SCREENED.fetch_update(Relaxed, Relaxed, next).is_ok()
}

fn is_new(vm: Vm, stack: &[StackFrame]) -> bool {
    let has_source =
        |frame: &StackFrame| sources::of_method(vm.jvmti, frame.method).is_some_and(|it| it.1.is_some());
    stack.iter().any(has_source)
        && budget::admits_throw(Vec::from_iter(stack.iter().map(|it| (it.method, it.location))))
}

/// Whether the budget has ever kept us from looking at an exception.
pub fn has_passed_over() -> bool {
    HAS_PASSED_OVER.load(Relaxed)
}

/// The exception is being made on this thread.
pub fn remember(vm: Vm, exception: Object, reach: Reach) {
    // Once, and so not charged: on a cold disk it could cost a script's first failure its values.
    sources::prepare(vm.jvmti);
    let started = Instant::now();
    if let Some((stack, maker)) = budget::worked(|| screen(vm, exception, reach)) {
        budget::timed(|| copy(vm, exception, &stack, maker));
    }
    if reach == Reach::Wanted {
        wanted::charge(started.elapsed());
    }
}

/// The stack of an exception whose locals are to be copied, and the depth of the frame that makes it.
fn screen(vm: Vm, exception: Object, reach: Reach) -> Option<(Vec<StackFrame>, usize)> {
    // There is no stack or heap left to work with.
    let kind = vm.jvmti.class_name(vm.jni.class_of(exception))?;
    (kind != "java.lang.StackOverflowError" && kind != "java.lang.OutOfMemoryError").then_some(())?;
    let may_be_wanted = reach == Reach::Wanted && wanted::any(|it| it.type_name == kind);
    let may_be_new =
        reach == Reach::New || (reach == Reach::Wanted && Share::NEW_THROWS.has_room() && may_screen());
    // Even a look at their stacks would leave nothing for a server's first failure.
    let is_a_probe = PROBES.contains(&kind.as_str());
    (reach == Reach::All || may_be_wanted || (may_be_new && !is_a_probe)).then_some(())?;
    let stack = vm.jvmti.stack(FRAMES_SEARCHED)?;
    let maker = stack.iter().position(|frame| is_making(vm, *frame, exception) != Some(true))?;
    if is_a_probe && !may_be_wanted {
        let callers = stack[maker..].iter().filter_map(|frame| sources::of_method(vm.jvmti, frame.method));
        { callers }.find(|(class, _)| !sources::is_platform(class)).and_then(|(_, source)| source)?;
    }
    let is_wanted = || {
        let method = vm.jvmti.qualified_name(stack[maker].method);
        wanted::any(|it| it.type_name == kind && Some(&it.method) == method.as_ref())
    };
    (reach == Reach::All || (may_be_wanted && is_wanted()) || (may_be_new && is_new(vm, &stack[maker..])))
        .then_some(())?;
    // Finding sources stops no other thread, and reading locals does.
    stack[maker..].iter().for_each(|frame| _ = sources::of_method(vm.jvmti, frame.method));
    Some((stack, maker))
}

fn copy(vm: Vm, exception: Object, stack: &[StackFrame], maker: usize) -> Option<()> {
    let frames = read_frames(vm, stack, maker)?;
    let bytes = weight::of_frames(&frames);

    let mut throws = THROWS.lock().ok()?;
    throws.push_front(Throw { exception: vm.jni.weak(exception)?, frames, bytes });
    let totals = throws.iter().take(THROWS_REMEMBERED).scan(0, |total, throw| {
        *total += throw.bytes;
        Some(*total)
    });
    let kept = totals.take_while(|total| *total <= MOST_BYTES).count().max(1);
    throws.drain(kept..).for_each(|old| vm.jni.release(old.exception));
    Some(())
}

/// Whether it is one of the exception's own frames, which its stack trace leaves out.
fn is_making(vm: Vm, frame: StackFrame, exception: Object) -> Option<bool> {
    let (name, _) = vm.jvmti.method_name(frame.method)?;
    let is_its_class = vm.jni.is_instance(exception, vm.jvmti.method_class(frame.method)?);
    Some(is_its_class && (name == "<init>" || name == "fillInStackTrace"))
}

fn read_frames(vm: Vm, stack: &[StackFrame], from: usize) -> Option<Vec<Frame>> {
    let locate = |depth: usize| {
        let class = vm.jvmti.method_class(stack[depth].method)?;
        let name = vm.jvmti.class_name(class).filter(|name| !name.contains("$$Lambda"))?;
        let source = sources::find(vm.jvmti, &name, || vm.jvmti.source_file(class));
        Some((depth, name, source))
    };
    let classes: Vec<_> = (from..stack.len()).filter_map(locate).collect();
    let (mut walker, mut values) = (vm.agent.walker(), Values::new(vm));
    let mut frames = Vec::new();
    for (depth, class, source) in classes {
        let is_wanted = sources::is_own(&class, source.as_deref())
            || (vm.agent.limits.all_frames && !sources::is_platform(&class));
        if is_wanted && frames.len() < FRAMES_WITH_VALUES {
            let function = Some(vm.jvmti.method_name(stack[depth].method)?.0);
            let mut frame = Frame { module: Some(class), function, ..Frame::default() };
            let locals = variables::locals(vm, None, stack[depth], depth);
            walker.fill(&mut values, &mut frame, locals.clone());
            if let Some(source) = source.filter(|_| frames.is_empty()) {
                variables::read_line(vm, &mut walker, &mut frame, stack[depth], &source, &locals);
            }
            frames.push(frame);
        }
    }
    Some(frames)
}

fn recall<T>(vm: Vm, exception: Object, look: impl FnOnce(&Throw) -> Option<T>) -> Option<T> {
    look(THROWS.lock().ok()?.iter().find(|throw| vm.jni.refers_to(&throw.exception, Some(exception)))?)
}

/// `None` if we did not see it being made, or have forgotten.
pub fn has_values(vm: Vm, exception: Object) -> Option<bool> {
    recall(vm, exception, |throw| Some(!throw.frames.is_empty()))
}

/// Gives the frames of an exception's stack trace (innermost first) the values that they had.
pub fn restore(vm: Vm, exception: Object, frames: &mut [Frame]) -> Option<()> {
    recall(vm, exception, |throw| {
        // The trace has no hidden frames, and the program may have replaced it.
        let mut rest = frames.iter_mut();
        for copied in &throw.frames {
            let is_same = |frame: &Frame| frame.module == copied.module && frame.function == copied.function;
            if let Some(position) = rest.as_slice().iter().position(is_same) {
                let frame = rest.nth(position)?;
                *frame = std::mem::take(frame).with_values_of(copied.clone());
            }
        }
        Some(())
    })
}
