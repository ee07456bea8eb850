//! The code that may read a document: it opens files, or names that one.

use super::Link;
use super::climb::{Affected, Climber};
use crate::paths;

pub(super) fn seeds(climber: &Climber, documents: &[&str]) -> Vec<(Affected, Link)> {
    let project = climber.project();
    let mut seeds = Vec::new();
    for file in project.file_ids() {
        let (spec, text) = (project[file].language.spec(), climber.text(file));
        let words = Vec::from_iter(
            spec.tests.reads_files.iter().copied().chain(documents.iter().map(|path| paths::name(path))),
        );
        if !words.iter().any(|word| text.contains(word)) {
            continue;
        }
        for (number, line) in (1..).zip(text.lines().map(str::trim_start)) {
            let is_prose = spec.lexicon.prose_marks.iter().any(|mark| line.starts_with(mark))
                && !line.contains("go:embed");
            if !is_prose && words.iter().any(|word| line.contains(word)) {
                seeds.extend(
                    climber.users_of_line(file, number).into_iter().map(|user| (user, Link::ReadsFiles)),
                );
            }
        }
    }
    seeds
}
