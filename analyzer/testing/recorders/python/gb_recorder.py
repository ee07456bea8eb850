"""Records which functions run, which files are read and which programs start, for whoever owns the moment.

Tests replace `open`, `os` and `time` with mocks, so what is needed of them is taken here, out of their reach.
"""

from __future__ import annotations

import contextlib
import json
import os
import sys
import threading
from collections.abc import Callable, Iterator
from types import CodeType, FrameType
from typing import Any

SYSTEM = (os.open, os.write, os.close, os.getpid, os.getcwd, os.fsdecode, json.dumps)
MONITORING: Any = getattr(sys, "monitoring", None)
# The first finds the project's code, once. The second is switched on again for each test.
FINDER, WATCHER = 3, 4
FOLDER = os.path.dirname(os.path.abspath(__file__))
STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
# They read source and list folders for themselves.
MACHINERY = ("importlib", "linecache.py", "tokenize.py", "loader.py", "runpy")

with open(os.path.join(FOLDER, "plan.json"), encoding="utf-8") as plan_file:
    PLAN: dict[str, Any] = json.load(plan_file)
ROOT = os.path.join(PLAN["root"], "")
LEFT_OUT = frozenset(PLAN["left_out"])


class Uses:
    def __init__(self) -> None:
        self.entered: set[tuple[str, int]] = set()
        self.read: set[str] = set()
        self.readers: set[tuple[str, str, int]] = set()
        self.listed: set[str] = set()
        self.launched: set[str] = set()
        self.is_partial = False
        self.shares_fixture = False

    def add(self, other: Uses) -> None:
        for name in ("entered", "read", "readers", "listed", "launched"):
            getattr(self, name).update(getattr(other, name))
        self.is_partial |= other.is_partial

    def as_json(self) -> dict[str, Any]:
        entered: dict[str, list[int]] = {}
        for file, line in list(self.entered):
            entered.setdefault(file, []).append(line)
        lists = {name: list(getattr(self, name)) for name in ("read", "readers", "listed", "launched")}
        return {
            "entered": entered,
            **lists,
            "is_partial": self.is_partial,
            "shares_fixture": self.shares_fixture,
        }


outside = owner = current = Uses()
# The modules that are being loaded, innermost last: the code, whether a library asked, and what it uses.
loading: list[tuple[CodeType, bool, Uses]] = []
seen: set[tuple[Any, int]] = set()
foreign: set[Any] = set()
resting: list[CodeType] = []
processes_made = ""
is_profiling = is_paused = False


