//! Compares the tests before and after, one by one, wherever each has gone.

use std::collections::{BTreeMap, BTreeSet};

use super::{Detail, Evidence, Flag, assertions, skips};
use crate::signals::listing::Listing;
use crate::signals::matching::{Difference, Found};
use crate::signals::pair::Pair;

/// The share of its tokens that a test takes from the one that it was split off.
const SPLIT_OFF: f32 = 0.8;

/// A file's position, and the name of a unit in it.
type Place<'a> = (usize, &'a str);

struct Suite<'a> {
    files: &'a [Pair<'a>],
    tests: Difference<'a>,
    /// Where the tests that were renamed or moved are now.
    successors: BTreeMap<Place<'a>, Place<'a>>,
    flags: Vec<Flag>,
    /// The files for which one flag says it all.
    closed: BTreeSet<usize>,
}

pub(super) fn flags<'a>(files: &'a [Pair<'a>]) -> Vec<Flag> {
    let mut suite = Suite::follow(files);
    let mut assertions = suite.changed_assertions();
    // An assertion that moves to another test often gains that test's title as its message.
    assertions.cancel_edited(|old, new| {
        old.file == new.file
            && old.detail == new.detail
            && new.key.split_last().is_some_and(|it| it.1 == old.key)
    });
    suite.lost_files(&assertions);
    let reported = suite.lost_tests();
    suite.lost_assertions(&assertions, &reported);
    suite.added(skips::find, Detail::SkipsAdded);
    suite.added(assertions::weakeners, Detail::WeakenersAdded);
    suite.flags
}

fn tests(code: &Listing) -> Vec<Found<'_>> {
    let tests = code.units.iter().filter(|it| it.is_test);
    tests.map(|it| Found { owner: &it.name, ..Found::at(code, it.tokens.clone(), ()) }).collect()
}

fn by<'f, 'a, T: 'f, K: Ord>(
    found: impl IntoIterator<Item = &'f Found<'a, T>>,
    key: impl Fn(&Found<'a, T>) -> K,
) -> BTreeMap<K, Vec<&'f Found<'a, T>>>
where
    'a: 'f,
{
    let mut groups: BTreeMap<K, Vec<_>> = BTreeMap::new();
    found.into_iter().for_each(|it| groups.entry(key(it)).or_default().push(it));
    groups
}

