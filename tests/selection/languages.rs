//! What is selected beyond Python and JavaScript, and what each real runner makes of it.

use super::*;

pub(super) const POM: &str = "<project><modelVersion>4.0.0</modelVersion>
<groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
<properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency></dependencies>
<build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId><version>3.2.5</version></plugin></plugins></build>
</project>";

#[track_caller]
fn assert_run(sandbox: &Sandbox, code: i32, shown: &str) {
    let run = at_home(sandbox, RUN);
    assert!(run.code == Some(code) && run.stderr.contains(shown), "{run:#?}");
}

pub(super) fn java(more: &[(&str, &str)]) -> Sandbox {
    let test = "package shop;\npublic class OneTest {\n  @org.junit.Test public void it() { assert One.get() == 1; }\n}\n";
    let class = "package shop;\nclass One {\n  static int get() { return 1; }\n}\n";
    let files = [
        ("pom.xml", POM),
        (".gitignore", "target\n"),
        ("src/main/java/shop/One.java", class),
        (
            "src/main/java/shop/Two.java",
            &format!("/**\n * Like {{@link One}}.\n */\n{}", class.replace("One", "Two")),
        ),
        ("src/test/java/shop/OneTest.java", test),
        ("src/test/java/shop/TwoTest.java", &test.replace("One", "Two")),
    ];
    let sandbox = committed(&[&files, more].concat());
    sandbox.edit("src/main/java/shop/One.java", "return 1", "return 0");
    sandbox
}

#[test]
fn maven_leaves_out_the_classes_that_are_not_reached() {
    let sandbox = java(&[]);
    assert_selects(&sandbox, &["src/test/java/shop/OneTest.java"]);
    assert_run(&sandbox, 1, "Tests run: 1, Failures: 1, Errors: 0, Skipped: 0\n");
}

#[test]
fn a_java_class_may_be_loaded_without_an_import() {
    let two = "src/main/java/shop/Two.java";
    for file in [
        ("src/main/resources/META-INF/services/java.sql.Driver", "shop.One\n"),
        (two, "package shop;\nclass Two { String name = \"shop.One\"; }\n"),
        (
            two,
            "package shop;\nclass Two { Object of(String it) throws Exception { return Class.forName(it); } }\n",
        ),
        (two, "package shop;\nimport org.springframework.context.ApplicationContext;\nclass Two {}\n"),
    ] {
        assert_selects(
            &java(&[file]),
            &["src/test/java/shop/OneTest.java", "src/test/java/shop/TwoTest.java"],
        );
    }
}

#[test]
fn cargo_leaves_out_members_and_keeps_the_features_that_they_turn_on() {
    let manifest = |name: &str, rest: &str| format!("[package]\nname = '{name}'\nedition = '2021'\n{rest}\n");
    let sandbox = committed(&[
        (".gitignore", "target\nCargo.lock\n"),
        ("Cargo.toml", "[workspace]\nresolver = '2'\nmembers = ['a', 'b', 'c']\n"),
        ("a/Cargo.toml", &manifest("a", "[features]\nextra = []")),
        ("a/src/lib.rs", "pub fn one() -> u8 { 1 }\n"),
        ("a/tests/it.rs", "#[cfg(feature = \"extra\")]\n#[test]\nfn gated() { assert_eq!(a::one(), 1) }\n"),
        ("b/Cargo.toml", &manifest("b", "[dependencies]\na = { path = '../a', features = ['extra'] }")),
        ("b/src/lib.rs", "#[test]\nfn it() {}\n"),
        ("c/Cargo.toml", &manifest("c", "")),
        ("c/src/lib.rs", "#[test]\nfn it() { panic!(\"not left out\") }\n"),
    ]);
    sandbox.edit("a/tests/it.rs", ", 1)", ", 2)");
    assert_selects(&sandbox, &["a/tests/it.rs"]);
    assert_run(&sandbox, 101, "test gated ... FAILED");
    sandbox.edit("a/src/lib.rs", "1", "2");
    assert_selects(&sandbox, &["a/tests/it.rs", "b/src/lib.rs"]);
    assert_run(&sandbox, 0, "test gated ... ok");
    sandbox.write("c/src/lib.rs", "#[test]\nfn it() { absent() }\n");
    sandbox.commit("what is left out is still compiled");
    sandbox.edit("a/src/lib.rs", "2", "1 + 1");
    assert_run(&sandbox, 101, "cannot find function `absent`");
}

