//! One scenario, written in every language under `probes/`. The table of support in the manual
//! is what these checks find; `GB_UPDATE_DOCS=1` rewrites it.

use std::fs;
use std::path::{Path, PathBuf};

use gb_syntax::Language;
use serde_json::Value;

use crate::support::Sandbox;
use crate::{blockers, report};

type Check = fn(&Probe) -> bool;

const CHECKS: [(&str, Check); 12] = [
    ("import", |it| it.imports("app", "util")),
    ("alias", |it| it.has("CALLS", ("app", "aliased"), ("util", "helper"))),
    ("call", |it| it.has("CALLS", ("app", "cross"), ("util", "helper"))),
    ("typed value", |it| it.has("CALLS", ("app", "typed"), ("", "square.side"))),
    ("override", Probe::overrides_are_possible_and_not_certain),
    ("inheritance", |it| it.has("EXTENDS", ("", "square"), ("", "shape"))),
    ("decoy", Probe::decoy_is_untouched),
    ("card", Probe::helper_has_its_card),
    ("test mark", Probe::only_the_test_is_marked),
    ("cycle", Probe::only_ping_and_pong_form_a_cycle),
    ("crossing", Probe::a_crossing_blocks),
    ("broken file", Probe::broken_file_keeps_what_parses),
];

struct Probe {
    sandbox: Sandbox,
    graph: Value,
    symbols: Value,
}

