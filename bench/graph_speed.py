"""Times `gb graph` beside `ruff analyze graph` on Django, and beside madge on rxjs.

Whole processes take turns, and the figures are medians. Django is its whole source distribution, in a git repository.
"""

from __future__ import annotations

import itertools
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

from common import Cost, Subject, gb, node_modules, npm_source, python_source, run, side_by_side, table, venv

EDITS = itertools.count()


def cold(argv: list[str | Path], root: Path, cache: Path) -> Subject:
    """A run that finds no cache."""
    return Subject(argv, root, environment(cache), before=lambda: shutil.rmtree(cache, ignore_errors=True))


def after_one_edit(
    argv: list[str | Path], root: Path, cache: Path, file: Path, comment: str = "#"
) -> Subject:
    """A run that finds the cache of the run before, and one file changed since."""

    def edit() -> None:
        with file.open("a") as source:
            source.write(f"\n{comment} edit {next(EDITS)}\n")

    return Subject(argv, root, environment(cache), before=edit)


def environment(cache: Path) -> dict[str, str]:
    return {"GB_CACHE_DIR": str(cache), "GB_HOME": str(cache.parent / "history")}


def report(title: str, costs: Mapping[str, Cost]) -> None:
    """The first subject is the one that the others are measured against."""
    (peer, base), *_ = costs.items()
    rows = [
        [
            name,
            f"{cost.wall_ms:.0f}",
            f"{cost.cpu_ms:.0f}",
            f"{cost.peak_mb:.0f}",
            f"{cost.wall_ms / base.wall_ms:.3g}",
            f"{cost.cpu_ms / base.cpu_ms:.3g}",
        ]
        for name, cost in costs.items()
    ]
    header = ["Run", "Wall, ms", "CPU, ms", "Peak MB", f"Wall, times {peer}", f"CPU, times {peer}"]
    table(title, header, rows)


def main() -> None:
    binary = gb()
    ruff = venv("ruff", "ruff==0.17.8") / "ruff"
    madge = node_modules("madge", "madge@8.0.0", "typescript@5.6.3") / ".bin" / "madge"
    text: list[str | Path] = [binary, "graph"]
    as_json = [*text, "--json"]
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary)
        django = Path(shutil.copytree(python_source("django", "5.1.4"), work / "django"))
        edited = django / "django/db/models/query.py"
        for git in (["init"], ["add", "--all"], ["commit", "--message", "Django"]):
            run(
                [
                    "git",
                    "-c",
                    "gc.auto=0",
                    "-c",
                    "user.name=bench",
                    "-c",
                    "user.email=bench@example.invalid",
                    *git,
                ],
                cwd=django,
            )
        gate = [*text, "--gate", "--since", "HEAD"]
        subjects = {
            "ruff": Subject([ruff, "analyze", "graph"], django),
            "gb graph, no cache": cold(text, django, work / "cold"),
            "gb graph --json, no cache": cold(as_json, django, work / "cold"),
            "gb graph, after one edit": after_one_edit(text, django, work / "text", edited),
            "gb graph --json, after one edit": after_one_edit(as_json, django, work / "text", edited),
            "gb graph --context, after one edit": after_one_edit(
                [*text, "--context"], django, work / "text", edited
            ),
            "gb graph --gate --since HEAD, after one edit": after_one_edit(
                gate, django, work / "text", edited
            ),
        }
        report("Django 5.1.4, the whole source distribution", side_by_side(subjects))

        rxjs = npm_source("rxjs", "7.8.1") / "src"
        subjects = {
            "madge": Subject([madge, "--extensions", "ts", "--json", "."], rxjs),
            "gb graph --json, no cache": cold(as_json, rxjs, work / "cold"),
        }
        report("rxjs 7.8.1, src", side_by_side(subjects, repetitions=7))

        for copy in range(10):
            target = shutil.copytree(python_source("django", "5.1.4"), work / "ten" / f"copy{copy}")
            # Equal files would share one entry of the cache.
            for file in Path(target).rglob("*.py"):
                with file.open("a") as source:
                    source.write(f"\n# copy {copy}\n")
        nested = [*text, "--include-nested"]
        subjects = {
            "one copy": cold(nested, work / "ten" / "copy0", work / "cold"),
            "ten copies": cold(nested, work / "ten", work / "cold"),
        }
        report("Copies of Django, no cache", side_by_side(subjects, repetitions=7))


if __name__ == "__main__":
    main()
