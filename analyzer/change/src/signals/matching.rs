//! Pairs what was found before a change with what is found after it, so that only news remains.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::hash::Hash;
use std::ops::Range;

use super::listing::Listing;
use super::pair::Pair;
use crate::diff::Side;

const EXCERPT_CHARS: usize = 100;
/// The share of tokens that an edited piece of code keeps.
const ALIKE: f32 = 0.6;
/// Past this many comparisons, only exact matches are looked for.
const MOST_COMPARISONS: usize = 4_000_000;

pub(super) struct Found<'a, T = ()> {
    /// A position among the pairs.
    pub file: usize,
    pub hunk: Option<usize>,
    pub line: u32,
    pub owner: &'a str,
    pub key: Vec<&'a str>,
    pub text: String,
    pub detail: T,
}

pub(super) struct Difference<'a, T = ()> {
    pub gone: Vec<Found<'a, T>>,
    pub new: Vec<Found<'a, T>>,
}

impl<'a, T> Found<'a, T> {
    pub fn at(code: &'a Listing, tokens: Range<usize>, detail: T) -> Self {
        Self {
            file: 0,
            hunk: None,
            line: code.tokens.get(tokens.start).map_or(1, |it| it.line),
            owner: &code.owner(tokens.start).name,
            key: tokens.clone().filter_map(|at| code.normalized(at)).collect(),
            text: code.excerpt(tokens, EXCERPT_CHARS),
            detail,
        }
    }

    pub fn is_beside(&self, other: &Self) -> bool {
        self.file == other.file
            && (self.owner == other.owner || self.hunk.is_some() && self.hunk == other.hunk)
    }
}

impl<'a, T> Difference<'a, T> {
    /// Without what stayed in place, or moved within a file or between files.
    pub fn of(pairs: &'a [Pair], find: impl Fn(&'a Listing) -> Vec<Found<'a, T>>) -> Self {
        let mut difference = Self::with_moves(pairs, find);
        difference.cancel_moved();
        difference
    }

    /// Without what stayed with its owner.
    pub fn with_moves(pairs: &'a [Pair], find: impl Fn(&'a Listing) -> Vec<Found<'a, T>>) -> Self {
        let [gone, new] = [Side::Before, Side::After].map(|side| {
            let found = pairs.iter().enumerate().flat_map(|(file, pair)| {
                let place = move |it: Found<'a, T>| Found { file, hunk: pair.hunk_at(side, it.line), ..it };
                find(pair.side(side)).into_iter().map(place)
            });
            found.collect()
        });
        let mut difference = Self { gone, new };
        difference.cancel(|it| (it.file, it.owner, it.hunk, it.key.clone()));
        difference.cancel(|it| (it.file, it.owner, it.key.clone()));
        difference
    }

    /// Takes out, and returns, the pairs that are the same code in two places.
    pub fn cancel_moved(&mut self) -> Vec<[Found<'a, T>; 2]> {
        let mut moved = self.cancel(|it| (it.file, it.key.clone()));
        moved.extend(self.cancel(|it| it.key.clone()));
        moved
    }

    /// Takes out, and returns, the pairs that agree on a key.
    pub fn cancel<K: Hash + Eq>(&mut self, key: impl Fn(&Found<'a, T>) -> K) -> Vec<[Found<'a, T>; 2]> {
        let mut waiting: HashMap<K, VecDeque<usize>> = HashMap::new();
        for (position, found) in self.new.iter().enumerate() {
            waiting.entry(key(found)).or_default().push_back(position);
        }
        let partners = self.gone.iter().map(|it| waiting.get_mut(&key(it))?.pop_front()).collect();
        self.take(partners)
    }

    /// Takes out, and returns, the pairs that are one piece of code before and after an edit.
    pub fn cancel_edited(
        &mut self,
        may_pair: impl Fn(&Found<'a, T>, &Found<'a, T>) -> bool,
    ) -> Vec<[Found<'a, T>; 2]> {
        if self.gone.len().saturating_mul(self.new.len()) > MOST_COMPARISONS {
            return Vec::new();
        }
        let words = |found: &Found<'a, T>| BTreeSet::from_iter(found.key.iter().flat_map(|it| it.split(' ')));
        let mut free = Vec::from_iter(self.new.iter().map(|it| Some(words(it))));
        let partner = |old: &Found<'a, T>| {
            let before = words(old);
            let scores = free.iter().enumerate().filter_map(|(position, after)| {
                let after = after.as_ref().filter(|_| may_pair(old, &self.new[position]))?;
                let shared = 2 * before.intersection(after).count();
                Some((shared as f32 / (before.len() + after.len()) as f32, position))
            });
            let (_, best) = scores.filter(|it| it.0 > ALIKE).max_by(|a, b| a.0.total_cmp(&b.0))?;
            free[best] = None;
            Some(best)
        };
        let partners = self.gone.iter().map(partner).collect();
        self.take(partners)
    }

    fn take(&mut self, partners: Vec<Option<usize>>) -> Vec<[Found<'a, T>; 2]> {
        let mut new = Vec::from_iter(self.new.drain(..).map(Some));
        let mut taken = Vec::new();
        for (old, partner) in std::mem::take(&mut self.gone).into_iter().zip(partners) {
            match partner.and_then(|at| new[at].take()) {
                Some(partner) => taken.push([old, partner]),
                None => self.gone.push(old),
            }
        }
        self.new = new.into_iter().flatten().collect();
        taken
    }
}
