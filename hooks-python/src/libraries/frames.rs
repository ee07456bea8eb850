//! The frames and series of pandas and polars: shape, columns, types and first rows.

use gb_core::value::{Children, Kind, Reach, Value};
use pyo3::prelude::*;

use super::arrays::{Array, shape_of};
use super::{call, class_name, follow, shallow};
use crate::values::{Reading, Values};
use crate::{Object, literal, raw};

const COLUMNS_PER_ITEM: usize = 3;
const MOST_BLOCKS: usize = 5000;
const LABEL_CHARS: usize = 200;

fn column(dtype: &str, length: usize, items: Vec<Value>) -> Value {
    Value { items, ..Value::of(Kind::List, dtype).with_length(length) }
}

fn missing() -> Value {
    Value::leaf(Kind::Null, "NAType", "<NA>")
}

fn reading<'py>(fields: Vec<(&str, Value)>) -> Reading<'py> {
    let fields = fields.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
    (Value { fields, ..Value::of(Kind::Object, "") }, Children::None)
}

fn table(shape: [usize; 2], columns: Vec<(Value, Value)>) -> Vec<(&'static str, Value)> {
    let mut all = Value::of(Kind::Map, "dict").with_length(shape[1]);
    if columns.iter().all(|(label, _)| label.kind == Kind::String) {
        // An object keeps more fields than a map keeps entries.
        all.fields = columns.into_iter().map(|(label, it)| (label.text.unwrap_or_default(), it)).collect();
        (all.kind, all.type_name) = (Kind::Object, String::new());
    } else {
        all.entries = columns;
    }
    vec![("shape", shape_of(&shape)), ("columns", all)]
}

/// The first cells of one of pandas' arrays. One of two dimensions holds a column in each `row`.
fn cells<'py>(values: &mut Values<'py>, array: &Object<'py>, row: usize, reach: Reach) -> Option<Value> {
    if let Some(array) = Array::of(values, array) {
        let length = *array.shape.last()?;
        let first =
            (0..length.min(reach.items)).map(|at| array.element(values, row * length + at, reach.chars));
        return Some(column(&array.dtype, length, first.collect::<Option<_>>()?));
    }
    let class = class_name(values, array)?;
    let mut part = |way, reach| follow(values, array, way).and_then(|part| cells(values, &part, row, reach));
    match class.as_str() {
        "IntegerArray" | "FloatingArray" | "BooleanArray" => {
            let (mut data, mask) = (part("_data", reach)?, part("_mask", reach)?);
            let masked =
                data.items.iter_mut().zip(mask.items).filter(|(_, it)| it.text.as_deref() == Some("True"));
            masked.for_each(|(cell, _)| *cell = missing());
            let dtype =
                data.type_name.replace("uint", "UInt").replace("int", "Int").replace("float", "Float");
            Some(Value { type_name: dtype.replace("bool", "boolean"), ..data })
        }
        "Categorical" => {
            let codes = part("_ndarray", reach)?;
            let numbers =
                Vec::from_iter(codes.items.iter().map(|code| code.text.as_ref()?.parse::<usize>().ok()));
            let wanted =
                Reach { items: numbers.iter().flatten().max().map_or(0, |last| last + 1).min(1000), ..reach };
            let categories = follow(values, array, "_dtype._categories")?;
            let categories = index(values, &categories, wanted)?.items;
            let cell =
                |number: Option<usize>| number.map_or(Some(missing()), |at| categories.get(at).cloned());
            Some(column("category", codes.length?, numbers.into_iter().map_while(cell).collect()))
        }
        "DatetimeArray" => {
            let times = part("_ndarray", reach)?;
            // With a zone they are kept in UTC.
            let has_zone = follow(values, array, "_dtype._tz").is_some();
            Some(if has_zone {
                Value { type_name: times.type_name.replace(']', ", UTC]"), ..times }
            } else {
                times
            })
        }
        "TimedeltaArray" | "NumpyExtensionArray" => part("_ndarray", reach),
        "StringArray" => Some(Value { type_name: "str".to_owned(), ..part("_ndarray", reach)? }),
        "ArrowStringArray" => {
            let chunks = follow(values, array, "_pa_array")?;
            values.classes.of(&chunks).filter(|it| it[0].is("pyarrow.lib", "ChunkedArray"))?;
            let first =
                chunks.call_method1("slice", (0, reach.items)).ok()?.call_method0("to_pylist").ok()?;
            let items = raw::sequence(&first, reach.items)?.0;
            Some(column(
                "str",
                chunks.len().ok()?,
                items.iter().map(|it| shallow(values, it, reach.chars)).collect(),
            ))
        }
        _ => None,
    }
}

