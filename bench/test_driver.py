"""`bench/run` in a copy of the repository whose benchmarks are stand-ins. `tests/run` runs these."""

from __future__ import annotations

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from common import REPO, run

CATALOGUE = """
CHAPTERS = {"All": {"first": "First", "second": "Second"}}
HEADINGS = CHAPTERS["All"]
NEED_ARGUMENTS = set()
TOOLS = {"driver"}
"""

BENCHMARK = '''"""The method."""
import os, signal, sys, common
common.table("Speed", ["ms"], [[os.environ["FIGURE"]]])
if os.environ.get("INTERRUPTED") == common.Path(__file__).stem:
    os.kill(os.getppid(), signal.SIGINT)
sys.exit(os.environ.get("FAILING") == common.Path(__file__).stem)
'''


class Driver(unittest.TestCase):
    def setUp(self) -> None:
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for folder in ("bench/results", "docs", "tests"):
            (self.root / folder).mkdir(parents=True)
        for name in ("run", "driver.py", "figures.py", "stored.py", "common.py"):
            shutil.copy(REPO / "bench" / name, self.root / "bench")
        self.write("bench/catalogue.py", CATALOGUE)
        self.write("bench/first.py", BENCHMARK)
        self.write("bench/second.py", BENCHMARK)
        self.write("tests/install", "#!/bin/sh\n")
        (self.root / "tests/install").chmod(0o755)
        self.headline("[11 ms](docs/figures.md#first)")
        run(["git", "init", "--quiet"], cwd=self.root)
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        run(["git", *identity, "commit", "--quiet", "--allow-empty", "--message", "start"], cwd=self.root)
        self.assertEqual(self.bench(FIGURE="11"), 0)

    def write(self, path: str, text: str) -> None:
        (self.root / path).write_text(text)

    def headline(self, text: str) -> None:
        self.write("README.md", f"# gb\n\n## Figures\n\n- It takes {text}.\n")

    def bench(self, *words: str, **variables: str) -> int:
        own = {"PATH": os.environ["PATH"], "HOME": str(self.root), "GB_BENCH_DIR": str(self.root / "work")}
        environment = {**own, "GB_BIN": "unused", **variables}
        return subprocess.run(
            [self.root / "bench/run", *words], env=environment, capture_output=True
        ).returncode

    def page(self) -> str:
        return (self.root / "docs/figures.md").read_text()

    def figures(self) -> list[int]:
        return [int(cell) for line in self.page().splitlines() if (cell := line.strip("| ")).isdigit()]

    def test_a_part_never_replaces_the_whole(self) -> None:
        self.assertEqual(self.bench("first", "--", "part", FIGURE="22"), 0)
        self.assertEqual(self.bench("first", FIGURE="22", GB_BENCH_NAMES="3"), 0)
        self.assertEqual(self.figures(), [11, 11])
        self.assertEqual(self.bench("first", "--as", "part", "--", "/home/ana/rich", FIGURE="22"), 0)
        self.assertEqual(self.figures(), [11, 22, 11])
        self.assertIn("`bench/run first -- rich`", self.page())

    def test_a_failure_keeps_its_result_and_is_resumed_alone(self) -> None:
        self.assertEqual(self.bench(FIGURE="22", FAILING="first"), 1)
        self.assertEqual(self.figures(), [11, 22])
        self.assertIn('"22"', (self.root / "work/first.failed.json").read_text())
        self.assertEqual(self.bench("--resume", FIGURE="33"), 0)
        self.assertEqual(self.figures(), [33, 22])

    def test_an_interrupted_run_goes_on_where_it_stopped(self) -> None:
        self.assertEqual(self.bench(FIGURE="22", INTERRUPTED="second"), 1)
        self.assertEqual(self.figures(), [22, 11])
        self.assertEqual(self.bench("--resume", FIGURE="33"), 0)
        self.assertEqual(self.figures(), [22, 33])

    def test_a_remark_lasts_until_its_figures_change(self) -> None:
        result = (self.root / "bench/results/first.json").read_text()
        self.write("bench/results/first.json", result.replace('"remark": ""', '"remark": "A cold disk."'))
        for figure in ("11", "22"):
            self.bench("first", FIGURE=figure)
            self.assertEqual("A cold disk." in self.page(), figure == "11")

    def test_the_check_fails_on_an_edited_page(self) -> None:
        self.write("docs/figures.md", self.page().replace("| 11 |", "| 10 |"))
        self.assertEqual([self.bench("--check"), self.bench("--page"), self.bench("--check")], [1, 0, 0])

    def test_a_headline_must_be_in_the_section_that_it_links_to(self) -> None:
        self.bench("second", FIGURE="22")
        for text, status in [
            ("[22 ms](docs/figures.md#second)", 0),
            ("[22 ms](docs/figures.md#first)", 1),
            ("[2 ms](docs/figures.md#second)", 1),
            ("22 ms", 1),
        ]:
            self.headline(text)
            self.assertEqual(self.bench("--check"), status, text)
