//! Go's own types, and those of its standard library.

use std::time::Duration;

use gb_core::value::Kind;

use super::{Attempt, Known, MOST_BUCKETS, Reading, Typed, at, leaf, moment};

const KIND: gimli::DwAt = gimli::DwAt(0x2900);
/// As `reflect` numbers them.
const CHANNEL: u64 = 18;
const FUNCTION: u64 = 19;
const INTERFACE: u64 = 20;
const MAP: u64 = 21;
const SLICE: u64 = 23;
const STRING: u64 = 24;
const SLOTS: u64 = 8;
/// In seconds from the year 1, which `time.Time` counts from.
const YEAR_1885: i128 = 59_453_308_800;
const YEAR_1970: i128 = 62_135_596_800;

/// As Go prints it: `1.5s`, `1h0m0s`.
fn duration(nanoseconds: i64) -> String {
    let (sign, span) =
        (if nanoseconds < 0 { "-" } else { "" }, Duration::from_nanos(nanoseconds.unsigned_abs()));
    let seconds = Duration::new(span.as_secs() % 60, span.subsec_nanos()).as_secs_f64();
    match span.as_secs() / 60 {
        _ if span.is_zero() => "0s".to_owned(),
        0 => format!("{sign}{span:?}"),
        minutes @ ..60 => format!("{sign}{minutes}m{seconds}s"),
        minutes => format!("{sign}{}h{}m{seconds}s", minutes / 60, minutes % 60),
    }
}

