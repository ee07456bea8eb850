//! Finds the threads that wait on each other, folds those that stand at one place, and puts the telling ones first.

use std::collections::HashMap;

use gb_core::Capture;
use gb_core::record::{Failure, Frame};
use gb_core::threads::Thread;

use super::Scene;

const MOST_STACKS: usize = 40;
const NAMES_KEPT: usize = 4;

/// A thread, goroutine or task before its values are read. `S` is the way to a frame's variables.
pub struct Strand<S> {
    pub id: u64,
    pub name: String,
    /// Those that its reader already knows to be like it.
    pub alike: Vec<String>,
    pub waits_on: Option<String>,
    pub held_by: Option<u64>,
    /// Outermost first.
    pub frames: Vec<(Frame, S)>,
}

impl<S> Strand<S> {
    pub fn new(id: u64, name: String, waits_on: Option<String>, frames: Vec<(Frame, S)>) -> Self {
        Self { id, name, alike: Vec::new(), waits_on, held_by: None, frames }
    }

    fn is_in_the_project(&self) -> bool {
        self.frames.iter().any(|(frame, _)| !frame.is_library)
    }
}

/// `read` gives a stack its values. It is asked for those in the project's code, or for the first if none is.
pub fn fold<S>(
    strands: Vec<Strand<S>>,
    capture: &mut Capture,
    mut read: impl FnMut(&mut Capture, Vec<(Frame, S)>) -> Failure,
) -> Scene {
    let holders: HashMap<u64, u64> = strands.iter().filter_map(|it| Some((it.id, it.held_by?))).collect();
    let names: HashMap<u64, String> = strands.iter().map(|it| (it.id, it.name.clone())).collect();
    let is_deadlocked = |id: u64| {
        std::iter::successors(holders.get(&id), |next| holders.get(next))
            .take(holders.len())
            .any(|next| *next == id)
    };
    let is_a_holder = |id: u64| holders.values().any(|holder| *holder == id);
    let (mut groups, mut places) = (Vec::<Strand<S>>::new(), HashMap::new());
    for strand in strands {
        let stack =
            Vec::from_iter(strand.frames.iter().map(|(frame, _)| (frame.place(), frame.function.clone())));
        // The values of one that others wait for are its own.
        let key =
            (stack, strand.waits_on.clone(), strand.held_by, is_a_holder(strand.id).then_some(strand.id));
        let position = *places.entry(key).or_insert(groups.len());
        match groups.get_mut(position) {
            Some(first) => first.alike.extend([strand.name].into_iter().chain(strand.alike)),
            None => groups.push(strand),
        }
    }
    groups.sort_by_cached_key(|it| {
        let rank = [
            is_deadlocked(it.id),
            it.is_in_the_project(),
            is_a_holder(it.id),
            it.waits_on.is_none(),
            it.held_by.is_some(),
        ];
        std::cmp::Reverse(rank)
    });
    let threads_trimmed = groups.iter().skip(MOST_STACKS).map(|it| 1 + it.alike.len()).sum();
    let describe = |(position, strand): (usize, Strand<S>)| {
        capture.renew_walker();
        let Failure { frames, frames_trimmed, .. } = match strand.is_in_the_project() || position == 0 {
            true => read(capture, strand.frames),
            false => Failure {
                frames: strand.frames.into_iter().map(|(frame, _)| frame).collect(),
                ..Failure::default()
            },
        };
        Thread {
            name: strand.name,
            count: 1 + strand.alike.len(),
            alike: strand.alike.into_iter().take(NAMES_KEPT).collect(),
            waits_on: strand.waits_on,
            held_by: strand.held_by.and_then(|id| names.get(&id).cloned()),
            is_deadlocked: is_deadlocked(strand.id),
            frames,
            frames_trimmed,
        }
    };
    let threads = groups.into_iter().take(MOST_STACKS).enumerate().map(describe).collect();
    Scene { threads, threads_trimmed, ..Scene::default() }
}
