"""Asks `gb explore` and codegraph where a real change belongs, with its changelog line as the question.

The changes are commits of click, Werkzeug, Express, Rack, jsoup, fd and Fx that add one entry to the changelog and edit
one to three existing functions. Both tools are asked in the commit's parent. Every other change was used to tune gb,
and `tuning` reports on that half. A changelog line often names the code that changed, so questions in other words will
do less well.

`GB_BENCH_GIT` is where to clone from, with `{}` for a repository's owner and name.

    bench/run explore [-- tuning]
"""

from __future__ import annotations

import itertools
import json
import os
import re
import statistics
import sys
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path

from calls_common import Graph, binary, explain, share
from common import fetched, node_modules, run, table

# Each with the commit from which its history is read backwards, and its source.
PROJECTS = {
    "pallets/click": ("2c8cd3ac958a7eb316d67f2d316c27086c4c0369", r"src/.*\.py"),
    "pallets/werkzeug": ("1b00618e787f40dfb21eba29caf8f8be7c8e1d93", r"src/.*\.py"),
    "expressjs/express": ("a3714473feb3d2908add734d340e7755fd85e0a3", r"lib/.*\.js"),
    "rack/rack": ("8bf4eb078498edc9105fb04add80d89c5340e60b", r"lib/.*\.rb"),
    "jhy/jsoup": ("46b620860af930eedc193a705eaf7cea5aec89a6", r"src/main/.*\.java"),
    "sharkdp/fd": ("ee20f426ddf338ac7ead5c5f00ea49258005caaf", r"src/.*\.rs"),
    "uber-go/fx": ("d5da5b04ac906bfbad8b400baeee9b970c1be6f3", r"(?!.*_test).*\.go"),
}
CHANGES = 20
CHANGELOGS = ["CHANGES.md", "CHANGES.rst", "CHANGELOG.md", "History.md"]
# Links, and references to issues and people.
NOISE = r"\(?https?://\S+|:(issue|pr|ghsa):`[^`]*`|\[?#\d+\]?|\[?@[\w-]+\]?|:\w+:|\(\W*\)"
# codegraph is to reach no server and leave no process.
QUIET = ["DO_NOT_TRACK", "CODEGRAPH_NO_DAEMON", "CODEGRAPH_NO_UPDATE_CHECK", "CODEGRAPH_NO_DOWNLOAD"]
COUNT_TOKENS = """const { encode } = require('gpt-tokenizer/encoding/o200k_base');
const texts = JSON.parse(require('fs').readFileSync(process.argv[1], 'utf8'));
console.log(JSON.stringify(texts.map((it) => encode(it).length)));"""

# Its file, and what may show it in an answer: its name, the lines that only it has there, those near an edit.
Function = tuple[str, list[str], list[str], list[str]]


@dataclass
class Change:
    project: str
    commit: str
    question: str
    functions: list[Function]


def question_of(clone: Path, commit: str) -> str:
    """The one entry that a commit adds to its changelog."""
    diff = run(["git", "show", "--format=", "--unified=0", commit, "--", *CHANGELOGS], cwd=clone)
    added = [it[1:].strip() for it in diff.splitlines() if re.match(r"\+(?!\+\+)", it)]
    starts = [number for number, it in enumerate(added) if re.match(r"[-*] ", it)]
    if len(starts) != 1 or re.search(r"^-\s*[-*] ", diff, re.MULTILINE):
        return ""
    entry = " ".join(itertools.takewhile(bool, added[starts[0] :]))
    return " ".join(re.sub(NOISE, " ", entry[2:]).split())


def edited_lines(clone: Path, commit: str, source: str) -> dict[str, set[int]]:
    """By file, the parent's lines that a commit changes or adds to."""
    edited: dict[str, set[int]] = {}
    file = ""
    for line in run(["git", "show", "--format=", "--unified=0", commit], cwd=clone).splitlines():
        if line.startswith("--- "):
            file = line.removeprefix("--- a/")
        elif (hunk := re.match(r"@@ -(\d+)(?:,(\d+))? ", line)) and re.fullmatch(source, file):
            start = int(hunk[1])
            edited.setdefault(file, set()).update(range(start, start + max(int(hunk[2] or 1), 1)))
    return edited


