//! Follows a chain from a frame's variables, through what a reader shows.

use super::expression::{Chain, Operand, Step};
use crate::value::{Children, Kind, Reach, Reader, Value};

const FIELDS_SEARCHED: usize = 200;
const LEAF: Reach = Reach { items: 0, keys: 0, chars: 200 };
/// The types whose fields are keys.
const PLAIN_OBJECTS: [&str; 2] = ["Object", "table"];

pub struct Scope<'a, R: Reader> {
    pub reader: &'a mut R,
    /// The first of a name hides the others.
    pub variables: Vec<&'a (String, R::Handle)>,
    /// The failure says that a key is missing, so a key of another type is not the same one.
    pub is_strict: bool,
}

/// A value, and the names that lead to it from a variable.
pub struct Found<H> {
    pub handle: H,
    pub trail: Vec<String>,
}

pub enum Outcome<'t, H> {
    Found(Found<H>),
    Missing(Box<Miss<'t>>),
}

pub struct Miss<'t> {
    pub container: &'t str,
    pub key: Value,
    pub keys: Vec<Value>,
    /// To the container and to the key.
    pub trails: [Vec<String>; 2],
}

impl<R: Reader> Scope<'_, R>
where
    R::Handle: Clone,
{
    /// `None` where it cannot be followed.
    pub fn follow<'t>(&mut self, chain: &Chain<'t>, steps: usize) -> Option<Outcome<'t, R::Handle>> {
        let mut found = self.variable(chain.root)?;
        for (position, (container, step)) in chain.steps.iter().enumerate().take(steps) {
            let (key, key_trail) = match step {
                Step::Key(operand) => self.evaluate(operand)?,
                Step::Field(name) if self.is_plain(&found.handle) => {
                    // Any object has methods that are none of its keys.
                    let is_used = position + 1 < chain.steps.len();
                    (is_used || self.entry(&found.handle, &Value::string(*name))?.is_ok()).then_some(())?;
                    (Value::string(*name), Vec::new())
                }
                Step::Field(name) | Step::Getter(name) => {
                    found = self.field(found, name, matches!(step, Step::Getter(_)))?;
                    continue;
                }
            };
            match self.entry(&found.handle, &key)? {
                Ok(handle) => (found.handle, _) = (handle?, found.trail.extend(key.text)),
                Err(keys) => {
                    return Some(Outcome::Missing(Box::new(Miss {
                        container,
                        key,
                        keys,
                        trails: [found.trail, key_trail],
                    })));
                }
            }
        }
        Some(Outcome::Found(found))
    }

    fn variable(&mut self, name: &str) -> Option<Found<R::Handle>> {
        let named = |name: &str| {
            let (name, handle) = self.variables.iter().find(|(own, _)| own == name)?;
            Some(Found { handle: handle.clone(), trail: vec![name.clone()] })
        };
        let (own, receiver) = (named(name), named("this"));
        own.or_else(|| self.field(receiver?, name, false))
    }

    fn field(&mut self, of: Found<R::Handle>, name: &str, is_a_getter: bool) -> Option<Found<R::Handle>> {
        let Children::Fields(fields) =
            self.reader.read(&of.handle, Reach { keys: FIELDS_SEARCHED, ..LEAF }).1
        else {
            return None;
        };
        let is_it = |own: &str| {
            own.trim_start_matches('@') == name
                || (is_a_getter && name.strip_prefix("get").is_some_and(|it| it.eq_ignore_ascii_case(own)))
        };
        let (name, handle) = fields.into_iter().find(|(own, _)| is_it(own))?;
        Some(Found { handle, trail: [of.trail, vec![name]].concat() })
    }

    fn is_plain(&mut self, handle: &R::Handle) -> bool {
        let (value, _) = self.reader.read(handle, LEAF);
        value.module.is_none() && PLAIN_OBJECTS.contains(&value.type_name.as_str())
    }

    fn evaluate(&mut self, operand: &Operand) -> Option<(Value, Vec<String>)> {
        let literal = |kind, text: &str| Some((Value::leaf(kind, "", text), Vec::new()));
        match operand {
            Operand::Text(text) => literal(Kind::String, text),
            Operand::Number(digits) => literal(Kind::Int, digits),
            Operand::Symbol(name) => literal(Kind::Literal, name),
            Operand::Chain(chain) => match self.follow(chain, usize::MAX)? {
                Outcome::Found(found) => Some((self.leaf(&found.handle)?, found.trail)),
                Outcome::Missing(_) => None,
            },
        }
    }

    /// A value that its text tells from any other.
    fn leaf(&mut self, handle: &R::Handle) -> Option<Value> {
        let (value, _) = self.reader.read(handle, LEAF);
        let is_whole = value.text.as_ref().is_some_and(|text| text.len() < LEAF.chars);
        (is_whole && !matches!(value.kind, Kind::Unavailable | Kind::Definition | Kind::Float))
            .then_some(value)
    }

    /// The key's value, where the reader has a handle for it, or else all the keys.
    pub fn entry(&mut self, map: &R::Handle, key: &Value) -> Option<Result<Option<R::Handle>, Vec<Value>>> {
        let mut entries: Vec<(Value, Option<R::Handle>)> = Vec::new();
        let mut is_strict = self.is_strict;
        if let Some(labels) = self.reader.labels(map, R::KEYS_COMPARED) {
            entries.extend(labels.into_iter().map(|label| (label, None)));
        } else {
            let (value, _) = self.reader.read(map, LEAF);
            let is_plain = value.module.is_none() && PLAIN_OBJECTS.contains(&value.type_name.as_str());
            let length =
                value.length.filter(|it| *it <= R::KEYS_COMPARED && (is_plain || value.kind == Kind::Map))?;
            match self.reader.read(map, Reach { keys: length, ..LEAF }).1 {
                Children::Entries(pairs) => {
                    for (key, item) in pairs {
                        entries.push((self.leaf(&key)?, Some(item)));
                    }
                }
                Children::Fields(fields) => {
                    is_strict = false;
                    entries.extend(fields.into_iter().map(|(name, item)| (Value::string(name), Some(item))));
                }
                _ => return None,
            }
            (entries.len() == length).then_some(())?;
        }
        if let Some(at) =
            entries.iter().position(|(own, _)| own.text == key.text && (own.kind == key.kind || !is_strict))
        {
            return Some(Ok(entries.swap_remove(at).1));
        }
        // An enum's member may be equal to its value.
        let is_comparable = |own: &Value| (own.kind == Kind::Enum) == (key.kind == Kind::Enum);
        (is_strict || entries.iter().all(|(own, _)| is_comparable(own)))
            .then(|| Err(entries.into_iter().map(|(key, _)| key).collect()))
    }
}
