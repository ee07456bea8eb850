//! The objects of well-known libraries, as people know them. One that is not laid out as expected reads as plain fields.

mod arrays;
mod frames;
mod http;
mod orm;

use gb_core::value::{Children, Kind, Reach, Reader, Value};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::class::Class;
use crate::values::{Reading, Values};
use crate::{Object, raw};

type Read = for<'py> fn(&mut Values<'py>, &Object<'py>, Reach) -> Option<Reading<'py>>;

enum How {
    By(Read),
    /// By a reader that gives the object's own fields.
    Own(Read),
    /// Each field that is shown, with the ways to it. The first must be there.
    Fields(&'static [&'static str]),
    /// As the object that it wraps.
    Through(&'static str),
}

/// A package, a class of it, and how its instances are read.
#[rustfmt::skip]
const KNOWN: &[(&str, &str, How)] = &[
    ("numpy", "ndarray", How::By(arrays::ndarray)),
    ("torch", "Tensor", How::By(arrays::tensor)),
    ("pandas", "DataFrame", How::By(frames::pandas_frame)),
    ("pandas", "Series", How::By(frames::pandas_series)),
    ("pandas", "Index", How::By(frames::pandas_index)),
    ("pandas", "DataFrameGroupBy", How::Fields(&["keys", "obj"])),
    ("polars", "DataFrame", How::By(frames::polars_frame)),
    ("polars", "Series", How::By(frames::polars_series)),
    ("django", "Model", How::Own(orm::django_row)),
    ("django", "QuerySet", How::By(orm::django_query)),
    ("django", "BaseManager", How::Fields(&["model", "instance"])),
    ("django", "LazyObject", How::Own(orm::django_lazy)),
    ("sqlalchemy", "Row", How::By(orm::alchemy_result_row)),
    ("sqlalchemy", "Query", How::By(orm::alchemy_query)),
    ("sqlalchemy", "Select", How::By(orm::alchemy_query)),
    ("pydantic", "BaseModel", How::Own(orm::pydantic_model)),
    ("pydantic", "_BaseUrl", How::Through("_url")),
    ("pydantic_core", "Url", How::By(http::pydantic_url)),
    ("requests", "Response", How::Fields(&["status_code", "url", "body=_content", "headers", "request", "history"])),
    ("requests", "PreparedRequest", How::Fields(&["method", "url", "body", "headers"])),
    ("requests", "CaseInsensitiveDict", How::By(http::requests_headers)),
    ("httpx", "Response", How::Fields(&["status_code", "url=_request.url", "body=_content", "headers", "request=_request"])),
    ("httpx", "Request", How::Fields(&["method", "url", "body=_content", "headers"])),
    ("httpx", "Headers", How::By(http::listed_headers)),
    ("httpx", "URL", How::By(http::httpx_url)),
    ("urllib3", "HTTPResponse", How::Fields(&["status", "url=_request_url", "body=_body", "headers"])),
    ("aiohttp", "ClientResponse", How::Fields(&["status", "method", "url=_url", "body=_body", "headers=_headers"])),
    ("aiohttp", "BaseRequest", How::Fields(&["method=_method", "path=_message.path", "body=_read_bytes", "headers=_headers"])),
    ("starlette", "HTTPConnection", How::By(http::starlette_request)),
    ("starlette", "Response", How::Fields(&["status_code", "body", "headers=raw_headers"])),
    ("starlette", "Headers", How::By(http::listed_headers)),
    ("django", "HttpRequest", How::By(http::django_request)),
    ("django", "HttpResponse", How::Fields(&["status_code", "body=_container", "headers=headers._store"])),
    ("werkzeug", "Request", How::By(http::werkzeug_request)),
    ("werkzeug", "Response", How::Fields(&["status_code=_status_code", "body=response", "headers"])),
    ("werkzeug", "Headers", How::By(http::listed_headers)),
];

