//! Redaction over value trees.

use super::structure::Genre;
use super::{Redactor, names};
use crate::value::{Kind, Rule, Value};

/// Inside a hidden value, these tell whose it is and are no secret elsewhere.
const IDENTIFYING: &[&str] = &[
    "database", "domain", "email", "host", "kind", "login", "name", "path", "type", "url", "user", "username",
];

impl Redactor {
    /// Hides whatever a name condemns, and learns every secret on the way.
    pub(super) fn learn_value(&mut self, name: Option<&str>, value: &mut Value) {
        if name.is_some_and(|name| self.condemns(name, value)) {
            self.learn_hidden(value, 1);
            return hide(value, Rule::Name);
        }
        for text in [&value.text, &value.data].into_iter().flatten().filter(|_| is_scanned(value.kind)) {
            self.learn(text, Genre::Prose);
        }
        for (name, field) in &mut value.fields {
            self.learn_value(Some(name), field);
        }
        // `{"name": "DB_PASSWORD", "value": …}`
        let label = labelled_as(value);
        for (key, item) in &mut value.entries {
            let name = label.as_deref().filter(|_| key.as_text() == Some("value")).or(key_name(key));
            self.learn_value(name, item);
            self.learn_value(None, key);
        }
        if let Some((_, field)) = value.fields.iter_mut().find(|(name, _)| label.is_some() && name == "value")
        {
            self.learn_value(label.as_deref(), field);
        }
        // `("X-Api-Key", value)`, and `--token value` in a command.
        let is_pair = value.length.unwrap_or(value.items.len()) == 2 && value.kind != Kind::Set;
        let mut previous: Option<String> = None;
        for item in &mut value.items {
            let name =
                previous.filter(|name| (is_pair || name.starts_with('-')) && !name.contains([' ', '=']));
            previous = key_name(item).map(str::to_owned);
            self.learn_value(name.as_deref(), item);
        }
    }

    fn condemns(&self, name: &str, value: &Value) -> bool {
        match value.kind {
            // That a password is `None` is often the bug, and never a secret.
            Kind::Null | Kind::Bool | Kind::Definition | Kind::Unavailable | Kind::Redacted => false,
            Kind::Int | Kind::Float if names::is_plural(name) => false,
            _ => self.names.is_secret(name),
        }
    }

    /// Learns the texts of at least `shortest` bytes in a value that is hidden whole.
    fn learn_hidden(&mut self, value: &Value, shortest: usize) {
        match (value.kind, value.data.as_ref().or(value.text.as_ref())) {
            (Kind::String | Kind::Bytes, Some(text)) => {
                if text.len() >= shortest {
                    self.echoes.add(text, value.cut);
                }
                self.learn(text, Genre::Prose);
                // `Token abc`, `id=abc; theme=dark`
                let pieces = text.split([' ', ';', '=', ':']).filter(|piece| piece.len() < text.len());
                for piece in
                    pieces.filter(|it| it.len() >= 8 && it.contains(|c: char| c.is_ascii_digit())).take(8)
                {
                    self.echoes.add(piece, false);
                }
            }
            (Kind::Int | Kind::Literal, Some(text)) if text.len() >= shortest.max(4) => {
                self.echoes.add(text.trim_matches(['"', '\'']), false)
            }
            _ => {}
        }
        value.items.iter().for_each(|item| self.learn_hidden(item, 6));
        let fields = value.fields.iter().map(|(name, field)| (name.as_str(), field));
        for (name, item) in
            fields.chain(value.entries.iter().map(|(key, it)| (key_name(key).unwrap_or(""), it)))
        {
            let shortest = match name.trim_start_matches(['_', '@']) {
                name if self.names.is_secret(name) => 1,
                name if IDENTIFYING.contains(&name) => usize::MAX,
                _ => 6,
            };
            self.learn_hidden(item, shortest);
        }
    }

    pub(super) fn scrub_value(&self, value: &mut Value) {
        if is_scanned(value.kind) {
            if value.text.as_ref().is_some_and(|text| self.echoes.is_secret(text)) {
                return hide(value, Rule::Echo);
            }
            for text in [&mut value.text, &mut value.data].into_iter().flatten() {
                value.redacted = self.scrub(text, Genre::Prose).or(value.redacted);
            }
        }
        value.items.iter_mut().for_each(|item| self.scrub_value(item));
        for (key, item) in &mut value.entries {
            self.scrub_value(key);
            self.scrub_value(item);
        }
        for (name, field) in &mut value.fields {
            self.scrub(name, Genre::Prose);
            self.scrub_value(field);
        }
    }
}

fn is_scanned(kind: Kind) -> bool {
    matches!(kind, Kind::String | Kind::Bytes | Kind::Literal | Kind::Enum | Kind::Int)
}

fn key_name(key: &Value) -> Option<&str> {
    key.as_text().or(key.data.as_deref())
}

fn labelled_as(value: &Value) -> Option<String> {
    let fields = value.fields.iter().map(|(name, field)| (Some(name.as_str()), field));
    let mut members = fields.chain(value.entries.iter().map(|(key, item)| (key.as_text(), item)));
    members.find(|(name, _)| matches!(name, Some("name" | "key")))?.1.as_text().map(str::to_owned)
}

fn hide(value: &mut Value, rule: Rule) {
    let type_name = std::mem::take(&mut value.type_name);
    *value =
        Value { module: value.module.take(), redacted: Some(rule), ..Value::of(Kind::Redacted, type_name) };
}
