//! Which tests a change selects.

use super::*;

/// Whether breaking `lib.one` selects a test that is added with these files.
#[track_caller]
fn assert_reached_through(files: &[(&str, &str)]) {
    let sandbox = shop(files);
    sandbox.edit("lib.py", "return 1", "return 0");
    assert_selects(&sandbox, &["tests/test_it.py", "tests/test_one.py"]);
}

#[test]
fn a_function_selects_its_own_tests_and_says_why() {
    let sandbox = shop(&[]);
    assert_selects(&sandbox, &[]);
    sandbox.edit("lib.py", "return 1", "return 0");
    assert_selects(&sandbox, &["tests/test_one.py"]);
    assert_eq!(report(&sandbox, &["--worktree"])["symbols"], serde_json::json!(["lib.one"]));
    let why = sandbox.gb(&["tests", "--worktree", "--why", "tests/test_one.py"]).stdout;
    assert!(
        why.ends_with("  lib.one changed  lib.py\n  tests.test_one.test_one calls it  tests/test_one.py\n"),
        "{why}"
    );
    assert_eq!(sandbox.gb(&["tests", "--worktree", "--why", "lib.py"]).code, Some(2));
    assert_eq!(sandbox.gb(&["tests", "--worktree", "--brief"]).stdout.lines().count(), 1);
}

#[test]
fn the_chain_is_told_in_spanish() {
    let sandbox = shop(&[]);
    sandbox.edit("lib.py", "return 1", "return 0");
    let mut command = sandbox.gb_command(&["tests", "--worktree", "--why", "tests/test_one.py"]);
    let why = Run::of(command.env("GB_LANG", "es")).stdout;
    assert!(why.contains("lib.one cambió") && why.contains("test_one lo llama"), "{why}");
}

#[test]
fn a_test_may_be_a_method_and_live_anywhere() {
    let test = "import lib\n\nclass TestIt:\n    def test_it(self):\n        assert lib.one()\n";
    let sandbox = shop(&[("app/it_test.py", test)]);
    sandbox.edit("lib.py", "return 1", "return 0");
    assert_selects(&sandbox, &["app/it_test.py", "tests/test_one.py"]);
}

#[test]
fn the_configuration_says_what_a_test_is() {
    let config = "[pytest]\ntestpaths = qa\npython_files =\n    check_*.py\n";
    for config in [config, &config.replace('\n', "\r"), &config.replace(']', "]  # ours")] {
        let sandbox = shop(&[("pytest.ini", config), ("qa/check_it.py", SHOP[3].1)]);
        sandbox.edit("lib.py", "return 1", "return 0");
        assert_selects(&sandbox, &["qa/check_it.py"]);
    }
}

#[test]
fn a_method_is_reached_on_a_value_of_unknown_type() {
    let class = "import lib\n\nclass K:\n    def m(self):\n        return lib.one()\n";
    let test = "import pickle\nimport k\n\ndef test_it():\n    assert pickle.loads(b'').m()\n";
    assert_reached_through(&[("k.py", class), ("tests/test_it.py", test)]);
}

#[test]
fn a_method_that_only_a_library_calls_is_reached_through_its_class() {
    let class =
        "import lib\n\nclass K:\n    def write(self, text):\n        lib.one()\n\nclass Sub(K):\n    pass\n";
    let test = "from k import Sub\n\ndef test_it():\n    print(file=Sub())\n";
    assert_reached_through(&[("k.py", class), ("tests/test_it.py", test)]);
}

#[test]
fn a_special_method_is_reached_through_its_class_and_not_through_every_subscript() {
    let class = "import lib\n\nclass K:\n    def __getitem__(self, at):\n        return lib.one()\n";
    assert_reached_through(&[
        ("k.py", class),
        ("first.py", "def first(items):\n    return items[0]\n"),
        (
            "tests/test_it.py",
            "from k import K\nfrom first import first\n\ndef test_it():\n    assert first(K())\n",
        ),
        ("tests/test_list.py", "from first import first\n\ndef test_it():\n    assert first([1])\n"),
    ]);
}

#[test]
fn a_fixture_leads_to_its_users() {
    let conftest = "import pytest\nimport lib\n\n@pytest.fixture\ndef number():\n    return lib.one()\n";
    for test in [
        "def test_it(number):\n    assert number\n",
        "import pytest\npytestmark = pytest.mark.usefixtures('number')\n",
    ] {
        assert_reached_through(&[("tests/conftest.py", conftest), ("tests/test_it.py", test)]);
    }
}

#[test]
fn dynamic_dispatch_widens() {
    let test = ("tests/test_it.py", "from k import go\n\ndef test_it():\n    assert go('o' + 'ne')\n");
    for module in [
        "import lib\n\ndef go(name):\n    return getattr(lib, name)()\n",
        "from lib import one\n\ndef go(name):\n    return globals()[name]()\n",
        "import lib\nALL = {'a': lib.one}\n\ndef go(name):\n    return ALL[name]()\n",
        "import lib\nimport hub\n\n@hub.on\ndef handler():\n    lib.one()\n\ndef go(name):\n    hub.fire()\n",
        "import importlib\n\ndef go(name):\n    return importlib.import_module(name)\n",
    ] {
        assert_reached_through(&[("k.py", module), test]);
    }
}

