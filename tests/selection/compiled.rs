//! The recorders of JUnit, cargo and PHPUnit, each in its real runner.

use std::env;

use super::*;

/// Makes one edit, and takes it back.
#[track_caller]
fn assert_edit_selects(sandbox: &Sandbox, (path, from, to): (&str, &str, &str), tests: &[&str]) {
    sandbox.edit(path, from, to);
    let report = at_home(sandbox, &["--worktree", "--json"]).json();
    let selected = report["tests"].as_array().unwrap().iter();
    let stems = Vec::from_iter(selected.map(|test| gb_workspace::paths::stem(test.as_str().unwrap())));
    assert_eq!(stems, tests, "after {from} became {to}: {report:#}");
    sandbox.git(&["checkout", "--quiet", "."]);
}

#[track_caller]
fn assert_learns(sandbox: &Sandbox, run: &Run, files: usize) {
    assert_ends(run, 0, &format!("learned what {files} test files run"));
    assert_eq!(sandbox.git(&["status", "--porcelain", "--untracked-files=all"]), "");
}

#[track_caller]
fn assert_runs_only(run: &Run, code: i32, file: &str) {
    assert_eq!((run.code, &run.json()["run"]["ran"]), (Some(code), &serde_json::json!([file])), "{run:#?}");
}

const RUN_AS_JSON: &[&str] = &["--worktree", "--run", "--format", "json"];
const ALL_JAVA_TESTS: &[&str] = &["ATest", "BTest", "CTest", "DTest", "ETest", "FTest"];
const LIB_JAVA: &str = "src/main/java/shop/Lib.java";
const JAVA_LIB: &str = r#"package shop;
import java.nio.file.*;
class Lib {
  static final int LIMIT = 3;
  private static Integer kept;
  static int one() { return 1; }
  static int two(int n) {
    Object made = new StringBuilder(n > 0 ? "a" : "b");
    try {
      switch (n) { case 1: case 2: case 3: return made.hashCode(); default: return 2; }
    } catch (RuntimeException error) { return -1; }
  }
  static int fixture() { return 4; }
  static int entry() { return 5; }
  static int costly() { return 6; }
  static int lazy() {
    if (kept == null) kept = costly();
    return kept;
  }
  static long rates() throws Exception { return Files.readAllBytes(Paths.get("año rates.csv")).length; }
}
"#;

/// Every test but the last names `Lib`, so the graph alone would select them all.
fn junit_project(build: &[(&str, &str)], test: &str, before_all: &str) -> Sandbox {
    let class = |name: &str, members: &str, check: &str| {
        let text = format!(
            "package shop;\npublic class {name}Test {{\n  {members}\n  @{test} public void it() throws Exception {{\n    \
             assert \"yes\".equals(System.getProperty(\"own\"));\n    assert {check};\n  }}\n}}\n"
        );
        (format!("src/test/java/shop/{name}Test.java"), text)
    };
    let tests = [
        class("A", "", "Lib.one() == 1 && Table.FIRST == 5 && Lib.lazy() == 6"),
        class(
            "B",
            &format!("@{before_all} public static void first() {{ Lib.fixture(); }}"),
            "Lib.two(0) == 2",
        ),
        class("C", "", "Lib.LIMIT == 3 && Lib.rates() == 2"),
        class("D", "", "Table.FIRST == 5"),
        class("E", "", "Lib.lazy() == 6"),
        class("F", "", "true"),
    ];
    let sources = [
        (".gitignore", "target\nbuild\n.gradle\n"),
        ("año rates.csv", "1\n"),
        ("src/main/resources/logo.svg", "<svg/>"),
        (LIB_JAVA, JAVA_LIB),
        (
            "src/main/java/shop/Table.java",
            "package shop;\nclass Table {\n  static int FIRST = Lib.entry();\n}\n",
        ),
    ];
    let tests = tests.iter().map(|(path, text)| (path.as_str(), text.as_str()));
    committed(&Vec::from_iter(tests.chain(sources).chain(build.iter().copied())))
}

