//! `gb why --run` under the other runners.

use super::*;

const SCRIPT: &str = "const rate = (country) => (country === 'ES' ? 21 : 10);\n\nclass Cart {\n  constructor(net) {\n    this.net = net;\n  }\n\n  total(country) {\n    if (!country) return this.net\n    return this.net + (this.net * rate(country)) / 100;\n  }\n}\n\n";
const SUITE: &str = "describe('a cart (new)', () => {\n  it('is taxed at home', () => {\n    const paid = new Cart(100).total('ES');\n    assert.equal(paid, 121);\n  });\n  it('is taxed abroad', () => assert.equal(new Cart(100).total('FR'), 110));\n  it.skip('is skipped', () => {});\n});\n";

/// With a diff, and then with none. A linter runs before the runner, and would refuse a script with probes.
fn in_javascript(
    packages: &str,
    runner: &str,
    (source, exports): (&str, &str),
    (test, imports): (&str, &str),
) {
    let manifest = format!(r#"{{"scripts": {{"test": "! grep -q __gb {source} && {runner}"}}}}"#);
    let suite = format!("{imports}\n{SUITE}");
    let sandbox = committed(&[
        SHOP[0],
        ("package.json", &manifest),
        (source, &format!("{SCRIPT}{exports}\n")),
        (test, &suite),
    ]);
    let modules = tools().join(packages).join("node_modules");
    gb_workspace::platform::link_folder(&modules, &sandbox.project.join("node_modules")).unwrap();
    sandbox.edit(source, "21", "12");
    sandbox.edit(source, "  total(country)", "  pay() {}\n\n  total(country)");
    fail_in(&sandbox, "", &["npm", "test"]);
    assert_first(&why(&sandbox, &[]), "cart.rate", 1, "uncommitted");
    let report = why(&sandbox, &["--run", "--budget", "10m"]);
    assert_finds(&report, "undone", "1 of 2 hunks");
    let call = &report["suspects"][0]["calls"][0];
    assert!(
        call["arguments"][0][0] == "country" && call["result"] == "12" && call["result_when_undone"] == "21",
        "{report:#}"
    );

    sandbox.git(&["commit", "--quiet", "--all", "--amend", "--no-edit"]);
    let report = why(&sandbox, &["--run", "--budget", "10m"]);
    assert_finds(&report, "compared", "1 failing test were compared with those of 1 passing");
    assert!(
        suspect(&report, "cart.rate")["reasons"]
            .to_string()
            .contains("line 1 ran that way in 1 failing test, and in 0 of 1"),
        "{report:#}"
    );
    assert!(
        suspect(&report, "cart.Cart.total")["calls"][0]["arguments"][0][1]
            .as_str()
            .unwrap()
            .contains("net: 100"),
        "{report:#}"
    );
}

const COMMON: (&str, &str) = ("cart.js", "module.exports = { Cart };");
const REQUIRES: &str = "const assert = require('node:assert');\nconst { Cart } = require('../cart.js');";

#[test]
fn node() {
    in_javascript(
        "npm",
        "node --test",
        COMMON,
        ("test/cart.test.js", &format!("{REQUIRES}\nconst {{ describe, it }} = require('node:test');")),
    );
}

#[test]
fn jest() {
    ["npm", "npm-oldest"]
        .into_iter()
        .for_each(|packages| in_javascript(packages, "jest", COMMON, ("test/cart.test.js", REQUIRES)));
}

#[test]
fn mocha() {
    ["npm", "npm-oldest"]
        .into_iter()
        .for_each(|packages| in_javascript(packages, "mocha", COMMON, ("test/cart.test.js", REQUIRES)));
}

#[test]
fn vitest_on_typescript() {
    let imports = "import assert from 'node:assert';\nimport { describe, it } from 'vitest';\nimport { Cart } from '../cart';";
    let source = (
        "cart.ts",
        "export { Cart };\nexport function pad(a: string): string;\nexport function pad(a: unknown) { return a as string }",
    );
    ["npm", "npm-oldest"]
        .into_iter()
        .for_each(|packages| in_javascript(packages, "vitest run", source, ("test/cart.test.ts", imports)));
}

#[test]
fn unittest() {
    let test = "import unittest\nfrom cart import total\n\n\nclass Totals(unittest.TestCase):\n    def test_home(self):\n        with self.subTest(country='ES'):\n            self.assertEqual(total(100, 'ES'), 121)\n\n    def test_abroad(self):\n        self.assertEqual(total(100, 'FR'), 110)\n";
    let sandbox = committed(&[
        ("prices.py", &PRICES.replace("21", "12")),
        SHOP[3],
        ("tests/__init__.py", ""),
        ("tests/test_cart.py", test),
    ]);
    fail_python(&sandbox, "", &["-m", "unittest"]);
    let report = why(&sandbox, &["--run", "--budget", "10m"]);
    assert_finds(&report, "compared", "1 passing test");
    assert_eq!(suspect(&report, "prices.rate")["calls"][0]["result"], "12");
}

/// The failure is known from `gb tests --run`. The file's first hunk is harmless.
fn undoes_hunks(files: &[(&str, &str)], file: &str) {
    let sandbox = committed(files);
    sandbox.edit(file, "100 - 0", "100");
    sandbox.edit(file, "21", "12");
    let at_home = |arguments| Run::of(gb(&sandbox, arguments).env("HOME", std::env::home_dir().unwrap()));
    assert_ne!(at_home(&["tests", "--worktree", "--run"]).code, Some(0));
    let report = at_home(&["why", "--run", "--budget", "10m", "--format", "json"]).json();
    assert_finds(&report, "undone", "1 of 2 hunks");
    assert!(
        report["suspects"][0]["symbol"].as_str().unwrap().to_lowercase().ends_with(".rate"),
        "{report:#}"
    );
}

#[test]
fn go() {
    let code = "package shop\n\nfunc Total() int {\n\treturn 100 - 0 + Rate()\n}\n\nfunc Rate() int {\n\treturn 21\n}\n";
    let test = "package shop\n\nimport \"testing\"\n\nfunc TestTotal(t *testing.T) {\n\tif Total() != 121 {\n\t\tt.Fatal(Total())\n\t}\n}\n";
    undoes_hunks(
        &[("go.mod", "module shop\n\ngo 1.20\n"), ("shop.go", code), ("shop_test.go", test)],
        "shop.go",
    );
}

#[test]
fn cargo() {
    let code = "pub fn total() -> u32 {\n    100 - 0 + rate()\n}\n\nfn rate() -> u32 {\n    21\n}\n";
    let manifest = "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2021\"\n";
    let test = "#[test]\nfn total() {\n    assert_eq!(shop::total(), 121);\n}\n";
    undoes_hunks(
        &[
            (".gitignore", "target\nCargo.lock\n"),
            ("Cargo.toml", manifest),
            ("src/lib.rs", code),
            ("tests/total.rs", test),
        ],
        "src/lib.rs",
    );
}

#[test]
fn minitest() {
    let code =
        "module Shop\n  def self.total\n    100 - 0 + rate\n  end\n\n  def self.rate\n    21\n  end\nend\n";
    let test = "require 'minitest/autorun'\nrequire 'shop'\n\nclass ShopTest < Minitest::Test\n  def test_total\n    assert_equal 121, Shop.total\n  end\nend\n";
    undoes_hunks(&[("lib/shop.rb", code), ("test/shop_test.rb", test)], "lib/shop.rb");
}
