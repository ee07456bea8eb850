"""Breaks one real function at a time, so that it raises on entry, and asks gb for its selection.

The *needed* tests are those that enter the function. They are found by running each file apart, with a probe there. Only
functions that some test enters are drawn. A *miss* is a break that leaves out a needed test, even if another one fails.
Shares are of the suite's cases in Python, and of its files elsewhere.

A Python function that raises while a module is loaded fails every test that loads the module. With a recording, gb runs
only some of those tests. Such a break is *seen at load* if `gb tests --run` then really fails, and is a miss otherwise.

Where every test goes through one core, the graph saves nothing, and so wide a selection has few chances to miss.
`GB_BENCH_EXPLAIN=1` says what was selected for each break, and why.

    bench/run selection [-- PROJECT[+learn]...]
"""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from common import Argv, gb, run, table
from selection_oracle import breaks_of, broken, file_of
from selection_projects import PROJECTS, Project, python_tools


def commit(root: Path) -> None:
    identity = ["-c", "gc.auto=0", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
    for arguments in (["init", "-q"], ["add", "-A"], [*identity, "commit", "-qm", "start"]):
        run(["git", *arguments], cwd=root)


def apart(root: Path) -> dict[str, str]:
    """Keeps gb's files beside a copy, and points Python at that copy."""
    return {
        "GB_HOME": str(root.parent / "history"),
        "GB_CACHE_DIR": str(root.parent / "cache"),
        "VIRTUAL_ENV": str(python_tools().parent),
        "PYTHONPATH": os.pathsep.join(map(str, [root / "src", root])),
        "PYTHONPYCACHEPREFIX": str(root.parent / "bytecode"),
    }


def explain(report: dict[str, Any]) -> str:
    links = Counter(f"{it['symbol']} {it['how']}" for chain in report["chains"].values() for it in chain)
    return f"{report['n_tests']} selected: {report['reason']} {report['warnings']} {links.most_common(4)}"


def cases_by_file(root: Path, project: Project) -> dict[str, set[str]]:
    """Python's cases. Any other test file counts as one."""
    if project.language != "Python":
        return {file: {file} for file in project.test_files(root)}
    cases: dict[str, set[str]] = {file: set() for file in project.test_files(root)}
    listed = run([*project.runner(list(cases)), "--collect-only"], cwd=root, env=apart(root))
    for case in listed.splitlines():
        cases.get(file_of(case), set()).add(case)
    return cases


def expand(tests: Iterable[str], cases: dict[str, set[str]]) -> set[str]:
    known = set().union(*cases.values())
    return {case for test in tests for case in cases.get(test, known & {test})}


def chosen_in(report: dict[str, Any]) -> list[str]:
    in_part = report.get("cases", {}).get("in_part", {})
    whole = [file for file in report["tests"] if file not in in_part]
    return whole + [f"{file}::{case}" for file, cases in in_part.items() for case in cases]


def fails(root: Path) -> bool:
    """On a copy of the recording, so that the failure selects nothing for the next break."""
    variables = apart(root)
    with tempfile.TemporaryDirectory() as scratch:
        variables["GB_CACHE_DIR"] = shutil.copytree(variables["GB_CACHE_DIR"], f"{scratch}/cache")
        command: Argv = [gb(), "tests", "--worktree", "--run"]
        done = subprocess.run(command, cwd=root, env=os.environ | variables, capture_output=True, text=True)
    return done.returncode != 0 and "RuntimeError: broken" in done.stderr


def measure(name: str, scratch: Path, learn: bool) -> list[object]:
    project, breaks, binary = PROJECTS[name], breaks_of(name), gb()
    root = project.copy(scratch / name)
    commit(root)
    cases = cases_by_file(root, project)
    if learn:
        environment = {**os.environ, **apart(root)}
        subprocess.run([binary, "tests", "--learn"], cwd=root, env=environment, capture_output=True)

    def select() -> dict[str, Any]:
        output = run([binary, "tests", "--worktree", "--format", "json"], cwd=root, env=apart(root))
        report: dict[str, Any] = json.loads(output)
        return report

    # Last failures, and tests that launch a program, run for any change.
    (root / "NEWS.md").write_text("A line.\n")
    always = expand(chosen_in(select()), cases) if learn else set()
    (root / "NEWS.md").unlink()
    misses = seen_at_load = selected = needed = whole = more = 0
    for it in breaks:
        with broken(root, it.entry):
            report = select()
            chosen, entering = expand(chosen_in(report), cases), expand(it.needed, cases)
            left_out = entering - chosen
            # The probe names a case, unless it is entered while a file is loaded.
            is_only_load = learn and project.language == "Python" and not left_out & set(it.needed)
            if left_out and is_only_load and fails(root):
                seen_at_load, left_out = seen_at_load + 1, set()
        place = f"{name}: {it.entry.file}:{it.entry.line}"
        if left_out:
            print(f"{place} misses {len(left_out)}: {sorted(left_out)[:3]}", flush=True)
        if os.environ.get("GB_BENCH_EXPLAIN"):
            print(f"{place}: {len(chosen)} for {len(entering)}, {explain(report)}", flush=True)
        misses += bool(left_out)
        selected += len(chosen)
        needed += len(entering)
        more += len(chosen - entering - always)
        whole += report["all"]
    total = sum(map(len, cases.values())) * len(breaks)
    shares = [f"{selected / total:.1%}", f"{needed / total:.1%}", f"{selected / needed:.2f}"]
    label = f"{name}, recorded" if learn else name
    return [
        project.language,
        label,
        len(breaks),
        misses,
        seen_at_load,
        *shares,
        f"{1 + more / needed:.2f}",
        whole,
    ]


def main() -> None:
    # In Rust the needed tests are known by crate, and a recording is by binary.
    learned = [f"{name}+learn" for name, it in PROJECTS.items() if it.language != "Rust"]
    rows = []
    for asked in sys.argv[1:] or [*PROJECTS, *learned]:
        name = asked.removesuffix("+learn")
        with tempfile.TemporaryDirectory() as scratch:
            rows.append(measure(name, Path(scratch), learn=name != asked))
    shares = ["Selected", "Needed", "Ratio", "Without those that always run"]
    table(
        "Selection",
        ["Language", "Project", "Breaks", "Misses", "Seen at load", *shares, "Fell back to all"],
        rows,
    )
    sys.exit(any(row[3] for row in rows))


if __name__ == "__main__":
    main()
