//! Memory read by its declared type, as core's walker asks for it.

use gb_core::value::{Children, Kind, Reach, Reader, Value};
use gimli::AttributeValue;

use super::types::{Die, Language};
use super::{Memory, library_types};

pub type Reading = (Value, Children<Typed>);

/// How many pointers in a row are followed.
const LONGEST_INDIRECTION: usize = 4;

#[derive(Clone, PartialEq)]
pub enum Place {
    Memory(u64),
    /// Gathered from registers, or constant.
    Bytes(Vec<u8>),
    Missing(&'static str),
}

#[derive(Clone)]
pub struct Typed {
    pub kind: Option<Die>,
    pub place: Place,
    /// Of an array, how many dimensions have been indexed.
    indexed: usize,
}

impl Typed {
    pub fn new(kind: Option<Die>, place: Place) -> Self {
        Self { kind, place, indexed: 0 }
    }

    pub fn part(&self, kind: Option<Die>, offset: u64) -> Self {
        let place = match &self.place {
            Place::Memory(address) => Place::Memory(address.wrapping_add(offset)),
            Place::Bytes(bytes) => Place::Bytes(bytes.get(offset as usize..).unwrap_or_default().to_vec()),
            missing => missing.clone(),
        };
        Self::new(kind, place)
    }

    pub fn bytes(&self, length: usize, memory: &Memory) -> Option<Vec<u8>> {
        match &self.place {
            Place::Memory(address) => memory.bytes(*address, length),
            Place::Bytes(bytes) => bytes.get(..length).map(<[u8]>::to_vec),
            Place::Missing(_) => None,
        }
    }

    pub fn address(&self) -> Option<u64> {
        if let Place::Memory(address) = self.place { Some(address) } else { None }
    }

    pub fn bits(&self, size: u64, memory: &Memory) -> Option<u128> {
        Some(
            self.bytes(Some(size as usize).filter(|size| *size <= 16)?, memory)?
                .iter()
                .rfold(0, |number, byte| number << 8 | u128::from(*byte)),
        )
    }

    /// The word at its start.
    pub fn word(&self, memory: &Memory) -> Option<u64> {
        self.bits(8, memory).map(|word| word as u64)
    }

    pub fn pointee(&self, memory: &Memory) -> Option<Self> {
        Some(Self::new(self.kind?.plain().inner(), Place::Memory(self.word(memory)?)))
    }

    /// Its fields, those of its bases first.
    pub fn members(&self, memory: &Memory) -> Vec<(String, Self)> {
        self.kind.map(|kind| self.members_of(kind.plain(), memory, 8)).unwrap_or_default()
    }

    fn members_of(&self, holder: Die, memory: &Memory, depth: usize) -> Vec<(String, Self)> {
        let mut members = Vec::new();
        for child in
            holder.children().into_iter().filter(|it| depth > 0 && it.own(gimli::DW_AT_declaration).is_none())
        {
            let offset = child.number(gimli::DW_AT_data_member_location);
            let part = match (offset, child.own(gimli::DW_AT_data_member_location)) {
                // DWARF 2 gives every offset as an expression.
                (None, Some(_)) => Self::new(child.inner(), Place::Missing("its place is computed")),
                _ => self.part(child.inner(), offset.unwrap_or(0)),
            };
            match (child.tag(), child.name()) {
                (gimli::DW_TAG_member, Some(name)) if name.starts_with("_vptr") => {}
                (gimli::DW_TAG_member, Some(name)) => {
                    members.push((name, self.bit_field(&child, memory).unwrap_or(part)))
                }
                (gimli::DW_TAG_member, None) | (gimli::DW_TAG_inheritance, _)
                    if offset.is_some() || child.tag() == gimli::DW_TAG_member =>
                {
                    members.extend(
                        child
                            .inner()
                            .into_iter()
                            .flat_map(|base| part.members_of(base.plain(), memory, depth - 1)),
                    );
                }
                _ => {}
            }
        }
        members
    }

