//! What a recording of a Python suite decides.

use super::runtimes::versions;
use super::*;

const PICK: &str = "import lib\n\n\ndef pick(first):\n    return lib.one() if first else lib.two()\n";
const FIRST: &str = "from pick import pick\n\n\ndef test_it():\n    assert pick(True)\n";

fn learned(more: &[(&str, &str)]) -> Sandbox {
    let second = FIRST.replace("True", "False");
    super::learned(
        &[&[("pick.py", PICK), ("tests/test_a.py", FIRST), ("tests/test_b.py", &second)], more].concat(),
    )
}

#[test]
fn a_record_narrows_until_the_code_takes_another_way() {
    let sandbox = learned(&[]);
    sandbox.edit("lib.py", "return 1", "return 0");
    assert_selects(&sandbox, &["tests/test_a.py", "tests/test_one.py"]);
    sandbox.edit("lib.py", "return 0", "return 1");
    sandbox.edit("pick.py", "if first", "if not first");
    sandbox.commit("swap");
    sandbox.edit("lib.py", "return 1", "return 0");
    assert_selects(&sandbox, &["tests/test_a.py", "tests/test_b.py", "tests/test_one.py"]);
}

#[test]
fn a_session_fixture_counts_for_each_of_its_users() {
    let conftest = "import pytest\nimport lib\n\n@pytest.fixture(scope='session')\ndef number():\n    return lib.one()\n";
    let user = "def test_it(number):\n    assert number\n";
    let sandbox =
        learned(&[("tests/conftest.py", conftest), ("tests/test_x.py", user), ("tests/test_y.py", user)]);
    sandbox.edit("lib.py", "return 1", "return 0");
    assert_selects(&sandbox, &["tests/test_a.py", "tests/test_one.py", "tests/test_x.py", "tests/test_y.py"]);
}

#[test]
fn an_object_that_is_made_at_import_counts_for_those_who_name_it() {
    let style = "class Style:\n    def __init__(self, size):\n        self.size = size\n\n\nBOLD = Style(1)\n\n\ndef plain():\n    return 0\n";
    let test = |check: &str| format!("import style\n\n\ndef test_it():\n    assert {check}\n");
    let (bold, plain) = (test("style.BOLD.size"), test("not style.plain()"));
    let tests = [("tests/test_bold.py", bold.as_str()), ("tests/test_plain.py", &plain)];
    let listed = style
        .replace("class Style", "ALL = []\n\n\nclass Style")
        .replace("self.size = size", "self.size = size\n        ALL.append(self)");
    for (text, selected) in [(style, 1), (&listed, 2)] {
        let sandbox = learned(&[&[("style.py", text)], &tests[..]].concat());
        for (from, to) in [("= size", "= size + 1"), ("Style(1)", "Style(2)")] {
            sandbox.edit("style.py", from, to);
            assert_selects(&sandbox, &tests.map(|(path, _)| path)[..selected]);
            sandbox.edit("style.py", to, from);
        }
    }
}

#[test]
fn a_python_that_a_test_starts_is_recorded_with_it() {
    let test = |words: &str| {
        format!(
            "import subprocess, sys\n\ndef test_it():\n    subprocess.run([sys.executable, {words}], check=True)\n"
        )
    };
    let sandbox = learned(&[
        ("tool.py", "import sys\nimport alone, lib\n\nassert lib.two() and 'json' not in sys.modules\n"),
        ("alone.py", "A = 1\n"),
        ("tests/test_tool.py", &test("'-m', 'tool'")),
        ("tests/test_unseen.py", &test("'-I', '-c', 'pass'")),
    ]);
    sandbox.edit("lib.py", "return 1", "return 0");
    assert_selects(&sandbox, &["tests/test_a.py", "tests/test_one.py", "tests/test_unseen.py"]);
    sandbox.git(&["checkout", "--quiet", "."]);
    sandbox.edit("lib.py", "return 2", "return 0");
    assert_selects(
        &sandbox,
        &["tests/test_b.py", "tests/test_tool.py", "tests/test_two.py", "tests/test_unseen.py"],
    );
    sandbox.git(&["checkout", "--quiet", "."]);
    sandbox.write("alone.py", "A = 1\nB = absent\n");
    assert_ends(&run(&sandbox, RUN), 1, "NameError");
}

