"""Records a Python that a test has started, for `gb_children` to pick up.

Any Python may run this, and a test may ask which modules it has loaded. So it has the syntax of all, and imports
only what is built in.
"""

import os
import sys

FOLDER = os.path.dirname(os.path.abspath(__file__))
TOOL = 3
LAUNCHES = ("subprocess.Popen", "os.posix_spawn", "os.exec", "os.spawn", "os.system", "os.fork", "os.forkpty")


def record(report):
    # type: (str) -> None
    """Each fact is written at once, since a test often ends its server with a signal."""
    import atexit
    import marshal

    monitoring = getattr(sys, "monitoring", None)
    open_file, write, close = os.open, os.write, os.close
    flags = os.O_WRONLY | os.O_APPEND | getattr(os, "O_BINARY", 0)
    foreign = ("<", os.path.dirname(os.__file__) + os.sep, FOLDER)
    codes, told = {}, set()  # type: dict[int, object], set[tuple[object, ...]]

    def tell(*fact):
        # type: (str | int) -> None
        if fact in told:
            return
        told.add(fact)
        # The program may close every descriptor, so none is kept. The test's end takes the file away.
        try:
            file = open_file(report, flags)
            write(file, marshal.dumps(fact, 2))
            close(file)
        except OSError:
            pass

    def enter(frame):
        # type: (object) -> None
        code, names = getattr(frame, "f_code"), getattr(frame, "f_globals")  # noqa: B009
        if id(code) in codes:
            return
        codes[id(code)] = code
        file = code.co_filename
        if code.co_name == "<module>" and names.get("__name__") == "__main__":
            tell("main", file)
        if not (file.startswith(foreign) or "site-packages" in file):
            tell("entered", file, code.co_firstlineno, code.co_name)

    def on_start(code, offset):
        # type: (object, int) -> object
        enter(sys._getframe(1))
        return monitoring and monitoring.DISABLE

    def on_call(frame, event, argument):
        # type: (object, str, object) -> None
        enter(frame)

    def on_audit(event, arguments):
        # type: (str, tuple[object, ...]) -> None
        if event in LAUNCHES or (not monitoring and event.startswith(("_thread.start", "sys.settrace"))):
            tell("unseen")
        elif event in ("open", "sqlite3.connect", "os.listdir", "os.scandir"):
            path = arguments[0] or "."
            if (
                isinstance(path, (str, bytes, os.PathLike))
                and path is not report
                and "importlib._b" not in caller()
            ):
                tell("listed" if event.startswith("os.") else "read", os.path.abspath(os.fsdecode(path)))

    def caller():
        # type: () -> str
        frame = sys._getframe(1).f_back
        return frame.f_code.co_filename if frame else ""

    close(open_file(report, flags | os.O_CREAT, 0o600))
    if monitoring:
        monitoring.use_tool_id(TOOL, "gb")
        monitoring.register_callback(TOOL, monitoring.events.PY_START, on_start)
        monitoring.set_events(TOOL, monitoring.events.PY_START)
    else:
        sys.settrace(on_call)
    sys.addaudithook(on_audit)
    atexit.register(tell, "ended")
    tell("words", *getattr(sys, "orig_argv"))  # noqa: B009


def restore_search_path():
    # type: () -> None
    """Where a test gave this Python a search path of its own, `gb_children` has put this folder before it."""
    own = os.environ.pop("GB_TESTS_PYTHONPATH", None)
    if own is None:
        return
    sys.path[:] = [folder for folder in sys.path if folder != FOLDER]
    if own:
        os.environ["PYTHONPATH"] = own
    else:
        del os.environ["PYTHONPATH"]


def start():
    # type: () -> None
    owner = os.environ.get("GB_TESTS_OWNER")
    if owner and sys.version_info >= (3, 10):  # noqa: UP036
        try:  # noqa: SIM105
            record(os.path.join(owner, str(os.getpid())))
        except (OSError, ValueError):
            pass


def load_shadowed():
    # type: () -> None
    """This file stands before the environment's own of the same name, if it has one."""
    own, path = sys.modules.pop(__name__), list(sys.path)
    sys.path[:] = [folder for folder in path if os.path.abspath(folder) != FOLDER]
    shorter = list(sys.path)
    try:
        __import__(__name__)
    except ImportError as error:
        if __name__ not in str(error):
            raise
    finally:
        sys.modules.setdefault(__name__, own)
        sys.path[:] = path if sys.path == shorter else sys.path + [FOLDER]  # noqa: RUF005


load_shadowed()
restore_search_path()
start()
