"""The same measure as for Python, in JavaScript under vitest and in Java under JUnit.

A fault is an error thrown before a `return` that a driver program reaches. All faults are planted at once and a
variable switches one on, so that each package is compiled only once.
"""

from __future__ import annotations

import os
import random
import re
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

from common import WORK, Argv, exports, gb, node_modules, npm_source, run, table
from registries import maven_class_path, maven_jar

FAULTS_PER_PACKAGE = 10
JAVASCRIPT = {
    "semver@7.6.3": "it.satisfies('1.2.3', '>=1.0.0 <2 || ~3.1'); it.inc('1.2.3-rc.1', 'prerelease'); it.sort(['2.0.0', '1.1.0']); it.coerce('v2')",
    "qs@6.13.0": "it.stringify(it.parse('a[b][0]=1&a[c]=%C3%A9&d=2,3', { comma: true }), { arrayFormat: 'brackets' })",
    "js-yaml@4.1.0": "it.dump(it.load('name: tea\\nlines:\\n  - {count: 2, price: 1.5}\\nday: 2024-02-29'))",
    "validator@13.12.0": "it.isEmail('a@example.com'); it.isURL('https://example.com/a?b'); it.isIBAN('DE89370400440532013000'); it.isDate('2024/02/29'); it.trim(' a ')",
}
JAVA = {
    "commons-codec:commons-codec:1.17.1": 'org.apache.commons.codec.binary.Base64.decodeBase64("dGVh"); org.apache.commons.codec.binary.Hex.encodeHexString(new byte[] {1, 2}); '
    'new org.apache.commons.codec.language.DoubleMetaphone().doubleMetaphone("Schmidt"); new org.apache.commons.codec.language.Soundex().soundex("Robert");',
    "org.json:json:20240303": 'new org.json.JSONObject("{a: [1, 2.5, \'x\'], b: {c: true}}").put("d", 3).getJSONArray("a").toString(2);',
    "com.github.zafarkhaja:java-semver:0.10.2": 'com.github.zafarkhaja.semver.Version.parse("1.2.3-rc.1+b5").nextMinorVersion().satisfies(">=1.0.0 & <2.0.0");',
    "commons-cli:commons-cli:1.9.0": 'new org.apache.commons.cli.DefaultParser().parse(new org.apache.commons.cli.Options().addOption("n", "name", true, "")'
    '.addOption("v", ""), new String[] {"--name=tea", "-v", "rest"}).getOptionValue("n");',
}
# With no fault switched on, it prints the number of each place that is reached.
JS_SWITCH = (
    "globalThis.planted = (it) => (process.env.FAULT ? process.env.FAULT === it : void console.log(it));\n"
)
JAVA_SWITCH = """package bench;
public class Planted {
    public static boolean at(String it) {
        if (System.getenv("FAULT") == null) System.out.println(it);
        return it.equals(System.getenv("FAULT"));
    }
}
"""

Test = Callable[[str, dict[str, str]], subprocess.CompletedProcess[str]]


def attempt(argv: Argv, project: Path, env: dict[str, str]) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        argv,
        cwd=project,
        env={**os.environ, **env},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def plant(files: list[Path], fault: str) -> list[str]:
    """The place of each fault, as a stack names it."""
    places: list[str] = []
    for file in sorted(files):
        lines = file.read_text().splitlines()
        for at, line in enumerate(lines):
            if re.match(r"\s*return\b", line):
                lines[at] = line.replace("return", f"{fault.format(len(places))} else return", 1)
                places.append(f"{file.name}:{at + 1}")
        file.write_text("\n".join(lines))
    return places


