//! Reads built-in storage through the C API, below any method that a subclass may override.

#![allow(unsafe_code)]

use std::ffi::CStr;

use pyo3::ffi;
#[cfg(not(feature = "abi3"))]
use pyo3::ffi::PyObject_GenericGetDict;
use pyo3::prelude::*;
use pyo3::sync::critical_section::with_critical_section;
use pyo3::types::{PyByteArray, PyBytes, PyDict, PyList, PyString, PyTuple};

use crate::Object;

#[cfg(feature = "abi3")]
#[cfg_attr(windows, link(name = "python3", kind = "raw-dylib"))]
unsafe extern "C" {
    // Exported since 3.3, though the stable ABI lists it only from 3.10.
    fn PyObject_GenericGetDict(
        object: *mut ffi::PyObject,
        context: *mut std::ffi::c_void,
    ) -> *mut ffi::PyObject;
}

pub fn sys<'py>(py: Python<'py>, name: &CStr) -> Option<Object<'py>> {
    // SAFETY: we are attached, and the call returns a borrowed reference or null, setting no error.
    unsafe { Bound::from_borrowed_ptr_or_opt(py, ffi::PySys_GetObject(name.as_ptr())) }
}

/// The instance's `__dict__`, whatever its class has put under that name.
pub fn instance_dict<'py>(object: &Object<'py>) -> Option<Bound<'py, PyDict>> {
    // SAFETY: the object is alive, and the call returns a new reference or sets an error.
    let dict = unsafe {
        Bound::from_owned_ptr_or_err(
            object.py(),
            PyObject_GenericGetDict(object.as_ptr(), std::ptr::null_mut()),
        )
    };
    dict.ok()?.cast_into().ok()
}

/// `None` also for what is no exception.
pub fn traceback<'py>(error: &Object<'py>) -> Option<Object<'py>> {
    // SAFETY: it is a live exception, and the call returns a new reference or null, setting no error.
    is_exception(error).then(|| unsafe {
        Bound::from_owned_ptr_or_opt(error.py(), ffi::PyException_GetTraceback(error.as_ptr()))
    })?
}

/// Its cause, else its context.
pub fn predecessor<'py>(error: &Object<'py>) -> Option<Object<'py>> {
    // SAFETY: as in `traceback`.
    let ask = |get: unsafe extern "C" fn(*mut ffi::PyObject) -> *mut ffi::PyObject| unsafe {
        Bound::from_owned_ptr_or_opt(error.py(), get(error.as_ptr()))
    };
    is_exception(error)
        .then(|| ask(ffi::PyException_GetCause).or_else(|| ask(ffi::PyException_GetContext)))?
}

pub fn is_exception(object: &Object<'_>) -> bool {
    // SAFETY: the object is alive, and only its type's flags are read.
    unsafe { ffi::PyExceptionInstance_Check(object.as_ptr()) != 0 }
}

/// How many references there are to an object, ours included.
pub fn references(object: &Object<'_>) -> isize {
    // SAFETY: the object is alive.
    unsafe { ffi::Py_REFCNT(object.as_ptr()) }
}

/// Python hands a frame to the collector only once its call is over.
pub fn has_returned(frame: &Object<'_>) -> bool {
    // SAFETY: the object is alive.
    unsafe { ffi::PyObject_GC_IsTracked(frame.as_ptr()) != 0 }
}

pub fn current_frame(py: Python<'_>) -> Option<Object<'_>> {
    // SAFETY: we are attached, and the call returns a borrowed reference or null, setting no error.
    unsafe { Bound::from_borrowed_ptr_or_opt(py, ffi::PyEval_GetFrame().cast()) }
}

pub fn text(object: &Object<'_>, limit: usize) -> Option<String> {
    text_and_length(object, limit).map(|(text, _)| text)
}

/// The beginning of a `str`, and its whole length. A lone surrogate becomes its escape.
pub fn text_and_length(object: &Object<'_>, limit: usize) -> Option<(String, usize)> {
    let string = object.cast::<PyString>().ok()?.as_ptr();
    // SAFETY: it is a live `str`.
    let length = usize::try_from(unsafe { ffi::PyUnicode_GetLength(string) }).ok()?;
    let mut text = String::with_capacity(length.min(limit));
    for index in 0..length.min(limit) {
        // SAFETY: it is a live `str`, and the index is within it.
        let code = unsafe { ffi::PyUnicode_ReadChar(string, index as isize) };
        match char::from_u32(code) {
            Some(character) => text.push(character),
            None => text.push_str(&format!("\\u{code:04x}")),
        }
    }
    Some((text, length))
}

/// The beginning of `bytes` or of a `bytearray`, a character for each byte, and its whole length.
pub fn bytes(object: &Object<'_>, limit: usize) -> Option<(String, usize)> {
    let read = |bytes: &[u8]| (bytes.iter().take(limit).copied().map(char::from).collect(), bytes.len());
    if let Ok(bytes) = object.cast::<PyBytes>() {
        return Some(read(bytes.as_bytes()));
    }
    let array = object.cast::<PyByteArray>().ok()?;
    // SAFETY: the array is locked and no Python code runs while the slice is in use, so it cannot be resized.
    Some(with_critical_section(array, || read(unsafe { array.as_bytes() })))
}

/// The first items of a list or tuple, and how many it has.
pub fn sequence<'py>(object: &Object<'py>, limit: usize) -> Option<(Vec<Object<'py>>, usize)> {
    if let Ok(list) = object.cast::<PyList>() {
        return Some((
            (0..list.len().min(limit)).filter_map(|at| list.get_item(at).ok()).collect(),
            list.len(),
        ));
    }
    let tuple = object.cast::<PyTuple>().ok()?;
    Some(((0..tuple.len().min(limit)).filter_map(|at| tuple.get_item(at).ok()).collect(), tuple.len()))
}

/// The first entries of a dictionary. It is locked meanwhile, since another thread may be changing it.
pub fn entries<'py>(dict: &Bound<'py, PyDict>, limit: usize) -> Vec<(Object<'py>, Object<'py>)> {
    with_critical_section(dict, || dict.iter().take(limit).collect())
}

/// The entries of a dictionary whose keys are names.
pub fn named<'py>(dict: &Bound<'py, PyDict>, limit: usize) -> Vec<(String, Object<'py>)> {
    entries(dict, limit).into_iter().filter_map(|(name, value)| Some((text(&name, 200)?, value))).collect()
}

pub fn is_dunder(name: &str) -> bool {
    name.len() > 4 && name.starts_with("__") && name.ends_with("__")
}
