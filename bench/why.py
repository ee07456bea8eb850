"""Counts how often `gb why` ranks the faulty function first.

`bench/why_corpus.py` makes each bug by putting one function of a package back to an earlier release's text, where that
turns its suite red. Eight other functions get harmless edits, so the bug is one of nine. The red test files run under
the hooks, and gb is asked about the newest failure. For "no diff", the edits become part of the only commit.
A bug that leaves no capture with a test's name is a miss in every row.

The weights were chosen on 91 bugs of five packages, which `--tuning` reports. The default is five others: marshmallow,
tomlkit, Jinja, light-my-request and fast-json-stringify. `--signs` keeps the evidence for `bench/why_weights.py`.

    bench/run why [-- [--tuning] [--fauxpy] [--only SITUATION...] [--signs FILE] PACKAGE...]
"""

from __future__ import annotations

import argparse
import csv
import json
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

from common import Argv, gb, run, table, venv
from selection import commit
from why_corpus import PACKAGES, PYTHON_NEEDS, Edit, apply, copy, edits_of, functions, tools, variables

TUNING = ("click", "sqlparse", "voluptuous", "boltons", "find-my-way")
EDITED = 9
SITUATIONS = {
    "card": "The card's own frame",
    "static": "Nine edits, nothing run",
    "recorded": "The same, after `gb tests --learn`",
    "undo": "Nine edits, `--run`",
    "blind": "No diff, nothing run",
    "spectrum": "No diff, `--run`",
    "fauxpy": "No diff, FauxPy's Ochiai (Python)",
    "python": "No diff, `--run` (the same bugs)",
}
UNRANKED = 99


class Trial:
    """One package's copy, with a history and two caches beside it."""

    def __init__(self, name: str, scratch: Path) -> None:
        self.name, self.scratch, self.root = name, scratch, copy(name, scratch / name)
        commit(self.root)
        self.start = run(["git", "rev-parse", "HEAD"], cwd=self.root).strip()
        self.gb(["tests", "--learn"], cache="recorded")
        self.unbroken = {test for test, _ in self.fail(PACKAGES[name].tests)}

    def launch(self, argv: Argv, cache: str = "plain", **more: str) -> str:
        own = {"GB_HOME": str(self.scratch / "history"), "GB_CACHE_DIR": str(self.scratch / cache), **more}
        environment = {**variables(self.root), **own}
        return subprocess.run(
            argv, cwd=self.root, env=environment, capture_output=True, text=True, input=""
        ).stdout

    def gb(self, arguments: list[str], cache: str = "plain", **more: str) -> Any:
        return json.loads(self.launch([gb(), *arguments, "--format", "json"], cache, **more) or "null")

    def fail(self, *tests: str) -> list[tuple[str, str]]:
        """Each failing test with its capture, newest first."""
        shutil.rmtree(self.scratch / "history", ignore_errors=True)
        runner: Argv = [tools() / "python", "-m", "pytest", "-q", "--tb=no", "--maxfail=60", *tests]
        if PACKAGES[self.name].registry == "npm":
            runner = ["node", "--test", *(file for pattern in tests for file in self.root.glob(pattern))]
        self.launch([gb().with_name("gb-run"), *runner])
        records = (
            json.loads(Path(it["path"]).read_text()) for it in self.gb(["list", "--chrono", "-n", "200"])
        )
        return [(record["test"], record["id"]) for record in records if record.get("test")]

    def plant(self, bug: Edit, edits: list[Edit]) -> None:
        """Where there are too few harmless edits, other functions get a statement that does nothing."""
        run(["git", "reset", "-q", "--hard", self.start], cwd=self.root)
        chance = random.Random(bug.name)
        harmless = [edit for edit in edits if not edit.fails]
        chosen = [bug, *chance.sample(harmless, min(len(harmless), EDITED - 1))]
        for other in chance.sample(edits, len(edits)):
            lines = (self.root / other.file).read_text().split("\n")[other.first - 1 : other.last]
            if len(chosen) < EDITED and other not in chosen and lines[0].endswith("{"):
                text = "\n".join([lines[0], "  void 0;", *lines[1:]])
                chosen.append(Edit(other.file, other.name, other.first, other.last, text, []))
        apply(self.root, chosen)

    def fauxpy(self, bug: Edit) -> int:
        python = venv("fauxpy", *PYTHON_NEEDS, "fauxpy==0.7.0") / "python"
        package = PACKAGES[self.name]
        options = ["--src", package.sources.split("/")[0], "--family", "sbfl", "--granularity", "function"]
        self.launch([python, "-m", "pytest", "-q", "--tb=short", package.tests, *options])
        rows = [
            row
            for path in self.scratch.glob("FauxPyReport*/Scores_Ochiai.csv")
            for row in list(csv.reader(path.open()))[1:]
        ]
        for report in self.scratch.glob("FauxPyReport*"):
            shutil.rmtree(report)
        first, last, _ = functions(self.root / bug.file)[bug.name]
        places = (row[0].split("::") for row in rows)
        is_it = (place[0].endswith(bug.file) and first <= int(place[2]) <= last for place in places)
        return next((rank for rank, found in enumerate(is_it, 1) if found), UNRANKED)


