//! Tells a new failure from a second report of one exception, as when it is logged and then raised again.
//!
//! A reporter never reports one occurrence twice: when it seems to, the same object was raised again.

use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use gb_core::storm::Site;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyInt, PyList, PyString, PyTraceback, PyType, PyWeakrefReference};

use crate::{Object, message, parallel, raw};

const REMEMBERED: usize = 32;
const FRAMES_COMPARED: usize = 64;
const DEEPEST_STACK: usize = 100_000;

pub struct Sighting<'py> {
    /// The same for every occurrence of the failure.
    pub site: Site,
    error: Object<'py>,
    pub raised_at: Site,
    reporter: Site,
    /// It may speak of one occurrence several times, as log lines without a traceback do.
    may_repeat: bool,
}

struct Seen {
    witness: Witness,
    raised_at: Site,
    reporters: Vec<Site>,
    record: Option<PathBuf>,
}

/// Knows an exception again without keeping it, and so its frames, alive. Its address would not do:
/// Python gives that to the next one.
enum Witness {
    Weak(Py<PyWeakrefReference>),
    /// A built-in exception takes no weak reference. Its `__dict__` is its alone, and as a rule empty.
    Fields(Py<PyAny>),
}

static SEEN: Mutex<VecDeque<Seen>> = Mutex::new(VecDeque::new());

impl<'py> Sighting<'py> {
    pub fn of(error: &Object<'py>, source: &str, about: &Object<'py>) -> Option<Self> {
        raw::is_exception(error).then_some(())?;
        let (raised_at, path) = path_of(error);
        let root = std::iter::successors(raw::predecessor(error), raw::predecessor).take(10).last();
        let root = root.map(|root| (name_of(&root.get_type()), path_of(&root)));
        let logged_at = raw::sequence(about, 2).map(|(parts, _)| Vec::from_iter(parts.iter().map(content)));
        let test = raw::text(about, 500);
        Some(Self {
            site: Site::of((name_of(&error.get_type()), raised_at, path, root, &test)),
            error: error.clone(),
            raised_at: Site::of((std::process::id(), raised_at)),
            may_repeat: matches!(source, "request" | "exit")
                || (matches!(source, "logging" | "print") && about.is_none()),
            reporter: Site::of((source, logged_at, test)),
        })
    }

    pub fn is_repeated_report(&self, is_fatal: bool, is_a_tests: bool) -> bool {
        let Some(mut seen) = parallel::lock(&SEEN) else { return false };
        let earlier = seen.iter().position(|seen| self.is(seen)).and_then(|position| seen.remove(position));
        let current =
            earlier.filter(|earlier| self.may_repeat || !earlier.reporters.contains(&self.reporter));
        if let Some(record) = current.as_ref().and_then(|it| it.record.as_ref()).filter(|_| is_fatal) {
            let _ = gb_core::store::mark_fatal(record);
        }
        // What ends the process or fails a test is recorded, even if its first report was only counted or held.
        let is_repeated = current.as_ref().is_some_and(|it| it.record.is_some() || !(is_fatal || is_a_tests));
        let first = || {
            let witness = Witness::of(&self.error)?;
            Some(Seen { witness, raised_at: self.raised_at, reporters: Vec::new(), record: None })
        };
        seen.retain(|seen| seen.witness.is_alive(self.error.py()));
        if let Some(mut current) = current.or_else(first) {
            if !current.reporters.contains(&self.reporter) {
                current.reporters.push(self.reporter);
            }
            seen.push_front(current);
            seen.truncate(REMEMBERED);
        }
        is_repeated
    }

    pub fn was_stored_at(&self, path: &Path) {
        if let Some(seen) =
            parallel::lock(&SEEN).as_mut().and_then(|all| all.iter_mut().find(|it| self.is(it)))
        {
            seen.record = Some(path.to_owned());
        }
    }

    fn is(&self, seen: &Seen) -> bool {
        seen.raised_at == self.raised_at && seen.witness.knows(&self.error)
    }
}

impl Witness {
    /// `None` when it would have to hold the program's objects. A second report is then a second record.
    fn of(error: &Object<'_>) -> Option<Self> {
        if let Ok(weak) = PyWeakrefReference::new(error) {
            return Some(Self::Weak(weak.unbind()));
        }
        let is_notes = |value: &Object| {
            value.cast_exact::<PyList>().is_ok_and(|notes| notes.iter().all(|note| message::is_plain(&note)))
        };
        let fields = raw::instance_dict(error)?;
        let is_light = raw::entries(&fields, usize::MAX)
            .iter()
            .all(|(_, value)| message::is_plain(value) || is_notes(value));
        is_light.then(|| Self::Fields(fields.into_any().unbind()))
    }

    fn knows(&self, error: &Object<'_>) -> bool {
        match self {
            Self::Weak(weak) => weak.bind(error.py()).upgrade().is_some_and(|it| it.is(error)),
            Self::Fields(fields) => raw::instance_dict(error).is_some_and(|it| it.is(fields)),
        }
    }

    fn is_alive(&self, py: Python<'_>) -> bool {
        match self {
            Self::Weak(weak) => weak.bind(py).upgrade().is_some(),
            Self::Fields(fields) => raw::references(fields.bind(py)) > 1,
        }
    }
}

/// A file, a function and a line.
type Place = [Option<isize>; 3];

/// Where an exception was raised, and the places that it went through: each once, however deep a recursion.
fn path_of(error: &Object<'_>) -> (Option<Place>, BTreeSet<Option<Place>>) {
    let py = error.py();
    let place = |entry: &Object| {
        let code = entry.getattr(intern!(py, "tb_frame")).ok()?.getattr(intern!(py, "f_code")).ok()?;
        let file = code.getattr(intern!(py, "co_filename"));
        let parts = [file, code.getattr(intern!(py, "co_name")), entry.getattr(intern!(py, "tb_lineno"))];
        Some(parts.map(|part| content(&part.ok()?)))
    };
    let entries = innermost_entries(error);
    (entries.back().and_then(place), entries.iter().map(place).collect())
}

/// A hash of a text or a number, unless a class of the program's would compute it.
fn content(object: &Object<'_>) -> Option<isize> {
    let is_plain = object.is_exact_instance_of::<PyString>() || object.is_exact_instance_of::<PyInt>();
    is_plain.then(|| object.hash().ok())?
}

/// Asked of `type` itself, so that no metaclass runs.
fn name_of(class: &Bound<'_, PyType>) -> Option<isize> {
    let py = class.py();
    let attributes = py.get_type::<PyType>().getattr(intern!(py, "__dict__")).ok()?;
    let descriptor = attributes.get_item(intern!(py, "__qualname__")).ok()?;
    content(&descriptor.call_method1(intern!(py, "__get__"), (class,)).ok()?)
}

fn innermost_entries<'py>(error: &Object<'py>) -> VecDeque<Object<'py>> {
    let next = |entry: &Object<'py>| {
        entry
            .getattr(intern!(entry.py(), "tb_next"))
            .ok()
            .filter(|it| it.is_exact_instance_of::<PyTraceback>())
    };
    let mut entries = VecDeque::with_capacity(FRAMES_COMPARED + 1);
    for entry in std::iter::successors(raw::traceback(error), next).take(DEEPEST_STACK) {
        entries.push_back(entry);
        if entries.len() > FRAMES_COMPARED {
            entries.pop_front();
        }
    }
    entries
}
