//! A JVMTI agent. It copies the locals where an exception is made, under a budget, and stores the
//! exceptions that turn out to be failures. It runs the JDK's code only, never the program's.

#![allow(unsafe_code)]

mod answers;
mod collections;
mod constructor;
mod deaths;
mod failure;
mod futures;
mod habits;
mod jni;
mod jvmti;
mod logs;
mod marks;
mod reports;
mod request;
mod shares;
mod sighting;
mod slots;
#[cfg(target_os = "linux")]
mod snap;
mod sources;
mod tasks;
mod throwable;
mod throws;
mod values;
mod variables;
mod wanted;
mod watch;

use std::cell::Cell;
use std::ffi::{c_char, c_void};
use std::sync::OnceLock;

use gb_core::redact::Names;
use gb_core::settings::Limits;
use gb_core::value::Walker;
use gb_core::{budget, debug, guarded, settings};

use jni::{Class, Jni, Machine, Method, Object};
use jvmti::{Capability, Event, Jvmti};

struct Agent {
    machine: Machine,
    jvmti: Jvmti,
    /// False under `GB_LOCALS=0`.
    reads_locals: bool,
    limits: Limits,
    names: Names,
}

impl Agent {
    fn walker(&self) -> Walker {
        Walker::new(self.limits, self.names.clone())
    }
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
extern "system" fn Agent_OnLoad(machine: Machine, _options: *mut c_char, _reserved: *mut c_void) -> i32 {
    guarded(|| load(machine).map_err(|reason| debug!("jvm", "the agent does nothing: {reason}")).ok());
    0
}

fn load(machine: Machine) -> Result<(), &'static str> {
    if settings::switch("GB_DISABLE") {
        return Err("GB_DISABLE is set");
    }
    if AGENT.get().is_some() {
        return Err("it is loaded already");
    }
    let jvmti = Jvmti::of(machine).ok_or("this Java is older than 17")?;
    AGENT.get_or_init(|| Agent {
        machine,
        jvmti,
        reads_locals: settings::choice("GB_LOCALS") != Some(false),
        limits: Limits::from_environment(),
        names: Names::from_environment(),
    });
    // One agent alone can have breakpoints, and a debugger loaded after us must get them. Asking
    // now is what lets us ask again once all agents are in.
    jvmti.acquire(Capability::BreakpointEvents).ok_or(NO_BREAKPOINTS)?;
    jvmti.relinquish(Capability::BreakpointEvents).ok_or(NO_BREAKPOINTS)?;
    jvmti.acquire(Capability::LocalVariables).ok_or("this JVM shows no locals")?;
    for capability in [
        Capability::Bytecodes,
        Capability::SourceFileName,
        Capability::LineNumbers,
        Capability::NativeMethodBindEvents,
        Capability::VirtualThreads,
    ] {
        jvmti.acquire(capability);
    }
    let callbacks = [
        (Event::VmInit, on_start as *const c_void),
        (Event::VmDeath, on_death as *const c_void),
        (Event::ClassPrepare, on_class as *const c_void),
        (Event::Breakpoint, on_breakpoint as *const c_void),
        (Event::NativeMethodBind, constructor::on_bind as *const c_void),
        (Event::DataDumpRequest, on_request as *const c_void),
    ];
    // SAFETY: each has its event's parameters, as handles with the layout of the JVM's own types.
    let listening =
        unsafe { jvmti.set_callbacks(&callbacks) }.and_then(|()| jvmti.notify(Event::VmInit, true));
    listening.ok_or("this JVM sends no events")
}

const NO_BREAKPOINTS: &str = "another agent, such as a debugger, has the breakpoints";

thread_local!(static IS_BUSY: Cell<bool> = const { Cell::new(false) });

/// Runs a callback's work, unless it was our own work that caused the event.
fn handle(jni: Jni, work: impl FnOnce(Vm) -> Option<()>) {
    let Some(agent) = AGENT.get().filter(|_| !IS_BUSY.replace(true)) else { return };
    jni.scoped(|| work(Vm { jni, jvmti: agent.jvmti, agent }));
    IS_BUSY.set(false);
}

extern "system" fn on_start(_: *mut c_void, jni: Jni, _thread: Option<Object>) {
    handle(jni, |vm| {
        if vm.jvmti.acquire(Capability::BreakpointEvents).is_none() {
            debug!("jvm", "the agent does nothing: {NO_BREAKPOINTS}");
            return None;
        }
        deaths::this_thread_is_main();
        if constructor::intercept(vm).is_none() {
            debug!("jvm", "this JVM does not show where exceptions are made: no locals, and no tasks");
        }
        vm.jvmti.notify(Event::Breakpoint, true)?;
        vm.jvmti.notify(Event::VmDeath, true)?;
        vm.jvmti.notify(Event::DataDumpRequest, cfg!(target_os = "linux"))?;
        vm.jvmti.notify(Event::ClassPrepare, settings::captures_swallowed())?;
        vm.jvmti.loaded_classes()?.into_iter().for_each(|class| _ = watch::consider(vm, class));
        debug!("jvm", "armed on Java {}", vm.jvmti.property(c"java.vm.version").unwrap_or_default());
        Some(())
    });
}

extern "system" fn on_death(_: *mut c_void, jni: Jni) {
    handle(jni, tasks::end);
    debug!("jvm", "the JVM ends, {} ms in debt to the budget", budget::debt().as_millis());
}

extern "system" fn on_request(_: *mut c_void) {
    if let Some(_jni) = AGENT.get().and_then(|agent| agent.machine.jni()) {
        #[cfg(target_os = "linux")]
        handle(_jni, snap::answer);
    }
}

extern "system" fn on_class(_: *mut c_void, jni: Jni, _thread: Option<Object>, class: Option<Class>) {
    handle(jni, |vm| budget::worked(|| watch::consider(vm, class?)));
}

extern "system" fn on_breakpoint(
    _: *mut c_void,
    jni: Jni,
    thread: Option<Object>,
    method: Method,
    _location: i64,
) {
    budget::spend(shares::BREAKPOINT);
    handle(jni, |vm| watch::reached(vm, method, thread?));
}
