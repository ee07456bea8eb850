"""Times whole processes on a long history, and on generated projects of one size and of ten times that size.

The history holds 100,000 captures of 2,000 failures, as 0.7 wrote them. Half of them are the current project's.
No peak of memory can read below that of the script itself.
"""

from __future__ import annotations

import json
import shutil
import sys
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path

import common
import memory
from common import Subject

PROJECTS = 5
CAPTURES_OF_A_FAILURE = 50
GIT = ["git", "-c", "gc.auto=0", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]


def fresh(name: str) -> Path:
    folder = common.WORK / "scale" / name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def repository(name: str, modules: int) -> Path:
    """Modules in packages of fifty, each calling two earlier ones, and a test for every tenth."""
    root = fresh(name)
    for n in range(modules):
        used = sorted({n // 2, n // 3} - {n})
        imports = "".join(f"from p{m // 50}.m{m} import f{m}\n" for m in used)
        calls = "".join(f" + f{m}(x)" for m in used)
        helpers = "".join(f"\n\ndef g{k}(x):\n    return f{n}(x) * {k}\n" for k in range(10))
        (root / f"p{n // 50}").mkdir(exist_ok=True)
        (root / f"p{n // 50}/m{n}.py").write_text(
            f"{imports}\n\ndef f{n}(x):\n    return 1{calls}\n{helpers}"
        )
        if n % 10 == 0:
            test = f"from p{n // 50}.m{n} import f{n}\n\n\ndef test_it():\n    assert f{n}(1)\n"
            (root / f"test_m{n}.py").write_text(test)
    (root / "pytest.ini").write_text("[pytest]\n")
    for arguments in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "start"]):
        common.run([*GIT, *arguments], cwd=root)
    return root


def history(count: int, project: Path) -> tuple[Path, str]:
    """A history as 0.7 wrote it, half of it this project's, and the id of its oldest capture."""
    home, start = fresh(f"history-{count}"), datetime.now(UTC) - timedelta(minutes=10 * count + 1)
    with (home / "index.jsonl").open("w") as index, (home / "leidas.jsonl").open("w") as readings:
        for n in range(count):
            owner = project if n % 2 == 0 else Path(f"/home/dev/project{n % PROJECTS}")
            time = start + timedelta(minutes=10 * n)
            name, ts = f"{time:%Y%m%dT%H%M%S}-{n:06x}", time.isoformat(timespec="seconds")
            site = n % (count // CAPTURES_OF_A_FAILURE)
            file, error = f"{owner}/p0/m{site % 50}.py", {"type": f"Error{site}", "message": f"'key {n}'"}
            frame = {"file": file, "line": 5, "function": "f", "source": [], "locals": {"x": str(n)}}
            record = {"schema": 1, "id": name, "ts": ts, "exception": error, "frames": [frame]}
            path = home / "errors" / owner.name / f"{name}.json"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps({**record, "process": {"project": str(owner)}}))
            line = {"id": name, "ts": ts, **error, "project": str(owner), "where": f"{file}:5"}
            index.write(json.dumps({**line, "path": str(path)}) + "\n")
            readings.write(json.dumps({"id": name, "ts": ts}) + "\n" if n % 20 == 0 else "")
    return home, f"{start:%Y%m%dT%H%M%S}-000000"


def variables(home: Path) -> dict[str, str]:
    return {**memory.variables(common.WORK / "no-vault"), "GB_HOME": str(home)}


def long_history(gb: Path) -> None:
    project, python = repository("project", 50), common.venv("scale") / "python"
    home, oldest = history(100_000, project)
    armed = common.venv("scale-armed") / "python"
    common.run([gb, "on", "--python", armed], env=variables(fresh("empty")))
    env = {**variables(home), "VIRTUAL_ENV": str(armed.parent.parent)}

    def crash(into: Path) -> Subject:
        return Subject([armed, "-c", "raise KeyError(1)"], project, variables(into), exit_code=1)

    def unsummarised() -> None:
        (home / "index.summary").unlink(missing_ok=True)

    commands = {
        "list": ["list"],
        "last": ["last"],
        "show, the oldest": ["show", oldest],
        "status": ["status"],
    }
    subjects = {
        "`python -c pass`": Subject([python, "-c", "pass"]),
        **{name: Subject([gb, *words], project, env) for name, words in commands.items()},
        "the first list, which summarises the index": Subject([gb, "list"], project, env, unsummarised),
        "a crash, empty history": crash(fresh("empty")),
        "a crash, this history": crash(home),
    }
    costs = common.side_by_side(subjects)
    peer = costs["`python -c pass`"].wall_ms
    rows = [(name, f"{it.wall_ms:.0f}", f"{it.wall_ms / peer:.1f}") for name, it in costs.items()]
    common.table("100,000 captures in 0.7's layout", ["Command", "ms", "× Python"], rows)


def growth(gb: Path) -> None:
    apart = variables(fresh("unused"))

    def on_history(size: int) -> Subject:
        project = repository(f"project-{size}", 50)
        return Subject([gb, "list"], project, variables(history(size, project)[0]))

    def on_repository(size: int) -> Subject:
        cache = common.WORK / "cold-cache"
        cold = {**apart, "GB_CACHE_DIR": str(cache)}
        root = repository(f"repo-{size}", size)
        return Subject([gb, "symbols"], root, cold, lambda: shutil.rmtree(cache, ignore_errors=True))

    def on_overrides(size: int) -> Subject:
        root = fresh(f"overrides-{size}")
        heir = "class Heir{}(Base):\n    def run(self, other: Base):\n        other.run(self)\n"
        heirs = "".join(heir.format(n) for n in range(size))
        (root / "many.py").write_text(f"class Base:\n    def run(self, other): ...\n{heirs}")
        return Subject([gb, "symbols", "--json"], root, apart)

    def on_diff(command: str) -> Callable[[int], Subject]:
        def subject(size: int) -> Subject:
            root = repository(f"diff-{command}-{size}", 2000)
            for file in sorted(root.glob("p*/*.py"))[:size]:
                file.write_text(file.read_text().replace("return 1", "return 2"))
            return Subject([gb, command, "--worktree"], root, apart)

        return subject

    def on_vault(size: int) -> Subject:
        folder = memory.vault(f"vault-{size}", memory.ordinary_notes(size))
        return Subject([gb, "memory", "recall", "signal"], folder.parent, memory.variables(folder))

    rows = []
    for name, size, subject in [
        ("`list`, captures", 10_000, on_history),
        ("`symbols` with no cache, modules", 2_000, on_repository),
        ("`symbols --json`, overrides of one method", 5_000, on_overrides),
        ("`tests`, changed files of 2,000", 100, on_diff("tests")),
        ("`check`, changed files of 2,000", 100, on_diff("check")),
        ("`memory recall`, notes", 5_000, on_vault),
    ]:
        usual, large = common.side_by_side({"1": subject(size), "10": subject(size * 10)}, 5).values()
        times = f"{usual.wall_ms:.0f} → {large.wall_ms:.0f}"
        rows.append((name, f"{size:,} → {size * 10:,}", times, f"{usual.peak_mb:.0f} → {large.peak_mb:.0f}"))
        print(name, "measured", file=sys.stderr)
    common.table("Ten times the size", ["Command", "Size", "ms", "Peak MB"], rows)


if __name__ == "__main__":
    long_history(common.gb())
    growth(common.gb())
