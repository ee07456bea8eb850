//! How far a change to what Python runs at import reaches, given a recording.

use super::*;

fn test_of(imports: &str, check: &str) -> String {
    format!("import {imports}\n\n\ndef test_it():\n    assert {check}\n")
}

#[test]
fn a_main_block_counts_only_for_those_who_run_the_file() {
    let tool = "LIMIT = 1\n\nif __name__ == \"__main__\":\n    print(LIMIT)\nelse:\n    print(\"loaded\")\n";
    let sandbox = learned(&[
        ("tool.py", tool),
        ("tests/test_import.py", &test_of("tool", "True")),
        ("tests/test_quick.py", &test_of("tool", "True")),
        ("tests/test_limit.py", &test_of("tool", "tool.LIMIT")),
        ("tests/test_main.py", &test_of("runpy", "runpy.run_path('tool.py', run_name='__main__')")),
    ]);
    sandbox.edit("tool.py", "LIMIT = 1", "LIMIT = 2");
    assert_selects(&sandbox, &["tests/test_limit.py", "tests/test_main.py"]);
    sandbox.edit("tool.py", "loaded", "imported");
    assert_eq!(report(&sandbox, &["--worktree"])["n_tests"], 4);
    sandbox.git(&["checkout", "--quiet", "."]);
    sandbox.edit("tool.py", "print(LIMIT)", "print(absent)");
    assert_ends(&run(&sandbox, RUN), 1, "NameError");
}

#[test]
fn a_module_that_a_function_imports_counts_for_those_who_enter_that_function() {
    let front = "def plain():\n    return 1\n\n\ndef pager():\n    import heavy\n\n    return heavy.SIZE\n";
    let tests = [
        ("tests/test_pager.py", test_of("front", "front.pager()")),
        ("tests/test_pager_again.py", test_of("front", "front.pager()")),
        ("tests/test_plain.py", test_of("front", "front.plain()")),
    ];
    let tests = tests.each_ref().map(|(path, text)| (*path, text.as_str()));
    let kept = front.replace("    import heavy", "    global heavy\n    import heavy");
    for (text, selected) in [(front, 2), (&kept, 3)] {
        let sandbox =
            learned(&[&[("front.py", text), ("heavy.py", "SIZE = 1\nprint(1)\n")], &tests[..]].concat());
        sandbox.edit("heavy.py", "print(1)", "print(2)");
        assert_selects(&sandbox, &tests.map(|(path, _)| path)[..selected]);
    }
}

#[test]
fn a_cache_that_only_tests_fill_changes_no_import() {
    let store = "import lib\n\nCACHE = {}\n\n\ndef get(key):\n    if key not in CACHE:\n        CACHE[key] = lib.one() if key else 0\n    return CACHE[key]\n\n\nprint(get(0))\n";
    let sandbox = learned(&[
        ("store.py", store),
        ("tests/test_fills.py", &test_of("store", "store.get(1)")),
        ("tests/test_finds.py", &test_of("store", "store.get(1)")),
        ("tests/test_loads.py", &test_of("store", "True")),
    ]);
    sandbox.edit("lib.py", "return 1", "return 0");
    assert_selects(&sandbox, &["tests/test_fills.py", "tests/test_finds.py", "tests/test_one.py"]);

    let late = "def test_it():\n    import late\n\n    assert late.ONE\n";
    sandbox.git(&["checkout", "--quiet", "."]);
    sandbox.write("late.py", "import store\n\nONE = store.get(1)\n");
    sandbox.write("tests/test_late.py", late);
    sandbox.write("tests/test_later.py", late);
    sandbox.commit("late");
    assert_ends(&run(&sandbox, &["--learn"]), 0, "learned what");
    sandbox.edit("lib.py", "return 1", "return 0");
    assert_ends(&run(&sandbox, RUN), 1, "5 failed");
}

#[test]
fn importing_from_a_module_is_no_use_of_its_getattr() {
    let old = "def new():\n    return 1\n\n\ndef other():\n    return 2\n\n\ndef __getattr__(name):\n    if name == 'old':\n        return globals()['new']\n    raise AttributeError(name)\n";
    let sandbox = learned(&[
        ("names.py", old),
        ("tests/test_old.py", &test_of("names", "names.old")),
        ("tests/test_other.py", "from names import other\n\n\ndef test_it():\n    assert other()\n"),
    ]);
    sandbox.edit("names.py", "def new()", "def new(extra=0)");
    assert_selects(&sandbox, &["tests/test_old.py"]);
    sandbox.git(&["checkout", "--quiet", "."]);
    sandbox.edit("names.py", "AttributeError", "KeyError");
    assert_selects(&sandbox, &["tests/test_old.py", "tests/test_other.py"]);
}

#[test]
fn a_file_that_nothing_loaded_selects_no_test() {
    let sandbox = learned(&[("tests/typing/check.py", "import lib\n\nprint(lib.LIMIT)\n")]);
    sandbox.edit("tests/typing/check.py", "print", "repr");
    sandbox.write("tests/typing/more.py", "import lib\n");
    assert_selects(&sandbox, &[]);
    sandbox.write("tests/plugin.py", "import lib\n");
    assert_all(&report(&sandbox, &["--worktree"]), "tests/plugin.py");
}

