"""Plants faults in real Python packages, and counts the tests from `gb repro` that reproduce them unedited.

A fault is a misspelt attribute, on a line inside a function that a driver program runs. A test counts if it fails
on that line with that error, and passes once the fault is removed.

Such a fault needs only that its line is reached, so real failures will [fare worse](repro.md#how-often-it-works).
"""

from __future__ import annotations

import ast
import json
import random
import shutil
import subprocess
from pathlib import Path

from common import WORK, Argv, gb, run, table, venv

FAULTS_PER_PACKAGE = 10
DRIVERS = {
    "humanize==4.11.0": "import humanize as h, datetime as d; h.naturalsize(12345678); h.intword(1200000); "
    "h.precisedelta(d.timedelta(days=2, seconds=90)); h.naturaldelta(d.timedelta(hours=5)); h.intcomma(1234567.5)",
    "idna==3.10": "import idna; idna.decode(idna.encode('Königsgäßchen.example', uts46=True))",
    "markdown==3.7": "import markdown; markdown.markdown('# Title\\n\\n* a *b*\\n* [c](http://example.com)\\n\\n> `d`')",
    "packaging==24.2": "from packaging import requirements as r; it = r.Requirement('shop[web]>=1.2,<2; os_name==\"posix\"'); "
    "it.specifier.contains('1.5rc1'); it.marker.evaluate(); str(it)",
    "semver==3.0.2": "import semver; it = semver.Version.parse('1.2.3-rc.1+b5'); str(it.bump_prerelease()); it.match('>=1.0.0')",
    "tabulate==0.9.0": "import tabulate; tabulate.tabulate([['a', 1.5], ['bc', 22]], headers=['k', 'v'], tablefmt='grid')",
}
TRACER = """import json, runpy, sys
lines = set()
def trace(frame, event, _):
    if frame.f_code.co_name == "<module>" and frame.f_globals["__name__"] != "__main__":
        sys.settrace(None)
        return None
    lines.add((frame.f_code.co_filename, frame.f_lineno))
    return trace
runpy.run_path("driver.py", run_name="__main__")
sys.settrace(trace)
runpy.run_path("driver.py", run_name="__main__")
print(json.dumps(sorted(lines)))
"""


def sites(project: Path, python: Path) -> list[tuple[Path, int, int]]:
    """The end of each attribute that is read on a line which ran."""
    ran = {(Path(file), line) for file, line in json.loads(run([python, "-B", "-c", TRACER], project))}
    return [
        (file, node.end_lineno, node.end_col_offset)
        for file in sorted({file for file, _ in ran if project in file.parents})
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load) and (file, node.lineno) in ran
        if node.end_lineno and node.end_col_offset
    ]


def trial(project: Path, python: Path, file: Path, line: int, column: int) -> tuple[bool, bool] | None:
    """Whether the test fails alike, and whether it also passes once mended. `None` if the driver lived."""
    history = {"GB_HOME": str(project / ".history")}
    pytest: Argv = [
        python,
        "-B",
        "-m",
        "pytest",
        "-q",
        "--tb=line",
        "-p",
        "no:cacheprovider",
        "test_repro.py",
    ]
    whole = file.read_bytes()
    lines = whole.splitlines(keepends=True)
    lines[line - 1] = lines[line - 1][:column] + b"_typo" + lines[line - 1][column:]
    file.write_bytes(b"".join(lines))
    try:
        died = subprocess.run(
            [python, "-B", "driver.py"], cwd=project, env=history, capture_output=True, text=True
        )
        if "_typo" not in died.stderr or "gb show" not in died.stderr:
            return None
        repro = subprocess.run([gb(), "repro", died.stderr.split()[-1]], env=history, capture_output=True)
        (project / "test_repro.py").write_bytes(repro.stdout)
        failed = subprocess.run(pytest, cwd=project, env={"GB_DISABLE": "1"}, capture_output=True, text=True)
    finally:
        file.write_bytes(whole)
    fails_alike = f"{file}:{line}: AttributeError" in failed.stdout
    mended = subprocess.run(pytest, cwd=project, env={"GB_DISABLE": "1"}, capture_output=True)
    return fails_alike, fails_alike and mended.returncode == 0


def main() -> None:
    python = venv("repro", "pytest==8.3.4") / "python"
    run([gb(), "on", "--python", python], env={"GB_HOME": str(WORK / "history")})
    rows: list[tuple[str, int, int, int]] = []
    for package, driver in DRIVERS.items():
        project = WORK / "repro" / package.split("=")[0]
        shutil.rmtree(project, ignore_errors=True)
        run([python, "-m", "pip", "install", "--quiet", "--no-compile", "--target", project / "lib", package])
        (project / "driver.py").write_text(
            f"import sys; sys.path.insert(0, {str(project / 'lib')!r})\n{driver}\n"
        )
        (project / "conftest.py").write_text(CONFTEST.format(str(project / "lib"), package.split("=")[0]))
        candidates = sites(project, python)
        random.Random(7).shuffle(candidates)
        outcomes = filter(None, (trial(project, python, *site) for site in candidates))
        taken = [outcome for _, outcome in zip(range(FAULTS_PER_PACKAGE), outcomes, strict=False)]
        rows.append((package, len(taken), sum(alike for alike, _ in taken), sum(both for _, both in taken)))
    rows.append(("all", sum(it[1] for it in rows), sum(it[2] for it in rows), sum(it[3] for it in rows)))
    table("Tests written by gb repro", ["package", "faults", "fail alike", "and pass once mended"], rows)


# pytest has its own copy of `packaging` loaded.
CONFTEST = """import sys
sys.path.insert(0, {0!r})
for name in [name for name in sys.modules if name.split(".")[0] == {1!r}]:
    del sys.modules[name]
"""

if __name__ == "__main__":
    main()
