//! What a failing line names: variables from outside its function, and a key that a map lacks.

mod expression;
mod scope;

use serde::{Deserialize, Serialize};

use crate::record::{Exception, Frame};
use crate::redact::Names;
use crate::value::{Kind, Reader, Value, Walker};
use expression::{Chain, Step, chains, words};
use scope::{Miss, Outcome, Scope};

const NEAREST_KEYS: usize = 5;
const CHAINS_FOLLOWED: usize = 12;

/// A key that was looked up on the failing line, or just before it, and is not there.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Lookup {
    /// As the source writes it.
    pub container: String,
    pub key: Value,
    /// Most alike first.
    pub nearest: Vec<Value>,
    /// How many keys there are.
    pub length: usize,
    /// The names that lead to the container and to the key, for redaction to judge.
    #[serde(skip)]
    trails: [Vec<String>; 2],
}

/// The words of a frame's source up to its failing line, for a hook that must ask for each variable by name.
pub fn names(frame: &Frame) -> Vec<String> {
    let mut names: Vec<String> = lines(frame).flat_map(words).map(str::to_owned).collect();
    names.sort();
    names.dedup();
    names
}

/// The value that an expression such as `self.accounts[0].lock` stands for, if all of it can be followed.
pub fn evaluate<R: Reader<Handle: Clone>>(
    reader: &mut R,
    variables: &[(String, R::Handle)],
    expression: &str,
) -> Option<R::Handle> {
    let chain = Chain::at(expression).filter(|chain| chain.rest.is_empty())?;
    match (Scope { reader, variables: variables.iter().collect(), is_strict: false })
        .follow(&chain, usize::MAX)?
    {
        Outcome::Found(found) => Some(found.handle),
        Outcome::Missing(_) => None,
    }
}

/// The failing line, then those above it.
fn lines(frame: &Frame) -> impl Iterator<Item = &str> {
    frame.source.iter().rev().skip_while(|line| !line.is_fail).take(3).map(|line| line.text.as_str())
}

impl Walker {
    /// For a frame that has its source and its values. `outer` are the variables around its function.
    pub fn read_line<R: Reader<Handle: Clone>>(
        &mut self,
        reader: &mut R,
        frame: &mut Frame,
        exception: Option<&Exception>,
        locals: &[(String, R::Handle)],
        outer: Vec<(String, R::Handle)>,
    ) {
        let complaint = exception
            .filter(|it| ["KeyError", "ColumnNotFound"].iter().any(|name| it.type_name.contains(name)))
            .map(|it| it.message.as_str());
        let variables = locals.iter().chain(&outer).collect();
        let mut scope = Scope { reader, variables, is_strict: complaint.is_some() };
        let lookup = failed_lookup(&mut scope, &Vec::from_iter(lines(frame)), complaint).map(Lookup::of);
        let line = frame.failing_line().unwrap_or_default().to_owned();
        for (name, handle) in outer {
            let is_named = words(&line).any(|word| word == name)
                || lookup.iter().flat_map(|it| &it.trails).any(|trail| trail.first() == Some(&name));
            if is_named
                && locals.iter().all(|(own, _)| *own != name)
                && frame.globals.len() < self.limits.locals
            {
                let value = self.copy(reader, &handle);
                frame.globals.extend((value.kind != Kind::Definition).then_some((name, value)));
            } else {
                self.search(reader, frame, vec![(name, handle)]);
            }
        }
        frame.lookup = lookup.map(Box::new);
    }
}

