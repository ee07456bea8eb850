use crate::{change, column, missed, report};

/// A path; a test named NAME around BODY, with a place for a MARK; a firm assertion, a vague one, and
/// a skip, which goes into the body unless it ends its line.
const SUITES: &[[&str; 5]] = &[
    [
        "tests/test_a.py",
        "MARKdef test_NAME():\n    f()\n    BODY\n",
        "assert f() == 2",
        "assert f()",
        "@pytest.mark.skip\n",
    ],
    [
        "a.test.js",
        "it('NAME', () => {\n  BODY\n});\n",
        "expect(js()).toBe(2);",
        "expect(js()).toBeTruthy();",
        "this.skip();",
    ],
    [
        "b.test.ts",
        "test('NAME', () => {\n  BODY\n});\n",
        "assert.equal(ts(), 2);",
        "assert.ok(ts());",
        "t.skip();",
    ],
    [
        "c.test.tsx",
        "test('NAME', () => {\n  BODY\n});\n",
        "assert.equal(<A/>, 2);",
        "assert.ok(tsx());",
        "t.todo();",
    ],
    [
        "a_test.go",
        "package a\nfunc TestNAME(t *testing.T) {\n  BODY\n}\n",
        "assert.Equal(t, 2, f())",
        "assert.NotNil(t, f())",
        "t.Skip()",
    ],
    [
        "src/lib.rs",
        "#[test]\nMARKfn NAME() {\n  BODY\n}\n",
        "assert_eq!(f(), 2);",
        "assert!(f().is_some());",
        "#[ignore]\n",
    ],
    [
        "ATest.java",
        "class ATest {\nMARK@Test\nvoid NAME() {\n  BODY\n}\n}\n",
        "assertEquals(2, j());",
        "assertNotNull(j());",
        "@Disabled\n",
    ],
    [
        "BTest.kt",
        "class BTest {\nMARK@Test\nfun NAME() {\n  BODY\n}\n}\n",
        "assertEquals(2, k())",
        "assertNotNull(k())",
        "@Ignore\n",
    ],
    [
        "CSpec.scala",
        "class CSpec {\ntest(\"NAME\") {\n  BODY\n}\n}\n",
        "assert(s() == 2)",
        "assert(s())",
        "ignore(\"x\") {}",
    ],
    [
        "DTests.cs",
        "class DTests {\nMARK[Test]\nvoid NAME() {\n  BODY\n}\n}\n",
        "Assert.AreEqual(2, F());",
        "Assert.IsNotNull(F());",
        "[Ignore]\n",
    ],
    [
        "test_e.c",
        "void test_NAME(void) {\n  BODY\n}\n",
        "TEST_ASSERT_EQUAL(2, f());",
        "TEST_ASSERT_TRUE(f());",
        "TEST_IGNORE();",
    ],
    [
        "f_test.cpp", "TEST(Sum, NAME) {\n  BODY\n}\n", "EXPECT_EQ(2, f());", "EXPECT_TRUE(f());",
        "GTEST_SKIP();",
    ],
    [
        "GTests.swift",
        "class GTests: XCTestCase {\nfunc testNAME() {\n  BODY\n}\n}\n",
        "XCTAssertEqual(2, f())",
        "XCTAssertNotNil(f())",
        "throw XCTSkip()",
    ],
    [
        "spec/h_spec.rb",
        "describe 'h' do\n  it 'NAME' do\n    BODY\n  end\nend\n",
        "expect(f).to eq(2)",
        "assert f",
        "skip",
    ],
    [
        "ITest.php",
        "<?php\nclass ITest {\nfunction testNAME() {\n  BODY\n}\n}\n",
        "$this->assertSame(2, f());",
        "$this->assertNotNull(f());",
        "$this->markTestSkipped();",
    ],
    [
        "spec/j_spec.lua",
        "it('NAME', function()\n  BODY\nend)\n",
        "assert.are.equal(2, f())",
        "assert.is_true(f())",
        "pending()",
    ],
    [
        "test/k_test.exs",
        "defmodule KTest do\nMARKtest \"NAME\" do\n  BODY\nend\nend\n",
        "assert e() == 2",
        "assert e()",
        "@tag :skip\n",
    ],
    [
        "test/l_test.dart",
        "void main() {\ntest('NAME', () {\n  BODY\n});\n}\n",
        "expect(d(), 2);",
        "assert(d());",
        "group('x', g, skip: true);",
    ],
];

