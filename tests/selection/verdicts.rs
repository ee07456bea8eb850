//! Projects on which a guess from the configuration would be green where the runner is red, or the reverse.

use super::*;

const CASE: &str = "import unittest\n\nclass T(unittest.TestCase):\n    def test_it(self):\n        pass\n";

#[test]
fn a_plain_class_beside_a_test_case_needs_pytest() {
    for bases in ["(object)", "(Base)"] {
        let test = format!(
            "import lib\n\nclass Base:\n    pass\n\nclass TestOne{bases}:\n    def test_it(self):\n        assert lib.one() == 1\n"
        );
        let sandbox = committed(&[SHOP[0], SHOP[2], ("tests/test_a.py", CASE), ("tests/test_b.py", &test)]);
        sandbox.edit("lib.py", "return 1", "return 0");
        assert_ends(&run(&sandbox, RUN), 1, "1 failed");
    }
}

#[test]
fn a_test_that_gb_has_never_heard_of_runs() {
    let conftest = "import pytest\n\ndef pytest_collect_file(file_path, parent):\n    if file_path.name == 'odd.py':\n        return pytest.Module.from_parent(parent, path=file_path)\n";
    let patterns = ("pytest.ini", "[pytest]\npythonpath = .\npython_files = tests/*.py\n");
    for more in
        [[patterns, ("tests/api/odd.py", SHOP[4].1)], [("conftest.py", conftest), ("qa/odd.py", SHOP[4].1)]]
    {
        let sandbox = shop(&[&more[..], &[("tests/test_two.py", SHOP[5].1)]].concat());
        sandbox.edit("lib.py", "return 2", "return 0");
        assert_ends(&run(&sandbox, RUN), 1, "1 failed");
    }
}

#[test]
fn what_the_runner_ignores_stays_ignored() {
    let live = ("tests/live/test_live.py", "import lib\n\ndef test_it():\n    assert lib.one() == 5\n");
    for settings in [
        ("pytest.ini", "[pytest]\npythonpath = .\naddopts = --ignore=tests/live\n"),
        ("tests/conftest.py", "collect_ignore = ['live']\n"),
    ] {
        let sandbox = shop(&[live, settings]);
        sandbox.edit("lib.py", "return 1", "return 0 + 1");
        assert_ends(&run(&sandbox, RUN), 0, "1 passed");
    }
}

#[test]
fn a_test_that_ends_the_runner_is_no_pass() {
    let sandbox =
        shop(&[("tests/test_a.py", "import lib, os\n\ndef test_it():\n    lib.one() or os._exit(0)\n")]);
    sandbox.edit("lib.py", "return 1", "return 0");
    assert_ends(&run(&sandbox, RUN), 5, "selected, and not run: tests/test_a.py, tests/test_one.py");
}

#[test]
fn a_member_of_a_workspace_is_reached_from_another() {
    let sandbox = committed(&[
        ("pyproject.toml", "[tool.uv.workspace]\nmembers = ['core', 'api']\n"),
        ("core/pyproject.toml", "[project]\nname = 'core'\n"),
        ("core/src/core/__init__.py", "def one():\n    return 1\n"),
        ("core/tests/test_core.py", SHOP[5].1),
        ("api/pyproject.toml", "[project]\nname = 'api'\n"),
        ("api/src/api/__init__.py", "from core import one\n\ndef get():\n    return one()\n"),
        ("api/tests/test_api.py", "import api\n\ndef test_it():\n    assert api.get() == 1\n"),
    ]);
    sandbox.edit("core/src/core/__init__.py", "1", "0");
    assert_selects(&sandbox, &["api/tests/test_api.py"]);
}

#[test]
fn an_edit_of_the_same_size_and_second_is_seen() {
    let sandbox = shop(&[]);
    let file = sandbox.project.join("lib.py");
    let written = file.metadata().unwrap().modified().unwrap();
    assert_ends(&run(&sandbox, &["--run"]), 0, "3 passed");
    sandbox.edit("lib.py", "return 1", "return 0");
    std::fs::File::options().write(true).open(&file).unwrap().set_modified(written).unwrap();
    assert_ends(&run(&sandbox, RUN), 1, "1 failed");
}

#[test]
fn a_project_made_by_django_gets_its_own_runner() {
    let sandbox = Sandbox::with(&[(".gitignore", "__pycache__\n")]);
    for words in [["startproject", "site_", "."].as_slice(), &["startapp", "shop"]] {
        let made = Run::of(
            sandbox.command(tools().join("frameworks/bin/python")).args(["-m", "django"]).args(words),
        );
        assert_eq!(made.code, Some(0), "{made:?}");
    }
    sandbox.write("shop/prices.py", LIB);
    let case = |name: &str, value: u8| {
        format!("    def test_{name}(self):\n        self.assertEqual(prices.{name}(), {value})\n")
    };
    sandbox.write(
        "shop/tests.py",
        format!(
            "from django.test import TestCase\nfrom . import prices\n\nclass Prices(TestCase):\n{}{}",
            case("one", 1),
            case("two", 2)
        ),
    );
    sandbox.commit("start");
    assert_ends(&run(&sandbox, &["--learn"]), 0, "Creating test database");
    sandbox.edit("shop/prices.py", "return 1", "return 0");
    assert_ends(&run(&sandbox, RUN), 1, "Ran 1 test");
}

