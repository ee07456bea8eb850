"""Measures recall against the calls that two test suites really make, and precision against jedi.

Recall is over the distinct pairs of symbols that a traced suite calls, with the callee in the package. Resuming a
generator is no call. Precision is over the certain calls for which jedi has an answer. It has none for a call that is
not written by name, or for a call on a fixture's value.

Here and for the other languages, `GB_BENCH_EXPLAIN=1` lists every disagreement.
"""

from __future__ import annotations

import json
import os
import subprocess
from collections import defaultdict
from pathlib import Path

from calls_common import Graph, explain, share
from common import REPO, fetched, python_source, table, venv
from registries import debian_source

ORACLES = REPO / "bench" / "oracles"
TOOLS = [
    "pytest==8.3.4",
    "jedi==0.19.2",
    "attrs==24.2.0",
    "pygments==2.18.0",
    "markdown-it-py==3.0.0",
    "typing_extensions",
]


def traced(name: str, root: Path) -> list[tuple[str, int, str, int, str]]:
    """Every call that the suite makes: the caller's file and line, the callee's, and its name."""

    def trace(folder: Path) -> None:
        path = os.pathsep.join(map(str, [ORACLES, root / "src", root]))
        environment = {**os.environ, "PYTHONPATH": path, "TRACE_OUTPUT": str(folder / "calls.json")}
        argv: list[str | Path] = [
            venv("calls", *TOOLS) / "python",
            "-B",
            "-m",
            "pytest",
            "-q",
            "-p",
            "trace_calls",
        ]
        argv += ["-p", "no:cacheprovider", "tests"]
        done = subprocess.run(
            argv, cwd=root, env=environment, capture_output=True, text=True, stdin=subprocess.DEVNULL
        )
        print(f"{name}: {done.stdout.strip().splitlines()[-1]}")

    folder = fetched(f"trace-{name}", [str(root), (ORACLES / "trace_calls.py").read_text()], trace)
    return [tuple(call) for call in json.loads((folder / "calls.json").read_text())]


def recall(name: str, root: Path, graph: Graph) -> list[str]:
    """Over the distinct pairs of symbols whose callee is in the package."""
    real = set()
    for caller_file, caller_line, callee_file, callee_line, callee_name in traced(name, root):
        caller = graph.at(os.path.relpath(caller_file, root), caller_line)
        callee = graph.at(os.path.relpath(callee_file, root), callee_line)
        # A function's own lambdas, comprehensions and nested functions are part of it.
        if caller and callee and not callee.test and not ("<" in callee_name and caller.qual == callee.qual):
            real.add((caller.qual, callee.qual))
    certain = real & {(it.caller, it.callee) for it in graph.sites if it.certain}
    possible = real & {(it.caller, it.callee) for it in graph.sites}
    explain(f"{name}: made, and no edge", real - possible)
    explain(f"{name}: made, and only possible", possible - certain)
    return [share(certain, real), share(possible, real)]


def precision(name: str, root: Path, graph: Graph) -> list[str]:
    """Over the certain calls whose callee is named on their line, and for which jedi has an answer."""
    claims = defaultdict(set)
    for site in graph.sites:
        if site.certain:
            claims[site.file, site.line, graph.symbols[site.callee].name].add(site.callee)
    questions = defaultdict(list)
    for file, line, callee in claims:
        questions[file].append([line, callee])

    def ask(folder: Path) -> None:
        argv: list[str | Path] = [venv("calls", *TOOLS) / "python", ORACLES / "jedi_definitions.py", root]
        with (folder / "answers.json").open("w") as output:
            subprocess.run(argv, input=json.dumps(questions), text=True, stdout=output, check=True)

    answers = json.loads((fetched(f"jedi-{name}", [json.dumps(questions)], ask) / "answers.json").read_text())
    judged, agreed = set(), set()
    for file, line, callee, places in answers:
        meant = {it.qual for path, at in places if (it := graph.at(os.path.relpath(path, root), at or 0))}
        for claim in claims[file, line, callee] if places else ():
            judged.add((file, line, claim))
            if claim in meant:
                agreed.add((file, line, claim))
    explain(f"{name}: certain, and jedi disagrees", judged - agreed)
    return [share(agreed, judged), str(sum(map(len, claims.values())) - len(judged))]


def main() -> None:
    rows = []
    # The source distribution of rich has no tests.
    rich = debian_source("rich")
    for name, root in [("click 8.1.7", python_source("click", "8.1.7")), (rich.name.replace("-", " "), rich)]:
        graph = Graph(root)
        rows.append([name, *recall(name.split()[0], root, graph), *precision(name.split()[0], root, graph)])
    header = ["project", "recall, CALLS", "recall, with MAY_CALL", "precision of CALLS", "not judged by jedi"]
    table("Python calls", header, rows)


if __name__ == "__main__":
    main()
