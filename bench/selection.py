"""Breaks real functions one at a time, and counts the test files that run the break and are not selected.

A break raises on entry, so it can fail exactly the test files that enter the function. Those are found
without gb, by running each test file apart with a probe at that same place in every function.

    python bench/selection.py [PROJECT...]

GB_BENCH_EXPLAIN=1 lists each miss, and GB_BENCH_SECONDS limits the time spent on each project's breaks.
"""

from __future__ import annotations

import ast
import itertools
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from common import REPO, Argv, fetched, gb, node_modules, npm_source, python_source, run, table, venv
from registries import debian_source, go_module

PROBES = REPO / "bench" / "oracles" / "probes"
PYTHON_TOOLS = [
    "pytest==8.3.4",
    "attrs==24.2.0",
    "pygments==2.18.0",
    "markdown-it-py==3.0.0",
    "typing_extensions",
]
ROUTER_NEEDS = [
    "fast-deep-equal@3.1.3",
    "fast-querystring@1.1.2",
    "safe-regex2@5.0.0",
    "proxyquire@2.1.3",
    "rfdc@1.4.1",
]
JS_RUNNERS = ["vitest@2.1.8", "jest@29.7.0"]
OPENS_FUNCTION = re.compile(
    r"(func .*|.*\bfunction\b[ \w]*\(.*\).*|  (async )?(?!if|for|while|switch|constructor)#?\w+ ?\(.*\)[^=]*)"
    r"(?<!interface)(?<!struct)(?<![:&|,]) \{$"
)
STATEMENTS = {
    ".py": ("gb_probe({})", "raise RuntimeError('broken')"),
    ".js": (";globalThis.gbProbe({});", ";throw new Error('broken');"),
    ".ts": (";globalThis.gbProbe({});", ";throw new Error('broken');"),
    ".go": ("gbProbe({})", 'panic("broken")'),
}


@dataclass(frozen=True)
class Project:
    language: str
    fetch: Callable[[], Path]
    sources: list[str]
    tests: str
    breaks: int
    packages: Callable[[], Path] | None = None


@dataclass(frozen=True)
class Entry:
    """Where a function's first statement goes: before this line, counted from 0."""

    file: str
    line: int
    indent: str


def zod() -> Path:
    """Zod's version 3, with its tests pointed at the source and not at the published build."""

    def arrange(folder: Path) -> None:
        source = npm_source("zod", "3.25.76") / "src" / "v3"
        shutil.copytree(source, folder / "src", ignore=shutil.ignore_patterns("benchmarks"))
        (folder / "package.json").write_text('{"type": "module", "scripts": {"test": "vitest run"}}')
        for test in (folder / "src" / "tests").glob("*.ts"):
            test.write_text(test.read_text().replace('"zod/v3"', '"../index.js"'))

    return fetched("zod-source", ["3.25.76"], arrange)


PROJECTS = {
    "click": Project(
        "Python", lambda: python_source("click", "8.1.7"), ["src/**/*.py"], "tests/test_*.py", 200
    ),
    "rich": Project("Python", lambda: debian_source("rich"), ["rich/*.py"], "tests/test_*.py", 50),
    "find-my-way": Project(
        "JavaScript",
        lambda: npm_source("find-my-way", "9.3.0"),
        ["index.js", "lib/**/*.js"],
        "test/**/*.test.js",
        50,
        lambda: node_modules("find-my-way", *ROUTER_NEEDS),
    ),
    "zod": Project(
        "TypeScript",
        zod,
        ["src/*.ts", "src/helpers/*.ts"],
        "src/tests/*.test.ts",
        50,
        lambda: node_modules("selection", *JS_RUNNERS),
    ),
    "goldmark": Project(
        "Go",
        lambda: go_module("github.com/yuin/goldmark", "v1.7.8"),
        ["[a-z]*.go", "[a-z]*/**/*.go"],
        "**/*_test.go",
        50,
    ),
}


def entries(root: Path, project: Project) -> Iterator[Entry]:
    for path in sorted(
        it for pattern in project.sources for it in root.glob(pattern) if "_test." not in it.name
    ):
        name, text = path.relative_to(root).as_posix(), path.read_text()
        lines = text.split("\n")
        if path.suffix != ".py":
            yield from (Entry(name, at + 1, "") for at, it in enumerate(lines) if OPENS_FUNCTION.match(it))
            continue
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                for first in node.body[ast.get_docstring(node) is not None :][:1]:
                    line = min(it.lineno for it in [first, *getattr(first, "decorator_list", [])]) - 1
                    if not (indent := lines[line][: first.col_offset]).strip():
                        yield Entry(name, line, indent)


def insert(root: Path, entry: Entry, statement: str) -> None:
    lines = (root / entry.file).read_text().split("\n")
    lines.insert(entry.line, entry.indent + statement)
    (root / entry.file).write_text("\n".join(lines))