#[track_caller]
fn assert_records_junit(sandbox: &Sandbox, gb: impl Fn(&[&str]) -> Run) {
    assert_learns(sandbox, &gb(&["--learn"]), 6);
    let selects = |from, to, tests| assert_edit_selects(sandbox, (LIB_JAVA, from, to), tests);
    selects("return 1;", "return 0;", &["ATest"]);
    selects("return 4", "return 0", &["BTest"]);
    selects("LIMIT = 3", "LIMIT = 0", &["ATest", "BTest", "CTest", "DTest", "ETest"]);
    selects("import java.nio.file.*;", "import java.nio.file.*;\nimport java.nio.file.Paths;", &["CTest"]);
    // Only the first test of each pair runs these.
    selects("return 5", "return 0", &["ATest", "DTest"]);
    selects("return 6", "return 0", &["ATest", "ETest"]);
    assert_edit_selects(sandbox, ("año rates.csv", "1", "2"), &["CTest"]);
    assert_edit_selects(sandbox, ("src/main/resources/logo.svg", "svg", "g"), ALL_JAVA_TESTS);
    sandbox.edit(LIB_JAVA, "return 2", "return 0");
    assert_runs_only(&gb(RUN_AS_JSON), 1, "src/test/java/shop/BTest.java");
}

fn pom(settings: &str) -> String {
    let configuration = format!("3.2.5</version><configuration>{settings}</configuration>");
    languages::POM.replace("3.2.5</version>", &configuration).replace(
        "<properties>",
        "<properties><project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>",
    )
}

/// Java names files in the locale's encoding.
fn with_java(sandbox: &Sandbox, arguments: &[&str]) -> Run {
    let path = env::var_os("PATH").unwrap();
    let path = env::join_paths(env::split_paths(&path).chain([tools().join("gradle/bin")])).unwrap();
    let mut command = with_pytest(sandbox, arguments);
    command.env("HOME", env::home_dir().unwrap()).env("LC_ALL", "C.UTF-8").env("PATH", path);
    Run::of(command.env("GRADLE_USER_HOME", tools().join("gradle/home")))
}

#[test]
fn junit_4_under_maven() {
    let pom = pom("<argLine>-Down=yes</argLine>");
    let sandbox = junit_project(&[("pom.xml", &pom)], "org.junit.Test", "org.junit.BeforeClass");
    assert_records_junit(&sandbox, |arguments| with_java(&sandbox, arguments));
}

#[test]
fn junit_5_under_gradle() {
    let jar = tools().join("jars/junit-platform-console-standalone.jar");
    let build = format!(
        "plugins {{ id 'java' }}\ndependencies {{ testImplementation files('{}') }}\n\
         test {{ useJUnitPlatform(); jvmArgs = ['-Down=yes'] }}\n",
        jar.display()
    );
    let build = [
        ("build.gradle", &*build),
        ("settings.gradle", "rootProject.name = 'shop'\n"),
        ("gradle.properties", "org.gradle.caching=true\norg.gradle.configuration-cache=true\n"),
    ];
    let sandbox = junit_project(&build, "org.junit.jupiter.api.Test", "org.junit.jupiter.api.BeforeAll");
    assert_records_junit(&sandbox, |arguments| with_java(&sandbox, arguments));
}

#[test]
fn gradle_reports_what_did_not_run() {
    let jar = tools().join("jars/junit-platform-console-standalone.jar");
    let build = format!(
        "subprojects {{\n  apply plugin: 'java'\n  dependencies {{ testImplementation files('{}') }}\n  \
         sourceSets {{ slow {{}} }}\n}}\nproject(':b') {{ test.useJUnitPlatform() }}\n",
        jar.display()
    );
    let test = |name: &str| {
        format!("package shop;\npublic class {name} {{\n  @org.junit.Test public void it() {{}}\n}}\n")
    };
    let (chosen, slow) = ("a/src/test/java/shop/ATest.java", "a/src/slow/java/shop/SlowTest.java");
    let sandbox = committed(&[
        (".gitignore", "build\n.gradle\n"),
        ("build.gradle", &build),
        ("settings.gradle", "include 'a', 'b'\n"),
        (chosen, &test("ATest")),
        (slow, &test("SlowTest")),
        ("b/src/test/java/shop/BTest.java", &test("BTest")),
        ("b/src/test/java/shop/Helper.java", "package shop;\nclass Helper {}\n"),
    ]);
    [chosen, slow].iter().for_each(|path| sandbox.edit(path, "it()", "other()"));
    let run = with_java(&sandbox, RUN_AS_JSON);
    assert_runs_only(&run, 5, chosen);
    assert_eq!(run.json()["run"]["runners"][0]["not_run"], serde_json::json!([slow]));
}

