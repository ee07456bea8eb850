//! Threads that go on while a failure is read, as they do in a free-threaded Python.

use crate::support::Sandbox;
use crate::{PYTHONS, on_each, since};

#[test]
fn a_capture_does_not_switch_the_gil_on() {
    let program = "import logging, sys
try:
    1 / 0
except Exception:
    logging.exception('no')
print(sys._is_gil_enabled())";
    let sandbox = Sandbox::with(&[("main.py", program)]);
    for python in PYTHONS.iter().filter(|python| python.minor >= 13) {
        let seen = python.run(&sandbox, |_| {});
        assert_eq!(seen.message(), "division by zero");
        assert_eq!(seen.run.stdout, if python.name.ends_with('t') { "False\n" } else { "True\n" });
    }
}

#[test]
fn values_that_other_threads_keep_changing_are_read() {
    let program = "import threading
def churn(table, data):
    while True:
        table.update(dict.fromkeys(range(50)))
        data.extend(bytes(1 << 16))
        table.clear()
        data.clear()
def fail(tables, data, plan):
    raise ValueError('no')
tables, data = [{} for _ in range(3)], bytearray()
for table in tables:
    threading.Thread(target=churn, args=(table, data), daemon=True).start()
fail(tables, data, 'gold')";
    on_each(program, |seen| assert_eq!(seen.local("plan"), "'gold'"));
}

#[test]
fn a_frame_that_another_thread_is_running_is_read_only_under_the_gil() {
    let program = "import queue, sys, threading
def price(plan):
    raise ValueError('no')
def work(errors):
    try:
        price('gold')
    except ValueError as error:
        errors.put(error)
    threading.Event().wait()
errors = queue.Queue()
threading.Thread(target=work, args=(errors,), daemon=True).start()
print(sys._is_gil_enabled())
raise errors.get()";
    since(13, program, |seen| {
        let frames = seen.only()["frames"].as_array().unwrap();
        let has_values = |name: &str| {
            let frame = frames.iter().find(|frame| frame["function"] == name).unwrap();
            frame["locals"].as_object().is_some_and(|locals| !locals.is_empty())
        };
        assert_eq!(["<module>", "work", "price"].map(has_values), [true, seen.run.stdout == "True\n", true]);
    });
}
