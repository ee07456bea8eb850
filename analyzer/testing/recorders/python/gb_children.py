"""What the Pythons that a test started have used. `sitecustomize` records each."""

from __future__ import annotations

import collections
import functools
import io
import marshal
import os
import re
import subprocess
import sys
from typing import Any, NamedTuple

SYSTEM = (os.listdir, os.open, os.read, os.close, os.unlink, os.fstat, os.kill)
VARIABLE = "GB_TESTS_OWNER"


class Child(NamedTuple):
    words: list[str]
    main: str
    # Each a file, a line and a name.
    entered: list[Any]
    read: list[str]
    listed: list[str]

    def ran(self, command: tuple[str, ...]) -> bool:
        """A script's command line gains its interpreter, and a launcher may give that a full path."""
        name = os.path.basename(command[0])
        return any(
            os.path.basename(word) == name and tuple(self.words[at + 1 :]) == command[1:]
            for at, word in enumerate(self.words[:2])
        )


def invite(folder: str) -> str:
    """Not before the first test, since a runner's own workers record themselves. Gives where children report."""
    reports = os.path.join(folder, f"children-{os.getpid()}")
    os.makedirs(reports, exist_ok=True)
    os.environ[VARIABLE] = reports
    start = subprocess.Popen.__init__

    @functools.wraps(start)
    def start_within_reach(self: Any, *arguments: Any, **options: Any) -> None:
        if is_out_of_reach(arguments[0] if arguments else options.get("args"), options.get("env"), folder):
            own = options["env"].get("PYTHONPATH", "")
            path = os.pathsep.join(filter(None, [folder, own]))
            options["env"] = {**options["env"], "PYTHONPATH": path, "GB_TESTS_PYTHONPATH": own}
        start(self, *arguments, **options)

    subprocess.Popen.__init__ = start_within_reach  # type: ignore[method-assign]
    return reports


def is_out_of_reach(words: Any, variables: Any, folder: str) -> bool:
    """It is this Python, and has our variables but for the search path, on which it would find its recorder."""
    if not (isinstance(words, (list, tuple)) and isinstance(variables, dict) and VARIABLE in variables):
        return False
    path = variables.get("PYTHONPATH", "")
    # These options keep `sitecustomize` from running, and so from restoring the path.
    skips_site = any(isinstance(word, str) and re.fullmatch(r"-\w*[SIE]\w*", word) for word in words)
    return sys.executable in words[:1] and isinstance(path, str) and folder not in path and not skips_site


def collect(reports: str) -> list[Child]:
    """Those since the last call. There are none if one of them is still running, or was not seen whole."""
    listdir, open_file, read, close, unlink, fstat, _ = SYSTEM
    found = []
    for name in listdir(reports):
        file = open_file(reports + os.sep + name, os.O_RDONLY | getattr(os, "O_BINARY", 0))
        found.append((int(name), read(file, fstat(file).st_size)))
        close(file)
        unlink(reports + os.sep + name)
    children = [child_of(process, written) for process, written in found]
    return [child for child in children if child] if all(children) else []


def child_of(process: int, written: bytes) -> Child | None:
    facts: dict[str, list[Any]] = collections.defaultdict(list)
    stream = io.BytesIO(written)
    try:
        while stream.tell() < len(written):
            kind, *details = marshal.load(stream)
            facts[kind].append(details)
    except (EOFError, ValueError, TypeError):
        return None
    if facts["unseen"] or not facts["words"] or not (facts["ended"] or is_gone(process)):
        return None
    mains, read, listed = ([path for (path,) in facts[kind]] for kind in ("main", "read", "listed"))
    return Child(facts["words"][0], mains[0] if mains else "", facts["entered"], read + mains[1:], listed)


def is_gone(process: int) -> bool:
    # On Windows, any signal ends a process.
    if os.name != "posix":
        return False
    try:
        SYSTEM[6](process, 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False
