"""Windows under Wine, with the project on another drive, and spaces and accents in every path."""

import json
import shutil
import subprocess
from collections.abc import Sequence

from trial import (
    HERE,
    JAVA_CARD,
    NODE_CARD,
    PYTHON_CARD,
    Trial,
    Word,
    conda,
    expect,
    expect_in,
    pip_into,
    tool,
)

USER = "Zoë O'Hara"
PROJECT = r"D:\My Projects\café shop"
GB = r"D:\Program Files\gb"
PYTHON = r".venv\Scripts\python.exe"
FOLDERS = [GB, "P:\\", "R:\\", r"R:\Library\lib\jvm\bin", r"R:\Library\bin"]


class Windows:
    def __init__(self, trial: Trial) -> None:
        self.trial = trial
        runtimes = conda("windows", "win-64", "python=3.11", "nodejs=22", "openjdk=17")
        powershell = conda("powershell", "win-64", "powershell=7") / "powershell"
        root = trial.work / "wine"
        self.home = root / "drive_c/users" / USER
        trial.history = self.home / ".galaxy-brain"
        trial.variables |= {
            "USER": USER,
            "WINEPREFIX": str(root),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mshtml,winemenubuilder.exe,winedbg.exe=d",
            "WINEPATH": ";".join(FOLDERS),
        }
        trial.succeeds("wine", "winecfg", "-v", "win10")
        trial.succeeds("wineserver", "--wait")
        for letter, folder in {"d:": trial.work, "r:": runtimes, "p:": powershell}.items():
            (root / "dosdevices" / letter).unlink(missing_ok=True)
            (root / "dosdevices" / letter).symlink_to(folder)
        stand_in = root / "drive_c/windows/system32/bcryptprimitives.dll"
        if not stand_in.exists():
            tool("x86_64-w64-mingw32-gcc", "-shared", HERE / "bcryptprimitives.c", "-o", stand_in)
        trial.succeeds("wineserver", "--persistent")
        trial.wrap, trial.gb = self.through_cmd, ["gb"]

    def close(self) -> None:
        self.trial.wrap = list
        self.trial.run("wineserver", "--kill")

    def batch(self, *lines: str, name: str = "lines.bat") -> list[Word]:
        (self.trial.work / name).write_text("\r\n".join(["@echo off", *lines, "exit %errorlevel%", ""]))
        return ["cmd", "/c", "D:\\" + name]

    def through_cmd(self, words: Sequence[Word]) -> list[Word]:
        """Python and Node take only the files that Windows itself has opened."""
        line = subprocess.list2cmdline(words) + r" <nul >D:\stdout 2>D:\stderr"
        return ["wine", *self.batch(line, name="run.bat")]

    def powershell(self, *lines: str) -> None:
        """Under Wine it runs only on a terminal."""
        (self.trial.work / "lines.ps1").write_text("\n".join(lines))
        self.trial.wrap = list
        try:
            self.trial.run("script", "-qec", r"wine pwsh -NoProfile -File 'D:\lines.ps1'", "/dev/null")
        finally:
            self.trial.wrap = self.through_cmd


def under_wine(trial: Trial) -> None:
    windows = Windows(trial)
    try:
        for part in (with_python, with_shells, with_the_runner, with_the_code, with_packages):
            part(trial, windows)
    finally:
        windows.close()


def with_python(trial: Trial, _: Windows) -> None:
    with trial.check("gb on with a venv, and Python"):
        trial.succeeds("python", "-m", "venv", "--without-pip", ".venv")
        plain = trial.run(PYTHON, "main.py")
        trial.ask("on", "--python", ".venv")
        trial.crashes(plain, [PYTHON, "main.py"], PROJECT, *PYTHON_CARD)
    with trial.check("gb why"):
        expect_in(trial.ask("why"), "1. pricing.price  pricing.py:5")
    with trial.check("gb tests --learn and --run, with pytest"):
        pip_into(trial.project / ".venv/Lib/site-packages", "win_amd64", "pytest==8.3.4", "colorama")
        test = trial.project / "test_pricing.py"
        test.write_text("import pricing\n\ndef test_price():\n    assert pricing.price('basic') == 5\n")
        trial.ask("tests", "--learn")
        test.write_text(test.read_text().replace("basic", "gold"))
        outcome = trial.run("gb", "tests", "--run")
        expect(outcome.status == 1, outcome)
        expect_in(trial.ask("last"), "test test_pricing.py::test_price", "plan = 'gold'")
    with trial.check("gb off"):
        trial.ask("off", "--python", ".venv")
        left = list(trial.project.glob(".venv/Lib/site-packages/*galaxy*"))
        expect(not left, left)


