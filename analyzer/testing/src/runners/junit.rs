//! The totals in a JUnit report, which Maven and PHPUnit write.

use std::sync::LazyLock;

use regex::Regex;

use crate::trace::{Event, Verdict};

static SUITE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"<testsuite\s[^>]*>").expect("a valid pattern"));

/// The opening tag of each suite.
pub(super) fn suites(report: &str) -> impl Iterator<Item = &str> {
    SUITE.find_iter(report).map(|tag| tag.as_str())
}

pub(super) fn attribute<'a>(tag: &'a str, name: &str) -> Option<&'a str> {
    tag.split_once(&format!(" {name}=\""))?.1.split('"').next()
}

/// That a file was collected, and how one of its suites ended.
pub(super) fn events(file: &str, tag: &str) -> [Event; 2] {
    let has_failed =
        ["errors", "failures"].iter().any(|name| attribute(tag, name).is_some_and(|count| count != "0"));
    let seconds =
        attribute(tag, "time").and_then(|time| time.replace(',', "").parse().ok()).unwrap_or_default();
    [
        Event::whole_file(file),
        Event::result_of(file, if has_failed { Verdict::Failed } else { Verdict::Passed }, seconds),
    ]
}
