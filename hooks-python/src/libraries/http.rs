//! Requests, their headers and their addresses.

use gb_core::value::{Children, Kind, Reach, Value};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::{dictionary, follow, object_of, picked};
use crate::values::{Reading, Values};
use crate::{Object, literal, raw};

const MOST_HEADERS: usize = 200;

fn text(object: &Object<'_>) -> Option<String> {
    raw::text(object, 4000).or_else(|| Some(raw::bytes(object, 4000)?.0))
}

/// From rows that begin with a name and end with its value.
fn pairs<'py>(rows: impl IntoIterator<Item = Object<'py>>) -> Option<Vec<(Object<'py>, Object<'py>)>> {
    let pair = |row| {
        raw::sequence(&row, 3).and_then(|(cells, _)| Some((cells.first()?.clone(), cells.last()?.clone())))
    };
    rows.into_iter().map(pair).collect()
}

fn map<'py>(entries: Vec<(Object<'py>, Object<'py>)>, length: usize) -> Reading<'py> {
    (Value::of(Kind::Map, "").with_length(length), Children::Entries(entries))
}

pub fn listed_headers<'py>(
    values: &mut Values<'py>,
    object: &Object<'py>,
    reach: Reach,
) -> Option<Reading<'py>> {
    let (rows, length) = raw::sequence(&values.field(object, "_list")?, reach.keys)?;
    Some(map(pairs(rows)?, length))
}

pub fn requests_headers<'py>(
    values: &mut Values<'py>,
    object: &Object<'py>,
    reach: Reach,
) -> Option<Reading<'py>> {
    let store = values.field(object, "_store")?.cast_into::<PyDict>().ok()?;
    Some(map(pairs(raw::entries(&store, reach.keys).into_iter().map(|(_, row)| row))?, store.len()))
}

fn address<'py>(url: String) -> Reading<'py> {
    (
        Value { data: Some(url.clone()), ..Value::leaf(Kind::Literal, "", format!("URL('{url}')")) },
        Children::None,
    )
}

pub fn pydantic_url<'py>(values: &mut Values<'py>, object: &Object<'py>, _: Reach) -> Option<Reading<'py>> {
    Some(address(text(&super::call(values, object, "unicode_string", None)?)?))
}

pub fn httpx_url<'py>(values: &mut Values<'py>, object: &Object<'py>, _: Reach) -> Option<Reading<'py>> {
    let parts = raw::sequence(&values.field(object, "_uri_reference")?, 7).filter(|it| it.1 == 7)?.0;
    let around = [("", "://"), ("", "@"), ("", ""), (":", ""), ("", ""), ("?", ""), ("#", "")];
    let written = parts.iter().zip(around).filter_map(|(part, (before, after))| {
        let part = text(part).or_else(|| literal::integer(part)).filter(|it| !it.is_empty())?;
        Some(format!("{before}{part}{after}"))
    });
    Some(address(written.collect()))
}

pub fn starlette_request<'py>(
    values: &mut Values<'py>,
    object: &Object<'py>,
    _: Reach,
) -> Option<Reading<'py>> {
    let wanted = &[
        "method=scope.method", "path=scope.path", "path_params=scope.path_params",
        "query=scope.query_string", "json=_json", "body=_body",
    ];
    let mut fields = picked(values, object, wanted)?;
    let rows = pairs(raw::sequence(&follow(values, object, "scope.headers")?, MOST_HEADERS)?.0)?;
    let headers = rows.into_iter().filter_map(|(name, value)| Some((text(&name)?, value)));
    fields.push(("headers".to_owned(), dictionary(object.py(), headers)?));
    fields.extend(follow(values, object, "scope.state").map(|state| ("state".to_owned(), state)));
    Some(object_of(fields))
}

/// `environ` is the field that holds WSGI's variables, the process's own among them.
fn wsgi_request<'py>(
    values: &mut Values<'py>,
    object: &Object<'py>,
    wanted: &[&str],
    environ: &str,
) -> Option<Reading<'py>> {
    let mut fields = picked(values, object, wanted)?;
    let variables = raw::named(&values.field(object, environ)?.cast_into::<PyDict>().ok()?, 2 * MOST_HEADERS);
    let header = |(name, value): (String, _)| {
        let name = name.strip_prefix("HTTP_").or(name.starts_with("CONTENT_").then_some(name.as_str()))?;
        Some((name.to_lowercase().replace('_', "-"), value))
    };
    fields.push(("headers".to_owned(), dictionary(object.py(), variables.into_iter().filter_map(header))?));
    Some(object_of(fields))
}

pub fn django_request<'py>(values: &mut Values<'py>, object: &Object<'py>, _: Reach) -> Option<Reading<'py>> {
    // `sensitive_post_parameters` marks the last two by these names.
    wsgi_request(
        values,
        object,
        &["method", "path", "query=META.QUERY_STRING", "user", "_post", "_body"],
        "META",
    )
}

pub fn werkzeug_request<'py>(
    values: &mut Values<'py>,
    object: &Object<'py>,
    _: Reach,
) -> Option<Reading<'py>> {
    wsgi_request(
        values,
        object,
        &["method", "path", "query=query_string", "view_args", "form", "body=_cached_data"],
        "environ",
    )
}
