//! What `shims/capture.rb` needs of native code: core, every frame's binding, and a cheap look at each raise.
//!
//! Ruby may jump out of any call that runs its code, so nothing with a destructor is alive across one,
//! unless the call is protected.

use std::ffi::{CStr, c_char, c_int, c_long, c_void};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use gb_core::budget::{self, Share};
use gb_core::record::Frame;
use gb_core::storm::Site;
use gb_core::value::Reach;
use gb_core::{Capture, copies, guarded, shim};

use crate::host::host;

/// Ruby's `VALUE`.
type Value = usize;

const FALSE: Value = 0;
const MOST_FRAMES: c_long = 200;
const RAISE_EVENT: u32 = 0x80;

#[unsafe(no_mangle)]
extern "C" fn Init_libgalaxy_brain() {
    for (name, function, arguments) in [
        (c"watch_raises", watch_raises as *const c_void, 1),
        (c"within_budget", within_budget as *const c_void, 0),
        (c"bindings", bindings as *const c_void, 1),
        (c"copy", copy as *const c_void, 1),
        (c"copied?", is_copied as *const c_void, 1),
        (c"names_at", names_at as *const c_void, 2),
        (c"store", store as *const c_void, 2),
        (c"turn_fatal", turn_fatal as *const c_void, 2),
        (c"log", log as *const c_void, 1),
    ] {
        define(name, function, arguments);
    }
}

fn define(name: &CStr, function: *const c_void, arguments: c_int) -> Option<()> {
    let module = host!(c"rb_define_module"(c"GalaxyBrainHook".as_ptr() => *const c_char) -> Value);
    host!(c"rb_define_singleton_method"(module => Value, name.as_ptr() => *const c_char, function => *const c_void, arguments => c_int) -> ());
    Some(())
}

/// The shim passes strings that end in a zero of their own.
fn string(mut value: Value) -> Option<String> {
    let bytes = host!(c"rb_string_value_ptr"(&mut value => *mut Value) -> *const c_char);
    // SAFETY: as above, and the string is copied before Ruby runs again.
    unsafe { crate::text(bytes) }
}

fn call(receiver: Value, name: &CStr, arguments: &[Value]) -> Option<Value> {
    let name = host!(c"rb_intern"(name.as_ptr() => *const c_char) -> usize);
    let count = arguments.len() as c_int;
    Some(
        host!(c"rb_funcallv"(receiver => Value, name => usize, count => c_int, arguments.as_ptr() => *const Value) -> Value),
    )
}

extern "C" fn log(_: Value, line: Value) -> Value {
    crate::log("ruby", string(line));
    FALSE
}

extern "C" fn watch_raises(_: Value, carrier_class: Value) -> Value {
    let watch = || {
        let point = host!(c"rb_tracepoint_new"(FALSE => Value, RAISE_EVENT => u32, on_raise as *const c_void => *const c_void, carrier_class => Value) -> Value);
        // What this returns is no object, and must not reach Ruby.
        Some(host!(c"rb_tracepoint_enable"(point => Value) -> Value))
    };
    watch();
    FALSE
}

/// Past the budget no Ruby runs, and a raise costs what it did.
extern "C" fn on_raise(point: Value, carrier_class: Value) {
    let place = || Some((host!(c"rb_sourcefile"() -> usize), host!(c"rb_sourceline"() -> c_int)));
    if budget::admits_throw(place()) {
        budget::worked(|| tell_shim(carrier_class, point));
    }
}

/// An interrupt, such as a timeout, must not land in this event: the thread would stay marked as raising,
/// and its next raise would be fatal ("exception reentered"). Ruby holds all interrupts back while it asks
/// an error for its backtrace, so the shim works in the `backtrace` of an error of our own.
fn tell_shim(carrier_class: Value, point: Value) -> Option<()> {
    extern "C" fn raise(carrier: Value) -> Value {
        let raise = || {
            host!(c"rb_set_errinfo"(carrier => Value) -> ());
            // Nil stands for the current error. Naming it would call a method, and so let interrupts in.
            host!(c"rb_exc_raise"(nil()? => Value) -> ());
            Some(())
        };
        raise();
        FALSE
    }
    let carrier = host!(c"rb_obj_alloc"(carrier_class => Value) -> Value);
    host!(c"rb_iv_set"(carrier => Value, c"@point".as_ptr() => *const c_char, point => Value) -> Value);
    let mut jump = 0;
    // Ruby puts the program's `$!` back after the event.
    host!(c"rb_protect"(raise as *const c_void => *const c_void, carrier => Value, &mut jump => *mut c_int) -> Value);
    Some(())
}

