"""Times `cargo build --release` in an empty target folder. The crates are downloaded first, untimed."""

from __future__ import annotations

import tempfile

from common import REPO, Subject, measure_once, run, table


def main() -> None:
    run(["cargo", "fetch", "--locked"], cwd=REPO)
    with tempfile.TemporaryDirectory() as target:
        uncached = {"CARGO_TARGET_DIR": target, "RUSTC_WRAPPER": ""}
        cost = measure_once(Subject(["cargo", "build", "--release", "--locked"], REPO, uncached))
    minutes = [f"{it / 60_000:.1f}" for it in (cost.wall_ms, cost.cpu_ms)]
    table("A release build from nothing", ["Minutes", "Minutes of CPU time"], [minutes])


if __name__ == "__main__":
    main()