#[test]
fn every_language_passes_and_the_manual_says_so() {
    let names = CHECKS.map(|(name, _)| name).join(" | ");
    let mut table =
        format!("| Language | {names} | Cycles between |\n|{}\n", "---|".repeat(CHECKS.len() + 2));
    let mut failures = Vec::new();
    for language in Language::ALL.iter().map(|language| language.id()) {
        let text =
            fs::read_to_string(repository().join(format!("tests/graph/probes/{language}.txt"))).unwrap();
        let lacks = text.lines().find_map(|line| line.strip_prefix("without: ")).unwrap_or_default();
        let probe = Probe::new(&text);
        table += &format!("| {language} |");
        for (name, check) in CHECKS {
            let is_lacking = lacks.split(", ").any(|it| it == name);
            failures.extend((!is_lacking && !check(&probe)).then(|| format!("{language}: {name}")));
            table += if is_lacking { " n/a |" } else { " ✓ |" };
        }
        table += &format!(" {}s |\n", probe.graph["cycle_details"][0]["unit"].as_str().unwrap_or_default());
    }
    assert_eq!(failures, crate::NONE);

    let path = repository().join("docs/languages.md");
    let manual = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let start = manual.find("| Language | import |").unwrap();
    let end = start + manual[start..].find("\n\n").unwrap() + 1;
    if std::env::var_os("GB_UPDATE_DOCS").is_some() {
        fs::write(path, [&manual[..start], &table, &manual[end..]].concat()).unwrap();
    } else {
        assert_eq!(&manual[start..end], table, "run this test with GB_UPDATE_DOCS=1");
    }
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing_in_any_language() {
    for language in Language::ALL.iter().map(|language| language.id()) {
        let text =
            fs::read_to_string(repository().join(format!("tests/graph/probes/{language}.txt"))).unwrap();
        let (plain, saved_on_windows) =
            (Probe::new(&text), Probe::new(&text.replace(" --\n", " --\n\u{feff}").replace('\n', "\r\n")));
        assert_eq!(plain.graph["edge_details"], saved_on_windows.graph["edge_details"], "{language}");
        for key in ["nodes", "edges", "errors"] {
            assert_eq!(plain.symbols[key], saved_on_windows.symbols[key], "{language}");
        }
    }
}

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

impl Probe {
    /// Each file of the text starts with a line `-- path --`.
    fn new(text: &str) -> Self {
        let sandbox = Sandbox::new();
        let mut files: Vec<(&str, String)> = Vec::new();
        for line in text.split_inclusive('\n') {
            match line.trim_end().strip_prefix("-- ").and_then(|it| it.strip_suffix(" --")) {
                Some(path) => files.push((path, String::new())),
                None => files.last_mut().into_iter().for_each(|(_, content)| content.push_str(line)),
            }
        }
        files.into_iter().for_each(|(path, content)| _ = sandbox.write(path, content));
        Self {
            graph: report(&sandbox, &[]),
            symbols: sandbox.gb(&["symbols", "--format", "json"]).json(),
            sandbox,
        }
    }

    /// The symbols whose module holds one word and whose name ends with another, in any case.
    fn nodes(&self, (module, ending): (&str, &str)) -> impl Iterator<Item = &Value> {
        let has = |node: &Value, key: &str, test: &dyn Fn(&str) -> bool| {
            test(&node[key].as_str().unwrap().to_lowercase())
        };
        list(&self.symbols["nodes"]).filter(move |node| {
            has(node, "module", &|it| it.contains(module) && !it.contains("decoy"))
                && has(node, "qual", &|it| it.ends_with(ending))
        })
    }

    fn has(&self, kind: &str, from: (&str, &str), to: (&str, &str)) -> bool {
        let is_among = |qual: &Value, wanted| self.nodes(wanted).any(|node| node["qual"] == *qual);
        list(&self.symbols["edges"])
            .any(|edge| edge[2] == kind && is_among(&edge[0], from) && is_among(&edge[1], to))
    }

    fn module(&self, file_stem: &str) -> &str {
        let mut names = self.graph["fan_in"].as_object().unwrap().keys();
        names.find(|name| name.to_lowercase().rsplit('.').next() == Some(file_stem)).unwrap()
    }

    fn imports(&self, importer: &str, imported: &str) -> bool {
        list(&self.graph["edge_list"])
            .any(|edge| edge[0] == self.module(importer) && edge[1] == self.module(imported))
    }

    fn overrides_are_possible_and_not_certain(&self) -> bool {
        let reaches = |kind| {
            ["square.area", "square_area"].iter().any(|it| self.has(kind, ("app", "dispatch"), ("", it)))
        };
        reaches("MAY_CALL") && !reaches("CALLS")
    }

    fn decoy_is_untouched(&self) -> bool {
        let is_decoy = |name: &Value| name.as_str().unwrap().to_lowercase().contains("decoy");
        let mut edges = list(&self.symbols["edges"]).chain(list(&self.graph["edge_list"]));
        list(&self.symbols["nodes"]).any(|node| is_decoy(&node["qual"]) && node["kind"] != "module")
            && !edges.any(|edge| is_decoy(&edge[1]) && !is_decoy(&edge[0]))
    }

    fn helper_has_its_card(&self) -> bool {
        self.nodes(("util", "helper"))
            .any(|node| node["doc"] == "Helps." && node["sig"].as_str().unwrap().contains("amount"))
    }

    fn only_the_test_is_marked(&self) -> bool {
        self.nodes(("", "check")).any(|node| node["test"] == true)
            && self.nodes(("app", "cross")).all(|node| node["test"] == false)
    }

    fn only_ping_and_pong_form_a_cycle(&self) -> bool {
        let cycles: Vec<&Value> = list(&self.graph["cycles"]).collect();
        let holds = |word| list(cycles[0]).any(|name| name.as_str().unwrap().to_lowercase().contains(word));
        cycles.len() == 1 && list(cycles[0]).count() == 2 && holds("ping") && holds("pong")
    }

    /// By its import and by its call, and no longer once it is in the baseline.
    fn a_crossing_blocks(&self) -> bool {
        let (app, util) = (self.module("app"), self.module("util"));
        self.sandbox.write(".gb-boundaries", format!("{app} -/-> {util}\n"));
        let found = blockers(&self.sandbox, &[]);
        self.sandbox.commit("the debt");
        let about = |verb: &str| {
            found.iter().any(|it| it.contains(verb) && it.ends_with(&format!("{app} -/-> {util}")))
        };
        (about(" imports ") || about(" uses "))
            && about(" calls ")
            && blockers(&self.sandbox, &["--since", "HEAD"]).is_empty()
    }

    fn broken_file_keeps_what_parses(&self) -> bool {
        let named: Vec<String> =
            self.graph["errors"].as_object().unwrap().keys().map(|it| it.to_lowercase()).collect();
        matches!(&named[..], [only] if only.contains("broken"))
            && self.imports("broken", "util")
            && self.has("CALLS", ("broken", "intact"), ("util", "helper"))
    }
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().unwrap().iter()
}