fn index<'py>(values: &mut Values<'py>, index: &Object<'py>, reach: Reach) -> Option<Value> {
    if let Some(range) = values.field(index, "_range") {
        values.classes.of(&range).filter(|it| it[0].is("builtins", "range"))?;
        let first = range.try_iter().ok()?.take(reach.items).flatten();
        return Some(column(
            "int64",
            range.len().ok()?,
            first.map(|it| shallow(values, &it, reach.chars)).collect(),
        ));
    }
    let Some(levels) = values.field(index, "_levels") else {
        let data = values.field(index, "_data")?;
        return cells(values, &data, 0, reach);
    };
    let codes = raw::sequence(&values.field(index, "_codes")?, 8)?.0;
    let mut labels = column("tuple", 0, Vec::new());
    for (level, codes) in raw::sequence(&levels, 8)?.0.iter().zip(codes) {
        let codes = cells(values, &codes, 0, reach)?;
        let numbers =
            Vec::from_iter(codes.items.iter().map(|code| code.text.as_ref()?.parse::<usize>().ok()));
        let items = numbers.iter().flatten().max().map_or(0, |last| last + 1).min(1000);
        let level = self::index(values, level, Reach { items, ..reach })?.items;
        labels.length = codes.length;
        labels.items.resize(numbers.len(), Value::of(Kind::Tuple, "tuple"));
        for (label, number) in labels.items.iter_mut().zip(numbers) {
            label.items.push(number.map_or(Some(missing()), |at| level.get(at).cloned())?);
        }
    }
    Some(labels)
}

fn axis<'py>(values: &mut Values<'py>, object: &Object<'py>, number: usize) -> Option<Object<'py>> {
    raw::sequence(&follow(values, object, "_mgr.axes")?, 2)?.0.into_iter().nth(number)
}

/// `None` for the numbers from 0 on, which say nothing.
fn telling(index: Value) -> Option<(&'static str, Value)> {
    let counts = index
        .items
        .iter()
        .enumerate()
        .all(|(at, it)| it.kind == Kind::Int && it.text == Some(at.to_string()));
    (!counts).then_some(("index", index))
}

pub fn pandas_frame<'py>(
    values: &mut Values<'py>,
    object: &Object<'py>,
    reach: Reach,
) -> Option<Reading<'py>> {
    let (labels, rows) = (axis(values, object, 0)?, axis(values, object, 1)?);
    let labels = index(values, &labels, Reach { items: reach.items * COLUMNS_PER_ITEM, ..reach })?;
    let rows = index(values, &rows, reach)?;
    let mut columns = vec![None; labels.items.len()];
    for block in raw::sequence(&follow(values, object, "_mgr.blocks")?, MOST_BLOCKS)?.0 {
        let (array, places) =
            (follow(values, &block, "values")?, follow(values, &block, "_mgr_locs.as_array")?);
        let places = Array::of(values, &places)?;
        for row in 0..places.shape.first().copied()?.min(MOST_BLOCKS) {
            let place: usize = literal::integer(&places.item(values, row)?)?.parse().ok()?;
            if let Some(column) = columns.get_mut(place) {
                let unread = |class| Value { cut: true, ..Value::of(Kind::List, class) };
                *column =
                    cells(values, &array, row, reach).or_else(|| class_name(values, &array).map(unread));
            }
        }
    }
    let columns = labels.items.into_iter().zip(columns).map(|(label, column)| Some((label, column?)));
    let mut fields = table([rows.length?, labels.length?], columns.collect::<Option<_>>()?);
    fields.extend(telling(rows));
    Some(reading(fields))
}