def emit(event: str, **fields: Any) -> None:
    open_file, write, close, getpid, _, _, dumps = SYSTEM
    file = open_file(f"{FOLDER}{os.sep}{getpid()}.jsonl", os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
    write(file, (dumps({"event": event, **fields}) + "\n").encode())
    close(file)


def relative(path: Any) -> str:
    """As the plan writes it."""
    written = str(path)
    real = written if written.startswith(ROOT) else os.path.realpath(written)
    return real[len(ROOT) :].replace(os.sep, "/") if real.startswith(ROOT) else real


def switch(to: Uses) -> Uses:
    """Gives what happens from now on to another owner, and returns the last one."""
    global owner, processes_made
    last = owner
    # A spawned process raises no audit event.
    made = repr(getattr(sys.modules.get("multiprocessing.process"), "_process_counter", "count(1)"))
    if processes_made and made != processes_made and last is not outside:
        last.launched.add("multiprocessing")
    processes_made, owner = made, to
    if not MONITORING and (
        sys.getprofile() is not on_profile if is_profiling else sys.gettrace() is not on_call
    ):
        last.is_partial = True
        profile()
    watch_anew()
    return last


def finish() -> None:
    switch(outside)
    emit("load", file="", by_library=False, uses=outside.as_json())


def watch_anew() -> None:
    global current
    current = loading[-1][2] if loading else owner
    seen.clear()
    while resting:
        MONITORING.set_local_events(WATCHER, resting.pop(), MONITORING.events.PY_START)


def is_installed(file: str) -> bool:
    return "site-packages" in file or "dist-packages" in file


def is_own(file: str) -> bool:
    return not (file.startswith(("<", STANDARD_LIBRARY, FOLDER)) or is_installed(file))


def begin_load(frame: FrameType) -> None:
    above = frame.f_back
    while above and "importlib" in above.f_code.co_filename:
        above = above.f_back
    loading.append((frame.f_code, not (above and is_own(above.f_code.co_filename)), Uses()))
    watch_anew()


def end_load(code: CodeType, *details: Any) -> None:
    if not loading or not any(code is load[0] for load in loading):
        return
    _, by_library, uses = loading.pop(max(at for at, load in enumerate(loading) if load[0] is code))
    emit("load", file=code.co_filename, by_library=by_library, uses=uses.as_json())
    # Another thread of the test may have run meanwhile.
    if threading.active_count() > 1 and owner is not outside:
        owner.add(uses)
    watch_anew()


def is_load(frame: FrameType) -> bool:
    return frame.f_code.co_name == "<module>" and frame.f_globals.get("__name__") != "__main__"


# From Python 3.12 on.


def on_first_start(code: CodeType, offset: int) -> Any:
    if is_own(code.co_filename):
        if code.co_name == "<module>" and is_load(sys._getframe(1)):
            begin_load(sys._getframe(1))
            MONITORING.set_local_events(WATCHER, code, MONITORING.events.PY_RETURN)
        else:
            on_start(code, offset)
    return MONITORING.DISABLE


def on_start(code: CodeType, offset: int) -> None:
    MONITORING.set_local_events(WATCHER, code, 0)
    resting.append(code)
    current.entered.add((code.co_filename, code.co_firstlineno))


def monitor() -> None:
    events = MONITORING.events
    for tool in (FINDER, WATCHER):
        MONITORING.use_tool_id(tool, "gb")
    MONITORING.register_callback(FINDER, events.PY_START, on_first_start)
    MONITORING.register_callback(FINDER, events.PY_UNWIND, end_load)
    MONITORING.register_callback(WATCHER, events.PY_START, on_start)
    MONITORING.register_callback(WATCHER, events.PY_RETURN, end_load)
    MONITORING.set_events(FINDER, events.PY_START | events.PY_UNWIND)


# Before 3.12. Reading `f_code` raises an audit event, which would double the cost of each call.


def on_call(frame: FrameType, event: str, argument: Any) -> Any:
    file = frame.f_globals.get("__file__")
    if file not in foreign and (file, frame.f_lineno) not in seen:
        return on_new_call(frame, file)
    return None


def on_new_call(frame: FrameType, file: Any) -> Any:
    code = frame.f_code
    if not is_own(code.co_filename):
        if isinstance(file, str) and not is_own(file):
            foreign.add(file)
    elif is_load(frame):
        begin_load(frame)
        frame.f_trace_lines = is_profiling
        return on_return
    else:
        seen.add((file, frame.f_lineno))
        current.entered.add((code.co_filename, code.co_firstlineno))
    return None


def on_return(frame: FrameType, event: str, argument: Any) -> Any:
    if event == "return":
        end_load(frame.f_code)
    return on_return


def on_profile(frame: FrameType, event: str, argument: Any) -> None:
    if event == "call":
        on_call(frame, event, argument)
    elif event == "return" and loading:
        end_load(frame.f_code)


def profile() -> None:
    """Slower, but it leaves the trace function to coverage or a debugger."""
    global is_profiling
    is_profiling = True
    if sys.getprofile() in (None, on_profile):
        threading.setprofile(on_profile)
        sys.setprofile(on_profile)


@contextlib.contextmanager
def paused() -> Iterator[None]:
    """For work that is slow under a trace function, and tells nothing."""
    global is_paused
    if sys.gettrace() is not on_call:
        yield
        return
    is_paused = True
    sys.settrace(None)
    try:
        yield
    finally:
        sys.settrace(on_call)
        is_paused = False


def on_settrace(arguments: Any) -> None:
    if (
        not (MONITORING or is_profiling or is_paused)
        and threading.current_thread() is threading.main_thread()
    ):
        profile()


# Files and programs.


def asker() -> tuple[FrameType | None, bool, bool]:
    """The project's innermost frame, and whether a library or Python's own machinery stands before it."""
    frame: FrameType | None = sys._getframe(2)
    by_library = by_machinery = False
    while frame:
        file = frame.f_code.co_filename
        if is_own(file) and frame.f_globals.get("__name__") != "__main__":
            break
        by_library |= is_installed(file)
        by_machinery |= not by_library and not file.startswith(FOLDER) and any(it in file for it in MACHINERY)
        frame = frame.f_back
    return frame, by_library, by_machinery


def inside_project(path: Any) -> str:
    if isinstance(path, int):
        return ""
    getcwd, fsdecode = SYSTEM[4:6]
    written = fsdecode(path or ".")
    absolute = written if written.startswith(os.sep) or written[1:2] == ":" else getcwd() + os.sep + written
    is_inside = (
        (absolute + os.sep).startswith(ROOT) and not absolute.endswith(".pyc") and not is_installed(absolute)
    )
    return absolute if is_inside else ""


def on_open(arguments: Any) -> None:
    is_written = len(arguments) == 3 and arguments[2] & os.O_WRONLY
    if is_written or not (path := inside_project(arguments[0])):
        return
    frame, by_library, by_machinery = asker()
    if path.endswith(".py") and (by_library or by_machinery or not frame):
        return
    if by_library or not frame:
        # A template engine keeps what it has read, and other tests use that unseen.
        outside.read.add(path)
    else:
        current.read.add(path)
        current.readers.add((path, frame.f_code.co_filename, frame.f_lineno))


def on_listing(arguments: Any) -> None:
    if path := inside_project(arguments[0]):
        frame, _, by_machinery = asker()
        if frame and not by_machinery:
            current.listed.add(path)


def on_launch(words: Any) -> None:
    frame, by_library, _ = asker()
    command = " ".join(map(SYSTEM[5], words if isinstance(words, (list, tuple)) else [words]))
    # Outside the tests, runners start their workers, and packages ask git for their version.
    is_in_a_test = owner is not outside and not loading
    if is_in_a_test or (frame and not by_library and not command.startswith("git ")):
        current.launched.add(command)


AUDITED: dict[str, Callable[[Any], None]] = {
    "open": on_open,
    "sqlite3.connect": on_open,
    "os.listdir": on_listing,
    "os.scandir": on_listing,
    "subprocess.Popen": lambda arguments: on_launch(arguments[1]),
    "os.posix_spawn": lambda arguments: on_launch(arguments[1]),
    "os.exec": lambda arguments: on_launch(arguments[1]),
    "os.spawn": lambda arguments: on_launch(arguments[2]),
    "os.system": lambda arguments: on_launch(arguments[0]),
    "os.fork": lambda _: on_launch("fork"),
    "os.forkpty": lambda _: on_launch("fork"),
    "sys.settrace": on_settrace,
}


def on_audit(event: str, arguments: Any) -> None:
    if event in AUDITED:
        try:
            AUDITED[event](arguments)
        except (TypeError, ValueError, OSError):
            # The call itself is about to fail in the same way.
            pass


def start() -> None:
    if MONITORING:
        try:
            monitor()
        except ValueError:
            outside.is_partial = True
    elif sys.gettrace():
        profile()
    else:
        threading.settrace(on_call)
        sys.settrace(on_call)
    sys.addaudithook(on_audit)
