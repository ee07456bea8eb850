"""Counts the tokens that gb puts into an agent's context, and times the context, `gb who` and the map on Django.

Times are medians of 7 runs. The map is opened in headless Chromium.
"""

from __future__ import annotations

import json
import shutil
import subprocess
import tempfile
from pathlib import Path

from common import REPO, Subject, gb, node_modules, npm_source, python_source, run, side_by_side, table, venv
from graph_speed import after_one_edit, environment, report
from projects import PROJECTS

COUNT_TOKENS = "console.log(require('gpt-tokenizer/encoding/o200k_base').encode(process.argv[1]).length)"


def offer(server: list[str | Path], cache: Path) -> str:
    """What an MCP server puts in an agent's context before any call."""
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "bench", "version": "1"},
    }
    messages: list[dict[str, object]] = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/list"},
    ]
    requests = "".join(json.dumps({"jsonrpc": "2.0", **it}) + "\n" for it in messages)
    done = subprocess.run(
        server, input=requests, env=environment(cache), capture_output=True, text=True, check=True
    )
    greeting, listed = (json.loads(line)["result"] for line in done.stdout.splitlines())
    return str(greeting["instructions"]) + json.dumps(listed["tools"], separators=(",", ":"))


def main() -> None:
    binary = gb()
    ruff = venv("ruff", "ruff==0.17.8") / "ruff"
    node = {"NODE_PATH": str(node_modules("agents", "gpt-tokenizer@3", "playwright-core@1"))}
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary)
        cache = work / "cache"
        django = Path(shutil.copytree(python_source("django", "5.1.4"), work / "django"))
        for git in (["init"], ["add", "--all"], ["commit", "--message", "Django"]):
            identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
            run(
                ["git", "-c", "gc.auto=0", *identity, *git],
                cwd=django,
                env={"GIT_COMMITTER_DATE": "2024-12-04T00:00:00Z"},
            )

        projects = {"Django 5.1.4": django, "rxjs 7.8.1": npm_source("rxjs", "7.8.1")}
        projects |= {PROJECTS[it].name: PROJECTS[it].fetch() for it in ("go", "rust", "java")}
        rows = []
        for name, root in projects.items():
            context = run([binary, "graph", "--context"], cwd=root, env=environment(cache))
            rows.append(
                [name, len(context.encode()), int(run(["node", "-e", COUNT_TOKENS, context], env=node))]
            )
        table("`gb graph --context`", ["Project", "Bytes", "Tokens (o200k)"], rows)
        offers = {
            f"`gb {' '.join(words)}`": offer([binary, *words], cache)
            for words in (["mcp"], ["mcp", "--compact"])
        }
        rows = [
            [name, int(run(["node", "-e", COUNT_TOKENS, text], env=node))] for name, text in offers.items()
        ]
        table("Instructions and tools", ["Server", "Tokens (o200k)"], rows)

        page = work / "map.html"
        edited = django / "django/db/models/query.py"
        subjects = {
            "ruff": Subject([ruff, "analyze", "graph"], django),
            "gb graph --context": after_one_edit([binary, "graph", "--context"], django, cache, edited),
            "gb who": after_one_edit([binary, "who"], django, cache, edited),
            "gb who --html": after_one_edit([binary, "who", "--html", page], django, cache, edited),
        }
        report("Django 5.1.4, after one edit", side_by_side(subjects, repetitions=7))

        steps = json.loads(run(["node", REPO / "bench/map_page.cjs", page], env=node))
        title = f"Django's map in headless Chromium, {page.stat().st_size / 1e6:.1f} MB"
        table(title, ["Step", "ms"], [[step, round(ms)] for step, ms in steps.items()])


if __name__ == "__main__":
    main()
