//! The binaries that a process has loaded, with their symbols and debug data.

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::fs::File;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use gimli::{DebugInfoOffset, EndianSlice, LittleEndian, Unit, UnitHeader, UnitRef};
use memmap2::Mmap;
use object::{Object, ObjectSection, ObjectSegment, ObjectSymbol};

use super::types::Die;
use super::{GoTable, names};

pub type Bytes = EndianSlice<'static, LittleEndian>;

/// Each is kept for the rest of the run, so their number is bounded.
const MOST_BINARIES: usize = 256;
const LARGEST_SECTION: u64 = 1 << 30;

#[allow(unsafe_code)]
pub fn map(path: &Path) -> Option<Mmap> {
    let file = File::open(Some(path).filter(|path| path.is_file())?).ok()?;
    // SAFETY: these are programs and libraries in use, which linkers replace and do not rewrite.
    unsafe { Mmap::map(&file) }.ok()
}

/// Where each file lies in a process.
pub struct Layout(Vec<Mapping>);

struct Mapping {
    range: std::ops::Range<u64>,
    offset: u64,
    path: PathBuf,
}

impl Layout {
    /// From the text of `/proc/PID/maps`.
    pub fn parse(maps: &str) -> Self {
        let mapping = |line: &str| {
            let fields: Vec<&str> = line.splitn(6, ' ').collect();
            let (start, end) = fields.first()?.split_once('-')?;
            let [start, end, offset] =
                [start, end, fields.get(2)?].map(|number| u64::from_str_radix(number, 16).ok());
            let path = Some(fields.get(5)?.trim_start()).filter(|path| path.starts_with('/'))?;
            Some(Mapping { range: start?..end?, offset: offset?, path: path.into() })
        };
        Self(maps.lines().filter_map(mapping).collect())
    }

    pub fn of(tid: libc::pid_t) -> Option<Self> {
        let mut layout =
            Self::parse(&String::from_utf8_lossy(&std::fs::read(format!("/proc/{tid}/maps")).ok()?));
        // A program that was replaced on disk can still be read through the process.
        let link = PathBuf::from(format!("/proc/{tid}/exe"));
        let deleted = std::fs::read_link(&link).ok().filter(|path| !path.exists());
        layout
            .0
            .iter_mut()
            .filter(|it| Some(&it.path) == deleted.as_ref())
            .for_each(|it| it.path.clone_from(&link));
        Some(layout)
    }

    /// Each file, with the address at which it begins.
    pub fn files(&self) -> impl Iterator<Item = (&Path, u64)> {
        self.0
            .iter()
            .filter(|mapping| mapping.offset == 0)
            .map(|mapping| (mapping.path.as_path(), mapping.range.start))
    }

    /// The file at an address, and the offset in it.
    pub fn file_at(&self, address: u64) -> Option<(&Path, u64)> {
        let mapping = self.0.iter().find(|mapping| mapping.range.contains(&address))?;
        Some((&mapping.path, address - mapping.range.start + mapping.offset))
    }
}

