"""Compares gb's calls inside a project with those of Go's `callgraph -algo=vta`.

A call is a line and a function with a body. `CALLS` is judged on static calls, and `MAY_CALL` on calls through an
interface.
"""

from __future__ import annotations

from pathlib import Path

from calls_common import Graph, explain, lines, share
from common import fetched, run, table
from registries import go_module

EDGE = "{{if .Callee.Object}}{{.Description}}|{{.Filename}}|{{.Line}}|"
EDGE += "{{(posn .Callee).Filename}}|{{(posn .Callee).Line}}{{end}}"


def oracle(root: Path) -> tuple[list[list[str]], set[str]]:
    """The edges that `callgraph` finds by variable type analysis, and the files that it read."""
    tool = fetched("callgraph", ["0.38.0"], install) / "callgraph"

    def ask(folder: Path) -> None:
        (folder / "edges").write_text(run([tool, "-algo=vta", f"-format={EDGE}", "./..."], cwd=root))
        listed = run(
            ["go", "list", "-f", '{{range .GoFiles}}{{$.Dir}}/{{.}}{{"\\n"}}{{end}}', "./..."], cwd=root
        )
        (folder / "files").write_text(listed)

    folder = fetched("callgraph-edges", [str(root), EDGE], ask)
    edges = [
        line.split("|")
        for line in (folder / "edges").read_text().replace(f"{root}/", "").splitlines()
        if line
    ]
    return edges, set((folder / "files").read_text().replace(f"{root}/", "").split())


def install(folder: Path) -> None:
    run(["go", "install", "golang.org/x/tools/cmd/callgraph@v0.38.0"], cwd=folder, env={"GOBIN": str(folder)})


def compare(name: str, root: Path) -> list[str]:
    """A call is a line and a callee with a body: the tool lists no call of an interface's own method."""
    edges, compiled = oracle(root)
    graph = Graph(root)
    files = compiled & graph.by_file.keys()
    static, dynamic = set(), set()
    for description, file, line, callee_file, callee_line in edges:
        if file in files and callee_file in files and (callee := graph.at(callee_file, int(callee_line))):
            if "static" in description:
                static.add((file, int(line), callee.qual))
            elif "method" in description:
                dynamic.add((file, int(line), callee.qual))

    def has_body(qual: str) -> bool:
        symbol = graph.symbols[qual]
        return symbol.kind != "class" and lines(root / symbol.file)[symbol.line - 1].startswith("func")

    # The tool leaves out the methods of a type that is never converted to an interface or used.
    seen = {it.qual for _, file, line, _, _ in edges if (it := graph.at(file, int(line or 0)))}
    sites = [
        it
        for it in graph.sites
        if it.caller in seen and it.file in files and graph.symbols[it.callee].file in files
    ]
    certain = {(it.file, it.line, it.callee) for it in sites if it.certain and has_body(it.callee)}
    possible = {(it.file, it.line, it.callee) for it in sites}
    explain(f"{name}: static, and not certain", static - certain)
    explain(f"{name}: certain, and the tool disagrees", certain - static - dynamic)
    explain(f"{name}: through an interface, and no edge", dynamic - possible)
    return [
        name,
        share(static & certain, static),
        share(certain & (static | dynamic), certain),
        share(dynamic & possible, dynamic),
    ]


def main() -> None:
    projects = [
        ("x/tools 0.38.0", go_module("golang.org/x/tools", "v0.38.0")),
        ("goldmark 1.7.8", go_module("github.com/yuin/goldmark", "v1.7.8")),
    ]
    header = [
        "project",
        "recall of static calls, CALLS",
        "precision of CALLS",
        "recall of interface calls, MAY_CALL",
    ]
    table("Go calls", header, [compare(name, root) for name, root in projects])


if __name__ == "__main__":
    main()
