//! Copies a runtime's values into trees, under one budget.

use super::{Kind, Value};
use crate::record::Frame;
use crate::redact::Names;
use crate::settings::Limits;

/// An object's fields are its structure, so it keeps more of them than a list keeps items.
pub(super) const FIELDS_PER_ITEM: usize = 3;
/// Keys are looked at this far past the limit, for secrets that may be echoed elsewhere.
const KEYS_SEARCHED: usize = 100;
const KEYS_SEARCHED_PAST_DEPTH: usize = 20;
const VARIABLES_SEARCHED: usize = 2000;
/// What one variable may spend, so that it cannot starve the others.
const NODES_PER_VARIABLE: usize = 400;
/// Past these totals only the variables themselves are read; past twice as much, nothing.
const TOTAL_NODES: usize = 8000;
const TOTAL_BYTES: usize = 400_000;

/// A runtime's way to look at one value, without running the program's code.
pub trait Reader {
    type Handle;

    /// Of a larger map, it is not said that a key is missing. Most hooks look at every throw.
    const KEYS_COMPARED: usize = 2000;

    /// The value without its children, and handles to the first of those.
    /// It states the real length of whatever `reach` cuts. What has no handle, as an array's numbers, it fills in itself.
    fn read(&mut self, handle: &Self::Handle, reach: Reach) -> (Value, Children<Self::Handle>);

    /// Whether two handles are one container.
    fn same(&mut self, one: &Self::Handle, other: &Self::Handle) -> bool;

    /// The fields of an object that its authors marked as not to be shown.
    fn marked_fields(&mut self, _object: &Self::Handle) -> Vec<String> {
        Vec::new()
    }

    /// All the keys of something that is indexed like a map and does not read as one, unless it has more than `most`.
    fn labels(&mut self, _object: &Self::Handle, _most: usize) -> Option<Vec<Value>> {
        None
    }
}

/// How much of one value is wanted.
#[derive(Debug, Clone, Copy)]
pub struct Reach {
    pub items: usize,
    /// Entries of a map, or fields of an object.
    pub keys: usize,
    pub chars: usize,
}

pub enum Children<H> {
    None,
    Items(Vec<H>),
    Entries(Vec<(H, H)>),
    Fields(Vec<(String, H)>),
}

/// One failure's budget.
pub struct Walker {
    pub(crate) limits: Limits,
    pub(crate) names: Names,
    nodes: usize,
    bytes: usize,
}

impl Walker {
    pub fn new(limits: Limits, names: Names) -> Self {
        Self { limits, names, nodes: 0, bytes: 0 }
    }

    /// Gives a frame its values. Past the limit, data is kept before functions and modules.
    pub fn fill<R: Reader>(
        &mut self,
        reader: &mut R,
        frame: &mut Frame,
        variables: Vec<(String, R::Handle)>,
    ) {
        let total = variables.len();
        let mut values = crate::record::Variables::new();
        let mut definitions = Vec::new();
        for (name, handle) in variables.into_iter().take(VARIABLES_SEARCHED) {
            if values.len() >= self.limits.locals {
                self.search_one(reader, frame, name, &handle);
                continue;
            }
            match self.copy(reader, &handle) {
                value if value.kind == Kind::Definition => definitions.push((name, value)),
                value => drop(values.insert(name, value)),
            }
        }
        let room = self.limits.locals - values.len();
        values.extend(definitions.into_iter().take(room));
        frame.values_trimmed = total - values.len();
        frame.values = Some(values);
    }

    /// Reads only the secrets of a frame whose values are not kept: its message may quote them.
    pub fn search<R: Reader>(
        &mut self,
        reader: &mut R,
        frame: &mut Frame,
        variables: Vec<(String, R::Handle)>,
    ) {
        for (name, handle) in variables.into_iter().take(VARIABLES_SEARCHED) {
            self.search_one(reader, frame, name, &handle);
        }
    }

    fn search_one<R: Reader>(&mut self, reader: &mut R, frame: &mut Frame, name: String, handle: &R::Handle) {
        if self.names.is_secret(&name) {
            frame.unkept.push((name, self.copy(reader, handle)));
        }
    }