#[test]
#[cfg(unix)]
fn a_server_with_its_own_search_path_that_a_test_kills_is_recorded_too() {
    let server = "import os, sys, time\nimport lib\n\nprint(lib.two(), os.environ['PYTHONPATH'], flush=True)\ntime.sleep(60)\n";
    let test = "import os, subprocess, sys\n\ndef test_it():\n    words, own = [sys.executable, 'server.py'], {**os.environ, 'PYTHONPATH': 'own'}\n    with subprocess.Popen(words, env=own, stdout=subprocess.PIPE) as server:\n        line = server.stdout.readline()\n        server.kill()\n    assert line == b'2 own\\n' and own['PYTHONPATH'] == 'own'\n";
    let sandbox = learned(&[("server.py", server), ("tests/test_server.py", test)]);
    sandbox.edit("lib.py", "return 1", "return 0");
    assert_selects(&sandbox, &["tests/test_a.py", "tests/test_one.py"]);
    sandbox.git(&["checkout", "--quiet", "."]);
    sandbox.edit("lib.py", "return 2", "return 0");
    assert_selects(&sandbox, &["tests/test_b.py", "tests/test_server.py", "tests/test_two.py"]);
}

#[test]
fn the_environments_own_start_up_file_still_runs() {
    let sandbox = shop(&[
        ("start/sitecustomize.py", "import builtins\nbuiltins.STARTED = True\n"),
        ("tests/test_start.py", "def test_it():\n    assert STARTED\n"),
    ]);
    let mut command = with_pytest(&sandbox, &["--learn"]);
    assert_ends(&Run::of(command.env("PYTHONPATH", sandbox.project.join("start"))), 0, "4 passed");
}

#[test]
fn a_manifest_counts_only_for_what_a_runner_reads() {
    let manifest =
        "[project]\nversion = \"1\"\nclassifiers = []\ndependencies = []\n[tool.ruff]\nline-length = 9\n";
    let sandbox = learned(&[("pyproject.toml", manifest)]);
    sandbox
        .write("pyproject.toml", manifest.replace('1', "2").replace('9', "8").replacen("[]", "[\"a\"]", 1));
    assert_selects(&sandbox, &[]);
    sandbox.edit("pyproject.toml", "dependencies = []", "dependencies = [\"a\"]");
    assert_all(&report(&sandbox, &["--worktree"]), "pyproject.toml");
}

#[test]
fn a_function_that_runs_at_import_is_left_to_the_graph() {
    let sandbox = learned(&[("pick.py", &format!("{PICK}\nONE = lib.one()\n"))]);
    sandbox.edit("lib.py", "return 1", "return 0");
    assert_selects(&sandbox, &["tests/test_a.py", "tests/test_b.py", "tests/test_one.py"]);
}

#[test]
fn every_python_records_alike() {
    let own = std::fs::read_dir(tools().join("frameworks/lib")).unwrap().next().unwrap().unwrap();
    let packages = own.path().join("site-packages");
    // From 3.12 on, recording uses `sys.monitoring`. Before 3.11, pytest needs packages that are not there.
    let is_old =
        |it: &&std::path::PathBuf| ["-3.9", "-3.10"].iter().any(|old| it.to_string_lossy().contains(old));
    for python in versions("python", "bin/python").iter().filter(|it| !is_old(it)) {
        let second = FIRST.replace("True", "False");
        let sandbox = shop(&[("pick.py", PICK), ("tests/test_a.py", FIRST), ("tests/test_b.py", &second)]);
        let mut command = with_pytest(&sandbox, &["--learn"]);
        command.env("VIRTUAL_ENV", python.ancestors().nth(2).unwrap_or(python)).env("PYTHONPATH", &packages);
        let run = Run::of(&mut command);
        assert_eq!(run.code, Some(0), "{python:?}: {run:?}");
        sandbox.edit("lib.py", "return 2", "return 0");
        assert_selects(&sandbox, &["tests/test_b.py", "tests/test_two.py"]);
    }
}

#[test]
fn a_test_that_launches_more_than_a_standard_tool_always_runs() {
    let test = "import subprocess\n\ndef test_it():\n    subprocess.run('echo a', shell=True)\n";
    let sandbox = learned(&[
        ("tests/test_echo.py", test),
        ("tests/test_more.py", &test.replace("a'", "a; git --version'")),
    ]);
    sandbox.edit("lib.py", "return 1", "return 0");
    assert_selects(&sandbox, &["tests/test_a.py", "tests/test_more.py", "tests/test_one.py"]);
}