/// Its number differs between versions.
fn nil() -> Option<Value> {
    let empty = host!(c"rb_ary_new"() -> Value);
    Some(host!(c"rb_ary_pop"(empty => Value) -> Value))
}

/// The block's value, or `false` if the budget has no room to look at a failure.
extern "C" fn within_budget(_: Value) -> Value {
    static HAS_SAID_SO: AtomicBool = AtomicBool::new(false);
    if Share::REPORTS.has_room() {
        return budget::worked(|| Some(host!(c"rb_yield"(FALSE => Value) -> Value))).unwrap_or(FALSE);
    }
    if !HAS_SAID_SO.swap(true, Relaxed) {
        crate::log("ruby", Some("the budget is spent, so threads that die may go uncounted".to_owned()));
    }
    FALSE
}

extern "C" fn copy(_: Value, frames: Value) -> Value {
    let number = asking_block(|ask| guarded(|| shim::copy_frames(Capture::begin()?, &string(frames)?, ask)));
    number.and_then(|number| Some(host!(c"rb_uint2inum"(number as usize => usize) -> Value))).unwrap_or(FALSE)
}

/// The words of a line and of those just above it, with spaces between.
extern "C" fn names_at(_: Value, file: Value, line: Value) -> Value {
    let names = || {
        let line = host!(c"rb_num2long"(line => Value) -> c_long) as u32;
        let mut frame = Frame {
            file: Some(std::path::absolute(string(file)?).ok()?.to_str()?.to_owned()),
            line: Some(line),
            ..Frame::default()
        };
        let names = Capture::begin()?.names_at(&mut frame).join(" ");
        Some(host!(c"rb_utf8_str_new"(names.as_ptr() => *const u8, names.len() as c_long => c_long) -> Value))
    };
    guarded(names).unwrap_or(FALSE)
}

extern "C" fn is_copied(_: Value, number: Value) -> Value {
    let is_kept = || Some(copies::has(host!(c"rb_num2long"(number => Value) -> c_long) as u32));
    if is_kept() == Some(true) { number } else { FALSE }
}

extern "C" fn store(_: Value, site: Value, draft: Value) -> Value {
    asking_block(|ask| crate::capture(string(site), string(draft), ask));
    FALSE
}

extern "C" fn turn_fatal(_: Value, site: Value, source: Value) -> Value {
    let (site, source) = (string(site), string(source));
    guarded(|| Some(gb_core::turn_fatal(Site::of(site?), &source?)));
    FALSE
}

/// Lets core put questions to the block. What leaves the block, such as a signal handler's `exit`, is the
/// program's: it goes on its way once core has returned.
fn asking_block<T: Copy>(work: impl FnOnce(&mut dyn FnMut(u64, Reach) -> Option<String>) -> T) -> T {
    let mut jump: c_int = 0;
    let outcome = work(&mut |handle, reach| {
        (jump == 0).then_some(())?;
        let question = format!("{handle} {} {} {}", reach.items, reach.keys, reach.chars);
        let question =
            host!(c"rb_str_new"(question.as_ptr() => *const u8, question.len() as c_long => c_long) -> Value);
        let ask = crate::host::symbol(c"rb_yield")?;
        let answer =
            host!(c"rb_protect"(ask => *mut c_void, question => Value, &mut jump => *mut c_int) -> Value);
        (jump == 0).then(|| string(answer))?
    });
    let resume = || {
        host!(c"rb_jump_tag"(jump => c_int) -> ());
        Some(())
    };
    (jump != 0).then(resume);
    outcome
}

/// Fills an array with the stack's locations, then with the binding of each.
extern "C" fn bindings(_: Value, array: Value) -> Value {
    extern "C" fn visit(inspector: *const c_void, array: Value) -> Value {
        fill(inspector, array).map_or(FALSE, |()| array)
    }
    let open = || {
        Some(
            host!(c"rb_debug_inspector_open"(visit as *const c_void => *const c_void, array => Value) -> Value),
        )
    };
    open().unwrap_or(FALSE)
}

fn fill(inspector: *const c_void, array: Value) -> Option<()> {
    let locations = host!(c"rb_debug_inspector_backtrace_locations"(inspector => *const c_void) -> Value);
    host!(c"rb_ary_push"(array => Value, locations => Value) -> Value);
    let count = call(locations, c"size", &[])?;
    for depth in 0..host!(c"rb_num2long"(count => Value) -> c_long).min(MOST_FRAMES) {
        let binding = host!(c"rb_debug_inspector_frame_binding_get"(inspector => *const c_void, depth => c_long) -> Value);
        host!(c"rb_ary_push"(array => Value, binding => Value) -> Value);
    }
    Some(())
}
