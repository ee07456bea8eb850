"""For an experiment: the calls of a few functions. gb's hook reads and redacts their values."""

from __future__ import annotations

import dis
import importlib.machinery
import inspect
import itertools
import os
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

MOST_CALLS = 300
FRAMES_SEARCHED = 30


class Calls:
    """`functions` holds a file, a name and the first and last line of each."""

    def __init__(self, functions: list[Any], hooks: str, own_path: Callable[[str], str], emit: Any) -> None:
        self.functions, self.own_path, self.emit = functions, own_path, emit
        self.names = {name for _, name, _, _ in functions}
        self.counts = [0] * len(functions)
        self.numbers = itertools.count()
        abi = "abi3"
        if "free-threading" in sys.version:
            abi = "cp314t" if sys.version_info < (3, 15) else "abi3t"
        name = f"native.{abi}.{'pyd' if sys.platform == 'win32' else 'so'}"
        path = os.path.join(hooks, "python", "_galaxy_brain", name)
        loader = importlib.machinery.ExtensionFileLoader("_galaxy_brain_native", path)
        self.native: Any = loader.create_module(
            importlib.machinery.ModuleSpec(loader.name, loader, origin=path)
        )
        loader.exec_module(self.native)

    def on_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        code = frame.f_code
        # A generator that goes on has its listener already.
        if code.co_name not in self.names or frame.f_trace:
            return frame.f_trace
        own = self.own_path(code.co_filename)
        for at, (file, name, first, last) in enumerate(self.functions):
            if (own, code.co_name) == (file, name) and first <= code.co_firstlineno <= last:
                self.counts[at] += 1
                return self.follow(frame, at) if self.counts[at] <= MOST_CALLS else None
        return None

    def follow(self, frame: FrameType, function: int) -> Any:
        code, number = frame.f_code, next(self.numbers)
        names, rest, named, values = inspect.getargvalues(frame)
        arguments = [(name, values[name]) for name in [*names, rest, named] if name and name in values]
        sample = self.native.sample(arguments, self.variables_above(frame))
        self.emit(
            "call", number=number, function=function, names=[name for name, _ in arguments], values=sample
        )
        raised: list[Any] = []
        yielded: list[Any] = []

        def report(ending: str, value: Any) -> None:
            # Under the function's name, which may show it to be a secret.
            sample = self.native.sample([(code.co_name, value)], list(frame.f_locals.items()))
            self.emit("ending", number=number, ending=ending, values=sample)

        def on_event(frame: FrameType, event: str, argument: Any) -> Any:
            if event == "exception":
                raised[:] = [argument[1]]
            elif event == "line":
                raised.clear()
            elif dis.opname[code.co_code[frame.f_lasti]].startswith("RETURN"):
                if not yielded:
                    report("returned", values.get("self") if code.co_name == "__init__" else argument)
            elif raised and type(raised[0]) not in (GeneratorExit, StopIteration):
                report("raised", raised[0])
            elif code.co_flags & inspect.CO_GENERATOR and not raised and len(yielded) < MOST_CALLS:
                yielded.append(argument)
                report("yielded", yielded)
            return on_event

        return on_event

    def variables_above(self, frame: FrameType) -> list[tuple[str, Any]]:
        """A caller may hold a secret under a name that tells, and pass it under one that does not."""
        found: list[tuple[str, Any]] = []
        above = frame.f_back
        for _ in range(FRAMES_SEARCHED):
            if above:
                if self.own_path(above.f_code.co_filename):
                    found += [pair for pair in above.f_locals.items() if isinstance(pair[0], str)]
                above = above.f_back
        return found
