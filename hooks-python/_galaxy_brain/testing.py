"""Failing tests. What a test logs or answers is a failure only if that test fails.

pytest loads this module as a plugin. PYTEST_DONT_REWRITE
"""

import sys

from _galaxy_brain import context
from _galaxy_brain.patching import before, observe, replace, reporting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The names that unittest's methods give to the two sides, and the operator between them.
ASSERTIONS = {
    "assertEqual": ("first", "==", "second"),
    "assertNotEqual": ("first", "!=", "second"),
    "assertAlmostEqual": ("first", "about", "second"),
    "assertCountEqual": ("first", "in any order", "second"),
    "assertListEqual": ("list1", "==", "list2"),
    "assertDictEqual": ("d1", "==", "d2"),
    "assertIs": ("expr1", "is", "expr2"),
    "assertIn": ("member", "in", "container"),
    "assertNotIn": ("member", "not in", "container"),
    "assertGreater": ("a", ">", "b"),
    "assertGreaterEqual": ("a", ">=", "b"),
    "assertLess": ("a", "<", "b"),
    "assertLessEqual": ("a", "<=", "b"),
}

# By a test's id and phase, until pytest gives its verdict: the error and its comparison.
undecided: "dict[tuple[str, str], tuple[Any, Any]]" = {}
# The code and line of the latest `assert` that failed, and its comparison.
latest_assertion: "Any" = None


def forget_held() -> None:
    if context.tests_running <= 1:
        reporting.forget_held()


def begin_test(*_: "Any") -> None:
    context.tests_running += 1


def end_test(*_: "Any") -> None:
    forget_held()
    context.tests_running = max(context.tests_running - 1, 0)
    if not context.tests_running:
        context.log_lines.clear()


def comparison_in(error: "Any") -> "Any":
    entry, place = error.__traceback__, None
    while entry is not None and isinstance(error, AssertionError):
        frame, place = entry.tb_frame, (entry.tb_frame.f_code, entry.tb_lineno)
        sides = frame.f_globals.get("__name__") == "unittest.case" and ASSERTIONS.get(frame.f_code.co_name)
        if sides and frame.f_locals.keys() >= {sides[0], sides[2]}:
            return frame.f_locals[sides[0]], sides[1], frame.f_locals[sides[2]]
        entry = entry.tb_next
    return latest_assertion[1] if latest_assertion and latest_assertion[0] == place else None


def patch_unittest(result: "Any") -> None:
    describe = result.TestResult._exc_info_to_string

    def observed(self: "Any", thrown: "Any", test: "Any") -> "Any":
        if sys._getframe(1).f_code.co_name == "addExpectedFailure" or thrown[1] is None:
            return describe(self, thrown, test)
        name, context.comparison = getattr(test, "id", str)(), comparison_in(thrown[1])
        try:
            return observe("test", thrown[1], name, True, describe, self, thrown, test)
        finally:
            context.comparison = None

    replace(result.TestResult, "_exc_info_to_string", observed)
    before(result.TestResult, "startTest", begin_test)
    before(result.TestResult, "stopTest", end_test)


def patch_pytest(config: "Any") -> None:
    config.default_plugins += (__name__,)


def pytest_runtest_logstart() -> None:
    begin_test()


def pytest_runtest_logfinish() -> None:
    undecided.clear()
    end_test()


def pytest_assertrepr_compare(op: str, left: "Any", right: "Any") -> None:
    global latest_assertion
    frame: Any = sys._getframe()
    while frame is not None and "@pytest_ar" not in frame.f_globals:
        frame = frame.f_back
    latest_assertion = frame and ((frame.f_code, frame.f_lineno), (left, op, right))


def pytest_runtest_makereport(item: "Any", call: "Any") -> None:
    global latest_assertion
    # pytest's own runner for unittest keeps the error aside.
    thrown = (getattr(item, "_excinfo", None) or [call.excinfo])[0]
    if thrown is not None:
        undecided[item.nodeid, call.when] = (thrown.value, comparison_in(thrown.value))
    latest_assertion = None


def pytest_runtest_logreport(report: "Any") -> None:
    """By now every plugin has had its say: an expected failure or a try that will be repeated has not failed."""
    error, comparison = undecided.pop((report.nodeid, report.when), (None, None))
    if report.outcome == "rerun":
        forget_held()
    if error is None or not report.failed:
        return
    said = getattr(getattr(report.longrepr, "reprcrash", None), "message", "").partition(": ")[2]
    context.comparison, context.heard = comparison, [(error, said)] if said else []
    try:
        observe("test", error, report.nodeid, False, bool)
    finally:
        context.comparison, context.heard = None, []


# Ahead of the plugins that end this call with their answer.
pytest_runtest_makereport.pytest_impl = {"tryfirst": True}  # type: ignore[attr-defined]
