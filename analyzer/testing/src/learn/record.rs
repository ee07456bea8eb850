//! Runs a Python suite once under the recording plugin.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use gb_graph::Origin;
use gb_graph::symbols::SymbolGraph;
use gb_syntax::Language;
use serde::Deserialize;

use super::Learned;
use super::fingerprint::{self, Fingerprint};
use crate::run::{Outcome, RunError};
use crate::runners::{Site, pytest};
use crate::selection;

const PLUGIN: &str = include_str!("gb_learn.py");

/// A file, and the first line of a function in it.
type Places = Vec<(String, u32)>;

#[derive(Deserialize)]
struct Trace {
    shared: Places,
    loaded: BTreeSet<String>,
    tests: BTreeMap<String, Places>,
}

/// How the suite ended, and for how many test files a run was kept.
pub fn record(root: &Path) -> Result<(Outcome, usize), RunError> {
    let project = selection::load(root, &Origin::Disk)?;
    let graph = SymbolGraph::new(&project);
    let python = project.file_ids().filter(|&it| project[it].language == Language::Python);
    let files = python.map(|file| {
        let path = &project[file].path;
        (path.clone(), Fingerprint::of(&graph, file, &project.tree.read_text(path).unwrap_or_default()))
    });
    let (files, other_files) = (files.collect(), fingerprint::of_other_files(&project));

    let folder = tempfile::tempdir()?;
    let output = folder.path().join("trace.json");
    fs::write(folder.path().join("gb_learn.py"), PLUGIN)?;
    let mut job = pytest::job(Site::at(&project.root))?;
    job.command.args(["-p", "gb_learn"]).env("GB_LEARN_ROOT", &project.root).env("GB_LEARN_OUTPUT", &output);
    // Workers would each overwrite the others' record.
    job.command.env("PYTEST_XDIST_AUTO_NUM_WORKERS", "0");
    job.search_first(&[folder.path().to_owned()]);
    let outcome = job.run()?;
    let trace = fs::read(&output).ok().and_then(|it| serde_json::from_slice::<Trace>(&it).ok());
    let trace = trace.ok_or(RunError::NothingLearned(outcome.exit_code))?;

    let keys = |places: &Places| -> BTreeSet<String> {
        let symbol = |(path, line): &(String, u32)| {
            Some(graph.enclosing(project.file_at(&path.replace('\\', "/"))?, *line))
        };
        places.iter().filter_map(symbol).map(|it| fingerprint::key(&graph, it)).collect()
    };
    let mut tests: BTreeMap<_, _> =
        trace.tests.iter().map(|(path, places)| (path.clone(), keys(places))).collect();
    // Where not even the test's own code was seen, the record is of some other process or copy.
    tests.retain(|_, ran| !ran.is_empty());
    let learned = Learned { files, other_files, shared: keys(&trace.shared), loaded: trace.loaded, tests };
    learned.save(&project.root).map_err(RunError::NotKept)?;
    Ok((outcome, learned.tests.len()))
}
