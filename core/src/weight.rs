//! About how many bytes a copy takes, so that the tables of copies can be bounded.

use crate::record::{Failure, Frame};
use crate::value::Value;

pub fn of_failure(failure: &mut Failure) -> usize {
    let mut bytes = 0;
    failure.visit(&mut |exception, frames, _| {
        bytes += exception.message.len() + exception.values.values().map(of_value).sum::<usize>();
        bytes += of_frames(frames);
    });
    bytes
}

pub fn of_frames(frames: &[Frame]) -> usize {
    let of_frame = |frame: &Frame| {
        let kept = frame.values.iter().flat_map(|values| values.values()).chain(frame.globals.values());
        // A map takes room for a dozen entries at once.
        let map = frame.values.as_ref().map_or(0, |_| 12 * size_of::<(String, Value)>());
        let values = kept.chain(frame.unkept.iter().map(|(_, value)| value));
        size_of::<Frame>()
            + map
            + frame.source.iter().map(|line| line.text.len()).sum::<usize>()
            + of_texts(&[&frame.file, &frame.function, &frame.module])
            + values.map(of_value).sum::<usize>()
    };
    frames.iter().map(of_frame).sum()
}

fn of_value(value: &Value) -> usize {
    let fields = value.fields.iter().map(|(_, field)| field);
    let children =
        value.items.iter().chain(fields).chain(value.entries.iter().flat_map(|(key, it)| [key, it]));
    size_of::<Value>()
        + value.type_name.len()
        + of_texts(&[&value.text, &value.data, &value.module])
        + children.map(of_value).sum::<usize>()
}

fn of_texts(texts: &[&Option<String>]) -> usize {
    texts.iter().flat_map(|text| text.iter()).map(String::capacity).sum()
}
