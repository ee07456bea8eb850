//! A JVMTI agent. It copies the locals of each throw under a budget, and stores the throws that
//! turn out to be failures. It runs the JDK's code only, never the program's.

#![allow(unsafe_code)]

mod budget;
mod collections;
mod failure;
mod jni;
mod jvmti;
mod slots;
mod sources;
mod throws;
mod values;
mod watch;

use std::cell::Cell;
use std::ffi::{c_char, c_void};
use std::sync::OnceLock;

use gb_core::{guarded, settings};
use jni_sys::{JNIEnv, JavaVM, jmethodID, jobject};

use jni::{Jni, Machine, Object};
use jvmti::{Capability, Event, Jvmti};

struct Agent {
    machine: Machine,
    jvmti: Jvmti,
    /// `GB_LOCALS`
    locals: Option<bool>,
}

static AGENT: OnceLock<Agent> = OnceLock::new();

/// Both interfaces, for the length of one callback.
#[derive(Clone, Copy)]
struct Vm {
    jni: Jni,
    jvmti: Jvmti,
    agent: &'static Agent,
}

/// Whatever goes wrong, the JVM is told to go on.
#[unsafe(no_mangle)]
extern "system" fn Agent_OnLoad(machine: *mut JavaVM, _options: *mut c_char, _reserved: *mut c_void) -> i32 {
    guarded(|| (!settings::switch("GB_DISABLE") && AGENT.get().is_none()).then(|| load(Machine(machine)))?);
    0
}

fn load(machine: Machine) -> Option<()> {
    let jvmti = Jvmti(machine.environment(jvmti::VERSION)?);
    let locals = settings::choice("GB_LOCALS");
    AGENT.set(Agent { machine, jvmti, locals }).ok()?;
    // One agent alone can have breakpoints, and a debugger loaded after us must get them. Asking
    // now is what lets us ask again once all agents are in.
    jvmti.acquire(Capability::BreakpointEvents)?;
    jvmti.relinquish(Capability::BreakpointEvents)?;
    jvmti.acquire(Capability::LocalVariables)?;
    for capability in [Capability::Bytecodes, Capability::SourceFileName, Capability::VirtualThreads] {
        jvmti.acquire(capability);
    }
    if locals != Some(false) {
        jvmti.acquire(Capability::ExceptionEvents);
    }
    jvmti.set_callbacks(&[
        (Event::VmInit, on_start as *const c_void),
        (Event::VmDeath, on_death as *const c_void),
        (Event::ClassPrepare, on_class as *const c_void),
        (Event::Exception, on_throw as *const c_void),
        (Event::Breakpoint, on_breakpoint as *const c_void),
    ])?;
    jvmti.notify(Event::VmInit, true)
}

/// Runs a callback's work, unless it was our own work that caused the event.
fn handle(environment: *mut JNIEnv, work: impl FnOnce(Vm) -> Option<()>) {
    thread_local!(static BUSY: Cell<bool> = const { Cell::new(false) });
    let Some(agent) = AGENT.get().filter(|_| !BUSY.replace(true)) else { return };
    let jni = Jni(environment);
    jni.scoped(|| work(Vm { jni, jvmti: agent.jvmti, agent }));
    BUSY.set(false);
}

extern "system" fn on_start(_: *mut c_void, environment: *mut JNIEnv, _thread: jobject) {
    handle(environment, |vm| {
        vm.jvmti.acquire(Capability::BreakpointEvents)?;
        watch::begin(vm)?;
        vm.jvmti.notify(Event::Breakpoint, true)?;
        vm.jvmti.notify(Event::VmDeath, true)?;
        vm.jvmti.notify(Event::Exception, true)
    });
}

extern "system" fn on_death(_: *mut c_void, environment: *mut JNIEnv) {
    budget::stop_renewing();
    handle(environment, watch::end);
}

extern "system" fn on_class(_: *mut c_void, environment: *mut JNIEnv, _thread: jobject, class: jobject) {
    handle(environment, |vm| watch::consider(vm, Object::of(class)?));
}

extern "system" fn on_throw(
    _: *mut c_void,
    environment: *mut JNIEnv,
    _thread: jobject,
    _method: jmethodID,
    _location: i64,
    exception: jobject,
    _catcher: jmethodID,
    _catch_location: i64,
) {
    handle(environment, |vm| budget::spend(vm.agent, || throws::remember(vm, Object::of(exception)?)));
}

extern "system" fn on_breakpoint(
    _: *mut c_void,
    environment: *mut JNIEnv,
    thread: jobject,
    method: jmethodID,
    _location: i64,
) {
    handle(environment, |vm| watch::reached(vm, method, Object::of(thread)?));
}
