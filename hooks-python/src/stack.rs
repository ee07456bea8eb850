//! Tracebacks, frames and their variables.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use gb_core::record::Frame;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTraceback};

use crate::values::Values;
use crate::{Object, raw};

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
        Self { folders: stdlib.into_iter().chain(launchers.map(|prefix| prefix.join("bin"))).collect() }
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
