//! Python's values in another process, as core's walker asks for them.

use gb_core::value::{Children, Kind, Reach, Reader, Value};

use super::heap::{Class, Heap, Object};

type Reading = (Value, Children<Object>);

const MOST_FIELDS: usize = 200;
/// Where dataclasses, attrs and pydantic list a class's fields.
const FIELD_TABLES: [&str; 4] =
    ["__dataclass_fields__", "__attrs_attrs__", "__pydantic_fields__", "model_fields"];

pub struct Values<'a>(pub &'a Heap<'a>);

impl Reader for Values<'_> {
    type Handle = Object;

    fn read(&mut self, object: &Object, reach: Reach) -> Reading {
        let unreadable = || (Value::unavailable("", "unreadable"), Children::None);
        let Some(class) = self.0.class_of(*object) else { return unreadable() };
        let known = self
            .member(*object, &class)
            .or_else(|| class.lineage.iter().find_map(|base| self.built_in(*object, base, &class, reach)));
        let (value, children) =
            known.map_or_else(|| self.instance(*object, reach), |it| it.unwrap_or_else(unreadable));
        (
            Value {
                type_name: class.name.clone(),
                module: class.module.clone().filter(|it| it != "builtins"),
                ..value
            },
            children,
        )
    }

    fn same(&mut self, one: &Object, other: &Object) -> bool {
        one == other
    }

    fn marked_fields(&mut self, object: &Object) -> Vec<String> {
        let heap = self.0;
        let Some(table) = FIELD_TABLES.iter().find_map(|name| heap.inherited(*object, name)) else {
            return Vec::new();
        };
        let named = |field| Some((heap.text(heap.field(field, "name")?)?, field));
        let fields = match heap.is(table, "dict") {
            true => heap.variables(table),
            false => heap.tuple(table, MOST_FIELDS).into_iter().flatten().filter_map(named).collect(),
        };
        let is_unshown = |field| {
            heap.field(field, "repr").is_some_and(|it| heap.is(it, "bool") && heap.integer(it) == Some(0))
        };
        fields.into_iter().filter(|(_, field)| is_unshown(*field)).map(|(name, _)| name).collect()
    }
}

fn leaf(kind: Kind, text: impl Into<String>) -> Option<Reading> {
    Some((Value::leaf(kind, "", text), Children::None))
}

