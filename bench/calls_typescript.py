"""Compares gb's calls with those of the TypeScript checker.

A call is a line and a named function, method, accessor or class.
"""

from __future__ import annotations

import json
from pathlib import Path

from calls_common import Graph, explain, share
from common import REPO, node_modules, npm_source, run, table


def compare(name: str, root: Path) -> list[str]:
    """A call is a line and a callee. A callee that the checker finds and gb has no symbol for is a miss."""
    checker = {"NODE_PATH": str(node_modules("typescript", "typescript@5.6.3"))}
    calls = json.loads(run(["node", REPO / "bench/oracles/typescript_calls.cjs", root], env=checker))
    graph = Graph(root)
    symbols = [it for file in graph.by_file.values() for it in file if it.kind != "module"]
    declared = {(it.file, it.line): it.qual for it in symbols}
    real = {
        (*call["at"], declared.get((file, line), f"{file}:{line}"))
        for call in calls
        for file, line in call["to"]
        if file in graph.by_file
    }
    sites = [it for it in graph.sites if it.file.endswith((".ts", ".tsx"))]
    certain = {(it.file, it.line, it.callee) for it in sites if it.certain}
    possible = {(it.file, it.line, it.callee) for it in sites}
    explain(f"{name}: missed", real - certain)
    explain(f"{name}: certain, and the checker disagrees", certain - real)
    return [name, share(real & certain, real), share(real & possible, real), share(real & certain, certain)]


def main() -> None:
    projects = [("rxjs", "7.8.1"), ("@tanstack/query-core", "5.62.7"), ("mobx", "6.13.5")]
    rows = [compare(f"{name} {version}", npm_source(name, version) / "src") for name, version in projects]
    table(
        "TypeScript calls", ["project", "recall, CALLS", "recall, with MAY_CALL", "precision of CALLS"], rows
    )


if __name__ == "__main__":
    main()
