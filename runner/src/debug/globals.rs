//! The variables and constants that lie outside any function.

use gimli::{DwTag, UnitRef};

use super::binary::{Binary, Bytes, Debug};
use super::types::{Die, Language};

/// The address of a type's description in Go's runtime, from the start of them all.
const GO_RUNTIME_TYPE: gimli::DwAt = gimli::DwAt(0x2904);
const MOST_UNITS: usize = 300;

/// The entries of a unit that only namespaces enclose.
fn outermost(debug: &'static Debug, unit: UnitRef<'static, Bytes>) -> impl Iterator<Item = (DwTag, Die)> {
    let (mut raw, mut open_to) = (unit.unit.entries_raw(None).ok(), 0);
    std::iter::from_fn(move || {
        let raw = raw.as_mut()?;
        while !raw.is_empty() {
            let (offset, depth) = (raw.next_offset(), raw.next_depth());
            let Some(abbreviation) = raw.read_abbreviation().ok()? else { continue };
            raw.skip_attributes(abbreviation.attributes()).ok()?;
            if depth <= open_to {
                open_to = depth + isize::from(depth == 0 || abbreviation.tag() == gimli::DW_TAG_namespace);
                return Some((abbreviation.tag(), Die { debug, unit, offset }));
            }
        }
        None
    })
}

impl Die {
    /// Those with one of these names that this function can see. A name that is not clear is left out.
    pub fn globals(&self, binary: &Binary, names: &[String]) -> Vec<(String, Self)> {
        let root = self.root();
        let mut units = vec![self.unit];
        if self.language() == Language::Rust {
            // A crate is compiled in several units, each named `src/main.rs/@/…`.
            let source =
                |root: &Self| Some((root.name()?.split("/@/").next()?.to_owned(), root.unit.comp_dir));
            let others =
                self.debug.roots().filter(|other| !other.is(&root) && source(other) == source(&root));
            units.extend(others.take(MOST_UNITS).map(|other| other.unit));
        }
        let mut found: Vec<(String, Self)> = Vec::new();
        for (tag, entry) in units.into_iter().flat_map(|unit| outermost(self.debug, unit)) {
            let name = [gimli::DW_TAG_variable, gimli::DW_TAG_constant]
                .contains(&tag)
                .then(|| entry.name())
                .flatten();
            // Go puts its package first.
            let name = name.and_then(|name| names.iter().find(|it| name.rsplit('.').next() == Some(it)));
            found.extend(name.map(|name| (name.clone(), entry)));
        }
        let is_defined = |it: &Self| it.own(gimli::DW_AT_declaration).is_none();
        let definitions =
            |name: &String| found.iter().filter(|it| it.0 == *name && is_defined(&it.1)).count();
        let is_clear = |(name, entry): &&(String, Self)| match definitions(name) {
            0 => entry.symbol().is_some_and(|symbol| binary.address_of(&symbol).is_some()),
            count => count == 1 && is_defined(entry),
        };
        found.iter().filter(is_clear).cloned().collect()
    }

    /// By which one that another unit defines is found.
    pub fn symbol(&self) -> Option<String> {
        self.text(gimli::DW_AT_linkage_name).or_else(|| self.name())
    }

    /// The type that Go's runtime describes at this address. All of a binary's types are in one unit.
    pub fn go_type(&self, described: u64, types: u64) -> Option<Self> {
        let index = self.debug.go_types.get_or_init(|| {
            let address = |entry: Self| match entry.own(GO_RUNTIME_TYPE)? {
                gimli::AttributeValue::Addr(address) => Some((address, entry.offset)),
                _ => None,
            };
            outermost(self.debug, self.unit).filter_map(|(_, entry)| address(entry)).collect()
        });
        // Older linkers wrote the address itself.
        let offset = index.get(&described.wrapping_sub(types)).or(index.get(&described))?;
        Some(Self { offset: *offset, ..*self })
    }
}
