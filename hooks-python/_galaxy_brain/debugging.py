"""Lines for the log of `GB_DEBUG`. Python writes them, since one may say that our library did not load."""

import os
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

CHOICE = os.environ.get("GB_DEBUG", "").strip()
PATH = os.path.abspath(os.path.expanduser(CHOICE))


def write(line: str, error: "Any") -> None:
    if CHOICE.lower() in ("", "0", "false", "no", "off"):
        return
    if error is not None:
        # Only the loader's own words are sure to hold none of the program's values.
        line += f": {type(error).__name__}" + (f": {error}" if type(error) is ImportError else "")
    now = time.time()
    moment = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(now)) + f".{int(now % 1 * 1000):03}+00:00"
    written = f"{moment} {os.getpid()} python: {line}\n".encode(errors="replace")
    if CHOICE.lower() in ("1", "true", "yes", "on", "/dev/stderr"):
        os.write(2, written)
        return
    file = os.open(PATH, os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_NONBLOCK", 0), 0o600)
    try:
        os.write(file, written)
    finally:
        os.close(file)
