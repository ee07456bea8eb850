//! The strings, collections and times of Rust, Go and C++, whose fields say little by themselves.

mod cpp;
mod go;
mod rust;

use gb_core::value::{Children, Kind, Reach, Value};
use jiff::Timestamp;

use super::Memory;
use super::types::{Die, Language};
use super::values::{Place, Reading, Typed, Values};

const DEEPEST_WRAPPING: usize = 6;
/// A table's buckets are searched no further, whatever its size claims.
const MOST_BUCKETS: u64 = 1 << 20;

pub fn read(values: &Values, typed: &Typed, kind: Die, reach: Reach, pointers: usize) -> Option<Reading> {
    let known = Known { values, memory: values.memory, typed, kind, reach, pointers };
    let reading = match kind.language() {
        Language::Go => known.go(),
        _ if !matches!(kind.tag(), gimli::DW_TAG_structure_type | gimli::DW_TAG_class_type) => None,
        Language::Rust => known.rust(&kind.name()?),
        Language::C => known.cpp(&kind.name()?),
    }?;
    // One whose own fields are rubbish.
    Some(reading.unwrap_or((Value::unavailable("", "unreadable"), Children::None)))
}

#[derive(Clone, Copy)]
struct Known<'a> {
    values: &'a Values<'a>,
    memory: &'a Memory,
    typed: &'a Typed,
    kind: Die,
    reach: Reach,
    pointers: usize,
}

/// The outer `None` is a type that is not known here.
type Attempt = Option<Option<Reading>>;

fn leaf(kind: Kind, text: impl Into<String>) -> Option<Reading> {
    Some((Value::leaf(kind, "", text), Children::None))
}

/// Since 1970, in UTC.
fn moment(nanoseconds: i128) -> Option<Reading> {
    leaf(Kind::Literal, Timestamp::from_nanosecond(nanoseconds).ok()?.to_string())
}

fn at(kind: Option<Die>, address: u64) -> Typed {
    Typed::new(kind, Place::Memory(address))
}

fn template_parameter(kind: Option<Die>, position: usize) -> Option<Die> {
    kind?.plain().children_tagged(gimli::DW_TAG_template_type_parameter).nth(position)?.inner()
}

impl<'a> Known<'a> {
    fn of<'b>(&self, typed: &'b Typed) -> Option<Known<'b>>
    where
        'a: 'b,
    {
        Some(Known { typed, kind: typed.kind?.plain(), ..*self })
    }

    /// The fields within `depth` wrappers, the nearest first.
    fn nested(&self, depth: usize) -> impl Iterator<Item = (String, Typed)> {
        let mut levels = vec![(String::new(), self.typed.clone())];
        // One level is read only once the one before it is used up.
        let deeper = move |_| {
            levels = levels.iter().take(32).flat_map(|(_, it)| it.members(self.memory)).collect();
            levels.clone()
        };
        (0..depth).flat_map(deeper)
    }

    fn member(&self, name: &str, depth: usize) -> Option<Typed> {
        self.nested(depth).find(|(own, _)| own == name).map(|(_, member)| member)
    }

    fn number(&self, name: &str, depth: usize) -> Option<u64> {
        let member = self.member(name, depth)?;
        member.bits(member.kind?.size()?, self.memory).map(|bits| bits as u64)
    }

    fn word(&self, offset: u64) -> Option<u64> {
        self.typed.part(None, offset).word(self.memory)
    }

    fn element(&self) -> Option<Die> {
        template_parameter(Some(self.kind), 0)
    }

    /// As what it wraps.
    fn through(&self, inner: &Typed) -> Option<Reading> {
        Some(self.values.read_through(inner, self.reach, self.pointers.checked_sub(1)?))
    }

    fn elements(&self, pointer: &Typed, length: u64) -> Option<Reading> {
        self.values.sequence(&at(self.element(), pointer.word(self.memory)?), length, self.reach)
    }

    fn text(&self, pointer: &Typed, length: u64) -> Option<Reading> {
        let address = pointer.word(self.memory)?;
        if length > 0 {
            self.memory.bytes(address.checked_add(length - 1)?, 1)?;
        }
        let text = self.memory.text(address, length, self.reach.chars * 4)?;
        Some((Value::string(text).with_length(length as usize), Children::None))
    }

    /// `None` if it has fewer than it claims.
    fn collection(&self, kind: Kind, length: u64, items: impl Iterator<Item = Typed>) -> Option<Reading> {
        let wanted = (length as usize).min(self.reach.items);
        let items = Some(Vec::from_iter(items.take(wanted))).filter(|it| it.len() == wanted)?;
        Some((Value::of(kind, "").with_length(length as usize), Children::Items(items)))
    }

    /// As [`Self::collection`].
    fn map(&self, length: u64, entries: impl Iterator<Item = (Typed, Typed)>) -> Option<Reading> {
        let wanted = (length as usize).min(self.reach.keys);
        let entries = Some(Vec::from_iter(entries.take(wanted))).filter(|it| it.len() == wanted)?;
        Some((Value::of(Kind::Map, "").with_length(length as usize), Children::Entries(entries)))
    }

    /// The key and the value in each of these places, which have one type of two fields.
    fn pairs(
        &self,
        pair: Die,
        places: impl Iterator<Item = u64>,
    ) -> Option<impl Iterator<Item = (Typed, Typed)>> {
        let [(_, key), (_, item)] = <[_; 2]>::try_from(at(Some(pair), 0).members(self.memory)).ok()?;
        Some(places.map(move |address| (key.part(key.kind, address), item.part(item.kind, address))))
    }
}