def rank_of(bug: Edit, suspects: list[dict[str, Any]]) -> int:
    return next(
        (rank for rank, it in enumerate(suspects, 1) if is_named(bug, it["symbol"], it["file"])), UNRANKED
    )


def is_named(bug: Edit, symbol: str, file: str) -> bool:
    """A function inside the faulty one counts, since its text was put back too."""
    return file == bug.file and f".{bug.name}." in f"{symbol}."


def signs_in(log: Path, bug: Edit) -> list[tuple[bool, dict[str, float]]]:
    found = re.findall(r"why: (\S+) in (.*) scores \S+ by \{(.*)\}", log.read_text() if log.exists() else "")
    log.unlink(missing_ok=True)
    return [
        (
            is_named(bug, symbol, file),
            {name: float(value) for name, value in re.findall(r"(\w+): ([^,]+)", signs)},
        )
        for symbol, file, signs in found
    ]


def measure(
    trial: Trial, bug: Edit, edits: list[Edit], asked: argparse.Namespace
) -> dict[str, tuple[int, float]]:
    trial.plant(bug, edits)
    capture = next((capture for test, capture in trial.fail(*bug.fails) if test not in trial.unbroken), None)
    if capture is None:
        return {situation: (UNRANKED, 0.0) for situation in asked.only}
    results, log = {}, trial.scratch / "debug.log"

    def ask(situation: str, *options: str, cache: str = "plain") -> None:
        if situation not in asked.only:
            return
        began = time.perf_counter()
        report = trial.gb(["why", capture, *options], cache, GB_DEBUG=str(log) if asked.signs else "") or {}
        results[situation] = (rank_of(bug, report.get("suspects", [])), time.perf_counter() - began)
        if asked.signs:
            with asked.signs.open("a") as kept:
                about = {"package": trial.name, "bug": bug.name, "situation": situation, "report": report}
                print(json.dumps({**about, "candidates": signs_in(log, bug)}), file=kept)

    frame = (trial.gb(["show", capture])["in_code"] or {}).get("symbol", {"qual": "", "file": ""})
    results["card"] = (1 if is_named(bug, frame["qual"], frame["file"]) else UNRANKED, 0.0)
    ask("static")
    ask("recorded", cache="recorded")
    ask("undo", "--run")
    identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
    run(["git", *identity, "commit", "-qa", "--amend", "--no-edit"], cwd=trial.root)
    ask("blind")
    ask("spectrum", "--run")
    if asked.fauxpy and PACKAGES[trial.name].registry == "pypi":
        began = time.perf_counter()
        results["fauxpy"] = (trial.fauxpy(bug), time.perf_counter() - began)
        results |= {"python": results["spectrum"]} if "spectrum" in results else {}
    return results


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("packages", nargs="*", choices=[[], *PACKAGES])
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--fauxpy", action="store_true")
    parser.add_argument("--only", nargs="+", choices=SITUATIONS, default=list(SITUATIONS)[:6])
    parser.add_argument("--signs", type=Path)
    asked = parser.parse_args()
    results: dict[str, list[tuple[int, float]]] = defaultdict(list)
    for name in asked.packages or [name for name in PACKAGES if (name in TUNING) == asked.tuning]:
        with tempfile.TemporaryDirectory() as scratch:
            trial, edits = Trial(name, Path(scratch).resolve()), edits_of(name)
            for bug in (edit for edit in edits if edit.fails):
                found = measure(trial, bug, edits, asked)
                print(
                    name,
                    bug.name,
                    {key: rank for key, (rank, _) in found.items()},
                    file=sys.stderr,
                    flush=True,
                )
                for situation, result in found.items():
                    results[situation].append(result)

    def row(situation: str, found: list[tuple[int, float]]) -> list[object]:
        shares = (f"{sum(rank <= most for rank, _ in found) / len(found):.0%}" for most in (1, 3, 5))
        return [
            SITUATIONS[situation],
            len(found),
            *shares,
            f"{statistics.median(time for _, time in found):.1f}",
        ]

    rows = [row(situation, results[situation]) for situation in SITUATIONS if situation in results]
    table("Suspects", ["Situation", "Bugs", "First", "In three", "In five", "Median, s"], rows)


if __name__ == "__main__":
    main()