const CART: &str = "import functools\n\nVAT = 21\nFEE = 2\n\n\ndef tax():\n    return VAT\n\n\ndef fee():\n    return FEE\n\n\ndef rate():\n    return 7\n\n\n@functools.cache\ndef kept():\n    return rate()\n\n\nclass Base:\n    def size(self):\n        return 1\n\n\nclass Cart(Base):\n    pass\n";
const CART_TESTS: &[(&str, &str)] = &[
    ("tax", "cart.tax() == 21"),
    ("fee", "cart.fee() == 2"),
    ("constant", "cart.VAT == 21"),
    ("first", "cart.kept() == 7"),
    ("second", "cart.kept() == 7"),
    ("size", "cart.Cart().size() == 1"),
    ("data", "open('rates.txt').read() == '5'"),
];

fn cart() -> Sandbox {
    let tests = String::from_iter(
        CART_TESTS.iter().map(|(name, check)| format!("\n\ndef test_{name}():\n    assert {check}\n")),
    );
    learned(&[
        ("cart.py", CART),
        ("tests/test_cart.py", &format!("import cart\n{tests}")),
        ("rates.txt", "5"),
        ("README.md", "a\n"),
        ("uv.lock", "1\n"),
    ])
}

#[track_caller]
fn assert_cases(sandbox: &Sandbox, names: &[&str]) {
    assert_selects(sandbox, &["tests/test_cart.py"]);
    let cases = &report(sandbox, &["--worktree"])["cases"]["in_part"]["tests/test_cart.py"];
    assert_eq!(*cases, Value::from(Vec::from_iter(names.iter().map(|name| format!("test_{name}")))));
}

#[test]
fn each_kind_of_change_selects_the_cases_that_can_notice_it() {
    let sandbox = cart();
    for (path, from, to, cases) in [
        ("cart.py", "return FEE", "return 0", &["fee"][..]),
        ("cart.py", "VAT = 21", "VAT = 4", &["constant", "tax"]),
        ("cart.py", "return 7", "return 8", &["first", "second"]),
        ("cart.py", "    pass", "    def size(self):\n        return 2", &["size"]),
        ("cart.py", "def fee()", "def fee(extra)", &["fee"]),
        ("rates.txt", "5", "6", &["data"]),
        ("tests/test_cart.py", "tax() == 21", "tax() == 22", &["tax"]),
    ] {
        sandbox.edit(path, from, to);
        sandbox.write("README.md", "b\n");
        assert_cases(&sandbox, cases);
        sandbox.git(&["checkout", "--quiet", "."]);
    }
}

#[test]
fn a_new_case_runs_and_is_recorded() {
    let sandbox = cart();
    sandbox.edit(
        "cart.py",
        "def fee",
        "def new():\n    return 1\n\n\ndef unused():\n    return 1\n\n\ndef fee",
    );
    sandbox.edit(
        "tests/test_cart.py",
        "def test_fee",
        "def test_new():\n    assert cart.new()\n\n\ndef test_fee",
    );
    let ran = run(&sandbox, RUN);
    assert_ends(&ran, 0, "1 passed, 7 deselected");
    assert_ends(&ran, 0, "changed, and untested: cart.unused\n");
    sandbox.commit("new");
    sandbox.edit("cart.py", "new():\n    return 1", "new():\n    return 0");
    assert_cases(&sandbox, &["new"]);
}

#[test]
fn a_statement_that_no_case_uses_is_still_loaded_once() {
    let sandbox = cart();
    sandbox.edit("cart.py", "FEE = 2", "FEE = 2\nOTHER = absent");
    assert_ends(&run(&sandbox, RUN), 2, "NameError");
}

#[test]
fn the_last_failure_runs_again_and_first() {
    let sandbox = cart();
    sandbox.edit("lib.py", "return 2", "return 0");
    assert_ends(&run(&sandbox, RUN), 1, "2 failed");
    sandbox.commit("red");
    sandbox.edit("cart.py", "return FEE", "return FEE + 0");
    assert_selects(&sandbox, &["tests/test_b.py", "tests/test_cart.py", "tests/test_two.py"]);
    assert_ends(&run(&sandbox, RUN), 1, "FF.");
}

#[test]
fn a_case_that_needs_an_earlier_one_gets_the_runners_verdict() {
    let store = "USERS = []\n\n\ndef add():\n    USERS.append(1)\n\n\ndef count():\n    return len(USERS)\n";
    let test = "import store\n\n\ndef test_add():\n    store.add()\n\n\ndef test_count():\n    assert store.count() == 1\n";
    let sandbox = learned(&[("store.py", store), ("tests/test_store.py", test)]);
    sandbox.edit("store.py", "len(USERS)", "len(USERS) + 0");
    assert_ends(&run(&sandbox, RUN), 0, "passes only when it runs whole: tests/test_store.py");
    let again = run(&sandbox, RUN);
    assert!(again.code == Some(0) && !again.stderr.contains("failed"), "{again:#?}");
}