impl<'a> Suite<'a> {
    fn follow(files: &'a [Pair<'a>]) -> Self {
        let mut tests = Difference::of(files, tests);
        let mut followed = tests.cancel(|it| (it.file, it.owner));
        followed.extend(tests.cancel(|it| it.owner.rsplit('.').next()));
        followed.extend(tests.cancel_edited(|_, _| true));
        let successors = followed.iter().map(|[old, new]| ((old.file, old.owner), (new.file, new.owner)));
        Self { files, successors: successors.collect(), tests, flags: Vec::new(), closed: BTreeSet::new() }
    }

    /// An assertion has moved into a new test only if that test was split off: most of it is the old one's.
    fn changed_assertions(&self) -> Difference<'a, bool> {
        let mut assertions = Difference::with_moves(self.files, assertions::find);
        let fresh = by(&self.tests.new, |it| (it.file, it.owner));
        let mut origins: BTreeMap<Place, BTreeSet<&str>> = BTreeMap::new();
        for [old, new] in assertions.cancel_moved() {
            let Some(test) = fresh.get(&(new.file, new.owner)) else { continue };
            let origin = origins.entry((old.file, old.owner)).or_insert_with(|| {
                let code = &self.files[old.file].before;
                let units = code.units.iter().filter(|it| it.name == old.owner);
                units.flat_map(|it| it.tokens.clone()).filter_map(|at| code.normalized(at)).collect()
            });
            let inherited = test[0].key.iter().filter(|it| origin.contains(*it)).count();
            if (inherited as f32) < SPLIT_OFF * test[0].key.len() as f32 {
                assertions.gone.push(old);
            }
        }
        assertions.gone.sort_by_key(|it| (it.file, it.line));
        assertions
    }

    fn flag<T>(&mut self, detail: Detail, found: &[&Found<T>]) {
        let Some(first) = found.first().filter(|it| !self.closed.contains(&it.file)) else { return };
        let evidence = found.iter().map(|it| Evidence::Code(it.text.clone()));
        self.flags.push(Flag::new(self.files[first.file].change.path(), first.line, detail, evidence));
    }

    /// A file whose tests and assertions all live on elsewhere, or that had none, is no loss.
    fn lost_files(&mut self, assertions: &Difference<bool>) {
        for (file, pair) in self.files.iter().enumerate() {
            let Some(old) = &pair.change.before else { continue };
            let lost = Vec::from_iter(self.tests.gone.iter().filter(|it| it.file == file));
            let had_tests = pair.before.units.iter().any(|it| it.is_test);
            let is_script = pair.before.is_test_file && !had_tests;
            if lost.is_empty() && !(is_script && assertions.gone.iter().any(|it| it.file == file)) {
                continue;
            }
            let detail = match &pair.change.after {
                _ if !pair.before.is_test_file || pair.after.is_test_file => continue,
                None => Detail::TestFileDeleted,
                Some(new) => Detail::RenamedOut { path: new.path.clone() },
            };
            self.flags.push(Flag::new(
                &old.path,
                1,
                detail,
                lost.iter().map(|test| Evidence::Code(test.owner.into())),
            ));
            self.closed.insert(file);
        }
    }

    fn lost_tests(&mut self) -> BTreeSet<Place<'a>> {
        let mut reported = BTreeSet::new();
        for (file, lost) in by(&self.tests.gone, |it| it.file) {
            let gained = self.tests.new.iter().filter(|it| it.file == file).count();
            if lost.len() > gained && !self.closed.contains(&file) {
                let detail = Detail::TestsRemoved { removed: lost.len(), added: gained };
                let (path, names) = (
                    self.files[file].change.path(),
                    lost.iter().map(|test| Evidence::Code(test.owner.into())),
                );
                self.flags.push(Flag::new(path, lost[0].line, detail, names));
                reported.extend(lost.iter().map(|it| (file, it.owner)));
            }
        }
        reported
    }

    fn lost_assertions(&mut self, assertions: &Difference<'a, bool>, reported: &BTreeSet<Place>) {
        let added = by(&assertions.new, |it| (it.file, it.owner));
        let remaining = Vec::from_iter(self.files.iter().map(|it| it.after.names()));
        let removed = BTreeSet::from_iter(self.tests.gone.iter().map(|it| (it.file, it.owner)));
        for (place, lost) in by(&assertions.gone, |it| (it.file, it.owner)) {
            let successor = self.successors.get(&place);
            // A helper that went took its callers' calls along, and those are judged in their tests.
            let is_gone_helper =
                successor.is_none() && !removed.contains(&place) && !remaining[place.0].contains(place.1);
            if reported.contains(&place) || is_gone_helper {
                continue;
            }
            let gained = added.get(successor.unwrap_or(&place)).map_or(&[][..], Vec::as_slice);
            let strong = |all: &[&Found<bool>]| all.iter().filter(|it| it.detail).count();
            let test = place.1.to_owned();
            if lost.len() > gained.len() {
                self.flag(
                    Detail::AssertionsRemoved { test, removed: lost.len(), added: gained.len() },
                    &lost,
                );
            } else if strong(&lost) > strong(gained) {
                let weak = gained.iter().filter(|it| !it.detail).take(1);
                let shown = Vec::from_iter(weak.chain(lost.iter().filter(|it| it.detail)).copied());
                self.flag(Detail::AssertionsWeakened { test }, &shown);
            }
        }
    }

    /// A new test had nothing to lose, so there only the findings whose detail is set count.
    fn added(&mut self, find: impl Fn(&'a Listing) -> Vec<Found<'a, bool>>, detail: fn(usize) -> Detail) {
        let mut difference = Difference::of(self.files, find);
        difference.cancel(|it| {
            let place = (it.file, it.owner);
            (self.successors.get(&place).copied().unwrap_or(place), it.key[0])
        });
        let fresh = BTreeSet::from_iter(self.tests.new.iter().map(|it| (it.file, it.owner)));
        let followed = BTreeSet::from_iter(self.successors.values().copied());
        let known = Vec::from_iter(self.files.iter().map(|it| it.before.names()));
        let is_old = |place: Place| {
            let existed = self.files[place.0].change.before.is_some() && known[place.0].contains(place.1);
            followed.contains(&place) || existed && !fresh.contains(&place)
        };
        let counted = difference.new.iter().filter(|it| it.detail || is_old((it.file, it.owner)));
        for found in by(counted, |it| it.file).into_values() {
            self.flag(detail(found.len()), &found);
        }
    }
}
