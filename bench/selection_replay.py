"""Replays real changes, and times `gb tests --run` beside the whole suite and another tool.

Shares are of the whole suite's time, and include each tool's own overhead. gb and testmon record at the first state,
untimed. *Other verdicts* counts the changes for which a tool is green and the whole suite red, or the reverse. The peers
are pytest-testmon 2.1.3, `jest --findRelatedTests` and `vitest related`.

By default a project's changes are its successive releases, and a release nearly always changes a manifest. The second
form replays the last commits of any git checkout whose tools are installed, and leaves it at its last commit.

    bench/run selection_replay [-- PROJECT...]
    bench/run selection_replay -- --checkout PATH --commits N --whole COMMAND [--peer testmon|jest|vitest]
"""

from __future__ import annotations

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from common import gb, node_modules, npm_source, python_source, run, table, venv
from registries import go_module
from selection import commit
from selection_projects import PYTHON_TOOLS, ROUTER_NEEDS

PYTEST = "python -m pytest -q"
# Each is given the changed files that are still there. Unless forced, testmon selects nothing under `-m`.
PEERS = {
    "testmon": f"{PYTEST} --testmon --testmon-forceselect #",
    "jest": "npm test -- --passWithNoTests --findRelatedTests",
    "vitest": "npx vitest related --run --passWithNoTests",
}
NO_TESTS = 5


@dataclass(frozen=True)
class Releases:
    fetch: Callable[[str], Path]
    versions: str
    whole: str
    peer: str = ""
    packages: Callable[[], Path] | None = None


def from_pypi(name: str, versions: str) -> Releases:
    return Releases(lambda version: python_source(name, version), versions, PYTEST, "testmon")


def from_go(module: str, versions: str) -> Releases:
    return Releases(lambda version: go_module(module, version), versions, "go test -count=1 ./...")


PROJECTS = {
    "click": from_pypi("click", "8.1.4 8.1.5 8.1.6 8.1.7"),
    "boltons": from_pypi("boltons", "23.1.0 23.1.1 24.0.0 24.1.0"),
    "find-my-way": Releases(
        lambda version: npm_source("find-my-way", version),
        "9.0.1 9.1.0 9.2.0 9.3.0",
        "npm test",
        packages=lambda: node_modules("find-my-way", *ROUTER_NEEDS),
    ),
    "gods": from_go("github.com/emirpasic/gods", "v1.16.0 v1.17.0 v1.18.0 v1.18.1"),
}


def history_of(releases: Releases, root: Path) -> int:
    for version in releases.versions.split():
        if root.exists():
            run(["git", "rm", "-rq", "."], cwd=root)
        ignored = shutil.ignore_patterns("*.egg-info", "PKG-INFO")
        shutil.copytree(
            releases.fetch(version), root, dirs_exist_ok=True, ignore=ignored, copy_function=shutil.copyfile
        )
        run(["chmod", "-R", "u+w", root])
        if releases.packages:
            # Its own script lints too, with tools that are not installed.
            run(["npm", "pkg", "set", "scripts.test=node --test"], cwd=root)
        commit(root)
    if releases.packages:
        (root / "node_modules").symlink_to(releases.packages())
    return len(releases.versions.split()) - 1


def replay(
    root: Path, commits: int, whole: str, peer: str, variables: dict[str, str], is_checkout: bool = False
) -> list[object]:
    def timed(command: str) -> tuple[float, int, str]:
        began = time.perf_counter()
        done = subprocess.run(
            command, shell=True, cwd=root, env=variables, capture_output=True, text=True, input=""
        )
        return time.perf_counter() - began, done.returncode, done.stdout

    with (root / ".git/info/exclude").open("a") as excluded:
        excluded.write("\nnode_modules\n.testmondata*\n")
    states = run(["git", "rev-list", "--first-parent", f"-{commits + 1}", "HEAD"], cwd=root).split()[::-1]
    run(["git", "checkout", "-qf", states[0]], cwd=root)
    timed(whole)
    timed(f"'{gb()}' tests --learn")
    if peer == "testmon":
        timed(PEERS[peer])
    seconds, differences, everything = {"whole": 0.0, "gb": 0.0, "peer": 0.0}, {"gb": 0, "peer": 0}, 0
    for state in states[1:]:
        run(["git", "checkout", "-qf", state], cwd=root)
        changed = run(["git", "diff", "--name-only", "--diff-filter=d", "HEAD~1"], cwd=root).split()
        commands = {"gb": f"'{gb()}' tests --run --brief", "whole": whole}
        commands |= {"peer": f"{PEERS[peer]} {' '.join(changed)}"} if peer else {}
        ended = {name: timed(command) for name, command in commands.items()}
        for name, (took, status, _) in ended.items():
            seconds[name] += took
            if name != "whole":
                differences[name] += (status in (0, NO_TESTS)) != (ended["whole"][1] == 0)
        everything += ended["gb"][2].startswith("all ")
        times = ", ".join(f"{name} {took:.1f} s ({status})" for name, (took, status, _) in ended.items())
        print(f"{state[:8]} {times}: {ended['gb'][2].splitlines()[0]}", file=sys.stderr, flush=True)
    ours, theirs = (f"{seconds[name] / seconds['whole']:.0%}" for name in ("gb", "peer"))
    peer_cells = [f"{peer} {theirs}", differences["peer"]] if peer else ["", ""]
    return [
        root.name,
        run(["git", "log", "-1", "--format=%h, %as"], cwd=root).strip() if is_checkout else "releases",
        len(states) - 1,
        f"{seconds['whole']:.0f}",
        ours,
        differences["gb"],
        everything,
        *peer_cells,
    ]


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("projects", nargs="*", choices=[[], *PROJECTS])
    parser.add_argument("--checkout", type=Path)
    parser.add_argument("--commits", type=int, default=30)
    parser.add_argument("--whole", default=PYTEST)
    parser.add_argument("--peer", choices=PEERS, default="")
    asked = parser.parse_args()
    rows = []
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary).resolve()
        variables = {
            **os.environ,
            "GB_HOME": str(scratch / "history"),
            "GB_CACHE_DIR": str(scratch / "cache"),
        }
        if asked.checkout:
            rows.append(
                replay(
                    asked.checkout.resolve(),
                    asked.commits,
                    asked.whole,
                    asked.peer,
                    variables,
                    is_checkout=True,
                )
            )
        for name in [] if asked.checkout else asked.projects or PROJECTS:
            releases, root = PROJECTS[name], scratch / name
            tools = venv("testmon", *PYTHON_TOOLS, "pytest-testmon==2.1.3")
            own = {
                "VIRTUAL_ENV": str(tools.parent),
                "PATH": f"{tools}:{os.environ['PATH']}",
                "PYTHONPATH": str(root / "src"),
            }
            rows.append(
                replay(root, history_of(releases, root), releases.whole, releases.peer, variables | own)
            )
    header = [
        "Project",
        "Up to",
        "Changes",
        "Whole, s",
        "gb",
        "Other verdicts",
        "Ran all",
        "Peer",
        "Other verdicts",
    ]
    table("Commits" if asked.checkout else "Releases", header, rows)
    sys.exit(any(row[5] for row in rows))


if __name__ == "__main__":
    main()
