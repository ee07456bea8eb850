//! The strings and collections of Rust, Go and C++, whose fields say little by themselves.

use gb_core::value::{Children, Kind, Reach, Value};

use super::types::{Entry, Language};
use super::values::{Place, Reading, Typed, Values};

const GO_KIND: gimli::DwAt = gimli::DwAt(0x2900);
const DEEPEST_WRAPPING: usize = 6;
/// Their fields are buckets and nodes.
const OPAQUE: &[&str] = &[
    "HashMap<",
    "HashSet<",
    "BTreeMap<",
    "BTreeSet<",
    "map<",
    "unordered_map<",
    "set<",
    "unordered_set<",
    "deque<",
    "list<",
];

pub fn read(values: &Values, typed: &Typed, kind: Entry, reach: Reach, pointers: usize) -> Option<Reading> {
    let known = Known { values, typed, kind, reach, pointers };
    let reading = match kind.language() {
        Language::Go => known.go(),
        _ if !matches!(kind.tag(), gimli::DW_TAG_structure_type | gimli::DW_TAG_class_type) => None,
        Language::Rust => known.rust(&kind.name()?),
        Language::C => known.cpp(&kind.name()?),
    }?;
    // A string or vector whose own fields are rubbish.
    Some(reading.unwrap_or((Value::unavailable("", "unreadable"), Children::None)))
}

struct Known<'a> {
    values: &'a Values<'a>,
    typed: &'a Typed,
    kind: Entry,
    reach: Reach,
    pointers: usize,
}

/// The outer `None` is a type that is not known here.
type Attempt = Option<Option<Reading>>;

