"""Errors that are logged or printed, and the lines before them."""

import sys
from _functools import partial  # type: ignore[import-not-found]

from _galaxy_brain import context
from _galaxy_brain.patching import before, log, observe, observing, redirect, while_printed
from _galaxy_brain.responses import answered

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

ERROR = 40
ERROR_METHODS = ("error", "exception", "critical", "fatal", "err", "failure")


def error_among(*candidates: "Any") -> "Any":
    """The first exception that was given, alone or as `exc_info`, else the one that is being handled."""
    for candidate in candidates:
        if type(candidate) is tuple and len(candidate) == 3:
            candidate = candidate[1]
        # Celery logs a copy that it can pickle, while it still handles the original.
        if issubclass(type(candidate), BaseException) and candidate.__traceback__ is not None:
            return candidate
    return sys.exc_info()[1]


def patch_logging(logging: "Any") -> None:
    """How Django, Flask, uvicorn, Celery and asyncio report what they catch.

    Handlers count frames to find who logged, so none of ours may be on the stack while they run.
    """

    def call_handlers(logger: "Any") -> "Any":
        original = logger.callHandlers
        try:
            record = sys._getframe(1).f_locals["record"]
            arguments = record.args if type(record.args) is tuple else ()
            # structlog has told of this line, and hands over its fields.
            if type(record.msg) is not dict:
                context.remember_line(record.levelname, record.msg, arguments)
            if record.levelno < ERROR:
                if record.name == "uvicorn.access":
                    answered(arguments[-1])
                return original
            error = error_among(record.exc_info, record.msg, *arguments)
            if error is None:
                return original
            # Several lines may speak of one error. Only its traceback comes once for each occurrence.
            place = (record.pathname, record.lineno) if record.exc_info else None
            source = "task" if record.name == "asyncio" else "logging"
            steps = observing(source, error, place, True, partial(original, record))
        except Exception as fault:
            log("a log record is left alone", fault)
            return original
        # Built-in functions have no frames, and the generator is suspended while they run its step.
        return partial(next, filter(None, map(partial.__call__, steps)))

    redirect(logging.Logger.handle, "callHandlers", logging.Logger, property(call_handlers))


def patch_loguru(handlers: "Any") -> None:
    latest = None

    def look(_handler: "Any", frame: "Any") -> "Any":
        nonlocal latest
        record = frame.f_locals["log_record"]
        # Each handler is told in turn.
        if record["time"] is latest:
            return None
        latest = record["time"]
        context.remember_line(record["level"].name, record["message"])
        error = record["level"].no >= ERROR and error_among(record["exception"] and record["exception"].value)
        return error is not None and error is not False and while_printed("logging", error, None)

    before(handlers.Handler, "emit", look)


def patch_structlog(base: "Any") -> None:
    def look(logger: "Any", frame: "Any") -> "Any":
        call = frame.f_locals
        method, event = call["method_name"], call["event"]
        # logging tells of its own lines, once they have passed its level.
        if method != "debug" or not hasattr(type(logger._logger), "callHandlers"):
            context.remember_line(method.upper(), event)
        error = error_among(call["event_kw"].get("exc_info"), event) if method in ERROR_METHODS else None
        return error is not None and while_printed("logging", error, None)

    before(base.BoundLoggerBase, "_process_event", look)


def patch_traceback(traceback: "Any") -> None:
    """Whatever prints or formats a traceback asks this one method for its lines."""
    names = vars(traceback)

    def look(_summary: "Any", frame: "Any") -> "Any":
        error = stream = None
        entry = ""
        while frame.f_globals is names:
            entry = frame.f_code.co_name
            if entry in ("print_exception", "format_exception"):
                error, stream = frame.f_locals.get("value"), frame.f_locals.get("file")
            frame = frame.f_back
            if frame is None:
                return
        if entry in ("format_exc", "format_exception"):
            is_printed = "print" in frame.f_code.co_names and "-packages" not in frame.f_code.co_filename
        else:
            is_printed = stream is None or stream is sys.stderr or stream is sys.stdout
        # Python's own report, from 3.13, and that of a prompt.
        is_pythons = entry.startswith("_") or hasattr(sys, "ps1") or error is vars(sys).get("last_value")
        if error is not None and is_printed and not is_pythons:
            context.heard = [(error, _summary._str)]
            try:
                observe("print", error, None, False, bool)
            finally:
                context.heard = []

    before(traceback.TracebackException, "format", look)


def patch_ipython(shells: "Any") -> None:
    def look(_shell: "Any", frame: "Any") -> "Any":
        return frame.f_code.co_name == "run_code" and while_printed("cell", sys.exc_info()[1], ())

    before(shells.InteractiveShell, "showtraceback", look)
