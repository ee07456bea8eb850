"""Times the choice of tests on Django beside `ruff analyze graph`, and `gb tests --learn` beside a plain run.

`GB_BENCH_PYTHON` names the interpreter for `learn`; from 3.12 on, recording works in another way.
`GB_BENCH_PROJECTS` names some of the projects.

    bench/run selection_speed [-- choose|learn]
"""

from __future__ import annotations

import functools
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

from common import Subject, gb, python_source, run, side_by_side, venv
from graph_speed import environment, report
from selection import apart, commit
from selection_oracle import Entry, insert
from selection_projects import PROJECTS, PYTHON_TOOLS

# A file, the line after which a statement goes, and its indentation.
EDITS = {
    "that reaches every test": (
        "django/utils/text.py",
        '    """Capitalize the first letter of a string."""',
        4,
    ),
    "that narrows": ("tests/utils_tests/test_text.py", "    def test_get_text_list(self):", 8),
}
PLAIN_RUNS = {
    "click": "python -m pytest -q",
    "rich": "python -m pytest -q",
    "find-my-way": "npm test",
    "zod": "npm test",
    "gods": "go test -count=1 ./...",
    "hashie": "rspec",
}


def choose(scratch: Path) -> None:
    root = shutil.copytree(python_source("django", "5.1.4"), scratch / "django")
    commit(root)
    ruff = venv("ruff", "ruff==0.17.8") / "ruff"
    subjects = {"ruff": Subject([ruff, "analyze", "graph", "--quiet"], root)}
    for name, (file, before, indent) in EDITS.items():
        entry = Entry(file, (root / file).read_text().split("\n").index(before) + 1, " " * indent)
        edit = functools.partial(edit_alone, root, entry)
        variables = environment(scratch / "cache")
        subjects[f"an edit {name}"] = Subject([gb(), "tests", "--worktree"], root, variables, before=edit)
        edit()
        print(f"An edit {name}: {run([gb(), 'tests', '--worktree', '--brief'], cwd=root, env=variables)}")
    report("Choosing on Django", side_by_side(subjects, repetitions=7))


def edit_alone(root: Path, entry: Entry) -> None:
    run(["git", "checkout", "--quiet", "--", *(file for file, _, _ in EDITS.values())], cwd=root)
    insert(root, entry, f"_ = {time.time_ns()}")


def learn(scratch: Path) -> None:
    tools = venv("selection", *PYTHON_TOOLS, python=os.environ.get("GB_BENCH_PYTHON", sys.executable))
    for name in os.environ.get("GB_BENCH_PROJECTS", " ".join(PLAIN_RUNS)).split():
        root = PROJECTS[name].copy(scratch / name)
        commit(root)
        variables = {**apart(root), "VIRTUAL_ENV": str(tools.parent), "PATH": f"{tools}:{os.environ['PATH']}"}
        plain = ["sh", "-c", f"{PLAIN_RUNS[name]} || true"]
        recorded = ["sh", "-c", f"'{gb()}' tests --learn | grep learned"]
        subjects = {
            "plain": Subject(plain, root, variables),
            "gb tests --learn": Subject(recorded, root, variables),
        }
        report(f"Recording {name}", side_by_side(subjects, repetitions=1 if name == "zod" else 3))


def main() -> None:
    for name in sys.argv[1:] or ["choose", "learn"]:
        with tempfile.TemporaryDirectory() as scratch:
            {"choose": choose, "learn": learn}[name](Path(scratch))


if __name__ == "__main__":
    main()
