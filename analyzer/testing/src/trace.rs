//! What a runner reports of a run. A recorder inside it writes these as lines of JSON.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

use gb_workspace::{files, paths};
use rustc_hash::FxHashMap;
use serde::Deserialize;

/// Stands for every case of a file.
pub(crate) const EVERY_CASE: &str = "*";

/// A test file that is not split has one case, whose name is empty.
#[derive(Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub(crate) enum Event {
    /// The runner has looked for tests. What it has not collected, its own settings leave out.
    Discovered,
    /// All the cases of a file, with those that gb leaves out.
    Collected {
        file: String,
        cases: Vec<String>,
    },
    Result {
        file: String,
        case: String,
        verdict: Verdict,
        seconds: f64,
    },
    /// What a case used.
    Case {
        file: String,
        case: String,
        uses: Uses,
    },
    /// What was used while a file was loaded. With no file, outside every test and every load.
    Load {
        file: String,
        by_library: bool,
        uses: Uses,
    },
    #[serde(skip)]
    Unrecorded(crate::run::Obstacle),
    /// The same for single statements of a file, each known by one of its lines.
    Statements {
        file: String,
        lines: Vec<(u32, Uses)>,
    },
    /// The rest come only from experiments.
    Launch(Launch),
    /// The numbers of a case's steps, under each line of its file. Python numbers them itself, and lists them.
    Steps {
        file: String,
        case: String,
        stretches: Vec<(u32, Vec<u32>)>,
        steps: Vec<(String, u32, u32)>,
    },
    /// `values` is the JSON of the arguments, whose order `names` has.
    Call {
        number: u64,
        function: usize,
        names: Vec<String>,
        values: Option<String>,
    },
    Ending {
        number: u64,
        ending: crate::lab::Ending,
        values: Option<String>,
    },
}

/// How a package's script started its runner.
#[derive(Clone, Deserialize)]
pub(crate) struct Launch {
    pub words: Vec<String>,
    pub folder: PathBuf,
    pub variables: Vec<(String, String)>,
}

impl Event {
    pub fn whole_file(file: &str) -> Self {
        Self::Collected { file: file.to_owned(), cases: vec![String::new()] }
    }

    pub fn result_of(file: &str, verdict: Verdict, seconds: f64) -> Self {
        Self::Result { file: file.to_owned(), case: String::new(), verdict, seconds }
    }
}

/// Of several for one case, the greatest holds.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, bitcode::Encode, bitcode::Decode,
)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Verdict {
    Skipped,
    Passed,
    Failed,
}

#[derive(Default, Clone, Deserialize)]
#[serde(default)]
pub(crate) struct Uses {
    /// For each file, a line inside each function that was entered.
    pub entered: BTreeMap<String, Vec<u32>>,
    pub loaded: Vec<String>,
    /// The files of which any change counts.
    pub read: Vec<String>,
    /// A file that was read, and the file and the line of the code that read it.
    pub readers: Vec<(String, String, u32)>,
    pub listed: Vec<String>,
    /// Command lines.
    pub launched: Vec<String>,
    /// Something kept the recorder from seeing it all.
    pub is_partial: bool,
    /// It had the project's code to itself, so nothing was cached for it by another test.
    pub is_isolated: bool,
    pub shares_fixture: bool,
    /// No test had begun in its process.
    pub precedes_tests: bool,
    /// This recorder cannot see files being read.
    pub misses_reads: bool,
    /// Nor programs being launched, so the code that was entered has to tell.
    pub misses_launches: bool,
}

/// A line that is cut short belongs to a process that was killed, whose results are missing anyway.
pub(crate) fn read_folder(folder: &Path) -> Vec<Event> {
    let names = files::names_in(folder).into_iter().filter(|name| name.ends_with(".jsonl"));
    let texts = Vec::from_iter(names.filter_map(|name| fs::read_to_string(folder.join(name)).ok()));
    texts.iter().flat_map(|text| text.lines()).filter_map(|line| serde_json::from_str(line).ok()).collect()
}

/// Turns the paths that a runner writes into paths from the root.
pub(crate) struct Places {
    root: PathBuf,
    /// Where a relative path starts, from the root.
    start: PathBuf,
    known: FxHashMap<String, Option<String>>,
}

impl Places {
    pub fn new(root: &Path) -> Self {
        Self {
            root: dunce::canonicalize(root).unwrap_or_else(|_| root.to_owned()),
            start: PathBuf::new(),
            known: FxHashMap::default(),
        }
    }

    /// For a runner that was started in a folder below the root.
    pub fn starting_in(self, folder: &str) -> Self {
        Self { start: folder.into(), ..self }
    }

    /// `None` outside the root.
    pub fn inside(&mut self, written: &str) -> Option<String> {
        if let Some(known) = self.known.get(written) {
            return known.clone();
        }
        let absolute = self.root.join(&self.start).join(written);
        // A test may look for a file that is not there yet.
        let real = dunce::canonicalize(&absolute).unwrap_or_else(|_| without_dots(&absolute));
        let found = paths::relative(&self.root, &real);
        self.known.insert(written.to_owned(), found.clone());
        found
    }
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(plain.pop()),
            other => plain.push(other),
        }
    }
    plain
}
