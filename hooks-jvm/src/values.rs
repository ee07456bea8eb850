//! The JVM's values, as core's walker asks for them.

use crate::jni::Class;
use gb_core::value::{Children, Kind, Reach, Reader, Value};

use crate::jni::{Object, Slot};
use crate::{Vm, collections, marks, sources};

pub type Reading = (Value, Children<Slot>);

/// Classes whose `toString` reads only their own fields, briefly.
const SELF_DESCRIBING: &[&str] = &[
    "java.io.File", "java.net.URI", "java.util.Currency", "java.util.Locale", "java.util.UUID",
    "java.util.regex.Pattern", "sun.nio.fs.UnixPath", "sun.nio.fs.WindowsPath",
];
/// Classes of the platform whose fields mean something to a reader.
const OPEN: &[&str] = &[
    "com.sun.net.httpserver.Headers",
    "java.lang.ProcessBuilder",
    "java.net.HttpCookie",
    "java.net.PasswordAuthentication",
    "java.net.http.HttpHeaders",
    "jdk.internal.net.http.ImmutableHttpRequest",
    "java.util.Optional",
    "java.util.concurrent.atomic.",
    "java.util.AbstractMap$Simple",
    "java.util.KeyValueHolder",
    "kotlin.",
    "scala.",
];
const LARGEST_NUMBER_WORDS: usize = 64;
const LARGEST_BUILDER: i64 = 1 << 16;

/// Each wrapper takes room on the thread's own stack, of which the JVM promises little.
const DEEPEST_WRAPPING: usize = 4;

pub struct Values {
    vm: Vm,
    wrappers: usize,
}

impl Reader for Values {
    type Handle = Slot;

    fn read(&mut self, slot: &Slot, reach: Reach) -> Reading {
        let Slot::Object(object) = *slot else { return (primitive(*slot), Children::None) };
        let class = self.vm.jni.class_of(object);
        let name = self.vm.jvmti.class_name(class).unwrap_or_default();
        let unreadable = (Value::unavailable("", "unreadable"), Children::None);
        let (mut value, children) = self.object(object, class, &name, reach).unwrap_or(unreadable);
        if value.type_name.is_empty() && !name.starts_with('[') {
            let (package, simple) = name.rsplit_once('.').unwrap_or(("", &name));
            let inner = simple.rsplit('$').next().filter(|inner| inner.starts_with(char::is_alphabetic));
            inner.unwrap_or(simple).clone_into(&mut value.type_name);
            // A nested class is found through the one around it.
            let around =
                inner.and_then(|inner| name.strip_suffix(inner)?.strip_suffix('$')).unwrap_or(package);
            value.module = (!around.is_empty()).then(|| around.to_owned());
        }
        (value, children)
    }

    fn same(&mut self, one: &Slot, other: &Slot) -> bool {
        one.object().zip(other.object()).is_some_and(|(one, other)| self.vm.jni.same(one, other))
    }

    fn marked_fields(&mut self, slot: &Slot) -> Vec<String> {
        let vm = self.vm;
        let class = slot.object().map(|object| vm.jni.class_of(object));
        let of_class = |class| {
            let name = vm.jvmti.class_name(class).filter(|name| !sources::is_platform(name))?;
            marks::fields(vm, class, &name)
        };
        std::iter::successors(class, |class| vm.jni.superclass(*class))
            .filter_map(of_class)
            .flatten()
            .collect()
    }
}

impl Values {
    pub fn new(vm: Vm) -> Self {
        Self { vm, wrappers: 0 }
    }

    fn object(&self, object: Object, class: Class, name: &str, reach: Reach) -> Option<Reading> {
        let jni = self.vm.jni;
        let leaf = |value| Some((value, Children::None));
        let string = |string, kind| {
            let (text, length) = jni.string(string, reach.chars);
            Value::leaf(kind, "", text).with_length(length)
        };
        let described = |object, kind| {
            leaf(string(jni.call(object, c"toString", c"()Ljava/lang/String;")?.object()?, kind))
        };
        let is_short = |number: Option<Object>| {
            let words = number.and_then(|number| jni.field(number, c"mag", c"[I")?.object());
            words.is_none_or(|words| jni.array(words, b'I', 0).1 <= LARGEST_NUMBER_WORDS)
        };
        match name {
            _ if name.starts_with('[') => Some(self.array(object, name.as_bytes()[1], reach)),
            "java.lang.String" => leaf(string(object, Kind::String)),
            "java.lang.Integer"
            | "java.lang.Long"
            | "java.lang.Short"
            | "java.lang.Byte"
            | "java.lang.Double"
            | "java.lang.Float"
            | "java.lang.Boolean"
            | "java.lang.Character" => leaf(primitive(self.declared_fields(object, class).pop()?.1)),
            "java.lang.Class" => leaf(Value::leaf(
                Kind::Definition,
                "",
                format!("class {}", self.vm.jvmti.class_name(jni.as_class(object)?)?),
            )),
            "java.lang.StringBuilder" if jni.field(object, c"count", c"I")?.integer()? < LARGEST_BUILDER => {
                described(object, Kind::String)
            }
            "java.math.BigInteger" if is_short(Some(object)) => described(object, Kind::Literal),
            "java.math.BigDecimal"
                if is_short(jni.field(object, c"intVal", c"Ljava/math/BigInteger;")?.object()) =>
            {
                described(object, Kind::Literal)
            }
            // Its handler writes it, and may be the program's.
            "java.net.URL" => {
                let handler = jni.field(object, c"handler", c"Ljava/net/URLStreamHandler;")?.object()?;
                match sources::is_platform(&self.vm.jvmti.class_name(jni.class_of(handler))?) {
                    true => described(object, Kind::Literal),
                    false => self.instance(object, class, reach),
                }
            }
            "java.util.Date" => {
                described(jni.call(object, c"toInstant", c"()Ljava/time/Instant;")?.object()?, Kind::Literal)
            }
            _ if name.contains("$$Lambda") => leaf(Value::leaf(Kind::Definition, "Lambda", "<lambda>")),
            _ if SELF_DESCRIBING.contains(&name) || is_time(name) => described(object, Kind::Literal),
            _ => self.instance(object, class, reach),
        }
    }

