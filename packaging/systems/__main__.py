"""Tries one target's packages: python packaging/systems TARGET FOLDER. `packaging/try-systems` starts it."""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import binaries
import linux
import windows
from trial import Trial

RUNS: dict[str, Callable[[Trial], None] | None] = {
    "x86_64-unknown-linux-gnu": linux.old_glibc,
    "aarch64-unknown-linux-gnu": linux.aarch64,
    "x86_64-unknown-linux-musl": linux.musl,
    "aarch64-unknown-linux-musl": None,
    "x86_64-pc-windows-gnu": windows.under_wine,
    "aarch64-apple-darwin": None,
    "x86_64-apple-darwin": None,
}

target, packages = sys.argv[1:]
if target not in RUNS:
    sys.exit(f"there is no trial for {target}, only for {', '.join(RUNS)}")
print(target)
with tempfile.TemporaryDirectory(prefix="gb-system-") as work:
    trial = Trial(target, Path(packages).resolve(), Path(work))
    binaries.inspect(trial)
    if run := RUNS[target]:
        run(trial)
    else:
        print("  not run: nothing here can start it")
sys.exit(trial.failures > 0)