#[test]
fn the_chain_names_the_module_that_uses_a_change_while_it_is_loaded() {
    let sandbox = learned(&[
        ("boot.py", "import lib\n\nprint(lib.one())\n"),
        ("tests/test_boot.py", &test_of("boot", "True")),
    ]);
    sandbox.edit("lib.py", "return 1", "return 0");
    let why = sandbox.gb(&["tests", "--worktree", "--why", "tests/test_boot.py"]);
    assert_ends(&why, 0, "lib.one changed  lib.py\n  boot uses it while it is loaded  boot.py\n");
}

#[test]
fn a_field_of_a_form_counts_for_those_who_name_the_form() {
    let forms = "from django import forms\n\n\nclass Name(forms.Form):\n    first = forms.IntegerField(required=True)\n";
    let tests = [
        ("tests/test_loads.py", test_of("inputs", "True")),
        ("tests/test_names.py", test_of("inputs", "inputs.Name.base_fields['first'].required")),
    ];
    let tests = tests.each_ref().map(|(path, text)| (*path, text.as_str()));
    let unknown = "import flask\n\n\nclass Name(flask.Flask):\n    base_fields = {'first': type('A', (), dict(required=True))}\n";
    for (text, first) in [(forms, 1), (unknown, 0)] {
        let sandbox = learned(&[&[("inputs.py", text)], &tests[..]].concat());
        sandbox.edit("inputs.py", "required=True", "required=False");
        assert_selects(&sandbox, &tests.map(|(path, _)| path)[first..]);
    }
}

#[test]
fn a_member_is_a_modules_name_only_where_that_module_is_at_hand() {
    let sandbox = learned(&[
        ("shop/__init__.py", "from . import limits as rules\n"),
        ("shop/limits.py", "pi = 3\n\n\ndef other():\n    return 1\n"),
        ("shop/front.py", "from . import rules\n\n\ndef show():\n    return 1\n"),
        ("tests/test_alias.py", "from shop.front import rules\n\n\ndef test_it():\n    assert rules.pi\n"),
        (
            "tests/test_math.py",
            "import math\nfrom shop.front import show\n\n\ndef test_it():\n    assert show() < math.pi\n",
        ),
        ("tests/test_package.py", &test_of("shop", "shop.rules.pi")),
    ]);
    sandbox.edit("shop/limits.py", "pi = 3", "pi = 0");
    assert_selects(&sandbox, &["tests/test_alias.py", "tests/test_package.py"]);
}

#[test]
fn a_module_under_another_name_may_still_be_searched() {
    let sandbox = shop(&[("tests/test_search.py", &test_of("lib as own", "getattr(own, 'o' + 'ne')()"))]);
    sandbox.edit("lib.py", "return 1", "return 0");
    assert_selects(&sandbox, &["tests/test_one.py", "tests/test_search.py"]);
}

#[test]
fn what_a_module_registers_counts_for_later_tests_too() {
    let registry = "HANDLERS = {}\n\n\ndef load():\n    from app import builtin  # builtin fills it\n\n\ndef get(name):\n    if not HANDLERS:\n        load()\n    return HANDLERS[name]\n";
    let sandbox = learned(&[
        ("app/__init__.py", "from .formats import *\n"),
        ("app/registry.py", registry),
        ("app/builtin.py", "from app.registry import HANDLERS\n\nHANDLERS.update(a=1, b=2)\n"),
        ("app/formats/__init__.py", "from .csv import Csv\n"),
        ("app/formats/csv.py", "import os\n\nCsv = 1\nos.environ['CSV'] = '1'\n"),
        ("tests/test_a.py", &test_of("app.registry", "app.registry.get('a')")),
        ("tests/test_b.py", &test_of("app.registry, os", "app.registry.get('b') and os.environ['CSV']")),
    ]);
    sandbox.edit("app/builtin.py", "b=2", "b=0");
    assert_selects(&sandbox, &["tests/test_a.py", "tests/test_b.py"]);
    sandbox.git(&["checkout", "--quiet", "."]);
    sandbox.write("app/__init__.py", "");
    assert_selects(&sandbox, &["tests/test_a.py", "tests/test_b.py"]);
}

#[test]
fn a_module_that_is_handed_on_may_be_behind_any_member() {
    let core = "import lib\n\n\nclass App:\n    def start(self):\n        self.rules = lib\n\n\nAPP = App()\n\n\ndef app():\n    if not hasattr(APP, 'rules'):\n        APP.start()\n    return APP\n";
    let test = "from core import app\n\n\ndef test_it():\n    assert app().rules.LIMIT\n";
    let sandbox = learned(&[("core.py", core), ("tests/test_a.py", test), ("tests/test_b.py", test)]);
    sandbox.edit("lib.py", "LIMIT = 3", "LIMIT = 0");
    assert_selects(&sandbox, &["tests/test_a.py", "tests/test_b.py"]);
}

#[test]
fn the_recorder_is_silent_while_python_shuts_down() {
    let late = "import logging, os, sys\n\nclass Late:\n    def __del__(self, write=os.write):\n        write(2, b'finalised')\n\nsys.kept = [logging.NullHandler(), Late(), dict(sys.modules)]\n";
    let sandbox = shop(&[("tests/conftest.py", late)]);
    let learned = run(&sandbox, &["--learn"]);
    assert!(learned.stderr.contains("finalised") && !learned.stderr.contains("Error"), "{learned:#?}");
}
