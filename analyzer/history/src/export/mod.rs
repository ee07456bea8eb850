//! Records in the forms that other collectors take.

mod otlp;
mod sentry;

pub use otlp::logs_request;
pub use sentry::envelope;

use gb_core::record::Record;

/// The same every time that a record is exported, so that a collector can drop repeats.
fn event_id(record: &Record) -> String {
    gb_core::text::digest(&record.id, 32)
}

/// Both formats leave out what is unknown.
fn without_nulls(mut value: serde_json::Value) -> serde_json::Value {
    fn prune(value: &mut serde_json::Value) {
        match value {
            serde_json::Value::Object(map) => {
                map.retain(|_, member| !member.is_null());
                map.values_mut().for_each(prune);
            }
            serde_json::Value::Array(items) => items.iter_mut().for_each(prune),
            _ => {}
        }
    }
    prune(&mut value);
    value
}