#[derive(Default)]
pub struct Binaries(HashMap<(u64, u64, i64, i64), Option<&'static Binary>>);

impl Binaries {
    /// As [`Self::at`], also for the zeroed variables that lie past the end of a file.
    pub fn at_data(&mut self, layout: &Layout, address: u64) -> Option<(&'static Binary, u64)> {
        self.at(layout, layout.files().map(|(_, start)| start).filter(|start| *start <= address).max()?)
    }

    /// The binary at an address, and how far from its own addresses it was loaded.
    pub fn at(&mut self, layout: &Layout, address: u64) -> Option<(&'static Binary, u64)> {
        let (path, offset) = layout.file_at(address)?;
        let found = path.metadata().ok()?;
        let key = (found.dev(), found.ino(), found.mtime(), found.mtime_nsec());
        (self.0.len() < MOST_BINARIES || self.0.contains_key(&key)).then_some(())?;
        let binary = (*self.0.entry(key).or_insert_with(|| Binary::open(path)))?;
        let own_address = binary.file.segments().find_map(|segment| {
            let (start, size) = segment.file_range();
            offset.checked_sub(start).filter(|within| *within < size).map(|within| segment.address() + within)
        });
        Some((binary, address.wrapping_sub(own_address?)))
    }
}

pub struct Binary {
    pub name: String,
    pub path: PathBuf,
    pub file: object::File<'static>,
    /// The file that holds its debug data, if that is another.
    separate: Option<object::File<'static>>,
    pub go: Option<GoTable<'static>>,
    debug_frame: OnceCell<&'static [u8]>,
    debug: OnceCell<Option<Debug>>,
    functions: OnceCell<Vec<(u64, u64, &'static str)>>,
}

pub struct Debug {
    pub context: addr2line::Context<Bytes>,
    dwarf: &'static gimli::Dwarf<Bytes>,
    headers: OnceCell<Vec<UnitHeader<Bytes>>>,
    units: RefCell<HashMap<usize, &'static Unit<Bytes>>>,
    pub go_types: OnceCell<HashMap<u64, gimli::UnitOffset>>,
}

pub fn parse(path: &Path) -> Option<object::File<'static>> {
    object::File::parse(&Box::leak(Box::new(map(path)?))[..]).ok()
}

impl Binary {
    fn open(path: &Path) -> Option<&'static Self> {
        let file = parse(path)?;
        let link = file.gnu_debuglink().ok().flatten().map(|(name, _)| String::from_utf8_lossy(name));
        let beside = link
            .iter()
            .flat_map(|name| [path.with_file_name(&**name), path.with_file_name(".debug").join(&**name)]);
        let separate = beside
            .filter_map(|path| parse(&path))
            .find(|other| other.build_id().ok() == file.build_id().ok());
        let name = path.file_name()?.to_string_lossy().into_owned();
        let (debug_frame, debug, functions) = Default::default();
        Some(Box::leak(Box::new(Self {
            name,
            path: path.to_owned(),
            go: GoTable::of(&file),
            file,
            separate,
            debug_frame,
            debug,
            functions,
        })))
    }

    fn section(&self, name: &str) -> &'static [u8] {
        let section = self.separate.as_ref().unwrap_or(&self.file).section_by_name(name);
        let compressed = section
            .and_then(|it| it.compressed_data().ok())
            .filter(|it| it.uncompressed_size < LARGEST_SECTION);
        match compressed.and_then(|it| it.decompress().ok()).unwrap_or_default() {
            Cow::Borrowed(bytes) => bytes,
            Cow::Owned(bytes) => bytes.leak(),
        }
    }

    pub fn debug_frame(&self) -> &'static [u8] {
        self.debug_frame.get_or_init(|| self.section(".debug_frame"))
    }

    pub fn debug(&self) -> Option<&Debug> {
        let load = || {
            let sections: HashMap<_, &'static [u8]> = HashMap::new();
            let sections = RefCell::new(sections);
            let read = |id: gimli::SectionId| {
                let bytes = *sections.borrow_mut().entry(id).or_insert_with(|| self.section(id.name()));
                Ok::<_, ()>(EndianSlice::new(bytes, LittleEndian))
            };
            let context = addr2line::Context::from_dwarf(gimli::Dwarf::load(read).ok()?).ok()?;
            Some(Debug {
                context,
                dwarf: Box::leak(Box::new(gimli::Dwarf::load(read).ok()?)),
                headers: OnceCell::new(),
                units: RefCell::default(),
                go_types: OnceCell::new(),
            })
        };
        self.debug.get_or_init(load).as_ref()
    }

    /// By the symbol table, for code without debug data.
    pub fn function_at(&self, address: u64) -> Option<String> {
        if let Some(name) = self.go.as_ref().and_then(|table| table.function_at(address)) {
            return Some(name.to_owned());
        }
        let functions = self.functions.get_or_init(|| {
            let symbols =
                self.separate.as_ref().unwrap_or(&self.file).symbols().chain(self.file.dynamic_symbols());
            let functions = symbols.filter(|symbol| symbol.kind() == object::SymbolKind::Text);
            functions
                .filter_map(|symbol| Some((symbol.address(), symbol.size(), symbol.name().ok()?)))
                .collect()
        });
        let (.., name) = functions.iter().find(|(start, size, _)| address.wrapping_sub(*start) < *size)?;
        Some(names::demangled(name))
    }

    fn data(&self) -> impl Iterator<Item = object::Symbol<'static, '_>> {
        let symbols =
            self.file.dynamic_symbols().chain(self.separate.as_ref().unwrap_or(&self.file).symbols());
        symbols.filter(|symbol| symbol.kind() == object::SymbolKind::Data && symbol.is_definition())
    }

    /// Of a variable, with its size.
    pub fn address_of(&self, name: &str) -> Option<(u64, u64)> {
        self.data().find(|symbol| symbol.name() == Ok(name)).map(|symbol| (symbol.address(), symbol.size()))
    }

    /// The variable that begins at an address.
    pub fn variable_at(&self, address: u64) -> Option<String> {
        self.data().find(|symbol| symbol.address() == address)?.name().ok().map(names::demangled)
    }
}

impl Debug {
    fn headers(&self) -> &[UnitHeader<Bytes>] {
        self.headers.get_or_init(|| {
            let mut units = self.dwarf.units();
            std::iter::from_fn(|| units.next().ok()?).collect()
        })
    }

    /// The first entry of each unit.
    pub fn roots(&'static self) -> impl Iterator<Item = Die> {
        let units = self.headers().iter().filter_map(|header| self.unit_around(header.debug_info_offset()?));
        units.map(move |unit| Die { debug: self, unit, offset: unit.header.root_offset() })
    }

    /// The unit that holds an offset of `.debug_info`.
    pub fn unit_around(&self, offset: DebugInfoOffset) -> Option<UnitRef<'static, Bytes>> {
        let headers = self.headers();
        let position = headers.partition_point(|header| header.offset().0 <= offset.0).checked_sub(1)?;
        let mut units = self.units.borrow_mut();
        if let std::collections::hash_map::Entry::Vacant(unread) = units.entry(position) {
            unread.insert(Box::leak(Box::new(self.dwarf.unit(headers[position]).ok()?)));
        }
        Some(units[&position].unit_ref(self.dwarf))
    }
}
