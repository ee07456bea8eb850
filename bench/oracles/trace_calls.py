"""A pytest plugin that records which function each Python frame really calls."""

from __future__ import annotations

import inspect
import json
import os
import sys
import threading
from types import CodeType, FrameType

# Entering one of these is a resumption by whoever iterates, and not a call.
RESUMED = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
seen: set[tuple[CodeType, int, CodeType, str, str]] = set()


def record(frame: FrameType, event: str, _argument: object) -> None:
    if event == "call" and (caller := frame.f_back):
        # Equal code objects may come from different files.
        seen.add(
            (
                caller.f_code,
                caller.f_lineno,
                frame.f_code,
                caller.f_code.co_filename,
                frame.f_code.co_filename,
            )
        )


def pytest_sessionstart() -> None:
    threading.setprofile(record)
    sys.setprofile(record)


def pytest_sessionfinish() -> None:
    sys.setprofile(None)
    calls = [
        [caller_file, line, callee_file, max(it or 0 for _, _, it in callee.co_lines()), callee.co_qualname]
        for _, line, callee, caller_file, callee_file in list(seen)
        if callee.co_flags & inspect.CO_OPTIMIZED and not callee.co_flags & RESUMED
    ]
    with open(os.environ["TRACE_OUTPUT"], "w") as output:
        json.dump(calls, output)
