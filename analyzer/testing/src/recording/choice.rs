//! Which recorded cases a diff can affect, and which the recording can no longer speak for.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use gb_change::diff::{Diff, FileKind};
use gb_graph::FileId;
use gb_syntax::{Language, Parts};

use super::impact::{self, Change, Context, Impact};
use super::snapshot::{Drift, Snapshot, State};
use super::tree::{self, PartTree};
use super::{RecordedFile, Recording, Run, settings};
use crate::Suite;
use crate::file_role::{Role, Roles};
use crate::selection::climb::{Affected, Climber};
use crate::selection::{Doubt, Link, Purpose, Step, alone};
use crate::trace::Verdict;

/// What the recording says of a diff.
#[derive(Default)]
pub(crate) struct Choice {
    pub files: BTreeMap<String, FileChoice>,
    /// The changed functions that no run has entered: a path and a key, and the name to show.
    pub untested: BTreeMap<(String, String), String>,
}

#[derive(Default)]
pub(crate) struct FileChoice {
    /// Why it has to run, if it does.
    pub chain: Option<Vec<Step>>,
    /// The recording cannot speak for some of it, so the graph decides whether that runs.
    pub is_undecided: bool,
    pub cases: Vec<CaseChoice>,
    /// Its cases run all together, or not at all.
    pub is_whole: bool,
}

pub(crate) struct CaseChoice {
    pub name: String,
    pub is_unaffected: bool,

    pub has_state: bool,
    pub seconds: f64,
    /// How many functions it entered. The fewer, the nearer it is to any one of them.
    pub breadth: usize,
}

enum Standing {
    Affected(Vec<Step>),
    Unaffected,
    Undecided,
}

/// Says which runs still hold in a tree.
pub(super) struct Judge<'a> {
    context: Context<'a>,
    state: &'a State<'a>,
    /// For each snapshot, what has changed since. `None` where anything may have.
    since: BTreeMap<u64, OnceCell<Option<Impact>>>,
}

impl<'a> Judge<'a> {
    pub fn new(
        recording: &'a Recording,
        climber: &'a Climber<'a>,
        suite: &'a Suite,
        tree: &'a PartTree<'a>,
        state: &'a State<'a>,
    ) -> Self {
        let since = recording.snapshots.iter().map(|snapshot| (snapshot.id, OnceCell::new())).collect();
        Self {
            context: Context { recording, climber, suite, tree, roles: Roles::of(tree.project) },
            state,
            since,
        }
    }

    pub fn holds(&self, path: &str, run: &Run) -> bool {
        self.since(run.snapshot).is_some_and(|impact| {
            self.chain(impact, path, run).is_none() && !(impact.has_data && run.used.misses_reads)
        })
    }

    /// Whether the runner would collect no case that it did not collect then.
    pub fn lists_same_cases(&self, path: &str, file: &RecordedFile) -> bool {
        self.since(file.collected_in).is_some_and(|impact| {
            self.chain_to_file(impact, path).is_none() && !self.may_add_cases(impact, path)
        })
    }

    fn may_add_cases(&self, impact: &Impact, path: &str) -> bool {
        self.context.tree.project.file_at(path).is_none_or(|file| impact.reshaped.contains_key(&file))
    }

    fn since(&self, id: u64) -> Option<&Impact> {
        self.since.get(&id)?.get_or_init(|| self.compare(self.context.recording.snapshot(id)?)).as_ref()
    }

    fn compare(&self, snapshot: &Snapshot) -> Option<Impact> {
        let recording = self.context.recording;
        if snapshot.environment.drift(self.state).is_some() {
            return None;
        }
        let then = BTreeMap::from_iter(
            snapshot.files.iter().map(|&(path, hash)| (recording.names.split(path).0, hash)),
        );
        let now = &self.state.files;
        let paths = then.keys().filter(|path| !now.contains_key(*path)).chain(now.keys());
        let changes = paths.filter(|path| then.get(*path) != now.get(*path)).map(|&path| Change {
            path,
            is_added: !then.contains_key(path),
            is_removed: !now.contains_key(path),
            old: then.get(path).and_then(|hash| recording.parts.get(hash)),
        });
        Impact::of(&self.context, &Vec::from_iter(changes)).ok()
    }

    /// From a change to a run that would notice it.
    fn chain(&self, impact: &Impact, path: &str, run: &Run) -> Option<Vec<Step>> {
        let by_use =
            impact.cause_for(&run.used).map(|cause| [impact.steps(cause), alone(path, Link::Ran)].concat());
        by_use.or_else(|| self.chain_to_file(impact, path))
    }

    /// From a change to every case of a file.
    fn chain_to_file(&self, impact: &Impact, path: &str) -> Option<Vec<Step>> {
        let file = self.context.tree.project.file_at(path);
        let by_load = file.and_then(|file| impact.steps_to(self.context.climber.graph, file));
        by_load.or_else(|| {
            impact.everyone.map(|cause| [impact.steps(cause), alone(path, Link::RunsOutsideTests)].concat())
        })
    }

