//! The variables of a method compiled without `-g`, from its descriptor and the stores in its code.
//! A slot read as the wrong type gives a wrong value, so the type is never guessed.

use std::collections::BTreeMap;

use crate::jvmti::{Jvmti, LocalVariable, STATIC, StackFrame};

const STORED: &[u8; 5] = b"IJFDL";

pub fn variables(jvmti: Jvmti, frame: StackFrame) -> Option<Vec<LocalVariable>> {
    let has_receiver = jvmti.method_modifiers(frame.method)? & STATIC == 0;
    let mut letters = BTreeMap::new();
    let mut next = 0;
    for letter in
        has_receiver.then_some(b'L').into_iter().chain(parameters(&jvmti.method_name(frame.method)?.1))
    {
        letters.insert(next, letter);
        next += if matches!(letter, b'J' | b'D') { 2 } else { 1 };
    }
    for (slot, letter) in stores(&jvmti.bytecodes(frame.method)?, usize::try_from(frame.location).ok()?) {
        // A parameter keeps its declared type, which knows a boolean from an int.
        if slot >= next {
            letters.retain(|other, wide| *other + 1 != slot || !matches!(*wide, b'J' | b'D'));
            letters.insert(slot, letter);
            if matches!(letter, b'J' | b'D') {
                letters.remove(&(slot + 1));
            }
        }
    }
    let name = |slot| if slot == 0 && has_receiver { "this".to_owned() } else { format!("slot{slot}") };
    let variable =
        |(slot, letter)| LocalVariable { name: name(slot), descriptor: char::from(letter).into(), slot };
    Some(letters.into_iter().map(variable).collect())
}

/// The type letter of each parameter in `(I[JLjava/lang/String;)V`.
fn parameters(descriptor: &str) -> Vec<u8> {
    let mut letters = Vec::new();
    let mut bytes = descriptor.bytes().skip(1);
    while let Some(letter) = bytes.next().filter(|letter| *letter != b')') {
        letters.push(letter);
        let element = if letter == b'[' { bytes.find(|byte| *byte != b'[') } else { Some(letter) };
        if element == Some(b'L') {
            bytes.find(|byte| *byte == b';');
        }
    }
    letters
}

/// Each store that is sure to have run before `end`: its slot and its type.
fn stores(code: &[u8], end: usize) -> Vec<(i32, u8)> {
    let signed = |at: usize, width: usize| {
        let bytes = code.get(at..at + width)?;
        Some(bytes[1..].iter().fold(i64::from(bytes[0] as i8), |number, byte| number << 8 | i64::from(*byte)))
    };
    let mut stores = Vec::new();
    let mut at = 0;
    // A jump that lands at or before `end` may have passed over the stores on its way.
    let mut uncertain_until = 0;
    while let Some(&opcode) = code.get(at).filter(|_| at < end) {
        let store = match opcode {
            0x36..=0x3a => {
                code.get(at + 1).map(|slot| (i32::from(*slot), STORED[usize::from(opcode - 0x36)]))
            }
            0x3b..=0x4e => Some((i32::from((opcode - 0x3b) % 4), STORED[usize::from((opcode - 0x3b) / 4)])),
            _ => None,
        };
        stores.extend(store.filter(|_| at >= uncertain_until));
        let aligned = (at + 4) & !3;
        let (length, jump) = match opcode {
            0x99..=0xa8 | 0xc6 | 0xc7 => (Some(3), signed(at + 1, 2)),
            0xaa => (
                signed(aligned + 4, 4)
                    .zip(signed(aligned + 8, 4))
                    .map(|(low, high)| (aligned - at) as i64 + 16 + (high - low) * 4),
                signed(aligned, 4),
            ),
            0xab => (
                signed(aligned + 4, 4).map(|pairs| (aligned - at) as i64 + 8 + pairs * 8),
                signed(aligned, 4),
            ),
            0xc4 => (Some(if code.get(at + 1) == Some(&0x84) { 6 } else { 4 }), None),
            0x10 | 0x12 | 0x15..=0x19 | 0x36..=0x3a | 0xa9 | 0xbc => (Some(2), None),
            0x11 | 0x13 | 0x14 | 0x84 | 0xb2..=0xb8 | 0xbb | 0xbd | 0xc0 | 0xc1 => (Some(3), None),
            0xc5 => (Some(4), None),
            0xb9 | 0xba | 0xc8 | 0xc9 => (Some(5), None),
            _ => (Some(1), None),
        };
        let landing = jump.and_then(|offset| at.checked_add_signed(offset as isize));
        uncertain_until = uncertain_until.max(landing.filter(|landing| *landing <= end).unwrap_or(0));
        let Some(length) = length.filter(|length| *length > 0) else { break };
        at += length as usize;
    }
    stores
}
