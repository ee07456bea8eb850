"""Errors that a handler answers with 5xx. The signal is such a status, set while an exception is being handled."""

import sys

from _galaxy_brain.patching import after, before, observe

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# These go on to log the error, and so to ask it for its message.
LOGGING_HANDLERS = ("django.core.handlers.exception", "starlette.middleware.errors")


def answered(status: "Any", error: "Any" = None) -> None:
    if error is None:
        error = sys.exc_info()[1]
    if isinstance(status, str):
        status = int(status[:3]) if status[:3].isdecimal() else 0
    if error is None or not isinstance(status, int) or not 500 <= status < 600:
        return
    # On its way to an error page, a handler may catch an exception of its own.
    tracebacks = [it.__traceback__ for it in (error, error.__context__) if it is not None]
    if not any(it and it.tb_frame.f_globals.get("__name__") in LOGGING_HANDLERS for it in tracebacks):
        observe("request", error, int(status), False, bool)


def status_argument(owner: str, *names: str) -> "Callable[[Any], None]":
    """The adapter for a class that is given its status through the first of these that it has."""

    def patch(module: "Any") -> None:
        found = getattr(module, owner)
        name = next(name for name in names if hasattr(found, name))
        after(found, name, lambda _, arguments: answered(arguments[0]))

    return patch


def status_field(owner: str, name: str) -> "Callable[[Any], None]":
    """The adapter for a class whose `status_code` is set by the time that this method has run."""
    return lambda module: after(getattr(module, owner), name, lambda it, _: answered(it.status_code))


def patch_flask(flask: "Any") -> None:
    """A handler may return its status apart, and the response gets it once the error has been handled."""
    from _contextvars import ContextVar

    # The error for which this request's response is being made. `None` outside a request.
    handled: Any = ContextVar("galaxy_brain", default=None)

    def note(*_: "Any") -> None:
        if handled.get() is not None:
            handled.get()[:] = [sys.exc_info()[1]]

    def judge(_app: "Any", frame: "Any") -> None:
        errors = handled.get()
        if errors:
            answered(frame.f_locals["response"].status_code, errors.pop())

    def enter(*_: "Any") -> None:
        handled.set([])

    def leave(*_: "Any") -> None:
        handled.set(None)

    app = vars(flask).get("Quart") or flask.Flask
    before(app, "preprocess_request", enter)
    before(app, "handle_user_exception", note)
    before(app, "process_response", judge)
    before(app, "do_teardown_request", leave)
    after(app.response_class, "set_data", note)
