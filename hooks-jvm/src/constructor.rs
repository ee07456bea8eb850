//! Sees each exception being made, by wrapping the native method that takes its stack trace.
//!
//! JVMTI's own exception events would not do: to be able to send them, HotSpot deoptimises every
//! frame that an exception unwinds, even while they are switched off. An idle wrapper reads the clock.

#![allow(unsafe_code)]

use std::ffi::c_void;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{LazyLock, OnceLock};
use std::time::Instant;

use gb_core::{budget, guarded};

use crate::jni::{Jni, Method, Object};
use crate::jvmti::Event;
use crate::{AGENT, IS_BUSY, Vm, answers, deaths, habits, handle, tasks, throws, watch};

const UPKEEP_MILLISECONDS: u64 = 250;

type FillInStackTrace = unsafe extern "system" fn(Jni, Option<Object>, i32) -> Option<Object>;

static METHOD: OnceLock<Method> = OnceLock::new();
static ORIGINAL: OnceLock<FillInStackTrace> = OnceLock::new();

pub fn intercept(vm: Vm) -> Option<()> {
    let class = vm.jni.find_class(c"java/lang/Throwable")?;
    let method = vm.jni.method(class, c"fillInStackTrace", c"(I)Ljava/lang/Throwable;")?;
    METHOD.set(method).ok()?;
    vm.jvmti.notify(Event::NativeMethodBind, true)?;
    // The JVM binds the method at its next call, and asks us then. It is the class's only native one.
    vm.jni.unbind_natives(class);
    vm.jni.construct(class);
    vm.jvmti.notify(Event::NativeMethodBind, false);
    is_intercepted().then_some(())
}

pub fn is_intercepted() -> bool {
    ORIGINAL.get().is_some()
}

/// # Safety
/// Only the JVM may call it, as the callback of [`Event::NativeMethodBind`].
pub unsafe extern "system" fn on_bind(
    _: *mut c_void,
    _: *mut c_void,
    _thread: Option<Object>,
    method: Method,
    address: *mut c_void,
    replacement: *mut *mut c_void,
) {
    if METHOD.get() == Some(&method) {
        // SAFETY: this is the code of a native instance method that takes an int and returns an object.
        ORIGINAL.get_or_init(|| unsafe { std::mem::transmute::<*mut c_void, FillInStackTrace>(address) });
        // SAFETY: the event is specified to pass a place for the address to bind.
        unsafe { replacement.write(fill_in_stack_trace as *mut c_void) };
    }
}

extern "system" fn fill_in_stack_trace(jni: Jni, exception: Option<Object>, unused: i32) -> Option<Object> {
    let Some(original) = ORIGINAL.get() else { return exception };
    // SAFETY: it gets the arguments that the JVM meant for it.
    let filled = unsafe { original(jni, exception, unused) };
    guarded(|| made(jni, exception?));
    filled
}

fn made(jni: Jni, exception: Object) -> Option<()> {
    (!IS_BUSY.get()).then_some(())?;
    answers::exception_is_made();
    let notes = habits::exception_is_made();
    let reach = AGENT.get()?.reads_locals.then(throws::reach).flatten();
    let copies = reach.is_some();
    let upkeep =
        deaths::exception_is_made() || ((watch::has_stepped_back() || tasks::any_waits()) && is_upkeep_due());
    // An exception that is pending belongs to the program, and our calls would clear it.
    if !(notes || copies || upkeep || tasks::any_waits()) || jni.has_pending_exception() {
        return None;
    }
    let collects = tasks::may_be_collection(jni, exception);
    (notes || copies || upkeep || collects).then_some(())?;
    handle(jni, |vm| {
        if notes {
            budget::worked(|| habits::note(vm, exception));
        }
        if collects {
            tasks::collected_by_get(vm);
        }
        if let Some(reach) = reach {
            throws::remember(vm, exception, reach);
        }
        // A new exception comes before each failure, so the agent needs no thread to wake it.
        if upkeep {
            tasks::save_abandoned(vm);
            watch::resume(vm);
        }
        Some(())
    });
    Some(())
}

fn is_upkeep_due() -> bool {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    static DUE_AT: AtomicU64 = AtomicU64::new(0);
    let now = START.elapsed().as_millis() as u64;
    DUE_AT.fetch_update(Relaxed, Relaxed, |due| (due <= now).then_some(now + UPKEEP_MILLISECONDS)).is_ok()
}
