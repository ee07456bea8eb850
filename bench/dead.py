"""Plants unused functions in real projects, and counts what `gb dead`, vulture and knip then list.

A library gets an unused function in 20 places spread over its source, and the count is of uncalled functions and classes.
An application gets ten pairs of functions, of which the first calls the second, and unused exports and modules count
too. "Others" are the candidates that were not planted. knip runs with no configuration. gb's rules were adjusted on
these same projects.

    bench/run dead [-- libraries|applications]
"""

from __future__ import annotations

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from common import gb, node_modules, npm_source, python_source, run, table, venv
from projects import PROJECTS

PLANTED = 20
BODIES = {
    "py": "\n\ndef {}():\n    return 1\n",
    "go": "\nfunc {}() int {{ return 1 }}\n",
    "rs": "\nfn {}() {{}}\n",
}
# Two functions, of which only the first calls the second.
CHAINS = {
    "py": "\n\ndef planted{0}():\n    return planted{1}()\n\n\ndef planted{1}():\n    return 1\n",
    "js": "\nexport function planted{0}() {{\n  return planted{1}();\n}}\n"
    "export function planted{1}() {{}}\n",
}


def plant(root: Path, folder: str, extension: str, in_chains: bool = False) -> None:
    """Add unused functions to files spread evenly over the source."""
    files = sorted(
        it for it in (root / folder).rglob(f"*.{extension}") if "test" not in str(it.relative_to(root))
    )
    for index in range(0, PLANTED, 2 if in_chains else 1):
        with files[index * len(files) // PLANTED].open("a") as source:
            if in_chains:
                source.write(CHAINS[extension].format(index, index + 1))
            else:
                source.write(BODIES[extension].format(f"planted{index}"))


def tally(names: list[str]) -> str:
    planted = sum(re.search(r"planted\d+$", name) is not None for name in names)
    return f"{planted} of {PLANTED} planted, {len(names) - planted} others"


def by_gb(root: Path, work: Path, keys: tuple[str, ...] = ("uncalled",)) -> list[str]:
    apart = {"GB_HOME": str(work / "history"), "GB_CACHE_DIR": str(work / "cache")}
    report = json.loads(run([gb(), "dead", "--format", "json"], cwd=root, env=apart))
    return [it.get("qual") or it.get("name") or it["file"] for key in keys for it in report[key]]


def by_vulture(root: Path, folder: str) -> list[str]:
    """It reads the tests too, so that what they use counts as used, and only the source is tallied."""
    vulture = venv("vulture", "vulture==2.14") / "vulture"
    folders = [it for it in (folder, "tests") if (root / it).is_dir()]
    found = subprocess.run([vulture, *folders], cwd=root, capture_output=True, text=True).stdout
    return re.findall(rf"^{folder}/.*unused (?:function|class) '(\w+)'", found, re.MULTILINE)


def by_knip(root: Path) -> list[str]:
    """With no configuration, and with the project's own dependencies not installed."""
    modules = node_modules("knip", "knip@5.43.6", "typescript@5.7.3", "@types/node@22.10.5")
    argv = [str(modules / ".bin/knip"), "--include", "files,exports", "--reporter", "json", "--no-exit-code"]
    report = json.loads(run(argv, cwd=root))
    return [*report["files"], *(it["name"] for file in report["issues"] for it in file["exports"])]


def applications() -> None:
    projects = [
        ("HTTPie 3.2.4", python_source("httpie", "3.2.4"), "httpie", "py"),
        ("pre-commit 4.0.1", python_source("pre-commit", "4.0.1"), "pre_commit", "py"),
        ("np 10.2.0", npm_source("np", "10.2.0"), "source", "js"),
        ("release-it 17.10.0", npm_source("release-it", "17.10.0"), "lib", "js"),
    ]
    keys = ("uncalled", "unreachable", "unused_exports", "orphan_modules", "unreachable_modules")
    rows, others = [], []
    for name, source, folder, extension in projects:
        with tempfile.TemporaryDirectory() as temporary:
            work = Path(temporary)
            root = Path(shutil.copytree(source, work / "project", copy_function=shutil.copyfile))
            plant(root, folder, extension, in_chains=True)
            own = by_gb(root, work, keys)
            peer = by_vulture(root, folder) if extension == "py" else by_knip(root)
            rows.append([name, tally(own), tally(peer)])
            others.append(
                [name, *(" ".join(it for it in names if "planted" not in it) for names in (own, peer))]
            )
    header = ["project", "gb dead", "vulture 2.14 or knip 5.43.6"]
    table("Dead code in applications", header, rows)
    table("The others, to be judged by reading", header, others)


def libraries() -> None:
    projects = [
        ("Django 5.1.4", python_source("django", "5.1.4"), "django", "py"),
        ("Flask 3.1.0", python_source("flask", "3.1.0"), "src", "py"),
        (PROJECTS["go"].name, PROJECTS["go"].fetch(), ".", "go"),
        (PROJECTS["rust"].name, PROJECTS["rust"].fetch(), "src", "rs"),
    ]
    rows = []
    for name, source, folder, extension in projects:
        with tempfile.TemporaryDirectory() as temporary:
            work = Path(temporary)
            root = Path(shutil.copytree(source, work / "project", copy_function=shutil.copyfile))
            plant(root, folder, extension)
            peer = tally(by_vulture(root, folder)) if extension == "py" else ""
            rows.append([name, tally(by_gb(root, work)), peer])
    table("Functions and classes that nothing calls", ["project", "gb dead", "vulture 2.14"], rows)


if __name__ == "__main__":
    for part in (libraries, applications):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