impl Values<'_> {
    fn instance(&self, object: Object, reach: Reach) -> Reading {
        let mut fields = self.0.fields(object, reach.keys.max(MOST_FIELDS));
        fields.retain(|(name, _)| !name.ends_with("__") && !name.starts_with("_sa_"));
        fields.sort_by_key(|(name, _)| name.starts_with('_'));
        (Value::of(Kind::Object, ""), Children::Fields(fields))
    }

    /// Of an enum.
    fn member(&self, object: Object, class: &Class) -> Option<Option<Reading>> {
        class
            .module
            .as_ref()
            .and_then(|_| self.0.class_attribute(self.0.pointer(object, 8)?, "_member_map_"))?;
        let name = self.0.text(self.0.field(object, "_name_")?)?;
        Some(leaf(Kind::Enum, format!("{}.{name}", class.name)))
    }

    /// The outer `None` is a class whose storage we do not know.
    fn built_in(&self, object: Object, base: &str, class: &Class, reach: Reach) -> Option<Option<Reading>> {
        let heap = self.0;
        let items = |kind, items: Option<Vec<Object>>, length: Option<u64>| {
            Some((Value::of(kind, "").with_length(length? as usize), Children::Items(items?)))
        };
        let content = |kind, text: String, length| {
            Some((Value::leaf(kind, "", text).with_length(length), Children::None))
        };
        let definition = |what: &str, name: Option<String>| {
            leaf(Kind::Definition, format!("<{what} {}>", name.unwrap_or_default()))
        };
        Some(match base {
            "NoneType" => leaf(Kind::Null, "None"),
            "bool" => leaf(Kind::Bool, if heap.integer(object)? == 0 { "False" } else { "True" }),
            "int" => heap
                .integer(object)
                .map_or_else(|| leaf(Kind::Unavailable, "a large int"), |it| leaf(Kind::Int, it.to_string())),
            "float" => leaf(
                Kind::Float,
                format!("{:?}", f64::from_bits(heap.memory.word(object + 16)?)).to_lowercase(),
            ),
            "str" => heap
                .string(object, reach.chars)
                .and_then(|(text, length)| content(Kind::String, text, length)),
            "bytes" => content(
                Kind::Bytes,
                heap.bytes(object, reach.chars)?.into_iter().map(char::from).collect(),
                heap.size(object)? as usize,
            ),
            "list" => items(Kind::List, heap.list(object, reach.items), heap.size(object)),
            "tuple" => self
                .named_tuple(object, reach)
                .or_else(|| items(Kind::Tuple, heap.tuple(object, reach.items), heap.size(object))),
            "collections.deque" => items(Kind::List, heap.deque(object, reach.items), heap.size(object)),
            "set" | "frozenset" => {
                items(Kind::Set, heap.set(object, reach.items), heap.memory.word(object + 24))
            }
            "dict" => heap.entries(object, reach.keys).zip(heap.size(object)).map(|(entries, length)| {
                (Value::of(Kind::Map, "").with_length(length as usize), Children::Entries(entries))
            }),
            "function" => definition(
                "function",
                heap.text(heap.pointer(object, if heap.layout.minor == 9 { 104 } else { 40 })?),
            ),
            "method" | "builtin_function_or_method" | "generator" | "coroutine" => {
                leaf(Kind::Definition, format!("<{base}>"))
            }
            "type" => definition("class", heap.class(object).map(|it| it.name.clone())),
            "module" => definition("module", heap.field(object, "__name__").and_then(|name| heap.text(name))),
            // The address tells one lock from another.
            "_thread.lock" | "_thread.RLock" => leaf(Kind::Literal, format!("<{} {object:#x}>", class.name)),
            "datetime.datetime" | "datetime.date" => self.date(object, base),
            "decimal.Decimal" => self.decimal(object),
            // What C code keeps in an object is unknown to us.
            _ if base.contains('.') && heap.fields(object, 1).is_empty() => {
                Some((Value { cut: true, ..Value::of(Kind::Object, "") }, Children::None))
            }
            _ => return None,
        })
    }

    /// It reads as an object, so that its names can mark secrets.
    fn named_tuple(&self, object: Object, reach: Reach) -> Option<Reading> {
        let heap = self.0;
        let names = heap
            .inherited(object, "_fields")
            .filter(|it| heap.is(*it, "tuple") && heap.size(*it) == heap.size(object))?;
        let fields = heap
            .tuple(names, reach.keys)?
            .into_iter()
            .zip(heap.tuple(object, reach.keys)?)
            .map(|(name, it)| Some((heap.text(name)?, it)));
        Some((
            Value::of(Kind::Object, "").with_length(heap.size(object)? as usize),
            Children::Fields(fields.collect::<Option<_>>()?),
        ))
    }

    fn date(&self, object: Object, base: &str) -> Option<Reading> {
        let data = self.0.memory.bytes(object + 24, 8)?;
        let mut parts = vec![u16::from_be_bytes([data[1], data[2]]), data[3].into(), data[4].into()];
        let has_a_time = base.ends_with("time");
        parts.extend(data[5..].iter().filter(|_| has_a_time).map(|part| u16::from(*part)));
        let zone = if has_a_time && data[0] != 0 { ", tzinfo=…" } else { "" };
        leaf(
            Kind::Literal,
            format!("{base}({}{zone})", Vec::from_iter(parts.iter().map(u16::to_string)).join(", ")),
        )
    }

    /// One that is finite and has at most 19 digits.
    fn decimal(&self, object: Object) -> Option<Reading> {
        let memory = self.0.memory;
        let (flags, exponent) = (memory.number(object + 24, 1)?, memory.word(object + 32)? as i64);
        (flags & 14 == 0 && memory.word(object + 48)? == 1).then_some(())?;
        let digits = memory.word(memory.word(object + 64)?)?;
        let number = match usize::try_from(-exponent) {
            Ok(0) => digits.to_string(),
            Ok(places @ ..30) => {
                let padded = format!("{digits:00$}", places + 1);
                format!("{}.{}", &padded[..padded.len() - places], &padded[padded.len() - places..])
            }
            _ => format!("{digits}E{exponent:+}"),
        };
        leaf(Kind::Literal, format!("Decimal('{}{number}')", if flags & 1 == 1 { "-" } else { "" }))
    }
}
