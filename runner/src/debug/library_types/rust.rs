//! Rust's standard library.

use std::time::Duration;

use gb_core::value::{Children, Kind};

use super::{
    Attempt, DEEPEST_WRAPPING, Known, MOST_BUCKETS, Reading, Typed, at, leaf, moment, template_parameter,
};

const TALLEST_TREE: u64 = 16;
/// From this compiler on, a `Once` that has run is zero.
const COMPLETE_IS_ZERO: u32 = 91;

impl Known<'_> {
    pub(super) fn rust(&self, name: &str) -> Attempt {
        if let Some(start) = self.member("data_ptr", 1) {
            let length = self.number("length", 1)?;
            let is_text = [" str", "&str", "::Path", "::OsStr"].iter().any(|it| name.ends_with(it))
                || name.contains("Box<str");
            return Some(match is_text {
                true => self.text(&start, length),
                false => self.values.sequence(&start.pointee(self.memory)?, length, self.reach),
            });
        }
        let (name, _) = name.split_once('<').unwrap_or((name, ""));
        Some(match name {
            "String" | "PathBuf" | "OsString" => {
                self.text(&self.member("pointer", 10)?, self.number("len", DEEPEST_WRAPPING)?)
            }
            "Vec" => self.elements(&self.member("pointer", DEEPEST_WRAPPING)?, self.number("len", 1)?),
            "VecDeque" => self.ring(self.number("head", 2)?),
            "Rc" | "Arc" => {
                self.through(&self.member("pointer", 2)?.pointee(self.memory)?.members(self.memory).pop()?.1)
            }
            "Cell" | "RefCell" | "UnsafeCell" | "Mutex" | "RwLock" | "ManuallyDrop" => {
                self.through(&self.member("data", 1).or(self.member("value", 1))?)
            }
            "LazyLock" | "OnceLock" => self.lazy(&self.member("once", 1)?),
            "HashMap" | "HashSet" => {
                let is_raw = |typed: &Typed| {
                    typed.kind.and_then(|it| it.name()).is_some_and(|it| it.starts_with("RawTable<"))
                };
                let table = self.nested(4).map(|(_, member)| member).find(is_raw)?;
                self.of(&table)?.hashed(name == "HashSet")
            }
            "BTreeMap" => self.ordered(self.number("length", 1)?, false),
            "BTreeSet" => self.of(&self.member("map", 1)?)?.ordered(self.number("length", 2)?, true),
            "Duration" => {
                let nanoseconds =
                    u32::try_from(self.number("nanos", 1)?).ok().filter(|it| *it < 1_000_000_000)?;
                leaf(Kind::Literal, format!("{:?}", Duration::new(self.number("secs", 1)?, nanoseconds)))
            }
            "SystemTime" => {
                let seconds = i128::from(self.number("tv_sec", 4)? as i64);
                moment(seconds * 1_000_000_000 + i128::from(self.number("tv_nsec", 4)?))
            }
            _ => return None,
        })
    }

    fn ring(&self, head: u64) -> Option<Reading> {
        let (start, room) = (self.number("pointer", DEEPEST_WRAPPING)?, self.number("cap", 3)?);
        let (element, length) = (self.element(), self.number("len", 1).filter(|length| *length <= room)?);
        let stride = element?.size()?;
        let places = (0..length)
            .map(|index| start.wrapping_add((head.wrapping_add(index) % room).wrapping_mul(stride)));
        self.collection(Kind::List, length, places.map(|address| at(element, address)))
    }

    fn lazy(&self, once: &Typed) -> Option<Reading> {
        let producer = self.kind.root().text(gimli::DW_AT_producer)?;
        let minor: u32 = producer.split_once("rustc version 1.")?.1.split('.').next()?.parse().ok()?;
        if minor < COMPLETE_IS_ZERO || once.bits(4, self.memory)? != 0 {
            return leaf(Kind::Unavailable, "perhaps not set yet");
        }
        self.through(&self.member("data", 1).or(self.member("value", 1))?.part(self.element(), 0))
    }

    /// A `RawTable`. Its buckets lie below its control bytes, last first.
    fn hashed(&self, is_a_set: bool) -> Option<Reading> {
        let (pair, length) = (self.element()?, self.number("items", 2)?);
        let (control, buckets) = (self.number("ctrl", 2)?, self.number("bucket_mask", 2)?.checked_add(1)?);
        (length <= buckets && buckets.is_power_of_two()).then_some(())?;
        let size = pair.size()?;
        let is_full =
            |bucket: &u64| self.memory.number(control.wrapping_add(*bucket), 1).is_some_and(|it| it < 0x80);
        let places =
            (0..buckets.min(MOST_BUCKETS)).filter(is_full).map(|it| control.wrapping_sub((it + 1) * size));
        let entries = self.pairs(pair, places)?;
        if is_a_set {
            self.collection(Kind::Set, length, entries.map(|it| it.0))
        } else {
            self.map(length, entries)
        }
    }

    fn ordered(&self, length: u64, is_a_set: bool) -> Option<Reading> {
        let mut entries = Vec::new();
        if length > 0 {
            let Children::Items(mut held) = self.through(&self.member("root", 1)?)?.1 else { return None };
            let root = held.pop()?;
            let root = self.of(&root)?;
            let height = root.number("height", 1).filter(|height| *height < TALLEST_TREE)?;
            self.visit(&root.member("pointer", 2)?.pointee(self.memory)?, height, &mut entries)?;
        }
        let entries = entries.into_iter();
        if is_a_set {
            self.collection(Kind::Set, length, entries.map(|it| it.0))
        } else {
            self.map(length, entries)
        }
    }

    /// An inner node is a leaf with its edges after it.
    fn visit(&self, node: &Typed, height: u64, entries: &mut Vec<(Typed, Typed)>) -> Option<()> {
        let fields = self.of(node)?;
        let (keys, items) = (fields.member("keys", 1)?, fields.member("vals", 1)?);
        let [key, item] = [0, 1].map(|position| template_parameter(Some(self.kind), position));
        let (edges, length) =
            (node.kind?.size()?.next_multiple_of(8), fields.number("len", 1).filter(|it| *it < 12)?);
        for index in 0..=length {
            if entries.len() >= self.reach.keys.max(self.reach.items) {
                break;
            } else if height > 0 {
                self.visit(
                    &at(node.kind, node.part(None, edges + index * 8).word(self.memory)?),
                    height - 1,
                    entries,
                )?;
            }
            if index < length {
                entries.push((keys.part(key, index * key?.size()?), items.part(item, index * item?.size()?)));
            }
        }
        Some(())
    }
}