pub fn pandas_series<'py>(
    values: &mut Values<'py>,
    object: &Object<'py>,
    reach: Reach,
) -> Option<Reading<'py>> {
    let block = raw::sequence(&follow(values, object, "_mgr.blocks")?, 1)?.0.pop()?;
    let (array, rows) = (follow(values, &block, "values")?, axis(values, object, 0)?);
    let name = values.field(object, "_name")?;
    let (data, rows) = (cells(values, &array, 0, reach)?, index(values, &rows, reach)?);
    let mut fields = vec![("name", shallow(values, &name, reach.chars))];
    // As entries, each value stands beside the label that may make a secret of it.
    if rows.items.first().is_some_and(|label| label.kind == Kind::String) {
        let entries = rows.items.into_iter().zip(data.items).collect();
        fields.push(("values", Value { kind: Kind::Map, items: Vec::new(), entries, ..data }));
    } else {
        fields.extend([("values", data)].into_iter().chain(telling(rows)));
    }
    Some(reading(fields))
}

pub fn pandas_index<'py>(
    values: &mut Values<'py>,
    object: &Object<'py>,
    reach: Reach,
) -> Option<Reading<'py>> {
    Some(reading(vec![("values", index(values, object, reach)?)]))
}

/// A series' name and its first cells.
fn polars_column<'py>(
    values: &mut Values<'py>,
    series: &Object<'py>,
    reach: Reach,
) -> Option<(Value, Value)> {
    let (name, dtype) = (call(values, series, "name", None)?, call(values, series, "dtype", None)?);
    let length: usize = call(values, series, "len", None)?.extract().ok()?;
    let dtype = class_name(values, &dtype)?;
    let first = (0..length.min(reach.items)).map(|at| {
        call(values, series, "get_index", Some(at)).map(|cell| shallow(values, &cell, reach.chars))
    });
    let column = column(&dtype, length, first.collect::<Option<_>>()?);
    Some((shallow(values, &name, reach.chars), column))
}

pub fn polars_frame<'py>(
    values: &mut Values<'py>,
    object: &Object<'py>,
    reach: Reach,
) -> Option<Reading<'py>> {
    let frame = values.field(object, "_df")?;
    let (rows, width): (usize, usize) = call(values, &frame, "shape", None)?.extract().ok()?;
    let series =
        raw::sequence(&call(values, &frame, "get_columns", None)?, reach.items * COLUMNS_PER_ITEM)?.0;
    let columns = series.iter().map(|it| polars_column(values, it, reach)).collect::<Option<_>>()?;
    Some(reading(table([rows, width], columns)))
}

pub fn polars_series<'py>(
    values: &mut Values<'py>,
    object: &Object<'py>,
    reach: Reach,
) -> Option<Reading<'py>> {
    let series = values.field(object, "_s")?;
    let (name, cells) = polars_column(values, &series, reach)?;
    Some(reading(vec![("name", name), ("values", cells)]))
}

/// All the columns of a frame, or the labels of a pandas series.
pub fn labels<'py>(values: &mut Values<'py>, object: &Object<'py>, most: usize) -> Option<Vec<Value>> {
    let lineage = values.classes.of(object)?;
    let class = lineage.iter().find(|class| ["DataFrame", "Series"].contains(&class.name.as_str()))?;
    if class.module.starts_with("polars") {
        let frame = values.field(object, "_df")?;
        let (names, _) =
            raw::sequence(&call(values, &frame, "columns", None)?, most).filter(|it| it.1 <= most)?;
        return Some(names.iter().map(|name| shallow(values, name, LABEL_CHARS)).collect());
    }
    let labels = axis(values, object, 0).filter(|_| class.module.starts_with("pandas"))?;
    // Some indexes answer to more than their labels: a part of a date, or the first level.
    ["Index", "RangeIndex"].contains(&class_name(values, &labels)?.as_str()).then_some(())?;
    let labels = index(values, &labels, Reach { items: most, keys: 0, chars: LABEL_CHARS })?;
    (labels.length == Some(labels.items.len())).then_some(labels.items)
}
