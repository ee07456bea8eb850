//! The changed source files, each parsed before and after.

use gb_graph::{Project, SkipReason};
use gb_syntax::Language;
use rayon::prelude::*;

use super::Gap;
use super::listing::Listing;
use crate::diff::{Diff, FileChange, FileKind, Side};

pub struct Pairs<'a> {
    pub(super) files: Vec<Pair<'a>>,
    pub gaps: Vec<Gap>,
}

/// The side on which the file does not exist is an empty listing.
pub(super) struct Pair<'a> {
    pub change: &'a FileChange,
    pub before: Listing,
    pub after: Listing,
}

impl<'a> Pairs<'a> {
    /// The projects say which files are not the project's own: vendored, generated or built.
    pub fn read(diff: &'a Diff, projects: &[&Project]) -> Self {
        let skipped = projects.iter().flat_map(|it| &it.skipped);
        let foreign = Vec::from_iter(skipped.filter(|it| it.reason != SkipReason::NestedProject));
        let (mut wanted, mut gaps) = (Vec::new(), Vec::new());
        for change in &diff.files {
            let versions = || change.after.iter().chain(&change.before);
            let Some(language) = versions().find_map(|it| Language::of_path(&it.path)) else { continue };
            let path = change.path();
            let holds = |folder: &str| {
                path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
            };
            if let Some(left_out) = foreign.iter().find(|it| holds(&it.path)) {
                gaps.push(Gap::LeftOut(left_out.path.clone()));
            } else if change.kind == FileKind::TooLarge {
                gaps.push(Gap::TooLarge(path.into()));
            } else if change.kind != FileKind::Text {
                gaps.push(Gap::NotText(path.into()));
            } else {
                wanted.push((change, language));
            }
        }
        let read = |(change, language): (&'a FileChange, Language)| Pair {
            change,
            before: Listing::read(change.before.as_ref(), language),
            after: Listing::read(change.after.as_ref(), language),
        };
        let mut files: Vec<Pair> = wanted.into_par_iter().map(read).collect();
        files.retain(|pair| {
            let sides = [(Side::After, &pair.after), (Side::Before, &pair.before)];
            let Some((side, problem)) =
                sides.iter().find_map(|(side, code)| Some((*side, code.problem.clone()?)))
            else {
                return true;
            };
            // Without a tree for one side, all that the other holds would look added or removed.
            let is_lost = sides.iter().any(|(_, it)| it.is_lost());
            gaps.push(Gap::Unparsed {
                path: pair.change.path().into(),
                side,
                problem,
                was_compared: !is_lost,
            });
            !is_lost
        });
        gaps.dedup();
        Self { files, gaps }
    }

    pub fn count(&self) -> usize {
        self.files.len()
    }
}

impl Pair<'_> {
    pub fn side(&self, side: Side) -> &Listing {
        match side {
            Side::Before => &self.before,
            Side::After => &self.after,
        }
    }

    /// The position of the hunk that holds a line.
    pub fn hunk_at(&self, side: Side, line: u32) -> Option<usize> {
        let hunks = &self.change.hunks;
        let at = hunks.partition_point(|it| it.lines(side).end <= line);
        hunks.get(at).filter(|it| it.lines(side).contains(&line)).map(|_| at)
    }
}
