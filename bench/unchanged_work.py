"""The real suites and tools that `unchanged.py` runs, and how each one's results are read."""

from __future__ import annotations

import hashlib
import re
import shutil
import zipfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from xml.etree import ElementTree

from common import node_modules, npm_source, run
from registries import maven_jar
from selection_projects import PROJECTS, PYTHON_TOOLS, ROUTER_NEEDS, java_path

Results = Counter[str]
SYSTEM_PYTHON = "/usr/bin/python3"
PYTHON_NEEDS = [*PYTHON_TOOLS, "coverage==7.6.10"]
BUNDLERS = ["typescript@5.7.2", "webpack@5.97.1", "webpack-cli@5.1.4", "lodash-es@4.17.21"]
POM = """<project><modelVersion>4.0.0</modelVersion><groupId>bench</groupId><artifactId>lang</artifactId>
<version>1</version><properties><maven.compiler.source>17</maven.compiler.source>
<maven.compiler.target>17</maven.compiler.target><project.build.sourceEncoding>ISO-8859-1
</project.build.sourceEncoding></properties></project>"""
DEBUGGED = """import logging
def total(prices):
    count = len(prices)
    return sum(prices) / count
try:
    total([])
except ZeroDivisionError:
    logging.exception("no prices")
for size in range(300):
    total(range(size + 1))
total(None)
"""


@dataclass(frozen=True)
class Work:
    """A shell command, in a folder that `lay_out` fills. `read` gets that folder and the output."""

    armed_by: Literal["python", "node", "java", "gb-run"]
    lay_out: Callable[[Path], object]
    command: Callable[[Path], str]
    read: Callable[[Path, str], Results]
    rounds: int = 3


def lines(pattern: str) -> Callable[[Path, str], Results]:
    return lambda _, output: Counter(map(str, re.findall(pattern, output, re.M)))


def files(pattern: str) -> Callable[[Path, str], Results]:
    def read(root: Path, _: str) -> Results:
        found = [it for it in root.glob(pattern) if it.is_file()]
        return Counter(
            f"{it.relative_to(root)} {hashlib.sha256(it.read_bytes()).hexdigest()}" for it in found
        )

    return read


def suite(name: str, armed_by: Literal["python", "node"], runner: str, pattern: str) -> Work:
    project = PROJECTS[name]
    return Work(
        armed_by, project.copy, lambda root: " ".join([runner, *project.test_files(root)]), lines(pattern)
    )


def pytest(name: str) -> Work:
    runner = "PYTHONPATH=src:. python -m pytest -v --tb=no"
    return suite(name, "python", runner, r"^\S+::.* (?:PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS)")


def cpython(test: str) -> Work:
    def read(root: Path, _: str) -> Results:
        cases = ElementTree.parse(root / "results.xml").iter("testcase")
        endings = {"failure", "error", "skipped"}
        return Counter(f"{it.get('name')} {[part.tag for part in it if part.tag in endings]}" for it in cases)

    command = f"python -m test --timeout 600 --junit-xml $PWD/results.xml {test}"
    return Work("python", Path.mkdir, lambda _: command, read, rounds=1)


def lay_out_junit(root: Path) -> None:
    PROJECTS["commons-codec"].copy(root)
    sources = root.glob("src/*/java/**/*.java")
    run(["javac", "-g", "-encoding", "UTF-8", "-nowarn", "-d", "classes", "-cp", java_path(), *sources], root)


def junit_command(root: Path) -> str:
    project = PROJECTS["commons-codec"]
    return " ".join(map(str, project.runner(project.test_files(root))))


def read_junit(_: Path, output: str) -> Results:
    # JUnit 4 names only the tests that fail.
    ran = int(re.findall(r"^(?:OK \(|Tests run: )(\d+)", output, re.M)[0])
    failed = Counter(re.findall(r"^\d+\) (.*)", output, re.M))
    return failed + Counter(passed=ran - failed.total())


def lay_out_bundlers(root: Path) -> None:
    shutil.copytree(
        npm_source("zod", "3.25.76") / "src",
        root / "src",
        ignore=shutil.ignore_patterns("tests", "benchmarks"),
    )
    (root / "node_modules").symlink_to(node_modules("bundlers", *BUNDLERS))
    (root / "entry.js").write_text("import * as all from 'lodash-es'; globalThis.all = all;")


