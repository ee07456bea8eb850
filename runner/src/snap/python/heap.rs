//! The storage of Python's built-in objects, in another process.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::layout::Layout;
use crate::debug::Memory;

/// The address of an object.
pub type Object = u64;

const NAME_CHARS: usize = 200;
const FIELDS_SEARCHED: usize = 2000;
const LONGEST_LINEAGE: usize = 40;
/// Flags of a class.
const INLINE_VALUES: u64 = 1 << 2;
const MANAGED_DICT: u64 = 1 << 4;
const HEAP_TYPE: u64 = 1 << 9;

pub struct Heap<'a> {
    pub memory: &'a Memory,
    pub layout: Layout,
    classes: RefCell<HashMap<Object, Option<Rc<Class>>>>,
}

pub struct Class {
    address: Object,
    flags: u64,
    pub name: String,
    pub module: Option<String>,
    /// The names that C code gave it and its ancestors, nearest first: `dict`, `_thread.lock`.
    pub lineage: Vec<String>,
    pub slots: Vec<(String, u64)>,
}

impl<'a> Heap<'a> {
    pub fn new(memory: &'a Memory, layout: Layout) -> Self {
        Self { memory, layout, classes: RefCell::default() }
    }

    /// A field that points to something.
    pub fn pointer(&self, holder: u64, offset: u64) -> Option<u64> {
        self.memory.word(holder.checked_add(offset)?).filter(|it| (1..1 << 47).contains(it))
    }

    /// As a frame holds it. Since 3.14 the low bits say how, and both are set for what is no object.
    pub fn reference(&self, holder: u64, offset: u64) -> Option<Object> {
        self.pointer(holder, offset).filter(|it| it & 3 != 3).map(|it| it & !3).filter(|it| *it != 0)
    }

    pub fn size(&self, object: Object) -> Option<u64> {
        self.memory.word(object + 16).filter(|size| *size < 1 << 40)
    }

    fn c_string(&self, address: u64) -> Option<String> {
        let bytes = self.memory.at_most(address, NAME_CHARS);
        Some(std::ffi::CStr::from_bytes_until_nul(&bytes).ok()?.to_str().ok()?.to_owned())
    }

    pub fn class_of(&self, object: Object) -> Option<Rc<Class>> {
        self.class(self.pointer(object, 8)?)
    }

    pub fn class(&self, address: Object) -> Option<Rc<Class>> {
        if let Some(known) = self.classes.borrow().get(&address) {
            return known.clone();
        }
        let class = self.describe(address).map(Rc::new);
        self.classes.borrow_mut().insert(address, class.clone());
        class
    }

    fn describe(&self, address: Object) -> Option<Class> {
        let ancestors = Vec::from_iter(
            std::iter::successors(Some(address), |it| self.pointer(*it, 256)).take(LONGEST_LINEAGE),
        );
        let lineage: Vec<_> =
            ancestors.iter().map(|it| self.c_string(self.pointer(*it, 24)?)).collect::<Option<_>>()?;
        let flags = self.memory.word(address + 168)?;
        let (module, name) = lineage[0]
            .rsplit_once('.')
            .map_or((None, lineage[0].as_str()), |(module, name)| (Some(module.to_owned()), name));
        let module = module.or_else(|| {
            (flags & HEAP_TYPE != 0).then(|| self.text(self.class_attribute(address, "__module__")?))?
        });
        // Only `__slots__` makes members of this kind in a class whose name has no dot.
        let is_written_in_python = |(class, name): &(&Object, &String)| {
            !name.contains('.') && self.memory.word(**class + 168).is_some_and(|it| it & HEAP_TYPE != 0)
        };
        let tables = ancestors
            .iter()
            .zip(&lineage)
            .rev()
            .filter(is_written_in_python)
            .filter_map(|(class, _)| self.pointer(*class, 240));
        let member = |row: u64| {
            Some((
                self.c_string(self.pointer(row, 0)?)?,
                self.memory.number(row + 8, 4)?,
                self.memory.word(row + 16)?,
            ))
        };
        let members = tables.flat_map(|table| (0..200).map_while(move |index| member(table + index * 40)));
        let slots = members.filter(|it| it.1 == 16).map(|(name, _, offset)| (name, offset)).collect();
        Some(Class { address, flags, name: name.to_owned(), module, slots, lineage })
    }

