//! The locals at each recent throw. By the time that a throw is known to be a failure, `finally`
//! blocks and handlers have unwound its frames.
//!
//! Values are copied and not held, so that the collector sees the program as it would unobserved.

use std::collections::VecDeque;
use std::sync::{LazyLock, Mutex};

use gb_core::record::Frame;
use gb_core::redact::Names;
use gb_core::settings::Limits;
use gb_core::value::Walker;

use crate::jni::{Object, Weak};
use crate::jvmti::StackFrame;
use crate::values::Values;
use crate::{Vm, slots, sources};

const THROWS_REMEMBERED: usize = 64;
const FRAMES_SEARCHED: usize = 100;
const FRAMES_WITH_VALUES: usize = 10;

struct Throw {
    exception: Weak,
    place: (usize, i64),
    /// Innermost first, with `module` and `function` to know them by.
    frames: Vec<Frame>,
}

static THROWS: Mutex<VecDeque<Throw>> = Mutex::new(VecDeque::new());
static SETTINGS: LazyLock<(Limits, Names)> =
    LazyLock::new(|| (Limits::from_environment(), Names::from_environment()));

pub fn remember(vm: Vm, exception: Object) -> Option<()> {
    // There is no stack or heap left to work with.
    let kind = vm.jvmti.class_name(vm.jni.class_of(exception))?;
    (kind != "java.lang.StackOverflowError" && kind != "java.lang.OutOfMemoryError").then_some(())?;
    let stack = vm.jvmti.stack(FRAMES_SEARCHED)?;
    let place = stack.first().map(|top| (top.method as usize, top.location))?;
    // A rethrow happens elsewhere. The same place again is a new failure with an old object.
    let is_rethrown = THROWS
        .lock()
        .ok()?
        .iter()
        .any(|it| it.place != place && vm.jni.refers_to(&it.exception, Some(exception)));
    (!is_rethrown).then_some(())?;

    let locate = |frame: &StackFrame| {
        let class = vm.jvmti.method_class(frame.method)?;
        let name = vm.jvmti.class_name(class)?;
        let source = sources::find(vm.jvmti, &name, || vm.jvmti.source_file(class));
        Some((name, source))
    };
    let classes: Vec<_> = stack.iter().map(locate).collect::<Option<_>>()?;
    let (limits, names) = &*SETTINGS;
    let (mut walker, mut values) = (Walker::new(*limits, names.clone()), Values::new(vm));
    let mut frames = Vec::new();
    for (depth, (class, source)) in classes.into_iter().enumerate() {
        let is_wanted = sources::is_own(&class, source.as_deref())
            || (limits.all_frames && !sources::is_platform(&class));
        if is_wanted && frames.len() < FRAMES_WITH_VALUES {
            let function = vm.jvmti.method_name(stack[depth].method).map(|(name, _)| name);
            let mut frame = Frame { module: Some(class), function, ..Frame::default() };
            let declared =
                vm.jvmti.variables(stack[depth]).or_else(|| slots::variables(vm.jvmti, stack[depth]));
            let read = declared.into_iter().flatten().filter(|it| !it.name.starts_with("$i$"));
            let read = read.filter_map(|it| Some((it.name, vm.jvmti.local(depth, it.slot, it.letter)?)));
            walker.fill(&mut values, &mut frame, read.collect());
            frames.push(frame);
        }
    }
    (!frames.is_empty()).then_some(())?;
    let mut throws = THROWS.lock().ok()?;
    throws.push_front(Throw { exception: vm.jni.weak(exception)?, place, frames });
    let kept = throws.len().min(THROWS_REMEMBERED);
    throws.drain(kept..).for_each(|old| vm.jni.release(old.exception));
    Some(())
}

/// Gives the frames of an exception's stack trace (innermost first) the values that they had.
pub fn restore(vm: Vm, exception: Object, frames: &mut [Frame]) -> Option<()> {
    let throws = THROWS.lock().ok()?;
    let throw = throws.iter().find(|throw| vm.jni.refers_to(&throw.exception, Some(exception)))?;
    // The trace was taken where the exception was made: maybe in a factory, and without hidden frames.
    let mut rest = frames.iter_mut();
    for copied in &throw.frames {
        let is_same = |frame: &Frame| frame.module == copied.module && frame.function == copied.function;
        if let Some(position) = rest.as_slice().iter().position(is_same) {
            let frame = rest.nth(position)?;
            (frame.values, frame.values_trimmed, frame.unkept) =
                (copied.values.clone(), copied.values_trimmed, copied.unkept.clone());
        }
    }
    Some(())
}
