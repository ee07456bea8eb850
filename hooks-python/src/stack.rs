//! Tracebacks, frames and their variables.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use gb_core::record::Frame;
use gb_core::source::SourceFile;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyInt, PyTraceback};

use crate::values::Values;
use crate::{Object, parallel, raw};

/// Of a runaway recursion, only this many of the innermost frames are looked at.
const DEEPEST_STACK: usize = 2000;
const MOST_VARIABLES: usize = 10_000;
/// A code flag: the locals live in the frame, and `f_locals` is a copy of them.
const OPTIMIZED: u32 = 1;

/// Tells installed code from the project's own.
pub struct Libraries {
    folders: Vec<PathBuf>,
}

impl Libraries {
    pub fn new(os_module_file: &Object<'_>) -> Self {
        let path = |text: &Object| raw::text(text, 4096).map(PathBuf::from);
        let stdlib = path(os_module_file).and_then(|file| Some(file.parent()?.to_owned()));
        // The launchers that pip writes. In a system's own `bin` people keep their scripts too.
        let prefix = raw::sys(os_module_file.py(), c"prefix").and_then(|prefix| path(&prefix));
        let launchers =
            prefix.filter(|prefix| prefix.join("pyvenv.cfg").exists() && !prefix.join(".git").exists());
        let launchers = launchers.into_iter().flat_map(|prefix| ["bin", "Scripts"].map(|it| prefix.join(it)));
        Self { folders: stdlib.into_iter().chain(launchers).collect() }
    }

    pub fn hold(&self, file: &str) -> bool {
        let path = Path::new(file);
        file.starts_with("<frozen ")
            || self.folders.iter().any(|folder| path.starts_with(folder))
            || path.iter().any(|part| part == "site-packages" || part == "dist-packages")
    }
}

/// The frames of an exception, outermost first, and how many more were above them.
pub fn frames<'py>(
    values: &mut Values<'py>,
    error: &Object<'py>,
    libraries: &Libraries,
) -> (Vec<(Frame, Object<'py>)>, usize) {
    let mut entries = VecDeque::new();
    let mut above = 0;
    let mut next = values.built_in(error, "BaseException", "__traceback__");
    while let Some(entry) = next.filter(|entry| entry.is_exact_instance_of::<PyTraceback>()) {
        next = entry.getattr(pyo3::intern!(entry.py(), "tb_next")).ok();
        entries.push_back(entry);
        if entries.len() > DEEPEST_STACK {
            entries.pop_front();
            above += 1;
        }
    }
    let mut frames: Vec<(Frame, Object)> = Vec::new();
    for (mut frame, handle) in entries.iter().filter_map(describe) {
        if frame.module.as_ref().is_some_and(|module| module.split('.').next() == Some("_galaxy_brain")) {
            continue;
        }
        let file = frame.file.as_deref().unwrap_or_default();
        // Methods that a library wrote at run time, as `dataclasses` does.
        let is_generated = file.starts_with('<')
            && frames.first().is_some_and(|(first, _)| first.file != frame.file)
            && (frame.function.as_deref().is_some_and(raw::is_dunder)
                || frames.last().is_some_and(|it| it.0.is_library));
        frame.is_library = is_generated || libraries.hold(file);
        frames.push((frame, handle));
    }
    (frames, above)
}

fn describe<'py>(entry: &Object<'py>) -> Option<(Frame, Object<'py>)> {
    let frame = entry.getattr("tb_frame").ok()?;
    let code = frame.getattr("f_code").ok()?;
    let described = Frame {
        file: raw::text(&code.getattr("co_filename").ok()?, 4096),
        line: entry.getattr("tb_lineno").ok()?.extract().ok(),
        function: raw::text(&code.getattr("co_name").ok()?, 200),
        module: global(&frame, "__name__").and_then(|name| raw::text(&name, 200)),
        ..Frame::default()
    };
    Some((described, frame))
}

fn global<'py>(frame: &Object<'py>, name: impl IntoPyObject<'py>) -> Option<Object<'py>> {
    frame.getattr("f_globals").ok()?.cast_into::<PyDict>().ok()?.get_item(name).ok()?
}

/// Until 3.12, reading a frame's variables rewrites the dictionary that `locals()` gave its function.
pub fn would_notice_a_reading(frame: &Object<'_>) -> bool {
    let names_locals = || frame.getattr("f_code").ok()?.getattr("co_names").ok()?.contains("locals").ok();
    frame.py().version_info() < (3, 13) && is_optimized(frame) == Some(true) && names_locals() == Some(true)
}

fn is_optimized(frame: &Object<'_>) -> Option<bool> {
    let flags: u32 = frame.getattr("f_code").ok()?.getattr("co_flags").ok()?.extract().ok()?;
    Some(flags & OPTIMIZED != 0)
}

