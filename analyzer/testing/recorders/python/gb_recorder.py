"""Records which functions run, which files are read and which programs start, for whoever owns the moment.

Tests replace `open`, `os` and `time` with mocks, so what is needed of them is taken here, out of their reach.
"""

from __future__ import annotations

import atexit
import contextlib
import json
import os
import sys
import threading
from collections.abc import Callable, Iterator
from types import CodeType, FrameType
from typing import Any

import gb_children
import gb_templates

SYSTEM = (os.open, os.write, os.close, os.getpid, os.getcwd, os.fsdecode, json.dumps, os.access)
MONITORING: Any = getattr(sys, "monitoring", None)
# The first finds the project's code, once. The second is switched on again for each test.
FINDER, WATCHER = 3, 4
# The flag that a class's body lacks.
IS_FUNCTION = 1
FOLDER = os.path.dirname(os.path.abspath(__file__))
STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
# They read source and list folders for themselves.
MACHINERY = ("importlib", "linecache.py", "tokenize.py", "loader.py", "runpy")
SOURCE_READERS = ("importlib", "linecache.py", "_pytest", "coverage")

with open(os.path.join(FOLDER, "plan.json"), encoding="utf-8") as plan_file:
    PLAN: dict[str, Any] = json.load(plan_file)
ROOT = os.path.join(PLAN["root"], "")
LEFT_OUT = frozenset(PLAN["left_out"])


class Uses:
    def __init__(self) -> None:
        self.entered: set[tuple[str, int]] = set()
        self.loaded: set[str] = set()
        self.read: set[str] = set()
        self.readers: set[tuple[str, str, int]] = set()
        self.listed: set[str] = set()
        self.launched: set[tuple[str, ...]] = set()
        self.is_partial = False
        self.shares_fixture = False

    def add(self, other: Uses) -> None:
        for name in ("entered", "loaded", "read", "readers", "listed", "launched"):
            getattr(self, name).update(getattr(other, name))
        self.is_partial |= other.is_partial

    def is_empty(self) -> bool:
        return not (self.entered or self.read or self.listed or self.launched or self.is_partial)

    def as_json(self) -> dict[str, Any]:
        entered: dict[str, list[int]] = {}
        for file, line in list(self.entered):
            entered.setdefault(file, []).append(line)
        lists = {name: list(getattr(self, name)) for name in ("loaded", "read", "readers", "listed")}
        return {
            "entered": entered,
            **lists,
            "launched": [" ".join(command) for command in self.launched],
            "is_partial": self.is_partial,
            "shares_fixture": self.shares_fixture,
            "precedes_tests": not has_begun_tests,
        }


class Load:
    """A module that is being loaded. What is used meanwhile belongs to the statement that is running."""

    def __init__(self, code: CodeType, by_library: bool) -> None:
        self.code, self.by_library = code, by_library
        self.line = 0
        self.uses = Uses()
        self.earlier: list[tuple[int, Uses]] = []


outside = owner = current = Uses()
# Innermost last.
loading: list[Load] = []
seen: set[tuple[Any, int]] = set()
foreign: set[Any] = set()
resting: list[CodeType] = []
processes_made = children_folder = ""
is_profiling = is_paused = has_begun_tests = False


def emit(event: str, **fields: Any) -> None:
    open_file, write, close, getpid, _, _, dumps, _ = SYSTEM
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
        last.launched.add(("multiprocessing",))
    if last.launched and children_folder:
        adopt_children(last)
    processes_made, owner = made, to
    if PLAN["experiment"]:
        return last
    if not MONITORING and (
        sys.getprofile() is not on_profile if is_profiling else sys.gettrace() is not on_call
    ):
        last.is_partial = True
        profile()
    watch_anew()
    return last


def prepare_for_test() -> None:
    global children_folder
    gb_templates.follow(on_template)
    children_folder = children_folder or gb_children.invite(FOLDER)


def adopt_children(uses: Uses) -> None:
    """A launch that was recorded counts as what it used."""
    for child in gb_children.collect(children_folder):
        uses.launched = {command for command in uses.launched if not child.ran(command)}
        main = inside_project(child.main) if is_own(child.main or "<") else ""
        uses.read.update(filter(None, [main, *map(inside_project, child.read)]))
        uses.listed.update(filter(None, map(inside_project, child.listed)))
        for file, line, name in child.entered:
            if not is_own(file):
                continue
            if name != "<module>":
                uses.entered.add((file, line))
            else:
                # Code that gb does not read may use any name of what it loads.
                (uses.loaded if main else uses.read).add(file)


def finish() -> None:
    switch(outside)
    emit("load", file="", by_library=False, uses=outside.as_json())


def watch_anew() -> None:
    global current
    current = loading[-1].uses if loading else owner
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
    loading.append(Load(frame.f_code, not (above and is_own(above.f_code.co_filename))))
    watch_anew()


def on_line(code: CodeType, line: int) -> None:
    if loading and (load := loading[-1]).code is code:
        if not load.uses.is_empty():
            load.earlier.append((load.line, load.uses))
            load.uses = Uses()
            watch_anew()
        load.line = line