    pub fn class_attribute(&self, class: Object, name: &str) -> Option<Object> {
        self.item(self.pointer(class, 264)?, name)
    }

    /// Of the object's class or of an ancestor.
    pub fn inherited(&self, object: Object, name: &str) -> Option<Object> {
        let ancestors = std::iter::successors(self.pointer(object, 8), |it| self.pointer(*it, 256));
        ancestors.take(LONGEST_LINEAGE).find_map(|class| self.class_attribute(class, name))
    }

    pub fn is(&self, object: Object, ancestor: &str) -> bool {
        self.class_of(object).is_some_and(|class| class.lineage.iter().any(|name| name == ancestor))
    }

    pub fn text(&self, object: Object) -> Option<String> {
        self.string(object, 4096).map(|(text, _)| text)
    }

    /// The beginning of a `str`, and its length.
    pub fn string(&self, object: Object, limit: usize) -> Option<(String, usize)> {
        const IS_A_STRING: u64 = 1 << 28;
        (self.memory.word(self.pointer(object, 8)? + 168)? & IS_A_STRING != 0).then_some(())?;
        let (length, state) = (self.size(object)? as usize, self.memory.number(object + 32, 1)?);
        let (ascii, other) = if self.layout.minor < 12 { (48, 72) } else { (40, 56) };
        let start = match state >> 5 & 3 {
            3 => object + ascii,
            1 => object + other,
            _ => self.pointer(object, other)?,
        };
        let width = Some(state as usize >> 2 & 7).filter(|width| [1, 2, 4].contains(width))?;
        let bytes = self.memory.bytes(start, length.min(limit) * width)?;
        let codes =
            bytes.chunks(width).map(|unit| unit.iter().rfold(0, |code, byte| code << 8 | u32::from(*byte)));
        Some((codes.map(|code| char::from_u32(code).unwrap_or('\u{fffd}')).collect(), length))
    }

    pub fn bytes(&self, object: Object, limit: usize) -> Option<Vec<u8>> {
        self.memory.bytes(object + 32, (self.size(object)? as usize).min(limit))
    }

    /// `None` past 120 bits.
    pub fn integer(&self, object: Object) -> Option<i128> {
        let head = self.memory.word(object + 16)?;
        let (digits, is_negative) = match self.layout.minor {
            ..12 => ((head as i64).unsigned_abs(), (head as i64) < 0),
            _ => (head >> 3, head & 3 == 2),
        };
        (digits <= 4).then_some(())?;
        let size = (0..digits).rev().try_fold(0, |number, at| {
            Some(number << 30 | i128::from(self.memory.number(object + 24 + at * 4, 4)?))
        })?;
        Some(if is_negative { -size } else { size })
    }

    fn row(&self, start: u64, length: u64, limit: usize) -> Option<Vec<Object>> {
        (0..length.min(limit as u64)).map(|index| self.pointer(start, index * 8)).collect()
    }

    pub fn tuple(&self, object: Object, limit: usize) -> Option<Vec<Object>> {
        self.row(object + if self.layout.minor < 14 { 24 } else { 32 }, self.size(object)?, limit)
    }

    pub fn list(&self, object: Object, limit: usize) -> Option<Vec<Object>> {
        self.row(self.memory.word(object + 24)?, self.size(object)?, limit)
    }

    pub fn deque(&self, object: Object, limit: usize) -> Option<Vec<Object>> {
        let blocks = std::iter::successors(self.pointer(object, 24), |block| self.pointer(*block, 65 * 8));
        let cells = blocks.flat_map(|block| (1..=64).map(move |index| block + index * 8));
        let first = self.memory.word(object + 40).filter(|it| *it < 64)? as usize;
        cells
            .skip(first)
            .take(limit.min(self.size(object)? as usize))
            .map(|cell| self.pointer(cell, 0))
            .collect()
    }

    pub fn set(&self, object: Object, limit: usize) -> Option<Vec<Object>> {
        let (table, last) = (self.pointer(object, 40)?, self.memory.word(object + 32)?.min(1 << 20));
        let member =
            |entry: u64| self.pointer(entry, 0).filter(|_| self.memory.word(entry + 8) != Some(u64::MAX));
        Some((0..=last).filter_map(|index| member(table + index * 16)).take(limit).collect())
    }