    fn standing(&self, diff: &Impact, path: &str, runs: &[Run]) -> Standing {
        let Some(newest) = runs.first() else { return Standing::Undecided };
        if newest.verdict == Verdict::Failed {
            return Standing::Affected(
                self.chain(diff, path, newest).unwrap_or_else(|| alone(path, Link::Failed)),
            );
        }
        if let Some(chain) = self.chain(diff, path, newest) {
            return Standing::Affected(chain);
        }
        let Some(run) = runs.iter().find(|run| self.holds(path, run)) else { return Standing::Undecided };
        match self.chain(diff, path, run) {
            Some(chain) => Standing::Affected(chain),
            None if run.verdict == Verdict::Failed => Standing::Affected(alone(path, Link::Failed)),
            None if !run.used.launched.is_empty() => Standing::Affected(alone(path, Link::Launched)),
            None if run.used.is_partial || diff.has_data && run.used.misses_reads => Standing::Undecided,
            None => Standing::Unaffected,
        }
    }

    fn file_choice(&self, diff: &Impact, path: &str, recorded: &RecordedFile) -> FileChoice {
        let (recording, tree) = (self.context.recording, self.context.tree);
        let file = tree.project.file_at(path);
        let mut choice =
            FileChoice { is_undecided: !self.lists_same_cases(path, recorded), ..FileChoice::default() };
        // What ran outside the tests was not all seen, or started a program that may serve them.
        let is_unsure = |path: &str| {
            recording.loads.get(path).is_some_and(|used| used.is_partial || !used.launched.is_empty())
        };
        // What made a case skip may be in no function.
        let may_unskip = choice.is_undecided || self.may_add_cases(diff, path);
        let is_blind = is_unsure("") || is_unsure(path);
        for (name, runs) in &recorded.cases {
            let standing = match self.standing(diff, path, runs) {
                Standing::Unaffected if is_blind => Standing::Undecided,
                standing => standing,
            };
            let newest = runs.first();
            choice.cases.push(CaseChoice {
                name: name.clone(),
                is_unaffected: matches!(standing, Standing::Unaffected)
                    && !(may_unskip
                        && !name.is_empty()
                        && newest.is_some_and(|run| run.verdict == Verdict::Skipped)),
                has_state: newest.is_some_and(|run| run.used.has_state),
                seconds: newest.map_or(0.0, |run| run.seconds.into()),
                breadth: newest.map_or(0, |run| run.used.entered.len()),
            });
            match standing {
                Standing::Affected(chain) => drop(choice.chain.get_or_insert(chain)),
                Standing::Undecided => choice.is_undecided = true,
                Standing::Unaffected => {}
            }
        }
        if choice.chain.is_none() {
            let reshaped = file.and_then(|file| diff.reshaped.get(&file));
            choice.chain = self.chain_to_file(diff, path).or_else(|| {
                reshaped.map(|&cause| match diff.causes[cause].file == path {
                    true => vec![diff.causes[cause].clone()],
                    false => [vec![diff.causes[cause].clone()], alone(path, Link::Mentions)].concat(),
                })
            });
        }
        let shares_state =
            |file: FileId| tree.of(file).functions.iter().any(|function| function.writes_globals);
        choice.is_whole = recorded.depends_on_order
            || (choice.chain.is_some() || choice.is_undecided) && file.is_some_and(shares_state);
        choice
    }

    /// A statement that fails, fails for whoever loads its file, so one such test has to run.
    fn add_witness(&self, diff: &Impact, file: FileId, cause: usize, choice: &mut Choice) {
        let (climber, project) = (self.context.climber, self.context.tree.project);
        let wave = climber.climb(&[(Affected::Load(file), Link::Changed)]);
        let recording = self.context.recording;
        let name = recording.names.find(&project[file].path);
        let has_loaded = |runs: &Vec<Run>| {
            runs.first().zip(name).is_some_and(|(run, name)| run.used.loaded.binary_search(&name).is_ok())
        };
        let imports = |path: &str| project.file_at(path).is_some_and(|test| wave.reaches(test));
        // A case may load it in a program that it starts.
        let loads = |path: &str, case: &str| imports(path) || has_loaded(&recording.files[path].cases[case]);
        let mut loading =
            Vec::from_iter(choice.files.iter_mut().filter(|(path, test)| {
                imports(path) || test.cases.iter().any(|case| loads(path, &case.name))
            }));
        if loading.iter().any(|(path, test)| test.chain.is_some() && imports(path)) {
            return;
        }
        let quickest =
            |test: &FileChoice| test.cases.iter().map(|case| case.seconds).fold(f64::INFINITY, f64::min);
        loading.sort_by(|(_, one), (_, other)| quickest(one).total_cmp(&quickest(other)));
        if let Some((path, test)) = loading.into_iter().next() {
            test.chain = Some([vec![diff.causes[cause].clone()], alone(path, Link::Witness)].concat());
            test.cases
                .iter_mut()
                .filter(|case| loads(path, &case.name))
                .min_by(|one, other| one.seconds.total_cmp(&other.seconds))
                .into_iter()
                .for_each(|case| case.is_unaffected = false);
        }
    }
}

