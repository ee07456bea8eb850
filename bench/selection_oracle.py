"""What a break does to a suite, found without gb and kept between runs.

A break makes one function raise on entry. Only a test file that enters the function can notice it, so
each file is first run apart with a probe at that place in every function. In Python the probe names the
case. The first few breaks are then made for real, and the files that entered them are run until one fails.
"""

from __future__ import annotations

import ast
import json
import os
import random
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from common import REPO, fetched, run
from selection_projects import PROJECTS, Project, crate_of, java_path

PROBES = REPO / "bench" / "oracles" / "probes"
LONGEST_RUN_SECONDS = 600
MADE_FOR_REAL = 3
SCRIPT = (
    r"(.*\bfunction\b[ \w]*(<.*>)?\(.*\).*|  (async )?(?!if|for|while|switch|constructor)#?\w+ ?\(.*\)[^=]*)"
    r"(?<![:&|,]) \{$",
    ";globalThis.gbProbe({});",
    ";throw new Error('broken');",
)
# By a file's ending: the line that opens a function, the probe, and the break.
SYNTAX = {
    ".py": ("", "gb_probe({})", "raise RuntimeError('broken')"),
    ".js": SCRIPT,
    ".ts": SCRIPT,
    ".go": (r"func .*(?<!interface)(?<!struct) \{$", "gbProbe({})", 'panic("broken")'),
    ".rs": (r" *(pub\S* )?fn .* \{$", "crate::gb_probe({});", 'if true { panic!("broken") }'),
    ".java": (
        r" +(public|protected|private|static) (?!class|enum)[^=(]+ \w+\(.*\)[\w ,]* \{$",
        "gb.Probe.enter({});",
        'if (true) throw new Error("broken");',
    ),
    ".rb": (r" *def [^;]*[^,(;]$", "$gb_probe.call({})", "::Kernel.raise 'broken'"),
    ".php": (r" *[a-z ]*function \w+\(.*\).* \{$", r"\gb_probe({});", r"throw new \Error('broken');"),
}


@dataclass(frozen=True)
class Entry:
    """Where a function's first statement goes: before this line, counted from 0."""

    file: str
    line: int
    indent: str


@dataclass(frozen=True)
class Break:
    entry: Entry
    # The test files that enter the function, or their cases as `file::case`.
    needed: list[str]
    # Test files that pass without the break, and fail together with it. Empty if it was not made for real.
    failed: list[str]


def file_of(test: str) -> str:
    return test.partition("::")[0]


def entries(root: Path, project: Project) -> Iterator[Entry]:
    for path in sorted(it for glob in project.sources for it in root.glob(glob) if "_test." not in it.name):
        name, text = path.relative_to(root).as_posix(), path.read_text()
        lines = text.split("\nmod tests {")[0].split("\n")
        if opens := SYNTAX[path.suffix][0]:
            yield from (Entry(name, at + 1, "") for at, it in enumerate(lines) if re.match(opens, it))
            continue
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                for first in node.body[ast.get_docstring(node) is not None :][:1]:
                    line = min(it.lineno for it in [first, *getattr(first, "decorator_list", [])]) - 1
                    if not (indent := lines[line][: first.col_offset]).strip():
                        yield Entry(name, line, indent)


def insert(root: Path, entry: Entry, statement: str) -> None:
    lines = (root / entry.file).read_bytes().split(b"\n")
    lines.insert(entry.line, (entry.indent + statement).encode())
    (root / entry.file).write_bytes(b"\n".join(lines))


@contextmanager
def broken(root: Path, entry: Entry) -> Iterator[None]:
    original = (root / entry.file).read_bytes()
    insert(root, entry, SYNTAX[Path(entry.file).suffix][2])
    yield
    (root / entry.file).write_bytes(original)


def javac(root: Path, files: list[Path]) -> None:
    options = ["-J-XX:TieredStopAtLevel=1", "-nowarn", "-encoding", "UTF-8", "-d", "classes"]
    run(["javac", *options, "-cp", java_path(), *files], cwd=root)


