//! Entries of the debug data, with their references followed.

use gimli::{AttributeValue, DwAt, DwTag, UnitOffset, UnitRef};

use super::binary::{Bytes, Debug};

/// Damaged data can refer in a circle.
const LONGEST_CHAIN: usize = 16;
const MOST_CHILDREN: usize = 2000;

/// A debugging information entry of DWARF.
#[derive(Clone, Copy)]
pub struct Die {
    pub debug: &'static Debug,
    pub unit: UnitRef<'static, Bytes>,
    pub offset: UnitOffset,
}

impl Die {
    pub fn raw(&self) -> Option<gimli::DebuggingInformationEntry<Bytes>> {
        self.unit.entry(self.offset).ok()
    }

    pub fn is(&self, other: &Self) -> bool {
        self.offset == other.offset && std::ptr::eq(self.unit.unit, other.unit.unit)
    }

    pub fn tag(&self) -> DwTag {
        self.raw().map_or(gimli::DW_TAG_null, |raw| raw.tag())
    }

    pub fn own(&self, attribute: DwAt) -> Option<AttributeValue<Bytes>> {
        self.raw()?.attr_value(attribute)
    }

    /// An inlined copy leaves what it shares to its original.
    fn inherited(&self, attribute: DwAt) -> Option<(Self, AttributeValue<Bytes>)> {
        let originals = std::iter::successors(Some(*self), |it| {
            it.follow(it.own(gimli::DW_AT_abstract_origin).or(it.own(gimli::DW_AT_specification))?)
        });
        originals.take(LONGEST_CHAIN).find_map(|entry| Some((entry, entry.own(attribute)?)))
    }

    pub fn number(&self, attribute: DwAt) -> Option<u64> {
        let (_, value) = self.inherited(attribute)?;
        value.udata_value().or(value.sdata_value().map(|number| number as u64))
    }

    pub fn text(&self, attribute: DwAt) -> Option<String> {
        let (holder, value) = self.inherited(attribute)?;
        Some(holder.unit.attr_string(value).ok()?.to_string_lossy().into_owned())
    }

    pub fn name(&self) -> Option<String> {
        self.text(gimli::DW_AT_name)
    }

    pub fn referred(&self, attribute: DwAt) -> Option<Self> {
        let (holder, value) = self.inherited(attribute)?;
        holder.follow(value)
    }

    /// Its type, or the type that it points to, holds or names.
    pub fn inner(&self) -> Option<Self> {
        self.referred(gimli::DW_AT_type)
    }

    fn follow(&self, reference: AttributeValue<Bytes>) -> Option<Self> {
        match reference {
            AttributeValue::UnitRef(offset) => Some(Self { offset, ..*self }),
            AttributeValue::DebugInfoRef(offset) => {
                let unit = self.debug.unit_around(offset)?;
                Some(Self { unit, offset: offset.to_unit_offset(&unit.header)?, ..*self })
            }
            _ => None,
        }
    }

    pub fn children(&self) -> Vec<Self> {
        let mut children = Vec::new();
        let Ok(mut tree) = self.unit.entries_tree(Some(self.offset)) else { return children };
        let Ok(mut nodes) = tree.root().map(gimli::EntriesTreeNode::children) else { return children };
        while let (Ok(Some(node)), true) = (nodes.next(), children.len() < MOST_CHILDREN) {
            children.push(Self { offset: node.entry().offset(), ..*self });
        }
        children
    }

    pub fn children_tagged(&self, tag: DwTag) -> impl Iterator<Item = Self> + use<> {
        self.children().into_iter().filter(move |child| child.tag() == tag)
    }

    /// The type itself and what it is another name for, down to the one that has a layout.
    pub fn aliases(self) -> impl Iterator<Item = Self> {
        let is_alias = |it: &Self| {
            matches!(
                it.tag(),
                gimli::DW_TAG_typedef
                    | gimli::DW_TAG_const_type
                    | gimli::DW_TAG_volatile_type
                    | gimli::DW_TAG_restrict_type
                    | gimli::DW_TAG_atomic_type
            )
        };
        std::iter::successors(Some(self), move |it| is_alias(it).then(|| it.inner())?).take(LONGEST_CHAIN)
    }

    pub fn plain(self) -> Self {
        self.aliases().last().unwrap_or(self)
    }

    /// The length of each dimension of an array. `None` if one is decided at run time.
    pub fn dimensions(&self) -> Option<Vec<u64>> {
        let length = |range: Self| {
            range
                .number(gimli::DW_AT_count)
                .or(range.number(gimli::DW_AT_upper_bound).map(|last| last.wrapping_add(1)))
        };
        self.children_tagged(gimli::DW_TAG_subrange_type).map(length).collect()
    }

    pub fn size(self) -> Option<u64> {
        let (mut element, mut count) = (self.plain(), 1u64);
        for _ in 0..LONGEST_CHAIN {
            match (element.number(gimli::DW_AT_byte_size), element.tag()) {
                (Some(size), _) => return count.checked_mul(size),
                (None, gimli::DW_TAG_pointer_type | gimli::DW_TAG_reference_type) => {
                    return count.checked_mul(8);
                }
                (None, gimli::DW_TAG_array_type) => {
                    count = element.dimensions()?.into_iter().try_fold(count, u64::checked_mul)?;
                    element = element.inner()?.plain();
                }
                _ => break,
            }
        }
        None
    }

    /// As a type is that holds a `long double` or a number of 128 bits.
    pub fn is_aligned_to_16(self, depth: usize) -> bool {
        let kind = self.plain();
        let parts = || {
            kind.children_tagged(gimli::DW_TAG_member).filter(|it| it.own(gimli::DW_AT_declaration).is_none())
        };
        self.aliases().any(|alias| alias.number(gimli::DW_AT_alignment) >= Some(16))
            || (kind.tag() == gimli::DW_TAG_base_type && kind.size() == Some(16))
            || (depth > 0
                && parts().filter_map(|member| member.inner()).any(|it| it.is_aligned_to_16(depth - 1)))
    }

    /// The entry of its compilation unit.
    pub fn root(&self) -> Self {
        Self { offset: self.unit.header.root_offset(), ..*self }
    }

    pub fn language(&self) -> Language {
        match self.root().own(gimli::DW_AT_language) {
            Some(AttributeValue::Language(gimli::DW_LANG_Rust)) => Language::Rust,
            Some(AttributeValue::Language(gimli::DW_LANG_Go)) => Language::Go,
            _ => Language::C,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Rust,
    Go,
    /// And C++.
    C,
}
