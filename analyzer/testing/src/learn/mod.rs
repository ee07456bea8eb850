//! Which test files really ran which Python functions, and for how long that stays true.

mod fingerprint;
mod record;

use gb_syntax::details::Decorator;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use gb_graph::symbols::{Reach, SymbolId};
use gb_syntax::Language;
use gb_workspace::atomic::{self, Access};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use fingerprint::{Fingerprint, key};
pub use record::record;

use crate::selection::climb::{Affected, Climber};
use crate::selection::{Link, python};

#[derive(Serialize, Deserialize)]
pub(crate) struct Learned {
    files: BTreeMap<String, Fingerprint>,
    other_files: u64,
    /// The functions that ran during an import, or outside any test.
    shared: BTreeSet<String>,
    /// The files that were imported from here, and not from an installed copy.
    loaded: BTreeSet<String>,
    /// Only the files whose tests all passed, and launched nothing.
    tests: BTreeMap<String, BTreeSet<String>>,
}

/// Why a recording decides nothing about a change. A report holds it as an English sentence.
#[derive(Debug)]
pub enum Disuse {
    ChangedOutsideFunctions(String),
    NeverRun(String),
    BelowACache(String),
    OtherFilesChanged,
    RunsAtImport(String),
}

gb_workspace::serialize_as_text!(Disuse);

impl fmt::Display for Disuse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("what --learn recorded is not used: ")?;
        match self {
            Self::ChangedOutsideFunctions(path) => write!(f, "{path} changed outside its functions"),
            Self::NeverRun(path) => write!(f, "no test was seen to run {path}"),
            Self::BelowACache(qual) => write!(f, "a cache may hide who uses {qual}"),
            Self::OtherFilesChanged => {
                f.write_str("files have gone, or files other than Python's have changed")
            }
            Self::RunsAtImport(function) => write!(f, "{function} runs during an import"),
        }
    }
}

fn place(root: &Path) -> Option<PathBuf> {
    Some(
        gb_workspace::folders::cache()?
            .join("learned")
            .join(format!("{}.json", gb_core::project::slug(root))),
    )
}

impl Learned {
    pub fn load(root: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(place(root)?).ok()?).ok()
    }

    fn save(&self, root: &Path) -> io::Result<()> {
        let path = place(root).ok_or_else(|| io::Error::other("there is no cache folder"))?;
        atomic::write(&path, &serde_json::to_vec(self)?, Access::Owner)
    }

    /// For each test whose record decides, the changed function that it runs, if any.
    pub fn answers(
        &self,
        climber: &Climber,
        seeds: &[Affected],
    ) -> Result<BTreeMap<&str, Option<SymbolId>>, Disuse> {
        let (graph, project) = (climber.graph, climber.project());
        let mut changed = BTreeMap::new();
        for seed in seeds {
            let Affected::Use(symbol) = *seed else {
                return Err(Disuse::ChangedOutsideFunctions(project[seed.file()].path.clone()));
            };
            if !self.loaded.contains(&project[symbol.file].path) {
                return Err(Disuse::NeverRun(project[symbol.file].path.clone()));
            }
            if is_below_a_cache(climber, symbol) {
                return Err(Disuse::BelowACache(graph.qual(symbol)));
            }
            changed.insert(key(graph, symbol), symbol);
        }
        if fingerprint::of_other_files(project) != self.other_files
            || self.files.keys().any(|it| project.file_at(it).is_none())
        {
            return Err(Disuse::OtherFilesChanged);
        }
        let (mut edited, mut reshaped) = (BTreeSet::new(), Vec::new());
        for file in project.file_ids().filter(|&it| project[it].language == Language::Python) {
            let (text, then) = (climber.text(file), self.files.get(&project[file].path));
            if then.is_some_and(|it| it.whole == xxh3_64(text.as_bytes())) {
                continue;
            }
            let now = Fingerprint::of(graph, file, text);
            match then.filter(|then| then.outline == now.outline) {
                Some(then) => edited.extend(
                    now.bodies
                        .into_iter()
                        .filter(|(key, hash)| then.bodies.get(key) != Some(hash))
                        .map(|it| it.0),
                ),
                None => {
                    reshaped.push((Affected::Load(file), Link::Changed));
                    edited.extend(then.into_iter().flat_map(|it| it.bodies.keys().cloned()));
                }
            }
        }
        if let Some(function) = changed.keys().chain(&edited).find(|it| self.shared.contains(*it)) {
            return Err(Disuse::RunsAtImport(function.clone()));
        }
        let stale = climber.climb(&reshaped);
        let mut answers = BTreeMap::new();
        for (path, ran) in &self.tests {
            let runs = changed.iter().find(|(key, _)| ran.contains(*key)).map(|(_, symbol)| *symbol);
            let holds =
                ran.is_disjoint(&edited) && project.file_at(path).is_some_and(|it| !stale.reaches(it));
            if runs.is_some() || holds {
                answers.insert(path.as_str(), runs);
            }
        }
        Ok(answers)
    }
}

/// A memoised function runs for the first test that needs it, and the others use its result unseen.
fn is_below_a_cache(climber: &Climber, symbol: SymbolId) -> bool {
    let (mut pending, mut seen) = (vec![symbol], BTreeSet::from([symbol]));
    while let Some(symbol) = pending.pop() {
        let text = climber.text(symbol.file);
        let is_cache = |Decorator { name, .. }: &Decorator| {
            (name.contains("cache") || name.contains("memo")) && !name.contains("property")
        };
        let mut body = python::bodies(climber.graph, symbol).into_iter().flatten();
        let lines: Vec<&str> = text.lines().collect();
        let keeps_state = body.any(|number| {
            let line = lines.get(number as usize - 1).map_or("", |it| it.trim_start());
            line.starts_with("global ") || line.to_lowercase().contains("cache[")
        });
        if keeps_state || climber.graph.decorators(symbol).any(is_cache) {
            return true;
        }
        let calls = climber.calls_of(symbol).iter().filter(|it| it.reach == Reach::Certain);
        pending.extend(calls.map(|it| it.caller).filter(|&it| !climber.graph.is_test(it) && seen.insert(it)));
    }
    false
}
