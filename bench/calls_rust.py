"""Compares gb's calls inside tokio with the calls in rustc's MIR.

A call counts if the compiler resolves it into the crate with every stable feature on, and its name is written at the
call site. gb is right if it names the compiler's type, trait or module. Many calls are only possible because another
`cfg` would give another callee.
"""

from __future__ import annotations

import re
import shutil
from collections import defaultdict
from pathlib import Path

from calls_common import Graph, explain, lines, share
from common import fetched, run, table
from projects import PROJECTS

CALL = re.compile(r"= (.+?)\((?:move|copy|const|\)).* -> .*// .*scope \d+ at (src/\S+?):(\d+):\d+: (\d+):\d+")
LIBRARIES = re.compile(
    r"(std|core|alloc|bytes|mio|libc|socket2|parking_lot\w*|lock_api|signal_hook_registry)::"
)


def mir(root: Path) -> str:
    """The compiler's own account of the crate, with every feature and before any inlining."""

    def compile_it(folder: Path) -> None:
        copy = shutil.copytree(root, folder / "crate")
        manifest = (copy / "Cargo.toml").read_text()
        (copy / "Cargo.toml").write_text(re.sub(r"(?ms)^\[[^\n]*dev-dependencies.*?(?=^\[)", "", manifest))
        flags = [
            "-Zunpretty=mir",
            "-Zmir-include-spans=yes",
            "-Ztrim-diagnostic-paths=no",
            "-Zmir-opt-level=0",
            "-Awarnings",
        ]
        argv = [
            "cargo",
            "rustc",
            "--quiet",
            "--lib",
            "--features",
            "full",
            "--profile",
            "check",
            "--",
            *flags,
        ]
        (folder / "mir").write_text(run(argv, cwd=copy, env={"RUSTC_BOOTSTRAP": "1", "RUSTC_WRAPPER": ""}))

    return (fetched("mir", [str(root)], compile_it) / "mir").read_text()


def own_calls(root: Path, defined: set[str]) -> set[tuple[str, int, int, str, str]]:
    """Each written call of the crate's own functions: its file and lines, the name, and the path to it."""
    calls = set()
    for found in filter(None, map(CALL.search, mir(root).splitlines())):
        path, file, first, last = found[1], found[2], int(found[3]), int(found[4])
        while (plain := re.sub(r"(?<=[\w:])(::)?<(?!impl)[^<>]*>", "", path.replace("->", ""))) != path:
            path = plain
        holder, _, name = path.rpartition("::")
        parts = [it.lstrip("<&").removeprefix("mut ") for it in holder.split(" as ")]
        is_own = any(
            "::" in it + "::"
            and not LIBRARIES.match(it)
            and (it[:1].islower() and "::" in it or len(parts) == 1)
            for it in parts
        )
        is_written = re.search(
            rf"\b{re.escape(name)}(::<.*>)?\(", "\n".join(lines(root / file)[first - 1 : last])
        )
        if is_own and is_written and name in defined:
            calls.add((file, first, last, name, holder))
    return calls


def main() -> None:
    root = PROJECTS["rust"].fetch()
    graph = Graph(root)
    calls = own_calls(root, {it.name for it in graph.symbols.values() if it.kind != "class"})
    found = defaultdict(list)
    for site in graph.sites:
        found[site.file, graph.symbols[site.callee].name].append(site)
    certain, possible, right = set(), set(), set()
    for call in calls:
        file, first, last, name, holder = call
        for site in (it for it in found[file, name] if first <= it.line <= last):
            possible.add(call)
            if site.certain:
                certain.add(call)
                # A method is right if its type or trait is the compiler's, and a function if its module is.
                if re.search(rf"\b{re.escape(site.callee.split('.')[-2])}\b", holder):
                    right.add(call)
    explain("not certain", calls - certain)
    explain("no edge", calls - possible)
    explain("certain, and of another type or module", certain - right)
    row = [PROJECTS["rust"].name, share(certain, calls), share(possible, calls), share(right, certain)]
    table(
        "Rust calls into the crate",
        ["project", "certain", "certain or possible", "certain, with the compiler's callee"],
        [row],
    )


if __name__ == "__main__":
    main()