def lay_out_jest(root: Path) -> None:
    """find-my-way's tests are written for `node:test`, whose `t.assert` is Node's `assert`."""
    PROJECTS["find-my-way"].copy(root)
    (root / "node_modules").unlink()
    (root / "node_modules").symlink_to(node_modules("jest", "jest@29.7.0", *ROUTER_NEEDS))
    (root / "as-jest.js").write_text(
        "const t = { plan() {}, assert: require('assert'), test: (_, body) => body(t) };\n"
        "exports.test = (name, body) => test(name, () => body(t));"
    )
    for test in root.glob("test/**/*.test.js"):
        test.write_text(test.read_text().replace("'node:test'", repr(str(root / "as-jest.js"))))


def lay_out_maven(root: Path) -> None:
    sources = maven_jar("org.apache.commons:commons-lang3:3.12.0", "sources")
    shutil.copytree(sources / "org", root / "src/main/java/org")
    (root / "pom.xml").write_text(POM)


def read_jar(root: Path, _: str) -> Results:
    with zipfile.ZipFile(root / "target/lang-1.jar") as jar:
        return Counter(f"{it.filename} {it.CRC}" for it in jar.infolist() if it.filename.endswith(".class"))


def lay_out_pdb(root: Path) -> None:
    root.mkdir()
    (root / "prices.py").write_text(DEBUGGED)
    steps = ["next"] * 20 + ["break total", *["continue", "step", "p count", "where"] * 200, "clear 1"]
    (root / "steps").write_text("\n".join([*steps, "continue", "where", "p prices", "quit", "quit"]))


WORK = {
    **{name: pytest(name) for name in ["click", "rich", "boltons"]},
    **{
        f"CPython {name}": cpython(f"test_{name}")
        for name in ["threading", "logging", "concurrent_futures", "asyncio"]
    },
    "coverage": Work(
        "python",
        PROJECTS["click"].copy,
        lambda _: (
            "export PYTHONPATH=src; coverage run --branch --source src -m pytest -q; coverage report -m"
        ),
        lines(r"^src/.*%.*"),
    ),
    "pdb": Work("python", lay_out_pdb, lambda _: "python -m pdb prices.py <steps", lines(r"^.+")),
    "find-my-way": suite(
        "find-my-way", "node", "node --test --test-reporter=tap", r"^ *(?:not )?ok \d+ - .*"
    ),
    "zod": suite(
        "zod", "node", "node_modules/.bin/vitest run --reporter=tap-flat", r"^((?:not )?ok) \d+( - [^#\n]*)"
    ),
    "jest": Work(
        "node",
        lay_out_jest,
        lambda _: "node_modules/.bin/jest --maxWorkers=2 --verbose --no-cache test/.*test.js",
        lines(r"^ +([✓✕] .*?)(?: \(\d+ m?s\))?$"),
    ),
    "tsc": Work(
        "node",
        lay_out_bundlers,
        lambda _: (
            "node_modules/.bin/tsc --strict --declaration --target es2020 --module node16"
            " --outDir out src/index.ts src/v3/index.ts"
        ),
        files("out/**/*"),
    ),
    "webpack": Work(
        "node",
        lay_out_bundlers,
        lambda _: "node_modules/.bin/webpack --mode production --devtool source-map ./entry.js",
        files("dist/*"),
    ),
    "commons-codec": Work("java", lay_out_junit, junit_command, read_junit, rounds=1),
    "mvn package": Work("java", lay_out_maven, lambda _: "mvn --batch-mode package", read_jar),
    "go build": Work(
        "gb-run",
        PROJECTS["gods"].copy,
        lambda _: "GOCACHE=$PWD/.cache go build -o out/ ./examples/a...",
        files("out/*"),
    ),
    "cargo build": Work(
        "gb-run",
        PROJECTS["ripgrep"].copy,
        lambda _: "CARGO_INCREMENTAL=0 cargo build --locked",
        files("target/debug/*.rlib"),
    ),
}
