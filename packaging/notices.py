"""The crates that gb is built from, and their licences.

With no argument it prints THIRD-PARTY.md. With `--texts` it prints every licence and notice file that
those crates ship, which is what goes beside a binary.
"""

from __future__ import annotations

import json
import subprocess
import sys
import textwrap
from collections import defaultdict
from pathlib import Path
from typing import Any

INTRODUCTION = """# Third-party notices

gb is built from these crates, on one system or another. Release archives and wheels hold their licence
texts as `THIRD-PARTY-LICENSES.txt`. `packaging/notices.py` writes both files.
"""
LEGAL_NAMES = ("licen", "copying", "copyright", "notice", "unlicense")


def crates() -> list[dict[str, Any]]:
    """All that the workspace depends on, apart from what only its tests and fuzz targets do."""
    command = ["cargo", "metadata", "--locked", "--format-version", "1"]
    metadata = json.loads(subprocess.check_output(command, cwd=Path(__file__).parent))
    nodes = {node["id"]: node for node in metadata["resolve"]["nodes"]}
    waiting = [member for member in metadata["workspace_members"] if "gb-fuzz" not in member]
    used = set()
    while waiting:
        for edge in nodes[waiting.pop()]["deps"]:
            if edge["pkg"] not in used and any(kind["kind"] != "dev" for kind in edge["dep_kinds"]):
                used.add(edge["pkg"])
                waiting.append(edge["pkg"])
    found = [crate for crate in metadata["packages"] if crate["id"] in used and crate["source"]]
    return sorted(found, key=lambda crate: (crate["name"], crate["version"]))


def summary() -> str:
    names: defaultdict[str, set[str]] = defaultdict(set)
    for crate in crates():
        licence = (crate["license"] or "See its licence file").replace(" / ", "/").replace("/", " OR ")
        names[licence if "(" in licence else " OR ".join(sorted(licence.split(" OR ")))].add(crate["name"])
    listed = {licence: ", ".join(sorted(all)) for licence, all in sorted(names.items())}
    wrap = textwrap.TextWrapper(110, break_on_hyphens=False).fill
    return INTRODUCTION + "".join(f"\n## {licence}\n\n{wrap(text)}\n" for licence, text in listed.items())


def texts() -> str:
    holders: defaultdict[str, list[str]] = defaultdict(list)
    for crate in crates():
        folder = Path(crate["manifest_path"]).parent
        files = [it for it in sorted(folder.rglob("*")) if it.name.lower().startswith(LEGAL_NAMES)]
        found = [
            it.read_text("utf-8", "replace").strip() for it in files if it.is_file() and it.suffix != ".rs"
        ]
        authors = ", ".join(crate["authors"]) or f"the authors of {crate['name']}"
        for text in found or [f"Licensed as {crate['license']} by {authors}. It ships no licence file."]:
            holders[text].append(f"{crate['name']} {crate['version']}")
    return "".join(f"{'=' * 80}\n{', '.join(names)}\n\n{text}\n\n" for text, names in holders.items())


if __name__ == "__main__":
    sys.stdout.buffer.write((texts() if sys.argv[1:] == ["--texts"] else summary()).encode())
