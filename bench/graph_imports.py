"""Compares the edges of `gb graph` with those of grimp, dependency-cruiser and `go list`."""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import Any

from common import gb, node_modules, npm_source, python_source, run, table, venv
from projects import PROJECTS

Edges = set[tuple[str, str]]

REQUIRED = 0.995
GO_LIST = (
    '{{.ImportPath}}|{{.Dir}}|{{join .GoFiles " "}} {{join .TestGoFiles " "}} {{join .XTestGoFiles " "}}|'
    '{{join .Imports " "}} {{join .TestImports " "}} {{join .XTestImports " "}}'
)
GRIMP = """
import grimp, json
graph = grimp.build_graph("django", cache_dir=None)
print(json.dumps({it: sorted(graph.find_modules_directly_imported_by(it)) for it in graph.modules}))
"""


def graph(binary: Path, root: Path) -> Any:
    return json.loads(run([binary, "graph", root, "--format", "json"]))


def django(binary: Path) -> tuple[Edges, Edges]:
    """Edges between the modules that grimp lists, which are those of the `django` package."""
    root = python_source("django", "5.1.4")
    imports = json.loads(run([venv("grimp", "grimp==3.21") / "python", "-c", GRIMP], cwd=root))
    theirs = {(a, b) for a, targets in imports.items() for b in targets if a != b}
    ours = {(a, b) for a, b in graph(binary, root)["edge_list"] if a in imports and b in imports}
    return ours, theirs


def rxjs(binary: Path) -> tuple[Edges, Edges]:
    """Edges between the files of `src`, those that only carry types included."""
    root = npm_source("rxjs", "7.8.1")
    cruiser = node_modules("cruiser", "dependency-cruiser@16.10.4", "typescript@5.6.3") / ".bin" / "depcruise"
    options = ["--no-config", "--ts-pre-compilation-deps", "--output-type", "json"]
    modules = json.loads(run([cruiser, "src", *options], cwd=root))["modules"]

    def name(path: str) -> str:
        return path.removeprefix("src/").rsplit(".", 1)[0].removesuffix("/index").replace("/", ".")

    theirs = {
        (name(module["source"]), name(target["resolved"]))
        for module in modules
        for target in module["dependencies"]
        if module["source"].startswith("src/") and target["resolved"].startswith("src/")
    }
    return {(a, b) for a, b in graph(binary, root / "src")["edge_list"]}, theirs


def go_tools(binary: Path) -> tuple[Edges, Edges]:
    """Edges between the packages that `go list` finds, from the files that it would build."""
    root = PROJECTS["go"].fetch()
    listed = run(["go", "list", "-e", "-f", GO_LIST, "./..."], cwd=root, env={"GOFLAGS": "-mod=mod"})
    packages = [line.split("|") for line in listed.splitlines()]
    folders = {path: str(Path(folder).relative_to(root)) for path, folder, _, _ in packages}
    built = {f"{folders[path]}/{name}" for path, _, names, _ in packages for name in names.split()}
    theirs = {
        (folders[path], folders[it])
        for path, _, _, imports in packages
        for it in imports.split()
        if it in folders
    }

    def package(module: str) -> str:
        """`index.go` is named after its folder."""
        path = module.replace(".", "/")
        return path if (root / path / "index.go").exists() else str(Path(path).parent)

    ours = {
        (str(Path(edge["file"]).parent), package(edge["imported"]))
        for edge in graph(binary, root)["edge_details"]
        if edge["file"] in built and edge["kind"] == "load-time"
    }
    return {(a, b) for a, b in ours if a != b}, {(a, b) for a, b in theirs if a != b}


def main() -> None:
    binary = gb()
    rows, passed = [], True
    cases = [
        ("Django 5.1.4", "grimp 3.21", django),
        ("rxjs 7.8.1", "dependency-cruiser 16.10.4", rxjs),
        (PROJECTS["go"].name, "go list", go_tools),
    ]
    for project, oracle, measure in cases:
        ours, theirs = measure(binary)
        precision, recall = len(ours & theirs) / len(ours), len(ours & theirs) / len(theirs)
        passed &= min(precision, recall) >= REQUIRED
        rows.append([project, oracle, len(theirs), len(ours), f"{precision:.2%}", f"{recall:.2%}"])
        for label, edges in [("only gb", ours - theirs), (f"only {oracle}", theirs - ours)]:
            for importer, imported in sorted(edges):
                print(f"{label}: {importer} -> {imported}", file=sys.stderr)
    table("Import edges", ["project", "oracle", "its edges", "gb's edges", "precision", "recall"], rows)
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()
