"""Threads, futures, processes and pools."""

import sys

from _galaxy_brain import atexit
from _galaxy_brain.patching import observe, redirect, replace

TYPE_CHECKING = False
if TYPE_CHECKING:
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