fn go_test(imported: &str) -> String {
    format!(
        "package t\n\nimport (\n\ta \"{imported}\"\n\t\"testing\"\n)\n\nfunc TestIt(t *testing.T) {{\n\tif a.Get() != 1 {{\n\t\tt.Fail()\n\t}}\n}}\n"
    )
}

fn go_relay(imported: &str) -> String {
    format!("package relay\n\nimport a \"{imported}\"\n\nfunc Get() int {{ return a.Get() }}\n")
}

const GO_SOURCE: &str = "package a\n\nfunc Get() int { return 1 }\n";
const GO_MODULE: (&str, &str) = ("go.mod", "module m\n\ngo 1.22\n");

#[test]
fn a_go_test_is_reached_through_generated_code() {
    let generated = format!("// Code generated by a tool. DO NOT EDIT.\n\n{}", go_relay("m/a"));
    let sandbox = committed(&[
        GO_MODULE,
        ("a/a.go", GO_SOURCE),
        ("relay/r.pb.go", &generated),
        ("t/a_test.go", &go_test("m/relay")),
        ("u/a_test.go", "package u\n"),
    ]);
    sandbox.edit("a/a.go", "1", "2");
    assert_selects(&sandbox, &["t/a_test.go"]);
    assert_ends(&at_home(&sandbox, RUN), 1, "--- FAIL: TestIt");
}

#[test]
fn a_go_package_with_no_test_has_to_compile() {
    let sandbox = committed(&[
        GO_MODULE,
        ("a/a.go", &format!("{GO_SOURCE}\nfunc Old() {{}}\n")),
        ("cmd/main.go", "package main\n\nimport \"m/a\"\n\nfunc main() { a.Old() }\n"),
        ("t/a_test.go", &go_test("m/a")),
    ]);
    sandbox.edit("a/a.go", "Old", "New");
    assert_ends(&at_home(&sandbox, RUN), 1, "undefined: a.Old");
}

#[test]
fn a_replacement_applies_to_go_dependencies() {
    let module = "module m\n\ngo 1.22\n\nrequire (\n\tx.example/relay v0.0.0\n\tx.example/a v0.0.0\n)\n\nreplace x.example/a => ./fork\n\nreplace x.example/relay => ../relay\n";
    let sandbox = committed(&[
        ("go.mod", module),
        ("fork/go.mod", "module x.example/a\n"),
        ("fork/a.go", GO_SOURCE),
        ("t/a_test.go", &go_test("x.example/relay")),
    ]);
    sandbox.write("../relay/go.mod", "module x.example/relay\n\nrequire x.example/a v0.0.0\n");
    sandbox.write("../relay/r.go", go_relay("x.example/a"));
    sandbox.edit("fork/a.go", "1", "2");
    assert_ends(&at_home(&sandbox, RUN), 1, "--- FAIL: TestIt");
}

#[test]
fn a_test_outside_the_runners_reach_is_not_run() {
    let test = "package shop;\npublic class OneIT {\n  @org.junit.Test public void it() { assert One.get() == 1; }\n}\n";
    let sandbox = languages::java(&[("src/test/java/shop/OneIT.java", test)]);
    sandbox.edit("src/main/java/shop/One.java", "return 0", "return 0 + 1");
    assert_ends(&at_home(&sandbox, RUN), 5, "selected, and not run: src/test/java/shop/OneIT.java\n");

    let sandbox = committed(&[
        (".gitignore", "target\nCargo.lock\n"),
        (
            "Cargo.toml",
            "[package]\nname = 'app'\nedition = '2021'\n[dependencies]\npart = { path = 'part' }\n",
        ),
        ("src/lib.rs", "#[test]\nfn it() {}\n"),
        ("part/Cargo.toml", "[package]\nname = 'part'\nedition = '2021'\n"),
        ("part/src/lib.rs", "#[test]\nfn it() { assert_eq!(1, 1) }\n"),
    ]);
    sandbox.edit("part/src/lib.rs", "1, 1", "1, 2");
    assert_ends(&at_home(&sandbox, RUN), 5, "selected, and not run: part/src/lib.rs\n");
    assert_eq!(at_home(&sandbox, &["--worktree", "--run", "--allow-empty"]).code, Some(0));
}

#[test]
fn a_runner_that_would_watch_ends() {
    let test = "import { test } from 'vitest';\ntest('it', () => {});\n";
    for (script, name, test) in [
        ("vitest", "a.test.mjs", test),
        ("vitest watch", "a.test.mjs", test),
        ("jest --watchAll", "a.test.js", "test('it', () => {});\n"),
        ("mocha --watch", "test/a.js", "it('is', () => {});\n"),
    ] {
        let sandbox = committed(&[
            ("package.json", &format!(r#"{{"scripts": {{"test": "{script}"}}}}"#)),
            (".gitignore", "node_modules\n"),
            (name, test),
        ]);
        install(&sandbox, "npm");
        assert_ends(&run(&sandbox, &["--run"]), 0, "test files run: 1");
    }
}
