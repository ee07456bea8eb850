"""Renders `docs/figures.md` from the stored results, and checks the page and the README against them."""

from __future__ import annotations

import ast
import itertools
import re
from collections.abc import Iterator
from pathlib import Path

import stored
from catalogue import CHAPTERS, HEADINGS, TOOLS
from common import REPO, markdown
from stored import Result, Table

PAGE = REPO / "docs/figures.md"
BENCH = REPO / "bench"

OPENING = """\
# Figures

This page holds every measured figure of the manual, with its method. `bench/run` writes it from the results in
`bench/results` and from each script's docstring, so edit those and not this page.

    bench/run                 # run every benchmark, which takes hours
    bench/run calls scale     # run the benchmarks whose names begin with these words
    bench/run --resume        # run what an interrupted or failed run left undone
    bench/run --page          # write this page, and run nothing

Each script fetches its own projects and the tools that it compares gb with. `GB_BIN` names the binary to measure, and
the default is a release build of the checkout. `bench/run --help` has the other options.

An *oracle* is a tool whose answer is taken as correct. *Recall* is the share of the oracle's answers that gb gives too.
*Precision* is the share of gb's answers that the oracle confirms. An *armed* program runs with gb's hook loaded.

A table that is marked *transcribed* was measured before results were stored. Its date and commit are those at which
its figures were written into the manual."""

NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


def anchor(heading: str) -> str:
    """As GitHub names headings."""
    return re.sub(r"[^\w-]", "", heading.lower().replace(" ", "-"))


def render() -> str:
    contents = [
        [title, " · ".join(f"[{it}](#{anchor(it)})" for it in chapter.values())]
        for title, chapter in CHAPTERS.items()
    ]
    blocks = [OPENING, markdown(["Chapter", "Benchmarks"], contents)]
    for title, chapter in CHAPTERS.items():
        blocks.append(f"## {title}")
        for name, heading in chapter.items():
            blocks += [f"### {heading}", method(BENCH / f"{name}.py")]
            groups = itertools.groupby(stored.results_of(name), shape)
            shown = [block for _, alike in groups for block in joined_blocks(list(alike))]
            blocks += shown or [f"No result is stored. `bench/run {name}` measures it."]
    return "\n\n".join(blocks) + "\n"


def method(script: Path) -> str:
    return ast.get_docstring(ast.parse(script.read_text(encoding="utf-8"))) or ""


def shape(result: Result) -> object:
    """Runs that each give one table, with the same title and columns, share that table on the page."""
    return (result.tables[0].title, result.tables[0].header) if len(result.tables) == 1 else id(result)


def joined_blocks(results: list[Result]) -> Iterator[str]:
    if len(results) == 1:
        yield from result_blocks(results[0])
        return
    tables = [result.tables[0] for result in results]
    yield f"**{tables[0].title}**"
    yield markdown(tables[0].header, [row for table in tables for row in table.rows])
    yield from (table.remark for table in tables if table.remark)
    yield "\n>\n".join(origin(result, result.tables[0]) for result in results)


def result_blocks(result: Result) -> Iterator[str]:
    for table, following in zip(result.tables, [*result.tables[1:], None], strict=True):
        yield f"**{table.title}**"
        yield markdown(table.header, table.rows)
        if table.remark:
            yield table.remark
        # Neighbours from one run share a line.
        if following is None or origin(result, following) != origin(result, table):
            yield origin(result, table)


def origin(result: Result, table: Table) -> str:
    verb = "Transcribed" if table.is_transcribed else "Measured"
    took = "" if result.seconds is None else f" The run took {duration(result.seconds)}."
    return f"> `{result.command}`. {verb} on {table.date}, at {table.commit}. Machine: {table.machine}.{took}"


def duration(seconds: int) -> str:
    return f"{seconds} s" if seconds < 120 else f"{round(seconds / 60)} min"


def write() -> None:
    stored.replace(PAGE, render())


def faults() -> Iterator[str]:
    if not PAGE.exists() or PAGE.read_text(encoding="utf-8") != render():
        yield "docs/figures.md is not what the stored results give: run `bench/run --page`"
    scripts = {it.stem for it in BENCH.glob("*.py") if re.search(r"^if __name__", it.read_text(), re.M)}
    results = {it.name.split(".")[0] for it in stored.FOLDER.glob("*.json")}
    for name in sorted((scripts - TOOLS | results) - HEADINGS.keys()):
        yield f"the benchmark {name} is not in bench/catalogue.py"
    yield from readme_faults()


def readme_faults() -> Iterator[str]:
    """A paragraph or list item that links to sections of the page may hold only numbers of their tables."""
    readme = (REPO / "README.md").read_text(encoding="utf-8")
    headlines = readme.partition("\n## Figures\n")[2].partition("\n## ")[0]
    if not headlines:
        yield "README.md has no section named Figures"
    names = {anchor(heading): name for name, heading in HEADINGS.items()}
    for passage in re.split(r"\n\n|\n(?=[-|] )", readme):
        linked = re.findall(r"docs/figures\.md#([\w-]+)", passage)
        if not linked and passage not in headlines:
            continue
        measured = {number for it in linked if it in names for number in numbers_of(names[it])}
        for number in NUMBER.findall(re.sub(r"\]\(.*?\)", "", passage)):
            if number not in measured:
                yield f"README.md: {number} is in no table that this passage links to: {passage.strip()}"


def numbers_of(name: str) -> Iterator[str]:
    for result in stored.results_of(name):
        for table in result.tables:
            yield from NUMBER.findall(f"{table.title} {markdown(table.header, table.rows)}")