    fn bit_field(&self, member: &Die, memory: &Memory) -> Option<Self> {
        let width = member.number(gimli::DW_AT_bit_size).filter(|width| (1..=64).contains(width))?;
        let from_the_top = || {
            let end =
                member.number(gimli::DW_AT_data_member_location)? + member.number(gimli::DW_AT_byte_size)?;
            // Negative where a packed field runs past its unit.
            let above = member.number(gimli::DW_AT_bit_offset)? as i64;
            (end * 8).checked_add_signed(above.checked_neg()?)?.checked_sub(width)
        };
        let read = member.number(gimli::DW_AT_data_bit_offset).or_else(from_the_top).and_then(|start| {
            let bits = self.part(None, start / 8).bits((start % 8 + width).div_ceil(8), memory)?
                >> (start % 8)
                << (128 - width);
            let extended = if is_signed(member.inner()?.plain()) {
                ((bits as i128) >> (128 - width)) as u128
            } else {
                bits >> (128 - width)
            };
            Some(Place::Bytes(extended.to_le_bytes().to_vec()))
        });
        Some(Self::new(member.inner(), read.unwrap_or(Place::Missing("unreadable"))))
    }
}

fn encoding(kind: Die) -> Option<gimli::DwAte> {
    if let Some(AttributeValue::Encoding(encoding)) = kind.own(gimli::DW_AT_encoding) {
        Some(encoding)
    } else {
        None
    }
}

fn is_signed(kind: Die) -> bool {
    let underlying =
        || (kind.tag() == gimli::DW_TAG_enumeration_type).then(|| encoding(kind.inner()?.plain()))?;
    matches!(encoding(kind).or_else(underlying), Some(gimli::DW_ATE_signed | gimli::DW_ATE_signed_char))
}

fn is_char(kind: Option<Die>) -> bool {
    kind.is_some_and(|kind| kind.plain().name().as_deref() == Some("char") && kind.size() == Some(1))
}

pub struct Values<'a> {
    pub memory: &'a Memory,
    /// Where Go's runtime has the descriptions of its types.
    pub go_types: Option<u64>,
}

impl Reader for Values<'_> {
    type Handle = Typed;
    const KEYS_COMPARED: usize = 20_000;

    fn read(&mut self, typed: &Typed, reach: Reach) -> Reading {
        self.read_through(typed, reach, LONGEST_INDIRECTION)
    }

    fn same(&mut self, one: &Typed, other: &Typed) -> bool {
        let identity = |typed: &Typed| {
            let is_pointer = typed.kind?.plain().tag() == gimli::DW_TAG_pointer_type;
            let target = if is_pointer { typed.pointee(self.memory)? } else { typed.clone() };
            matches!(target.place, Place::Memory(_)).then_some((
                target.kind?.plain(),
                target.place,
                target.indexed,
            ))
        };
        identity(one)
            .zip(identity(other))
            .is_some_and(|(one, other)| one.0.is(&other.0) && one.1 == other.1 && one.2 == other.2)
    }
}

