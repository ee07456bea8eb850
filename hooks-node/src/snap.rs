//! Lets `gb snap` ask a thread that runs JavaScript where it is. Node's own way to interrupt one reaches it in a
//! busy loop and wakes it when idle.

#![allow(unsafe_code)]

use std::ffi::{CStr, c_void};
use std::ptr::null_mut;
use std::sync::Mutex;

use gb_core::platform::inquiry;
use gb_core::threads::Thread;
use gb_core::{Capture, guarded, shim};
use napi::bindgen_prelude::Function;
use napi::{Env, JsValue, sys};
use napi_derive::napi;

use crate::{Read, ask};

const STUCK_MILLISECONDS: u64 = 250;

type Pointer = *mut c_void;
type Interrupt = unsafe extern "C" fn(Pointer, extern "C" fn(Pointer), Pointer);
type Constructor = unsafe extern "C" fn(Pointer, Pointer);
type Destructor = unsafe extern "C" fn(Pointer);

#[derive(Clone, Copy)]
struct Listener {
    interrupt: Interrupt,
    /// Of V8's `AllowJavascriptExecutionScope`.
    permit: (Constructor, Destructor),
    /// Node's `Environment`, Node-API's, a reference to the function that answers, and the isolate.
    addresses: [usize; 4],
}

/// Emptied before the environment is freed.
static LISTENER: Mutex<Option<Listener>> = Mutex::new(None);

fn symbol(name: &CStr) -> Option<Pointer> {
    // SAFETY: the name is a C string.
    Some(unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) }).filter(|it| !it.is_null())
}

/// For the main thread. `answer` runs in the middle of whatever the program is doing.
#[napi(catch_unwind)]
pub fn listen(env: Env, answer: Function<(), ()>) -> bool {
    guarded(|| {
        let [isolate, context, environment, interrupt, allow, forbid] = [
            c"_ZN2v87Isolate10GetCurrentEv",
            c"_ZN2v87Isolate17GetCurrentContextEv",
            c"_ZN4node21GetCurrentEnvironmentEN2v85LocalINS0_7ContextEEE",
            c"_ZN4node16RequestInterruptEPNS_11EnvironmentEPFvPvES2_",
            c"_ZN2v87Isolate29AllowJavascriptExecutionScopeC1EPS0_",
            c"_ZN2v87Isolate29AllowJavascriptExecutionScopeD1Ev",
        ]
        .map(symbol);
        let mut reference = null_mut();
        // SAFETY: each name spells its function's parameters, a `Local` is one pointer, and we are in a call from Node.
        let listener = unsafe {
            let call = |function: Pointer, given| {
                std::mem::transmute::<Pointer, unsafe extern "C" fn(Pointer) -> Pointer>(function)(given)
            };
            let isolate = std::mem::transmute::<Pointer, unsafe extern "C" fn() -> Pointer>(isolate?)();
            let environment = Some(call(environment?, call(context?, isolate))).filter(|it| !it.is_null())?;
            (sys::napi_create_reference(env.raw(), answer.raw(), 1, &mut reference) == sys::Status::napi_ok)
                .then_some(())?;
            let addresses = [environment as usize, env.raw() as usize, reference as usize, isolate as usize];
            let permit = (
                std::mem::transmute::<Pointer, Constructor>(allow?),
                std::mem::transmute::<Pointer, Destructor>(forbid?),
            );
            Listener { interrupt: std::mem::transmute::<Pointer, Interrupt>(interrupt?), permit, addresses }
        };
        env.add_env_cleanup_hook((), |()| _ = LISTENER.lock().map(|mut it| it.take())).ok()?;
        LISTENER.lock().ok()?.replace(listener).is_none().then(|| inquiry::listen(interrupt_main).ok())?
    })
    .is_some()
}

fn interrupt_main() {
    if let Ok(Some(listener)) = LISTENER.lock().as_deref() {
        // SAFETY: any thread may call it, and the lock keeps the environment from being freed.
        unsafe { (listener.interrupt)(listener.addresses[0] as Pointer, on_interrupt, null_mut()) }
    }
}

extern "C" fn on_interrupt(_: Pointer) {
    let Some(Listener { addresses: [_, env, reference, isolate], permit: (allow, forbid), .. }) =
        LISTENER.lock().ok().and_then(|it| *it)
    else {
        return;
    };
    let (env, mut scope, mut function, mut nothing) =
        (env as sys::napi_env, null_mut(), null_mut(), null_mut());
    // Node forbids scripts in an addon's interrupt. V8 does not, and runs the inspector's in the same place.
    let mut permit = [0usize; 8];
    // SAFETY: this is the environment's own thread, and each call gets what the one before it gave. The permit
    // takes four words at most.
    unsafe {
        allow(permit.as_mut_ptr().cast(), isolate as Pointer);
        if sys::napi_open_handle_scope(env, &mut scope) == sys::Status::napi_ok {
            sys::napi_get_reference_value(env, reference as sys::napi_ref, &mut function);
            sys::napi_get_undefined(env, &mut nothing);
            sys::napi_call_function(env, nothing, function, 0, null_mut(), &mut nothing);
            sys::napi_get_and_clear_last_exception(env, &mut nothing);
            sys::napi_close_handle_scope(env, scope);
        }
        forbid(permit.as_mut_ptr().cast());
    }
}

/// Whether the event loop has not turned for a while, so that a pause delays nothing that would have run.
fn is_stuck(env: &Env) -> Option<bool> {
    let (event_loop, now, clock) = (env.get_uv_event_loop().ok()?, symbol(c"uv_now")?, symbol(c"uv_hrtime")?);
    // SAFETY: these are libuv's functions with their signatures, and the loop is this thread's.
    let (turned, nanoseconds) = unsafe {
        (
            std::mem::transmute::<Pointer, unsafe extern "C" fn(Pointer) -> u64>(now)(event_loop.cast()),
            std::mem::transmute::<Pointer, unsafe extern "C" fn() -> u64>(clock)(),
        )
    };
    Some((nanoseconds / 1_000_000).saturating_sub(turned) > STUCK_MILLISECONDS)
}

/// The stack of the main thread as a draft's frames, the name and the wait of all else, and why values lack.
type Description = (String, Vec<Vec<String>>, Option<String>);

/// `describe` is told whether it may take long.
#[napi(catch_unwind)]
pub fn answer_snap(env: Env, runtime: String, describe: Function<bool, Description>, read: Read) {
    guarded(|| {
        inquiry::answer(|insists: bool| {
            let (frames, pending, values_missing) =
                describe.call(insists || is_stuck(&env) == Some(true)).ok()?;
            let mut frames = shim::frames(Capture::begin()?, &frames, |it, reach| ask(&read, it, reach))?;
            frames.iter_mut().for_each(|frame| frame.lookup = None);
            let main = Thread {
                name: "main".to_owned(),
                waits_on: frames.is_empty().then(|| "its event loop".to_owned()),
                frames,
                ..Thread::default()
            };
            let waiting = |work: Vec<String>| {
                Some(Thread {
                    name: work.first()?.clone(),
                    waits_on: work.get(1).cloned(),
                    ..Thread::default()
                })
            };
            Some((
                runtime,
                Vec::from_iter([main].into_iter().chain(pending.into_iter().filter_map(waiting))),
                values_missing,
            ))
        })
    });
}
