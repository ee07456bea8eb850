"""Runs the programs of `tests/scenarios` on real frameworks, with default settings and no change to their code.

Each program has one failure. A row counts for gb if the failure leaves exactly one record, and the program's output
and exit status are those of the unarmed run. "Values" means that the record holds the failing function's local.

sentry-sdk 2.19 and @sentry/node 9 run beside gb, with their `init` call and with locals on. That is all of Sentry's set-up
that can be done from outside a program. Its guides add a line for most Node frameworks, and a call wherever the
program handles an error itself. So its column shows what it gives unaided, and not the most that it can do.

    bench/run everyday [-- RUNTIME...]
"""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import common
from everyday_rows import RUNTIMES, Row, Setup

# A scenario's own failure has one of these in its source or message. One that does not even start has none.
MARKS = ("doubled", "too many", "ParseIntError")


def outcome(row: Row, folder: Path, variables: dict[str, str], runner: str = "") -> tuple[int, bytes]:
    done = subprocess.run(
        f"{runner} {row.command}",
        shell=True,
        cwd=folder,
        env={**os.environ, **variables},
        capture_output=True,
        timeout=600,
    )
    return done.returncode, done.stdout if row.is_steady else b""


def verdict(with_values: list[bool]) -> str:
    if len(with_values) != 1:
        return f"{len(with_values)} records" if with_values else "nothing"
    return "values" if with_values[0] else "no values"


def measure(row: Row, setup: Setup, folder: Path) -> list[str]:
    history, events = folder.parent / "history", folder.parent / "events"
    shutil.rmtree(history, ignore_errors=True)
    clean = outcome(row, folder, setup.variables)
    armed = {**setup.variables, **common.exports(), "GB_HOME": str(history)}
    seen = outcome(row, folder, armed, str(common.gb().with_name("gb-run")) if setup.needs_runner else "")
    records = [json.loads(path.read_text()) for path in history.glob("errors/*/*.json")]
    ours = (
        verdict(['doubled": "42"' in json.dumps(it) for it in records])
        if seen == clean
        else "changes the program"
    )
    if not any(word in json.dumps(records) for word in MARKS):
        ours = "another failure" if records else ours
    first = records[0] if records else {}
    request = first.get("request", {})
    named = request.get("route") or request.get("path") or first.get("test") or first.get("task") or ""
    theirs = ""
    if setup.sentry:
        events.write_text("")
        outcome(row, folder, {**setup.variables, **setup.sentry, "EVENTS": str(events)})
        lines = events.read_text().replace('"', "").replace(" ", "").splitlines()
        theirs = verdict(["doubled:42" in line for line in lines])
    return [row.name, ours, first.get("source_kind", ""), named, theirs]


def main(names: list[str]) -> None:
    if unknown := set(names) - set(RUNTIMES):
        sys.exit(f"no runtime is named {', '.join(sorted(unknown))}; there are {', '.join(RUNTIMES)}")
    missed = []
    for name in names or RUNTIMES:
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary) / "shop"
            shutil.copytree(common.REPO / "tests/scenarios" / name, folder)
            common.run(["git", "init", "--quiet"], cwd=folder)
            setup = RUNTIMES[name](folder)
            rows = [measure(row, setup, folder) for row in setup.rows]
        common.table(
            f"Everyday failures: {name}", ["Scenario", "gb", "Kind", "The card names", "Sentry"], rows
        )
        missed += [f"{name}: {row[0]}" for row in rows if not row[1].endswith("values")]
    sys.exit(f"no single card for {', '.join(missed)}" if missed else None)


if __name__ == "__main__":
    main(sys.argv[1:])
