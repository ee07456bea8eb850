"""Only its own `__str__` knows some exceptions' message. We never call it: we listen while Python does."""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Listener:
    def __init__(self, writers: "list[type]") -> None:
        self.heard: list[tuple[Any, Any]] = []
        slots = [(writer, type.__dict__["__dict__"].__get__(writer)["__str__"]) for writer in writers]
        # A compiled method makes no frame, so it gets one for the moment.
        self.compiled = [(writer, slot) for writer, slot in slots if type(slot) is type(object.__str__)]
        for writer, slot in self.compiled:
            type.__setattr__(writer, "__str__", with_frame(slot))
        sys.setprofile(self.hear)

    def hear(self, frame: "Any", event: str, result: "Any") -> None:
        if event == "return" and frame.f_code.co_name == "__str__":
            self.heard.append((frame, result))

    def stop(self) -> "list[tuple[Any, Any]]":
        """Each frame of a `__str__` that ran, with what it returned."""
        sys.setprofile(None)
        for writer, slot in self.compiled:
            type.__setattr__(writer, "__str__", slot)
        return self.heard


def with_frame(slot: "Any") -> "Any":
    def __str__(self: "Any") -> "Any":
        return slot(self)

    return __str__