def add_probes(root: Path, project: Project, functions: list[Entry]) -> None:
    for number, entry in sorted(enumerate(functions), key=lambda it: -it[1].line):
        insert(root, entry, SYNTAX[Path(entry.file).suffix][1].format(number))
    if project.language == "Go":
        for folder, source in {(root / it.file).parent: root / it.file for it in functions}.items():
            clause = re.findall(r"(?m)^package \w+", source.read_text())[0]
            (folder / "gb_probe.go").write_text(f"{clause}\n{(PROBES / 'probe.go.in').read_text()}")
    elif project.language == "Rust":
        for library in {root / crate_of(it.file) / "src" / "lib.rs" for it in functions}:
            library.write_text(library.read_text() + (PROBES / "probe.rs.in").read_text())
    elif project.language == "Java":
        javac(root, [PROBES / "Probe.java", *root.glob("src/**/*.java")])


def passes(root: Path, project: Project, files: list[str], log: Path | None = None) -> bool:
    environment = {
        **os.environ,
        "PYTHONPATH": os.pathsep.join(map(str, [PROBES, root / "src", root])),
        "NODE_OPTIONS": f"--require {PROBES / 'probe.cjs'}",
        "RUBYOPT": f"-r{PROBES / 'probe.rb'}",
        "PHP_INI_SCAN_DIR": f"{os.pathsep}{PROBES}",
        "PROBES": str(PROBES),
        "PROBE_LOG": str(log or os.devnull),
        "PROBE_TEST": "|".join(files),
    }
    done = subprocess.run(
        project.runner(files),
        cwd=root,
        env=environment,
        capture_output=True,
        input=b"",
        timeout=LONGEST_RUN_SECONDS,
    )
    return done.returncode == 0


def find_breaks(project: Project, folder: Path) -> list[Break]:
    root, log = project.copy(folder / "copy"), folder / "log"
    functions = list(entries(root, project))
    add_probes(root, project, functions)
    units = defaultdict(list)
    for file in project.test_files(root):
        units[project.unit(file)].append(file)
    # vitest isolates files by itself, and the probe asks it which one is running.
    if project.language == "TypeScript" and passes(root, project, [], log):
        green = list(units.values())
    else:
        green = [it for it in units.values() if passes(root, project, it, log)]
    entered: dict[int, set[str]] = defaultdict(set)
    for line in re.findall(r"(?m)^[\w./-].* \d+$", log.read_text()):
        files, digits = line.rsplit(" ", 1)
        entered[int(digits)].update([files] if "::" in files else files.split("|"))
    suite = [file for unit in green for file in unit]
    print(f"{len(suite)} of {len(project.test_files(root))} test files pass unbroken", flush=True)

    # The probes stay in, so that nothing but the broken file is built again.
    def first_red(needed: set[str]) -> list[str]:
        candidates = [*(it for it in green if it[0] in map(file_of, needed)), suite]
        return next((it for it in candidates if not passes(root, project, it)), [])

    breaks: list[Break] = []
    noticed = sorted(number for number, files in entered.items() if set(suite) & set(map(file_of, files)))
    for number in random.Random(0).sample(noticed, min(project.breaks, len(noticed))):
        entry = functions[number]
        if len(breaks) >= MADE_FOR_REAL:
            breaks.append(Break(entry, sorted(entered[number]), []))
            continue
        moved = sum(it.file == entry.file and it.line < entry.line for it in functions)
        with broken(root, Entry(entry.file, entry.line + moved, entry.indent)):
            if project.language == "Java":
                javac(root, [root / it.file for it in [entry, *(it.entry for it in breaks[-1:])]])
            breaks.append(Break(entry, sorted(entered[number]), first_red(entered[number])))
    return breaks


def breaks_of(name: str) -> list[Break]:
    def record(folder: Path) -> None:
        (folder / "breaks.json").write_text(json.dumps([asdict(it) for it in find_breaks(project, folder)]))

    project = PROJECTS[name]
    kept = fetched(f"breaks-{name}", [str(project.breaks), *project.sources], record) / "breaks.json"
    return [Break(Entry(**it["entry"]), it["needed"], it["failed"]) for it in json.loads(kept.read_text())]
