//! An exception's message, without calling a `__str__` or `__repr__` of the program's.

use gb_core::settings::Limits;
use gb_core::value::{Kind, Notation, Walker};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};

use crate::values::Values;
use crate::{Object, literal, raw};

/// How far an exception that is given another as its argument is followed.
const DEEPEST_WRAPPING: usize = 4;

/// The class whose `__str__` writes an exception's message, unless it is one that nobody can change.
pub fn own_writer<'py>(values: &mut Values<'py>, error: &Object<'py>) -> Option<Object<'py>> {
    let lineage = values.classes.of(error)?;
    let writer = lineage.iter().find(|class| class.own("__str__").is_some())?;
    (!writer.is_native).then(|| writer.object.clone())
}

pub struct Messages<'a, 'py> {
    pub values: &'a mut Values<'py>,
    pub walker: &'a mut Walker,
    /// Each exception whose `__str__` Python ran, with what it returned.
    pub heard: &'a [(Object<'py>, Object<'py>)],
}

impl<'py> Messages<'_, 'py> {
    pub fn of(&mut self, error: &Object<'py>) -> String {
        self.read(error, DEEPEST_WRAPPING).unwrap_or_default()
    }

    fn read(&mut self, error: &Object<'py>, depth: usize) -> Option<String> {
        let lineage = self.values.classes.of(error)?;
        let writer = lineage.iter().find(|class| class.own("__str__").is_some())?;
        if !(writer.is_native && writer.module == "builtins") {
            return Some(self.overheard(error).unwrap_or_else(|| {
                let arguments = self.with_arguments(error, depth).unwrap_or_default();
                format!("<{}.__str__ was not run> {arguments}", writer.name).trim_end().to_owned()
            }));
        }
        // These two write only their arguments; the others write fields, which must be plain data.
        if matches!(writer.name.as_str(), "BaseException" | "AttributeError" | "NameError") {
            return self.with_arguments(error, depth);
        }
        let arguments = self.values.built_in(error, "BaseException", "args")?;
        let (arguments, count) = raw::sequence(&arguments, 8)?;
        if let ("KeyError", [key]) = (writer.name.as_str(), arguments.as_slice()) {
            return Some(self.shown(key));
        }
        let written =
            ["errno", "strerror", "filename", "filename2", "msg", "lineno", "encoding", "reason", "message"];
        let fields = lineage
            .iter()
            .filter(|class| class.is_native)
            .flat_map(|class| written.map(|it| class.get(it, error)));
        let writes_arguments = matches!(writer.name.as_str(), "KeyError" | "OSError" | "ImportError");
        if fields.flatten().all(|field| is_plain(&field))
            && (!writes_arguments || count <= 8 && arguments.iter().all(is_plain))
        {
            return writer.call_for_text("__str__", error, Limits::MESSAGE_READ);
        }
        match ["errno", "strerror", "filename"].map(|field| self.values.built_in(error, "OSError", field)) {
            [Some(number), Some(reason), Some(file)] => Some(format!(
                "[Errno {}] {}: {}",
                self.shown(&number),
                raw::text(&reason, 200)?,
                self.shown(&file)
            )),
            _ => self.with_arguments(error, depth),
        }
    }

    fn overheard(&mut self, error: &Object<'py>) -> Option<String> {
        let (_, result) = self.heard.iter().find(|(known, _)| known.is(error))?;
        Some(raw::text(result, Limits::MESSAGE_READ).unwrap_or_else(|| "<exception str() failed>".to_owned()))
    }

    fn with_arguments(&mut self, error: &Object<'py>, depth: usize) -> Option<String> {
        let arguments = self.values.built_in(error, "BaseException", "args")?;
        match raw::sequence(&arguments, 2)?.0.as_slice() {
            [] => None,
            [only] if depth > 0 && self.values.built_in(only, "BaseException", "args").is_some() => {
                self.read(only, depth - 1)
            }
            [only] => raw::text(only, Limits::MESSAGE_READ).or_else(|| {
                let value = self.walker.copy(self.values, only);
                Some(value.data.filter(|_| value.kind == Kind::Literal).unwrap_or_else(|| self.shown(only)))
            }),
            _ => Some(self.shown(&arguments)),
        }
    }

    fn shown(&mut self, object: &Object<'py>) -> String {
        Notation::of("python").show(&self.walker.copy(self.values, object), Limits::MESSAGE_READ)
    }
}

pub fn is_plain(object: &Object<'_>) -> bool {
    let is_text = object.is_exact_instance_of::<PyString>() || object.is_exact_instance_of::<PyBytes>();
    object.is_none()
        || literal::integer(object).is_some()
        || (is_text && object.len().is_ok_and(|length| length < 1 << 16))
}
