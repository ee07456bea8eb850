//! `capture(draft, read)` and `log(line)` for the Lua shims.

use std::ffi::{c_char, c_int, c_void};
use std::ptr::null_mut;

use gb_core::value::Reach;

use crate::host::host;

type State = *mut c_void;

#[unsafe(no_mangle)]
extern "C" fn gb_lua_capture(lua: State) -> c_int {
    crate::capture(None, string_at(lua, 1), |handle, reach| ask(lua, handle, reach));
    0
}

#[unsafe(no_mangle)]
extern "C" fn gb_lua_log(lua: State) -> c_int {
    crate::log("lua", string_at(lua, 1));
    0
}

fn string_at(lua: State, index: c_int) -> Option<String> {
    let string =
        host!(c"lua_tolstring"(lua => State, index => c_int, null_mut() => *mut usize) -> *const c_char);
    // SAFETY: Lua's strings end in a zero, and this one is on its stack.
    unsafe { crate::text(string) }
}

/// A protected call, so that no error of Lua's jumps over our frames.
fn ask(lua: State, handle: u64, reach: Reach) -> Option<String> {
    host!(c"lua_settop"(lua => State, 2 => c_int) -> ());
    host!(c"lua_pushvalue"(lua => State, 2 => c_int) -> ());
    for number in [handle as usize, reach.items, reach.keys, reach.chars] {
        host!(c"lua_pushinteger"(lua => State, number as i64 => i64) -> ());
    }
    let status = host!(c"lua_pcallk"(lua => State, 4 => c_int, 1 => c_int, 0 => c_int, 0 => isize, 0 => usize) -> c_int);
    (status == 0).then(|| string_at(lua, -1))?
}
