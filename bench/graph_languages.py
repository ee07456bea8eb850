"""Times gb beside universal-ctags 5.9 on one real project for each language, and then on five million lines.

ctags is given the same files as gb. The figures are medians of whole processes. The large tree is made of copies of all
these projects and of Django, with no two files alike.

`gb calls` and `gb refs` skip the languages that cannot define the name. A tree of this size in one language gains
nothing from that.
"""

from __future__ import annotations

import json
import shutil
import tempfile
from pathlib import Path

from common import Subject, gb, measure_once, python_source, run, side_by_side, table
from graph_speed import after_one_edit, cold, environment
from projects import PROJECTS

LINES = 5_000_000
COMMENTS = {".py": "#", ".rb": "#", ".ex": "#", ".exs": "#", ".lua": "--"}
# The names under which ctags knows our languages. It reads no Scala, Swift or Dart.
CTAGS = "Python,JavaScript,TypeScript,Go,Rust,Java,Kotlin,C#,C,C++,Ruby,PHP,Lua,Elixir"
UNREAD_BY_CTAGS = {"scala", "swift", "dart"}


def sources(binary: Path, root: Path, work: Path) -> list[Path]:
    """The files that gb reads, so that ctags is given no others."""
    report = run([binary, "symbols", root, "--format", "json"], env=environment(work / "listing"))
    nodes = json.loads(report)["nodes"]
    return sorted({root / node["file"] for node in nodes})


def lines_in(files: list[Path]) -> int:
    return sum(file.read_bytes().count(b"\n") for file in files)


def ctags(files: list[Path], work: Path) -> Subject:
    listing = work / "files.txt"
    listing.write_text("".join(f"{file}\n" for file in files))
    return Subject(["ctags", f"--languages={CTAGS}", "-L", listing, "-f", work / "tags"])


def each_language(binary: Path, work: Path) -> None:
    rows = []
    for language, project in PROJECTS.items():
        root = project.fetch()
        files = sources(binary, root, work)
        subjects = {command: cold([binary, command], root, work / "cold") for command in ("graph", "symbols")}
        if language not in UNREAD_BY_CTAGS:
            subjects["ctags"] = ctags(files, work)
        costs = side_by_side(subjects, repetitions=3)
        peer = costs.get("ctags")
        row = [language, project.name, f"{lines_in(files):,}", f"{peer.wall_ms:.0f}" if peer else ""]
        for cost in (costs["graph"], costs["symbols"]):
            row += [f"{cost.wall_ms:.0f}", f"{cost.wall_ms / peer.wall_ms:.2f}" if peer else ""]
        rows.append([*row, f"{costs['symbols'].cpu_ms / peer.cpu_ms:.2f}" if peer else ""])
    header = [
        "Language",
        "Project",
        "Lines",
        "ctags, ms",
        "`gb graph`, ms",
        "Times ctags",
        "`gb symbols`, ms",
        "Times ctags",
        "In CPU time",
    ]
    table("Without a cache", header, rows)


def five_million_lines(binary: Path, work: Path) -> None:
    """Copies of all the projects, each file made different so that no two share a cache entry."""
    originals = {language: it.fetch() for language, it in PROJECTS.items()}
    originals["python"] = python_source("django", "5.1.4")
    read = {language: sources(binary, root, work) for language, root in originals.items()}
    tree, lines, copy = work / "large", 0, 0
    while lines < LINES:
        for language, root in originals.items():
            target = shutil.copytree(root, tree / f"copy{copy}" / language, symlinks=True)
            for file in read[language]:
                with (target / file.relative_to(root)).open("a") as source:
                    source.write(f"\n{COMMENTS.get(file.suffix, '//')} copy {copy}\n")
            lines += lines_in(read[language])
        copy += 1
    (tree / "rules").write_text("copy0.go -/-> copy0.python\ncopy0.java -/-> copy0.rust\n")
    for project in tree.glob("*/*"):
        # Otherwise the copies would be nested Python projects, which are left out.
        for manifest in ("pyproject.toml", "setup.cfg", "setup.py"):
            (project / manifest).unlink(missing_ok=True)
    edited = tree / "copy0/python/django/db/models/query.py"
    commands: dict[str, list[str | Path]] = {
        "gb graph": [binary, "graph"],
        "gb graph with rules": [binary, "graph", "--boundaries", "rules"],
        "gb calls": [binary, "calls", "copy0.python.django.db.models.query.QuerySet.filter"],
        "gb refs": [binary, "refs", "copy0.python.django.db.models.query.QuerySet.filter"],
        "gb refs of a name that many languages define": [binary, "refs", "filter"],
    }
    costs = {"gb calls, no cache": measure_once(cold(commands["gb calls"], tree, work / "warm"))}
    warm = {
        f"{name}, after one edit": after_one_edit(argv, tree, work / "warm", edited)
        for name, argv in commands.items()
    }
    costs |= side_by_side(warm, repetitions=5)
    rows = [
        [name, f"{it.wall_ms:.0f}", f"{it.cpu_ms:.0f}", f"{it.peak_mb:.0f}"] for name, it in costs.items()
    ]
    table(f"{lines:,} lines in {len(originals)} languages", ["Run", "Wall, ms", "CPU, ms", "Peak MB"], rows)


def main() -> None:
    binary = gb()
    with tempfile.TemporaryDirectory() as work:
        each_language(binary, Path(work))
        five_million_lines(binary, Path(work))


if __name__ == "__main__":
    main()