def with_shells(trial: Trial, windows: Windows) -> None:
    trial.compile_java()
    for name, command, card in (("Node", "node main.js", NODE_CARD), ("the JVM", "java Main", JAVA_CARD)):
        with trial.check(f"gb env for cmd, and {name}"):
            plain = trial.run(*command.split())
            # By way of a file, since Wine's `for /f` hears no command here.
            arm = [r"gb env --shell cmd >D:\exports.bat", r"call D:\exports.bat"]
            trial.crashes(plain, windows.batch(*arm, command), PROJECT, *card)
        with trial.check(f"gb env for PowerShell, and {name}"):
            shutil.rmtree(trial.history, ignore_errors=True)
            windows.powershell("gb env | Out-String | Invoke-Expression", command)
            expect_in(trial.ask("last"), PROJECT, *card)
    with trial.check("gb setup, the profile that it writes, and --undo"):
        proofs = json.loads(trial.ask("setup", "--yes", "--format", "json"))["proofs"]
        proved = {proof["runtime"] for proof in proofs if proof["is_captured"]}
        expect(proved == {"python", "node", "jvm"}, proofs)
        profile = windows.home / "Documents/PowerShell/profile.ps1"
        expect(profile.exists(), f"there is no {profile}")
        shutil.rmtree(trial.history, ignore_errors=True)
        windows.powershell(". $PROFILE.CurrentUserAllHosts", "node main.js")
        expect_in(trial.ask("last"), *NODE_CARD)
        trial.ask("setup", "--undo")
        left = [*profile.parent.glob(profile.name), *trial.project.glob(".venv/Lib/site-packages/*galaxy*")]
        expect(not left, left)


def with_the_runner(trial: Trial, _: Windows) -> None:
    tool("x86_64-w64-mingw32-gcc", trial.project / "main.c", "-o", trial.project / "main.exe")
    (trial.work / "Program Files/gb/shop.cmd").write_text("@node main.js\r\n")
    with trial.check("gb-run and Python"):
        trial.crashes(trial.run("python", "main.py"), ["gb-run", "python", "main.py"], *PYTHON_CARD)
    with trial.check("gb-run and Node, by a .cmd script"):
        trial.crashes(trial.run("node", "main.js"), ["gb-run", "shop"], *NODE_CARD)
    with trial.check("gb-run and the JVM"):
        trial.crashes(trial.run("java", "Main"), ["gb-run", "java", "Main"], *JAVA_CARD)
    with trial.check("gb-run and C"):
        expect(
            trial.run("gb-run", r".\main").status == trial.run(r".\main").status != 0, "its status differs"
        )
        expect_in(trial.ask("last"), "STATUS_ACCESS_VIOLATION", "only on Linux")


def with_the_code(trial: Trial, _: Windows) -> None:
    (trial.project / "my lib").mkdir()
    (trial.project / "my lib/a.js").write_text("import './b.js';\nexport function total() {}\n")
    (trial.project / "my lib/b.js").write_text("import { total } from '../my lib/a.js';\ntotal();\n")
    with trial.check("the graph"):
        trial.ask("graph", "--self-test")
        expect_in(trial.ask("graph", "D:\\My Projects", "--include-nested"), "1 cycle")
        expect_in(trial.ask("calls", "total"), "my lib/b.js:2")
        expect_in(trial.ask("outline", r".\my lib\a.js"), "total()")
    with trial.check("the notes"):
        note = ["--name", "totals", "--description", "Totals are net", "--body", "Tax comes later"]
        trial.ask("memory", "add", *note, "--kind", "fact", "--about", r"my lib\a.js")
        expect_in(trial.ask("memory", "recall", "tax"), "Totals are net", "about: my lib/a.js")
        expect_in(trial.ask("memory", "context"), "Totals are net")


def with_packages(trial: Trial, _: Windows) -> None:
    with trial.check("the wheel, installed by pip"):
        shutil.copy(trial.package("*.whl"), trial.work)
        trial.succeeds("python", "-m", "venv", "--without-pip", r"D:\wheel")
        wheel = "D:\\" + trial.package("*.whl").name
        pip_into(trial.work / "wheel/Lib/site-packages", "win_amd64", "pip")
        trial.succeeds(r"D:\wheel\Scripts\python", "-m", "pip", "install", "--no-index", wheel)
        expect_in(trial.succeeds(r"D:\wheel\Scripts\gb", "demo"), "called from")
    with trial.check("the npm packages"):
        trial.install_by_npm()
        launcher: list[Word] = ["node", r"D:\npm\node_modules\galaxy-brain\bin\gb-run"]
        trial.crashes(trial.run("node", "main.js"), [*launcher, "node", "main.js"], *NODE_CARD)
