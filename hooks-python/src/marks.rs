//! What a program's authors have marked as not to be shown.

use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyString};

use crate::values::Values;
use crate::{Object, parallel, raw};

const MOST_FIELDS: usize = 200;
const CALLERS_SEARCHED: usize = 200;
/// Where a class lists its fields: dataclasses, attrs, and pydantic from newest to oldest.
const FIELD_TABLES: [&str; 5] =
    ["__dataclass_fields__", "__attrs_attrs__", "__pydantic_fields__", "model_fields", "__fields__"];

/// The fields that an object's class declares with `repr=False`.
pub fn unshown_fields<'py>(values: &mut Values<'py>, object: &Object<'py>) -> Option<Vec<String>> {
    let lineage = values.classes.of(object)?;
    let mut classes = lineage.iter().filter(|class| !class.is_native);
    let table = classes.find_map(|class| FIELD_TABLES.iter().find_map(|name| class.own(name)))?;
    let fields = match table.cast::<PyDict>() {
        Ok(table) => raw::named(table, MOST_FIELDS),
        Err(_) => {
            let named = |field| Some((raw::text(&values.field(&field, "name")?, 200)?, field));
            raw::sequence(&table, MOST_FIELDS)?.0.into_iter().filter_map(named).collect()
        }
    };
    let is_unshown = |(_, field): &(String, Object<'py>)| {
        let field = values.field(field, "field_info").unwrap_or_else(|| field.clone());
        values
            .field(&field, "repr")
            .is_some_and(|flag| flag.cast_exact::<PyBool>().is_ok_and(|it| !it.is_true()))
    };
    Some(fields.into_iter().filter(is_unshown).map(|(name, _)| name).collect())
}

/// What Django's `sensitive_variables` and `sensitive_post_parameters` say of a stack.
#[derive(Default)]
pub struct Sensitive<'py> {
    pub names: Vec<String>,
    /// The frames at and below a decorator that names no variable, and so means all.
    frames: Vec<Object<'py>>,
}

impl<'py> Sensitive<'py> {
    /// `frames` are a traceback's, outermost first. A decorator may also stand above where it was caught.
    pub fn in_stack<'a>(frames: impl Iterator<Item = &'a Object<'py>>) -> Self
    where
        'py: 'a,
    {
        let (mut frames, mut sensitive) = (frames.peekable(), Self::default());
        let Some(outermost) = frames.peek() else { return sensitive };
        let Some(coroutines) = marked_coroutines(outermost.py()) else { return sensitive };
        let callers = Vec::from_iter(parallel::callers(outermost).take(CALLERS_SEARCHED));
        for frame in callers.into_iter().chain(frames.cloned()) {
            // What cannot be read may be a decorator, or have one above it.
            let hides_all =
                parallel::may_be_running(&frame) || sensitive.read(&frame, &coroutines) == Some(true);
            if hides_all || !sensitive.frames.is_empty() {
                sensitive.frames.push(frame);
            }
        }
        sensitive
    }

    pub fn hides_all_of(&self, frame: &Object<'py>) -> bool {
        self.frames.iter().any(|it| it.is(frame))
    }

    /// Learns the names that one frame marks, and says whether it marks every variable.
    fn read(&mut self, frame: &Object<'py>, coroutines: &Bound<'py, PyDict>) -> Option<bool> {
        let code = frame.getattr("f_code").ok()?;
        let text = |attribute| raw::text(&code.getattr(attribute).ok()?, 4096);
        let local = |name| frame.getattr("f_locals").ok()?.get_item(name).ok();
        let function = text("co_name")?;
        let marked = match function.as_str() {
            "sensitive_variables_wrapper" => local("variables")?,
            "sensitive_post_parameters_wrapper" => local("parameters")?,
            _ => {
                let place = format!("{}:{}", text("co_filename")?, code.getattr("co_firstlineno").ok()?);
                coroutines.get_item(PyString::new(frame.py(), &place).hash().ok()?).ok()??
            }
        };
        let (names, count) = raw::sequence(&marked, MOST_FIELDS).unwrap_or_default();
        self.names.extend(names.iter().filter_map(|name| raw::text(name, 200)));
        if count == 0 && function == "sensitive_post_parameters_wrapper" {
            // Where a request keeps its form.
            self.names.extend(["_post", "_body"].map(str::to_owned));
            return Some(false);
        }
        Some(count == 0)
    }
}

/// A coroutine has no wrapper, so Django lists it by its place. `None` when the decorators are not in use.
fn marked_coroutines(py: Python<'_>) -> Option<Bound<'_, PyDict>> {
    let modules = raw::sys(py, c"modules")?.cast_into::<PyDict>().ok()?;
    let names = raw::instance_dict(&modules.get_item("django.views.decorators.debug").ok()??)?;
    let table = names.get_item("coroutine_functions_to_sensitive_variables").ok()?;
    Some(table.and_then(|table| table.cast_into().ok()).unwrap_or_else(|| PyDict::new(py)))
}
