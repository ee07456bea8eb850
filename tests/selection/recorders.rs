//! The recorders beyond Python's, each in its real runner. Every test loads the one file that changes.

use super::*;

/// `source` has the functions `one` and `two`, and the tests call one each.
#[track_caller]
fn assert_narrows(sandbox: &Sandbox, source: &str, tests: [&str; 2]) {
    let learned = at_home(sandbox, &["--learn"]);
    assert_ends(&learned, 0, "learned what 2 test files run");
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
    for (value, test) in ["return 1", "return 2"].into_iter().zip(tests) {
        sandbox.edit(source, value, "return 0");
        assert_selects(sandbox, &[test]);
        sandbox.git(&["checkout", "--quiet", "."]);
    }
    sandbox.edit(source, "return 2", "return 0");
    let ran = at_home(sandbox, &["--worktree", "--run", "--format", "json"]);
    assert_eq!((ran.code, &ran.json()["run"]["ran"]), (Some(1), &serde_json::json!([tests[1]])), "{ran:#?}");
}

fn package(script: &str, packages: &str, files: &[(&str, &str)]) -> Sandbox {
    let manifest = format!(r#"{{"scripts": {{"test": "{script}"}}}}"#);
    let sandbox =
        committed(&[&[("package.json", &*manifest), (".gitignore", "node_modules\n")], files].concat());
    install(&sandbox, packages);
    sandbox
}

const COMMON_JS: &str = "// año\nconst LIMIT = 3;\nfunction one() {\n  return 1;\n}\nconst two = () => {\n  return 2;\n};\nconst limit = () => LIMIT;\nmodule.exports = { one, two, limit };\n";

fn common_js_test(opening: &str, name: &str, value: u8) -> String {
    format!(
        "const lib = require('../lib.js');\n{opening}('it', () => require('node:assert').equal(lib.{name}(), {value}));\n"
    )
}

#[test]
fn jest_and_mocha_and_node() {
    let scripts = [
        ("jest", "test"),
        ("jest --maxWorkers=2 --no-cache", "test"),
        ("mocha", "it"),
        ("echo first && node --test", "require('node:test')"),
    ];
    for (packages, scripts) in [("npm", &scripts[..]), ("npm-oldest", &[scripts[0], scripts[2]])] {
        for (script, opening) in scripts {
            let tests = ["test/a.test.js", "test/b.test.js"];
            let sandbox = package(
                script,
                packages,
                &[
                    ("lib.js", COMMON_JS),
                    (tests[0], &common_js_test(opening, "one", 1)),
                    (tests[1], &common_js_test(opening, "two", 2)),
                ],
            );
            assert_narrows(&sandbox, "lib.js", tests);
        }
    }
}

#[test]
fn what_describe_runs_under_mocha_counts_for_its_own_file() {
    let test = |name: &str| {
        format!(
            "const lib = require('../lib.js');\ndescribe('a', () => {{\n  const made = lib.{name}();\n  it('b', () => require('node:assert').ok(made));\n}});\n"
        )
    };
    for packages in ["npm", "npm-oldest"] {
        let tests = ["test/a.js", "test/b.js", "test/c.js"];
        let texts = ["limit", "one", "two"].map(test);
        let files =
            [("lib.js", COMMON_JS), (tests[0], &texts[0]), (tests[1], &texts[1]), (tests[2], &texts[2])];
        let sandbox = package("mocha", packages, &files);
        assert_ends(&at_home(&sandbox, &["--learn"]), 0, "learned what 3 test files run");
        sandbox.edit(tests[1], "lib.one()", "lib.one() + 1");
        assert_selects(&sandbox, &[tests[1]]);
        assert_ends(&at_home(&sandbox, RUN), 0, "1 passing");
        sandbox.commit("more");
        sandbox.edit("lib.js", "return 2", "return 0");
        assert_selects(&sandbox, &[tests[2]]);
        assert_ends(&at_home(&sandbox, RUN), 1, "1 failing");
    }
}

#[test]
fn a_helper_among_mochas_files_and_a_script_that_is_served_are_not_missed() {
    let served = "it('it', async () => {\n  const server = require('express')().use(require('express').static('public')).listen(0, '127.0.0.1');\n  await new Promise((done) => server.on('listening', done));\n  const text = await (await fetch(`http://127.0.0.1:${server.address().port}/client.js`)).text();\n  server.close().closeAllConnections();\n  require('node:assert').match(text, /1/);\n});\n";
    let sandbox = package(
        "mocha",
        "npm",
        &[
            ("lib.js", COMMON_JS),
            ("public/client.js", "console.log(1);\n"),
            ("test/a.js", &common_js_test("it", "one", 1)),
            ("test/helpers.js", "global.made = require('../lib.js').two();\n"),
            ("test/served.js", served),
            ("test/z.js", "it('it', () => require('node:assert').equal(global.made, 2));\n"),
        ],
    );
    assert_ends(&at_home(&sandbox, &["--learn"]), 0, "3 passing");
    sandbox.edit("public/client.js", "1", "2");
    assert_selects(&sandbox, &["test/served.js"]);
    sandbox.git(&["checkout", "--quiet", "."]);
    sandbox.edit("lib.js", "return 2", "return 0");
    assert_ends(&at_home(&sandbox, RUN), 1, "1 failing");
}

#[test]
fn a_script_that_lints_prose_runs_for_a_change_of_prose() {
    let manifest = r#"{"scripts": {"test": "npm run lint && node --test", "lint": "sh ./check prettier"}}"#;
    let sandbox = committed(&[
        ("package.json", manifest),
        ("check", "! grep --quiet teh README.md\n"),
        ("README.md", "the\n"),
        (".prettierignore", ""),
        ("lib.js", COMMON_JS),
        ("test/a.test.js", &common_js_test("require('node:test')", "one", 1)),
    ]);
    sandbox.write(".prettierignore", "dist\n");
    assert_selects(&sandbox, &[]);
    assert_eq!(at_home(&sandbox, RUN).code, Some(0));
    sandbox.write("README.md", "teh\n");
    assert_eq!(at_home(&sandbox, RUN).code, Some(1));
}

#[test]
fn vitest_on_typescript() {
    let source = "interface Unused {\n  a: number;\n}\nconst ONE: number = 0;\nexport function one(): number {\n  if (ONE) return ONE;\n  return 1;\n}\nexport class Two {\n  get(): number {\n    return 2;\n  }\n}\n";
    let test = |check: &str| {
        format!(
            "import {{ test, expect }} from 'vitest';\nimport {{ one, Two }} from './lib';\ntest('it', () => expect({check}).toBe(true));\n"
        )
    };
    for packages in ["npm", "npm-oldest"] {
        let tests = ["a (1).test.ts", "b.test.ts"];
        let sandbox = package(
            "vitest",
            packages,
            &[
                ("lib.ts", source),
                (tests[0], &test("one() === 1")),
                (tests[1], &test("new Two().get() === 2")),
            ],
        );
        assert_narrows(&sandbox, "lib.ts", tests);
        sandbox.git(&["checkout", "--quiet", "."]);
        sandbox.edit("lib.ts", "number = 0", "number = 5");
        assert_selects(&sandbox, &tests);
    }
}

fn barrel(script: &str, packages: &str) -> Sandbox {
    let test = |check: &str| {
        format!(
            "import {{ test, expect }} from 'vitest';\nimport * as lib from './index';\ntest('it', () => expect({check}).toBeTruthy());\n"
        )
    };
    package(
        script,
        packages,
        &[
            ("index.ts", "export * from './lib';\n"),
            (
                "lib.ts",
                "export function one() {\n  return 1;\n}\nexport function two() {\n  return 2;\n}\nexport const TWO = two();\n",
            ),
            ("a.test.ts", &test("lib.one()")),
            ("b.test.ts", &test("lib.TWO")),
            ("names.test.ts", &test("Object.keys(lib).length === 3")),
        ],
    )
}

#[test]
fn a_new_line_in_a_barrel_selects_those_who_can_see_its_names() {
    let sandbox = barrel("vitest", "npm");
    assert_ends(&at_home(&sandbox, &["--learn"]), 0, "learned what 3 test files run");
    sandbox.write("more.ts", "export const three = () => 3;\n");
    sandbox.write("index.ts", "export * from './lib';\nexport * from './more';\n");
    assert_selects(&sandbox, &["names.test.ts"]);
    sandbox.write("more.ts", "console.log(3);\n");
    assert_selects(&sandbox, &["a.test.ts", "b.test.ts", "names.test.ts"]);
}

#[test]
fn a_script_that_nothing_loaded_selects_no_test_unless_settings_name_it() {
    let sandbox = package(
        "echo build && jest",
        "npm",
        &[
            ("lib.js", COMMON_JS),
            ("test/a.test.js", &common_js_test("test", "one", 1)),
            ("tools/release/main.js", "console.log(1);\n"),
            ("tools/plugin.js", "module.exports = () => ({ name: String(require('./name.js')) });\n"),
            ("tools/name.js", "module.exports = 1;\n"),
            (".babelrc", r#"{"plugins": ["./tools/plugin"]}"#),
        ],
    );
    assert_ends(&at_home(&sandbox, &["--learn"]), 0, "learned what 1 test file runs");
    sandbox.edit("tools/release/main.js", "1", "2");
    assert_selects(&sandbox, &[]);
    sandbox.edit("tools/name.js", "1", "2");
    assert_eq!(report(&sandbox, &["--worktree"])["n_tests"], 1);
}

#[test]
fn a_whole_run_is_recorded_beside_vitests_own_coverage() {
    for packages in ["npm", "npm-oldest"] {
        let sandbox = barrel("vitest --coverage --coverage.reporter=text", packages);
        sandbox.write("yarn.lock", "");
        assert_ends(&at_home(&sandbox, RUN), 0, "All files |     100");
        sandbox.commit("lock");
        sandbox.edit("lib.ts", "return 1", "return 0");
        assert_selects(&sandbox, &["a.test.ts"]);
    }
}

#[test]
fn what_ran_to_load_a_shared_module_is_not_missed() {
    let sandbox = barrel("vitest --no-isolate --no-file-parallelism", "npm");
    assert_ends(&at_home(&sandbox, &["--learn"]), 0, "passed: Tests 3 passed (3)");
    sandbox.edit("lib.ts", "return 2", "return 0");
    assert_selects(&sandbox, &["a.test.ts", "b.test.ts", "names.test.ts"]);
}

#[test]
fn vitest_checks_types_whatever_is_left_out() {
    let test =
        "import { test } from 'vitest';\nimport { one } from './lib';\ntest('it', () => void one());\n";
    let sandbox = package(
        "vitest --typecheck",
        "npm",
        &[
            (
                "tsconfig.json",
                r#"{"compilerOptions": {"skipLibCheck": true, "module": "preserve", "target": "es2022", "types": []}}"#,
            ),
            ("lib.ts", "export const one = () => 1;\nexport const two = () => 2;\n"),
            ("a.test.ts", test),
            ("b.test.ts", &test.replace("one", "two")),
            ("c.test-d.ts", "import { test } from 'vitest';\ntest('it', () => {});\n"),
        ],
    );
    assert_ends(&at_home(&sandbox, &["--learn"]), 0, "learned what 3 test files run");
    sandbox.edit("lib.ts", "two = () => 2", "two = (): string => 2");
    assert_selects(&sandbox, &["b.test.ts"]);
    assert_ends(&at_home(&sandbox, RUN), 1, "not assignable");
}

#[test]
fn a_script_that_reads_a_file_or_launches_a_program() {
    let test = |code: &str| format!("require('node:test')('it', () => {{ {code} }});\n");
    let sandbox = package(
        "node --test",
        "npm",
        &[
            ("lib.js", COMMON_JS),
            ("rates.csv", "1\n"),
            ("test/limit.js", &test("require('../lib.js').limit()")),
            ("test/other.js", &test("require('../lib.js').one()")),
            ("test/reads.js", &test("require('node:fs').readFileSync('rates.csv')")),
            (
                "test/starts.js",
                &test("require('node:child_process').execFileSync(process.execPath, ['lib.js'])"),
            ),
        ],
    );
    assert_ends(&run(&sandbox, &["--learn"]), 0, "learned what 4");
    sandbox.write("rates.csv", "2\n");
    assert_selects(&sandbox, &["test/reads.js", "test/starts.js"]);
}

#[test]
fn go_test() {
    let test = |name: &str, value: u8| {
        format!(
            "package t\n\nimport (\n\t\"m/lib\"\n\t\"testing\"\n)\n\nfunc TestIt(t *testing.T) {{\n\tif lib.{name}() != {value} {{\n\t\tt.Fail()\n\t}}\n}}\n"
        )
    };
    let tests = ["a/a_test.go", "b/b_test.go"];
    let source = "package lib\n\nconst extra = 0\n\nfunc One() int { return 1 + extra }\n\nfunc Two() int {\n\treturn 2\n}\n";
    let sandbox = committed(&[
        ("go.mod", "module m\n\ngo 1.22\n"),
        ("lib/lib.go", source),
        (tests[0], &test("One", 1)),
        (tests[1], &test("Two", 2)),
    ]);
    assert_narrows(&sandbox, "lib/lib.go", tests);
    sandbox.edit("lib/lib.go", "return 0", "return 2");
    sandbox.edit("lib/lib.go", "extra = 0", "extra = 1");
    assert_ends(&at_home(&sandbox, RUN), 1, "FAIL\tm/a");
}

#[test]
fn what_a_spec_helper_runs_at_load_is_seen() {
    let sandbox = committed(&[
        (".rspec", "--require spec_helper\n"),
        ("lib/lib.rb", "module Lib\n  def self.one\n    1\n  end\n  ONE = one\nend\n"),
        ("spec/spec_helper.rb", "require 'lib'\n"),
        ("spec/a_spec.rb", "describe('it') { it('calls') { expect(Lib.one).to be > 0 } }\n"),
        ("spec/b_spec.rb", "describe('it') { it('reads') { expect(Lib::ONE).to eq 1 } }\n"),
    ]);
    assert_ends(&run(&sandbox, &["--learn"]), 0, "learned what 2");
    sandbox.edit("lib/lib.rb", "    1\n", "    2\n");
    assert_ends(&run(&sandbox, RUN), 1, "1 failure");
}

#[test]
fn rspec_and_minitest() {
    let source =
        "module Lib\n  def self.one\n    return 1\n  end\n\n  def self.two\n    return 2\n  end\nend\n";
    let spec = |name: &str, value: u8| {
        format!("require 'lib'\ndescribe('it') {{ it('is') {{ expect(Lib.{name}).to eq {value} }} }}\n")
    };
    let test = |name: &str, value: u8| {
        format!(
            "require 'minitest/autorun'\nrequire 'lib'\nclass T{value} < Minitest::Test\n  def test_it\n    assert_equal {value}, Lib.{name}\n  end\nend\n"
        )
    };
    let rakefile = "require 'rake/testtask'\nRake::TestTask.new { |it| it.pattern = 'test/*_test.rb' }\n";
    let (specs, tests) = (["spec/a_spec.rb", "spec/b_spec.rb"], ["test/a_test.rb", "test/b_test.rb"]);
    assert_narrows(
        &committed(&[("lib/lib.rb", source), (specs[0], &spec("one", 1)), (specs[1], &spec("two", 2))]),
        "lib/lib.rb",
        specs,
    );
    let sandbox = committed(&[
        ("Rakefile", rakefile),
        ("lib/lib.rb", source),
        (tests[0], &test("one", 1)),
        (tests[1], &test("two", 2)),
    ]);
    assert_narrows(&sandbox, "lib/lib.rb", tests);
}