impl Known<'_> {
    pub(super) fn go(&self) -> Attempt {
        let aliases = || self.typed.kind.into_iter().flat_map(|kind| kind.aliases());
        Some(match aliases().find_map(|alias| alias.name())?.as_str() {
            "time.Time" => self.time(),
            "time.Duration" => leaf(Kind::Literal, duration(self.word(0)? as i64)),
            "syscall.Errno" => {
                leaf(Kind::Literal, std::io::Error::from_raw_os_error(self.word(0)? as i32).to_string())
            }
            // Their first field is their whole message.
            "errors.errorString" | "fmt.wrapError" | "fmt.wrapErrors" => {
                let (message, _) = self.text(self.typed, self.word(8)?)?;
                leaf(Kind::Literal, format!("error(\"{}\")", message.text?))
            }
            _ => match aliases().find_map(|alias| alias.number(KIND).filter(|kind| *kind != 0))? {
                STRING => self.word(8).and_then(|length| self.text(self.typed, length)),
                SLICE => self.values.sequence(
                    &self.member("array", 1)?.pointee(self.memory)?,
                    self.word(8)?,
                    self.reach,
                ),
                CHANNEL..=MAP if self.word(0)? == 0 => leaf(Kind::Null, "nil"),
                CHANNEL => self.of(&self.typed.pointee(self.memory)?)?.channel(),
                FUNCTION => leaf(Kind::Definition, "<func>"),
                INTERFACE => self.interface(),
                MAP => self.of(&self.typed.pointee(self.memory)?)?.entries(),
                _ => return None,
            },
        })
    }

    fn time(&self) -> Option<Reading> {
        let (wall, extended) = (self.word(0)?, self.word(8)? as i64);
        let seconds = if wall >> 63 == 1 { i128::from(wall << 1 >> 31) + YEAR_1885 } else { extended.into() };
        moment((seconds - YEAR_1970) * 1_000_000_000 + i128::from(wall & 0x3fff_ffff))
    }

    fn channel(&self) -> Option<Reading> {
        let closed = if self.number("closed", 1)? == 0 { "" } else { ", closed" };
        leaf(
            Kind::Literal,
            format!("chan(len {}, cap {}{closed})", self.number("qcount", 1)?, self.number("dataqsiz", 1)?),
        )
    }

    fn interface(&self) -> Option<Reading> {
        let described = if self.member("tab", 1).is_some() {
            self.memory.word(self.word(0)? + 8)?
        } else {
            self.word(0)?
        };
        let Some(kind) = self.kind.go_type(described, self.values.go_types?) else {
            return leaf(Kind::Unavailable, "not nil; its type is not in the debug data");
        };
        // A type's description begins with its size, and how much of that holds pointers.
        let is_a_pointer = self.memory.word(described)? == 8 && self.memory.word(described + 8)? == 8;
        self.through(&if is_a_pointer {
            self.typed.part(Some(kind), 8)
        } else {
            at(Some(kind), self.word(8)?)
        })
    }

    /// Of the structure that a map points to.
    fn entries(&self) -> Option<Reading> {
        match self.member("dirPtr", 1) {
            Some(directory) => self.swiss(&directory),
            None => self.bucketed(),
        }
    }

    /// From Go 1.24 on: a directory of tables of groups, or one group alone.
    fn swiss(&self, directory: &Typed) -> Option<Reading> {
        let (start, count) = (directory.word(self.memory)?, self.number("dirLen", 1)?);
        let table = at(directory.kind?.plain().inner()?.plain().inner(), 0);
        let table = self.of(&table)?;
        let (data, mask) = (table.member("data", 2)?, table.member("lengthMask", 2)?);
        let group = at(data.kind?.plain().inner(), 0);
        let (size, slots) = (group.kind?.size()?, self.of(&group)?.member("slots", 1)?);
        let (slot, first) = (slots.kind?.plain().inner()?, slots.address()?);
        let mut tables = Vec::from_iter(
            (0..count.min(MOST_BUCKETS)).map_while(|index| self.memory.word(start + index * 8)),
        );
        tables.dedup();
        let groups_of = |table: u64| {
            let [groups, last] = [&data, &mask].map(|field| field.part(None, table).word(self.memory));
            Some((0..=last?.min(MOST_BUCKETS)).filter_map(move |index| groups?.checked_add(index * size)))
        };
        let groups = (count == 0)
            .then_some(start)
            .into_iter()
            .chain(tables.into_iter().filter_map(groups_of).flatten());
        let stride = slot.size()?;
        let places = groups.flat_map(|group| {
            let is_full = move |index: &u64| self.memory.number(group + index, 1).is_some_and(|it| it < 0x80);
            (0..SLOTS).filter(is_full).map(move |index| group + first + index * stride)
        });
        self.map(self.number("used", 1)?, self.pairs(slot, places)?)
    }

    /// Until Go 1.23. While it grows, an entry is in its old bucket or in its new one.
    fn bucketed(&self) -> Option<Reading> {
        const IN_USE: u64 = 5;
        let bucket = at(self.member("buckets", 1)?.kind?.plain().inner(), 0);
        let (size, fields) = (bucket.kind?.size()?, self.of(&bucket)?);
        let (keys, items, overflow) =
            (fields.member("keys", 1)?, fields.member("values", 1)?, fields.member("overflow", 1)?);
        let count = 1u64.checked_shl(self.number("B", 1)? as u32)?.min(MOST_BUCKETS);
        let old_count = if self.number("flags", 1)? & 8 == 0 { count / 2 } else { count };
        let arrays = [(self.number("buckets", 1)?, count), (self.number("oldbuckets", 1)?, old_count)];
        let heads = arrays
            .into_iter()
            .filter(|it| it.0 != 0)
            .flat_map(|(start, count)| (0..count).map(move |it| start + it * size));
        let next = |bucket: &u64| overflow.part(None, *bucket).word(self.memory).filter(|it| *it != 0);
        let buckets = heads.flat_map(|head| std::iter::successors(Some(head), next).take(100));
        let cell = |array: &Typed, bucket: u64, index: u64| {
            let kind = array.kind?.plain().inner();
            Some(array.part(kind, bucket + index * kind?.size()?))
        };
        let slots = buckets.flat_map(|bucket| (0..SLOTS).map(move |index| (bucket, index)));
        let used = slots.filter(|(bucket, index)| self.memory.number(bucket + index, 1) >= Some(IN_USE));
        self.map(
            self.number("count", 1)?,
            used.map_while(|(bucket, index)| cell(&keys, bucket, index).zip(cell(&items, bucket, index))),
        )
    }
}