/// Until 3.12 a frame keeps the copy, which would keep values alive in one that is still running.
/// What `exec` has put there is the program's, and a tracer writes the copy back into the frame.
fn forget_copy(frame: &Object<'_>, copy: &Bound<'_, PyDict>) -> Option<()> {
    frame.getattr("f_trace").ok()?.is_none().then_some(())?;
    let code = frame.getattr("f_code").ok()?;
    for kind in ["co_varnames", "co_cellvars", "co_freevars"] {
        let (names, _) = raw::sequence(&code.getattr(kind).ok()?, MOST_VARIABLES)?;
        names.iter().for_each(|name| _ = copy.del_item(name));
    }
    Some(())
}

pub fn locals<'py>(frame: &Object<'py>) -> Option<Vec<(String, Object<'py>)>> {
    (!parallel::may_be_running(frame)).then_some(())?;
    let (locals, is_optimized) = (frame.getattr("f_locals").ok()?, is_optimized(frame)?);
    let mut variables = match locals.cast::<PyDict>() {
        Ok(dict) => {
            let variables = raw::named(dict, MOST_VARIABLES);
            if is_optimized && raw::references(&locals) == 2 {
                forget_copy(frame, dict);
            }
            variables
        }
        // Since 3.13, a view of the frame. Any other mapping is the program's own.
        Err(_) if is_optimized => raw::named(locals.call_method0("copy").ok()?.cast().ok()?, MOST_VARIABLES),
        Err(_) => return None,
    };
    // `.0` is a comprehension's iterator, and `@py_assert1` is pytest's.
    variables.retain(|(name, _)| !raw::is_dunder(name) && !name.starts_with(['.', '@']));
    Some(variables)
}

/// Those of a frame's variables that have one of these names. A frame with none is left unread.
pub fn named_locals<'py>(frame: &Object<'py>, wanted: &[&str]) -> Vec<Object<'py>> {
    let has_one = |kind| {
        let names = frame.getattr("f_code").ok()?.getattr(kind).ok()?;
        wanted.iter().find(|name| names.contains(name).unwrap_or(false))
    };
    let is_worth_it = ["co_varnames", "co_cellvars"].into_iter().find_map(has_one).is_some();
    let all = (is_worth_it && !would_notice_a_reading(frame)).then(|| locals(frame)).flatten();
    all.into_iter().flatten().filter(|(name, _)| wanted.contains(&name.as_str())).map(|(_, it)| it).collect()
}

/// The lines of a notebook's cell, which are in no file.
pub fn cached_source(py: Python<'_>, file: &str) -> Option<SourceFile> {
    let module = raw::sys(py, c"modules")?.cast_into::<PyDict>().ok()?.get_item("linecache").ok()??;
    let cache = raw::instance_dict(&module)?.get_item("cache").ok()??.cast_into::<PyDict>().ok()?;
    let (entry, _) = raw::sequence(&cache.get_item(file).ok()??, 3)?;
    let (lines, _) = raw::sequence(entry.get(2)?, MOST_VARIABLES)?;
    Some(SourceFile::of(lines.iter().filter_map(|line| raw::text(line, 2000)).collect()))
}

/// The module-level values that a function's code names.
pub fn globals<'py>(frame: &Object<'py>) -> Option<Vec<(String, Object<'py>)>> {
    let (names, _) = raw::sequence(&frame.getattr("f_code").ok()?.getattr("co_names").ok()?, 200)?;
    let named = names.iter().filter_map(|name| Some((raw::text(name, 200)?, global(frame, name)?)));
    Some(named.filter(|(name, _)| !raw::is_dunder(name)).collect())
}

/// Whether the exception ended the main program. Test runners and debuggers also leave theirs in `sys.last_value`.
pub fn reached_the_top<'py>(values: &mut Values<'py>, error: &Object<'py>) -> bool {
    let Some((frame, handle)) =
        values.built_in(error, "BaseException", "__traceback__").and_then(|it| describe(&it))
    else {
        return values.built_in(error, "SyntaxError", "filename").is_some();
    };
    handle.getattr("f_back").is_ok_and(|caller| caller.is_none())
        && matches!(frame.function.as_deref(), Some("<module>" | "_run_module_as_main"))
}

/// Whether a `SystemExit` is the project's own, with a status that says failure. Argument parsers raise them too.
pub fn is_a_failing_exit<'py>(
    values: &mut Values<'py>,
    request: &Object<'py>,
    libraries: &Libraries,
) -> bool {
    let arguments = values.built_in(request, "BaseException", "args").and_then(|it| raw::sequence(&it, 1));
    let status = arguments.and_then(|(mut arguments, _)| arguments.pop()).filter(|status| !status.is_none());
    let (frames, _) = frames(values, request, libraries);
    // `exit` and `quit` are written in Python.
    let asker = frames.iter().rfind(|(frame, _)| frame.module.as_deref() != Some("_sitebuiltins"));
    status.is_some_and(|status| {
        !status.is_instance_of::<PyInt>() || status.extract().is_ok_and(|it: i64| it != 0)
    }) && asker.is_some_and(|(frame, _)| !frame.is_library)
}
