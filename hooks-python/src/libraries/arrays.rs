//! The arrays of numpy and torch: shape, type and first elements.

use gb_core::value::{Children, Kind, Reach, Value};
use jiff::Timestamp;
use pyo3::prelude::*;
use pyo3::types::{PySlice, PyTuple};

use super::{call, follow, shallow, text_at};
use crate::values::{Reading, Values};
use crate::{Object, literal, raw};

/// Of all dimensions together, for each item that a list may show.
const ELEMENTS_PER_ITEM: usize = 10;

pub struct Array<'py> {
    object: Object<'py>,
    pub shape: Vec<usize>,
    pub dtype: String,
}

impl<'py> Array<'py> {
    pub fn of(values: &mut Values<'py>, object: &Object<'py>) -> Option<Self> {
        values.classes.of(object)?.iter().find(|class| class.is_native && class.is("numpy", "ndarray"))?;
        let shape = follow(values, object, "shape")?.extract().ok()?;
        Some(Self {
            object: object.clone(),
            shape,
            dtype: dtype_name(&text_at(values, object, "dtype.str")?),
        })
    }

    /// By its place in the flattened array.
    pub fn item(&self, values: &mut Values<'py>, at: usize) -> Option<Object<'py>> {
        call(values, &self.object, "item", Some(at))
    }

    pub fn element(&self, values: &mut Values<'py>, at: usize, chars: usize) -> Option<Value> {
        let item = self.item(values, at)?;
        if !self.dtype.starts_with("datetime64") {
            return Some(shallow(values, &item, chars));
        }
        // numpy gives a number for what is finer than `datetime`.
        let text = match literal::integer(&item).filter(|_| self.dtype.ends_with("[ns]")) {
            Some(count) => Timestamp::from_nanosecond(count.parse().ok()?).ok()?.to_string().replace('Z', ""),
            None if item.is_none() => "NaT".to_owned(),
            None => shallow(values, &item, chars).data?,
        };
        Some(Value { data: Some(text.clone()), ..Value::leaf(Kind::Literal, "datetime64", text) })
    }
}

/// From numpy's code for it, such as `<f8`.
fn dtype_name(code: &str) -> String {
    let (letter, size) = code.get(1..).and_then(|rest| rest.split_at_checked(1)).unwrap_or_default();
    let sized = |name| size.parse::<usize>().map_or(code.to_owned(), |bytes| format!("{name}{}", bytes * 8));
    match letter {
        "b" => "bool".to_owned(),
        "O" => "object".to_owned(),
        "i" => sized("int"),
        "u" => sized("uint"),
        "f" => sized("float"),
        "c" => sized("complex"),
        "M" => format!("datetime64{}", size.trim_start_matches('8')),
        "m" => format!("timedelta64{}", size.trim_start_matches('8')),
        _ => code.to_owned(),
    }
}

pub fn shape_of(shape: &[usize]) -> Value {
    let items = shape.iter().map(|length| Value::leaf(Kind::Int, "int", length.to_string())).collect();
    Value { items, ..Value::of(Kind::Tuple, "tuple") }
}

/// How much of each dimension is shown. The last keeps most.
fn corner(shape: &[usize], items: usize) -> Vec<usize> {
    let mut room = items * ELEMENTS_PER_ITEM;
    let mut shown = Vec::from_iter(shape.iter().rev().map(|length| {
        let taken = (*length).min(items).min(room);
        room /= taken.max(1);
        taken
    }));
    shown.reverse();
    shown
}

fn nested(
    shape: &[usize],
    shown: &[usize],
    start: usize,
    element: &mut dyn FnMut(usize) -> Option<Value>,
) -> Option<Value> {
    let Some((length, inner)) = shape.split_first() else { return element(start) };
    let stride = inner.iter().product::<usize>();
    let items: Option<_> =
        (0..shown[0]).map(|at| nested(inner, &shown[1..], start + at * stride, element)).collect();
    Some(Value { items: items?, ..Value::of(Kind::List, "list").with_length(*length) })
}

fn described<'py>(shape: &[usize], dtype: &str, more: Vec<(&str, Value)>) -> Reading<'py> {
    let fields = [("shape", shape_of(shape)), ("dtype", Value::leaf(Kind::String, "str", dtype))];
    let fields = fields.into_iter().chain(more).map(|(name, value)| (name.to_owned(), value)).collect();
    (Value { fields, ..Value::of(Kind::Object, "") }, Children::None)
}

pub fn ndarray<'py>(values: &mut Values<'py>, object: &Object<'py>, reach: Reach) -> Option<Reading<'py>> {
    let array = Array::of(values, object)?;
    // What lies under a mask is no element.
    let is_shown = reach.items > 0 && values.field(object, "_mask").is_none();
    let shown = corner(&array.shape, reach.items);
    let data =
        is_shown.then(|| nested(&array.shape, &shown, 0, &mut |at| array.element(values, at, reach.chars)));
    Some(described(&array.shape, &array.dtype, Vec::from_iter(data.flatten().map(|data| ("data", data)))))
}

pub fn tensor<'py>(values: &mut Values<'py>, object: &Object<'py>, reach: Reach) -> Option<Reading<'py>> {
    // A subclass, or a mode that is in force, hears of every call.
    let class = values.classes.of(object)?[0].clone();
    (class.is("torch", "Tensor") || class.is("torch.nn.parameter", "Parameter")).then_some(())?;
    let native = raw::sys(object.py(), c"modules")?.get_item("torch._C").ok()?;
    for modes in ["_len_torch_function_stack", "_len_torch_dispatch_stack"] {
        (native.call_method0(modes).ok()?.extract::<usize>().ok()? == 0).then_some(())?;
    }
    let mut word = |name| Some(follow(values, object, name)?.str().ok()?.to_string().replace("torch.", ""));
    let (dtype, device, layout) = (word("dtype")?, word("device")?, word("layout")?);
    let shape: Vec<usize> = follow(values, object, "shape")?.extract().ok()?;
    let mut more = Vec::new();
    if device != "cpu" {
        // Reading it would wait for the device.
        more.push(("device", Value::leaf(Kind::String, "str", device)));
    } else if reach.items > 0 && layout == "strided" {
        more.extend(first_of_tensor(values, object, &shape, reach).map(|data| ("data", data)));
    }
    if follow(values, object, "requires_grad")?.is_truthy().ok()? {
        more.push(("requires_grad", Value::leaf(Kind::Bool, "bool", "True")));
    }
    Some(described(&shape, &dtype, more))
}

fn first_of_tensor<'py>(
    values: &mut Values<'py>,
    object: &Object<'py>,
    shape: &[usize],
    reach: Reach,
) -> Option<Value> {
    let (py, shown) = (object.py(), corner(shape, reach.items));
    let slices = PyTuple::new(py, shown.iter().map(|end| PySlice::new(py, 0, *end as isize, 1))).ok()?;
    let part = call(values, object, "detach", None)?.get_item(slices).ok()?;
    let flat = call(values, &part, "flatten", None)?;
    let mut elements = raw::sequence(&call(values, &flat, "tolist", None)?, usize::MAX)?.0.into_iter();
    nested(shape, &shown, 0, &mut |_| Some(shallow(values, &elements.next()?, reach.chars)))
}