#[test]
fn junit_4_12_runs_class_fixtures_outside_any_test() {
    let pom = pom("<argLine>-Down=yes</argLine>").replace("4.13.2", "4.12");
    let sandbox = junit_project(&[("pom.xml", &pom)], "org.junit.Test", "org.junit.BeforeClass");
    assert_learns(&sandbox, &with_java(&sandbox, &["--learn"]), 6);
    assert_edit_selects(&sandbox, (LIB_JAVA, "return 1;", "return 0;"), &["ATest"]);
    assert_edit_selects(&sandbox, (LIB_JAVA, "return 4", "return 0"), ALL_JAVA_TESTS);
    assert_edit_selects(&sandbox, ("src/test/java/shop/BTest.java", "it()", "other()"), &["BTest"]);
}

#[test]
fn tests_inside_mavens_own_jvm_run_unrecorded() {
    let sandbox = languages::java(&[("pom.xml", &pom("<forkCount>0</forkCount>"))]);
    let run = at_home(&sandbox, RUN);
    assert_ends(&run, 1, "Tests run: 1, Failures: 1");
    assert_ends(&run, 1, "the run was not recorded: the recorder saw no test");
}

const RUST_LIB: &str = "pub fn one() -> u8 { 1 }\npub fn two<T>(_: T) -> u8 { 2 }\npub const fn three() -> u8 { 3 }\n\
    /// ```\n/// assert_eq!(shop::four(), 4);\n/// ```\npub fn four() -> u8 { 4 }\n";

fn rust_workspace(more: &[(&str, &str)]) -> Sandbox {
    let manifest = |name: &str, rest: &str| format!("[package]\nname = '{name}'\nedition = '2021'\n{rest}\n");
    let test = |check: &str| format!("#[test]\nfn it() {{ assert!(cfg!(own) && {check}) }}\n");
    let files = [
        (".gitignore", "target\nCargo.lock\n"),
        (".cargo/config.toml", "[build]\nrustflags = ['--cfg=own', '--check-cfg=cfg(own)']\n"),
        ("Cargo.toml", "[workspace]\nresolver = '2'\nmembers = ['la tienda', 'macros']\n"),
        ("la tienda/Cargo.toml", &manifest("shop", "[dependencies]\nmacros = { path = '../macros' }")),
        ("la tienda/src/lib.rs", RUST_LIB),
        ("la tienda/tests/añadir.rs", &test("shop::one() == 1")),
        ("la tienda/tests/b.rs", &test("shop::two(0) == 2")),
        ("la tienda/tests/c.rs", &test("const { shop::three() } == 3 && macros::five!() == 5")),
        ("macros/Cargo.toml", &manifest("macros", "[lib]\nproc-macro = true")),
        (
            "macros/src/lib.rs",
            "use proc_macro::TokenStream;\n#[proc_macro]\npub fn five(_: TokenStream) -> TokenStream { text().parse().unwrap() }\n\
             fn text() -> &'static str { \"5\" }\n#[test]\nfn it() { text(); }\n",
        ),
    ];
    committed(&[&files, more].concat())
}

#[test]
fn cargo_by_test_binary() {
    let (sandbox, lib) = (rust_workspace(&[]), "la tienda/src/lib.rs");
    assert_learns(&sandbox, &at_home(&sandbox, &["--learn"]), 4);
    let selects = |edit, tests| assert_edit_selects(&sandbox, edit, tests);
    selects((lib, "{ 1 }", "{ 0 }"), &["añadir"]);
    // The compiler runs these two.
    selects((lib, "{ 3 }", "{ 0 }"), &["añadir", "b", "c"]);
    selects(("macros/src/lib.rs", "\"5\"", "\"0\""), &["añadir", "b", "c", "lib"]);
    selects((lib, "{ 4 }", "{ 0 }"), &[]);
    sandbox.edit(lib, "{ 4 }", "{ 0 }");
    assert_ends(&at_home(&sandbox, RUN), 101, "doctest failed");
    sandbox.edit(lib, "{ 0 }", "{ 2 + 2 }");
    assert_ends(&at_home(&sandbox, RUN), 0, "gb: left out");
    sandbox.edit(lib, "{ 2 }", "{ 0 }");
    assert_runs_only(&at_home(&sandbox, RUN_AS_JSON), 101, "la tienda/tests/b.rs");
}

