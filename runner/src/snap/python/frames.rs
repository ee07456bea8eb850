//! Python's frames in another process: where each stands, and its variables.

use std::path::Path;

use gb_core::record::Frame;

use super::heap::{Heap, Object};

const DEEPEST: usize = 1000;
const LARGEST_TABLE: usize = 1 << 20;
const MOST_VARIABLES: usize = 500;
/// A code flag: the variables live in the frame.
const OPTIMIZED: u64 = 1;

/// The address of a frame.
pub type Place = u64;

impl Heap<'_> {
    /// Outermost first.
    pub fn stack(&self, thread: u64) -> Vec<(Frame, Place)> {
        let (first, step) = self.layout.frame;
        let innermost =
            self.pointer(thread, first).and_then(|it| step.map_or(Some(it), |step| self.pointer(it, step)));
        let places =
            std::iter::successors(innermost, |frame| self.pointer(*frame, self.layout.caller)).take(DEEPEST);
        let mut frames = Vec::from_iter(places.filter_map(|place| Some((self.frame(place)?, place))));
        frames.reverse();
        frames
    }

    fn code(&self, place: Place) -> Option<Object> {
        self.reference(place, self.layout.code).filter(|code| self.is(*code, "code"))
    }

    /// `None` for the interpreter's own, between Python and C.
    pub fn frame(&self, place: Place) -> Option<Frame> {
        let (code, layout) = (self.code(place)?, &self.layout);
        let file = self.text(self.pointer(code, layout.file)?).filter(|file| file != "<shim>")?;
        Some(Frame {
            is_library: is_library(&file),
            file: Some(file),
            line: self.line(place, code),
            function: self.text(self.pointer(code, layout.file + 8)?),
            module: self.global(place, "__name__").and_then(|name| self.text(name)),
            ..Frame::default()
        })
    }

    fn line(&self, place: Place, code: Object) -> Option<u32> {
        let layout = &self.layout;
        let table = self.bytes(self.pointer(code, layout.lines)?, LARGEST_TABLE)?;
        let first = self.memory.number(code + layout.first_line, 4)? as i64;
        let line = match layout.minor {
            ..11 => in_pairs(
                &table,
                first,
                self.memory.number(place + layout.instruction, 4)? as i32,
                layout.minor,
            ),
            _ => in_locations(
                &table,
                first,
                self.pointer(place, layout.instruction)?.saturating_sub(code + layout.bytecode) / 2,
            )?,
        };
        line.try_into().ok()
    }

    pub fn global(&self, place: Place, name: &str) -> Option<Object> {
        self.item(self.pointer(place, self.layout.globals)?, name)
    }

    pub fn globals(&self, place: Place) -> Vec<(String, Object)> {
        let mut all =
            self.pointer(place, self.layout.globals).map(|dict| self.variables(dict)).unwrap_or_default();
        all.retain(|(name, _)| !name.ends_with("__"));
        all
    }

    pub fn locals(&self, place: Place) -> Option<Vec<(String, Object)>> {
        let (code, layout) = (self.code(place)?, &self.layout);
        if self.memory.number(code + layout.flags, 4)? & OPTIMIZED == 0 {
            return (self.text(self.pointer(code, layout.file + 8)?)? == "<module>")
                .then(|| self.globals(place));
        }
        // Before 3.11: its variables, its cells, and the cells of the functions around it.
        let tables: &[u64] = if layout.minor < 11 { &[0, 16, 8] } else { &[0] };
        let names = tables
            .iter()
            .filter_map(|step| self.tuple(self.pointer(code, layout.names + step)?, MOST_VARIABLES))
            .flatten();
        let variable = |(index, name): (u64, Object)| {
            let value = self.reference(place, layout.variables + index * 8)?;
            let name =
                self.text(name).filter(|name| !name.starts_with(['.', '@']) && !name.ends_with("__"))?;
            Some((name, if self.is(value, "cell") { self.pointer(value, 16)? } else { value }))
        };
        Some((0..).zip(names).filter_map(variable).collect())
    }

    pub fn local(&self, place: Place, name: &str) -> Option<Object> {
        self.locals(place)?.into_iter().find(|(own, _)| own == name).map(|(_, value)| value)
    }

    /// What a suspended coroutine awaits is on top of its stack.
    pub fn awaited(&self, place: Place) -> Option<Object> {
        let layout = &self.layout;
        let count = || self.memory.number(place + layout.stack_top, 4).filter(|it| *it < 1 << 16);
        let end = match layout.minor {
            10 => self.pointer(place, 64)? + count()? * 8,
            11..=13 => place + layout.variables + count()? * 8,
            _ => self.pointer(place, layout.stack_top)?,
        };
        self.reference(end.checked_sub(8)?, 0)
    }
}

fn is_library(file: &str) -> bool {
    let path = Path::new(file);
    let is_installed = |part: &std::ffi::OsStr| part == "site-packages" || part == "dist-packages";
    let is_a_launcher =
        path.parent().is_some_and(|bin| bin.ends_with("bin") && bin.with_file_name("pyvenv.cfg").exists());
    file.starts_with("<frozen ")
        || file.contains("/lib/python3.")
        || file.contains("/lib64/python3.")
        || file.contains("/_galaxy_brain/")
        || path.iter().any(is_installed)
        || is_a_launcher
}

/// Steps in the code and in the line. In 3.9 the first comes before the line's, and in 3.10 after it.
fn in_pairs(table: &[u8], mut line: i64, instruction: i32, minor: u32) -> i64 {
    let (wanted, mut reached) = (if minor == 9 { instruction } else { instruction.saturating_mul(2) }, 0);
    for [length, step] in table.as_chunks().0 {
        if reached + if minor == 9 { i32::from(*length) } else { 0 } > wanted {
            break;
        }
        reached += i32::from(*length);
        line += if minor == 10 && *step == 0x80 { 0 } else { i64::from(*step as i8) };
    }
    line
}

/// From 3.11 on. Only the first byte of an entry has its top bit set.
fn in_locations(table: &[u8], mut line: i64, instruction: u64) -> Option<i64> {
    let mut reached = 0;
    for entry in table.chunk_by(|_, next| next & 0x80 == 0) {
        line += match entry[0] >> 3 & 15 {
            form @ 10..=12 => i64::from(form) - 10,
            13 | 14 => {
                let end = entry[1..].iter().position(|byte| byte & 64 == 0).filter(|end| *end < 8)?;
                let number =
                    entry[1..=end + 1].iter().rfold(0, |number, byte| number << 6 | i64::from(byte & 63));
                if number & 1 == 1 { -(number >> 1) } else { number >> 1 }
            }
            _ => 0,
        };
        reached += u64::from(entry[0] & 7) + 1;
        if reached > instruction {
            return Some(line);
        }
    }
    None
}
