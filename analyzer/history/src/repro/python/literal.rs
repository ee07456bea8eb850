//! A value tree as a Python expression. Captured text only ever becomes a string literal or a checked number.

use std::collections::BTreeSet;
use std::fmt::Write;

use gb_core::value::{Kind, Value};

use super::arrays;
use crate::repro::{Gaps, integer};

pub(super) struct Literals<'a> {
    /// What the captured program called `__main__`.
    pub main_module: &'a str,
    /// The helpers that the expressions use.
    pub helpers: BTreeSet<&'static str>,
    pub gaps: Gaps,
}

pub(super) fn string(text: &str) -> String {
    let mut literal = String::from('"');
    for character in text.chars() {
        // Writing to a String cannot fail.
        let _ = match character {
            '"' | '\\' => write!(literal, "\\{character}"),
            '\n' => write!(literal, "\\n"),
            ' '..='~' => write!(literal, "{character}"),
            _ if character.is_alphanumeric() => write!(literal, "{character}"),
            '\0'..='\u{ff}' => write!(literal, "\\x{:02x}", character as u32),
            _ => write!(literal, "\\U{:08x}", character as u32),
        };
    }
    literal + "\""
}

impl Literals<'_> {
    pub fn find(&mut self, module: &str, name: &str) -> String {
        self.helpers.insert("find");
        format!(
            "find({}, {})",
            string(if module == "__main__" { self.main_module } else { module }),
            string(name)
        )
    }

    pub fn missing(&mut self, path: &str, why: &str) -> String {
        self.helpers.insert("FillIn");
        self.gaps.add(path, why);
        format!("FillIn({})", string(why))
    }

    /// `path` is how a person would name the value.
    pub fn of(&mut self, value: &Value, path: &str) -> String {
        let unbuildable = self.gaps.look_at(value, path);
        self.build(value, path).unwrap_or_else(|| self.missing(path, &unbuildable))
    }

    fn class_of(&mut self, value: &Value) -> Option<String> {
        (!value.type_name.contains('<'))
            .then(|| self.find(value.module.as_deref().unwrap_or("builtins"), &value.type_name))
    }

    fn build(&mut self, value: &Value, path: &str) -> Option<String> {
        if arrays::is_one(value) {
            return self.array(value, path);
        }
        let text = value.text.as_deref().unwrap_or_default();
        (!value.is_summary).then_some(())?;
        let mut items = || {
            value
                .items
                .iter()
                .enumerate()
                .map(|(at, item)| self.of(item, &format!("{path}[{at}]")))
                .collect::<Vec<_>>()
                .join(", ")
        };
        let (plain, expression) = match value.kind {
            Kind::Null if value.type_name == "NAType" => return Some(self.find("pandas", "NA")),
            Kind::Null => return Some("None".to_owned()),
            Kind::Bool => return Some(if text == "True" { "True" } else { "False" }.to_owned()),
            Kind::Int => ("int", integer(text).filter(|_| !value.cut)?.to_owned()),
            Kind::Float if text.parse::<f64>().ok()?.is_finite() => ("float", text.to_owned()),
            Kind::Float => ("float", format!("float({})", string(text))),
            Kind::String => ("str", string(text)),
            Kind::Bytes => (
                "bytes",
                format!(
                    "b\"{}\"",
                    text.chars().map(|byte| (byte as u8).escape_ascii().to_string()).collect::<String>()
                ),
            ),
            Kind::List => ("list", format!("[{}]", items())),
            Kind::Tuple => {
                ("tuple", format!("({}{})", items(), if value.items.len() == 1 { "," } else { "" }))
            }
            Kind::Set => ("set", format!("set([{}])", items())),
            Kind::Map => {
                let entries = value.entries.iter().map(|(key, item)| {
                    let key = self.of(key, &format!("a key of {path}"));
                    format!("{key}: {}", self.of(item, &format!("{path}[{key}]")))
                });
                ("dict", format!("{{{}}}", entries.collect::<Vec<_>>().join(", ")))
            }
            Kind::Object => return self.object(value, path),
            Kind::Enum => {
                return Some(format!("{}[{}]", self.class_of(value)?, string(value.data.as_ref()?)));
            }
            Kind::Literal => return self.shipped(value, value.data.as_deref().filter(|_| !value.cut)?),
            Kind::Definition => {
                let (module, name) =
                    value.data.as_ref()?.split_once(':').filter(|(_, name)| !name.contains('<'))?;
                return Some(self.find(module, name));
            }
            Kind::Cycle | Kind::Redacted | Kind::Unavailable => return None,
        };
        if value.module.is_none() && value.type_name == plain
            || value.type_name.starts_with("dict_")
            || value.type_name == "_Environ"
        {
            return Some(expression);
        }
        self.helpers.insert("rebuild");
        Some(format!("rebuild({}, {{}}, {expression})", self.class_of(value)?))
    }

    fn object(&mut self, value: &Value, path: &str) -> Option<String> {
        let class = self.class_of(value)?;
        let fields = value
            .fields
            .iter()
            .map(|(name, field)| format!("{}: {}", string(name), self.of(field, &format!("{path}.{name}"))));
        let fields = fields.collect::<Vec<_>>().join(", ");
        self.helpers.insert("rebuild");
        Some(format!("rebuild({class}, {{{fields}}})"))
    }

    fn shipped(&mut self, value: &Value, data: &str) -> Option<String> {
        if value.type_name == "datetime64" {
            return Some(format!("{}({})", self.find("numpy", "datetime64"), string(data)));
        }
        let class = self.class_of(value)?;
        let numbers =
            || data.split(' ').map(integer).collect::<Option<Vec<_>>>().map(|numbers| numbers.join(", "));
        Some(match value.type_name.as_str() {
            "timedelta" | "range" => format!("{class}({})", numbers()?),
            "Pattern" => {
                let (flags, pattern) = data.split_once(' ')?;
                format!("{}({}, {})", self.find("re", "compile"), string(pattern), integer(flags)?)
            }
            "date" | "time" | "datetime" => format!("{class}.fromisoformat({})", string(data)),
            _ => format!("{class}({})", string(data)),
        })
    }
}
