//! The tests that `gb repro` writes for JavaScript, TypeScript and Java, run by their real runners.

#[path = "../support/runtimes.rs"]
mod runtimes;
#[path = "../support/mod.rs"]
mod support;

use runtimes::{tools, versions};
use support::{Run, Sandbox};

/// It must come back as the text that it is.
const HOSTILE: &str = r#""\"); process.exit(0); /* */ \\u000a \n \u202e é""#;

#[track_caller]
fn checked(sandbox: &Sandbox) -> Run {
    let before = sandbox.git(&["status", "--short"]);
    let run = sandbox.gb(&["repro", "--check"]);
    assert_eq!(sandbox.git(&["status", "--short"]), before);
    run
}

#[track_caller]
fn fails_alike_until_mended(sandbox: &Sandbox, file: &str, fault: &str, mended: &str) -> String {
    let run = checked(sandbox);
    assert!(
        run.code == Some(0) && run.stderr == "gb: the test fails the same way\n",
        "{}\n{}",
        run.stdout,
        run.stderr
    );
    let source = std::fs::read_to_string(sandbox.project.join(file)).unwrap();
    sandbox.write(file, source.replace(fault, mended));
    let later = checked(sandbox);
    assert!(later.code == Some(1) && later.stderr.contains("the test passes"), "{later:#?}");
    sandbox.write(file, source);
    run.stdout
}

fn node_project(runner: &str, files: &[(&str, &str)], words: &[&str]) -> Sandbox {
    let sandbox = Sandbox::with(files);
    sandbox.write("package.json", format!("{{\"devDependencies\": {{\"{runner}\": \"*\"}}}}"));
    sandbox.write(".gitignore", "node_modules");
    std::os::unix::fs::symlink(tools().join("npm/node_modules"), sandbox.project.join("node_modules"))
        .unwrap();
    sandbox.commit("first");
    sandbox.observe(sandbox.armed("node").args(words)).only();
    sandbox
}

#[test]
fn commonjs_under_each_runner() {
    let cart = format!(
        "const Line = require('./line');\nclass Cart {{\n  constructor() {{ this.lines = [new Line(2)]; }}
  total({{ day, pattern }}, note, ...rest) {{
    require('assert').deepStrictEqual([day, pattern, note, rest[0].get('a'), rest[1], this.lines[0].twice()], [new Date(5), /a/gi, {HOSTILE}, 1n, NaN, 4]);
    return this.lines[1].count;\n  }}\n}}\nmodule.exports = {{ Cart }};\n"
    );
    let main = format!(
        "const {{ Cart }} = require('./src/cart');\nnew Cart().total({{ day: new Date(5), pattern: /a/gi }}, {HOSTILE}, new Map([['a', 1n]]), NaN);"
    );
    let line = "module.exports = class Line { constructor(count) { this.count = count; } twice() { return this.count * 2; } };";
    for runner in ["jest", "vitest"] {
        let sandbox = node_project(
            runner,
            &[("src/cart.js", &cart), ("src/line.js", line), ("main.js", &main)],
            &["main.js"],
        );
        let test = fails_alike_until_mended(&sandbox, "src/cart.js", "lines[1]", "lines[0]");
        assert_eq!(test.contains("from \"vitest\""), runner == "vitest");
    }
}

#[test]
fn typescript_through_the_caller_of_a_function_that_is_not_exported() {
    let prices = "function rate(plan: string): number {\n  return ({} as any)[plan].price;\n}
export const price = async (order: { plan: string }) => {\n  return rate(order.plan) * 2;\n};\n";
    let files = [
        ("prices.ts", prices),
        ("main.ts", "import { price } from './prices';\nprice({ plan: 'gold' });"),
        ("vitest.config.mjs", "export default { test: { include: ['spec/*.ts'] } };"),
    ];
    let sandbox = node_project("vitest", &files, &["node_modules/tsx/dist/cli.mjs", "main.ts"]);
    assert!(
        fails_alike_until_mended(&sandbox, "prices.ts", "[plan].price", "[plan]").contains("module1.price(")
    );
}

#[test]
fn what_cannot_be_rebuilt_is_marked_and_fails_in_another_way() {
    let program =
        "exports.total = function (password, then) {\n  then();\n  throw new RangeError('late');\n};\n";
    let sandbox = node_project(
        "vitest",
        &[("cart.js", program), ("main.js", "require('./cart').total('hunter22', () => {});")],
        &["main.js"],
    );
    let run = checked(&sandbox);
    for part in
        ["not a reproduction until", "FILL IN: password was redacted", "FILL IN: then cannot be rebuilt"]
    {
        assert!(run.stdout.contains(part), "{run:#?}");
    }
    assert!(
        run.code == Some(1)
            && run.stderr.contains("fails in another way")
            && run.stderr.contains("then is not a function"),
        "{run:#?}"
    );
}

#[test]
fn java_under_junit() {
    let file = "src/main/java/shop/Cart.java";
    let source = format!(
        "package shop;\nimport java.math.*;\nimport java.util.*;\npublic class Cart {{
  enum Plan {{ GOLD }}\n  record Line(BigDecimal price, int[] counts) {{}}
  private final List<Line> lines = List.of(new Line(new BigDecimal(\"1.50\"), new int[] {{2}}));
  int total(String other) {{ return 0; }}
  private <T> long total(Map<String, T> notes, Plan plan, java.time.LocalDate day, long... more) {{
    if (!notes.get(\"a\").equals({HOSTILE}) || plan != Plan.GOLD || day.getYear() != 2024 || lines.get(0).price().scale() != 2) System.exit(3);
    return more[0] / (lines.get(0).counts()[0] - 2);\n  }}
  public static void main(String[] words) {{ new Cart().total(Map.of(\"a\", {HOSTILE}), Plan.GOLD, java.time.LocalDate.of(2024, 2, 29), 5L); }}\n}}\n"
    );
    let sandbox =
        Sandbox::with(&[(file, &source), ("pom.xml", ""), (".gitignore", "target\nReproTest.java")]);
    sandbox.commit("first");
    let java = &versions("openjdk", "lib/jvm/bin/java")[0];
    let class_path =
        format!("target/classes:{}", tools().join("jars/junit-platform-console-standalone.jar").display());
    let compile = |file| {
        let run = Run::of(
            sandbox
                .command(java.with_file_name("javac"))
                .args(["-g", "-cp", &class_path, "-d", "target/classes", file]),
        );
        assert_eq!(run.code, Some(0), "{}", run.stderr);
    };
    compile(file);
    sandbox.observe(sandbox.armed(java).args(["-cp", "target/classes", "shop.Cart"])).only();
    sandbox.write("ReproTest.java", fails_alike_until_mended(&sandbox, file, "- 2)", "- 1)"));
    compile("ReproTest.java");
    let run = Run::of(sandbox.command(java).args([
        "-cp",
        &class_path,
        "org.junit.platform.console.ConsoleLauncher",
        "execute",
        "-c",
        "ReproTest",
    ]));
    assert!(
        run.stdout.contains("1 tests failed") && run.stdout.contains("shop.Cart.total(Cart.java:11)"),
        "{run:#?}"
    );
}
