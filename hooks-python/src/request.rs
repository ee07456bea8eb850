//! The request that was being served, from the WSGI `environ` or ASGI `scope` that some frame holds.
//!
//! Only this thread's stack and the exception's own are searched, so it is never another request's.

use gb_core::context::Request;
use gb_core::settings::Limits;
use gb_core::value::Walker;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::values::Values;
use crate::{Object, parallel, raw, stack};

const HOLDERS: [&str; 5] = ["environ", "scope", "request", "env", "req"];
const FRAMES_SEARCHED: usize = 200;
const MOST_PARAMETERS: usize = 20;

/// The keys and fields that lead from a holder to each part. The first way that exists is taken.
type Ways = &'static [&'static [&'static str]];
const ENVIRONS: Ways = &[&[], &["META"], &["environ"], &["scope"], &["env"]];
const ROUTES: Ways = &[
    &["route", "path"],
    &["werkzeug.request", "url_rule", "rule"],
    &["resolver_match", "route"],
    &["bottle.route", "rule"],
    &["matched_route", "pattern"],
    &["path_template"],
    &["uri_template"],
];
const ROUTE_PARAMETERS: Ways = &[
    &["path_params"],
    &["werkzeug.request", "view_args"],
    &["resolver_match", "kwargs"],
    &["route.url_args"],
    &["matchdict"],
];

pub fn being_served<'py>(
    values: &mut Values<'py>,
    walker: &mut Walker,
    error: &Object<'py>,
) -> Option<Request> {
    let mut found = None;
    for holder in frames_around(error).iter().flat_map(|frame| stack::named_locals(frame, &HOLDERS)) {
        let Some(request) = ENVIRONS.iter().find_map(|way| read(&follow(values, &holder, way)?)) else {
            continue;
        };
        let request = found.get_or_insert(request);
        let mut part = |ways: Ways| ways.iter().find_map(|way| follow(values, &holder, way));
        let (route, parameters) = (part(ROUTES), part(ROUTE_PARAMETERS));
        request.route = route.and_then(|route| raw::text(&route, Limits::MESSAGE_READ));
        if request.route.is_some() {
            let named =
                parameters.and_then(|it| Some(raw::named(it.cast::<PyDict>().ok()?, MOST_PARAMETERS)));
            request
                .parameters
                .extend(named.into_iter().flatten().map(|(name, it)| (name, walker.copy(values, &it))));
            break;
        }
    }
    found.or_else(|| of_another_kind(values, error))
}

/// aiohttp and Tornado speak neither protocol. Each way leads to an object with a method and a target.
fn of_another_kind<'py>(values: &mut Values<'py>, error: &Object<'py>) -> Option<Request> {
    const WAYS: [(&str, &str, &str, &str); 2] =
        [("aiohttp.", "request", "_message", "path"), ("tornado.", "self", "request", "uri")];
    frames_around(error).iter().find_map(|frame| {
        let module = raw::text(&frame.getattr("f_globals").ok()?.get_item("__name__").ok()?, 200)?;
        let (_, variable, field, target) = WAYS.iter().find(|way| module.starts_with(way.0))?;
        let message = follow(values, stack::named_locals(frame, &[variable]).first()?, &[field])?;
        // Either is the library's own, and aiohttp's keeps them in compiled slots.
        let text = |name: &str| raw::text(&message.getattr(name).ok()?, Limits::MESSAGE_READ);
        Some(Request::new(&text("method")?, &text(target)?))
    })
}

/// From the frame that caught the exception: first its callers, then the frames below it. A shared future's
/// error also bears the frames of those who awaited it earlier, and they come last.
fn frames_around<'py>(error: &Object<'py>) -> Vec<Object<'py>> {
    let next = |name| move |object: &Object<'py>| object.getattr(name).ok().filter(|it| !it.is_none());
    let entries = std::iter::successors(raw::traceback(error), next("tb_next"));
    let below =
        Vec::from_iter(entries.take(FRAMES_SEARCHED).filter_map(|entry| entry.getattr("tb_frame").ok()));
    let above = below.first().into_iter().flat_map(parallel::callers);
    above.take(FRAMES_SEARCHED).collect::<Vec<_>>().into_iter().chain(below).collect()
}

fn follow<'py>(values: &mut Values<'py>, holder: &Object<'py>, way: &[&str]) -> Option<Object<'py>> {
    way.iter().try_fold(holder.clone(), |object, step| {
        let next = match object.cast::<PyDict>() {
            Ok(dict) => dict.get_item(step).ok()?,
            Err(_) => values.field(&object, step),
        };
        next.filter(|next| !next.is_none())
    })
}

fn read(environ: &Object<'_>) -> Option<Request> {
    let environ = environ.cast::<PyDict>().ok()?;
    let text = |key| {
        let value = environ.get_item(key).ok()??;
        raw::text(&value, Limits::MESSAGE_READ).or_else(|| Some(raw::bytes(&value, Limits::MESSAGE_READ)?.0))
    };
    let (method, path, query) = match text("REQUEST_METHOD") {
        Some(method) => (
            method,
            from_latin1(text("SCRIPT_NAME").unwrap_or_default() + &text("PATH_INFO")?),
            text("QUERY_STRING"),
        ),
        None => (
            text("method").filter(|_| text("type").as_deref() == Some("http"))?,
            text("path")?,
            text("query_string"),
        ),
    };
    let mut request =
        Request { method: gb_core::text::prefix(&method, 20).to_owned(), path, ..Request::default() };
    request.add_query(&query.unwrap_or_default());
    Some(request)
}

/// WSGI gives each byte of a path as one character.
fn from_latin1(text: String) -> String {
    let bytes: Option<Vec<u8>> = text.chars().map(|character| character.try_into().ok()).collect();
    bytes.and_then(|bytes| String::from_utf8(bytes).ok()).unwrap_or(text)
}
