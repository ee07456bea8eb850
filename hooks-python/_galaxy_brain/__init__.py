# Runs at every start of an armed Python, so it is small and imports only what is already loaded.
# Annotations are quoted for the same reason. `gb off` removes it.
import _imp
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Namespace: Any
    library: Any
    atexit: Any
    variables: Any
    finder: Any

Namespace = type(sys.implementation)
library = None
stdlib = os.__file__
# `os.environ` raises and catches twice for each variable that is not set.
variables = os.environ
is_logging = variables.encodekey("GB_DEBUG") in variables._data
is_wanted = variables.encodekey("GB_DISABLE") not in variables._data or (
    variables["GB_DISABLE"].strip().lower() in ("", "0", "false", "no", "off")
)
# Python takes longer to shut down while anything holds this module.
del os, variables
# Untouched address space, given back to load the library into when the program has run out.
reserve = bytes(4 << 20)
main_thread_failed = False
watched = {
    "threading",
    "logging",
    "unittest.result",
    "_pytest.runner",
    "multiprocessing.process",
    "multiprocessing.pool",
    "concurrent.futures._base",
    "concurrent.futures.process",
}
previous_excepthook = sys.excepthook
previous_unraisablehook = sys.unraisablehook


def native() -> "Any":
    # Not an import: the program may have emptied sys.modules, or be shutting down.
    global library, reserve
    if library is None:
        reserve = b""
        loaded: Any = _imp.create_dynamic(Namespace(name="_galaxy_brain_native", origin=library_path))
        _imp.exec_dynamic(loaded)
        loaded.stdlib = stdlib
        library = loaded
    return library


def log(line: "str", error: "Any" = None) -> None:
    if is_logging:
        try:
            __import__("_galaxy_brain.debugging").debugging.write(line, error)
        except Exception:
            pass


def observing(source: "str", error: "Any", about: "Any", prints: "bool", report: "Any") -> "Any":
    # Yields `report` for the caller to run. `prints` says that it will ask the exception for its message.
    listener = notice = None
    try:
        if native().is_new(source, error, about):
            try:
                writers = prints and library.message_writers(error)
                if writers:
                    from _galaxy_brain.listening import Listener

                    listener = Listener(writers)
            finally:
                if listener is None:
                    notice = library.capture(source, error, about, [])
    except Exception as fault:
        log("a failure is not recorded", fault)
    try:
        yield report
    finally:
        try:
            if listener is not None:
                notice = library.capture(source, error, about, listener.stop())
            if notice:
                library.announce(notice)
        except Exception as fault:
            log("a failure is not recorded", fault)


def observe(
    source: "str", error: "Any", about: "Any", prints: "bool", report: "Any", *arguments: "Any"
) -> "Any":
    for step in observing(source, error, about, prints, report):
        outcome = step(*arguments)
    return outcome


def excepthook(kind: "Any", error: "Any", traceback: "Any", /) -> "Any":
    global main_thread_failed
    # Programs also call the hook by hand, to print an error that they have handled.
    if error is not sys.__dict__.get("last_value") or "ps1" in sys.__dict__:
        return previous_excepthook(kind, error, traceback)
    main_thread_failed = True
    return observe("excepthook", error, None, True, previous_excepthook, kind, error, traceback)


def unraisablehook(unraisable: "Any", /) -> "Any":
    error = getattr(unraisable, "exc_value", None)
    return observe("unraisable", error, None, True, previous_unraisablehook, unraisable)


def at_exit() -> None:
    # The program's own sys.excepthook took the failure, and Python left it here.
    if "last_value" in sys.__dict__ and not main_thread_failed and "ps1" not in sys.__dict__:
        observe("atexit", sys.last_value, None, False, bool)


def find_spec(name: "str", path: "Any" = None, target: "Any" = None) -> "Any":
    if name not in watched:
        return None
    try:
        return watcher().find_spec(name, path, target)
    except Exception as fault:
        log(name + " is not watched", fault)
        return None


def watcher() -> "Any":
    import _galaxy_brain.watching

    return _galaxy_brain.watching


if is_wanted:
    library_path = __file__[:-11] + ("native.pyd" if sys.platform == "win32" else "native.abi3.so")
    excepthook._galaxy_brain_hook = unraisablehook._galaxy_brain_hook = True  # type: ignore[attr-defined]
    # Libraries compare each pair to learn whether the program has a hook of its own.
    if sys.excepthook is sys.__excepthook__:
        sys.__excepthook__ = excepthook
    if sys.unraisablehook is sys.__unraisablehook__:
        sys.__unraisablehook__ = unraisablehook
    sys.excepthook, sys.unraisablehook = excepthook, unraisablehook
    atexit = sys.modules.get("atexit")
    if atexit is None:
        atexit = _imp.create_builtin(Namespace(name="atexit"))
        _imp.exec_builtin(atexit)
        if sys.version_info < (3, 10):
            watched.add("atexit")
    atexit.register(at_exit)
    # Like Python's own finders, a function can be hashed and has a name.
    finder = find_spec
    finder.find_spec = find_spec
    sys.meta_path.insert(0, finder)
    if not watched.isdisjoint(sys.modules):
        watcher().patch_those_loaded()
if is_logging:
    __import__("_galaxy_brain.debugging").debugging.begin(is_wanted, native, log)
