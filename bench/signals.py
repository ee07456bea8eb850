"""What `gb check` and `gb delta` flag between successive releases of real packages.

Usage: python3 bench/signals.py GB FOLDER. Releases are fetched into FOLDER, once, with pip and npm.
"""

import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections import Counter
from pathlib import Path

RELEASES = {
    ("pip", "click"): "8.1.0 8.1.1 8.1.2 8.1.3 8.1.4 8.1.5 8.1.6 8.1.7",
    ("pip", "requests"): "2.27.0 2.27.1 2.28.0 2.28.1 2.28.2 2.29.0 2.30.0 2.31.0",
    ("npm", "qs"): "6.10.3 6.10.4 6.10.5 6.11.0 6.11.1 6.11.2 6.12.0 6.12.1 6.12.2",
    ("npm", "zod"): "3.25.60 3.25.61 3.25.62 3.25.63 3.25.64",
    ("npm", "fastify"): "4.20.0 4.21.0 4.22.0 4.22.1 4.22.2",
}
KINDS = [
    "silenced",
    "broad_handlers",
    "unfinished",
    "grown",
    "changed_return_types",
    "removed_guards",
]


def run(folder: Path, *command: str) -> str:
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def fetch(client: str, name: str, version: str, folder: Path) -> Path:
    if client == "npm":
        run(folder, "npm", "pack", f"{name}@{version}")
    else:
        run(folder, "pip", "download", "--no-deps", "--no-binary", name, f"{name}=={version}")
    with tarfile.open(next(folder.glob("*gz"))) as archive:
        archive.extractall(folder / "unpacked", filter="data")
    return next((folder / "unpacked").iterdir())


def history(client: str, name: str, versions: list[str], repository: Path) -> None:
    """Makes a repository with one tagged commit for each release."""
    repository.mkdir(parents=True, exist_ok=True)
    run(repository, "git", "init", "--quiet")
    git = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
    for version in versions:
        if run(repository, "git", "tag", "--list", version):
            continue
        run(repository, "git", "rm", "-rq", "--ignore-unmatch", ".")
        with tempfile.TemporaryDirectory() as scratch:
            release = fetch(client, name, version, Path(scratch))
            shutil.copytree(release, repository, dirs_exist_ok=True)
        run(repository, "git", "add", "--all", "--force")
        run(repository, *git, "commit", "--quiet", "--allow-empty", "--message", version)
        run(repository, "git", "tag", version)


def main() -> None:
    gb, folder = str(Path(sys.argv[1]).resolve()), Path(sys.argv[2])
    totals: Counter[str] = Counter()
    for (client, name), listed in RELEASES.items():
        versions = listed.split()
        history(client, name, versions, folder / name)
        for old, new in zip(versions, versions[1:], strict=False):
            check, delta = (
                json.loads(run(folder / name, gb, command, f"{old}..{new}", "--format", "json"))
                for command in ("check", "delta")
            )
            found = [(flag["signal"], flag) for flag in check["flags"]]
            found += [(kind, entry) for kind in KINDS for entry in delta[kind]]
            totals.update(["diffs", *(kind for kind, _ in found)])
            for kind, entry in found:
                print(name, new, kind, json.dumps(entry))
    print(json.dumps(totals, indent=2))


if __name__ == "__main__":
    main()
