"""Runs real test suites and tools unarmed and armed, with default settings, and compares each result.

The run fails if any result differs. find-my-way starts a process for each of its test files, and so pays for the
start of Node's hook each time.

    bench/run unchanged [-- WORK...]
"""

from __future__ import annotations

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import common
from unchanged_work import PYTHON_NEEDS, SYSTEM_PYTHON, WORK, Results, Work

CRASHES = {
    "python": "python -c '1 / 0'",
    "node": "node -e null.x",
    "java": "echo 'class Die { public static void main(String[] w) { w[0].length(); } }' >Die.java; javac Die.java; java Die",
    "gb-run": "sh -c 'kill -SEGV $$'",
}


@dataclass
class Outcome:
    results: Results
    cpu_seconds: float
    peak_mb: float


@dataclass
class Shell:
    prefix: list[str]
    variables: dict[str, str]

    def start(self, command: str, root: Path, output: Path, **more: str) -> subprocess.Popen[bytes]:
        with output.open("w") as file:
            words, variables = [*self.prefix, "sh", "-c", command], {**os.environ, **self.variables, **more}
            return subprocess.Popen(
                words, cwd=root, env=variables, stdin=subprocess.DEVNULL, stdout=file, stderr=file
            )


def shells(work: Work) -> tuple[Shell, Shell]:
    """Unarmed, and armed as the manual says, without the notice."""
    armed = {**common.exports(), "GB_QUIET": "1", "PYTHONHASHSEED": "0"}
    clean = {"PYTHONHASHSEED": "0"}
    if work.armed_by == "python":
        for variables, name in [(clean, "unchanged-clean"), (armed, "unchanged-armed")]:
            folder = common.venv(name, *PYTHON_NEEDS, python=SYSTEM_PYTHON)
            variables["PATH"] = f"{folder}{os.pathsep}{os.environ['PATH']}"
        common.run([common.gb(), "on", "--python", folder / "python"], env=armed)
    runner = [str(common.gb().with_name("gb-run"))] if work.armed_by == "gb-run" else []
    return Shell([], clean), Shell(runner, armed)


def insist_on_capture(work: Work, shell: Shell) -> None:
    """Two runs are the same for no good reason if the hook was not there."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shell.start(CRASHES[work.armed_by], folder, folder / "output", GB_HOME=f"{name}/history").wait()
        if not (folder / "history/index.jsonl").exists():
            sys.exit(f"{CRASHES[work.armed_by]} was not captured")


def run_once(work: Work, shell: Shell) -> Outcome:
    """Always in the same folder, since builds write its path into what they make."""
    root, output = common.WORK / "unchanged", common.WORK / "unchanged.log"
    shutil.rmtree(root, ignore_errors=True)
    work.lay_out(root)
    child = shell.start(work.command(root), root, output)
    _, child.returncode, usage = os.wait4(child.pid, 0)
    results = work.read(root, output.read_text(errors="replace"))
    if not results:
        sys.exit(f"{work.command(root)} gave no results: see {output}")
    results += Counter([f"wait status {child.returncode}"])
    return Outcome(results, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def compare(name: str) -> list[object]:
    work = WORK[name]
    both = shells(work)
    insist_on_capture(work, both[1])
    rounds = [[run_once(work, shell) for shell in both] for _ in range(work.rounds)]
    differing: Results = Counter()
    for clean, armed in rounds:
        differing |= (clean.results - armed.results) + (armed.results - clean.results)
    print(name, *list(differing)[:10], sep="\n  ", file=sys.stderr)
    cpu, peak = (
        [
            statistics.median(getattr(outcome, measure) for outcome in side)
            for side in zip(*rounds, strict=True)
        ]
        for measure in ["cpu_seconds", "peak_mb"]
    )
    count = f"{rounds[0][0].results.total() - 1:,}"
    return [
        name,
        count,
        f"{cpu[0]:.1f} s",
        f"{cpu[1] / cpu[0]:.2f}",
        f"{peak[0]:.0f} MB",
        f"{peak[1] - peak[0]:+.0f} MB",
        differing.total(),
    ]


def main(names: list[str]) -> None:
    rows = [compare(name) for name in names]
    header = ["Work", "Results", "CPU, unarmed", "Armed, times", "Largest process", "Armed", "Differences"]
    common.table("Unarmed and armed", header, rows)
    sys.exit(any(row[-1] for row in rows))


if __name__ == "__main__":
    main(sys.argv[1:] or list(WORK))