#[test]
fn a_recording_survives_branches_worktrees_and_export() {
    let sandbox = cart();
    sandbox.git(&["switch", "--quiet", "--create", "other"]);
    sandbox.edit("cart.py", "return VAT", "return VAT + fee() * 0");
    assert_ends(&run(&sandbox, RUN), 0, "1 passed");
    sandbox.commit("other");
    sandbox.git(&["switch", "--quiet", "main"]);
    sandbox.edit("cart.py", "return 1", "return 0");
    assert_cases(&sandbox, &["size"]);

    sandbox.git(&["worktree", "add", "--quiet", "../second", "other"]);
    sandbox.edit("../second/cart.py", "return FEE", "return 0");
    assert_eq!(report(&sandbox, &["--worktree", "HEAD", "../second"])["cases"]["selected"], 2);

    assert_ends(&run(&sandbox, &["--export", "../grabación"]), 0, "test files exported: 6");
    std::fs::remove_dir_all(sandbox.cache()).unwrap();
    assert_eq!(report(&sandbox, &["--worktree"])["learned"], false);
    assert_ends(&run(&sandbox, &["--import", "README.md"]), 1, "README.md is damaged, or is no recording");
    assert_ends(&run(&sandbox, &["--import", "../grabación"]), 0, "test files imported: 6");
    assert_cases(&sandbox, &["size"]);
}

#[test]
fn another_lock_file_or_runtime_or_a_damaged_recording_runs_everything() {
    let sandbox = cart();
    sandbox.write("uv.lock", "2\n");
    sandbox.commit("upgrade");
    sandbox.edit("cart.py", "return FEE", "return FEE + 0");
    assert_all(&report(&sandbox, &["--worktree"]), "uv.lock has changed since");
    assert_ends(&run(&sandbox, RUN), 0, "12 passed");
    assert_cases(&sandbox, &["fee"]);

    let mut elsewhere = with_pytest(&sandbox, &["--worktree", "--json"]);
    assert_all(
        &Run::of(elsewhere.env("VIRTUAL_ENV", tools().join("linters"))).json(),
        "the runtime for python",
    );

    let stored =
        std::fs::read_dir(sandbox.cache().join("recordings")).unwrap().next().unwrap().unwrap().path();
    let whole = std::fs::read(&stored).unwrap();
    for at in (0..whole.len()).step_by(whole.len() / 7) {
        let mut flipped = whole.clone();
        flipped[at] ^= 1;
        for damaged in [&flipped[..], &whole[..at]] {
            std::fs::write(&stored, damaged).unwrap();
            assert_all(&report(&sandbox, &["--worktree"]), "is damaged");
        }
    }
    assert_ends(&run(&sandbox, RUN), 0, "12 passed");
    assert_cases(&sandbox, &["fee"]);
}

#[test]
fn unittest_is_recorded_case_by_case() {
    let test = "import unittest\nimport lib\n\nclass T(unittest.TestCase):\n    def test_one(self):\n        self.assertEqual(lib.one(), 1)\n    def test_two(self):\n        with self.subTest():\n            self.assertEqual(lib.two(), 2)\n    @unittest.skip('later')\n    def test_later(self):\n        pass\n\nclass U(unittest.TestCase):\n    @classmethod\n    def setUpClass(cls):\n        raise unittest.SkipTest('never')\n    def test_it(self):\n        pass\n";
    let sandbox = committed(&[SHOP[0], SHOP[2], ("tests/test_it.py", test)]);
    assert_ends(&run(&sandbox, &["--learn"]), 0, "learned what 1 test file runs");
    sandbox.edit("lib.py", "return 2", "return 0");
    assert_eq!(
        report(&sandbox, &["--worktree"])["cases"]["in_part"]["tests/test_it.py"],
        serde_json::json!(["T.test_two"])
    );
    assert_ends(&run(&sandbox, RUN), 1, "failures=1");
}

#[test]
fn a_recording_of_the_disk_holds_for_a_commit() {
    let sandbox = cart();
    gb_workspace::platform::link_folder("tests".as_ref(), &sandbox.project.join("linked")).unwrap();
    sandbox.commit("link");
    assert_ends(&run(&sandbox, &["--learn"]), 0, "learned what");
    sandbox.edit("cart.py", "return FEE", "return 0");
    sandbox.commit("edit");
    assert_eq!(
        report(&sandbox, &[])["cases"]["in_part"]["tests/test_cart.py"],
        serde_json::json!(["test_fee"])
    );
}
