//! Whatever an edit leaves of a file, reading and resolving it ends, and says the same twice.

use std::fs;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};

use crate::support::Sandbox;

const COPIES: usize = 12;

/// Removes a few characters at one place, and puts them at another or nowhere.
fn edit(source: &str, (from, to, length, is_moved): &(Index, Index, usize, bool)) -> String {
    let mut letters: Vec<char> = source.chars().collect();
    let start = from.index(letters.len() + 1);
    let removed: Vec<char> = letters.drain(start..(start + length).min(letters.len())).collect();
    let at = to.index(letters.len() + 1);
    letters.splice(at..at, if *is_moved { removed } else { vec!['é'] });
    letters.into_iter().collect()
}

fn sources() -> Vec<(String, String)> {
    let cases = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/symbols/cases")).unwrap();
    let mut sources = Vec::new();
    for case in cases.map(|entry| entry.unwrap().path()) {
        for file in fs::read_to_string(&case).unwrap().split("--- ").skip(1) {
            let (path, source) = file.split_once('\n').unwrap();
            sources.push((format!("{}/{path}", case.file_stem().unwrap().display()), source.to_owned()));
        }
    }
    sources
}

proptest! {
    #![proptest_config(Config { cases: 4, max_shrink_iters: 0, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn edited_sources_never_break_a_reader(
        copies in prop::collection::vec(prop::collection::vec((any::<Index>(), any::<Index>(), 1..30usize, any::<bool>()), 1..6), COPIES),
    ) {
        let sandbox = Sandbox::new();
        for (path, source) in sources() {
            for (number, edits) in copies.iter().enumerate() {
                sandbox.write(format!("copy{number}/{path}"), edits.iter().fold(source.clone(), |text, it| edit(&text, it)));
            }
        }
        let [cold, cached] = [(); 2].map(|()| sandbox.gb(&["symbols", "--include-nested", "--sites", "--format", "json"]));
        prop_assert_eq!((cold.code, &*cold.stderr), (Some(0), ""));
        prop_assert!(cold.json()["sites"] == cached.json()["sites"]);
    }
}
