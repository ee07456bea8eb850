//! What the values beside a value say of it: a label, the item before it, or the head of its column.

use super::names::{Verdict, is_named, is_plural, words};
use super::vocabulary::{LABELLED, LABELS, Words};
use super::{Names, commands, rows, sql};
use crate::value::{Kind, Value};

const COLUMNS: Words = Words::of("cols columns fieldnames fields header headers keys names");
const ROWS: Words = Words::of("args bindings data parameters params record records row rows values");
/// The private members of a JSON Web Key.
const PRIVATE_NUMBERS: Words = Words::of("d dp dq k p q qi");

/// The verdict on an item, for its text from the byte `from` on.
#[derive(Clone, Copy)]
pub(super) struct Judged {
    pub verdict: Verdict,
    pub from: usize,
}

/// A value as a name. Libraries wrap their names in objects, and validators give a path to one.
pub(super) fn text_of(value: &Value) -> Option<&str> {
    fn within(value: &Value, depth: usize) -> Option<&str> {
        let inner = || {
            value
                .fields
                .iter()
                .filter(|_| depth > 0)
                .find_map(|(_, field)| within(field, depth - 1).filter(|it| !it.is_empty()))
        };
        value.as_text().or(value.data.as_deref()).or_else(inner)
    }
    let symbol = || value.text.as_deref().filter(|_| matches!(value.kind, Kind::Literal | Kind::Enum));
    within(value, 2).or_else(symbol).or_else(|| value.items.last()?.as_text())
}

/// A verdict for each of the fields of an object, the entries of a map or the variables of a frame.
pub(super) fn judge_members(members: &mut [(&str, &mut Value)], names: &Names) -> Vec<Verdict> {
    let mut label = Verdict::Plain;
    let mut columns = Vec::new();
    for (name, value) in members.iter() {
        if let Some(text) =
            text_of(value).filter(|_| value.kind != Kind::Definition && is_named(name, &LABELS))
        {
            label = label.max(names.judge_label(text));
        } else if value.kind == Kind::Bool
            && matches!(*name, "secret" | "sensitive" | "isSecret" | "is_secret" | "masked")
        {
            label = label.max(if value.text.as_deref().is_some_and(|it| it.eq_ignore_ascii_case("true")) {
                Verdict::Password
            } else {
                label
            });
        }
        let heads = match value.as_text() {
            Some(statement) if statement.contains(['?', '%', '$', ':']) && statement.len() > 20 => {
                sql::parameter_columns(statement)
            }
            None if !value.items.is_empty() && is_named(name, &COLUMNS) => heads_of(value),
            _ => continue,
        };
        let verdicts = Vec::from_iter(heads.iter().map(|head| names.judge_label(head)));
        if verdicts.iter().any(|verdict| verdict.is_secret()) {
            columns = verdicts;
        }
    }
    let is_web_key = members.iter().any(|(name, _)| *name == "kty");
    let judge = |(name, value): &mut (&str, &mut Value)| {
        if !columns.is_empty() && is_named(name, &ROWS) {
            mark_columns(value, &columns);
        }
        match names.judge_with(name, value.as_text().unwrap_or_default()) {
            // `max_tokens`
            _ if matches!(value.kind, Kind::Int | Kind::Float) && is_plural(name) => Verdict::Plain,
            _ if is_web_key && PRIVATE_NUMBERS.has(name) => Verdict::Password,
            Verdict::Plain if is_a_login(name, value) => Verdict::Credential,
            own if label > Verdict::Key && is_named(name, &LABELLED) => own.max(label),
            own => own,
        }
    };
    members.iter_mut().map(judge).collect()
}

/// A verdict for each item of a list or a tuple.
pub(super) fn judge_items(list: &mut Value, names: &Names) -> Vec<Judged> {
    let mut judged = vec![Judged { verdict: Verdict::Plain, from: 0 }; list.items.len()];
    if list.kind == Kind::Set || list.items.len() < 2 {
        return judged;
    }
    // A table whose first row is its head. Rows of two are more likely pairs of a name and a value.
    let head = Vec::from_iter(heads_of(&list.items[0]).iter().map(|head| names.judge_label(head)));
    if head.iter().skip(1).any(|verdict| verdict.is_secret()) && !head[0].is_secret() {
        list.items[1..].iter_mut().for_each(|row| mark_columns(row, &head));
    }
    // A statement and its parameters, as a driver takes them.
    let columns = list.items[0].as_text().map(sql::parameter_columns).unwrap_or_default();
    let columns = Vec::from_iter(columns.iter().map(|column| names.judge_label(column)));
    mark_columns(&mut list.items[1], &columns);
    let as_name = |item| {
        let is_wrapper = |it: &Value| {
            it.kind == Kind::Object
                && it.fields.len() <= 5
                && !(has_member(it, &LABELS) && has_member(it, &LABELLED))
        };
        (Value::child_count(item) == 0 || is_wrapper(item)).then(|| text_of(item))?
    };
    let texts = Vec::from_iter(list.items.iter().map(as_name));
    // A builder's array has room to spare.
    let spare = list.items.iter().rev().take_while(|item| item.kind == Kind::Null).count();
    let length = list.length.filter(|_| spare == 0).unwrap_or(texts.len() - spare);
    for (at, verdict) in rows::values_in(&texts, length, names) {
        judged[at].verdict = verdict;
    }
    for (at, item) in list.items.iter().enumerate() {
        let verdict = part_name(item).map_or(Verdict::Plain, |name| names.judge_label(name));
        let body = (at + 1..list.items.len()).take(2).find(|next| list.items[*next].as_text().is_some());
        body.into_iter().for_each(|body| judged[body].verdict = judged[body].verdict.max(verdict));
    }
    let words = Vec::from_iter(list.items.iter().map(|item| item.as_text().unwrap_or_default()));
    for argument in commands::secrets_in(&words, names) {
        judged[argument.word] = Judged { verdict: argument.verdict, from: argument.from };
    }
    judged
}

/// A URL's `userInfo`, which elsewhere names a person's profile.
fn is_a_login(name: &str, value: &Value) -> bool {
    value.as_text().is_some_and(|text| text.contains(':') && !text.contains([' ', '{']))
        && words(name).ends_with(&["user", "info"].map(String::from))
}

fn has_member(value: &Value, among: &Words) -> bool {
    let keys = value.entries.iter().filter_map(|(key, _)| key.as_text());
    value.fields.iter().map(|(name, _)| name.as_str()).chain(keys).any(|name| is_named(name, among))
}

/// The name in the head of a form's part, which is kept apart from its body until it is sent.
fn part_name(head: &Value) -> Option<&str> {
    if let Some(headers) = head.as_text().filter(|text| text.ends_with("\r\n\r\n")) {
        return headers.split_once("form-data; name=\"")?.1.split('"').next();
    }
    let (_, name) = head.entries.iter().find(|(key, _)| key.as_text() == Some("name"))?;
    name.as_text().filter(|_| !has_member(head, &LABELLED))
}

fn heads_of(row: &Value) -> Vec<&str> {
    row.items.iter().map(|head| text_of(head).unwrap_or_default()).collect()
}

/// Marks the cells of a row, or of each row of a list, that stand in a secret column.
fn mark_columns(rows: &mut Value, columns: &[Verdict]) {
    let is_row = rows.length.unwrap_or(rows.items.len()) == columns.len();
    for (at, cell) in rows.items.iter_mut().enumerate() {
        if !cell.items.is_empty() {
            mark_columns(cell, columns);
        } else if is_row && columns.get(at).is_some_and(|verdict| verdict.is_secret()) {
            cell.mark();
        }
    }
}