    pub fn entries(&self, dict: Object, limit: usize) -> Option<Vec<(Object, Object)>> {
        self.paired(self.pointer(dict, 32)?, self.pointer(dict, 40), limit)
    }

    /// A dictionary's keys, with their own values or with an instance's.
    fn paired(&self, keys: u64, values: Option<u64>, limit: usize) -> Option<Vec<(Object, Object)>> {
        let (start, count, width) = if self.layout.minor < 11 {
            let size = self.memory.word(keys + 8).filter(|it| *it < 1 << 31)?;
            let index_width = match size {
                ..=0xff => 1,
                0x100..=0xffff => 2,
                _ => 4,
            };
            (keys + 40 + size * index_width, self.memory.word(keys + 32)?, 24)
        } else {
            let [_, indices, kind] = self.memory.bytes(keys + 8, 3)?.try_into().ok()?;
            (
                keys + 32 + (1 << indices.min(40)),
                self.memory.word(keys + 24)?,
                if kind == 0 { 24 } else { 16 },
            )
        };
        // Since 3.13 an instance's values have a head: their room and their number. After them comes their order.
        let (values, order): (_, Box<dyn Iterator<Item = u64>>) =
            match values.filter(|_| self.layout.minor >= 13) {
                Some(head) => {
                    let [room, used] = self.memory.bytes(head, 2)?.try_into().ok()?;
                    let order = self.memory.bytes(head + 8 + u64::from(room) * 8, used.into())?;
                    (Some(head + 8), Box::new(order.into_iter().map(u64::from).filter(move |it| *it < count)))
                }
                None => (values, Box::new(0..count.min(1 << 20))),
            };
        let entry = |index: u64| {
            let key = start + (index + 1) * width - 16;
            self.pointer(key, 0)
                .zip(values.map_or_else(|| self.pointer(key, 8), |values| self.pointer(values, index * 8)))
        };
        Some(order.filter_map(entry).take(limit).collect())
    }

    fn named(&self, entries: Option<Vec<(Object, Object)>>) -> Vec<(String, Object)> {
        entries
            .into_iter()
            .flatten()
            .filter_map(|(name, it)| Some((self.string(name, NAME_CHARS)?.0, it)))
            .collect()
    }

    pub fn variables(&self, dict: Object) -> Vec<(String, Object)> {
        self.named(self.entries(dict, FIELDS_SEARCHED))
    }

    pub fn item(&self, dict: Object, name: &str) -> Option<Object> {
        let is_it = |key: Object| {
            self.size(key) == Some(name.len() as u64) && self.text(key).is_some_and(|it| it == name)
        };
        self.entries(dict, FIELDS_SEARCHED)?.into_iter().find(|(key, _)| is_it(*key)).map(|(_, item)| item)
    }

    /// Those in its slots and in its dictionary.
    pub fn fields(&self, object: Object, limit: usize) -> Vec<(String, Object)> {
        let Some(class) = self.class_of(object) else { return Vec::new() };
        let slots = class
            .slots
            .iter()
            .filter_map(|(name, offset)| Some((name.clone(), self.pointer(object, *offset)?)));
        slots.chain(self.named(self.instance_entries(object, &class, limit))).collect()
    }

    pub fn field(&self, object: Object, name: &str) -> Option<Object> {
        self.fields(object, FIELDS_SEARCHED).into_iter().find(|(own, _)| own == name).map(|(_, field)| field)
    }

    /// Since 3.11 an instance has no dictionary until one is asked for.
    fn instance_entries(&self, object: Object, class: &Class, limit: usize) -> Option<Vec<(Object, Object)>> {
        if self.layout.minor < 11 || class.flags & MANAGED_DICT == 0 {
            return self.entries(self.pointer(object, self.pointer(class.address, 288)?)?, limit);
        }
        let values = match (self.pointer(object.checked_sub(24)?, 0), self.layout.minor) {
            (Some(tagged), 12) if tagged & 1 == 1 => tagged + 1,
            (Some(dict), _) => return self.entries(dict, limit),
            (None, 11) => self.pointer(object.checked_sub(32)?, 0)?,
            (None, 13..) if class.flags & INLINE_VALUES != 0 => object + self.pointer(class.address, 32)?,
            _ => return None,
        };
        self.paired(self.pointer(class.address, self.layout.shared_keys)?, Some(values), limit)
    }
}
