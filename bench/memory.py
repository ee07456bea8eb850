"""Times `gb memory recall` beside ripgrep, and compares its answers with the substring scoring of galaxy-brain 0.7.

The notes are sections of Perl's manual. They are about no code; where notes are, the time of reading the project's
symbols is added.

The questions are those of the Perl FAQ. The one right note is the answer that the FAQ's authors wrote, saved without its
question. "Recall at 5" is the share of questions whose right note is among the first five. These notes have no links, so
this measures text and meaning alone. The constant k of the fusion with meaning was chosen on these same questions.

    bench/run memory [-- speed|faq|among-many...]
"""

from __future__ import annotations

import itertools
import json
import re
import shutil
import statistics
import sys
import time
from pathlib import Path

import common
from common import Subject

NOTES = 10_000


def manual() -> list[Path]:
    def download(folder: Path) -> None:
        common.run(["apt-get", "download", "perl-doc", "perl-modules-5.*"], cwd=folder)
        for package in folder.glob("*.deb"):
            common.run(["dpkg-deb", "--extract", package, folder / "unpacked"])

    return sorted(common.fetched("perl-manual", ["pod"], download).rglob("pod/*.pod"))


def plain(pod: str) -> str:
    """Without the markup of POD."""
    return re.sub(r"\b[A-Z]<+([^<>]*)>+", r"\1", re.sub(r"X<[^>]*>|^=\w+", "", pod, flags=re.M)).strip()


def sections(page: Path) -> list[tuple[str, str]]:
    parts = re.split(r"^=(?:head\d|item) +(.+(?:\n.+)*)\n", page.read_text(errors="replace"), flags=re.M)
    pairs = zip(map(plain, parts[1::2]), map(plain, parts[2::2]), strict=True)
    return [(" ".join(title.split()), text) for title, text in pairs if len(text) > 80]


def vault(name: str, notes: list[tuple[str, str]]) -> Path:
    folder = common.WORK / name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for number, (description, body) in enumerate(notes):
        link = f"\n\nSee [[n{number // 2}]]." if description and number % 5 == 1 else ""
        header = f"name: n{number}\ndescription: {description or '-'}\ntype: reference\nscope: general"
        (folder / f"n{number}.md").write_text(f"---\n{header}\n---\n\n{body}{link}\n")
    return folder


def variables(folder: Path) -> dict[str, str]:
    apart = {"GB_HOME": str(common.WORK / "history"), "GB_CACHE_DIR": str(common.WORK / "cache")}
    return {**apart, "XDG_DATA_HOME": str(common.WORK / "data"), "GALAXY_BRAIN_MEMORY_DIR": str(folder)}


def ordinary_notes(count: int) -> list[tuple[str, str]]:
    found = [it for page in manual() if not page.name.startswith("perlfaq") for it in sections(page)]
    return [(title, text[:2000]) for title, text in itertools.islice(itertools.cycle(found), count)]


def speed(gb: Path) -> None:
    folder = vault("vault", ordinary_notes(NOTES))
    edits = itertools.count()

    def edit() -> None:
        with (folder / "n77.md").open("a") as note:
            note.write(f"\nzebra{next(edits)}x\n")

    def recall(*words: str) -> Subject:
        return Subject([gb, "memory", "recall", *words], folder.parent, variables(folder))

    after_edit, cold = recall("signal", "handler"), recall("signal", "handler")
    after_edit.before = edit
    cold.env = {**cold.env, "GB_CACHE_DIR": str(common.WORK / "cold-cache")}
    cold.before = lambda: shutil.rmtree(common.WORK / "cold-cache", ignore_errors=True)
    # It prints the matching lines: with its output thrown away, ripgrep would stop at the first.
    ripgrep = Subject(["sh", "-c", 'rg -i -e signal -e handler "$0" > "$0.out"', folder])
    subjects = {
        "`rg -i`": ripgrep,
        "recall": recall("signal", "handler"),
        "recall after an edit by hand": after_edit,
        "recall of part of a word": recall("andle"),
        "first recall, which builds the index": cold,
    }
    costs = common.side_by_side(subjects)
    edit()
    seen = common.run([gb, "memory", "recall", f"zebra{next(edits) - 1}x"], env=variables(folder))
    if not seen.startswith("### n77 "):
        raise SystemExit("recall did not see the edit")
    peer = costs["`rg -i`"].wall_ms
    rows = [(name, f"{it.wall_ms:.0f}", f"{it.wall_ms / peer:.2f}") for name, it in costs.items()]
    common.table(f"{NOTES:,} notes", ["Command", "ms", "× rg"], rows)


def by_substring(question: str, bodies: list[str]) -> list[str]:
    """0.7 gave a point for each word found in the body. These notes have nothing in their headers."""
    words = question.lower().split()
    scored = [(-sum(word in body for word in words), f"n{number}") for number, body in enumerate(bodies)]
    return [name for score, name in sorted(scored) if score][:5]


def found_share(gb: Path, questions: list[str], own: dict[str, str]) -> tuple[str, str]:
    """With the median time of a recall, in ms."""
    found, times = 0, []
    for number, question in enumerate(questions):
        asked: common.Argv = [gb, "memory", "recall", "-n", "5", "--format", "json", "--", question]
        began = time.perf_counter()
        hits = json.loads(common.run(asked, env=own))["hits"]
        times.append(time.perf_counter() - began)
        found += any(hit["name"] == f"n{number}" for hit in hits)
    return f"{found / len(questions):.2f}", f"{statistics.median(times) * 1000:.0f}"


def quality(gb: Path, is_among_many: bool) -> None:
    pages = [page for page in manual() if re.fullmatch(r"perlfaq\d\.pod", page.name)]
    faq = [(title, text) for page in pages for title, text in sections(page) if title.endswith("?")]
    questions = [title for title, _ in faq]
    bodies = [text for _, text in faq + ordinary_notes(NOTES - len(faq) if is_among_many else 0)]
    by_words = variables(vault("faq", [("", body) for body in bodies]))
    # Vectors from an earlier run would make embedding look free.
    cache = common.WORK / "vector-cache"
    shutil.rmtree(cache, ignore_errors=True)
    by_meaning = {
        **by_words,
        "XDG_DATA_HOME": str(common.WORK / "data-with-model"),
        "GB_CACHE_DIR": str(cache),
    }
    began = time.perf_counter()
    common.run([gb, "memory", "meaning", "on"], env=by_meaning)
    embedding = f"{time.perf_counter() - began:.0f}"
    lowered = [body.lower() for body in bodies]
    theirs = sum(f"n{at}" in by_substring(it.rstrip("?"), lowered) for at, it in enumerate(questions))
    rows = [
        ("With meaning", *found_share(gb, questions, by_meaning)),
        ("By words", *found_share(gb, questions, by_words)),
        ("0.7's scoring", f"{theirs / len(faq):.2f}", ""),
    ]
    common.table(f"{len(faq)} questions, {len(bodies):,} notes", ["Ranking", "Recall at 5", "ms"], rows)
    common.table("Turning meaning on", ["Notes", "Seconds"], [[f"{len(bodies):,}", embedding]])


if __name__ == "__main__":
    parts = sys.argv[1:] or ["speed", "faq", "among-many"]
    if "speed" in parts:
        speed(common.gb())
    for part in ("faq", "among-many"):
        if part in parts:
            quality(common.gb(), part == "among-many")
