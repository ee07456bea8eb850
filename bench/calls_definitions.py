"""The share of the functions, methods and types that universal-ctags finds which are gb's symbols too.

It needs `ctags` on the path.
"""

from __future__ import annotations

import json
import re
from pathlib import Path

from calls_common import Graph, explain, share
from common import npm_source, python_source, run, table
from projects import PROJECTS, Project

# For each language: its name in ctags, and the kinds that are functions, methods or types.
KINDS = {
    "python": ("Python", "class function member"),
    "ts": ("TypeScript", "class interface enum function method alias"),
    "go": ("Go", "func struct interface type talias methodSpec"),
    "rust": ("Rust", "function method struct enum interface typedef"),
    "java": ("Java", "class interface enum annotation method"),
    "kotlin": ("Kotlin", "class interface object method typealias"),
    "csharp": ("C#", "class interface struct enum method"),
    "c": ("C", "function struct union enum typedef"),
    "cpp": ("C++", "function class struct union enum typedef"),
    "ruby": ("Ruby", "class module method singletonMethod"),
    "php": ("PHP", "class interface trait function"),
    "lua": ("Lua", "function"),
    "elixir": ("Elixir", "function macro module protocol"),
}
OTHERS = {
    "python": Project("Django 5.1.4", lambda: python_source("django", "5.1.4") / "django"),
    "ts": Project("rxjs 7.8.1", lambda: npm_source("rxjs", "7.8.1") / "src"),
}


def last_word(name: str) -> str:
    return re.split(r"[.:]", name.replace(" ", "").strip("`"))[-1]


def compare(language: str, name: str, root: Path) -> list[str]:
    """A tag is found if a symbol of its name holds its line. Files that gb names as skipped are left out."""
    known_as, kinds = KINDS[language]
    graph = Graph(root)
    headers = ["--langmap=C:+.h"] if language == "c" else []
    argv: list[str | Path] = ["ctags", "-R", "--output-format=json", "--fields=+nK", "--extras=-{anonymous}", *headers]
    tags = map(json.loads, run([*argv, f"--languages={known_as}", "-f", "-"], cwd=root).splitlines())
    listed = {
        (it["path"], it["line"], last_word(it["name"]))
        for it in tags
        # A Python function inside another is part of it.
        if it.get("kind") in kinds.split() and it["path"] in graph.by_file and not is_nested(language, it)
    }
    found = {
        (file, line, word)
        for file, line, word in listed
        if any(last_word(it.name) == word and it.line - 2 <= line <= it.end for it in graph.by_file[file])
    }
    explain(f"{name}: missed", listed - found)
    return [known_as, name, share(found, listed)]


def is_nested(language: str, tag: dict[str, str]) -> bool:
    return language == "python" and tag["kind"] == "function" and tag.get("scopeKind") in ("function", "member")


def main() -> None:
    projects = {**OTHERS, **PROJECTS}
    rows = [compare(language, projects[language].name, projects[language].fetch()) for language in KINDS]
    table("Definitions that universal-ctags finds", ["language", "project", "found by gb"], rows)


if __name__ == "__main__":
    main()
