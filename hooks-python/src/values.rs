//! Python's values, as core's walker asks for them.

use gb_core::value::{Children, Kind, Reach, Reader, Value};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::class::{Class, Classes, Lineage};
use crate::{Object, libraries, literal, marks, raw};

/// Longer integers take quadratic time to write, and Python may refuse to.
const LARGEST_INT_BITS: u64 = 2000;

pub type Reading<'py> = (Value, Children<Object<'py>>);

pub struct Values<'py> {
    pub classes: Classes<'py>,
}

impl<'py> Reader for Values<'py> {
    type Handle = Object<'py>;
    const KEYS_COMPARED: usize = 20_000;

    fn read(&mut self, object: &Object<'py>, reach: Reach) -> Reading<'py> {
        let Some(lineage) = self.classes.of(object) else {
            return (Value::unavailable("", "its class cannot be read"), Children::None);
        };
        let known = lineage.iter().find_map(|class| {
            libraries::read(self, class, object, reach)
                .or_else(|| self.read_as(class, &lineage[0], object, reach))
        });
        let (mut value, children) = known.unwrap_or_else(|| {
            let (fields, count) = self.fields(object, &lineage, reach.keys);
            // What C code keeps in an object is in none of its fields.
            let cut = lineage.iter().any(|it| {
                it.is_native && !["object", "Generic", "SimpleNamespace"].contains(&it.name.as_str())
            });
            (Value { cut, ..Value::of(Kind::Object, "").with_length(count) }, Children::Fields(fields))
        });
        // A lazy object has the type of what it wraps.
        if value.type_name.is_empty() {
            value.type_name.clone_from(&lineage[0].name);
            value.module = Some(lineage[0].module.clone()).filter(|module| module != "builtins");
        }
        (value, children)
    }

    fn same(&mut self, one: &Object<'py>, other: &Object<'py>) -> bool {
        one.is(other)
    }

    fn marked_fields(&mut self, object: &Object<'py>) -> Vec<String> {
        marks::unshown_fields(self, object).unwrap_or_default()
    }

    fn labels(&mut self, object: &Object<'py>, most: usize) -> Option<Vec<Value>> {
        libraries::labels(self, object, most)
    }
}

impl<'py> Values<'py> {
    pub fn new(py: Python<'py>) -> Option<Self> {
        Some(Self { classes: Classes::new(py)? })
    }

