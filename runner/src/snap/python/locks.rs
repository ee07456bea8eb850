//! Which lock a Python thread waits on, and which it holds.
//!
//! An `RLock` knows its owner. A plain lock does not, so its holder is the thread that is inside a `with` of it.

use std::collections::HashMap;
use std::path::PathBuf;

use gb_core::record::Frame;
use gb_core::source::SourceFile;

use super::frames::Place;
use super::heap::{Heap, Object};
use super::values::Values;

/// In an `RLock`.
const OWNER: u64 = 24;

pub struct Locks<'a> {
    heap: &'a Heap<'a>,
    cwd: PathBuf,
    sources: HashMap<String, Option<SourceFile>>,
}

#[derive(Default)]
pub struct Locking {
    /// With its name in the source.
    pub awaited: Option<(String, Object)>,
    pub held: Vec<Object>,
}

impl<'a> Locks<'a> {
    pub fn new(heap: &'a Heap<'a>, cwd: PathBuf) -> Self {
        Self { heap, cwd, sources: HashMap::new() }
    }

    /// The `threading.get_ident()` of whoever has it, if it knows.
    pub fn owner(&self, lock: Object) -> Option<u64> {
        self.heap.is(lock, "_thread.RLock").then(|| self.heap.pointer(lock, OWNER))?
    }

    /// `is_awaited` says whether the thread sleeps on a lock, if that can be told.
    pub fn of(
        &mut self,
        frames: &[(Frame, Place)],
        is_blocked: bool,
        is_awaited: impl Fn(Object) -> bool,
    ) -> Locking {
        let mut locking = Locking::default();
        // Python code may take a lock on behalf of its caller.
        let is_a_helper = |frame: &Frame| {
            frame.is_library
                && matches!(frame.function.as_deref(), Some("__enter__" | "acquire" | "__aenter__"))
        };
        let asker = frames.iter().rposition(|(frame, _)| !is_a_helper(frame));
        for (position, (frame, place)) in frames.iter().enumerate().take(asker.map_or(0, |it| it + 1)) {
            let Some((own, enclosing)) = self.statements(frame) else { continue };
            let locks = |expressions: Vec<String>| self.locks(*place, expressions);
            locking.held.extend(locks(enclosing).into_iter().map(|(_, lock)| lock));
            // `threading` sleeps on locks of its own, which nobody holds.
            if is_blocked && Some(position) == asker && frame.module.as_deref() != Some("threading") {
                let mut named = locks(own);
                let awaited = if named.len() == 1 {
                    Some(0)
                } else {
                    named.iter().position(|(_, lock)| is_awaited(*lock))
                };
                locking.awaited = awaited.map(|at| named.remove(at));
                locking.held.extend(named.iter().take(awaited.unwrap_or(0)).map(|(_, lock)| *lock));
            }
        }
        // A condition gives its lock up while it waits.
        let waiting =
            frames.iter().filter(|(frame, _)| frame.is_library && frame.function.as_deref() == Some("wait"));
        let given_up =
            Vec::from_iter(waiting.filter_map(|(_, place)| self.lock_in(self.heap.local(*place, "self")?)));
        locking.held.retain(|lock| !given_up.contains(lock));
        locking
    }

    fn lock_in(&self, object: Object) -> Option<Object> {
        let class = self.heap.class_of(object)?;
        match (class.module.as_deref()?, class.name.as_str()) {
            ("_thread", "lock" | "RLock") | ("asyncio.locks", "Lock") => Some(object),
            ("threading" | "asyncio.locks", "Condition") => self.heap.field(object, "_lock"),
            _ => None,
        }
    }

    fn locks(&self, place: Place, expressions: Vec<String>) -> Vec<(String, Object)> {
        if expressions.is_empty() {
            return Vec::new();
        }
        let variables = [self.heap.locals(place).unwrap_or_default(), self.heap.globals(place)].concat();
        let lock = |expression: String| {
            let lock =
                self.lock_in(gb_core::line::evaluate(&mut Values(self.heap), &variables, &expression)?)?;
            Some((expression, lock))
        };
        expressions.into_iter().filter_map(lock).collect()
    }

    /// What a frame's own line may lock, and what the `with` statements around it have.
    fn statements(&mut self, frame: &Frame) -> Option<(Vec<String>, Vec<String>)> {
        let read = |file: &String| SourceFile::read(&self.cwd.join(file));
        let source = self.sources.entry(frame.file.clone()?).or_insert_with_key(read).as_ref()?;
        let lines = Vec::from_iter(source.lines().take(frame.line? as usize));
        let (line, above) = lines.split_last().filter(|_| Some(lines.len() as u32) == frame.line)?;
        let indent = |line: &str| line.len() - line.trim_start().len();
        let (mut depth, mut enclosing) = (indent(line), Vec::new());
        for outer in above
            .iter()
            .rev()
            .filter(|it| !it.trim_start().is_empty() && !it.trim_start().starts_with(['#', ')']))
        {
            if indent(outer) < depth {
                depth = indent(outer);
                enclosing.extend(managers(outer));
                if ["def ", "class "]
                    .iter()
                    .any(|it| outer.trim_start().trim_start_matches("async ").starts_with(it))
                {
                    break;
                }
            }
        }
        let acquired = line.split_once(".acquire(").and_then(|(before, _)| before.rsplit([' ', '(']).next());
        Some((acquired.map_or_else(|| managers(line), |lock| vec![lock.to_owned()]), enclosing))
    }
}

fn managers(line: &str) -> Vec<String> {
    let items = line
        .trim_start()
        .trim_start_matches("async ")
        .strip_prefix("with ")
        .and_then(|rest| rest.split(':').next());
    let bare =
        |item: &str| item.split(" as ").next().unwrap_or_default().trim_matches([' ', '(', ')']).to_owned();
    items.into_iter().flat_map(|items| items.split(',')).map(bare).collect()
}
