"""A pytest plugin that records which functions each test file runs. `gb tests --learn` loads it."""

from __future__ import annotations

import functools
import json
import os
import re
import sys
import threading
from collections import defaultdict
from collections.abc import Iterator
from types import CodeType, FrameType
from typing import Any

import pytest

ROOT = os.path.join(os.environ["GB_LEARN_ROOT"], "")
OUTPUT = os.environ["GB_LEARN_OUTPUT"]
# What runs outside any test, or while a module is imported, may matter to every test.
SHARED = ""
SPAWNS = {"subprocess.Popen", "os.system", "os.fork", "os.forkpty", "os.posix_spawn", "os.spawn", "os.exec"}
# One call of a standard tool, which cannot run the project's code.
INERT = re.compile(
    r"((/usr)?/bin/)?((ba)?sh -c )?((/usr)?/bin/)?(cat|less|more|sed|echo|grep|ls|uname|stty|sleep|true|false)"
    r"( [^;|&`(\n]*)?"
)
MONITORING: Any = getattr(sys, "monitoring", None)
TOOL = 4

ran: defaultdict[str, set[tuple[str, int]]] = defaultdict(set)
fixtures: defaultdict[str, set[str]] = defaultdict(set)
unsure: set[str] = set()
loaded: set[str] = set()
seen: dict[int, CodeType] = {}
owner = SHARED


def switch(to: str) -> None:
    global owner
    if to != owner:
        owner = to
        forget()


def forget() -> None:
    seen.clear()
    if MONITORING:
        MONITORING.restart_events()


@functools.cache
def real_path(name: str) -> str:
    return os.path.realpath(name) if name.endswith(".py") else ""


def note(frame: FrameType) -> None:
    code = frame.f_code
    path = real_path(code.co_filename)
    if not path.startswith(ROOT):
        return
    if code.co_name == "<module>":
        loaded.add(path[len(ROOT) :].replace(os.sep, "/"))
        forget()
        return
    above = frame.f_back
    while above and not (
        above.f_code.co_name == "<module>" and above.f_globals.get("__name__") != "__main__"
    ):
        above = above.f_back
    ran[SHARED if above else owner].add((path[len(ROOT) :], code.co_firstlineno))


def on_start(code: CodeType, offset: int) -> Any:
    note(sys._getframe(1))
    return MONITORING.DISABLE


def on_call(frame: FrameType, event: str, argument: Any) -> None:
    if id(frame.f_code) not in seen:
        seen[id(frame.f_code)] = frame.f_code
        note(frame)


def is_inert(words: Any) -> bool:
    return isinstance(words, list) and bool(INERT.fullmatch(" ".join(map(os.fsdecode, words))))


def on_audit(event: str, arguments: Any) -> None:
    if event == "subprocess.Popen" and is_inert(arguments[1]):
        return
    if event in SPAWNS or (event == "sys.settrace" and not MONITORING):
        unsure.add(owner)


if MONITORING:
    MONITORING.use_tool_id(TOOL, "gb")
    MONITORING.register_callback(TOOL, MONITORING.events.PY_START, on_start)
    MONITORING.set_events(TOOL, MONITORING.events.PY_START)
else:
    threading.settrace(on_call)
    sys.settrace(on_call)
sys.addaudithook(on_audit)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Iterator[None]:
    path = os.path.realpath(item.path)[len(ROOT) :]
    switch(path)
    request = getattr(item, "_request", None)
    yield
    asked = [*getattr(item, "fixturenames", ()), *getattr(request, "fixturenames", ())]
    fixtures[path].update(f"<{name}>" for name in asked)
    if not MONITORING and sys.gettrace() is not on_call:
        unsure.add(path)
        sys.settrace(on_call)


@pytest.hookimpl(hookwrapper=True)
def pytest_fixture_setup(fixturedef: Any) -> Iterator[None]:
    """A fixture that outlives a file is set up once, on behalf of every file that uses it."""
    before = owner
    if fixturedef.scope in ("session", "package"):
        switch(f"<{fixturedef.argname}>")
    yield
    switch(before)


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    # A test that stopped early did not show all that it runs.
    if report.failed:
        unsure.add(owner)


def pytest_sessionfinish(exitstatus: int) -> None:
    switch(SHARED)
    if exitstatus not in (0, 1) or not fixtures:
        return
    tests = {
        path.replace(os.sep, "/"): sorted(ran[path].union(*(ran[name] for name in names)))
        for path, names in fixtures.items()
        if path not in unsure and not names & unsure
    }
    with open(OUTPUT, "w", encoding="utf-8") as output:
        json.dump({"shared": sorted(ran[SHARED]), "loaded": sorted(loaded), "tests": tests}, output)
