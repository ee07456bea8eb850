"""Compares `gb refs` with an oracle, on names chosen at random.

The oracle is the TypeScript checker for rxjs, TanStack Query (query-core) and MobX. It is `go/types` for goldmark and bbolt,
and jedi for click, httpx and Flask.

A use is a line and a definition. Only what a module or a type defines is asked about. Overrides are not judged, nor are
the places where jedi has no answer, such as names in strings. gb was tuned on these same projects.

gb does not narrow a union by its discriminant, so a member that several of its types have is only a possible use. That
is most of what TanStack Query lacks.

`GB_BENCH_NAMES` sets the number of names and `GB_BENCH_SEED` their choice. `GB_BENCH_EXPLAIN=1` lists every
disagreement.

    bench/run refs [-- PROJECT...]
"""

from __future__ import annotations

import json
import os
import random
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from calls_common import binary, explain, lines, share
from common import REPO, fetched, node_modules, npm_source, python_source, run, table, venv
from registries import go_module

ORACLES = REPO / "bench" / "oracles"
NAMES = int(os.environ.get("GB_BENCH_NAMES", "150"))
SEED = os.environ.get("GB_BENCH_SEED", "2")

# The file and line of the use, the name, and the first file and line that define it.
Use = tuple[str, int, str, tuple[str, int]]
Oracle = tuple[Path, Path]


def asked(root: Path, oracle: str, ask: Callable[[Path], str]) -> Oracle:
    """The root, and the file that holds what an oracle says of it."""

    def store(folder: Path) -> None:
        (folder / "uses.json").write_text(ask(folder))

    return root, fetched("uses", [str(root), (ORACLES / oracle).read_text()], store) / "uses.json"


def typescript(name: str, version: str) -> Oracle:
    root, script = npm_source(name, version) / "src", "typescript_refs.cjs"
    checker = {"NODE_PATH": str(node_modules("typescript", "typescript@5.6.3"))}
    return asked(root, script, lambda _: run(["node", ORACLES / script, root], env=checker))


def go(module: str, version: str) -> Oracle:
    root, script = go_module(module, version), "go_refs.go.in"

    def ask(folder: Path) -> str:
        shutil.copy(ORACLES / script, folder / "main.go")
        run(["go", "build", "-o", "oracle", "main.go"], cwd=folder)
        run(["go", "list", "-deps", "./..."], cwd=root)
        return run([folder / "oracle"], cwd=root, env={"CGO_ENABLED": "0"})

    return asked(root, script, ask)


def python(name: str, version: str, folder: str) -> Oracle:
    root, script = python_source(name, version), "jedi_refs.py"
    return asked(
        root, script, lambda _: run([venv("jedi", "jedi==0.19.2") / "python", ORACLES / script, root, folder])
    )


PROJECTS: dict[str, Callable[[], Oracle]] = {
    "rxjs 7.8.1": lambda: typescript("rxjs", "7.8.1"),
    "query-core 5.62.7": lambda: typescript("@tanstack/query-core", "5.62.7"),
    "mobx 6.13.5": lambda: typescript("mobx", "6.13.5"),
    "goldmark 1.7.8": lambda: go("github.com/yuin/goldmark", "v1.7.8"),
    "bbolt 1.3.11": lambda: go("go.etcd.io/bbolt", "v1.3.11"),
    "click 8.1.7": lambda: python("click", "8.1.7", "src"),
    "httpx 0.28.1": lambda: python("httpx", "0.28.1", "httpx"),
    "flask 3.1.0": lambda: python("flask", "3.1.0", "src"),
}


def compare(project: str, root: Path, answers: Path) -> list[str]:
    oracle = json.loads(answers.read_text())
    files, declared = set(oracle["files"]), {tuple(it) for it in oracle["declared"]}
    # No oracle takes an override or a further definition for a use, and jedi has no answer for some uses.
    unjudged = declared | {tuple(it) for it in oracle.get("unknown", [])}
    first = {(*place, name): tuple(places[0]) for _, _, name, places in oracle["uses"] for place in places}
    names = sorted({name for _, _, name in first})
    names = random.Random(SEED).sample(names, min(NAMES, len(names)))
    real: set[Use] = {
        (file, line, name, first[*places[0], name])
        for file, line, name, places in oracle["uses"]
        if name in names
    }
    certain: set[Use] = set()
    possible: set[Use] = set()
    with tempfile.TemporaryDirectory() as home:
        for name in names:
            argv: list[str | Path] = [binary(), "refs", name, root, "--format", "json"]
            report = json.loads(run(argv, env={"GB_HOME": home, "GB_CACHE_DIR": home}))
            for match in report["matches"]:
                places = [(it["file"], it["line"]) for it in match["definitions"]]
                if not any((*it, name) in declared for it in places):
                    continue
                # The oracle lists a definition only with its uses, so one that it lacks has none.
                defined = next((first[*it, name] for it in places if (*it, name) in first), places[0])
                for found, listed in (
                    (certain, match["certain"]),
                    (possible, match["possible"] + report["by_name"]),
                ):
                    found.update(
                        (it["file"], it["line"], name, defined) for it in listed if it["file"] in files
                    )
    judged = {it for it in certain if it in real or it[:3] not in unjudged}
    for title, uses in (
        ("missed", real - certain - possible),
        ("only possible", real & possible - certain),
        ("certain, and the oracle disagrees", judged - real),
    ):
        explain(
            f"{project}: {title}", (f"{it} {lines(root / it[0])[it[1] - 1].strip()[:100]}" for it in uses)
        )
    return [
        project,
        share(real & certain, real),
        share(real & (certain | possible), real),
        share(real & judged, judged),
    ]


def main() -> None:
    chosen = [it for it in PROJECTS if len(sys.argv) == 1 or it.split()[0] in sys.argv[1:]]
    rows = [compare(project, *PROJECTS[project]()) for project in chosen]
    header = ["project", "recall, certain", "recall, with possible", "precision of certain"]
    table(f"gb refs, {NAMES} names of each project", header, rows)


if __name__ == "__main__":
    main()