impl Recording {
    /// Whether it has anything to say beyond how the last run ended.
    pub(crate) fn has_uses(&self) -> bool {
        !self.loaded.is_empty()
    }

    /// The files with a case that failed when it last ran.
    pub(crate) fn failures(&self) -> impl Iterator<Item = &str> {
        let has_failed = |runs: &Vec<Run>| runs.first().is_some_and(|run| run.verdict == Verdict::Failed);
        self.files
            .iter()
            .filter(move |(_, file)| file.cases.values().any(has_failed))
            .map(|(path, _)| path.as_str())
    }

    /// How long a file took when it last ran.
    pub(crate) fn seconds(&self, path: &str) -> Option<f64> {
        Some(
            self.files
                .get(path)?
                .cases
                .values()
                .filter_map(|runs| runs.first())
                .map(|run| f64::from(run.seconds))
                .sum(),
        )
    }

    pub(crate) fn choose(
        &self,
        diff: &Diff,
        climber: &Climber,
        suite: &Suite,
        purpose: Purpose,
    ) -> Result<Choice, Doubt> {
        let project = climber.project();
        let (state, tree) =
            (State::of(project, suite, purpose.home, purpose.will_run), PartTree::new(project));
        let judge = Judge::new(self, climber, suite, &tree, &state);
        check_settings(diff, &judge.context.roles)?;
        let drifts = Vec::from_iter(self.snapshots.iter().map(|snapshot| snapshot.environment.drift(&state)));
        match drifts.last().and_then(Option::as_ref).filter(|_| drifts.iter().all(Option::is_some)) {
            Some(Drift::Settings(path)) => return Err(Doubt::ChangedSinceRecording((*path).to_owned())),
            Some(Drift::Runtime(language)) => return Err(Doubt::OtherRuntime((*language).to_owned())),
            None => {}
        }
        let earlier = diff
            .files
            .iter()
            .map(|change| change.before.as_ref().map(|version| tree::cut(&version.path, &version.bytes)));
        let earlier = Vec::from_iter(earlier);
        let impact = Impact::of(&judge.context, &changes(diff, &earlier))?;
        let mut choice = Choice::default();
        for test in &suite.tests {
            if let Some(recorded) = self.files.get(&test.path) {
                choice.files.insert(test.path.clone(), judge.file_choice(&impact, &test.path, recorded));
            }
        }
        for (&file, &cause) in &impact.reshaped {
            judge.add_witness(&impact, file, cause, &mut choice);
        }
        let used = self.all_used();
        let wanted = |(file, key): &(FileId, String)| judge.context.name_of(*file, key);
        let wanted_names = BTreeSet::from_iter(impact.bodies.iter().filter_map(wanted));
        let entered =
            BTreeSet::from_iter(used.flat_map(|used| {
                wanted_names.iter().filter(|name| used.entered.binary_search(name).is_ok())
            }));
        for body @ (file, key) in impact.bodies.iter().filter(|(file, _)| !project[*file].is_test) {
            if wanted(body).is_none_or(|name| !entered.contains(&name)) {
                choice
                    .untested
                    .insert((project[*file].path.clone(), key.clone()), impact::qual(project, *file, key));
            }
        }
        Ok(choice)
    }
}

/// A renamed file is one that is gone and one that is new.
fn changes<'a>(diff: &'a Diff, earlier: &'a [Option<Parts>]) -> Vec<Change<'a>> {
    let mut changes = Vec::new();
    for (change, old) in diff.files.iter().zip(earlier) {
        let is_in_place = change.before.is_some() && change.after.is_some() && !change.is_rename();
        let gone = change.before.as_ref().filter(|_| !is_in_place);
        changes.extend(gone.map(|version| Change {
            path: &version.path,
            is_added: false,
            is_removed: true,
            old: None,
        }));
        let old = old.as_ref().filter(|_| change.kind == FileKind::Text);
        changes.extend(change.after.as_ref().map(|version| Change {
            path: &version.path,
            is_added: !is_in_place,
            is_removed: false,
            old,
        }));
    }
    changes
}

fn check_settings(diff: &Diff, roles: &Roles) -> Result<(), Doubt> {
    for change in &diff.files {
        let path = change.path();
        let [before, after] = [&change.before, &change.after]
            .map(|version| version.as_ref().map(|version| version.text()).unwrap_or_default());
        let is_harmless =
            || !change.is_rename() && settings::for_tests(path, &before) == settings::for_tests(path, &after);
        match roles.role(path) {
            Role::Lock => return Err(Doubt::LockFile(path.to_owned())),
            Role::Settings if !is_harmless() => return Err(Doubt::Settings(path.to_owned())),
            _ => {}
        }
    }
    Ok(())
}

/// Whether a diff removes source. Only the earlier graph knows who depended on that.
pub(crate) fn removed_source<'a>(diff: &'a Diff, roles: &Roles) -> Option<&'a str> {
    let gone = diff
        .files
        .iter()
        .filter(|change| change.after.is_none() || change.is_rename())
        .filter_map(|change| change.before.as_ref());
    gone.map(|version| version.path.as_str())
        .find(|path| Language::of_path(path).is_some() && roles.role(path) != Role::Inert)
}
