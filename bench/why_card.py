"""Times a card on Django with an uncommitted edit, beside an earlier build of gb that has no suspects.

The figures are medians of 15 runs.

    bench/run why_card --as earlier-build -- EARLIER_GB
"""

from __future__ import annotations

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from common import Subject, gb, python_source, side_by_side, table
from selection import commit

CRASH = "import runpy; runpy.run_path('django/utils/hashable.py')['make_hashable']({1: 1, 'a': 2})"


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit("name an earlier gb to compare with")
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(shutil.copytree(python_source("django", "5.1.4"), Path(scratch, "django")))
        commit(root)
        with (root / "django/utils/hashable.py").open("a") as edited:
            edited.write("\n\ndef added():\n    return 1\n")
        history = f"{scratch}/history"
        crash = ["env", f"GB_HOME={history}", str(gb().with_name("gb-run")), sys.executable, "-B", "-c"]
        subprocess.run([*crash, CRASH], cwd=root, capture_output=True, check=False)
        builds = {"Without suspects": Path(sys.argv[1]), "With suspects": gb()}
        costs = side_by_side(
            {
                name: Subject(
                    [build, "last"], root, {"GB_HOME": history, "GB_CACHE_DIR": f"{scratch}/{name}"}
                )
                for name, build in builds.items()
            }
        )
    before = costs["Without suspects"].wall_ms
    rows = [(name, f"{cost.wall_ms:.0f}", f"{cost.wall_ms / before:.2f}") for name, cost in costs.items()]
    table("A card on Django", ["Build", "ms", "Times"], rows)


if __name__ == "__main__":
    main()