def probe(root: Path, project: Project, functions: list[Entry], log: Path) -> None:
    """Fills the log with lines of a test file and the number of a function that it entered."""
    for number, entry in sorted(enumerate(functions), key=lambda it: -it[1].line):
        insert(root, entry, STATEMENTS[Path(entry.file).suffix][0].format(number))
    if project.packages:
        (root / "node_modules").symlink_to(project.packages())
    tests = sorted(it.relative_to(root).as_posix() for it in root.glob(project.tests))
    calls: dict[str, Argv]
    if project.language == "Python":
        python = venv("calls", *PYTHON_TOOLS[:1], "jedi==0.19.2", *PYTHON_TOOLS[1:]) / "python"
        calls = {test: [python, "-m", "pytest", "-q", "--tb=no", "--assert=plain", test] for test in tests}
    elif project.language == "JavaScript":
        calls = {test: ["node", test] for test in tests}
    elif project.language == "TypeScript":
        calls = {"": ["node_modules/.bin/vitest", "run", "--pool=threads"]}
    else:
        for folder, source in {(root / it.file).parent: root / it.file for it in functions}.items():
            clause = re.findall(r"(?m)^package \w+", source.read_text())[0]
            (folder / "gb_probe.go").write_text(f"{clause}\n{(PROBES / 'probe.go.in').read_text()}")
        run(["go", "build", "./..."], cwd=root)
        folders = {os.path.dirname(it) for it in tests if not it.startswith("_")}
        calls = {
            "|".join(it for it in tests if os.path.dirname(it) == folder): [
                "go",
                "test",
                "-short",
                "-vet=off",
                f"./{folder}",
            ]
            for folder in folders
        }
    environment = {
        **os.environ,
        "PYTHONPATH": os.pathsep.join(map(str, [PROBES, root / "src", root])),
        "PYTHONPYCACHEPREFIX": str(root / ".pycache"),
        "NODE_OPTIONS": f"--require {PROBES / 'probe.cjs'}",
        "PROBE_LOG": str(log),
    }
    for test, argv in calls.items():
        subprocess.run(
            argv, cwd=root, env={**environment, "PROBE_TEST": test}, capture_output=True, input=b""
        )


def needed(name: str, project: Project, functions: list[Entry]) -> dict[int, set[str]]:
    def record(folder: Path) -> None:
        probe(shutil.copytree(project.fetch(), folder / "copy"), project, functions, folder / "log")

    entered = defaultdict(set)
    for line in (fetched(f"probes-{name}", [str(functions)], record) / "log").read_text().splitlines():
        tests, number = line.rsplit(" ", 1)
        entered[int(number)].update(tests.split("|"))
    return entered


def measure(name: str, project: Project, scratch: Path, learn: bool) -> list[object]:
    root = shutil.copytree(
        project.fetch(), scratch / name, ignore=shutil.ignore_patterns("__pycache__", "build")
    )
    functions = list(entries(root, project))
    entered = needed(name, project, functions)
    identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
    for arguments in (["init", "-q"], ["add", "-A"], [*identity, "commit", "-qm", "start"]):
        run(["git", *arguments], cwd=root)
    binary, apart = gb(), {"GB_HOME": str(scratch / "history"), "GB_CACHE_DIR": str(scratch / "cache")}
    if learn:
        tools = venv("calls", *PYTHON_TOOLS[:1], "jedi==0.19.2", *PYTHON_TOOLS[1:]).parent
        active = {"VIRTUAL_ENV": str(tools), "PYTHONPATH": str(root / "src"), "PYTHONDONTWRITEBYTECODE": "1"}
        subprocess.run(
            [binary, "tests", "--learn"],
            cwd=root,
            env={**os.environ, **apart, **active},
            capture_output=True,
            input=b"",
        )
    sample = random.Random(0).sample(sorted(entered), min(project.breaks, len(entered)))
    misses = selected = wanted = total = whole = 0
    deadline = time.monotonic() + float(os.environ.get("GB_BENCH_SECONDS", "inf"))
    breaks = 0
    for number in itertools.takewhile(lambda _: time.monotonic() < deadline, sample):
        breaks += 1
        entry = functions[number]
        original = (root / entry.file).read_bytes()
        insert(root, entry, STATEMENTS[Path(entry.file).suffix][1])
        report = json.loads(run([binary, "tests", "--worktree", "--format", "json"], cwd=root, env=apart))
        (root / entry.file).write_bytes(original)
        if left_out := entered[number] - set(report["tests"]):
            misses += 1
            if os.environ.get("GB_BENCH_EXPLAIN"):
                print(f"{name}: {entry.file}:{entry.line} misses {sorted(left_out)}", flush=True)
        selected += report["n_tests"]
        total += report["total_tests"]
        whole += report["all"]
        wanted += len(entered[number])
    label = f"{name}, after --learn" if learn else name
    return [
        project.language,
        label,
        breaks,
        misses,
        f"{selected / total:.0%}",
        f"{wanted / total:.0%}",
        whole,
    ]


def main() -> None:
    learned = [f"{name}+learn" for name, it in PROJECTS.items() if it.language == "Python"]
    rows = []
    for asked in sys.argv[1:] or [*PROJECTS, *learned]:
        name = asked.removesuffix("+learn")
        with tempfile.TemporaryDirectory() as scratch:
            rows.append(measure(name, PROJECTS[name], Path(scratch), learn=name != asked))
    table(
        "Selection",
        ["Language", "Project", "Breaks", "Misses", "Selected", "Needed", "Fell back to all"],
        rows,
    )
    sys.exit(any(row[3] for row in rows))


if __name__ == "__main__":
    main()