/// The object as an instance of `base`, if that is a library's class that we know.
pub fn read<'py>(
    values: &mut Values<'py>,
    base: &Class<'py>,
    object: &Object<'py>,
    reach: Reach,
) -> Option<Reading<'py>> {
    let summary =
        |(value, children): Reading<'py>| (Value { is_summary: value.text.is_none(), ..value }, children);
    let package = base.module.split('.').next()?;
    match KNOWN.iter().find(|(own, class, _)| *class == base.name && *own == package)?.2 {
        How::By(read) => read(values, object, reach).map(summary),
        How::Own(read) => read(values, object, reach),
        How::Fields(wanted) => Some(summary(object_of(picked(values, object, wanted)?))),
        How::Through(way) => follow(values, object, way).map(|inner| values.read(&inner, reach)),
    }
}

pub use frames::labels;

/// Each of `wanted` is a field, such as `status`, or a name and the way to it: `url=_request.url`.
fn picked<'py>(
    values: &mut Values<'py>,
    object: &Object<'py>,
    wanted: &[&str],
) -> Option<Vec<(String, Object<'py>)>> {
    let mut found = wanted.iter().map(|word| {
        let (name, way) = word.split_once('=').unwrap_or((word, word));
        Some((name.to_owned(), follow(values, object, way)?))
    });
    Some([found.next()??].into_iter().chain(found.flatten()).collect())
}

fn object_of(fields: Vec<(String, Object<'_>)>) -> Reading<'_> {
    (Value::of(Kind::Object, ""), Children::Fields(fields))
}

/// Through fields, the keys of dictionaries, and attributes that are written in C.
fn follow<'py>(values: &mut Values<'py>, object: &Object<'py>, way: &str) -> Option<Object<'py>> {
    way.split('.').try_fold(object.clone(), |holder, name| match holder.cast::<PyDict>() {
        Ok(dict) => dict.get_item(name).ok()?,
        Err(_) => values.field(&holder, name).or_else(|| {
            native(values, &holder, name, "getset_descriptor")?.call_method1("__get__", (&holder,)).ok()
        }),
    })
}

fn text_at<'py>(values: &mut Values<'py>, object: &Object<'py>, way: &str) -> Option<String> {
    raw::text(&follow(values, object, way)?, 2000)
}

/// A descriptor of this built-in kind, whatever a subclass has put over it.
fn native<'py>(
    values: &mut Values<'py>,
    object: &Object<'py>,
    name: &str,
    kind: &str,
) -> Option<Object<'py>> {
    let lineage = values.classes.of(object)?;
    let is_native =
        |it: &Object<'py>| values.classes.of(it).is_some_and(|class| class[0].is("builtins", kind));
    lineage.iter().filter_map(|class| class.own(name)).find(is_native)
}

/// Calls a method that is written in C or Rust.
fn call<'py>(
    values: &mut Values<'py>,
    object: &Object<'py>,
    name: &str,
    argument: Option<usize>,
) -> Option<Object<'py>> {
    let method = native(values, object, name, "method_descriptor")?;
    let outcome = argument.map_or_else(|| method.call1((object,)), |it| method.call1((object, it)));
    crate::interruption::set_aside(object.py(), outcome)
}

fn class_name<'py>(values: &mut Values<'py>, object: &Object<'py>) -> Option<String> {
    Some(values.classes.of(object)?[0].name.clone())
}

/// Without its children.
fn shallow<'py>(values: &mut Values<'py>, object: &Object<'py>, chars: usize) -> Value {
    let (value, _) = values.read(object, Reach { items: 0, keys: 0, chars });
    Value { cut: value.cut || (value.text.is_none() && value.length != Some(0)), ..value }
}

/// A dictionary of ours, for the walker to read. Only texts are its keys, so nothing of the program's is hashed.
fn dictionary<'py>(
    py: Python<'py>,
    entries: impl IntoIterator<Item = (String, Object<'py>)>,
) -> Option<Object<'py>> {
    let dict = PyDict::new(py);
    entries.into_iter().try_for_each(|(key, item)| dict.set_item(key, item)).ok()?;
    Some(dict.into_any())
}
