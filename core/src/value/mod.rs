//! The typed tree of a program's value.

mod display;
mod walk;

use serde::{Deserialize, Serialize};

pub use display::Notation;
pub use walk::{Children, Reach, Reader, Walker};

pub const REDACTED: &str = "<redacted>";

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Value {
    pub kind: Kind,
    #[serde(rename = "type", skip_serializing_if = "String::is_empty")]
    pub type_name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub module: Option<String>,
    /// A string's content; for other leaves, what the runtime's users would see.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// What a literal can be rebuilt from: an ISO date, a path, the name of an enum's member.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub items: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub entries: Vec<(Value, Value)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<(String, Value)>,
    /// The real count of characters or children, kept when some were cut.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub length: Option<usize>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub cut: bool,
    /// Its children describe it, and are not its own fields.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_summary: bool,
    /// The rule that hid the value, or a part of its text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub redacted: Option<Rule>,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Null,
    Bool,
    Int,
    Float,
    String,
    /// Each byte is the character of the same number.
    Bytes,
    /// A type that the runtime ships: a date, a decimal, a path, a pointer.
    Literal,
    Enum,
    List,
    Tuple,
    Set,
    Map,
    Object,
    /// A function, class or module.
    Definition,
    /// One of the values that contain it.
    Cycle,
    Redacted,
    /// It could not be read, and `text` says why.
    #[default]
    #[serde(other)]
    Unavailable,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Rule {
    Name,
    Structure,
    Echo,
    /// The program's authors marked it as not to be shown.
    Marked,
}

impl Value {
    pub fn of(kind: Kind, type_name: impl Into<String>) -> Self {
        Self { kind, type_name: type_name.into(), ..Self::default() }
    }

    pub fn leaf(kind: Kind, type_name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { text: Some(text.into()), ..Self::of(kind, type_name) }
    }

    pub fn string(text: impl Into<String>) -> Self {
        Self::leaf(Kind::String, "", text)
    }

    pub fn unavailable(type_name: impl Into<String>, reason: impl Into<String>) -> Self {
        Self::leaf(Kind::Unavailable, type_name, reason)
    }

    /// States the real count of characters or children.
    pub fn with_length(self, length: usize) -> Self {
        Self { length: Some(length), ..self }
    }

    /// Asks redaction to hide a value that the program's authors marked as not to be shown.
    pub fn mark(&mut self) {
        if !self.tells_nothing() {
            self.redacted = Some(Rule::Marked);
        }
    }

    /// That a password is `None` is often the bug, and never a secret.
    pub(crate) fn tells_nothing(&self) -> bool {
        matches!(self.kind, Kind::Null | Kind::Bool | Kind::Definition | Kind::Unavailable | Kind::Redacted)
    }

    /// The content of a string or of bytes.
    pub fn as_text(&self) -> Option<&str> {
        self.text.as_deref().filter(|_| matches!(self.kind, Kind::String | Kind::Bytes))
    }

    /// A field, or the entry whose key has this text.
    pub fn member(&self, name: &str) -> Option<&Self> {
        let entry = || self.entries.iter().find(|(key, _)| key.text.as_deref() == Some(name)).map(|it| &it.1);
        self.fields.iter().find(|(own, _)| own == name).map(|it| &it.1).or_else(entry)
    }

    /// The first columns of a data frame, each with its label. A column is a list that is named for its type.
    pub fn columns(&self) -> Option<Vec<(String, &Self)>> {
        let columns = self.member("columns").filter(|_| self.member("shape").is_some())?;
        let labelled = columns.entries.iter().map(|(label, it)| (label.text.clone().unwrap_or_default(), it));
        Some(columns.fields.iter().map(|(name, it)| (name.clone(), it)).chain(labelled).collect())
    }

    fn descendant_count(&self) -> usize {
        let fields = self.fields.iter().map(|(_, field)| field);
        let children = self.items.iter().chain(fields).chain(self.entries.iter().map(|(_, item)| item));
        children.map(|child| 1 + child.descendant_count()).sum()
    }

    pub fn child_count(&self) -> usize {
        self.items.len() + self.entries.len() + self.fields.len()
    }

    /// Brings a raw value within the limits, marking what that cuts.
    pub(crate) fn trim(&mut self, limits: &crate::settings::Limits, depth: usize) {
        let whole = self.length.unwrap_or(self.child_count());
        let kept = |count: usize| if depth == 0 { 0 } else { count };
        self.items.truncate(kept(limits.items));
        self.entries.truncate(kept(limits.items));
        self.fields.truncate(kept(limits.items * walk::FIELDS_PER_ITEM));
        let children = self.items.iter_mut().chain(self.fields.iter_mut().map(|(_, value)| value));
        for child in children.chain(self.entries.iter_mut().flat_map(|(key, value)| [key, value])) {
            child.trim(limits, depth - 1);
        }
        for (name, _) in &mut self.fields {
            crate::text::shorten(name, limits.chars.max(40));
        }
        if self.text.is_none() {
            self.cut |= self.child_count() < whole;
            self.length = self.cut.then_some(whole);
            return;
        }
        let is_content = self.as_text().is_some();
        for text in [&mut self.text, &mut self.data].into_iter().flatten() {
            let end = crate::text::prefix(text, limits.chars).len();
            if end < text.len() {
                self.length = self.length.or_else(|| is_content.then(|| text.chars().count()));
                self.cut = true;
                text.truncate(end);
            }
        }
        self.length = self.length.filter(|_| self.cut);
    }
}
