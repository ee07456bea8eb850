"""Windows under Wine, with the project on another drive, and spaces and accents in every path."""

import json
import shutil
from pathlib import Path

from trial import HERE, JAVA_CARD, NODE_CARD, PYTHON_CARD, Outcome, Trial, Word, conda, expect, expect_in, tool

USER = "Zoë O'Hara"
PROJECT = r"D:\My Projects\café shop"
GB = r"D:\Program Files\gb"
PYTHON = r".venv\Scripts\python.exe"
FOLDERS = [GB, "R:\\", r"R:\Library\lib\jvm\bin", r"R:\Library\bin"]


class Windows:
    def __init__(self, trial: Trial) -> None:
        self.trial = trial
        runtimes = conda("windows", "win-64", "python=3.11", "nodejs=22", "openjdk=17")
        self.powershell = conda("powershell", "win-64", "powershell=7") / "powershell/pwsh.exe"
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
        for letter, folder in {"d:": trial.work, "r:": runtimes, "p:": self.powershell.parent}.items():
            (root / "dosdevices" / letter).unlink(missing_ok=True)
            (root / "dosdevices" / letter).symlink_to(folder)
        stand_in = root / "drive_c/windows/system32/bcryptprimitives.dll"
        if not stand_in.exists():
            tool("x86_64-w64-mingw32-gcc", "-shared", HERE / "bcryptprimitives.c", "-o", stand_in)
        trial.succeeds("wineserver", "--persistent")
        trial.prefix, trial.gb = ["wine"], ["gb"]

    def close(self) -> None:
        self.trial.prefix = []
        self.trial.run("wineserver", "--kill")

    def batch(self, *lines: str) -> list[Word]:
        (self.trial.work / "lines.bat").write_text("\r\n".join(["@echo off", *lines, ""]))
        return ["cmd", "/c", r"D:\lines.bat"]


def under_wine(trial: Trial) -> None:
    pass
