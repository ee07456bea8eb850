//! The rows and queries of Django and SQLAlchemy, and pydantic's models. No query is run.

use gb_core::value::{Children, Kind, Reach, Reader, Value};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};

use super::{class_name, dictionary, follow, object_of, picked, text_at};
use crate::values::{Reading, Values};
use crate::{Object, raw};

const MOST_CONDITIONS: usize = 20;
const DEEPEST_CONDITION: usize = 4;

type Named<'py> = Vec<(String, Object<'py>)>;

fn own_fields<'py>(object: &Object<'py>, reach: Reach) -> Option<Named<'py>> {
    let mut fields = raw::named(&raw::instance_dict(object)?, reach.keys.max(1) + 1);
    fields.retain(|(name, _)| !raw::is_dunder(name));
    Some(fields)
}

fn entries_at<'py>(values: &mut Values<'py>, object: &Object<'py>, way: &str, reach: Reach) -> Named<'py> {
    let dict = follow(values, object, way).and_then(|it| it.cast_into::<PyDict>().ok());
    dict.map(|dict| raw::named(&dict, reach.keys)).unwrap_or_default()
}

/// Its columns, then the related rows that are loaded.
pub fn django_row<'py>(values: &mut Values<'py>, object: &Object<'py>, reach: Reach) -> Option<Reading<'py>> {
    values.field(object, "_state")?;
    let mut fields = own_fields(object, reach)?;
    fields.retain(|(name, _)| {
        !["_state", "_prefetched_objects_cache", "_django_version"].contains(&name.as_str())
    });
    fields.extend(entries_at(values, object, "_state.fields_cache", reach));
    Some(object_of(fields))
}

pub fn django_lazy<'py>(
    values: &mut Values<'py>,
    object: &Object<'py>,
    reach: Reach,
) -> Option<Reading<'py>> {
    let wrapped = values.field(object, "_wrapped")?;
    Some(match class_name(values, &wrapped)?.as_str() {
        "object" => (Value::unavailable("", "not loaded yet"), Children::None),
        // The settings are no value of one frame's.
        "Settings" | "UserSettingsHolder" => return None,
        _ => values.read(&wrapped, reach),
    })
}

pub fn django_query<'py>(values: &mut Values<'py>, object: &Object<'py>, _: Reach) -> Option<Reading<'py>> {
    let (mut fields, rows) = (picked(values, object, &["model"])?, values.field(object, "_result_cache")?);
    let mut conditions = Vec::new();
    let tree = follow(values, object, "_query.where")?;
    let is_whole = django_conditions(values, &tree, DEEPEST_CONDITION, &mut conditions).is_some();
    fields.extend(filter(object.py(), conditions, is_whole));
    fields.push((
        "rows".to_owned(),
        if rows.is_none() { PyString::new(object.py(), "not fetched").into_any() } else { rows },
    ));
    Some(object_of(fields))
}

/// `None` unless they are plain comparisons that must all hold.
fn django_conditions<'py>(
    values: &mut Values<'py>,
    node: &Object<'py>,
    depth: usize,
    found: &mut Named<'py>,
) -> Option<()> {
    let Some(children) = values.field(node, "children") else {
        let comparison =
            values.classes.of(node)?.iter().find_map(|class| raw::text(&class.own("lookup_name")?, 40))?;
        let column = text_at(values, node, "lhs.target.name")?;
        let name = if comparison == "exact" { column } else { format!("{column}__{comparison}") };
        found.push((name, values.field(node, "rhs")?));
        return Some(());
    };
    let is_negated = values.field(node, "negated")?.extract::<bool>().ok()?;
    let (children, count) = raw::sequence(&children, MOST_CONDITIONS)?;
    let is_either = count > 1 && text_at(values, node, "connector").is_some_and(|it| it != "AND");
    (!is_negated && !is_either && count <= MOST_CONDITIONS).then_some(())?;
    children.iter().try_for_each(|child| django_conditions(values, child, depth.checked_sub(1)?, found))
}

/// A part of a condition would mislead, so one that is not understood whole only says that it is there.
fn filter<'py>(py: Python<'py>, conditions: Named<'py>, is_whole: bool) -> Option<(String, Object<'py>)> {
    let count = conditions.len();
    let shown = dictionary(py, conditions).filter(|dict| is_whole && dict.len().ok() == Some(count));
    (count > 0 || !is_whole)
        .then(|| ("filter".to_owned(), shown.unwrap_or_else(|| py.Ellipsis().into_bound(py))))
}

pub fn alchemy_query<'py>(values: &mut Values<'py>, object: &Object<'py>, _: Reach) -> Option<Reading<'py>> {
    let py = object.py();
    let selected = raw::sequence(&values.field(object, "_raw_columns")?, MOST_CONDITIONS)?.0;
    let names: Option<Vec<_>> = selected.iter().map(|it| text_at(values, it, "name")).collect();
    let mut fields = vec![("of".to_owned(), PyString::new(py, &names?.join(", ")).into_any())];
    let criteria = values.field(object, "_where_criteria").and_then(|it| raw::sequence(&it, MOST_CONDITIONS));
    let condition = |criterion: &Object<'py>| {
        let (column, operator) =
            (text_at(values, criterion, "left.name")?, text_at(values, criterion, "operator.__name__")?);
        let operator = operator.trim_end_matches("_op").to_owned();
        Some((
            if operator == "eq" { column } else { format!("{column}__{operator}") },
            follow(values, criterion, "right.value")?,
        ))
    };
    let conditions: Option<Named> = criteria.unwrap_or_default().0.iter().map(condition).collect();
    let is_whole = conditions.is_some();
    fields.extend(filter(py, conditions.unwrap_or_default(), is_whole));
    Some(object_of(fields))
}

pub fn alchemy_result_row<'py>(
    values: &mut Values<'py>,
    object: &Object<'py>,
    reach: Reach,
) -> Option<Reading<'py>> {
    let (cells, count) = raw::sequence(&follow(values, object, "_data")?, reach.keys)?;
    let names =
        raw::sequence(&follow(values, object, "_parent._keys")?, reach.keys).filter(|it| it.1 == count)?.0;
    let fields: Option<Named> =
        names.iter().zip(cells).map(|(name, cell)| Some((raw::text(name, 200)?, cell))).collect();
    Some((Value::of(Kind::Object, "").with_length(count), Children::Fields(fields?)))
}

pub fn pydantic_model<'py>(
    values: &mut Values<'py>,
    object: &Object<'py>,
    reach: Reach,
) -> Option<Reading<'py>> {
    let lineage = values.classes.of(object)?;
    let (mut fields, mut count) = values.fields(object, &lineage, reach.keys);
    let extra = lineage.iter().filter_map(|class| class.own("__pydantic_extra__")).next_back();
    let extra = extra.filter(|slot| class_name(values, slot).as_deref() == Some("member_descriptor"));
    if let Ok(extra) = extra?.call_method1("__get__", (object,)).ok()?.cast_into::<PyDict>() {
        count += extra.len();
        fields.extend(raw::named(&extra, reach.keys));
    }
    Some((Value::of(Kind::Object, "").with_length(count), Children::Fields(fields)))
}