def changed_functions(root: Path, edited: dict[str, set[int]]) -> list[Function]:
    graph, found = Graph(root), []
    for file, numbers in edited.items():
        lines = [it.strip() for it in (root / file).read_text(errors="replace").split("\n")]
        for symbol in sorted({it for number in numbers if (it := graph.at(file, number))}):
            if symbol.kind in ("function", "method") and not symbol.test:
                span = range(symbol.line, symbol.end + 1)
                own = [it for it in span if len(lines[it - 1]) >= 15 and lines.count(lines[it - 1]) == 1]
                near = [it for it in own if any(abs(it - number) <= 2 for number in numbers)]
                found.append(
                    (file, [symbol.name], [lines[it - 1] for it in own], [lines[it - 1] for it in near])
                )
    return found


def changes_of(project: str) -> list[tuple[Change, Path, str]]:
    """The latest changes, each with its parent's files and codegraph's answer."""
    head, source = PROJECTS[project]
    codegraph = node_modules("codegraph", "@colbymchenry/codegraph@1.6.1") / ".bin" / "codegraph"

    def collect(folder: Path) -> None:
        clone, found = folder / "clone", list[tuple[dict[str, object], str]]()
        address = os.environ.get("GB_BENCH_GIT", "https://github.com/{}").format(project)
        run(["git", "clone", "--quiet", "--no-checkout", address, clone])
        run(["git", "checkout", "--quiet", head], cwd=clone)
        quiet = {"HOME": str(folder), **dict.fromkeys(QUIET, "1")}
        for commit in run(
            ["git", "log", "--no-merges", "--format=%H", head, "--", *CHANGELOGS], cwd=clone
        ).split():
            question = question_of(clone, commit)
            is_fit = len(question.split()) >= 4 and not question.startswith("deps:")
            if not is_fit or not 1 <= len(edited := edited_lines(clone, commit, source)) <= 3:
                continue
            run(["git", "checkout", "--quiet", "--force", f"{commit}^"], cwd=clone)
            functions = changed_functions(clone, edited)
            if 1 <= len(functions) <= 3 and any(own for _, _, own, _ in functions):
                run(["git", "checkout-index", "--all", f"--prefix={folder / commit}/"], cwd=clone)
                run([codegraph, "sync" if found else "init"], cwd=clone, env=quiet)
                answer = run([codegraph, "explore", "--", question], cwd=clone, env=quiet)
                found.append((asdict(Change(project, commit, question, functions)), answer))
            if len(found) == CHANGES:
                break
        (folder / "changes.json").write_text(json.dumps(found))

    folder = fetched(f"changes-{project.split('/')[1]}", [head, str(CHANGES), NOISE], collect)
    stored = json.loads((folder / "changes.json").read_text())
    return [(Change(**change), folder / change["commit"], answer) for change, answer in stored]


def shows(answer: str, change: Change, part: int) -> bool:
    """Whether an answer has a changed function's file, and its name, a line of it or a line near its edit."""
    return any(
        file in answer and any(line in answer for line in lines[part]) for file, *lines in change.functions
    )


def main() -> None:
    half = 0 if sys.argv[1:] == ["tuning"] else 1
    cases = [it for project in PROJECTS for it in changes_of(project)[half::2]]
    changes = [change for change, _, _ in cases]
    tokenizer = {"NODE_PATH": str(node_modules("tokens", "gpt-tokenizer@3"))}
    rows = []
    with tempfile.TemporaryDirectory() as home:
        apart = {"GB_HOME": home, "GB_CACHE_DIR": str(fetched("explore-cache", [], lambda _: None))}
        answers = {
            "gb explore": [
                run([binary(), "explore", "--", it.question], cwd=root, env=apart) for it, root, _ in cases
            ],
            "codegraph explore": [answer for _, _, answer in cases],
        }
        for tool, texts in answers.items():
            Path(home, "texts").write_text(json.dumps(texts))
            tokens = json.loads(run(["node", "-e", COUNT_TOKENS, Path(home, "texts")], env=tokenizer))
            pairs = list(zip(texts, changes, strict=True))
            name, function, edit = ([it for text, it in pairs if shows(text, it, part)] for part in range(3))
            explain(
                f"{tool}: missed",
                (f"{it.project} {it.commit[:8]} {it.question}" for it in changes if it not in function),
            )
            rows.append(
                [
                    tool,
                    *(share(it, changes) for it in (name, function, edit)),
                    f"{statistics.mean(tokens):.0f}",
                    max(tokens),
                ]
            )
    header = [
        "tool",
        "names a changed function",
        "shows its source",
        "shows the lines of the edit",
        "mean tokens (o200k)",
        "most",
    ]
    table(f"{len(changes)} changes, the {'reported' if half else 'tuning'} half", header, rows)


if __name__ == "__main__":
    main()
