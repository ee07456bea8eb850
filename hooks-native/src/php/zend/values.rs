//! Reads PHP's values for a record.

use gb_core::value::{Children, Kind, Reach, Reader, Value};

use super::{ARRAY, Address, OBJECT, Object, Zval};

pub struct Values;

impl Reader for Values {
    type Handle = Zval;

    fn read(&mut self, value: &Zval, reach: Reach) -> (Value, Children<Zval>) {
        let leaf = |kind, type_name, text: String| (Value::leaf(kind, type_name, text), Children::None);
        let read = match value.kind {
            1 => Some(leaf(Kind::Null, "null", "null".to_owned())),
            2 | 3 => Some(leaf(Kind::Bool, "bool", (value.kind == 3).to_string())),
            4 => Some(leaf(Kind::Int, "int", (value.payload.0 as i64).to_string())),
            5 => Some(leaf(Kind::Float, "float", format!("{:?}", f64::from_bits(value.payload.0 as u64)))),
            6 => {
                let (text, length) = value.payload.string(reach.chars);
                Some((Value::leaf(Kind::String, "string", text).with_length(length), Children::None))
            }
            ARRAY => array(value.payload, reach),
            OBJECT => object(value.payload, reach),
            _ => Some(leaf(Kind::Literal, "resource", "resource".to_owned())),
        };
        read.unwrap_or((Value::unavailable("", "unreadable"), Children::None))
    }

    fn same(&mut self, one: &Zval, other: &Zval) -> bool {
        one.payload == other.payload
    }

    fn marked_fields(&mut self, object: &Zval) -> Vec<String> {
        let is_wrapper = object.object().is_some_and(|it| it.class_name() == "SensitiveParameterValue");
        Vec::from_iter(is_wrapper.then(|| "value".to_owned()))
    }
}

fn array(table: Address, reach: Reach) -> Option<(Value, Children<Zval>)> {
    let entries = table.entries(reach.keys.max(1))?;
    let length = table.read::<u32>(28) as usize;
    Some(
        match entries
            .iter()
            .enumerate()
            .all(|(position, (key, _))| key.kind == 4 && key.payload.0 == position)
        {
            true => (
                Value::of(Kind::List, "array").with_length(length),
                Children::Items(entries.into_iter().map(|it| it.1).collect()),
            ),
            false => (Value::of(Kind::Map, "array").with_length(length), Children::Entries(entries)),
        },
    )
}

fn object(object: Address, reach: Reach) -> Option<(Value, Children<Zval>)> {
    const IS_ENUM: u32 = 1 << 28;
    let class = Object(object).class_name();
    let short = class.rsplit('\\').next()?;
    let fields = Object(object).properties(reach.keys.max(1))?;
    if object.read::<Address>(16).read::<u32>(28) & IS_ENUM != 0 {
        let case = fields.first()?.1.text(200)?;
        return Some((
            Value { data: Some(case.clone()), ..Value::leaf(Kind::Enum, short, format!("{short}::{case}")) },
            Children::None,
        ));
    }
    // The time that a date holds lies just before its object, and is null until it is constructed.
    if let Some(time) = matches!(class.as_str(), "DateTime" | "DateTimeImmutable")
        .then(|| Address(object.0 - 8).read::<Address>(0).non_null())
        .flatten()
    {
        let [year, month, day, hour, minute, second] = time.read::<[i64; 6]>(0);
        let text = format!("{short}({year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02})");
        return Some((Value::leaf(Kind::Literal, short, text), Children::None));
    }
    Some(match class.as_str() {
        "Closure" => (Value::leaf(Kind::Definition, short, "Closure"), Children::None),
        _ => (Value::of(Kind::Object, short), Children::Fields(fields)),
    })
}
