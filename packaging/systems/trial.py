"""What every system's trial does: unpack the packages, run a program both ways, and read its card."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
TOOLS = Path(os.environ["GB_SYSTEM_TOOLS"])
Word = str | Path


class Outcome(NamedTuple):
    status: int
    stdout: str
    stderr: str


class Fault(Exception):
    pass


def expect(holds: object, otherwise: object) -> None:
    if not holds:
        raise Fault(otherwise)


def expect_in(text: str, *pieces: str) -> None:
    # A card aligns its values.
    missing = [piece for piece in pieces if " ".join(piece.split()) not in " ".join(text.split())]
    expect(not missing, f"{missing} is not in:\n{text}")


def tool(*words: Word) -> str:
    """Runs a program of this system, which must succeed."""
    done = subprocess.run(words, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    expect(done.returncode == 0, f"{words} ended with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def conda(name: str, platform: str, *packages: str) -> Path:
    folder = TOOLS / name
    stamp = folder / "wanted"
    if not stamp.exists() or stamp.read_text() != str(packages):
        shutil.rmtree(folder, ignore_errors=True)
        create = "env CONDA_OVERRIDE_WIN=10 micromamba create --yes --override-channels -c conda-forge"
        tool(*create.split(), "--platform", platform, "--prefix", folder, *packages)
        stamp.write_text(str(packages))
    return folder


def pip_into(folder: Path, platform: str, *wanted: Word) -> None:
    """pip refuses a wheel whose tag does not suit the platform."""
    install = ["-m", "pip", "install", "--quiet", "--only-binary=:all:", "--upgrade", "--platform", platform]
    tool(sys.executable, *install, "--target", folder, *wanted)


class Trial:
    def __init__(self, target: str, packages: Path, work: Path) -> None:
        self.target, self.packages, self.work = target, packages, work
        self.failures = 0
        self.project = work / "My Projects" / "café shop"
        shutil.copytree(HERE / "shop", self.project)
        (self.project / ".git").mkdir()
        (self.project / ".git/HEAD").touch()
        self.unpacked = work / "Program Files" / "gb"
        self.unpacked.mkdir(parents=True)
        tool("tar", "-xzf", self.package("*.tar.gz"), "--strip-components=1", "-C", self.unpacked)
        (work / "home").mkdir()
        self.history = work / "home/.galaxy-brain"
        self.variables = {"PATH": os.environ["PATH"], "HOME": str(work / "home"), "LANG": "C.UTF-8"}
        # Gives the command that runs one on the system under trial.
        self.wrap: Callable[[Sequence[Word]], list[Word]] = list
        self.gb: list[Word] = [self.unpacked / "gb"]

    def package(self, pattern: str) -> Path:
        found = list(self.packages.glob(pattern))
        expect(len(found) == 1, f"{self.packages} holds {len(found)} of {pattern}")
        return found[0]

    @contextmanager
    def check(self, name: str) -> Iterator[None]:
        try:
            yield
            print(f"  ok: {name}", flush=True)
        except (Fault, subprocess.TimeoutExpired) as fault:
            self.failures += 1
            print(f"  FAILED: {name}\n{fault}", flush=True)

    def run(self, *words: Word, variables: Mapping[str, str] | None = None) -> Outcome:
        # Into files, since Wine's own processes would hold a pipe open.
        outputs = [self.work / "stdout", self.work / "stderr"]
        for output in outputs:
            output.unlink(missing_ok=True)
        with outputs[0].open("wb") as stdout, outputs[1].open("wb") as stderr:
            status = subprocess.call(
                self.wrap(words),
                cwd=self.project,
                env={**self.variables, **(variables or {})},
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                timeout=600,
            )
        return Outcome(status, *(output.read_bytes().decode(errors="replace") for output in outputs))

    def succeeds(self, *words: Word, variables: Mapping[str, str] | None = None) -> str:
        outcome = self.run(*words, variables=variables)
        expect(outcome.status == 0, f"{words} ended with {outcome.status}:\n{outcome.stdout}{outcome.stderr}")
        return outcome.stdout

    def ask(self, *words: Word) -> str:
        return self.succeeds(*self.gb, *words)

    def crashes(self, plain: Outcome, armed: list[Word], *on_the_card: str) -> None:
        """`armed` must end as the unobserved program did, and leave a card."""
        shutil.rmtree(self.history, ignore_errors=True)
        observed = self.run(*armed, variables={"GB_QUIET": "1"})
        notices = ("Picked up JAVA_TOOL_OPTIONS", "qemu: uncaught target signal")
        lines = [line for line in observed.stderr.splitlines(True) if not line.startswith(notices)]
        expect(plain.status != 0 and "pricing" in plain.stdout, f"it did not get to its crash: {plain}")
        expect(observed._replace(stderr="".join(lines)) == plain, f"observed {observed}\nand plain {plain}")
        expect_in(self.ask("last"), *on_the_card)

    def install_by_npm(self) -> Path:
        """Gives the launcher's folder. The system that npm runs on is not the packages'."""
        folder = self.work / "npm"
        folder.mkdir()
        flags = ["--silent", "--offline", "--force", "--ignore-scripts"]
        tool("npm", "install", *flags, "--prefix", folder, *self.packages.glob("*.tgz"))
        return folder / "node_modules/galaxy-brain"

    def compile_java(self) -> None:
        classes = self.work / "classes"
        # By way of a folder whose name any locale can spell.
        tool("javac", "-g", "--release", "17", "-d", classes, HERE / "shop/Main.java")
        shutil.copytree(classes, self.project, dirs_exist_ok=True)


# What the card of each program in `shop` shows: a value, and a line of its source.
PYTHON_CARD = ("KeyError", "return RATES[plan] plan = 'gold'", "pricing.price(plan)")
NODE_CARD = ("TypeError", "plan = 'gold'", "return plan.rate.net")
JAVA_CARD = ("NullPointerException", 'plan = "gold"', "return RATES.get(plan)")
