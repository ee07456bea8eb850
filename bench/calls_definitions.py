"""Counts the functions, methods and types that universal-ctags finds and that gb has as symbols too.

Files that gb names as skipped are left out, and so are Python's nested functions. So are the tags that are no
definition: Kotlin's lambdas and loop variables, examples in Elixir's documentation, and Lua assignments on a line that
merely has the word `function`. ctags does not read Scala, Swift or Dart. It must be on `PATH`.
"""

from __future__ import annotations

import json
import re
from pathlib import Path

from calls_common import Graph, Symbol, explain, lines, share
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
    argv: list[str | Path] = [
        "ctags",
        "-R",
        "--output-format=json",
        "--fields=+nK",
        "--extras=-{anonymous}",
        *headers,
    ]
    tags = map(json.loads, run([*argv, f"--languages={known_as}", "-f", "-"], cwd=root).splitlines())
    listed = {
        (it["path"], it["line"], last_word(it["name"]))
        for it in tags
        if it.get("kind") in kinds.split() and it["path"] in graph.by_file
    }
    real = {
        (file, line, word) for file, line, word in listed if is_definition(language, root / file, line, word)
    }
    found = {
        (file, line, word)
        for file, line, word in real
        if any(matches(it, line, word) for it in graph.by_file[file])
    }
    explain(f"{name}: missed", real - found)
    return [known_as, name, share(found, real), str(len(listed - real))]


def matches(symbol: Symbol, line: int, word: str) -> bool:
    """ctags calls `TEST(Suite, Name) { .. }` by the macro, and gb by its arguments."""
    is_named = (
        last_word(symbol.name) == word or word.isupper() and symbol.kind != "class" and symbol.line == line
    )
    return is_named and symbol.line - 2 <= line <= symbol.end


def is_definition(language: str, file: Path, line: int, word: str) -> bool:
    """By the text alone, whether a tag is a named definition in code."""
    text, above = lines(file)[line - 1], lines(file)[: line - 1]
    match language:
        case "kotlin":  # ctags lists lambdas and loop variables as methods.
            return bool(
                re.search(rf"\b(fun|class|interface|object|typealias)\b.*\b{re.escape(word)}\b", text)
            )
        case "elixir":  # And the examples in documentation.
            return sum(it.count('"""') + it.count("'''") for it in above) % 2 == 0
        case "lua":  # And any assignment on a line with the word `function`.
            return bool(
                re.search(
                    rf"\bfunction +[\w.:]*\b{re.escape(word)} *\(|\b{re.escape(word)} *= *function\b", text
                )
            )
        case "python":  # A function inside another is part of it.
            return not text.lstrip().startswith(("def", "async")) or not holder(text, above).startswith(
                ("def", "async")
            )
    return True


def holder(text: str, above: list[str]) -> str:
    """The `def` or `class` line that a line of Python is indented under."""
    indent = len(text) - len(text.lstrip())
    for line in reversed(above):
        if re.match(r" *\w", line) and (own := len(line) - len(line.lstrip())) < indent:
            if line.lstrip().startswith(("def ", "async def ", "class ")):
                return line.lstrip()
            indent = own
    return ""


def main() -> None:
    projects = {**OTHERS, **PROJECTS}
    rows = [compare(language, projects[language].name, projects[language].fetch()) for language in KINDS]
    table(
        "Definitions that universal-ctags finds",
        ["language", "project", "found by gb", "tags left out"],
        rows,
    )


if __name__ == "__main__":
    main()
