//! What was going on when a failure happened: the kind of signal that saw it, the request, the assertion.

use serde::{Deserialize, Serialize};

use crate::record::Variables;
use crate::text::{percent_decoded, prefix};
use crate::value::{Kind, Value};

/// How many of the program's log lines a record keeps.
pub const LOG_LINES: usize = 20;
pub(crate) const LOG_LINE_CHARS: usize = 300;
const MOST_PARAMETERS: usize = 40;
const LONGEST_METHOD: usize = 20;

/// How a failure showed itself, in any runtime.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum SourceKind {
    /// A signal, or a kill.
    Crash,
    /// A request was answered with 5xx.
    Request,
    /// It was logged or printed.
    Log,
    Test,
    /// A task, a future or a pool's worker failed.
    Task,
    /// The program chose to exit while it handled the error.
    Exit,
    /// A notebook's cell.
    Cell,
    /// `gb snap` recorded it as it ran.
    Snapshot,
    /// A time limit ended it.
    Timeout,
    /// It ended a thread or a process. So does any source that this version does not know.
    #[serde(other)]
    Uncaught,
}

impl SourceKind {
    pub fn of(source: &str) -> Self {
        match source {
            "signal" | "oom" => Self::Crash,
            "request" | "express" => Self::Request,
            "logging" | "print" => Self::Log,
            "test" => Self::Test,
            "task" | "future" | "pool" | "process" => Self::Task,
            "exit" => Self::Exit,
            "cell" => Self::Cell,
            "snap" => Self::Snapshot,
            "timeout" => Self::Timeout,
            _ => Self::Uncaught,
        }
    }

    /// Whether the program, or its framework, kept the failure to itself.
    pub fn is_swallowed(self) -> bool {
        !matches!(self, Self::Uncaught | Self::Crash | Self::Snapshot | Self::Timeout)
    }
}

#[derive(Debug, Default, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Request {
    pub method: String,
    /// Without its query.
    pub path: String,
    /// The pattern that matched the path, as the framework writes it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub route: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    /// Those of the route and of the query.
    #[serde(skip_serializing_if = "Variables::is_empty")]
    pub parameters: Variables,
}

impl Request {
    /// `target` is the path and its query, as they were sent.
    pub fn new(method: &str, target: &str) -> Self {
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let path = percent_decoded(path).unwrap_or_else(|| path.to_owned());
        let mut request = Self { method: prefix(method, LONGEST_METHOD).to_owned(), path, ..Self::default() };
        request.add_query(query);
        request
    }

    /// Also takes the parameters that its plain segments name. A router that is mounted under a prefix
    /// knows only the end of the path.
    pub fn set_route(&mut self, pattern: &str) {
        let plain = pattern.trim_end_matches("(.:format)");
        let [wanted, given] =
            [plain, &self.path].map(|path| Vec::from_iter(path.split('/').filter(|it| !it.is_empty())));
        let (mount, tail) = given.split_at(given.len().saturating_sub(wanted.len()));
        let pairs = || wanted.iter().zip(tail);
        let fits = wanted.len() == tail.len()
            && pairs().all(|(wanted, given)| wanted == given || parameter_in(wanted).is_some());
        if !fits {
            self.route = Some(pattern.to_owned());
            return;
        }
        let named = pairs()
            .filter_map(|(wanted, given)| Some((parameter_in(wanted)?.to_owned(), Value::string(*given))));
        self.parameters.extend(named);
        self.route = Some(format!("/{}", [mount, &wanted].concat().join("/")));
    }

    pub fn add_query(&mut self, query: &str) {
        let decoded =
            |text: &str| percent_decoded(&text.replace('+', " ")).unwrap_or_else(|| text.to_owned());
        for pair in query.split('&').filter(|pair| !pair.is_empty()).take(MOST_PARAMETERS) {
            let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
            self.parameters
                .entry(decoded(name))
                .or_insert_with(|| Value::leaf(Kind::String, "", decoded(value)));
        }
    }
}

/// The name in `:id`, `{id}` or `{id:\d+}`.
fn parameter_in(segment: &str) -> Option<&str> {
    let name = segment
        .strip_prefix(':')
        .or_else(|| segment.strip_prefix('{')?.strip_suffix('}')?.split(':').next())?;
    name.chars().all(|it| it.is_alphanumeric() || it == '_').then_some(name)
}

/// The two sides of the assertion that failed a test.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Comparison {
    pub actual: Value,
    /// How the actual value should have stood to the expected one: `==`, `in`.
    pub operator: String,
    pub expected: Value,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_route_names_the_segments_that_it_fits() {
        for (pattern, route, id) in [
            ("/:id", "/orders/:id", Some("né")),
            ("/orders/{id:.+}", "/orders/{id:.+}", Some("né")),
            ("/orders/:id(.:format)", "/orders/:id", Some("né")),
            ("/carts/:id", "/carts/:id", None),
            ("/a/b/:id", "/a/b/:id", None),
        ] {
            let mut request = Request::new("GET", "/orders/n%C3%A9?page=2");
            request.set_route(pattern);
            assert_eq!(
                (request.route.as_deref(), request.parameters.get("id").and_then(Value::as_text)),
                (Some(route), id)
            );
        }
    }
}
