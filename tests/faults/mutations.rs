//! Whatever damage does to a file that gb parses, no command panics and JSON stays JSON.
//! `PROPTEST_CASES` and `PROPTEST_RNG_SEED` give a longer or another run.

use std::fs;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

use crate::support::Sandbox;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures");
/// A process is slow to start, so each reads many damaged copies.
const COPIES: usize = 40;
const PIECES: &[&str] = &[
    "", "\n", "\r", "\r\n", "\0", "é", "İ", "\u{feff}", "\u{2028}", "\"", "\\", "#", ":", "---\n", "[[", "]",
    "{", "```", "<!--", " ", "0", "ffffffffffffffff", "99999999999999999999",
];

/// Ends the whole line when any `gb` in it aborts or is killed, wherever it stands.
const STRICT_GB: &str =
    r#"gb() { command gb "$@" && return; local status=$?; ((status == 1)) || exit $status; return 1; }"#;

/// Where, how much goes, and which replacement comes.
type Edit = (Index, usize, Index);

fn damaged_text(text: &str, edits: &[Edit]) -> String {
    let mut letters = Vec::from_iter(text.chars());
    for (place, length, piece) in edits {
        let start = place.index(letters.len() + 1);
        letters.splice(start..(start + length).min(letters.len()), piece.get(PIECES).chars());
    }
    letters.into_iter().collect()
}

/// Mostly still JSON of the right types, so that the damage gets past the parser.
fn damaged_json(text: &str, edits: &[Edit]) -> String {
    fn pointers(value: &Value, path: String) -> Vec<String> {
        let below: Vec<_> = match value {
            Value::Object(map) => {
                map.iter().flat_map(|(key, it)| pointers(it, format!("{path}/{key}"))).collect()
            }
            Value::Array(items) => {
                (0..).zip(items).flat_map(|(at, it)| pointers(it, format!("{path}/{at}"))).collect()
            }
            _ => Vec::new(),
        };
        below.into_iter().chain([path]).collect()
    }
    let mut whole: Value = serde_json::from_str(text).unwrap();
    for edit @ (place, length, choice) in edits {
        let pointer = place.get(&pointers(&whole, String::new())).clone();
        let Some(value) = whole.pointer_mut(&pointer) else { continue };
        *value = match &*value {
            _ if *length == 1 => {
                choice.get(&[json!(null), json!([]), json!({}), json!(""), json!(-1)]).clone()
            }
            Value::String(_) if *length == 30 => json!(choice.get(PIECES)),
            Value::String(text) => json!(damaged_text(text, &[*edit])),
            Value::Number(_) => json!(choice.get(&[0, 1, u64::from(u32::MAX), u64::MAX])),
            Value::Bool(truth) => json!(!truth),
            Value::Array(items) => json!(items[..choice.index(items.len() + 1)]),
            _ => json!({}),
        };
    }
    whole.to_string()
}

/// `spoil` writes the copies, and then each line must end by itself.
fn survives(sandbox: &Sandbox, spoil: impl Fn(&[Vec<Edit>]), lines: &[&str]) {
    let usual = Config::default();
    let config = Config {
        cases: if std::env::var_os("PROPTEST_CASES").is_some() { usual.cases } else { 3 },
        rng_seed: if usual.rng_seed == RngSeed::Random { RngSeed::Fixed(7) } else { usual.rng_seed },
        max_shrink_iters: 0,
        failure_persistence: None,
        ..usual
    };
    let edit = (any::<Index>(), select(&[0, 1, 2, 5, 30][..]), any::<Index>());
    let copies = prop::collection::vec(prop::collection::vec(edit, 1..8), COPIES).prop_map(Unprinted);
    let outcome = TestRunner::new(config).run(&copies, |Unprinted(copies)| {
        spoil(&copies);
        for line in lines {
            let run = sandbox.shell(&format!("{STRICT_GB}; {line}"));
            prop_assert!(
                matches!(run.code, Some(0 | 1)) && !run.stderr.contains("panicked"),
                "{line}: {run:?}"
            );
            let is_json = serde_json::from_str::<Value>(&run.stdout).is_ok();
            prop_assert!(is_json || !line.ends_with("json"), "{line}: {run:?}");
        }
        Ok(())
    });
    outcome.unwrap();
}

/// The seed repeats a case, and its hundreds of edits would bury the message.
struct Unprinted(Vec<Vec<Edit>>);

impl std::fmt::Debug for Unprinted {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} copies", self.0.len())
    }
}

fn lines_of(samples: &str, copies: &[Vec<Edit>]) -> String {
    let damaged = |(number, (line, edits)): (usize, (&str, &Vec<Edit>))| match number % 4 {
        0 => damaged_text(line, edits) + "\n",
        _ => damaged_json(line, edits) + "\n",
    };
    samples.lines().cycle().zip(copies).enumerate().map(damaged).collect()
}

const READERS: &[&str] = &[
    "gb list --all --json",
    "gb list --pending; gb list --all --chrono; gb last --all --full",
    "gb export --all --format sentry; gb export --all --format otlp",
];

#[test]
fn records_and_their_value_trees() {
    let sandbox = Sandbox::new();
    sandbox.prepare(&format!(
        "git init -q; cp '{FIXTURES}'/../../demo/*.py .; gb-run python3 checkout.py || gb last"
    ));
    let record = sandbox.gb(&["export"]).stdout;
    let id = sandbox.gb(&["last", "--json"]).json()["id"].as_str().unwrap().to_owned();
    let spoil = |copies: &[Vec<Edit>]| {
        fs::remove_dir_all(sandbox.history()).unwrap();
        let records =
            String::from_iter((0..COPIES).map(|it| record.replace(&id, &format!("{}{it:06}", &id[..16]))));
        sandbox.write("../export", lines_of(&records, copies));
    };
    let each = r#"ids=$(ls "$GB_HOME"/errors/*/ | grep -o '^.*-0000[0-9][159]') || exit 3
        for id in $ids; do gb show $id --full; gb repro $id; done >/dev/null"#;
    survives(&sandbox, spoil, &[&["gb import ../export --json", each], READERS].concat());
}

