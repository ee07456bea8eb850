//! The paths and functions of a recording, each written once.

use bitcode::{Decode, Encode};
use rustc_hash::FxHashMap;

/// Stands between a function's file and its key. No path that gb reads holds one.
const SEPARATOR: char = '\0';

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
pub(super) struct Name(u32);

impl Name {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Default, Encode, Decode)]
pub(super) struct Names {
    texts: Vec<String>,
    by_text: FxHashMap<String, Name>,
}

pub(super) fn of_function(path: &str, key: &str) -> String {
    format!("{path}{SEPARATOR}{key}")
}

impl Names {
    pub fn len(&self) -> usize {
        self.texts.len()
    }

    pub fn add(&mut self, text: &str) -> Name {
        self.find(text).unwrap_or_else(|| {
            let name = Name(self.texts.len() as u32);
            self.texts.push(text.to_owned());
            self.by_text.insert(text.to_owned(), name);
            name
        })
    }

    /// What each of another table's names is in this one.
    pub fn add_all(&mut self, other: &Self) -> Vec<Name> {
        other.texts.iter().map(|text| self.add(text)).collect()
    }

    pub fn find(&self, text: &str) -> Option<Name> {
        self.by_text.get(text).copied().filter(|name| name.index() < self.texts.len())
    }

    /// A path, and a function's key or nothing.
    pub fn split(&self, name: Name) -> (&str, &str) {
        let text = &self.texts[name.index()];
        text.split_once(SEPARATOR).unwrap_or((text, ""))
    }

    pub fn all(&self) -> impl Iterator<Item = Name> + use<> {
        (0..self.texts.len() as u32).map(Name)
    }
}