def end_load(code: CodeType, *details: Any) -> None:
    if not loading or not any(code is load.code for load in loading):
        return
    load = loading.pop(max(at for at, load in enumerate(loading) if load.code is code))
    statements = [*load.earlier, (load.line, load.uses)]
    lines = [(line, uses.as_json()) for line, uses in statements if not uses.is_empty()]
    emit("load", file=code.co_filename, by_library=load.by_library, uses={})
    if lines:
        emit("statements", file=code.co_filename, lines=lines)
    # Another thread of the test may have run meanwhile.
    if threading.active_count() > 1 and owner is not outside:
        for _, uses in statements:
            owner.add(uses)
    watch_anew()


def is_load(frame: FrameType) -> bool:
    """A file that runs as a script is no load. It counts as read, since any of its lines may matter."""
    code = frame.f_code
    is_script = code.co_name == "<module>" and frame.f_globals.get("__name__") == "__main__"
    if is_script:
        current.read.add(code.co_filename)
    return code.co_name == "<module>" and not is_script


def is_probe(frame: FrameType) -> bool:
    """Each `from module import` asks a module's `__getattr__` whether it is a package."""
    code = frame.f_code
    return code.co_argcount == 1 and frame.f_locals.get(code.co_varnames[0]) == "__path__"


# From Python 3.12 on.


def on_first_start(code: CodeType, offset: int) -> Any:
    if is_own(code.co_filename):
        if code.co_name == "<module>" and is_load(sys._getframe(1)):
            begin_load(sys._getframe(1))
            MONITORING.set_local_events(WATCHER, code, MONITORING.events.PY_RETURN | MONITORING.events.LINE)
        elif code.co_flags & IS_FUNCTION:
            on_start(code, offset, 2)
    return MONITORING.DISABLE


def on_start(code: CodeType, offset: int, depth: int = 1) -> None:
    if code.co_name == "__getattr__" and is_probe(sys._getframe(depth)):
        MONITORING.set_local_events(WATCHER, code, MONITORING.events.PY_START)
        return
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
    MONITORING.register_callback(WATCHER, events.LINE, on_line)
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
        return on_loading
    elif code.co_flags & IS_FUNCTION and not (code.co_name == "__getattr__" and is_probe(frame)):
        seen.add((file, frame.f_lineno))
        current.entered.add((code.co_filename, code.co_firstlineno))
    return None


def on_loading(frame: FrameType, event: str, argument: Any) -> Any:
    if event == "line":
        on_line(frame.f_code, frame.f_lineno)
    elif event == "return":
        end_load(frame.f_code)
    return on_loading


def on_profile(frame: FrameType, event: str, argument: Any) -> None:
    if event == "call":
        on_call(frame, event, argument)
    elif event == "return" and loading:
        end_load(frame.f_code)


def profile() -> None:
    """Slower, but it leaves the trace function to coverage or a debugger."""
    global is_profiling
    is_profiling = True
    # Lines are no longer seen.
    for load in loading:
        load.line = 0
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


def is_loading_or_reporting() -> bool:
    frame: FrameType | None = sys._getframe(2)
    while frame and not is_own(file := frame.f_code.co_filename):
        if any(part in file for part in SOURCE_READERS):
            return True
        frame = frame.f_back
    return False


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
        # A type checker reads source that it never loads.
        if by_library and frame and owner is not outside and not is_loading_or_reporting():
            current.read.add(path)
        return
    # A template that is looked for in vain may be added later, and is then found for every test.
    is_template = gb_templates.is_loader(sys._getframe(2)) and SYSTEM[7](path, os.F_OK)
    if not frame or (by_library and not is_template):
        # A library may keep what it has read, and other tests use that unseen.
        outside.read.add(path)
    else:
        note_read(path, frame)


def on_template(file: str, is_kept: bool) -> None:
    if (path := inside_project(file)) and is_kept:
        outside.read.add(path)
    elif path and path not in current.read:
        note_read(path, asker()[0])


def note_read(path: str, reader: FrameType | None) -> None:
    current.read.add(path)
    if reader:
        current.readers.add((path, reader.f_code.co_filename, reader.f_lineno))


def on_listing(arguments: Any) -> None:
    if path := inside_project(arguments[0]):
        frame, _, by_machinery = asker()
        if frame and not by_machinery:
            current.listed.add(path)


def on_launch(words: Any) -> None:
    frame, by_library, _ = asker()
    command = tuple(map(SYSTEM[5], words if isinstance(words, (list, tuple)) else [words]))
    # Outside the tests, runners start their workers, and packages ask git for their version.
    is_in_a_test = owner is not outside and not loading
    if is_in_a_test or (frame and not by_library and not " ".join(command).startswith("git ")):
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


def on_audit(event: str, arguments: Any, audited: dict[str, Callable[[Any], None]] = AUDITED) -> None:
    """Python still calls it while it shuts down, when this module's variables are gone."""
    if event in audited and AUDITED:
        try:
            audited[event](arguments)
        except (TypeError, ValueError, OSError):
            # The call itself is about to fail in the same way.
            pass


@atexit.register
def stop() -> None:
    """Finalisers still run when this module's variables are gone."""
    global is_paused
    is_paused = True
    if sys.gettrace() is on_call:
        sys.settrace(None)
    if sys.getprofile() is on_profile:
        sys.setprofile(None)
    if MONITORING and MONITORING.get_tool(FINDER) == "gb":
        MONITORING.set_events(FINDER, 0)
        MONITORING.register_callback(WATCHER, MONITORING.events.PY_START, None)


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
