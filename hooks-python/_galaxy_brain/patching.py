"""Ways to be told that a function runs.

None leaves a frame of ours below the program's code, where it would show in tracebacks and mislead loggers.
"""

import sys
from _functools import partial  # type: ignore[import-not-found]

import _galaxy_brain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

reporting = _galaxy_brain.load()
log, observe, observing = reporting.log, reporting.observe, reporting.observing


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


class Announced:
    """Stands for a method. `look` gets the instance and the frame that asks, which then calls the real one."""

    def __init__(self, method: "Any", look: "Callable[[Any, Any], Any]") -> None:
        self.__wrapped__, self.look = method, look

    def __get__(self, instance: "Any", owner: "Any" = None) -> "Any":
        method = self.__wrapped__.__get__(instance, owner)
        try:
            steps = instance is not None and self.look(instance, sys._getframe(1))
            if steps:
                # The generator is closed when the caller drops this, just after the call.
                method = partial(method)
                method.steps = steps
                next(steps)
        except Exception as fault:
            log("an adapter is passed over", fault)
        return method


def before(owner: type, name: str, look: "Callable[[Any, Any], Any]") -> None:
    """`look` may return what `while_printed` gives."""
    setattr(owner, name, Announced(vars(owner)[name], look))


def while_printed(source: str, error: "Any", about: "Any") -> "Any":
    """Records an error with the message that the coming call asks it for."""
    return observing(source, error, about, True, None)


def after(owner: type, name: str, look: "Callable[[Any, tuple[Any, ...]], None]") -> None:
    """For a method or a setter that runs none of the program's code. `look` gets the instance and the arguments."""
    found = next(vars(base)[name] for base in owner.__mro__ if name in vars(base))
    is_setter = hasattr(found, "__set__")
    original = found.__set__ if is_setter else found

    def observed(self: "Any", /, *arguments: "Any", **named: "Any") -> "Any":
        try:
            outcome = original(self, *arguments, **named)
        except BaseException as refusal:
            refusal.__traceback__ = refusal.__traceback__ and refusal.__traceback__.tb_next
            raise
        if sys.exc_info()[1] is not None:
            try:
                look(self, arguments)
            except Exception as fault:
                log("an adapter is passed over", fault)
        return outcome

    if not is_setter:
        replace(owner, name, observed)
    elif isinstance(found, property):
        setattr(owner, name, found.setter(observed))
    else:
        setattr(owner, name, property(found.__get__, observed, found.__delete__))
