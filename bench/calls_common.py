"""What the accuracy benchmarks of calls share: gb's answer, and the arithmetic."""

from __future__ import annotations

import json
import os
import tempfile
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from common import gb, run

binary = cache(gb)


@dataclass(frozen=True, order=True)
class Symbol:
    qual: str
    name: str
    kind: str
    file: str
    line: int
    end: int
    test: bool


@dataclass(frozen=True, order=True)
class Site:
    file: str
    line: int
    caller: str
    callee: str
    certain: bool


class Graph:
    """The output of `gb symbols --sites` for one tree."""

    def __init__(self, root: Path) -> None:
        with tempfile.TemporaryDirectory() as home:
            argv: list[str | Path] = [binary(), "symbols", root, "--sites", "--format", "json"]
            self.report = json.loads(run(argv, env={"GB_HOME": home, "GB_CACHE_DIR": home}))
        self.symbols: dict[str, Symbol] = {}
        self.by_file: dict[str, list[Symbol]] = defaultdict(list)
        for node in self.report["nodes"]:
            for line, end in [(node["line"], node["end"] or 1 << 30), *node.get("also_at", [])]:
                symbol = Symbol(
                    node["qual"], node.get("name", ""), node["kind"], node["file"], line, end, node["test"]
                )
                self.symbols.setdefault(symbol.qual, symbol)
                self.by_file[symbol.file].append(symbol)
        self.sites = [
            Site(it["file"], it["line"], it["caller"], it["callee"], it["why"] is None)
            for it in self.report["sites"]
        ]

    def at(self, file: str, line: int) -> Symbol | None:
        """The innermost symbol that holds a line."""
        holding = (it for it in self.by_file.get(file, []) if it.line <= line <= it.end)
        return max(holding, key=lambda it: (it.line, -it.end), default=None)


def share(part: Collection[object], whole: Collection[object]) -> str:
    return f"{len(part) / len(whole):.1%} ({len(part)} of {len(whole)})"


def explain(title: str, differences: Iterable[object]) -> None:
    """With GB_BENCH_EXPLAIN set, list what a figure is missing."""
    if os.environ.get("GB_BENCH_EXPLAIN"):
        print(f"-- {title}", *sorted(map(str, differences)), sep="\n")


@cache
def lines(file: Path) -> list[str]:
    return file.read_text(errors="replace").split("\n")