fn failed_lookup<'t, R: Reader<Handle: Clone>>(
    scope: &mut Scope<R>,
    lines: &[&'t str],
    complaint: Option<&str>,
) -> Option<Miss<'t>> {
    // What an earlier line looked up matters if it is kept under a name that is then used.
    let is_used = |above: usize, at: usize| {
        let assigned = lines[above][..at].split_once('=').map_or("", |(names, _)| names);
        words(assigned)
            .last()
            .is_some_and(|name| lines[..above].iter().flat_map(|it| words(it)).any(|it| it == name))
            || words(assigned).any(|name| words(lines[0]).any(|it| it == name) && assigned.contains(','))
    };
    let is_assigned = |chain: &Chain| chain.rest.trim_start().starts_with('=') && !chain.rest.contains("==");
    let candidates = lines.iter().enumerate().flat_map(|(above, line)| {
        chains(line).filter(move |(at, chain)| !chain.steps.is_empty() && (above == 0 || is_used(above, *at)))
    });
    let mut misses = candidates.take(CHAINS_FOLLOWED).filter_map(|(_, chain)| {
        match scope.follow(&chain, chain.steps.len() - usize::from(is_assigned(&chain)))? {
            Outcome::Missing(miss) => Some(*miss),
            Outcome::Found(_) => None,
        }
    });
    let is_meant = |miss: &Miss| {
        let key = miss.key.data.as_ref().or(miss.key.text.as_ref());
        complaint.zip(key).is_none_or(|(complaint, key)| complaint.contains(key))
    };
    misses.find(is_meant).or_else(|| lacking(scope, lines.first()?, complaint?))
}

/// The one map on the line that lacks the key which a message quotes, however the line asks for it.
fn lacking<'t, R: Reader<Handle: Clone>>(
    scope: &mut Scope<R>,
    line: &'t str,
    complaint: &str,
) -> Option<Miss<'t>> {
    let from = &complaint[complaint.find("['").map(|at| at + 1).or(complaint.find(['\'', '"']))?..];
    let key = Value::string(from[1..].split_once(&from[..1])?.0);
    let mut misses: Vec<Miss> = Vec::new();
    for (at, chain) in chains(line).take(CHAINS_FOLLOWED) {
        // A key that is known has been tried.
        let is_unknown =
            |at: &usize| matches!(chain.steps[*at].1, Step::Key(_)) && scope.follow(&chain, at + 1).is_none();
        let (steps, container) = match (0..chain.steps.len()).find(is_unknown) {
            Some(steps) => (steps, chain.steps[steps].0),
            None if chain.rest.starts_with(['[', '.']) => {
                (usize::MAX, &line[at..line.len() - chain.rest.len()])
            }
            None => continue,
        };
        if let Some(Outcome::Found(found)) = scope.follow(&chain, steps)
            && let Some(Err(keys)) = scope.entry(&found.handle, &key)
            && misses.iter().all(|it| it.trails[0] != found.trail)
        {
            misses.push(Miss { container, key: key.clone(), keys, trails: [found.trail, Vec::new()] });
        }
    }
    misses.pop().filter(|_| misses.is_empty())
}

impl Lookup {
    fn of(Miss { container, key, mut keys, trails }: Miss) -> Self {
        let length = keys.len();
        keys.sort_by_cached_key(|own| distance(&key, own));
        keys.truncate(NEAREST_KEYS);
        Self { container: container.to_owned(), key, nearest: keys, length, trails }
    }

    /// Once its frame is redacted. The neighbours of a secret key are secrets too.
    pub(crate) fn touches_a_secret(&self, frame: &Frame, names: &Names) -> bool {
        let is_hidden = |trail: &Vec<String>| {
            let Some((root, steps)) = trail.split_first() else { return false };
            let root = frame.values.as_ref().and_then(|it| it.get(root)).or(frame.globals.get(root));
            let mut steps = steps.iter();
            let mut way = std::iter::successors(root, |value| value.member(steps.next()?));
            trail.iter().any(|name| names.is_secret(name))
                || way.any(|it| {
                    it.redacted.is_some() || it.entries.iter().any(|(key, _)| key.redacted.is_some())
                })
        };
        self.key.redacted.is_some() || self.trails.iter().any(is_hidden)
    }
}

fn distance(key: &Value, other: &Value) -> u128 {
    let [key, other] = [key, other].map(|it| it.text.as_deref().unwrap_or_default().to_lowercase());
    if let (Ok(key), Ok(other)) = (key.parse::<i128>(), other.parse::<i128>()) {
        return key.abs_diff(other);
    }
    // `price` is nearer to `unit_price` than its edits say.
    let is_a_part = key.len().min(other.len()) > 2 && (key.contains(&other) || other.contains(&key));
    let edits = strsim::osa_distance(&key, &other) * 1000 / key.len().max(other.len()).max(1);
    (if is_a_part { edits / 3 } else { edits }) as u128
}
