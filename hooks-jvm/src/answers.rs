//! The error behind a status of 5xx: the one that the code which sets it has in hand.

use std::cell::Cell;

use crate::jni::Object;
use crate::throwable::Throwables;
use crate::{Vm, slots};

const FRAMES_SEARCHED: usize = 60;
/// Each read of a local stops every thread.
const MOST_READ: usize = 12;

thread_local!(static MAY_HOLD_AN_ERROR: Cell<bool> = const { Cell::new(false) });

pub fn exception_is_made() {
    MAY_HOLD_AN_ERROR.set(true);
}

/// Whether this thread has made an exception since it last answered or reported one.
pub fn take_suspicion() -> bool {
    MAY_HOLD_AN_ERROR.take()
}

/// The first argument of the method that has been reached.
pub fn failing_status(vm: Vm) -> Option<u16> {
    let status = u16::try_from(vm.jvmti.local(0, 1, b'I')?.integer()?).ok()?;
    (status >= 500).then_some(status)
}

pub fn error_in_hand(vm: Vm) -> Option<Object> {
    let throwable = vm.jni.find_class(c"java/lang/Throwable")?;
    let stack = vm.jvmti.stack(FRAMES_SEARCHED)?;
    let variables = stack.iter().enumerate().flat_map(|(depth, frame)| {
        let declared = vm.jvmti.variables(*frame).or_else(|| slots::variables(vm.jvmti, *frame));
        declared.into_iter().flatten().map(move |variable| (depth, variable))
    });
    // Without `-g` a variable has no declared type.
    let may_be_one = |descriptor: &str| {
        descriptor == "L" || ["Exception;", "Throwable;", "Error;"].iter().any(|it| descriptor.ends_with(it))
    };
    let candidates =
        variables.filter(|(_, it)| may_be_one(&it.descriptor) && !it.descriptor.starts_with('['));
    let mut held =
        candidates.take(MOST_READ).filter_map(|(depth, it)| vm.jvmti.local(depth, it.slot, b'L')?.object());
    held.find(|object| vm.jni.is_instance(*object, throwable)).map(|error| unwrapped(vm, error))
}

/// What a servlet throws is wrapped on its way to the filters. A container may log the one and answer for the other.
pub fn unwrapped(vm: Vm, error: Object) -> Object {
    let is_a_wrapper =
        vm.jvmti.class_name(vm.jni.class_of(error)).is_some_and(|name| name.ends_with("ServletException"));
    is_a_wrapper.then(|| Throwables::new(vm)?.stored_cause(error)).flatten().unwrap_or(error)
}