    pub fn copy<R: Reader>(&mut self, reader: &mut R, handle: &R::Handle) -> Value {
        if self.has_spent(2) {
            return Value { cut: true, ..Value::unavailable("", "past the record's budget") };
        }
        // Whoever raises a limit means to see more.
        let allowance = NODES_PER_VARIABLE.max(self.limits.items * 4);
        self.node(reader, handle, &Ancestors::None, self.limits.depth, allowance)
    }

    fn has_spent(&self, times: usize) -> bool {
        self.nodes > TOTAL_NODES * times || self.bytes > TOTAL_BYTES * times
    }

    fn node<R: Reader>(
        &mut self,
        reader: &mut R,
        handle: &R::Handle,
        ancestors: &Ancestors<R::Handle>,
        depth: usize,
        allowance: usize,
    ) -> Value {
        let room = if depth == 0 || self.has_spent(1) { 0 } else { allowance.saturating_sub(1) };
        let items = self.limits.items.min(room);
        let fields = (self.limits.items * FIELDS_PER_ITEM).min(room);
        let keys = match room {
            0 if allowance > 0 && !self.has_spent(1) => KEYS_SEARCHED_PAST_DEPTH,
            0 => 0,
            _ => fields + KEYS_SEARCHED,
        };
        let chars = self.limits.chars + Limits::LOOKAHEAD_CHARS;
        let (mut value, children) = reader.read(handle, Reach { items, keys, chars });
        self.nodes += 1 + value.descendant_count();
        self.bytes += value.text.as_ref().map_or(0, String::len);
        if let Some(text) = value.as_text() {
            value.cut |= value.length.is_some_and(|length| length > chars && text.len() >= chars);
        }
        if !matches!(children, Children::None) && ancestors.hold(reader, handle) {
            return Value { module: value.module, ..Value::of(Kind::Cycle, value.type_name) };
        }
        let ancestors = Ancestors::Some(handle, ancestors);
        let limit = self.nodes + room;
        // What one child leaves unspent goes to those after it.
        let child = |walker: &mut Self, reader: &mut R, handle: &R::Handle, siblings_left: usize| {
            let share = limit.saturating_sub(walker.nodes) / siblings_left.clamp(1, 4);
            walker.node(reader, handle, &ancestors, depth.saturating_sub(1), share)
        };
        match children {
            Children::None => {}
            Children::Items(handles) => {
                value.length.get_or_insert(handles.len());
                let count = handles.len().min(items);
                for (index, item) in handles.iter().take(count).enumerate() {
                    value.items.push(child(self, reader, item, count - index));
                }
            }
            Children::Entries(pairs) => {
                value.length.get_or_insert(pairs.len());
                let count = pairs.len().min(items);
                for (index, (key, item)) in pairs.iter().take(keys).enumerate() {
                    if index < count || self.is_secret_key(reader, key) {
                        let left = count.saturating_sub(index);
                        value.entries.push((child(self, reader, key, left), child(self, reader, item, left)));
                    }
                }
            }
            Children::Fields(named) => {
                value.length.get_or_insert(named.len());
                let count = named.len().min(fields);
                for (index, (name, item)) in named.into_iter().take(keys).enumerate() {
                    if index < count || self.names.is_secret(&name) {
                        self.bytes += name.len();
                        value.fields.push((name, child(self, reader, &item, count.saturating_sub(index))));
                    }
                }
                let marked = if value.fields.is_empty() { Vec::new() } else { reader.marked_fields(handle) };
                value
                    .fields
                    .iter_mut()
                    .filter(|(name, _)| marked.contains(name))
                    .for_each(|(_, it)| it.mark());
            }
        }
        value
    }

    fn is_secret_key<R: Reader>(&mut self, reader: &mut R, key: &R::Handle) -> bool {
        self.bytes += 8;
        let (key, _) = reader.read(key, Reach { items: 0, keys: 0, chars: 64 });
        // A `name` may say that a value beside its map is a secret.
        key.as_text().is_some_and(|name| name == "name" || self.names.is_secret(name))
    }
}

enum Ancestors<'a, H> {
    None,
    Some(&'a H, &'a Ancestors<'a, H>),
}

impl<H> Ancestors<'_, H> {
    fn hold<R: Reader<Handle = H>>(&self, reader: &mut R, handle: &H) -> bool {
        matches!(self, Self::Some(parent, rest) if reader.same(parent, handle) || rest.hold(reader, handle))
    }
}