#[test]
fn cargo_keeps_the_projects_own_runner() {
    let settings = "[build]\nrustflags = ['--cfg=own']\n[target.'cfg(unix)']\nrunner = 'env'\n";
    let sandbox = rust_workspace(&[(".cargo/config.toml", settings)]);
    sandbox.edit("la tienda/src/lib.rs", "{ 1 }", "{ 0 + 1 }");
    assert_ends(&at_home(&sandbox, RUN), 0, "not recorded: the recorder would interfere with");
}

const PHP_LIB: &str = "<?php\nnamespace Shop;\nclass Lib {\n  const LIMIT = 3;\n  private static $made;\n\
    static function one() { return 1; }\n  static function two($n = 0) { return 2; }\n\
    static function fixture() { return 4; }\n  static function rows() { yield [5]; }\n\
    static function costly() { return 6; }\n  static function lazy() { return self::$made ??= self::costly(); }\n\
    static function rates() { return (new \\SplFileObject('año rates.csv'))->fgets(); }\n}\n";

fn phpunit_project(more: &[(&str, &str)]) -> Sandbox {
    let class = |name: &str, members: &str, check: &str| {
        let text = format!(
            "<?php\nnamespace Shop;\nclass {name}Test extends \\PHPUnit\\Framework\\TestCase {{\n  {members}\n  \
             function testIt() {{ $this->assertTrue(OWN && {check}); }}\n}}\n"
        );
        (format!("tests/{name}Test.php"), text)
    };
    let tests = [
        class("A", "", "Lib::one() == 1 && Lib::lazy() == 6"),
        class("B", "static function setUpBeforeClass(): void { Lib::fixture(); }", "Lib::two() == 2"),
        class(
            "C",
            "static function rows() { return Lib::rows(); }\n  /** @dataProvider rows */",
            "Lib::LIMIT == 3",
        ),
        class("D", "", "Lib::lazy() == 6 && Lib::rates() == 1"),
        class("E", "", "true"),
    ];
    let settings = "<phpunit bootstrap='boot.php' cacheResult='false'><testsuites><testsuite name='all'><directory>tests</directory></testsuite></testsuites></phpunit>";
    let sources = [
        ("phpunit.xml", settings),
        ("boot.php", "<?php\nconst OWN = true;\nrequire __DIR__ . '/vendor/autoload.php';\n"),
        (".gitignore", "vendor\n"),
        (
            "vendor/autoload.php",
            "<?php\nspl_autoload_register(fn($it) => $it == 'Shop\\Lib' && require 'src/Lib.php');\n",
        ),
        ("año rates.csv", "1"),
        ("src/Lib.php", PHP_LIB),
    ];
    let tests = tests.iter().map(|(path, text)| (path.as_str(), text.as_str()));
    committed(&Vec::from_iter(tests.chain(sources).chain(more.iter().copied())))
}

#[test]
fn phpunit_by_class() {
    let sandbox = phpunit_project(&[]);
    assert_learns(&sandbox, &at_home(&sandbox, &["--learn"]), 5);
    let selects = |from, to, tests| assert_edit_selects(&sandbox, ("src/Lib.php", from, to), tests);
    selects("return 1", "return 0", &["ATest"]);
    selects("return 4", "return 0", &["BTest"]);
    selects("[5]", "[0]", &["CTest"]);
    selects("return 6", "return 0", &["ATest", "DTest"]);
    selects("LIMIT = 3", "LIMIT = 0", &["ATest", "BTest", "CTest", "DTest"]);
    assert_edit_selects(&sandbox, ("año rates.csv", "1", "2"), &["DTest"]);
    assert_edit_selects(&sandbox, ("boot.php", "true", "1"), &["ATest", "BTest", "CTest", "DTest", "ETest"]);
    sandbox.edit("src/Lib.php", "return 2", "return 0");
    assert_runs_only(&at_home(&sandbox, RUN_AS_JSON), 1, "tests/BTest.php");
}

#[test]
fn a_php_test_in_a_process_of_its_own_always_runs() {
    let test = "<?php\nnamespace Shop;\nclass ETest extends \\PHPUnit\\Framework\\TestCase {\n  \
        /** @runInSeparateProcess\n   * @preserveGlobalState disabled */\n  function testIt() { $this->assertSame(1, Lib::one()); }\n}\n";
    let sandbox = phpunit_project(&[("tests/ETest.php", test)]);
    assert_ends(&at_home(&sandbox, &["--learn"]), 0, "OK (5 tests");
    assert_edit_selects(&sandbox, ("src/Lib.php", "return 1", "return 0"), &["ATest", "ETest"]);
}
