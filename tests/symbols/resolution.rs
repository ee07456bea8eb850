//! Which symbols each call reaches, in every language.
//!
//! A file in `cases/` holds several source files, each under a line `--- path`. A line that makes
//! calls ends in a comment with `->` and the end of each callee's qual, with `?` before one that is
//! only possible. Every other line must have no edge.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::support::Sandbox;

macro_rules! cases {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            check(include_str!(concat!("cases/", stringify!($name), ".txt")));
        }
    )*};
}

cases! { python_scopes python_classes python_types javascript typescript go rust java kotlin scala csharp c cpp }
cases! { ruby php lua elixir dart swift }

type Place = (String, u64);

fn check(case: &str) {
    let sandbox = Sandbox::new();
    let mut expected: BTreeMap<Place, Vec<&str>> = BTreeMap::new();
    for file in case.split("--- ").skip(1) {
        let (path, source) = file.split_once('\n').unwrap();
        sandbox.write(path, source);
        for (number, line) in (1..).zip(source.lines()) {
            if let Some((_, callees)) = line.split_once("# -> ").or(line.split_once("// -> ")) {
                expected.insert((path.to_owned(), number), callees.split(' ').collect());
            }
        }
    }
    let report = sandbox.gb(&["symbols", "--sites", "--format", "json"]).json();
    assert_eq!(report["errors"], serde_json::json!({}));
    let sites = report["sites"].as_array().unwrap();
    let found = by_place(sites);
    let places: BTreeSet<&Place> = expected.keys().chain(found.keys()).collect();
    let wrong = places.into_iter().filter_map(|place| {
        let (expected, found) =
            (expected.get(place).cloned().unwrap_or_default(), found.get(place).cloned().unwrap_or_default());
        let agree = expected.len() == found.len()
            && expected.iter().all(|it| found.iter().any(|qual| means(it, qual)));
        (!agree).then(|| format!("{}:{}: expected {expected:?}, found {found:?}", place.0, place.1))
    });
    let wrong: Vec<String> = wrong.collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
    one_symbol_at_a_time_gives_the_same(&sandbox, sites);
}

fn text(value: &Value) -> String {
    value.as_str().unwrap().to_owned()
}

fn by_place(sites: &[Value]) -> BTreeMap<Place, BTreeSet<String>> {
    let mut found: BTreeMap<Place, BTreeSet<String>> = BTreeMap::new();
    for site in sites {
        let callees = found.entry((text(&site["file"]), site["line"].as_u64().unwrap())).or_default();
        // A pair's certain call is listed first.
        if !callees.contains(&text(&site["callee"])) {
            callees.insert(format!(
                "{}{}",
                if site["why"].is_null() { "" } else { "?" },
                text(&site["callee"])
            ));
        }
    }
    found
}

fn means(expected: &str, found: &str) -> bool {
    let qual = format!(".{}", found.trim_start_matches('?'));
    expected.starts_with('?') == found.starts_with('?')
        && qual.ends_with(&format!(".{}", expected.trim_start_matches('?')))
}

/// `gb calls` resolves only the sites that could matter, and must lose nothing by it.
fn one_symbol_at_a_time_gives_the_same(sandbox: &Sandbox, sites: &[Value]) {
    let pairs: BTreeSet<(String, String)> =
        sites.iter().map(|it| (text(&it["caller"]), text(&it["callee"]))).collect();
    for symbol in pairs.iter().flat_map(|(caller, callee)| [caller, callee]).collect::<BTreeSet<_>>() {
        let report = sandbox.gb(&["calls", symbol, "--format", "json"]).json();
        let listed = |keys: [&str; 2]| -> BTreeSet<String> {
            let groups = report["matches"]
                .as_array()
                .unwrap()
                .iter()
                .flat_map(|it| keys.map(|key| it[key].as_array().unwrap()));
            groups.flatten().map(|it| text(&it["qual"])).collect()
        };
        let callers = pairs.iter().filter(|(_, callee)| callee == symbol).map(|(caller, _)| caller.clone());
        let callees = pairs.iter().filter(|(caller, _)| caller == symbol).map(|(_, callee)| callee.clone());
        assert_eq!(listed(["callers", "possible_callers"]), callers.collect(), "callers of {symbol}");
        assert_eq!(listed(["callees", "possible_callees"]), callees.collect(), "callees of {symbol}");
    }
}