#[test]
fn a_default_argument_runs_at_import() {
    let module = "import lib\n\ndef a(\n    x=lib.one(),\n):\n    return x\n\ndef b():\n    return a()\n\ndef c():\n    return 1\n";
    let test = "from k import c\n\ndef test_it():\n    assert c()\n";
    let sandbox = shop(&[
        ("k.py", module),
        ("tests/test_it.py", test),
        ("tests/test_b.py", "import k\n\ndef test_b():\n    k.b()\n"),
    ]);
    sandbox.edit("lib.py", "return 1", "return 0");
    assert_selects(&sandbox, &["tests/test_b.py", "tests/test_it.py", "tests/test_one.py"]);
}

#[test]
fn an_import_that_was_broken_before_is_no_doubt() {
    let sandbox = shop(&[("tests/samples/broken.py", "from lib import absent\n")]);
    sandbox.edit("lib.py", "return 1", "return 0");
    assert_selects(&sandbox, &["tests/test_one.py"]);
}

#[test]
fn a_sample_that_no_test_loads_leads_to_no_test() {
    let sandbox = shop(&[
        ("examples/demo.py", "import lib\n\nclass Demo:\n    def go(self):\n        lib.one()\n"),
        ("tests/test_it.py", "def test_it(thing):\n    thing.go()\n"),
    ]);
    sandbox.edit("lib.py", "return 1", "return 0");
    assert_selects(&sandbox, &["tests/test_one.py"]);
}

#[test]
fn a_declared_edge_is_followed() {
    assert_reached_through(&[(".gb-boundaries", "tests.test_it => lib\n"), ("tests/test_it.py", SHOP[5].1)]);
}

#[test]
fn a_test_that_launches_programs_is_always_added() {
    assert_reached_through(&[("tests/test_it.py", "import subprocess\n")]);
}

#[test]
fn a_constant_and_a_function_select_the_tests_of_both() {
    let test = "from rates import VAT\n\ndef test_it():\n    assert VAT == 21\n";
    let sandbox = shop(&[("rates.py", "VAT = 21\n"), ("tests/test_it.py", test)]);
    sandbox.edit("rates.py", "21", "4");
    sandbox.edit("lib.py", "return 2", "return 0");
    assert_selects(&sandbox, &["tests/test_it.py", "tests/test_two.py"]);
}

#[test]
fn what_cannot_be_accounted_for_selects_everything() {
    for (path, text, reason) in [
        ("app.cfg", "a = 2\n", "app.cfg is not source"),
        ("rates.bin", "\0\0", "rates.bin is not source"),
        ("uv.lock", "a = 1\n", "the lock file uv.lock changed"),
        ("package.json", "{}\n", "package.json changed, and it says what is installed"),
        ("tests/fixtures/page.md", "a\n", "page.md is not source"),
        ("tests/conftest.py", "x = 1\n", "sets up the tests"),
        ("lib.py", "def one(:\n", "does not parse"),
        ("lib.py", "def one():\n    return 1\n", "import is broken"),
        ("plugin.py", "x = 1\n", "no test imports"),
        ("tool.lua", "print(1)\n", "not been measured for lua"),
    ] {
        let sandbox = shop(&[("app.cfg", "entry = plugin:main\n")]);
        sandbox.write(path, text);
        assert_all(&report(&sandbox, &["--worktree"]), reason);
    }
}

