"""Patches a module just after the program imports it, so that we never import it ourselves."""

import os
import sys

import _galaxy_brain as hook
from _galaxy_brain.adapters import ADAPTERS
from _galaxy_brain.patching import log

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def find_spec(name: str, path: "Any", target: "Any") -> "Any":
    """The spec that the other finders give, set to be patched once it has run."""
    others = sys.meta_path[sys.meta_path.index(hook.finder) + 1 :]
    specs = (finder.find_spec(name, path, target) for finder in others)
    spec: Any = next(filter(None, specs), None)
    if name == "atexit":
        return with_our_atexit(spec)
    loader = spec.loader
    # Only a loader that is this module's alone can be touched. Others keep to themselves.
    if vars(loader).get("name") != name:
        log(f"{name} is not watched: its loader is shared")
        return None

    def exec_module(module: "Any") -> None:
        del loader.exec_module
        loader.exec_module(module)
        patch(name, module)

    loader.exec_module = exec_module
    return spec


def with_our_atexit(spec: "Any") -> "Any":
    """Python 3.9 runs the callbacks of the last `atexit` module made, so the program gets ours."""
    loader = spec.loader

    def exec_module(module: "Any") -> None:
        module.__loader__ = spec.loader = loader

    spec.loader = hook.Namespace(create_module=lambda _: hook.atexit, exec_module=exec_module)
    return spec


def patch(name: str, module: "Any") -> None:
    if name != "threading" and os.environ.get("GB_CAPTURE", "").strip().lower() == "uncaught":
        log(f"{name} is not watched: GB_CAPTURE=uncaught")
        return
    try:
        ADAPTERS[name](module)
        log(f"{name} is watched")
    except Exception as fault:
        # Another version, or the project's own module of that name.
        log(f"{name} is not watched", fault)


def patch_those_loaded() -> None:
    for name in ADAPTERS.keys() & sys.modules.keys():
        patch(name, sys.modules[name])