    fn array(&self, array: Object, letter: u8, reach: Reach) -> Reading {
        let kind = match letter {
            b'B' => Kind::Bytes,
            b'C' => Kind::String,
            _ => {
                let (items, length) = self.vm.jni.array(array, letter, reach.items);
                return (Value::of(Kind::List, "").with_length(length), Children::Items(items));
            }
        };
        // As text, so that a password kept in one is known elsewhere.
        let (units, length) = self.vm.jni.array(array, letter, reach.chars);
        let mask = if kind == Kind::Bytes { 0xff } else { 0xffff };
        let text: String =
            units.iter().filter_map(|unit| char::from_u32((unit.integer()? & mask) as u32)).collect();
        (
            Value::leaf(kind, if kind == Kind::Bytes { "byte[]" } else { "char[]" }, text)
                .with_length(length),
            Children::None,
        )
    }

    fn instance(&self, object: Object, class: Class, reach: Reach) -> Option<Reading> {
        let jni = self.vm.jni;
        let mut fields = Vec::new();
        let mut is_opaque = false;
        let mut below = String::new();
        for ancestor in std::iter::successors(Some(class), |class| jni.superclass(*class)) {
            let name = self.vm.jvmti.class_name(ancestor)?;
            if name == "java.lang.Enum" {
                let member = jni
                    .string(
                        jni.field_as(ancestor, object, c"name", c"Ljava/lang/String;")?.object()?,
                        reach.chars,
                    )
                    .0;
                let kind = below.rsplit(['.', '$']).next()?;
                let text = format!("{kind}.{member}");
                return Some((
                    Value {
                        data: Some(member),
                        module: below.rsplit_once(['.', '$']).map(|it| it.0.to_owned()),
                        ..Value::leaf(Kind::Enum, kind, text)
                    },
                    Children::None,
                ));
            }
            if let Some(wrapped) = collections::wrapped(self.vm, object, ancestor, &name) {
                let mut inner = Self { wrappers: self.wrappers + 1, ..*self };
                return (self.wrappers < DEEPEST_WRAPPING).then(|| inner.read(&wrapped, reach));
            }
            if let Some(reading) =
                collections::read(self.vm, object, ancestor, &name, below.is_empty(), reach)
            {
                return Some(reading);
            }
            if name == "java.lang.Throwable" {
                fields.insert(
                    0,
                    (
                        "message".to_owned(),
                        jni.field_as(ancestor, object, c"detailMessage", c"Ljava/lang/String;")?,
                    ),
                );
            } else if !sources::is_platform(&name) || OPEN.iter().any(|open| name.starts_with(open)) {
                fields.splice(0..0, self.declared_fields(object, ancestor));
            } else {
                is_opaque |= below.is_empty() && name != "java.lang.Object";
            }
            below = name;
        }
        Some((
            Value { cut: is_opaque && fields.is_empty(), ..Value::of(Kind::Object, "") },
            Children::Fields(fields),
        ))
    }

    pub fn declared_fields(&self, object: Object, class: Class) -> Vec<(String, Slot)> {
        let fields = self.vm.jvmti.fields(class).into_iter().flatten();
        fields
            .filter_map(|field| field.value_in(self.vm.jni, object).map(|value| (field.name, value)))
            .collect()
    }
}

/// The value classes of `java.time`. Its clocks wrap others, which may be the program's.
fn is_time(name: &str) -> bool {
    name.strip_prefix("java.time.")
        .is_some_and(|rest| !rest.contains(['.', '$']) && !["DayOfWeek", "Month"].contains(&rest))
}

fn primitive(slot: Slot) -> Value {
    match slot {
        Slot::Integer(b'Z', number) => Value::leaf(Kind::Bool, "boolean", (number != 0).to_string()),
        Slot::Integer(b'C', unit) => {
            Value::leaf(Kind::Literal, "char", format!("'{}'", String::from_utf16_lossy(&[unit as u16])))
        }
        Slot::Integer(letter, number) => {
            let type_name = [(b'J', "long"), (b'S', "short"), (b'B', "byte")]
                .iter()
                .find(|it| it.0 == letter)
                .map_or("int", |it| it.1);
            Value::leaf(Kind::Int, type_name, number.to_string())
        }
        Slot::Float(number) => {
            Value::leaf(Kind::Float, "float", format!("{number:?}").replace("inf", "Infinity"))
        }
        Slot::Double(number) => {
            Value::leaf(Kind::Float, "double", format!("{number:?}").replace("inf", "Infinity"))
        }
        Slot::Null | Slot::Object(_) => Value::leaf(Kind::Null, "", "null"),
    }
}