#[test]
fn go_runs_a_nested_module_in_its_own_folder() {
    let test = "package n\n\nimport (\n\t\"m/a\"\n\t\"testing\"\n)\n\nfunc TestIt(t *testing.T) {\n\tif a.A != 1 {\n\t\tt.Fail()\n\t}\n}\n";
    let sandbox = committed(&[
        ("go.mod", "module m\n\ngo 1.19\n"),
        ("a/a.go", "package a\n\nconst A = 1\n"),
        ("c/c_test.go", "package c\n"),
        ("n/go.mod", "module n\n\ngo 1.19\n\nrequire m v0.0.0\n\nreplace m => ../\n"),
        ("n/n_test.go", test),
    ]);
    sandbox.edit("a/a.go", "1", "2");
    assert_selects(&sandbox, &["n/n_test.go"]);
    assert_run(&sandbox, 1, "--- FAIL: TestIt");
}

fn gem(more: &[(&str, &str)]) -> Sandbox {
    let class = "module Shop\n  class One\n    def get\n      1\n    end\n  end\nend\n";
    let files = [
        ("lib/shop.rb", "module Shop\n  autoload :One, 'shop/one'\n  autoload :Two, 'shop/two'\nend\n"),
        ("lib/shop/one.rb", class),
        ("lib/shop/two.rb", &class.replace("One", "Two")),
    ];
    let sandbox = committed(&[&files, more].concat());
    sandbox.edit("lib/shop/one.rb", "1", "0");
    sandbox
}

const SPEC: &str = "require 'shop'\ndescribe('it') { it('is') { expect(Shop::One.new.get).to eq 1 } }\n";

#[test]
fn rspec_and_minitest_each_get_their_part() {
    let test = "require 'minitest/autorun'\nrequire 'shop'\nclass OneTest < Minitest::Test\n  def test_it\n    assert_equal 1, Shop::One.new.get\n  end\nend\n";
    let tests = [
        (".rspec", "--exclude-pattern spec/slow_spec.rb\n"),
        ("spec/one_spec.rb", SPEC),
        ("spec/slow_spec.rb", SPEC),
        ("spec/two_spec.rb", &SPEC.replace("One", "Two")),
        ("test/one_test.rb", test),
        ("test/two_test.rb", &test.replace("One", "Two")),
    ];
    let sandbox = gem(&tests);
    assert_selects(&sandbox, &["spec/one_spec.rb", "spec/slow_spec.rb", "test/one_test.rb"]);
    assert_run(&sandbox, 1, "1 example, 1 failure");
    assert_run(&sandbox, 1, "1 runs, 1 assertions, 1 failures");
    let rakefile = "require 'rake/testtask'\nRake::TestTask.new { |it| it.pattern = 'test/*_test.rb' }\n";
    assert_run(
        &gem(&[&tests[..], &[("Rakefile", rakefile)]].concat()),
        1,
        "1 runs, 1 assertions, 1 failures",
    );
}

#[test]
fn ruby_that_is_used_without_its_name_reaches_every_test() {
    let other = SPEC.replace("One", "Two");
    for file in [
        ("lib/shop/text.rb", "class String\n  def price\n    Shop::One.new.get\n  end\nend\n"),
        ("lib/shop/patch.rb", "module Shop\n  class Two\n    def more\n      One.new\n    end\n  end\nend\n"),
        (
            "lib/shop/two.rb",
            "module Shop\n  class Two\n    def get(it)\n      Shop.const_get(it)\n    end\n  end\nend\n",
        ),
        (
            "lib/shop/two.rb",
            "module Shop\n  class Two\n    def get(it)\n      ERB.new(it).result\n    end\n  end\nend\n",
        ),
        ("spec/spec_helper.rb", "Shop::One.new.get\n"),
    ] {
        let sandbox = gem(&[
            ("spec/one_spec.rb", SPEC),
            ("spec/two_spec.rb", &other),
            ("page.erb", "<%= Shop::One.new.get %>"),
            file,
        ]);
        assert_selects(&sandbox, &["spec/one_spec.rb", "spec/two_spec.rb"]);
    }
}

