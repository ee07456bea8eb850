"""Where each watched module lets a failure be seen.

No patch stands between the program and an exception on its way up, where it would show in tracebacks.
"""

import sys

from _galaxy_brain import atexit, log, observe, observing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def patch_threading(threading: "Any") -> None:
    """Below `threading.excepthook`, which stays the program's to compare and replace."""
    make_invoker = threading._make_invoke_excepthook
    default_hook = threading.excepthook

    def make_observed_invoker() -> "Any":
        invoke = make_invoker()

        def invoke_excepthook(thread: "Any") -> None:
            prints = threading.excepthook is default_hook
            observe("threading", sys.exc_info()[1], thread, prints, invoke, thread)

        return invoke_excepthook

    threading._make_invoke_excepthook = make_observed_invoker


def replace(owner: "Any", name: str, ours: "Any") -> None:
    original = getattr(owner, name)
    for attribute in ("__name__", "__qualname__", "__module__", "__doc__"):
        setattr(ours, attribute, getattr(original, attribute))
    ours.__wrapped__ = original
    setattr(owner, name, ours)


def redirect(function: "Any", name: str, owner: type, ours: property) -> None:
    """Makes one function use our property where it used an attribute. Its frame and its lines stay its own."""
    while hasattr(function, "__wrapped__"):
        function = function.__wrapped__
    names = list(function.__code__.co_names)
    names[names.index(name)] = "_galaxy_brain_" + name
    setattr(owner, "_galaxy_brain_" + name, ours)
    function.__code__ = function.__code__.replace(co_names=tuple(names))


def patch_logging(logging: "Any") -> None:
    """How Django, Flask, uvicorn, Celery and asyncio report what they catch.

    Handlers count frames to find who logged, so none of ours may be on the stack while they run.
    """
    from _functools import partial  # type: ignore[import-not-found]

    def call_handlers(logger: "Any") -> "Any":
        original = logger.callHandlers
        try:
            record = sys._getframe(1).f_locals["record"]
            if not record.exc_info or record.levelno < logging.ERROR or record.exc_info[1] is None:
                return original
            error = record.exc_info[1]
            # Celery logs a copy that it can pickle, while it still handles the original.
            if error.__traceback__ is None:
                error = sys.exc_info()[1]
            source, place = (
                "task" if record.name == "asyncio" else "logging",
                (record.pathname, record.lineno),
            )
            steps = observing(source, error, place, True, partial(original, record))
        except Exception as fault:
            log("a log record is left alone", fault)
            return original
        # Built-in functions have no frames, and the generator is suspended while they run its step.
        return partial(next, filter(None, map(partial.__call__, steps)))

    redirect(logging.Logger.handle, "callHandlers", logging.Logger, property(call_handlers))


def patch_futures(futures: "Any") -> None:
    """A future's error is collected when something reads it. One that nothing has read by its end is lost.

    A failed future keeps its error aside until the first reading, so that other futures cost nothing.
    """
    from _weakref import ref

    aside = "_galaxy_brain_uncollected"
    waiting: dict[Any, None] = {}

    class Uncollected:
        def __init__(self, error: "Any") -> None:
            self.error, self.reference = error, ref(self)
            waiting[self.reference] = None

        def collect(self) -> bool:
            return waiting.pop(self.reference, True) is None

        def __del__(self) -> None:
            if self.collect():
                observe("future", self.error, None, False, bool)

    class FirstReading:
        """Python asks it only when the future has no attribute of that name."""

        def __get__(self, future: "Any", owner: "Any" = None) -> "Any":
            fields = getattr(future, "__dict__", {})
            kept = fields.get(aside)
            if kept is not None:
                kept.collect()
                fields.setdefault("_exception", kept.error)
                fields.pop(aside, None)
            if "_exception" in fields:
                return fields["_exception"]
            whose = f"type object {owner.__name__!r}" if future is None else f"{owner.__name__!r} object"
            raise AttributeError(f"{whose} has no attribute '_exception'")

    def put_aside(future: "Any", error: "Any") -> None:
        future._exception = error
        owners = [owner for owner in type(future).__mro__ if "_exception" in vars(owner)]
        if error is not None and owners == [futures.Future] and "_exception" in vars(future):
            vars(future)[aside] = Uncollected(error)
            del vars(future)["_exception"]

    def end_all() -> None:
        for reference in list(waiting):
            kept = reference()
            if kept is not None:
                kept.__del__()

    redirect(futures.Future.set_exception, "_exception", futures.Future, property(fset=put_aside))
    futures.Future._exception = FirstReading()
    atexit.register(end_all)


def patch_process(process: "Any") -> None:
    """A child asks for its own name to head the traceback that it prints."""
    name = process.BaseProcess.name

    def observed(self: "Any") -> "Any":
        if sys.exc_info()[1] is not None and sys._getframe(1).f_code.co_name == "_bootstrap":
            observe("process", sys.exc_info()[1], None, False, bool)
        return name.fget(self)

    process.BaseProcess.name = name.getter(observed)


def patch_pool(pool: "Any") -> None:
    """A worker wraps its exception to send it to the parent, and that is the last of its locals."""
    wrapper = getattr(pool, "ExceptionWithTraceback", None) or pool._ExceptionWithTraceback
    wrap = wrapper.__init__

    def observed(self: "Any", error: "Any", traceback: "Any") -> "Any":
        return observe("pool", error, None, True, wrap, self, error, traceback)

    replace(wrapper, "__init__", observed)


def patch_unittest(result: "Any") -> None:
    describe = result.TestResult._exc_info_to_string

    def observed(self: "Any", thrown: "Any", test: "Any") -> "Any":
        if sys._getframe(1).f_code.co_name == "addExpectedFailure":
            return describe(self, thrown, test)
        return observe("test", thrown[1], getattr(test, "id", str)(), True, describe, self, thrown, test)

    replace(result.TestResult, "_exc_info_to_string", observed)


def patch_pytest(runner: "Any") -> None:
    """By this call every plugin has had its say on whether the failure was expected."""
    check = runner.check_interactive_exception

    def observed(call: "Any", report: "Any") -> "Any":
        if call.excinfo is not None and report.failed:
            observe("test", call.excinfo.value, report.nodeid, False, bool)
        return check(call, report)

    replace(runner, "check_interactive_exception", observed)


PATCHES: "dict[str, Callable[[Any], None]]" = {
    "_pytest.runner": patch_pytest,
    "concurrent.futures._base": patch_futures,
    "concurrent.futures.process": patch_pool,
    "logging": patch_logging,
    "multiprocessing.pool": patch_pool,
    "multiprocessing.process": patch_process,
    "threading": patch_threading,
    "unittest.result": patch_unittest,
}
