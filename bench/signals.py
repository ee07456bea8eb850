"""Counts what `gb check` and `gb delta` flag between successive releases of real packages.

The packages are click and requests (Python), qs, zod and fastify (JavaScript, TypeScript), cobra (Go), semver and
bytes (Rust), and Gson (Java, without its tests). The script prints each finding. The rules were adjusted on these same
diffs.

    bench/run signals [-- PACKAGE...]
"""

from __future__ import annotations

import itertools
import json
import shutil
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from common import fetched, gb, npm_source, python_source, run, table
from registries import crate, go_module, maven_jar

Fetch = Callable[[str, str], Path]


def java_sources(name: str, version: str) -> Path:
    return maven_jar(f"{name}:{version}", "sources")


RELEASES: dict[str, tuple[Fetch, str]] = {
    "click": (python_source, "8.1.0 8.1.1 8.1.2 8.1.3 8.1.4 8.1.5 8.1.6 8.1.7"),
    "requests": (python_source, "2.27.0 2.27.1 2.28.0 2.28.1 2.28.2 2.29.0 2.30.0 2.31.0"),
    "qs": (npm_source, "6.10.3 6.10.4 6.10.5 6.11.0 6.11.1 6.11.2 6.12.0 6.12.1 6.12.2"),
    "zod": (npm_source, "3.25.60 3.25.61 3.25.62 3.25.63 3.25.64"),
    "fastify": (npm_source, "4.20.0 4.21.0 4.22.0 4.22.1 4.22.2"),
    "github.com/spf13/cobra": (go_module, "v1.6.0 v1.6.1 v1.7.0 v1.8.0 v1.8.1"),
    "semver": (crate, "1.0.20 1.0.21 1.0.22 1.0.23 1.0.24"),
    "bytes": (crate, "1.6.1 1.7.0 1.7.1 1.7.2 1.8.0"),
    "com.google.code.gson:gson": (java_sources, "2.9.0 2.9.1 2.10 2.10.1"),
}
KINDS = [
    "silenced",
    "broad_handlers",
    "unfinished",
    "grown",
    "changed_return_types",
    "removed_guards",
]


def history(name: str) -> Path:
    """A repository with one tagged commit for each release."""
    fetch, versions = RELEASES[name]

    def create(repository: Path) -> None:
        git = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
        run([*git, "init", "--quiet"], cwd=repository)
        for version in versions.split():
            run([*git, "rm", "-rq", "--ignore-unmatch", "."], cwd=repository)
            shutil.copytree(fetch(name, version), repository, dirs_exist_ok=True)
            run([*git, "add", "--all", "--force"], cwd=repository)
            run([*git, "commit", "--quiet", "--allow-empty", "--message", version], cwd=repository)
            run([*git, "tag", version], cwd=repository)

    return fetched("releases", [name, versions], create)


def main() -> None:
    binary = gb()
    totals: Counter[str] = Counter()
    for name in sys.argv[1:] or RELEASES:
        for old, new in itertools.pairwise(RELEASES[name][1].split()):
            check, delta = (
                json.loads(run([binary, command, f"{old}..{new}", "--format", "json"], cwd=history(name)))
                for command in ("check", "delta")
            )
            found = [(flag["signal"], flag) for flag in check["flags"]]
            found += [(kind, entry) for kind in KINDS for entry in delta[kind]]
            totals.update(["diffs", *(kind for kind, _ in found)])
            for kind, entry in found:
                print(name, new, kind, json.dumps(entry), flush=True)
    table("Signals", ["Finding", "Count"], totals.most_common())


if __name__ == "__main__":
    main()