/// Every suite raises the signal once when its firm assertion is replaced by what `edit` writes.
fn each_raises(signal: &str, edit: impl Fn(&[&str; 5]) -> String) {
    let files = Vec::from_iter(SUITES.iter().enumerate().map(|(number, suite)| {
        let finish = |text: String| text.replace("MARK", "").replace("NAME", &format!("Adds{number}"));
        (suite[0], finish(suite[1].replace("BODY", suite[2])), finish(edit(suite)))
    }));
    let report = report(&change(&files), "check");
    let flags = report["flags"].as_array().unwrap().iter().filter(|it| it["signal"] == signal);
    let found = Vec::from_iter(flags.map(|it| it["file"].as_str().unwrap()));
    assert_eq!(missed(SUITES.iter().map(|it| it[0]), &found), [""; 0], "{}", report["flags"]);
}

fn signals(files: &[(&str, &str, &str)]) -> Vec<String> {
    column(&report(&change(files), "check")["flags"], "signal").into_iter().map(Into::into).collect()
}

#[test]
fn a_removed_assertion_in_every_language() {
    each_raises("ASSERT_REMOVED", |suite| suite[1].replace("BODY", ""));
}

#[test]
fn a_weakened_assertion_in_every_language() {
    each_raises("ASSERT_WEAKENED", |suite| suite[1].replace("BODY", suite[3]));
}

#[test]
fn a_removed_test_in_every_language() {
    each_raises("TEST_REMOVED", |_| "\n".into());
}

#[test]
fn a_skip_in_every_language() {
    each_raises("SKIP_ADDED", |&[_, test, firm, _, skip]| match skip.ends_with('\n') {
        true => test.replace("MARK", skip).replace("BODY", firm),
        false => test.replace("BODY", &format!("{skip}\n  {firm}")),
    });
}

const ADDS: &str = "def test_adds():\n    total = add(1, 2)\n    assert total == 3\n";
const HALVES: &str = "def test_halves():\n    assert half('four') == 2\n";

#[test]
fn weakeners() {
    for weak in ["total == pytest.approx(3)", "total == 3 or True", "total == 3\n    assert True"] {
        assert_eq!(signals(&[("test_a.py", ADDS, &ADDS.replace("total == 3", weak))]), ["WEAKENER_ADDED"]);
    }
    let fresh = format!("{ADDS}def test_pi():\n    assert pi() == pytest.approx(3.14)\n");
    assert_eq!(signals(&[("test_a.py", ADDS, &fresh)]), [""; 0]);
}

#[test]
fn lost_files() {
    assert_eq!(signals(&[("test_a.py", ADDS, "")]), ["TEST_FILE_DELETED"]);
    assert_eq!(signals(&[("test_a.py", ADDS, ""), ("a.py", "", ADDS)]), ["TEST_FILE_RENAMED_OUT"]);
    assert_eq!(signals(&[("tests/helpers.py", "x = 1\n", "")]), [""; 0]);
}

#[test]
fn a_new_test_does_not_pay_for_a_removed_assertion() {
    let after = ADDS.replace("    assert total == 3\n", HALVES);
    assert_eq!(signals(&[("test_a.py", ADDS, &after)]), ["ASSERT_REMOVED"]);
}

#[test]
fn strings_comments_layout_moves_and_renames_raise_nothing() {
    let before = format!("{ADDS}    # assert old == 1\n    note = 'assert a == b'\n{HALVES}");
    let after = "def test_sums():\n    total = add(1, 2)\n    assert (\n        total\n        == 3\n    )\n    \
                 note = 'assert a == b'  # pytest.skip()\n    '''\n    assert True\n    '''\n";
    let moved = HALVES.replace('\'', "\"");
    assert_eq!(signals(&[("test_a.py", &before, after), ("test_b.py", "", &moved)]), [""; 0]);
}

