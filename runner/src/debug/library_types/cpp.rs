//! libstdc++.

use std::iter::successors;

use gb_core::value::{Children, Kind, Value};

use super::{Attempt, Die, Known, Reading, Typed, at, leaf, moment, template_parameter};

/// In a node of a tree.
const LEFT: u64 = 16;
const RIGHT: u64 = 24;
const TREE_VALUE: u64 = 32;
const TALLEST_TREE: usize = 128;

impl Known<'_> {
    pub(super) fn cpp(&self, whole: &str) -> Attempt {
        let is_libstdcxx =
            |member| self.member(member, 3).is_some() || self.kind.own(gimli::DW_AT_declaration).is_some();
        if ["mutex", "recursive_mutex", "timed_mutex"].contains(&whole) && is_libstdcxx("_M_mutex") {
            return Some(match self.number("__owner", 4)? {
                0 => leaf(Kind::Literal, "mutex(free)"),
                owner => leaf(Kind::Literal, format!("mutex(held by thread {owner})")),
            });
        }
        let (name, parameters) = whole.split_once('<')?;
        Some(match name {
            "basic_string" if parameters.starts_with("char,") && is_libstdcxx("_M_string_length") => {
                self.word(8).and_then(|length| self.text(self.typed, length))
            }
            "basic_string_view" if parameters.starts_with("char,") => {
                self.text(&self.member("_M_str", 1)?, self.number("_M_len", 1)?)
            }
            "vector" if !parameters.starts_with("bool") && is_libstdcxx("_M_start") => {
                let stride = self.element()?.size().filter(|stride| *stride > 0)?;
                self.word(8)?
                    .checked_sub(self.word(0)?)
                    .and_then(|span| self.elements(self.typed, span / stride))
            }
            "array" => self.through(&self.member("_M_elems", 1)?),
            "atomic" => self.through(&self.member("_M_i", 2)?),
            "unique_ptr" | "shared_ptr" => {
                let is_pointer =
                    |it: &Typed| it.kind.is_some_and(|kind| kind.plain().tag() == gimli::DW_TAG_pointer_type);
                let names = ["_M_ptr", "_M_head_impl"];
                self.through(
                    &self.nested(4).find(|(own, it)| names.contains(&own.as_str()) && is_pointer(it))?.1,
                )
            }
            "map" | "multimap" | "set" | "multiset" => {
                self.of(&self.member("_M_t", 1)?)?.tree(name.ends_with("set"))
            }
            "unordered_map" | "unordered_multimap" | "unordered_set" | "unordered_multiset" => {
                self.of(&self.member("_M_h", 1)?)?.chained(name.ends_with("set"))
            }
            "list" => {
                let nodes =
                    successors(self.member("_M_node", 2)?.word(self.memory), |node| self.memory.word(*node));
                self.collection(
                    Kind::List,
                    self.number("_M_size", 3)?,
                    nodes.map(|node| at(self.element(), node + 16)),
                )
            }
            "deque" => self.deque(&self.member("_M_start", 2)?, &self.member("_M_finish", 2)?),
            "optional" if self.number("_M_engaged", 3)? == 0 => leaf(Kind::Null, "nullopt"),
            "optional" => self.through(&self.member("_M_value", 3)?),
            "variant" => self.alternative(self.number("_M_index", 1)?, self.member("_M_u", 1)?),
            "duration" => {
                let (count, _) = self.through(&self.member("__r", 1)?)?;
                leaf(Kind::Literal, format!("{}{}", count.text?, unit(parameters)?.0))
            }
            "time_point" if parameters.contains("system_clock") && parameters.contains("duration<long") => {
                moment(i128::from(self.number("__r", 2)? as i64) * unit(parameters)?.1)
            }
            _ => return None,
        })
    }

    fn held(
        &self,
        is_a_set: bool,
        length: u64,
        value: Die,
        places: impl Iterator<Item = u64>,
    ) -> Option<Reading> {
        match is_a_set {
            true => self.collection(Kind::Set, length, places.map(|address| at(Some(value), address))),
            false => self.map(length, self.pairs(value, places)?),
        }
    }

    fn tree(&self, is_a_set: bool) -> Option<Reading> {
        let child = |node: u64, side| self.memory.word(node + side).filter(|it| *it != 0);
        let mut below = Some(self.number("_M_parent", 3)?).filter(|root| *root != 0);
        let mut above = Vec::new();
        let in_order = std::iter::from_fn(|| {
            above.extend(successors(below, |node| child(*node, LEFT)).take(TALLEST_TREE));
            let node = above.pop()?;
            below = child(node, RIGHT);
            Some(node + TREE_VALUE)
        });
        self.held(
            is_a_set,
            self.number("_M_node_count", 2)?,
            template_parameter(Some(self.kind), 1)?,
            in_order,
        )
    }

    /// All the nodes of a hash table are in one list.
    fn chained(&self, is_a_set: bool) -> Option<Reading> {
        let value = template_parameter(Some(self.kind), 1)?;
        let offset = if value.is_aligned_to_16(4) { 16 } else { 8 };
        let nodes = successors(self.number("_M_nxt", 2), |node| self.memory.word(*node))
            .take_while(|node| *node != 0);
        self.held(is_a_set, self.number("_M_element_count", 1)?, value, nodes.map(|node| node + offset))
    }

    /// Each end is its element, the first and the last of its block, and that block's place in a table.
    fn deque(&self, start: &Typed, end: &Typed) -> Option<Reading> {
        let words =
            |it: &Typed| [0, 8, 16, 24].map(|offset| it.part(None, offset).word(self.memory).unwrap_or(0));
        let ([current, first, last, block], [final_one, final_first, _, final_block]) =
            (words(start), words(end));
        let (element, size) = (self.element(), self.element()?.size()?);
        let per_block = last.checked_sub(first)?.checked_div(size).filter(|it| *it > 0)?;
        let skipped = current.checked_sub(first)? / size;
        let until_end = (final_block.checked_sub(block)? / 8).checked_mul(per_block)?
            + final_one.checked_sub(final_first)? / size;
        let place = |index: u64| {
            Some(at(element, self.memory.word(block + index / per_block * 8)? + index % per_block * size))
        };
        self.collection(Kind::List, until_end.checked_sub(skipped)?, (skipped..).map_while(place))
    }

    /// Its union holds the first alternative, and a union of the rest.
    fn alternative(&self, index: u64, union: Typed) -> Option<Reading> {
        if index == u64::from(u8::MAX) {
            return Some((Value::unavailable("", "valueless"), Children::None));
        }
        let rest = (0..index).try_fold(union, |union, _| self.of(&union)?.member("_M_rest", 1))?;
        let first = self.of(&rest)?.member("_M_first", 1)?;
        self.through(&first.part(template_parameter(first.kind, 0), 0))
    }
}

/// The name and the nanoseconds of the `std::ratio` in a type's parameters.
fn unit(parameters: &str) -> Option<(&'static str, i128)> {
    const SECOND: i128 = 1_000_000_000;
    let ratio = parameters.split_once("ratio<")?.1.split('>').next()?;
    let mut numbers =
        ratio.split(',').map(|number| number.trim().trim_end_matches(['l', 'L']).parse::<i128>().ok());
    let length = (numbers.next()?? * SECOND).checked_div(numbers.next().unwrap_or(Some(1))?)?;
    let units = [
        ("ns", 1),
        ("µs", 1000),
        ("ms", 1_000_000),
        ("s", SECOND),
        ("min", 60 * SECOND),
        ("h", 3600 * SECOND),
        ("d", 86_400 * SECOND),
    ];
    units.into_iter().find(|unit| unit.1 == length)
}