    /// The object as an instance of `base`, if that is a class whose storage we know.
    fn read_as(
        &mut self,
        base: &Class<'py>,
        own: &Class<'py>,
        object: &Object<'py>,
        reach: Reach,
    ) -> Option<Reading<'py>> {
        let leaf = |kind, text: String| Some((Value::leaf(kind, "", text), Children::None));
        let content =
            |kind, (text, length)| (Value::leaf(kind, "", text).with_length(length), Children::None);
        let items = |kind, (items, length)| (Value::of(kind, "").with_length(length), Children::Items(items));
        match (base.is_native, base.module.as_str(), base.name.as_str()) {
            (true, "builtins", "NoneType") => leaf(Kind::Null, "None".to_owned()),
            (true, "builtins", "bool") => leaf(Kind::Bool, base.call_for_text("__repr__", object, 8)?),
            (true, "builtins", "int" | "str" | "float") if self.is_enum(object) => {
                self.read_enum(own, object)
            }
            (true, "builtins", "int") => match base.call("bit_length", object)?.extract::<u64>().ok()? {
                bits if bits > LARGEST_INT_BITS => Some((
                    Value { cut: true, ..Value::unavailable("", format!("int of {bits} bits")) },
                    Children::None,
                )),
                _ => leaf(Kind::Int, base.call_for_text("__repr__", object, usize::MAX)?),
            },
            (true, "builtins", "float") => leaf(Kind::Float, base.call_for_text("__repr__", object, 64)?),
            (true, "builtins", "str") => {
                Some(content(Kind::String, raw::text_and_length(object, reach.chars)?))
            }
            (true, "builtins", "bytes" | "bytearray") => {
                Some(content(Kind::Bytes, raw::bytes(object, reach.chars)?))
            }
            (true, "builtins", "list") => Some(items(Kind::List, raw::sequence(object, reach.items)?)),
            (true, "builtins", "tuple") => named_tuple(&self.classes.of(object)?, object, reach)
                .or_else(|| Some(items(Kind::Tuple, raw::sequence(object, reach.items)?))),
            (true, "builtins", "set" | "frozenset") => Some(items(Kind::Set, iterate(base, object, reach)?)),
            (true, "collections", "deque")
            | (true, "array", "array")
            | (true, "builtins", "dict_keys" | "dict_items") => {
                // An ordered dictionary's views hash their keys, which may be the program's code.
                (!own.name.starts_with("odict_"))
                    .then(|| Some(items(Kind::List, iterate(base, object, reach)?)))?
            }
            (true, "builtins", "dict") => entries(object, reach),
            (_, "multidict._multidict", "MultiDict" | "MultiDictProxy") => {
                let length = base.call("__len__", object)?.extract().ok()?;
                let pairs = base.call("items", object)?.try_iter().ok()?.take(reach.keys);
                let pairs = pairs.filter_map(|pair| pair.ok()?.extract().ok()).collect();
                Some((Value::of(Kind::Map, "").with_length(length), Children::Entries(pairs)))
            }
            (_, "os", "_Environ") => entries(&self.field(object, "_data")?, reach),
            (true, "builtins", "BaseException") => {
                let lineage = self.classes_of_own_making(object)?;
                let (mut fields, count) = self.fields(object, &lineage, reach.keys);
                fields.insert(0, ("args".to_owned(), base.get("args", object)?));
                Some((Value::of(Kind::Object, "").with_length(count + 1), Children::Fields(fields)))
            }
            (_, "enum", "Enum") => self.read_enum(own, object),
            _ => match self.definition(base, object) {
                Some(text) => Some((
                    Value { data: self.import_path(base, object), ..Value::leaf(Kind::Definition, "", text) },
                    Children::None,
                )),
                None => Some((literal::read(self, base, own, object, reach.chars)?, Children::None)),
            },
        }
    }

    fn is_enum(&mut self, object: &Object<'py>) -> bool {
        self.classes.of(object).is_some_and(|lineage| lineage.iter().any(|class| class.is("enum", "Enum")))
    }

