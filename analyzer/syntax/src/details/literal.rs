//! The arguments of a call or a decorator, as far as they can be known without running anything.

use bitcode::{Decode, Encode};

#[derive(Debug, Clone, PartialEq, Encode, Decode)]
pub struct Argument {
    pub keyword: Option<String>,
    pub value: Literal,
}

#[derive(Debug, Clone, PartialEq, Encode, Decode)]
pub enum Literal {
    Scalar(Scalar),
    List(Vec<Scalar>),
    /// A key that is not written out is empty.
    Map(Vec<(String, Scalar)>),
}

#[derive(Debug, Clone, PartialEq, Encode, Decode)]
pub enum Scalar {
    /// A string or a symbol. Only in Python and JavaScript are its escapes worked out.
    Text(String),
    /// A string with holes, as it is written.
    Template(String),
    Number(String),
    Boolean(bool),
    /// A dotted name.
    Name(String),
    /// Anything else, by the beginning of its code.
    Computed(String),
}

impl Literal {
    pub(crate) const UNKNOWN: Self = Self::Scalar(Scalar::Computed(String::new()));

    pub fn text(&self) -> Option<&str> {
        if let Self::Scalar(scalar) = self { scalar.text() } else { None }
    }

    /// A string, or a list of nothing but strings.
    pub fn texts(&self) -> Option<Vec<&str>> {
        match self {
            Self::Scalar(only) => Some(vec![only.text()?]),
            Self::List(items) => items.iter().map(Scalar::text).collect(),
            Self::Map(_) => None,
        }
    }

    pub fn get(&self, key: &str) -> Option<&Scalar> {
        let Self::Map(entries) = self else { return None };
        entries.iter().rfind(|(own, _)| own == key).map(|(_, value)| value)
    }

    pub(super) fn is_written_out(&self) -> bool {
        !matches!(self, Self::Scalar(Scalar::Name(_) | Scalar::Computed(_)))
    }
}

impl Scalar {
    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}
