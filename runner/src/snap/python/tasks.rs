//! The tasks of asyncio, each with the coroutines that await one another in it.

use gb_core::record::Frame;

use super::frames::Place;
use super::heap::{Heap, Object};

const MOST_TASKS: usize = 20_000;
const LONGEST_CHAIN: usize = 200;
/// In a thread's state, since 3.14.
const TASK_LIST: u64 = 880;
/// The function of asyncio's in which a task is suspended, and what it waits on.
const WAITS: [(&str, &str); 10] = [
    ("sleep", "a timer"),
    ("get", "a queue"),
    ("put", "room in a queue"),
    ("acquire", "a lock or a semaphore"),
    ("wait", "an event or a condition"),
    ("_wait", "other tasks"),
    ("__aexit__", "other tasks"),
    ("_wait_for_data", "a read from a stream"),
    ("_drain_helper", "a write to a stream"),
    ("serve_forever", "a client"),
];

pub struct Task {
    pub object: Object,
    pub name: String,
    pub waits_on: &'static str,
    /// Outermost first.
    pub frames: Vec<(Frame, Place)>,
}

impl Heap<'_> {
    /// Those that are suspended, if one of these stacks runs an event loop.
    pub fn tasks(&self, threads: &[u64], running: &[&(Frame, Place)]) -> Option<Vec<Task>> {
        let mut in_asyncio = running
            .iter()
            .filter(|(frame, _)| frame.module.as_ref().is_some_and(|it| it.starts_with("asyncio.")));
        let module = in_asyncio.find_map(|(_, place)| self.global(*place, "tasks"))?;
        let registry = ["_all_tasks", "_scheduled_tasks"].iter().find_map(|name| self.field(module, name))?;
        let references = self.set(self.field(registry, "data")?, MOST_TASKS)?;
        let mut tasks = Vec::from_iter(references.into_iter().filter_map(|weak| self.pointer(weak, 16)));
        let size = self.pointer(self.field(module, "_CTask")?, 32)?;
        for head in threads.iter().filter(|_| self.layout.minor >= 14).map(|thread| thread + TASK_LIST) {
            // Each task ends in its links.
            let links = std::iter::successors(self.pointer(head, 0), |link| self.pointer(*link, 0));
            tasks.extend(
                links
                    .take_while(|link| *link != head)
                    .take(MOST_TASKS)
                    .map(|link| (link + 16).wrapping_sub(size)),
            );
        }
        let is_suspended = |task: &Task| running.iter().all(|(_, place)| *place != task.frames[0].1);
        Some(tasks.into_iter().filter_map(|task| self.task(task, size)).filter(is_suspended).collect())
    }

    fn task(&self, object: Object, size: u64) -> Option<Task> {
        self.is(object, "_asyncio.Task").then_some(())?;
        // Its name follows its coroutine. From 3.12 on that is a number until someone asks for it.
        let holds_it =
            |offset: &u64| self.pointer(object, *offset).is_some_and(|it| self.is(it, "coroutine"));
        let offset = (16..size).step_by(8).find(holds_it)?;
        let name = self.pointer(object, offset + 8)?;
        let name = self.text(name).or_else(|| Some(format!("Task-{}", self.integer(name)?)))?;
        let first = self.suspended(self.pointer(object, offset)?);
        let places =
            std::iter::successors(first, |place| self.suspended(self.awaited(*place)?)).take(LONGEST_CHAIN);
        let frames = Vec::from_iter(places.filter_map(|place| Some((self.frame(place)?, place))));
        let (innermost, _) = frames.last()?;
        let known = WAITS
            .iter()
            .find(|(name, _)| innermost.is_library && innermost.function.as_deref() == Some(name));
        Some(Task {
            object,
            name: format!("task {name}"),
            waits_on: known.map_or("a future", |it| it.1),
            frames,
        })
    }

    /// The frame of a coroutine that has not ended.
    fn suspended(&self, coroutine: Object) -> Option<Place> {
        (self.is(coroutine, "coroutine") || self.is(coroutine, "generator")).then_some(())?;
        let frame = self.layout.coroutine_frame;
        match self.layout.minor {
            ..11 => self.pointer(coroutine, frame),
            // Its state lies just before its frame.
            _ => ((self.memory.number(coroutine + frame - 5, 1)? as i8) < 0).then_some(coroutine + frame),
        }
    }
}