impl Values<'_> {
    pub fn read_through(&self, typed: &Typed, reach: Reach, pointers: usize) -> Reading {
        let reading = match (&typed.place, typed.kind) {
            (Place::Missing(reason), _) => Some((Value::unavailable("", *reason), Children::None)),
            (_, kind) => kind.and_then(|kind| self.by_type(typed, kind.plain(), reach, pointers)),
        };
        let lost = if matches!(typed.place, Place::Bytes(_)) { "optimised out" } else { "unreadable" };
        let (mut value, children) = reading.unwrap_or((Value::unavailable("", lost), Children::None));
        if value.type_name.is_empty() && !matches!(value.kind, Kind::List | Kind::Tuple) {
            let name =
                typed.kind.and_then(|kind| kind.aliases().find_map(|alias| alias.name())).unwrap_or_default();
            // Without its parameters, and in Go without its package's path.
            name.trim_start_matches('*')
                .split(['<', '['])
                .next()
                .and_then(|it| it.rsplit('/').next())
                .unwrap_or_default()
                .clone_into(&mut value.type_name);
        }
        (value, children)
    }

    fn by_type(&self, typed: &Typed, kind: Die, reach: Reach, pointers: usize) -> Option<Reading> {
        if let Some(known) = library_types::read(self, typed, kind, reach, pointers) {
            return Some(known);
        }
        match kind.tag() {
            gimli::DW_TAG_base_type => Some((self.scalar(typed, kind)?, Children::None)),
            gimli::DW_TAG_enumeration_type => Some((self.enumerator(typed, kind)?, Children::None)),
            gimli::DW_TAG_pointer_type
            | gimli::DW_TAG_reference_type
            | gimli::DW_TAG_rvalue_reference_type => self.pointer(typed, kind, reach, pointers),
            gimli::DW_TAG_array_type => self.array(typed, kind, reach),
            gimli::DW_TAG_structure_type | gimli::DW_TAG_class_type | gimli::DW_TAG_union_type => {
                self.structure(typed, kind)
            }
            gimli::DW_TAG_subroutine_type => {
                Some((Value::leaf(Kind::Definition, "", "<function>"), Children::None))
            }
            _ => None,
        }
    }

    fn scalar(&self, typed: &Typed, kind: Die) -> Option<Value> {
        let size = kind.size()?;
        if size == 0 {
            return Some(Value::leaf(Kind::Null, "", "()"));
        }
        let bits = typed.bits(size, self.memory)?;
        let unused = 128 - size * 8;
        let (kind, text) = match (encoding(kind)?, size) {
            (gimli::DW_ATE_boolean, _) if bits <= 1 => (Kind::Bool, (bits == 1).to_string()),
            (gimli::DW_ATE_float, 4) => (Kind::Float, format!("{:?}", f32::from_bits(bits as u32))),
            (gimli::DW_ATE_float, 8) => (Kind::Float, format!("{:?}", f64::from_bits(bits as u64))),
            (gimli::DW_ATE_float | gimli::DW_ATE_complex_float, _) => {
                (Kind::Unavailable, "a kind of float that is not read".to_owned())
            }
            (gimli::DW_ATE_UTF, _) => (Kind::Literal, format!("{:?}", char::from_u32(bits as u32)?)),
            _ if is_char(Some(kind)) && (0x20..0x7f).contains(&bits) => {
                (Kind::Literal, format!("{bits} {:?}", bits as u8 as char))
            }
            _ if is_signed(kind) => (Kind::Int, (((bits << unused) as i128) >> unused).to_string()),
            _ => (Kind::Int, bits.to_string()),
        };
        Some(Value::leaf(kind, "", text))
    }

    fn enumerator(&self, typed: &Typed, kind: Die) -> Option<Value> {
        let size = kind.size().filter(|size| (1..=8).contains(size))?;
        let bits = typed.bits(size, self.memory)? as u64;
        let is_it = |it: &Die| {
            it.number(gimli::DW_AT_const_value)
                .is_some_and(|number| number & u64::MAX >> (64 - size * 8) == bits)
        };
        Some(match kind.children().into_iter().find(is_it).and_then(|enumerator| enumerator.name()) {
            Some(name) => Value { data: Some(name.clone()), ..Value::leaf(Kind::Enum, "", name) },
            None if is_signed(kind) => {
                let unused = 64 - size * 8;
                Value::leaf(Kind::Int, "", (((bits << unused) as i64) >> unused).to_string())
            }
            None => Value::leaf(Kind::Int, "", bits.to_string()),
        })
    }

    fn pointer(&self, typed: &Typed, kind: Die, reach: Reach, pointers: usize) -> Option<Reading> {
        // Rust describes a function item, which takes no room, as a pointer.
        if kind.size() == Some(0) {
            return Some((Value::leaf(Kind::Definition, "", "<function>"), Children::None));
        }
        let address = typed.word(self.memory)?;
        let leaf = |kind, text: String| Some((Value::leaf(kind, "pointer", text), Children::None));
        let target = typed.pointee(self.memory)?;
        let is_empty = target.kind.and_then(Die::size) == Some(0);
        if address == 0 {
            let null = [(Language::Go, "nil"), (Language::Rust, "null")]
                .iter()
                .find(|it| it.0 == kind.language())
                .map_or("NULL (0x0)", |it| it.1);
            return leaf(Kind::Null, null.to_owned());
        } else if self.memory.bytes(address, 1).is_none() && !is_empty {
            return leaf(Kind::Literal, format!("{address:#x} (unreadable)"));
        } else if is_char(target.kind) {
            return Some((
                terminated(self.memory.at_most(address, reach.chars + 1), reach.chars),
                Children::None,
            ));
        }
        let is_raw = kind.tag() == gimli::DW_TAG_pointer_type
            && (kind.language() != Language::Rust || kind.name().is_none_or(|it| it.starts_with('*')));
        match (pointers > 0).then(|| self.read_through(&target, reach, pointers - 1)) {
            None | Some((Value { kind: Kind::Unavailable | Kind::Definition, .. }, _)) => {
                leaf(Kind::Literal, format!("{address:#x}"))
            }
            Some((
                Value {
                    kind: Kind::Int | Kind::Float | Kind::Bool | Kind::Null | Kind::Literal | Kind::Enum,
                    text: Some(text),
                    ..
                },
                _,
            )) if is_raw => {
                let pointing = Value::leaf(Kind::Literal, "pointer", format!("{address:#x} → {text}"));
                Some((Value { data: Some(text), ..pointing }, Children::None))
            }
            reading => reading,
        }
    }

    fn array(&self, typed: &Typed, kind: Die, reach: Reach) -> Option<Reading> {
        let Some(dimensions) = kind.dimensions() else {
            return Some((Value::unavailable("", "an array of unknown length"), Children::None));
        };
        let (&length, inner) = dimensions.get(typed.indexed..)?.split_first()?;
        if inner.is_empty() && is_char(kind.inner()) {
            return Some((
                terminated(typed.bytes((length as usize).min(reach.chars + 1), self.memory)?, reach.chars),
                Children::None,
            ));
        } else if inner.is_empty() {
            return self.sequence(&typed.part(kind.inner(), 0), length, reach);
        }
        let stride = inner.iter().copied().try_fold(kind.inner()?.size()?, u64::checked_mul)?;
        let rows = (0..length.min(reach.items as u64)).map(|at| Typed {
            indexed: typed.indexed + 1,
            ..typed.part(Some(kind), at.wrapping_mul(stride))
        });
        Some((Value::of(Kind::List, "").with_length(length as usize), Children::Items(rows.collect())))
    }

    /// `length` elements from `first` on. A length that runs out of mapped memory is rubbish.
    pub fn sequence(&self, first: &Typed, length: u64, reach: Reach) -> Option<Reading> {
        let (element, stride) = (first.kind?, first.kind?.size()?);
        if let Some(last) = length.checked_mul(stride)?.checked_sub(1) {
            first.part(None, last).bytes(1, self.memory)?;
        }
        // Bytes are kept as text, so that a secret among them is recognised.
        if stride == 1
            && matches!(encoding(element.plain()), Some(gimli::DW_ATE_unsigned | gimli::DW_ATE_unsigned_char))
        {
            let bytes = first.bytes((length as usize).min(reach.chars), self.memory)?;
            if bytes.len() >= 4
                && bytes.iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace())
            {
                return Some((
                    Value::leaf(Kind::Bytes, "", String::from_utf8_lossy(&bytes))
                        .with_length(length as usize),
                    Children::None,
                ));
            }
        }
        let items = (0..length.min(reach.items as u64)).map(|at| first.part(first.kind, at * stride));
        Some((Value::of(Kind::List, "").with_length(length as usize), Children::Items(items.collect())))
    }

    fn structure(&self, typed: &Typed, kind: Die) -> Option<Reading> {
        if kind.size()? > 0 {
            typed.bytes(1, self.memory)?;
        }
        let (name, members) = match kind.children_tagged(gimli::DW_TAG_variant_part).next() {
            Some(variants) => {
                let chosen = self.variant(typed, variants)?;
                (
                    chosen.name()?,
                    typed
                        .part(chosen.inner(), chosen.number(gimli::DW_AT_data_member_location)?)
                        .members(self.memory),
                )
            }
            None => (String::new(), typed.members(self.memory)),
        };
        Some(match members.first() {
            None if !name.is_empty() => {
                (Value { data: Some(name.clone()), ..Value::leaf(Kind::Enum, "", name) }, Children::None)
            }
            Some((first, _)) if first == "__0" => {
                let name = Some(name)
                    .filter(|it| !it.is_empty())
                    .or(kind.name().filter(|it| !it.starts_with('(')))
                    .unwrap_or_default();
                (
                    Value::of(Kind::Tuple, name.split('<').next()?),
                    Children::Items(members.into_iter().map(|(_, it)| it).collect()),
                )
            }
            _ => (Value::of(Kind::Object, name), Children::Fields(members)),
        })
    }

    /// The member that stands for the variant which a Rust enum holds.
    fn variant(&self, typed: &Typed, variants: Die) -> Option<Die> {
        let held = match variants.referred(gimli::DW_AT_discr) {
            Some(tag) => {
                let size = tag.inner()?.size().filter(|size| (1..=8).contains(size))?;
                Some((
                    typed
                        .part(None, tag.number(gimli::DW_AT_data_member_location)?)
                        .bits(size, self.memory)? as u64,
                    u64::MAX >> (64 - size * 8),
                ))
            }
            None => None,
        };
        let all: Vec<Die> = variants.children_tagged(gimli::DW_TAG_variant).collect();
        let is_held = |it: &&Die| {
            it.number(gimli::DW_AT_discr_value)
                .zip(held)
                .is_some_and(|(own, (held, mask))| own & mask == held)
        };
        let chosen =
            all.iter().find(is_held).or(all.iter().find(|it| it.own(gimli::DW_AT_discr_value).is_none()))?;
        chosen.children_tagged(gimli::DW_TAG_member).next()
    }
}

/// A C string, of which one byte more than `chars` was asked for.
fn terminated(bytes: Vec<u8>, chars: usize) -> Value {
    let end = bytes.iter().position(|byte| *byte == 0).unwrap_or(bytes.len());
    Value { cut: end > chars, ..Value::string(String::from_utf8_lossy(&bytes[..end])) }
}