    fn read_enum(&mut self, own: &Class<'py>, object: &Object<'py>) -> Option<Reading<'py>> {
        let member = self.field(object, "_name_").and_then(|name| raw::text(&name, 200));
        let class = own.name.rsplit("<locals>.").next()?;
        let text = match &member {
            Some(member) => format!("{class}.{member}"),
            // Flags that are combined have no name.
            None => format!("{class}({})", literal::integer(&self.field(object, "_value_")?)?),
        };
        Some((Value { data: member, ..Value::leaf(Kind::Enum, "", text) }, Children::None))
    }

    fn definition(&mut self, base: &Class<'py>, object: &Object<'py>) -> Option<String> {
        let name = |attribute| raw::text(&base.get(attribute, object)?, 200);
        Some(match (base.is_native && base.module == "builtins").then_some(base.name.as_str())? {
            "function" => format!("<function {}>", name("__qualname__")?),
            "builtin_function_or_method" => format!("<function {}>", name("__name__")?),
            "method" => {
                let function = base.get("__func__", object)?;
                let class = self.classes.of(&function)?[0].clone();
                let name = class.get("__qualname__", &function).filter(|_| class.is("builtins", "function"));
                format!("<method {}>", name.and_then(|name| raw::text(&name, 200)).unwrap_or_default())
            }
            "type" => format!("<class {}>", self.classes.describe(object)?.name),
            "module" => format!("<module {}>", raw::text(&self.field(object, "__name__")?, 200)?),
            "generator" | "coroutine" | "async_generator" => {
                format!("<{} {}>", base.name, name("__qualname__")?)
            }
            _ => return None,
        })
    }

    /// `module:name`, by which a definition can be found again.
    fn import_path(&mut self, base: &Class<'py>, object: &Object<'py>) -> Option<String> {
        let text = |attribute| raw::text(&base.get(attribute, object)?, 200);
        match base.name.as_str() {
            "type" => self.classes.describe(object).map(|class| format!("{}:{}", class.module, class.name)),
            "module" => Some(format!("{}:", raw::text(&self.field(object, "__name__")?, 200)?)),
            "function" => Some(format!("{}:{}", text("__module__")?, text("__qualname__")?)),
            "builtin_function_or_method" => Some(format!("{}:{}", text("__module__")?, text("__name__")?)),
            _ => None,
        }
    }

    /// The classes of an object that are written in Python.
    pub fn classes_of_own_making(&mut self, object: &Object<'py>) -> Option<Lineage<'py>> {
        Some(self.classes.of(object)?.iter().filter(|class| !class.is_native).cloned().collect())
    }

    /// The first fields in an object's slots and dictionary, and how many it has.
    pub fn fields(
        &self,
        object: &Object<'py>,
        lineage: &Lineage<'py>,
        limit: usize,
    ) -> (Vec<(String, Object<'py>)>, usize) {
        let slots = lineage.iter().rev().flat_map(|class| &class.slots);
        let mut fields: Vec<_> =
            slots.filter_map(|(name, slot)| Some((name.clone(), read_slot(slot, object)?))).collect();
        let mut count = fields.len();
        if let Some(dict) = raw::instance_dict(object) {
            // SQLAlchemy keeps its bookkeeping beside a row's columns.
            let is_hidden = |name: &str| raw::is_dunder(name) || name.starts_with("_sa_");
            let (hidden, named): (Vec<_>, _) =
                raw::named(&dict, limit).into_iter().partition(|(name, _)| is_hidden(name));
            count += dict.len() - hidden.len();
            fields.extend(named);
        }
        (fields, count)
    }

    /// One field, from the object's dictionary or a slot, and never from a property.
    pub fn field(&mut self, object: &Object<'py>, name: &str) -> Option<Object<'py>> {
        raw::instance_dict(object).and_then(|dict| dict.get_item(name).ok()?).or_else(|| {
            let lineage = self.classes.of(object)?;
            let (_, slot) = lineage.iter().flat_map(|class| &class.slots).find(|(slot, _)| slot == name)?;
            read_slot(slot, object)
        })
    }

    /// An attribute that a built-in ancestor keeps for the object.
    pub fn built_in(&mut self, object: &Object<'py>, ancestor: &str, attribute: &str) -> Option<Object<'py>> {
        let lineage = self.classes.of(object)?;
        let ancestor = lineage.iter().find(|class| class.is_native && class.is("builtins", ancestor))?;
        ancestor.get(attribute, object).filter(|value| !value.is_none())
    }
}

fn read_slot<'py>(slot: &Object<'py>, object: &Object<'py>) -> Option<Object<'py>> {
    slot.call_method1("__get__", (object,)).ok()
}

fn iterate<'py>(base: &Class<'py>, object: &Object<'py>, reach: Reach) -> Option<(Vec<Object<'py>>, usize)> {
    let length = base.object.getattr("__len__").ok()?.call1((object,)).ok()?.extract().ok()?;
    Some((base.call("__iter__", object)?.try_iter().ok()?.take(reach.items).flatten().collect(), length))
}

fn entries<'py>(object: &Object<'py>, reach: Reach) -> Option<Reading<'py>> {
    let dict = object.cast::<PyDict>().ok()?;
    Some((
        Value::of(Kind::Map, "").with_length(dict.len()),
        Children::Entries(raw::entries(dict, reach.keys)),
    ))
}

/// A named tuple reads as an object, so that its names can mark secrets.
fn named_tuple<'py>(lineage: &Lineage<'py>, object: &Object<'py>, reach: Reach) -> Option<Reading<'py>> {
    let (names, count) = raw::sequence(&lineage.iter().find_map(|class| class.own("_fields"))?, reach.keys)?;
    let (items, _) = raw::sequence(object, reach.keys).filter(|(_, length)| *length == count)?;
    let fields: Option<Vec<_>> = names
        .iter()
        .map(|name| raw::text(name, 200))
        .zip(items)
        .map(|(name, it)| Some((name?, it)))
        .collect();
    Some((Value::of(Kind::Object, "").with_length(count), Children::Fields(fields?)))
}
