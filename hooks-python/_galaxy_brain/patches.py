"""Where each watched module lets a failure be seen."""

import sys

from _galaxy_brain import observe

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


PATCHES: "dict[str, Callable[[Any], None]]" = {"threading": patch_threading}
