"""What `gb why --run` asks of a run, in place of a recording."""

from __future__ import annotations

import sys
import threading
from typing import Any

import gb_recorder as recorder
from gb_calls import Calls
from gb_steps import Steps

EXPERIMENT: dict[str, Any] = recorder.PLAN["experiment"] or {}


def own_path(file: str) -> str:
    return recorder.relative(file) if recorder.is_own(file) and file.startswith(recorder.ROOT) else ""


def make_watcher() -> Calls | Steps | None:
    if EXPERIMENT.get("watch") == "calls":
        return Calls(EXPERIMENT["functions"], EXPERIMENT["hooks"], own_path, recorder.emit)
    if EXPERIMENT.get("watch") in ("path", "steps"):
        return Steps(EXPERIMENT.get("steps"), own_path, recorder.PLAN["chosen"])
    return None


watcher = make_watcher()


def start() -> None:
    if not EXPERIMENT:
        recorder.start()
    elif isinstance(watcher, Calls):
        begin_case()


def leaves_out(file: str, case: str) -> bool:
    """A name without parameters stands for all of them."""
    wanted = EXPERIMENT.get("only", {}).get(file)
    name = case.replace("::", ".")
    return wanted is not None and name not in wanted and name.partition("[")[0] not in wanted


def begin_case() -> None:
    if not EXPERIMENT:
        recorder.prepare_for_test()
    elif watcher:
        # Each time, since a tool for coverage takes the trace function too.
        threading.settrace(watcher.on_call)
        sys.settrace(watcher.on_call)


def end_case(file: str, case: str) -> None:
    if isinstance(watcher, Steps):
        sys.settrace(None)
        recorder.emit("steps", file=file, case=case, **watcher.take())
