"""What the benchmarks share: fetching peers and real projects, measuring, and reporting."""

from __future__ import annotations

import hashlib
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

REPO = Path(__file__).resolve().parent.parent
# Outside the checkout, so that no peer finds our ignore files or our repository above a project.
WORK = Path(os.environ.get("GB_BENCH_DIR") or Path(tempfile.gettempdir()) / "gb-bench")
# Where `tests/install` puts runtimes and peers.
INSTALLED = Path(os.environ.get("GB_TEST_TOOLS") or Path.home() / ".cache/gb-test-tools")
# Names the file in which `bench/run` collects a script's tables.
TABLES_VARIABLE = "GB_BENCH_TABLES"

Argv = Sequence[str | Path]


def run(argv: Argv, cwd: Path | None = None, env: Mapping[str, str] | None = None) -> str:
    """Run a command that must succeed, and return its stdout."""
    done = subprocess.run(argv, cwd=cwd, env={**os.environ, **(env or {})}, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{' '.join(map(str, argv))} exited {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def gb() -> Path:
    """The binary named by GB_BIN, else a release build of this checkout."""
    if named := os.environ.get("GB_BIN"):
        return Path(named).resolve()
    run(["cargo", "build", "--release", "--quiet"], cwd=REPO)
    return Path(os.environ.get("CARGO_TARGET_DIR", REPO / "target")) / "release" / "gb"


def exports() -> dict[str, str]:
    """The variables that arm every runtime, with hooks and history kept apart from the user's."""
    apart = {"GB_HOME": str(WORK / "history"), "XDG_DATA_HOME": str(WORK / "data")}
    WORK.mkdir(parents=True, exist_ok=True)
    return {**apart, **json.loads(run([gb(), "env", "--format", "json"], env=apart))}


def instructions(argv: Argv, env: Mapping[str, str]) -> int:
    """What a whole process executes, by valgrind, in an environment that holds nothing else."""
    counted: Argv = ["valgrind", "--tool=callgrind", "--callgrind-out-file=/dev/null", *argv]
    done = subprocess.run(
        counted, capture_output=True, text=True, env={"PATH": os.defpath, **env}, check=True
    )
    return int(re.findall(r"Collected : (\d+)", done.stderr)[0])


def fetched(name: str, wanted: Sequence[str], fetch: Callable[[Path], object]) -> Path:
    """A folder that `fetch` fills once for each distinct `wanted`."""
    folder = WORK / f"{name}-{hashlib.sha256(' '.join(wanted).encode()).hexdigest()[:8]}"
    done = folder.with_name(folder.name + ".done")
    if not done.exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        fetch(folder)
        done.touch()
    return folder


def venv(name: str, *requirements: str, python: str = sys.executable) -> Path:
    """The `bin` folder of a virtual environment that holds these requirements."""

    def create(folder: Path) -> None:
        run([python, "-m", "venv", folder])
        if requirements:
            run([folder / "bin" / "python", "-m", "pip", "install", "--quiet", *requirements])

    return fetched(f"venv-{name}", [python, *requirements], create) / "bin"


def node_modules(name: str, *packages: str) -> Path:
    """A `node_modules` folder that holds these packages."""

    def install(folder: Path) -> None:
        run(["npm", "install", "--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund", *packages])

    return fetched(f"npm-{name}", packages, install) / "node_modules"


def python_source(name: str, version: str) -> Path:
    """A Python package's unpacked source distribution."""
    pip: Argv = [venv("pip") / "python", "-m", "pip", "download", "--quiet", "--no-deps", "--no-binary", name]
    return unpacked(name, version, lambda folder: run([*pip, f"{name}=={version}"], cwd=folder))


def npm_source(name: str, version: str) -> Path:
    """An npm package's unpacked tarball."""
    return unpacked(name, version, lambda folder: run(["npm", "pack", f"{name}@{version}"], cwd=folder))


def unpacked(name: str, version: str, download: Callable[[Path], object]) -> Path:
    """The top folder of the one tar archive that `download` leaves in the folder given to it."""

    def fetch(folder: Path) -> None:
        download(folder)
        (archive,) = folder.iterdir()
        with tarfile.open(archive) as tar:
            tar.extractall(folder, filter="data")
        archive.unlink()

    (top,) = fetched(re.sub(r"\W", "-", name), [version], fetch).iterdir()
    return top


@dataclass
class Subject:
    """A command to measure. `before` runs ahead of each repetition, outside the measure."""

    argv: Argv
    cwd: Path | None = None
    env: Mapping[str, str] = field(default_factory=dict)
    before: Callable[[], object] | None = None
    exit_code: int = 0


@dataclass
class Cost:
    wall_ms: float
    cpu_ms: float
    peak_mb: float


def measure_once(subject: Subject) -> Cost:
    """One whole process. No peak of memory reads below what this script holds."""
    if subject.before:
        subject.before()
    # Linux starts a child's peak at its parent's, so ours is set back to what we hold now.
    Path("/proc/self/clear_refs").write_text("5")
    environment = {**os.environ, **subject.env}
    with tempfile.TemporaryFile() as stderr:
        start = time.perf_counter()
        child = subprocess.Popen(
            subject.argv, cwd=subject.cwd, env=environment, stdout=subprocess.DEVNULL, stderr=stderr
        )
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode != subject.exit_code:
            stderr.seek(0)
            sys.exit(
                f"{subject.argv} exited {child.returncode}:\n{stderr.read(4000).decode(errors='replace')}"
            )
    return Cost(wall * 1000, (usage.ru_utime + usage.ru_stime) * 1000, usage.ru_maxrss / 1024)


def side_by_side(subjects: Mapping[str, Subject], repetitions: int = 15) -> dict[str, Cost]:
    """Median costs. Subjects take turns, after a round that warms up, so that noise falls on all alike."""
    rounds = [{name: measure_once(it) for name, it in subjects.items()} for _ in range(repetitions + 1)][1:]
    return {
        name: Cost(
            statistics.median(costs[name].wall_ms for costs in rounds),
            statistics.median(costs[name].cpu_ms for costs in rounds),
            statistics.median(costs[name].peak_mb for costs in rounds),
        )
        for name in subjects
    }


def markdown(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def table(title: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Print a table, and hand it to `bench/run` if that started this script."""
    cells = [[str(cell) for cell in row] for row in rows]
    print(f"\n{title}\n\n{markdown(header, cells)}", flush=True)
    if path := os.environ.get(TABLES_VARIABLE):
        with open(path, "a", encoding="utf-8") as tables:
            print(json.dumps({"title": title, "header": list(header), "rows": cells}), file=tables)