#[test]
fn a_manual_mock_selects_the_tests_of_its_module() {
    let sandbox = committed(&[
        ("package.json", r#"{"scripts": {"test": "jest"}}"#),
        ("src/db.js", "exports.read = () => 1;\n"),
        ("src/__mocks__/db.js", "exports.read = () => 2;\n"),
        ("src/db.test.js", "jest.mock('./db');\nconst db = require('./db');\n"),
        ("src/other.test.js", "test('a', () => {});\n"),
    ]);
    sandbox.edit("src/__mocks__/db.js", "2", "3");
    assert_selects(&sandbox, &["src/db.test.js"]);
}

#[test]
fn a_large_project_gets_the_answers_of_a_small_one() {
    let plugin = "import lib\n\ndef hook():\n    return lib.one()\n";
    for more in [&[][..], &[("plugin.py", plugin), ("app.cfg", "entry = plugin:hook\n")]] {
        let [small, large] = [0, 600].map(|fillers| {
            let sandbox = shop(more);
            (0..fillers).for_each(|number| drop(sandbox.write(format!("filler/m{number}.py"), "")));
            sandbox.commit("more");
            sandbox.edit("lib.py", "return 1", "return 0");
            report(&sandbox, &["--worktree"])
        });
        assert_eq!(small["todo"], !more.is_empty(), "{small}");
        for key in ["todo", "motivo", "tests", "symbols"] {
            assert!(!small[key].is_null() && small[key] == large[key], "{key}: {small} {large}");
        }
    }
}

#[test]
fn prose_images_and_ci_select_only_the_tests_that_can_read_files() {
    let reader = ("tests/test_it.py", "def test_it():\n    assert open('a' + '.md').read()\n");
    for path in ["CHANGELOG.md", "docs/índice.rst", "logo.png", ".github/workflows/ci.yml", "LICENSE"] {
        let sandbox = shop(&[]);
        sandbox.write(path, "\0a\n");
        assert_selects(&sandbox, &[]);
        sandbox.edit("lib.py", "return 1", "return 0");
        assert_selects(&sandbox, &["tests/test_one.py"]);
        let sandbox = shop(&[reader]);
        sandbox.write(path, "a\n");
        assert_selects(&sandbox, &["tests/test_it.py"]);
    }
}

#[test]
fn a_rule_declares_paths_inert() {
    let sandbox = shop(&[(".gb-boundaries", "\u{feff}inert: deploy/, # ours\r\n  *.csv\r\n")]);
    sandbox.write("deploy/main.tf", "a\n");
    sandbox.write("data/años.csv", "a\n");
    assert_selects(&sandbox, &[]);
    assert_eq!(sandbox.gb(&["graph", "--gate", "--allow-empty"]).code, Some(0));
    sandbox.write("data/a.json", "1\n");
    assert_all(&report(&sandbox, &["--worktree"]), "a.json is not source");
}

#[test]
fn a_module_that_no_test_loads_is_untested() {
    let loader = "import importlib\n\ndef test_it():\n    importlib.import_module('to' + 'ol')\n";
    for (more, selected) in [(&[][..], &[][..]), (&[("tests/test_it.py", loader)], &["tests/test_it.py"])] {
        let sandbox = shop(&[&[("tool.py", "def go():\n    return 1\n")], more].concat());
        sandbox.edit("tool.py", "1", "2");
        assert_selects(&sandbox, selected);
        assert_ends(&run(&sandbox, RUN), 0, "changed, and untested: tool\n");
    }
    let sandbox = shop(&[("app/admin.py", "from django.contrib import admin\nx = 1\n")]);
    sandbox.edit("app/admin.py", "1", "2");
    assert_all(&report(&sandbox, &["--worktree"]), "a framework may load");
}

#[test]
fn a_method_named_exec_launches_nothing() {
    let sandbox = shop(&[("tests/test_it.py", "def test_it(db):\n    db.exec('select 1')\n")]);
    sandbox.edit("lib.py", "return 1", "return 0");
    assert_selects(&sandbox, &["tests/test_one.py"]);
}

#[test]
fn a_launch_makes_opaque_only_the_tests_that_reach_it() {
    let shared = "package util\n\nimport \"os/exec\"\n\nfunc Page() { exec.Command(\"less\").Run() }\n\nfunc Start(name string) { exec.Command(name).Run() }\n\nfunc Plain() {}\n";
    let test = |call: &str| {
        format!(
            "package p\n\nimport (\n\t\"m/util\"\n\t\"testing\"\n)\n\nfunc TestIt(t *testing.T) {{ util.{call} }}\n"
        )
    };
    let sandbox = committed(&[
        ("go.mod", "module m\n\ngo 1.22\n"),
        ("util/util.go", shared),
        ("util/mock.go", "// Code generated by a tool. DO NOT EDIT.\n\npackage util\n\ntype Mock struct{}\n"),
        ("page/a_test.go", &test("Page()")),
        ("plain/a_test.go", &test("Plain()")),
        ("start/a_test.go", &test("Start(\"x\")")),
        ("other/a.go", "package other\n\nconst A = 1\n"),
    ]);
    sandbox.edit("other/a.go", "1", "2");
    assert_selects(&sandbox, &["start/a_test.go"]);

    let test = |name: &str| format!("import {{ {name} }} from './util.js';\ntest('it', () => {name}());\n");
    let sandbox = committed(&[
        ("package.json", r#"{"scripts": {"test": "jest"}}"#),
        (
            "util.js",
            "import { spawn } from 'node:child_process';\nexport function start(name) { spawn(name) }\nexport function plain() {}\n",
        ),
        ("start.test.js", &test("start")),
        ("plain.test.js", &test("plain")),
        ("other.js", "export const a = 1;\n"),
    ]);
    sandbox.edit("other.js", "1", "2");
    assert_selects(&sandbox, &["start.test.js"]);
}

#[test]
fn a_module_that_a_test_may_import_under_another_path_is_a_doubt() {
    let changed = |more: &[(&str, &str)]| {
        let sandbox = shop(&[&[("code/tool.py", "x = 1\n")], more].concat());
        sandbox.edit("code/tool.py", "1", "2");
        sandbox
    };
    let appended = changed(&[("tests/test_it.py", "import sys\nsys.path.append('code')\nimport tool\n")]);
    assert_all(&report(&appended, &["--worktree"]), "no test imports");

    // A manifest that gives the folder another name settles it.
    let mapped = ("pyproject.toml", "[tool.setuptools]\npackage-dir = { mine = 'code' }\n");
    assert_selects(&changed(&[mapped, ("tests/test_it.py", "import mine.tool\n")]), &["tests/test_it.py"]);
}
