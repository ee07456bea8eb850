"""Packs the npm package, and the one that carries a target's binaries.

python packaging/npm_packages.py FOLDER_OF_BINARIES TARGET VERSION DESTINATION
"""

from __future__ import annotations

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
NAME = "galaxy-brain"
PROGRAMS = ("gb", "gb-run")
# Each Rust target that is released, as `launch.cjs` names it.
SYSTEMS = {
    "x86_64-unknown-linux-gnu": "linux-x64",
    "aarch64-unknown-linux-gnu": "linux-arm64",
    "x86_64-unknown-linux-musl": "linux-x64-musl",
    "aarch64-unknown-linux-musl": "linux-arm64-musl",
    "x86_64-apple-darwin": "darwin-x64",
    "aarch64-apple-darwin": "darwin-arm64",
    "x86_64-pc-windows-gnu": "win32-x64",
    "x86_64-pc-windows-msvc": "win32-x64",
}


def pack(manifest: object, contents: list[Path], destination: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for source in [*contents, ROOT / "LICENSE"]:
            (shutil.copytree if source.is_dir() else shutil.copy)(source, Path(scratch, source.name))
        Path(scratch, "package.json").write_text(json.dumps(manifest, indent=2))
        npm = shutil.which("npm") or "npm"
        subprocess.run([npm, "pack", "--silent", "--pack-destination", destination], cwd=scratch, check=True)


def main() -> None:
    built, destination = Path(sys.argv[1]), Path(sys.argv[4]).resolve()
    target, version = sys.argv[2:4]
    if target not in SYSTEMS:
        print(f"npm gets no package for {target}, only for {', '.join(SYSTEMS)}", file=sys.stderr)
        return
    about = {
        "version": version,
        "description": "Saves where a program failed, and with what values",
        "license": "Apache-2.0",
    }
    system = SYSTEMS[target]
    platform, processor, *library = system.split("-")
    binaries = [built / (program + (".exe" if platform == "win32" else "")) for program in PROGRAMS]
    carrier = {
        "name": f"{NAME}-{system}",
        **about,
        "os": [platform],
        "cpu": [processor],
        **({"libc": library or ["glibc"]} if platform == "linux" else {}),
        "preferUnplugged": True,
    }
    pack(carrier, [*binaries, *ROOT.glob("THIRD-PARTY*")], destination)
    launcher = {
        "name": NAME,
        **about,
        "bin": {program: f"bin/{program}" for program in PROGRAMS},
        "scripts": {"postinstall": "node install.cjs"},
        "optionalDependencies": {f"{NAME}-{each}": version for each in sorted(SYSTEMS.values())},
    }
    pack(launcher, [*(ROOT / "packaging/npm").iterdir(), ROOT / "README.md"], destination)


if __name__ == "__main__":
    main()