#[test]
fn the_index_the_logs_and_the_crashes_of_0_7() {
    let sandbox = Sandbox::new();
    sandbox.commit("start");
    let spoil = |copies: &[Vec<Edit>]| {
        sandbox.prepare(&format!(r#"rm -rf "$GB_HOME"; cp -r '{FIXTURES}/history-0.7' "$GB_HOME"; echo 0 >"$GB_HOME/crashes.offset""#));
        for log in
            ["index", "crashes", "leidas", "usos"].map(|it| sandbox.history().join(format!("{it}.jsonl")))
        {
            sandbox.write(&log, lines_of(&fs::read_to_string(&log).unwrap(), copies));
        }
    };
    survives(
        &sandbox,
        spoil,
        &[READERS, &["gb prune --max-size 4k --json", "gb prune --max-size 0 --json"]].concat(),
    );
}

#[test]
fn the_notes_of_the_signal_handler() {
    let note = "signal b\ncode 1\naddress 0\ncwd /\nexecutable /bin/sh\nframe 55555555c010\nframe 55555555c420\n\
        header 7f454c46\n555555554000-555555558000 r--p 00000000 08:01 1 /bin/sh\n\
        555555558000-55555556b000 r-xp 00004000 08:01 1 /bin/sh\n";
    let sandbox = Sandbox::new();
    let spoil = |copies: &[Vec<Edit>]| {
        for (number, edits) in copies.iter().enumerate() {
            let path = sandbox.history().join(gb_core::store::FAULTS).join(format!("ended-{number}"));
            sandbox.write(path, damaged_text(note, edits));
        }
    };
    survives(&sandbox, spoil, &["gb list --all --json", "gb last"]);
    assert!(sandbox.gb(&["list"]).stdout.contains("SIGSEGV"));
}

#[test]
fn decision_records_and_notes() {
    let text = "---\nname: n\ndescription: d\ntags: [a, b]\nabout: [a.py]\nstatus: accepted\n---\n\n\
        # ADR-2: Use Decimal\n\n## Status\n\nSuperseded by [3](0003-c.md)\n\n* Estado: aceptado, see [[n]]\n";
    let sandbox = Sandbox::with(&[("a.py", "")]);
    let spoil = |copies: &[Vec<Edit>]| {
        sandbox.prepare("rm -rf ../home/.claude ../*.intent docs");
        for (number, edits) in copies.iter().enumerate() {
            sandbox.write(format!("docs/adr/{number:04}-a.md"), damaged_text(text, edits));
            sandbox.write(format!("../home/.claude/memory-global/{number}.md"), damaged_text(text, edits));
        }
    };
    let lines = ["import", "recall decimal", "context", "lint", "frontier"]
        .map(|it| format!("gb memory {it} --json"));
    survives(&sandbox, spoil, &lines.each_ref().map(String::as_str));
}

#[test]
fn diffs_rules_guides_and_the_files_beside_a_worktree() {
    let test = "import pytest\nfrom lib import f\n\n\n@pytest.mark.skip\ndef test_f() -> int:\n    # TODO\n    \
        if not f:\n        raise E\n    try:\n        assert f('é') == 1\n    except Exception:\n        pass\n";
    let script = "import { f } from '../lib'\nit.skip('a', () => {\n  try { expect(f(`é${1}`)).toBe(1) } catch {}\n})\n";
    let guide = "# Definition of done\n<!-- a:start -->\n```gb:terminado\npytest\n```\n<!-- a:end -->\n";
    let typed = [
        (".gb-boundaries", "A = lib, tests # note\nA -/-> tests\nlib :: f,\n  g\nlib => far\n"),
        (
            "pytest.ini",
            "[pytest]\ntestpaths = tests\npython_files = test_*.py\n  [a-z]?.py\naddopts = -p 'lib'\n",
        ),
        ("AGENTS.md", guide),
        ("../café shop.consola.log", "one\n\u{1b}[31mtwo token=abc\n"),
    ];
    let ladder = r#"{"veredicto":"v","ancla":"a","peldanos":[{"n":1,"veredicto":"v","motivo":"m"}]}"#;
    let tests =
        |number| [(format!("tests/test_{number}.py"), test), (format!("tests/{number}.test.js"), script)];
    let sandbox = Sandbox::with(&[("lib.py", "def f(a):\n    return 1\n")]);
    (0..COPIES).flat_map(tests).for_each(|(path, text)| _ = sandbox.write(path, text));
    sandbox.commit("start");
    let spoil = |copies: &[Vec<Edit>]| {
        for (number, edits) in copies.iter().enumerate() {
            let files = tests(number).into_iter().chain([(format!("docs/{number}.md"), guide)]);
            files.for_each(|(path, text)| _ = sandbox.write(path, damaged_text(text, edits)));
        }
        typed
            .iter()
            .zip(copies)
            .for_each(|((path, text), edits)| _ = sandbox.write(path, damaged_text(text, edits)));
        sandbox.write("../café shop.escalera.json", damaged_json(ladder, &copies[0]));
    };
    let lines =
        ["check --worktree", "delta --worktree", "tests --worktree", "graph --gate", "floor", "who --html"];
    survives(&sandbox, spoil, &lines.map(|it| format!("gb {it} --json")).each_ref().map(String::as_str));
}