#[test]
fn shared_examples_lead_to_the_specs_that_name_them() {
    let sandbox = gem(&[
        ("spec/one_spec.rb", &format!("shared_examples 'a shop' do\nend\n{SPEC}")),
        ("spec/two_spec.rb", "describe('it') { it_behaves_like 'a shop' }\n"),
        ("spec/apart_spec.rb", "describe('it') {}\n"),
    ]);
    assert_selects(&sandbox, &["spec/one_spec.rb", "spec/two_spec.rb"]);
}

#[test]
fn phpunit_leaves_out_the_classes_that_are_not_reached() {
    let settings = "<phpunit bootstrap='boot.php' cacheResult='false'><testsuites><testsuite name='all'><directory>tests</directory></testsuite></testsuites></phpunit>";
    let class = "<?php\nnamespace Shop;\nclass One { static function get() { return 1; } }\n";
    let test = "<?php\nnamespace Shop;\nclass OneTest extends \\PHPUnit\\Framework\\TestCase {\n  function testIt() { $this->assertSame(1, One::get()); }\n}\n";
    let sandbox = committed(&[
        ("phpunit.xml", settings),
        ("boot.php", "<?php\nrequire __DIR__ . '/vendor/autoload.php';\n"),
        (".gitignore", "vendor\n"),
        ("vendor/autoload.php", "<?php\nforeach (glob('src/*.php') as $it) require $it;\n"),
        ("src/One.php", class),
        ("src/Two.php", &class.replace("One", "Two")),
        ("tests/OneTest.php", test),
        ("tests/TwoTest.php", &test.replace("One", "Two")),
    ]);
    sandbox.edit("src/One.php", "1", "0");
    assert_selects(&sandbox, &["tests/OneTest.php"]);
    assert_run(&sandbox, 1, "Tests: 1, Assertions: 1, Failures: 1.");
    sandbox.edit("tests/OneTest.php", "function testIt", "function off");
    sandbox.edit("tests/OneTest.php", "class OneTest", "abstract class OneTest");
    assert_run(&sandbox, 5, "No tests executed");
    sandbox.edit("boot.php", "require", "require_once");
    assert_selects(&sandbox, &["tests/OneTest.php", "tests/TwoTest.php"]);
}

#[test]
fn busted_runs_whole_and_no_tests_is_not_green() {
    let spec = "it('is', function() assert.equal(1, 1) end)\n";
    let sandbox = committed(&[("spec/a_spec.lua", spec), ("spec/b_spec.lua", "")]);
    sandbox.edit("spec/a_spec.lua", "1, 1", "1, 2");
    assert_all(&report(&sandbox, &["--worktree"]), "not been measured for lua");
    assert_run(&sandbox, 1, "0 successes / 1 failure");
    sandbox.write("spec/a_spec.lua", "");
    assert_run(&sandbox, 5, "0 successes / 0 failures");
}

#[test]
fn typescript_selects_the_files_that_import_the_change() {
    let test = "import { test, expect } from 'vitest';\nimport { one } from './one.js';\ntest('it', () => expect(one).toBe(1));\n";
    let sandbox = committed(&[
        ("package.json", r#"{"type": "module", "scripts": {"test": "vitest run"}}"#),
        ("one.ts", "export const one: number = 1;\n"),
        ("one.test.ts", test),
        ("two.test.ts", "export {};\n"),
    ]);
    sandbox.edit("one.ts", "1", "2");
    assert_selects(&sandbox, &["one.test.ts"]);
}
