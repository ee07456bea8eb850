"""Asks pytest-testmon and `jest --findRelatedTests` about the same breaks as `bench/selection.py`.

A miss is a break for which the tool leaves out a test file that enters the function. Shares are of the suite's files.

    bench/run selection_peers [-- PROJECT...]
"""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from common import Argv, node_modules, run, table, venv
from selection import apart, commit
from selection_oracle import breaks_of, broken, file_of
from selection_projects import JS_RUNNERS, PROJECTS, PYTHON_TOOLS

Chooser = Callable[[str], set[str]]
# TypeScript writes `./a.js` for `a.ts`, which jest has to be told.
JEST_SETTINGS = {"testRegex": r"\.test\.[jt]s$", "moduleNameMapper": {r"^(\..*)\.js$": "$1"}, "transform": {}}


def testmon(root: Path) -> Chooser:
    python = venv("testmon", *PYTHON_TOOLS, "pytest-testmon==2.1.3") / "python"

    def pytest(*options: str) -> str:
        argv: Argv = [python, "-m", "pytest", "-q", "--testmon", *options, "tests"]
        variables = {**os.environ, **apart(root)}
        return subprocess.run(argv, cwd=root, env=variables, capture_output=True, text=True, input="").stdout

    pytest()
    recorded = root.parent / "recorded"
    recorded.mkdir()
    for file in root.glob(".testmondata*"):
        shutil.copy(file, recorded)

    def choose(_: str) -> set[str]:
        for file in root.glob(".testmondata*"):
            file.unlink()
        shutil.copytree(recorded, root, dirs_exist_ok=True)
        lines = pytest("--testmon-forceselect", "--collect-only").splitlines()
        return {it.removeprefix("ERROR ").split("::")[0].split(" - ")[0] for it in lines}

    return choose


def jest(root: Path) -> Chooser:
    program = node_modules("selection", *JS_RUNNERS) / ".bin" / "jest"
    argv: Argv = [program, "--config", json.dumps(JEST_SETTINGS), "--listTests", "--findRelatedTests"]
    related: dict[str, set[str]] = {}

    def choose(file: str) -> set[str]:
        if file not in related:
            related[file] = {os.path.relpath(it, root) for it in run([*argv, file], cwd=root).splitlines()}
        return related[file]

    return choose


def measure(name: str, scratch: Path) -> list[object]:
    project, breaks = PROJECTS[name], breaks_of(name)
    root = project.copy(scratch.resolve() / name)
    commit(root)
    peer = testmon if project.language == "Python" else jest
    choose, suite = peer(root), set(project.test_files(root))
    misses = selected = 0
    for it in breaks:
        with broken(root, it.entry):
            chosen = choose(it.entry.file) & suite
        misses += not chosen.issuperset(map(file_of, it.needed))
        selected += len(chosen)
    return [peer.__name__, name, len(breaks), misses, f"{selected / len(suite) / len(breaks):.0%}"]


def main() -> None:
    rows = []
    for name in sys.argv[1:] or ["click", "find-my-way", "zod"]:
        with tempfile.TemporaryDirectory() as scratch:
            rows.append(measure(name, Path(scratch)))
    table("Peers", ["Peer", "Project", "Breaks", "Misses", "Selected"], rows)


if __name__ == "__main__":
    main()
