//! The tests of jest, vitest and `node --test`.

use std::sync::LazyLock;

use gb_graph::Project;
use regex::Regex;
use serde_json::Value;

use super::glob;
use crate::paths;

const JEST: &[&str] = &["**/__tests__/**/*.?([mc])[jt]s?(x)", "**/?(*.)+(spec|test).?([mc])[jt]s?(x)"];
const VITEST: &[&str] = &["**/*.{test,spec}.?(c|m)[jt]s?(x)"];
const NODE: &[&str] = &["**/{*.test,*-test,*_test,test-*,test}.?(c|m)[jt]s", "**/test/**/*.?(c|m)[jt]s"];
/// The options of node that take the next word as their value.
const NODE_VALUED: &str = "-r -C --require --import --loader --experimental-loader --conditions --env-file \
    --test-reporter --test-reporter-destination --test-concurrency --test-name-pattern --test-timeout";

static QUOTED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""([^"\n]*)"|'([^'\n]*)'|`([^`\n]*)`"#).expect("a valid pattern"));

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum JsRunner {
    Jest,
    Vitest,
    Node,
}

pub struct JsSuite {
    pub has_script: bool,
    /// The runner, when the `test` script is one plain call of it to which files can be added.
    pub call: Option<JsCall>,
    /// The configuration files and every string in them, any of which may name a set-up file.
    pub named: Vec<String>,
    /// `None` where the configuration is code that would have to be run.
    patterns: Option<Vec<Regex>>,
}

pub struct JsCall {
    pub runner: JsRunner,
    pub variables: Vec<(String, String)>,
    pub options: Vec<String>,
    files: Vec<String>,
}

impl JsSuite {
    pub(super) fn read(project: &Project) -> Self {
        let manifest = paths::text(project, "package.json").and_then(|it| serde_json::from_str(&it).ok());
        let manifest: Value = manifest.unwrap_or_default();
        let script = manifest["scripts"]["test"].as_str();
        let has_hooks = ["pretest", "posttest"].iter().any(|it| manifest["scripts"].get(it).is_some());
        let call = script.filter(|_| !has_hooks).and_then(JsCall::of);
        let mut named = script.and_then(shlex::split).unwrap_or_default();
        let is_config = |path: &&str| {
            let prefixes =
                ["jest.config.", "vitest.config.", "vite.config.", "vitest.workspace.", ".mocharc"];
            prefixes.iter().any(|it| paths::name(path).starts_with(it)) || named.iter().any(|it| it == path)
        };
        let configs: Vec<&str> = paths::all(project).into_iter().filter(is_config).collect();
        let mut config = manifest.get("jest").map(Value::to_string).unwrap_or_default();
        for path in &configs {
            let text = paths::text(project, path).unwrap_or_default();
            named.extend(strings(&text).iter().map(|it| paths::child(paths::folder(path), local(it))));
            named.push((*path).to_owned());
            config += &text;
        }
        named.extend(strings(&config));
        named = named.iter().map(|it| local(it.rsplit('=').next().unwrap_or(it)).to_owned()).collect();
        let patterns = call.as_ref().and_then(|call| call.patterns(&config));
        let is_one_project = configs.iter().all(|it| !it.contains('/') && !it.contains("workspace"))
            && !["projects", "rootDir\"", "rootDir:", "root:", "dir:", "preset"]
                .iter()
                .any(|it| config.contains(it));
        let is_known = is_one_project && patterns.is_some() && !config.contains("includeSource");
        Self {
            has_script: script.is_some(),
            // Files are passed only to a runner whose own list of them is known.
            call: call.filter(|_| is_known),
            named,
            patterns: patterns.filter(|_| is_known),
        }
    }

    pub(super) fn holds(&self, path: &str, is_test_by_convention: bool) -> bool {
        match &self.patterns {
            Some(patterns) => patterns.iter().any(|it| it.is_match(path) || it.is_match(&format!("/{path}"))),
            None => is_test_by_convention && !paths::lies_in(path, &["__mocks__"]),
        }
    }
}

impl JsCall {
    fn of(script: &str) -> Option<Self> {
        if script.contains(['&', '|', ';', '$', '<', '>', '`']) {
            return None;
        }
        let mut words = shlex::split(script)?.into_iter().peekable();
        let assignments = std::iter::from_fn(|| words.next_if(|it| it.contains('=')));
        let variables =
            assignments.filter_map(|it| it.split_once('=').map(|(a, b)| (a.into(), b.into()))).collect();
        let runner = match words.next()?.as_str() {
            "jest" => JsRunner::Jest,
            "vitest" => JsRunner::Vitest,
            "node" => JsRunner::Node,
            _ => return None,
        };
        let (mut options, mut files) = (Vec::<String>::new(), Vec::new());
        for word in words {
            let valued = if runner == JsRunner::Node { NODE_VALUED } else { "-c --config" };
            let is_value = options.last().is_some_and(|last| valued.split_whitespace().any(|it| it == last));
            match runner {
                _ if word.starts_with('-') || is_value => options.push(word),
                JsRunner::Node => files.push(word),
                JsRunner::Vitest if word == "run" => {}
                _ => return None,
            }
        }
        let moves_tests = |it: &String| {
            ["--root", "--dir", "--testM", "--testR", "--proj"].iter().any(|flag| it.starts_with(flag))
        };
        let is_runner = runner != JsRunner::Node || options.iter().any(|it| it == "--test");
        (is_runner && !options.iter().any(moves_tests)).then_some(Self { runner, variables, options, files })
    }

    fn patterns(&self, config: &str) -> Option<Vec<Regex>> {
        let globs = |globs: &[&str]| globs.iter().map(|it| glob::compile(it)).collect::<Option<Vec<_>>>();
        let listed =
            |key| literal_list(config, key)?.iter().map(|it| glob::compile(it)).collect::<Option<Vec<_>>>();
        match self.runner {
            JsRunner::Node if self.files.is_empty() => globs(NODE),
            JsRunner::Node => {
                let below = |it: &String| format!("{}{{,/**}}", it.trim_end_matches('/'));
                self.files.iter().map(|it| glob::compile(&below(it))).collect()
            }
            JsRunner::Jest if config.contains("testRegex") => {
                literal_list(config, "testRegex")?.iter().map(|it| Regex::new(it).ok()).collect()
            }
            JsRunner::Jest if config.contains("testMatch") => listed("testMatch"),
            JsRunner::Jest => globs(JEST),
            // `coverage` has an `include` too, and the text does not say which is which.
            JsRunner::Vitest if config.contains("include") && config.contains("coverage") => None,
            JsRunner::Vitest if config.contains("include") => listed("include"),
            JsRunner::Vitest => globs(VITEST),
        }
    }
}

fn local(path: &str) -> &str {
    path.trim_start_matches("<rootDir>/").trim_start_matches("./")
}

fn strings(text: &str) -> Vec<String> {
    QUOTED.find_iter(text).map(|it| text[it.start() + 1..it.end() - 1].replace("\\\\", "\\")).collect()
}

/// The value of a key that is set once, to a string or to a list of nothing but strings.
fn literal_list(config: &str, key: &str) -> Option<Vec<String>> {
    let string = r#"(?:"[^"\n]*"|'[^'\n]*')"#;
    let setting = format!(r#"\b{key}["']?\s*:\s*({string}|\[(?:\s*{string}\s*,?)*\s*\])\s*[,}}]"#);
    let value = Regex::new(&setting).ok()?.captures(config)?.get(1)?.as_str();
    (config.matches(key).count() == 1).then(|| strings(value))
}
