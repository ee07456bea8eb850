//! The parts of a card that say what was going on: the request, the test or the task, and the log.

use gb_core::record::Record;
use gb_core::value::Notation;

use crate::text::{BOLD, DIM, NAME, Text};

const PARAMETER_WIDTH: usize = 60;
const COMPARED_WIDTH: usize = 240;

pub fn head(record: &Record, out: &mut Text) {
    let notation = Notation::of(&record.language);
    if let Some(request) = &record.request {
        out.styled(BOLD, format!("{} {}", request.method, request.path));
        request.status.inspect(|status| _ = out.push(format!(" → {status}")));
        if let Some(route) = request.route.as_ref().filter(|route| **route != request.path) {
            out.push(format!(" · {} {route}", tr!("route")));
        }
        for (position, (name, value)) in request.parameters.iter().enumerate() {
            out.push(if position == 0 { " · " } else { ", " }).styled(NAME, name);
            out.push("=").push(notation.show(value, PARAMETER_WIDTH));
        }
        out.end();
    }
    for (label, name) in [("test", &record.test), (tr!("task"), &record.task)] {
        name.as_ref().inspect(|name| _ = out.push(format!("{label} ")).styled(BOLD, name).end());
    }
    if let Some(comparison) = &record.comparison {
        let operator =
            if comparison.operator == "==" { String::new() } else { format!("{} ", comparison.operator) };
        out.styled(NAME, tr!("  expected ")).push(operator);
        out.line(notation.show(&comparison.expected, COMPARED_WIDTH));
        out.styled(NAME, tr!("  actual   "));
        out.line(notation.show(&comparison.actual, COMPARED_WIDTH));
    }
}

pub fn log(record: &Record, out: &mut Text) {
    if !record.log.is_empty() {
        out.end().styled(BOLD, tr!("Logged before")).end();
        record.log.iter().for_each(|line| _ = out.push("  ").styled(DIM, line).end());
    }
}