def javascript(package: str, driver: str, project: Path) -> tuple[list[str], Argv, Test]:
    shutil.copytree(npm_source(*package.split("@")), project)
    files = [
        it for it in project.rglob("*.js") if not {"dist", "es", "test"} & set(it.relative_to(project).parts)
    ]
    places = plant(files, "if (planted('{}')) throw new RangeError('planted');")
    (project / "node_modules").symlink_to(node_modules("repro", "vitest@3.2.4", "side-channel@1.0.6"))
    (project / "switch.cjs").write_text(JS_SWITCH)
    (project / "vitest.config.mjs").write_text("export default { test: { setupFiles: ['./switch.cjs'] } };")
    (project / "driver.cjs").write_text(f"require('./switch.cjs');\nconst it = require('./');\n{driver}\n")

    def test(text: str, env: dict[str, str]) -> subprocess.CompletedProcess[str]:
        (project / "repro.test.mjs").write_text(text)
        return attempt(["node_modules/.bin/vitest", "run", "--no-color", "repro.test.mjs"], project, env)

    return places, ["node", "driver.cjs"], test


def java(package: str, driver: str, project: Path) -> tuple[list[str], Argv, Test]:
    source = project / "src/main/java"
    shutil.copytree(maven_jar(package, "sources"), source, ignore=shutil.ignore_patterns("META-INF"))
    fault = 'if (bench.Planted.at("{}")) throw new AssertionError("planted");'
    places = plant(list(source.rglob("*.java")), fault)
    (project / "pom.xml").touch()
    (source / "Planted.java").write_text(JAVA_SWITCH)
    (source / "Driver.java").write_text(
        f"class Driver {{ public static void main(String[] words) throws Exception {{ {driver} }} }}"
    )
    run(["javac", "-g", "-d", "target/classes", *source.rglob("*.java")], project)
    junit = maven_class_path("repro", ["org.junit.platform:junit-platform-console-standalone:1.11.4"])
    class_path = ["-cp", f"target/classes:{junit}"]

    def test(text: str, env: dict[str, str]) -> subprocess.CompletedProcess[str]:
        (project / "ReproTest.java").write_text(text)
        compiled = attempt(["javac", *class_path, "-d", "target/classes", "ReproTest.java"], project, {})
        launcher = ["org.junit.platform.console.ConsoleLauncher", "execute", "-c", "ReproTest"]
        return compiled if compiled.returncode else attempt(["java", *class_path, *launcher], project, env)

    return places, ["java", "-cp", "target/classes", "Driver"], test


def trial(project: Path, driver: Argv, test: Test, number: str, place: str) -> tuple[bool, bool] | None:
    """Whether the test fails alike, and whether it also passes once mended. `None` if the driver lived."""
    armed = {**exports(), "GB_HOME": str(project / ".history" / number), "FAULT": number}
    if attempt(driver, project, armed).returncode == 0:
        return None
    written = subprocess.run([gb(), "repro"], cwd=project, env=armed, capture_output=True, text=True)
    (project / ".history" / f"{number}.txt").write_text(f"{place}\n{written.stdout}{written.stderr}")
    if written.returncode or not re.search(
        rf"planted[\s\S]*{re.escape(place)}\b", test(written.stdout, {"FAULT": number}).stdout
    ):
        return False, False
    return True, test(written.stdout, {"FAULT": "none"}).returncode == 0


def main() -> None:
    for language, prepare, drivers in [("JavaScript", javascript, JAVASCRIPT), ("Java", java, JAVA)]:
        rows: list[tuple[str, int, int, int]] = []
        for package, calls in drivers.items():
            project = WORK / "repro" / re.sub(r"\W", "-", package)
            shutil.rmtree(project, ignore_errors=True)
            places, driver, test = prepare(package, calls, project)
            reached = sorted(set(run(driver, project).split()))
            random.Random(7).shuffle(reached)
            outcomes = filter(None, (trial(project, driver, test, it, places[int(it)]) for it in reached))
            taken = [outcome for _, outcome in zip(range(FAULTS_PER_PACKAGE), outcomes, strict=False)]
            rows.append((package, len(taken), sum(it[0] for it in taken), sum(it[1] for it in taken)))
        rows.append(("all", sum(it[1] for it in rows), sum(it[2] for it in rows), sum(it[3] for it in rows)))
        table(
            f"Tests written for {language}", ["package", "faults", "fail alike", "and pass once mended"], rows
        )


if __name__ == "__main__":
    main()
