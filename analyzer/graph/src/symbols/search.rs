//! Finding symbols by what someone typed.

use rayon::prelude::*;

use super::{SymbolGraph, SymbolId, SymbolKind};
use crate::FileId;

/// How alike two names must be, from 0 to 1, for one to be offered in place of the other.
const MIN_LIKENESS: f64 = 0.6;
/// No name is longer, and comparing with one that is would only take time.
const MAX_NAME: usize = 200;

impl SymbolGraph<'_> {
    /// The symbols with exactly this qual; else those whose qual ends in it; else the methods that
    /// it names as `module.method`, without their class.
    pub fn find(&self, query: &str) -> Vec<SymbolId> {
        let query = query.trim().trim_end_matches("()").replace("::", ".");
        let is_suffix =
            |qual: &str| qual.strip_suffix(&query).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
        let named = self.matching(|id| query.ends_with(self.name(id)));
        let exact: Vec<SymbolId> = named.iter().copied().filter(|id| self.qual(*id) == query).collect();
        let ending = || Vec::from_iter(named.iter().copied().filter(|id| is_suffix(&self.qual(*id))));
        let short =
            |id: &SymbolId| is_suffix(&format!("{}.{}", self.project().module_name(id.file), self.name(*id)));
        let found = if exact.is_empty() { ending() } else { exact };
        if found.is_empty() { named.iter().copied().filter(short).collect() } else { found }
    }

    /// The functions, methods and classes with one of these names, in any case.
    pub fn named(&self, names: &[String]) -> Vec<SymbolId> {
        let is_named = |name: &str| {
            names.iter().any(|it| {
                it.eq_ignore_ascii_case(name) || !it.is_ascii() && it.to_lowercase() == name.to_lowercase()
            })
        };
        self.matching(|id| self.kind(id) != SymbolKind::Module && is_named(self.name(id)))
    }

    /// The quals most like a query that found nothing.
    pub fn suggest(&self, query: &str, limit: usize) -> Vec<String> {
        let query = query.to_lowercase().replace("::", ".");
        let wanted = query.rsplit('.').next().unwrap_or_default();
        if wanted.is_empty() || query.len() > MAX_NAME {
            return Vec::new();
        }
        let likeness = |id: SymbolId| {
            let name = self.name(id).to_lowercase();
            let share = name.len().min(wanted.len()) as f64 / name.len().max(wanted.len()) as f64;
            match () {
                () if wanted.len() >= 3 && name.contains(wanted) => {
                    MIN_LIKENESS + share * (1.0 - MIN_LIKENESS)
                }
                () if share < MIN_LIKENESS => 0.0,
                () => 1.0 - strsim::osa_distance(&name, wanted) as f64 / name.len().max(wanted.len()) as f64,
            }
        };
        let alike = self.matching(|id| likeness(id) >= MIN_LIKENESS).into_iter().map(|id| {
            let qual = self.qual(id);
            let in_context =
                query.split('.').filter(|part| qual.to_lowercase().split('.').any(|it| it == *part)).count();
            (std::cmp::Reverse(((likeness(id) * 1000.0) as u32, in_context)), self.is_test(id), qual)
        });
        let mut alike: Vec<_> = alike.collect();
        alike.sort_unstable();
        alike.dedup();
        alike.into_iter().take(limit).map(|(_, _, qual)| qual).collect()
    }

    fn matching(&self, test: impl Fn(SymbolId) -> bool + Sync) -> Vec<SymbolId> {
        let files = (0..self.project().files.len() as u32).into_par_iter().map(FileId);
        files.flat_map_iter(|file| self.symbols_in(file).filter(|id| test(*id))).collect()
    }
}
