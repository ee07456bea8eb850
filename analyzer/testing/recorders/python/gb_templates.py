"""Tells which templates a test uses. An engine reads each file once, so reads alone show only its first user."""

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

# For each engine's package: a module, a class and a method, and the template's file given the object and the result.
ENGINES: dict[str, list[tuple[str, str, str, Callable[[Any, Any], Any]]]] = {
    "django": [
        ("django.template.engine", "Engine", "find_template", lambda _, found: found[1].name),
        ("django.template.base", "Template", "render", lambda template, _: template.origin.name),
    ],
    "jinja2": [
        ("jinja2.environment", "Environment", "_load_template", lambda _, template: template.filename),
        ("jinja2.environment", "Template", "new_context", lambda template, _: template.filename),
    ],
}
LOADERS = {
    "django": os.path.join("django", "template", "loaders"),
    "jinja2": os.path.join("jinja2", "loaders"),
}

followed: set[str] = set()


def follow(note: Callable[[str, bool], None]) -> None:
    """Starts on the engines that have been imported by now."""
    for engine, methods in ENGINES.items():
        if engine in followed:
            continue
        found = [(getattr(sys.modules.get(it[0]), it[1], None), it[2], it[3]) for it in methods]
        if all(hasattr(kind, name) for kind, name, _ in found):
            followed.add(engine)
            for kind, name, file_of in found:
                setattr(kind, name, noting(getattr(kind, name), file_of, note))


def noting(method: Any, file_of: Callable[[Any, Any], Any], note: Callable[[str, bool], None]) -> Any:
    @functools.wraps(method)
    def noted(self: Any, *arguments: Any, **named: Any) -> Any:
        __tracebackhide__ = True
        result = method(self, *arguments, **named)
        try:
            file = file_of(self, result)
        except (AttributeError, IndexError, TypeError):
            file = None
        # One that is made from a string has a name such as `<template>`.
        if isinstance(file, str) and not file.startswith("<"):
            note(file, method.__name__ == "_load_template" and is_building_a_module(sys._getframe(1)))
        return result

    return noted


def is_building_a_module(frame: FrameType | None) -> bool:
    """Jinja runs an imported template once, so no later test looks up what that one imports."""
    while frame and not frame.f_code.co_name.startswith("_get_default_module"):
        file = frame.f_code.co_filename
        frame = frame.f_back if "jinja2" in file or not file.endswith(".py") else None
    return frame is not None


def is_loader(frame: FrameType | None) -> bool:
    """Whether this frame opens a template for an engine that is followed."""
    return bool(frame and any(LOADERS[engine] in frame.f_code.co_filename for engine in followed))
