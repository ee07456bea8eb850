//! The table of functions that every Go binary has from 1.20 on, even one that `go run` or `go test`
//! has linked without symbols or debug data.

use memchr::memmem;
use object::{Object, ObjectSection};

const MAGIC: u32 = 0xffff_fff1;
/// Words of the runtime's `moduledata`.
const TEXT: usize = 22;
const TYPES: usize = 37;
const FUNCTION_DATA: usize = 40;
/// Offsets in its `_func`.
const NAME: usize = 4;
const STACK_SIZES: usize = 16;
const FILES: usize = 20;
const LINES: usize = 24;
const TABLE_COUNT: usize = 28;
const UNIT: usize = 32;
const FLAGS: usize = 41;
const DATA_COUNT: usize = 43;
const TABLES: usize = 44;
/// A function that begins a stack, or moves to another.
const ENDS_STACK: u8 = 1 | 2;
const LONGEST_STACK_CHECK: u64 = 48;
const DEEPEST_INLINING: usize = 32;

pub struct GoTable<'a> {
    names: &'a [u8],
    units: &'a [u8],
    files: &'a [u8],
    values: &'a [u8],
    functions: &'a [u8],
    count: usize,
    text: u64,
    function_data: &'a [u8],
    /// The address from which the names of types are counted.
    pub types: u64,
}

pub struct GoFrame<'a> {
    pub function: &'a str,
    pub file: &'a str,
    pub line: u32,
}

fn number(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
}

fn word(bytes: &[u8], index: usize) -> Option<u64> {
    Some(u64::from_le_bytes(*bytes.get(index * 8..)?.first_chunk()?))
}

fn text(bytes: &[u8], at: usize) -> Option<&str> {
    std::ffi::CStr::from_bytes_until_nul(bytes.get(at..)?).ok()?.to_str().ok()
}

impl<'a> GoTable<'a> {
    pub fn of(file: &object::File<'a>) -> Option<Self> {
        let section = file.section_by_name(".gopclntab")?;
        let table = section.data().ok().filter(|table| number(table, 0) == Some(MAGIC as usize))?;
        let part = |index| table.get(word(table, index)? as usize..);
        // The module's description begins with the table's address, and that of its names.
        let opening = [section.address(), section.address() + word(table, 4)?].map(u64::to_le_bytes).concat();
        let data = [".go.module", ".noptrdata"]
            .into_iter()
            .filter_map(|name| file.section_by_name(name)?.data().ok());
        let module = { data }.find_map(|data| data.get(memmem::find(data, &opening)?..))?;
        let from = |address: u64| {
            file.sections().find_map(|it| {
                it.data()
                    .ok()?
                    .get(address.checked_sub(it.address())? as usize..)
                    .filter(|_| it.address() != 0)
            })
        };
        Some(Self {
            names: part(4)?,
            units: part(5)?,
            files: part(6)?,
            values: part(7)?,
            functions: part(8)?,
            count: word(table, 1)? as usize,
            text: word(module, TEXT)?,
            function_data: from(word(module, FUNCTION_DATA)?)?,
            types: word(module, TYPES)?,
        })
    }

    fn entry(&self, index: usize) -> Option<(u64, &'a [u8])> {
        let start = self.text + number(self.functions, index * 8)? as u64;
        Some((start, self.functions.get(number(self.functions, index * 8 + 4)?..)?))
    }

    /// Each with its address.
    pub fn functions(&self) -> impl Iterator<Item = (&'a str, u64)> {
        let entries = (0..self.count).map_while(|index| self.entry(index));
        entries.filter_map(|(start, function)| Some((text(self.names, number(function, NAME)?)?, start)))
    }

    /// The function around an address, and how far into it that is.
    fn around(&self, address: u64) -> Option<(&'a [u8], usize)> {
        let offset = u32::try_from(address.checked_sub(self.text)?).ok()?;
        // One more row marks the end of the last.
        let rows = self.functions.as_chunks::<8>().0.get(..=self.count)?;
        let after = rows.partition_point(|row| number(row, 0) <= Some(offset as usize));
        let (start, function) = self.entry(after.checked_sub(1).filter(|index| *index < self.count)?)?;
        Some((function, (address - start) as usize))
    }

    pub fn function_at(&self, address: u64) -> Option<&'a str> {
        text(self.names, number(self.around(address)?.0, NAME)?)
    }

    /// A table is pairs of steps, in its value and in the code. Its offset stands at `field` of the function.
    fn value(&self, function: &[u8], field: usize, wanted: usize) -> Option<usize> {
        let mut steps = gimli::EndianSlice::new(
            self.values.get(number(function, field).filter(|at| *at != 0)?..)?,
            gimli::LittleEndian,
        );
        let mut next = || gimli::leb128::read::unsigned(&mut steps).ok();
        let (mut value, mut reached) = (-1i64, 0);
        while reached <= wanted {
            let step = next().filter(|step| *step != 0 || reached == 0)? as i64;
            value += (step >> 1) ^ -(step & 1);
            reached += next().filter(|length| *length != 0)? as usize;
        }
        value.try_into().ok()
    }

    /// How far the return address lies above the stack pointer.
    pub fn stack_size(&self, address: u64) -> Option<u64> {
        let (function, offset) = self
            .around(address)
            .filter(|(function, _)| function.get(FLAGS).is_some_and(|it| it & ENDS_STACK == 0))?;
        Some(self.value(function, STACK_SIZES, offset)? as u64)
    }

    /// A function starts over once its stack has grown or it has had to yield. This point it passes once,
    /// with its arguments still in their registers.
    pub fn past_the_stack_check(&self, start: u64) -> u64 {
        (start..start + LONGEST_STACK_CHECK)
            .find(|address| self.stack_size(*address) > Some(0))
            .unwrap_or(start)
    }

    /// Innermost first: those that were inlined, then their host.
    pub fn frames_at(&self, address: u64) -> Option<Vec<GoFrame<'a>>> {
        let (function, mut offset) = self.around(address)?;
        let mut frames = Vec::new();
        while frames.len() < DEEPEST_INLINING {
            let file =
                number(self.units, (number(function, UNIT)? + self.value(function, FILES, offset)?) * 4)?;
            let call = self.inlined_call(function, offset);
            frames.push(GoFrame {
                function: text(self.names, number(call.unwrap_or(function), NAME)?)?,
                file: text(self.files, file)?,
                line: self.value(function, LINES, offset)? as u32,
            });
            let Some(call) = call else { break };
            offset = number(call, 8)?;
        }
        Some(frames)
    }

    /// A row of the function's fourth datum, whose index is in its third table.
    fn inlined_call(&self, function: &[u8], offset: usize) -> Option<&'a [u8]> {
        let tables = number(function, TABLE_COUNT)
            .filter(|count| *count > 2 && function.get(DATA_COUNT) > Some(&3))?;
        let index = self.value(function, TABLES + 2 * 4, offset)?;
        self.function_data.get(number(function, TABLES + (tables + 3) * 4)? + index * 16..)
    }
}
