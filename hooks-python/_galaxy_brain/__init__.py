# Runs at every start of an armed Python, so it is small and imports only what is already loaded.
# The rest is in `reporting.py`. Annotations are quoted for the same reason. `gb off` removes it.
import _imp
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Namespace: Any
    reporting: Any
    atexit: Any
    variables: Any
    finder: Any
    attributes: Any

Namespace = type(sys.implementation)
reporting = None
folder = __file__[:-11]
stdlib = os.__file__
# `os.environ` raises and catches twice for each variable that is not set.
variables = os.environ
is_logging = variables.encodekey("GB_DEBUG") in variables._data
is_wanted = variables.encodekey("GB_DISABLE") not in variables._data or (
    variables["GB_DISABLE"].strip().lower() in ("", "0", "false", "no", "off")
)
# Python takes longer to shut down while anything holds this module.
del os, variables
# Untouched address space, given back to load the rest into when the program has run out.
reserve = [bytes(8 << 20)]
main_thread_failed = False
# One text is quicker to load than many.
watched = (
    " threading concurrent.futures._base concurrent.futures.process multiprocessing.pool "
    "multiprocessing.process logging traceback loguru._handler structlog._base "
    "IPython.core.interactiveshell unittest.result _pytest.config http.server wsgiref.handlers "
    "gunicorn.http.wsgi aiohttp.web_response bottle falcon.response tornado.web webob.response "
    "werkzeug.sansio.response django.http.response litestar.response.base starlette.responses flask.app "
    "quart.app "
)
previous_excepthook = sys.excepthook
previous_unraisablehook = sys.unraisablehook


def load() -> "Any":
    # Not an import: the program may have emptied sys.modules, or be shutting down.
    global reporting
    if reporting is None:
        names = {"__name__": "_galaxy_brain.reporting", "hook": Namespace(**globals())}
        path = folder + "reporting.py"
        if sys.meta_path is None:
            # Python is shutting down, and a loader would import its way to the file.
            files = _imp.create_builtin(Namespace(name="_io"))
            _imp.exec_builtin(files)
            with files.FileIO(path) as file:
                exec(file.readall(), names)
        else:
            exec(__loader__.__class__("", path).get_code(""), names)  # type: ignore[name-defined]
        reporting = Namespace(**names)
    return reporting


def observe(source: "str", error: "Any", about: "Any", report: "Any", *arguments: "Any") -> "Any":
    reserve.clear()
    try:
        loaded = load()
    except Exception:
        loaded = None
    return (
        loaded.observe(source, error, about, report is not bool, report, *arguments)
        if loaded
        else report(*arguments)
    )


def excepthook(kind: "Any", error: "Any", traceback: "Any", /) -> "Any":
    global main_thread_failed
    # Programs also call the hook by hand, to print an error that they have handled.
    if error is not sys.__dict__.get("last_value") or "ps1" in sys.__dict__:
        return previous_excepthook(kind, error, traceback)
    main_thread_failed = True
    return observe("excepthook", error, None, previous_excepthook, kind, error, traceback)


def unraisablehook(unraisable: "Any", /) -> "Any":
    error = getattr(unraisable, "exc_value", None)
    return observe("unraisable", error, None, previous_unraisablehook, unraisable)


def at_exit() -> None:
    # The program's own sys.excepthook took the failure, and Python left it here.
    if "last_value" in sys.__dict__ and not main_thread_failed and "ps1" not in sys.__dict__:
        observe("atexit", sys.last_value, None, bool)


def exit_status(request: "Any", read: "Any" = SystemExit.__dict__["code"].__get__) -> "Any":
    # Python asks this of the SystemExit that ends it, from no frame, while the error behind it is still alive.
    status = read(request)
    if is_wanted and request.__context__ is not None and sys._getframe().f_back is None:
        observe("exit", request.__context__, request, bool)
    return status


def find_spec(name: "str", path: "Any" = None, target: "Any" = None) -> "Any":
    try:
        return load().find_spec(name, path, target) if f" {name} " in watched else None
    except Exception:
        return None


if is_wanted:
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
            watched += "atexit "
    atexit.register(at_exit)
    # A built-in class shows its own dictionary to whatever it is compared with.
    compared = type("", (), {"__eq__": lambda _, other: other})()
    attributes = SystemExit.__dict__ == compared
    if attributes is not (SystemExit.__dict__ == compared):
        # From 3.15 on that is a copy, and only the collector is shown the real one.
        attributes = _imp.create_builtin(Namespace(name="gc")).get_referents(SystemExit.__dict__)[0]
    if type(attributes) is dict and type(attributes["code"]) is not property:
        attributes["code"] = property(exit_status, attributes["code"].__set__, attributes["code"].__delete__)
    # Like Python's own finders, a function can be hashed and has a name.
    finder = find_spec
    finder.find_spec = find_spec
    sys.meta_path.insert(0, finder)
    # A watched module that another `.pth` has loaded brings one of these.
    if "threading" in sys.modules or "traceback" in sys.modules:
        load().watcher().patch_those_loaded()
if is_logging:
    load().begin_log()