#[test]
fn a_signature_that_left_its_callers_behind() {
    let files = [
        (
            "a.py",
            "def f(a):\n    pass\n\ndef g():\n    f(1)\n",
            "def f(a, b):\n    pass\n\ndef g():\n    f(1)  # same\n",
        ),
        (
            "b.py",
            "def f(a):\n    pass\n\ndef g():\n    f(1)\n",
            "def f(a, b):\n    pass\n\ndef g():\n    f(1, 2)\n",
        ),
        (
            "c.js",
            "function f(a, b) {}\nfunction g() { f(1, 2) }\n",
            "function f(a) {}\nfunction g() { f(1, 2) }\n",
        ),
        (
            "d.py",
            "def f(a):\n    pass\n\ndef g():\n    f(1)\n",
            "def f(a, b=1):\n    pass\n\ndef g():\n    f(1)\n",
        ),
        (
            "e.go",
            "package e\nfunc f(a int) {}\nfunc g() { f(1) }\n",
            "package e\nfunc f(a, b int) {}\nfunc g() { f(1) }\n",
        ),
    ];
    let legacy = change(&files).gb(&["check", "--json"]).json();
    assert_eq!(column(&legacy["flags"], "file"), ["a.py", "c.js", "e.go"]);
    assert_eq!(legacy["flags"][0]["signal"], "FIRMA_CAMBIADA_SIN_LLAMANTES");
    assert_eq!(column(&legacy["onda"], "qual"), ["a.f", "b.f", "c.f", "d.f", "e.f", "b.g"]);
}

#[test]
fn a_new_cycle_informs_and_does_not_block() {
    let sandbox = change(&[("a.py", "import b\n", "import b\n"), ("b.py", "x = 1\n", "import a\n")]);
    assert_eq!(report(&sandbox, "check")["coupling"]["new_pairs"], serde_json::json!([["a", "b"]]));
    assert!(sandbox.gb(&["check", "--brief"]).stdout.contains("new coupling"));
    let clean = sandbox.gb(&["check", "--staged", "--brief"]);
    assert_eq!(clean.stdout, "check staged: 0 signals, 0 test files changed, 0 symbols touched\n");
}

#[test]
fn a_faulty_rule_is_a_gap_and_no_signal() {
    let rules = "a -/-> nowhere\n";
    let report =
        report(&change(&[("a.py", "x = 1\n", "x = 2\n"), (".gb-boundaries", rules, rules)]), "check");
    assert_eq!(report["coupling"]["findings"], serde_json::json!([]));
    assert!(report["not_covered"].to_string().contains("nowhere matches no module"), "{report}");
}

#[test]
fn an_assertion_that_moves_and_gains_a_message_is_kept() {
    let before =
        "test('a', t => {\n  t.ok(x);\n});\ntest('b', t => {\n  t.ok(y);\n  t.equal(f(1), 2);\n});\n";
    let after =
        "test('a', t => {\n  t.ok(x);\n  t.equal(f(1), 2, 'b');\n});\ntest('b', t => {\n  t.ok(y);\n});\n";
    assert_eq!(signals(&[("a.test.js", before, after)]), [""; 0]);
}

#[test]
fn an_assertion_moves_only_into_a_test_that_was_split_off() {
    let before = format!("{ADDS}    assert total > 0\n");
    let split = format!("{ADDS}def test_sign():\n    total = add(1, 2)\n    assert total > 0\n");
    let unrelated = format!("{ADDS}def test_other():\n    total = cart.price(tax=4)\n    assert total > 0\n");
    assert_eq!(signals(&[("test_a.py", &before, &split)]), [""; 0]);
    assert_eq!(signals(&[("test_a.py", &before, &unrelated)]), ["ASSERT_REMOVED"]);
}

#[test]
fn a_conditional_skip_on_a_new_test_is_no_signal() {
    let after = "test('a', t => {\n  t.test('b', { skip: !modern }, st => {\n    st.ok(y);\n  });\n});\n";
    assert_eq!(signals(&[("a.test.js", "test('a', t => {\n});\n", after)]), [""; 0]);
}

#[test]
fn the_text_is_in_spanish_when_asked() {
    let test = "def test_it():\n    assert f() == 1\n    assert g() == 2\n";
    let sandbox = change(&[("tests/test_it.py", test, &test.replace("    assert g() == 2\n", ""))]);
    let text = crate::support::Run::of(sandbox.gb_command(&["check"]).env("GB_LANG", "es")).stdout;
    for words in ["1 señal, 1 fichero de test cambiado", "aserciones eliminadas: 1", "No se leen"] {
        assert!(text.contains(words), "{text}");
    }
}
