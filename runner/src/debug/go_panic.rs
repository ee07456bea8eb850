//! The words of a Go panic that will be recovered, from the value that it was given.

use gb_core::settings::Limits;

use super::Memory;

/// Offsets in the runtime's description of a type.
const KIND: u64 = 23;
const NAME: u64 = 40;
const STRING: u8 = 24;
/// Their first field is their whole message.
const WORDED: [&str; 4] = ["errors.errorString", "errors.fundamental", "fmt.wrapError", "fmt.wrapErrors"];

/// `types` is the address from which the names of types are counted. Any other type is only named.
pub fn message(memory: &Memory, types: u64, (kind, data): (u64, u64)) -> Option<String> {
    let name_at = types + (memory.word(kind + NAME)? & 0xffff_ffff);
    let name = memory.bytes(name_at + 2, usize::from(memory.bytes(name_at + 1, 1)?[0] & 0x7f))?;
    let name = String::from_utf8_lossy(&name);
    let text = || memory.text(memory.word(data)?, memory.word(data + 8)?, Limits::MESSAGE_READ);
    match name.trim_start_matches('*') {
        "runtime.errorString" | "runtime.errorAddressString" => Some(format!("runtime error: {}", text()?)),
        "runtime.boundsError" => {
            let (index, bound) = (memory.word(data)? as i64, memory.word(data + 8)?);
            Some(match memory.bytes(data + 17, 1)?[0] {
                0 if index >= 0 => format!("runtime error: index out of range [{index}] with length {bound}"),
                0 => format!("runtime error: index out of range [{index}]"),
                _ => "runtime error: slice bounds out of range".to_owned(),
            })
        }
        name if WORDED.contains(&name) || memory.bytes(kind + KIND, 1)?[0] & 31 == STRING => text(),
        name => Some(format!("({name})")),
    }
}
