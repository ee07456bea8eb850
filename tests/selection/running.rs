//! `--run`, `--isolated` and `--union`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use super::*;

#[test]
fn pytest_gets_the_selection_whatever_its_names() {
    let sandbox = shop(&[("-x $(año)/test_odd.py", SHOP[5].1), ("-k; é/test_odder.py", SHOP[3].1)]);
    assert_ends(&run(&sandbox, RUN), 0, "nothing changed");
    sandbox.edit("lib.py", "return 1", "return 0");
    assert_ends(&run(&sandbox, RUN), 1, "2 failed in");
}

#[test]
fn unittest_runs_and_no_tests_is_not_green() {
    let test = "import unittest\nimport lib\n\nclass T(unittest.TestCase):\n    def test_it(self):\n        self.assertEqual(lib.one(), 1)\n";
    let sandbox = committed(&[SHOP[0], SHOP[2], ("tests/test_it.py", test)]);
    sandbox.edit("lib.py", "return 1", "return 0");
    assert_ends(&run(&sandbox, RUN), 1, "Ran 1 test");
    sandbox.edit("tests/test_it.py", "def test_it", "def off");
    assert_ends(&run(&sandbox, RUN), 5, "no tests ran");
}

#[test]
fn node_gets_the_selection() {
    let test = "require('node:test')('a', () => require('node:assert').equal(require('../a.js'), 1));\n";
    let sandbox = committed(&[
        ("package.json", r#"{"scripts": {"test": "node --test"}}"#),
        ("a.js", "module.exports = 1;\n"),
        ("test/a.js", test),
        ("test/b.js", "require('node:test')('b', () => {});\n"),
    ]);
    sandbox.edit("a.js", "1", "2");
    assert_ends(&run(&sandbox, RUN), 1, "fail 1\n# cancelled 0\n# skipped 1\n");
}

#[test]
fn go_selects_whole_packages() {
    let sandbox = committed(&[
        ("go.mod", "module m\n\ngo 1.20\n"),
        ("a/a.go", "package a\n\nfunc A() int { return 1 }\n"),
        ("a/init.go", "package a\n\nfunc init() { println(1) }\n"),
        ("b/b.go", "package b\n\nimport \"m/a\"\n\nvar B = a.A()\n"),
        ("b/b_test.go", "package b\n"),
        ("c/c_test.go", "package c\n"),
    ]);
    sandbox.edit("a/init.go", "1", "2");
    assert_selects(&sandbox, &["b/b_test.go"]);
}

#[test]
fn minitest_runs_and_an_unknown_runner_exits_3() {
    let test = "require 'minitest/autorun'\nclass T < Minitest::Test\n  def test_it\n    assert_equal 1, 1\n  end\nend\n";
    let sandbox = committed(&[("test/a_test.rb", test)]);
    sandbox.edit("test/a_test.rb", "1, 1", "1, 2");
    assert_ends(&run(&sandbox, RUN), 1, "1 failures");
    let sandbox = committed(&[("test/a_test.c", "int a;\n")]);
    assert_ends(&run(&sandbox, &["--run"]), 3, "no test runner is known");
}

#[test]
fn an_isolated_run_sees_only_what_is_staged() {
    let sandbox = shop(&[]);
    sandbox.edit("lib.py", "return 1", "return 0");
    sandbox.git(&["add", "lib.py"]);
    sandbox.edit("lib.py", "return 0", "return 1");
    sandbox.write("notes.txt", "a");
    let index = || std::fs::read(sandbox.project.join(".git/index")).unwrap();
    let before = index();
    assert_ends(&run(&sandbox, &["--staged", "--run", "--isolated"]), 1, "left out: notes.txt\nfailed");
    assert_eq!(index(), before);
    sandbox.write("tests/test_new.py", SHOP[5].1);
    assert_ends(&run(&sandbox, &["--worktree", "--run", "--isolated"]), 1, "is not in the isolated copy");
}

#[test]
fn an_interrupted_run_leaves_nothing() {
    let test = "import time\n\ndef test_it(capfd):\n    with capfd.disabled():\n        print('started', flush=True)\n    time.sleep(60)\n";
    let sandbox = shop(&[]);
    sandbox.write("tests/test_one.py", test);
    let scratch = sandbox.root.join("tmp");
    std::fs::create_dir(&scratch).unwrap();
    let mut command = with_pytest(&sandbox, &["--worktree", "--run", "--isolated"]);
    let mut gb = command.env("TMPDIR", &scratch).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(gb.stderr.take().unwrap()).lines();
    assert!(lines.any(|it| it.unwrap().contains("started")));
    Run::of(sandbox.command("sh").args(["-c", "kill -INT $0", &gb.id().to_string()]));
    assert_eq!(gb.wait().unwrap().code(), Some(130));
    assert_eq!(std::fs::read_dir(scratch).unwrap().count(), 0);
}

#[test]
fn a_red_union_of_green_worktrees_is_pointed_out() {
    let sandbox = shop(&[]);
    assert_eq!(run(&sandbox, &["--union"]).code, Some(2));
    assert_ends(&run(&sandbox, &["--run", "--union"]), 0, "no worktree has");
    sandbox.git(&["worktree", "add", "--quiet", "../other"]);
    sandbox.edit("lib.py", "LIMIT = 3", "LIMIT = 4");
    sandbox
        .write("../other/tests/test_apart.py", "import lib\n\ndef test_it():\n    assert lib.LIMIT == 3\n");
    assert_ends(&run(&sandbox, &["--run", "--union"]), 1, "their union is red");
    sandbox.edit("../other/lib.py", "LIMIT = 3", "LIMIT = 1 + 2");
    assert_ends(&run(&sandbox, &["--run", "--union"]), 1, "do not apply");
}
