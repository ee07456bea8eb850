//! A value as one line of text, in the notation of its language.

use super::{Kind, REDACTED, Rule, Value};
use crate::text::{push_printable, shorten};

pub struct Notation {
    quote: char,
    /// What opens an object, joins a field to its value, and closes the object.
    object: [&'static str; 3],
    key_to_value: &'static str,
    /// Types whose brackets say it all.
    unnamed: &'static [&'static str],
}

impl Notation {
    pub fn of(language: &str) -> Self {
        let (quote, object, key_to_value, unnamed): (_, _, _, &[&str]) = match language {
            "python" | "" => ('\'', ["(", "=", ")"], ": ", &["list", "tuple", "set", "dict"]),
            "js" | "ts" | "tsx" => ('\'', ["{", ": ", "}"], " => ", &["Array", "Object"]),
            "java" | "kotlin" | "scala" => ('"', ["{", "=", "}"], "=", &[]),
            "ruby" => ('"', ["(", "=", ")"], " => ", &["Array", "Hash"]),
            "php" => ('\'', ["{", ": ", "}"], " => ", &["array"]),
            "lua" => ('"', ["{", " = ", "}"], " = ", &["table"]),
            _ => ('"', ["{", ": ", "}"], ": ", &[""]),
        };
        Self { quote, object, key_to_value, unnamed }
    }

    /// At most `width` characters, giving up depth before breadth.
    pub fn show(&self, value: &Value, width: usize) -> String {
        let mut text = String::new();
        for depth in [usize::MAX, 3, 2, 1] {
            text.clear();
            // A character takes up to four bytes.
            Line { notation: self, out: &mut text, byte_limit: width * 4 }.value(value, depth);
            if value.child_count() == 0 || text.chars().count() <= width {
                break;
            }
        }
        let size = match value.length.or_else(|| value.text.is_none().then(|| value.child_count())) {
            Some(length) if value.as_text().is_some() => format!(" (length {length})"),
            Some(length) if value.kind != Kind::Object => format!(" ({length} items)"),
            _ => String::new(),
        };
        if text.chars().count() > width {
            let size = if size.len() * 2 < width { size.as_str() } else { "" };
            shorten(&mut text, width - size.len());
            text.push_str(size);
        }
        text
    }
}

struct Line<'a> {
    notation: &'a Notation,
    out: &'a mut String,
    byte_limit: usize,
}

impl Line<'_> {
    fn value(&mut self, value: &Value, depth: usize) {
        let text = value.text.as_deref().unwrap_or_default();
        match value.kind {
            _ if self.out.len() > self.byte_limit => {}
            // A hook may write a value into a message before redaction has seen it.
            _ if value.redacted == Some(Rule::Marked) => self.push(REDACTED),
            Kind::String => self.quoted(text, false),
            Kind::Bytes => self.quoted(text, true),
            Kind::Redacted => self.push(REDACTED),
            Kind::Cycle => self.push(&format!("<cycle to {}>", value.type_name)),
            Kind::Unavailable => self.push(&format!("<{text}>")),
            Kind::List | Kind::Tuple | Kind::Set | Kind::Map | Kind::Object => self.container(value, depth),
            _ => self.push(text),
        }
        if value.cut && value.text.is_some() && value.kind != Kind::Unavailable {
            self.out.push('…');
        }
    }

    fn push(&mut self, text: &str) {
        text.chars().for_each(|character| push_printable(self.out, character));
    }

    fn quoted(&mut self, text: &str, is_bytes: bool) {
        let usual = self.notation.quote;
        let quote = if usual == '\'' && text.contains('\'') && !text.contains('"') { '"' } else { usual };
        self.out.extend(is_bytes.then_some('b'));
        self.out.push(quote);
        for character in text.chars() {
            match character {
                _ if character == quote || character == '\\' => self.out.extend(['\\', character]),
                '\u{7f}'.. if is_bytes => self.out.push_str(&format!("\\x{:02x}", character as u32)),
                _ => push_printable(self.out, character),
            }
        }
        self.out.push(quote);
    }

    fn container(&mut self, value: &Value, depth: usize) {
        let [object_open, field_to_value, object_close] = self.notation.object;
        let total = value.length.unwrap_or(value.child_count());
        let (open, close) = match value.kind {
            Kind::List => ("[", "]"),
            Kind::Tuple => ("(", ")"),
            Kind::Object => (object_open, object_close),
            Kind::Set if total == 0 => ("(", ")"),
            _ => ("{", "}"),
        };
        let is_plain = self.notation.unnamed.contains(&value.type_name.as_str());
        if !is_plain || (value.kind == Kind::Set && total == 0) {
            self.push(value.type_name.rsplit("<locals>.").next().unwrap_or_default());
        }
        self.push(open);
        let shown = if depth == 0 { 0 } else { value.child_count() };
        for index in 0..shown {
            if self.out.len() > self.byte_limit {
                return;
            }
            self.push(if index == 0 { "" } else { ", " });
            if let Some(item) = value.items.get(index) {
                self.value(item, depth - 1);
            } else if let Some((key, item)) = value.entries.get(index - value.items.len()) {
                self.value(key, depth - 1);
                self.push(self.notation.key_to_value);
                self.value(item, depth - 1);
            } else {
                let (name, item) = &value.fields[index - value.items.len() - value.entries.len()];
                self.push(name);
                self.push(field_to_value);
                self.value(item, depth - 1);
            }
        }
        match total.saturating_sub(shown) {
            0 if value.kind == Kind::Tuple && shown == 1 && is_plain => self.push(","),
            0 if !value.cut => {}
            more if shown == 0 && value.kind != Kind::Object && more > 0 => self.push(&format!("…{more}")),
            _ if shown == 0 => self.push("…"),
            0 => self.push(", …"),
            more => self.push(&format!(", …{more} more")),
        }
        self.push(close);
    }
}