impl Known<'_> {
    fn rust(&self, name: &str) -> Attempt {
        let begins = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
        if let Some(start) = self.member("data_ptr", 1) {
            let length = self.number("length", 1)?;
            let is_text = name.ends_with(" str")
                || name == "&str"
                || name.contains("Box<str")
                || name.ends_with("::Path")
                || name.ends_with("::OsStr");
            return Some(if is_text {
                self.text(&start, length)
            } else {
                self.values.sequence(&start.pointee(self.values.memory)?, length, self.reach)
            });
        }
        Some(match name {
            "String" | "PathBuf" | "OsString" => {
                self.text(&self.member("pointer", 10)?, self.number("len", DEEPEST_WRAPPING)?)
            }
            _ if begins(&["Vec<"]) => {
                self.elements(&self.member("pointer", DEEPEST_WRAPPING)?, self.number("len", 1)?)
            }
            _ if begins(&["Rc<", "Arc<"]) => {
                let shared = self
                    .member("pointer", 2)?
                    .pointee(self.values.memory)?
                    .members(self.values.memory)
                    .pop()?
                    .1;
                Some(self.values.read_through(&shared, self.reach, self.pointers.checked_sub(1)?))
            }
            _ if begins(&["Cell<", "RefCell<", "UnsafeCell<", "Mutex<", "RwLock<"]) => {
                let inside = self.member("data", 1).or(self.member("value", 1))?;
                Some(self.values.read_through(&inside, self.reach, self.pointers.checked_sub(1)?))
            }
            _ if begins(OPAQUE) => {
                self.opaque(self.number("items", DEEPEST_WRAPPING).or(self.number("length", 2)))
            }
            _ => return None,
        })
    }

    fn go(&self) -> Attempt {
        let word = |offset| self.typed.part(None, offset).word(self.values.memory);
        let nil = Some((Value::leaf(Kind::Null, "", "nil"), Children::None));
        Some(
            match self
                .typed
                .kind?
                .aliases()
                .find_map(|alias| alias.number(GO_KIND).filter(|kind| *kind != 0))?
            {
                24 => word(8).and_then(|length| self.text(self.typed, length)),
                23 => self.values.sequence(
                    &self.member("array", 1)?.pointee(self.values.memory)?,
                    word(8)?,
                    self.reach,
                ),
                18..=21 if word(0)? == 0 => nil,
                21 => self.opaque(self.values.memory.word(word(0)?)),
                18 | 20 => Some((Value::unavailable("", "not nil; its content is not read"), Children::None)),
                _ => return None,
            },
        )
    }

    fn cpp(&self, name: &str) -> Attempt {
        let word = |offset| self.typed.part(None, offset).word(self.values.memory);
        let is_libstdcxx =
            |member| self.member(member, 3).is_some() || self.kind.own(gimli::DW_AT_declaration).is_some();
        Some(match name {
            _ if name.starts_with("basic_string<char,") && is_libstdcxx("_M_string_length") => {
                word(8).and_then(|length| self.text(self.typed, length))
            }
            _ if name.starts_with("basic_string_view<char,") => {
                self.text(&self.member("_M_str", 1)?, self.number("_M_len", 1)?)
            }
            _ if name.starts_with("vector<")
                && !name.starts_with("vector<bool")
                && is_libstdcxx("_M_start") =>
            {
                let stride = self.element()?.size().filter(|stride| *stride > 0)?;
                word(8)?.checked_sub(word(0)?).and_then(|span| self.elements(self.typed, span / stride))
            }
            _ if name.starts_with("unique_ptr<") || name.starts_with("shared_ptr<") => {
                let pointer = self.member("_M_ptr", 1).or_else(|| self.first_pointer("_M_head_impl"))?;
                Some(self.values.read_through(&pointer, self.reach, self.pointers.checked_sub(1)?))
            }
            _ if OPAQUE.iter().any(|prefix| name.starts_with(prefix)) => self.opaque(
                ["_M_node_count", "_M_element_count", "_M_size"]
                    .iter()
                    .find_map(|count| self.number(count, 3)),
            ),
            _ => return None,
        })
    }

    /// The fields within `depth` wrappers, the nearest first.
    fn nested(&self, depth: usize) -> impl Iterator<Item = (String, Typed)> {
        let inside = |level: &Vec<(String, Typed)>| {
            Some(level.iter().take(32).flat_map(|(_, it)| it.members(self.values.memory)).collect())
        };
        std::iter::successors(Some(self.typed.members(self.values.memory)), inside).take(depth).flatten()
    }

    fn member(&self, name: &str, depth: usize) -> Option<Typed> {
        self.nested(depth).find(|(own, _)| own == name).map(|(_, member)| member)
    }

    fn first_pointer(&self, name: &str) -> Option<Typed> {
        let is_pointer =
            |it: &Typed| it.kind.is_some_and(|kind| kind.plain().tag() == gimli::DW_TAG_pointer_type);
        self.nested(4).find(|(own, member)| own == name && is_pointer(member)).map(|(_, member)| member)
    }

    fn number(&self, name: &str, depth: usize) -> Option<u64> {
        self.member(name, depth)?.word(self.values.memory)
    }

    fn element(&self) -> Option<Entry> {
        self.kind.children_tagged(gimli::DW_TAG_template_type_parameter).next()?.inner()
    }

    fn elements(&self, pointer: &Typed, length: u64) -> Option<Reading> {
        self.values.sequence(
            &Typed::new(self.element(), Place::Memory(pointer.word(self.values.memory)?)),
            length,
            self.reach,
        )
    }

    fn text(&self, pointer: &Typed, length: u64) -> Option<Reading> {
        let (memory, address) = (self.values.memory, pointer.word(self.values.memory)?);
        if length > 0 {
            memory.bytes(address.checked_add(length - 1)?, 1)?;
        }
        let bytes = memory.bytes(address, (length as usize).min(self.reach.chars * 4))?;
        Some((Value::string(String::from_utf8_lossy(&bytes)).with_length(length as usize), Children::None))
    }

    fn opaque(&self, length: Option<u64>) -> Option<Reading> {
        Some((
            Value {
                cut: length != Some(0),
                length: length.map(|it| it as usize),
                ..Value::of(Kind::Map, "")
            },
            Children::None,
        ))
    }
}
