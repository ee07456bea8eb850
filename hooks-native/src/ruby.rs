//! Two functions for `shims/capture.rb`: one stores a failure, the other gives every frame's binding.

use std::ffi::{CStr, c_char, c_int, c_long, c_void};

use gb_core::value::Reach;

use crate::host::host;

/// Ruby's `VALUE`, in which 0 is `false`.
type Value = usize;

const MOST_FRAMES: c_long = 64;

#[unsafe(no_mangle)]
extern "C" fn Init_libgalaxy_brain() {
    define(c"store", store as *const c_void, 2).and(define(c"bindings", bindings as *const c_void, 1));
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

extern "C" fn store(_: Value, site: Value, draft: Value) -> Value {
    crate::capture(string(site), string(draft), ask);
    0
}

/// Yields to the block under protection, so that no exception jumps over our frames.
fn ask(handle: u64, reach: Reach) -> Option<String> {
    let question = format!("{handle} {} {} {}", reach.items, reach.keys, reach.chars);
    let question =
        host!(c"rb_str_new"(question.as_ptr() => *const u8, question.len() as c_long => c_long) -> Value);
    let (ask, mut raised) = (crate::host::symbol(c"rb_yield")?, 0);
    let answer =
        host!(c"rb_protect"(ask => *mut c_void, question => Value, &mut raised => *mut c_int) -> Value);
    (raised == 0).then(|| string(answer))?
}

/// Fills an array with the stack's locations, then with the binding of each.
extern "C" fn bindings(_: Value, array: Value) -> Value {
    extern "C" fn visit(inspector: *const c_void, array: Value) -> Value {
        fill(inspector, array).map_or(0, |()| array)
    }
    let open = || {
        Some(
            host!(c"rb_debug_inspector_open"(visit as *const c_void => *const c_void, array => Value) -> Value),
        )
    };
    open().unwrap_or(0)
}

fn fill(inspector: *const c_void, array: Value) -> Option<()> {
    let locations = host!(c"rb_debug_inspector_backtrace_locations"(inspector => *const c_void) -> Value);
    host!(c"rb_ary_push"(array => Value, locations => Value) -> Value);
    let size = host!(c"rb_intern"(c"size".as_ptr() => *const c_char) -> usize);
    let count = host!(c"rb_funcallv"(locations => Value, size => usize, 0 => c_int, 0 => usize) -> Value);
    for depth in 0..host!(c"rb_num2long"(count => Value) -> c_long).min(MOST_FRAMES) {
        let binding = host!(c"rb_debug_inspector_frame_binding_get"(inspector => *const c_void, depth => c_long) -> Value);
        host!(c"rb_ary_push"(array => Value, binding => Value) -> Value);
    }
    Some(())
}
