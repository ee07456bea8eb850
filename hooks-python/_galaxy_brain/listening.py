"""Only its own `__str__` knows some exceptions' message. We never call it: we listen while Python does.

A profile function could hear it too, but it would displace a profiler, and other greenlets would see it.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def own_method(writer: type) -> "Any":
    return type.__dict__["__dict__"].__get__(writer).get("__str__")


class Tap:
    """Stands for a class's `__str__` for a moment. Whoever asks the class for it gets the real one."""

    def __init__(self, method: "Any") -> None:
        self.method = method
        self.listeners: list[Listener] = []

    def __get__(self, error: "Any", owner: "Any" = None) -> "Any":
        method = self.method.__get__(error, owner)
        listeners = [it for it in self.listeners if any(known is error for known, _ in it.writers)]
        if not listeners:
            return method

        def __str__() -> "Any":
            message = None
            try:
                message = method()
                return message
            finally:
                for listener in listeners:
                    listener.heard[id(error)] = (error, message)

        return __str__


class Listener:
    def __init__(self, writers: "list[tuple[Any, type]]") -> None:
        """Each exception to listen for comes with the class that writes its message."""
        self.writers = writers
        self.heard: dict[int, tuple[Any, Any]] = {}
        self.taps: list[tuple[type, Tap]] = []
        for _, writer in writers:
            tap = own_method(writer)
            if type(tap) in (type(own_method), type(object.__str__)):
                tap = Tap(tap)
                type.__setattr__(writer, "__str__", tap)
            if type(tap) is Tap:
                tap.listeners.append(self)
                self.taps.append((writer, tap))

    def stop(self) -> "list[tuple[Any, Any]]":
        """Each exception whose `__str__` ran, with what it returned."""
        for writer, tap in self.taps:
            tap.listeners.remove(self)
            if not tap.listeners and own_method(writer) is tap:
                type.__setattr__(writer, "__str__", tap.method)
        return list(self.heard.values())
