"""Runs unittest or Django's runner without what gb knows to be unaffected, and reports what ran.

gb_unittest.py discover [ARGUMENT...]    as `python -m unittest discover`
gb_unittest.py SCRIPT [ARGUMENT...]      as `python manage.py test`
"""

from __future__ import annotations

import atexit
import os
import runpy
import sys
import time
import unittest
from collections.abc import Callable
from typing import Any

import gb_experiment as experiment
import gb_recorder as recorder

CLOCK = (time.perf_counter,)

collected: dict[str, set[str]] = {}
# The case that is running: its start, and its verdict so far.
running: dict[str, Any] = {}


def place_of(kind: type, method: str) -> tuple[str, str]:
    file = getattr(sys.modules.get(kind.__module__), "__file__", None) or ""
    return recorder.relative(file), f"{kind.__qualname__}.{method}"


def wrap(holder: type, name: str, wrapper: Callable[..., Any]) -> None:
    if original := getattr(holder, name, None):
        setattr(holder, name, lambda *arguments, **named: wrapper(original, *arguments, **named))


def case_names(original: Any, loader: Any, kind: type) -> list[str]:
    """A loader that a test uses for itself is left alone."""
    names: list[str] = original(loader, kind)
    file = place_of(kind, "")[0]
    if running or not names:
        return names
    if file in recorder.LEFT_OUT:
        return []
    cases = {name: place_of(kind, name)[1] for name in names}
    collected.setdefault(file, set()).update(cases.values())
    left_out = set(recorder.PLAN["left_out_cases"].get(file, ()))
    return [
        name for name, case in cases.items() if not (case in left_out or experiment.leaves_out(file, case))
    ]


def matches(original: Any, loader: Any, name: str, path: str, pattern: str) -> bool:
    return bool(original(loader, name, path, pattern)) and recorder.relative(path) not in recorder.LEFT_OUT


def cases_in(suite: Any) -> list[Any]:
    return (
        [case for test in suite for case in cases_in(test)]
        if isinstance(suite, unittest.TestSuite)
        else [suite]
    )


def run_suite(original: Any, runner: Any, suite: Any) -> Any:
    if running:
        return original(runner, suite)
    # Tags and patterns have dropped some of what the loader found.
    kept = {place_of(type(case), getattr(case, "_testMethodName", "")) for case in cases_in(suite)}
    for file, cases in collected.items():
        left_out = set(recorder.PLAN["left_out_cases"].get(file, ()))
        if own := [case for case in cases if case in left_out or (file, case) in kept]:
            recorder.emit("collected", file=file, cases=own)
    recorder.emit("discovered")
    recorder.has_begun_tests = True
    recorder.switch(recorder.Uses())
    try:
        return original(runner, suite)
    finally:
        recorder.switch(recorder.outside)


def start_test(original: Any, result: Any, test: Any) -> Any:
    file, case = place_of(type(test), getattr(test, "_testMethodName", ""))
    if not running and case in collected.get(file, ()):
        # Between two cases, classes and modules are set up and torn down.
        experiment.begin_case()
        between = recorder.switch(recorder.Uses())
        between.shares_fixture = bool(between.entered)
        if not between.is_empty():
            recorder.emit("case", file=file, case="*", uses=between.as_json())
        running.update(test=test, result=result, began=CLOCK[0](), verdict="passed")
    return original(result, test)


def stop_test(original: Any, result: Any, test: Any) -> Any:
    if running and running["test"] is test and running["result"] is result:
        file, case = place_of(type(test), test._testMethodName)
        uses = recorder.switch(recorder.Uses())
        experiment.end_case(file, case)
        seconds = CLOCK[0]() - running["began"]
        recorder.emit("result", file=file, case=case, verdict=running["verdict"], seconds=seconds)
        recorder.emit("case", file=file, case=case, uses=uses.as_json())
        running.clear()
    return original(result, test)


def noting(verdict: str) -> Callable[..., Any]:
    def note(original: Any, result: Any, test: Any, *details: Any) -> Any:
        # A subtest that passes comes with no error.
        has_passed = len(details) == 2 and details[1] is None
        if running.get("result") is result and not has_passed:
            if verdict == "failed" or running["test"] is test:
                running["verdict"] = verdict
        elif not running:
            note_unstarted(test, verdict)
        return original(result, test, *details)

    return note


def note_unstarted(test: Any, verdict: str) -> None:
    """A skipped case may never start, and a set-up that fails or skips speaks for its class or module."""
    method = getattr(test, "_testMethodName", None)
    holder = test.id() if method else str(test).partition("(")[2].rstrip(")")
    for name, module in list(sys.modules.items()):
        if holder == name or holder.startswith(name + "."):
            file, inner = recorder.relative(getattr(module, "__file__", None) or ""), holder[len(name) + 1 :]
            for case in collected.get(file, ()):
                if not inner or (case + ".").startswith(inner + "."):
                    recorder.emit("result", file=file, case=case, verdict=verdict, seconds=0)


def is_out_of_reach(file: str) -> bool:
    """Discovery looks in one folder, and below it only in packages."""
    start, folder = sys.argv[-1], os.path.dirname(file) or "."
    while folder not in (start, ".") and os.path.exists(os.path.join(folder, "__init__.py")):
        folder = os.path.dirname(folder) or "."
    return folder != start


class Program(unittest.TestProgram):
    test: Any
    testLoader: unittest.TestLoader

    def runTests(self) -> None:
        loaded = {
            recorder.relative(getattr(module, "__file__", None) or "")
            for module in list(sys.modules.values())
        }
        unseen = [file for file in recorder.PLAN["chosen"] if file not in loaded and is_out_of_reach(file)]
        missed = [file[:-3].replace("/", ".") for file in unseen]
        parts = [self.test, self.testLoader.loadTestsFromNames(missed)]
        if ranks := {file: rank for rank, file in enumerate(recorder.PLAN["order"])}:
            parts = [part for whole in parts for part in whole if cases_in(part)]
            parts.sort(key=lambda part: ranks.get(place_of(type(cases_in(part)[0]), "")[0], len(ranks)))
        self.test = unittest.TestSuite(parts)
        super().runTests()


def main() -> None:
    wrap(unittest.TestLoader, "getTestCaseNames", case_names)
    wrap(unittest.TestLoader, "_match_path", matches)
    wrap(unittest.TextTestRunner, "run", run_suite)
    wrap(unittest.TestResult, "startTest", start_test)
    wrap(unittest.TestResult, "stopTest", stop_test)
    wrap(unittest.TestResult, "addSkip", noting("skipped"))
    for name in ("addError", "addFailure", "addSubTest", "addUnexpectedSuccess"):
        wrap(unittest.TestResult, name, noting("failed"))
    atexit.register(recorder.finish)
    experiment.start()
    if sys.argv[1] == "discover":
        sys.path[0] = os.getcwd()
        Program(module=None, argv=["python -m unittest", *sys.argv[1:]])
    else:
        del sys.argv[0]
        sys.path[0] = os.path.dirname(os.path.abspath(sys.argv[0]))
        runpy.run_path(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    main()
