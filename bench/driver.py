"""Runs benchmarks, stores their tables in bench/results, and writes docs/figures.md.

A benchmark that fails keeps its stored result and does not stop the others. A run with arguments, or with
a GB_BENCH_ variable that changes what is measured, never replaces the whole result: --as stores it apart.
"""

from __future__ import annotations

import argparse
import datetime
import json
import os
import platform
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import common
import figures
import stored
from catalogue import HEADINGS, NEED_ARGUMENTS
from common import REPO
from stored import Result, Table

# The whole runs that were asked for and have not succeeded yet.
PENDING = stored.FOLDER / ".pending"
# These say where things are or how much to print, and change no figure.
NEUTRAL_VARIABLES = {"GB_BENCH_DIR", "GB_BENCH_EXPLAIN", "GB_BENCH_GIT", common.TABLES_VARIABLE}


def main() -> None:
    words = sys.argv[1:]
    cut = words.index("--") if "--" in words else len(words)
    parser = command_line()
    asked, arguments = parser.parse_args(words[:cut]), words[cut + 1 :]
    if asked.check:
        sys.exit("\n".join(figures.faults()) or None)
    if asked.page:
        figures.write()
        return
    is_whole = not (arguments or variables() or asked.label)
    names = pending() if asked.resume else chosen(asked.names, parser)
    if not is_whole and (asked.resume or len(names) != 1):
        parser.error("arguments, --as and GB_BENCH_ variables are for one benchmark at a time")
    if asked.label and not re.fullmatch(r"[a-z0-9-]+", asked.label):
        parser.error("a label has only small letters, digits and hyphens")
    if not names:
        print("Nothing is left to run.")
        return

    commit = described(asked.commit)
    if is_whole:
        set_pending([*pending(), *names])
    for tools in ("runtimes", "peers"):
        common.run([REPO / "tests/install", tools], cwd=REPO)
    # Built first, so that no script's time includes the build.
    os.environ["GB_BIN"] = str(common.gb())
    failed = []
    for name in names:
        result = measure(name, arguments, commit)
        if result is None:
            failed.append(name)
        elif is_whole or asked.label:
            store(stored.path_of(name, asked.label), result)
            if is_whole:
                set_pending([it for it in pending() if it != name])
        else:
            print("This is not the whole benchmark, so it was not stored. `--as LABEL` stores it apart.")
    for fault in figures.readme_faults():
        print(fault, file=sys.stderr)
    sys.exit(f"failed: {' '.join(failed)}" if failed else None)


def command_line() -> argparse.ArgumentParser:
    usage = "bench/run [OPTION...] [NAME...] [-- ARGUMENT...]"
    parser = argparse.ArgumentParser("bench/run", usage, __doc__, f"benchmarks: {' '.join(HEADINGS)}")
    add = parser.add_argument
    add("--as", dest="label", default="", help="store the run as a variant, beside the whole result")
    add("--commit", help="the commit that GB_BIN was built from, if it is not HEAD")
    add = parser.add_mutually_exclusive_group().add_argument
    add("names", nargs="*", default=[], metavar="NAME", help="a benchmark, or the beginning of several names")
    add("--resume", action="store_true", help="run what interrupted or failed runs left undone")
    add("--page", action="store_true", help="write the page, and run nothing")
    add("--check", action="store_true", help="fail if the page or the README differs from the results")
    return parser


def chosen(beginnings: Sequence[str], parser: argparse.ArgumentParser) -> list[str]:
    """A full name means that benchmark alone."""
    names = []
    for word in beginnings or [""]:
        begun = [it for it in HEADINGS if it.startswith(word) and it not in NEED_ARGUMENTS]
        names += [word] if word in HEADINGS else begun or parser.error(f"no benchmark begins with {word}")
    return list(dict.fromkeys(names))


def pending() -> list[str]:
    return PENDING.read_text().split() if PENDING.exists() else []


def set_pending(names: Sequence[str]) -> None:
    stored.replace(PENDING, "".join(f"{it}\n" for it in dict.fromkeys(names) if it not in NEED_ARGUMENTS))


def variables() -> dict[str, str]:
    named = sorted(it for it in os.environ if it.startswith("GB_BENCH_") and it not in NEUTRAL_VARIABLES)
    return {it: os.environ[it] for it in named}


def described(revision: str | None) -> str:
    commit = common.run(["git", "rev-parse", "--short", f"{revision or 'HEAD'}^{{commit}}"], cwd=REPO).strip()
    status = ["git", "status", "--porcelain", "--", ":!bench/results", ":!docs", ":!README.md"]
    is_edited = not revision and common.run(status, cwd=REPO)
    return f"commit {commit}" + (" with uncommitted changes" if is_edited else "")


def measure(name: str, arguments: Sequence[str], commit: str) -> Result | None:
    print(f"\n# {name}", flush=True)
    machine = (
        f"{platform.machine()} {platform.system()}, {cores()}, load {os.getloadavg()[0]:.1f} at the start"
    )
    date = datetime.datetime.now(datetime.UTC).date().isoformat()
    began = time.monotonic()
    with tempfile.NamedTemporaryFile("r", encoding="utf-8") as tables:
        script = [sys.executable, "-B", str(figures.BENCH / f"{name}.py"), *arguments]
        status = subprocess.run(script, env={**os.environ, common.TABLES_VARIABLE: tables.name}).returncode
        found = [Table(**json.loads(line), date=date, commit=commit, machine=machine) for line in tables]
    result = Result(shown_command(name, arguments), round(time.monotonic() - began), found)
    print(f"\n{name} took {result.seconds} s.", flush=True)
    if status == 0 and found:
        return result
    print(f"{name} exited {status} after {len(found)} tables. Its stored result stays.", file=sys.stderr)
    if found:
        common.WORK.mkdir(parents=True, exist_ok=True)
        stored.save(kept := common.WORK / f"{name}.failed.json", result)
        print(f"What it measured is in {kept}.", file=sys.stderr)
    return None


def cores() -> str:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return f"{usable} cores" if usable == os.cpu_count() else f"{usable} of {os.cpu_count()} cores"


def shown_command(name: str, arguments: Sequence[str]) -> str:
    """An absolute path means nothing on another machine, so only its last part is kept."""

    def shown(word: str) -> str:
        return shlex.quote(re.sub(r"(?<![^\s=])/\S*/", "", word))

    settings = [f"{variable}={shown(value)}" for variable, value in variables().items()]
    return " ".join([*settings, "bench/run", name, *(["--", *map(shown, arguments)] if arguments else [])])


def store(path: Path, result: Result) -> None:
    for earlier in stored.load(path).tables if path.exists() else []:
        if same := next((it for it in result.tables if it.rows == earlier.rows), None):
            same.remark = earlier.remark
        elif earlier.remark:
            print(f"The figures changed, so this remark was dropped: {earlier.remark}", file=sys.stderr)
    stored.save(path, result)
    figures.write()


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit("Interrupted. `bench/run --resume` goes on from here.")
