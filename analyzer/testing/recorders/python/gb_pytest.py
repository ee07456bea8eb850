"""A pytest plugin that leaves out what gb knows to be unaffected, and reports what ran and what it used."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

import gb_experiment as experiment
import gb_recorder as recorder
import pytest

# With these, a test is skipped or fails unless another has run.
ORDERING_MARKS = ("dependency", "depends", "incremental", "order", "run")

# A fixture that outlives a test is set up once for all its users: by name, then by where it is visible.
fixtures: dict[str, dict[str, recorder.Uses]] = {}
reports: list[Any] = []

experiment.start()


def file_of(node: Any) -> str:
    return recorder.relative(getattr(node, "path", None) or node.fspath)


def case_of(item: pytest.Item) -> str:
    return item.nodeid.partition("::")[2] or item.name


def ignores(path: Any) -> bool | None:
    return True if recorder.relative(path) in recorder.LEFT_OUT else None


if hasattr(pytest, "version_tuple"):

    def pytest_ignore_collect(collection_path: Any) -> bool | None:
        return ignores(collection_path)
else:
    globals()["pytest_ignore_collect"] = lambda path: ignores(path)


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config, args: list[str]) -> None:
    """An experiment wants every verdict, from one process, and nobody reads its report."""
    if experiment.EXPERIMENT:
        plugins = {"xdist": "--numprocesses=0", "pytest_cov": "--no-cov"}
        args += [option for name, option in plugins.items() if early_config.pluginmanager.has_plugin(name)]
        args += ["--maxfail=0", "--tb=line"]


@pytest.hookimpl(trylast=True)
def pytest_sessionstart(session: pytest.Session) -> None:
    # A part of the suite cannot reach the coverage that is asked of the whole.
    coverage = session.config.pluginmanager.getplugin("_cov")
    if coverage and (recorder.LEFT_OUT or recorder.PLAN["left_out_cases"]):
        coverage.options.cov_fail_under = 0


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report(collector: pytest.Collector) -> Iterator[None]:
    """What makes a module's cases counts as a part of loading it."""
    if not isinstance(collector, (pytest.Module, pytest.Class)) or isinstance(collector, pytest.Package):
        yield
        return
    before = recorder.switch(recorder.Uses())
    outcome: Any = yield
    file = file_of(collector)
    recorder.emit("load", file=file, by_library=False, uses=recorder.switch(before).as_json())
    if outcome.excinfo is None and outcome.get_result().failed:
        recorder.emit("collected", file=file, cases=[""])
        recorder.emit("result", file=file, case="", verdict="failed", seconds=0)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> Iterator[None]:
    # Before the other plugins, so that an order which one of them needs still holds.
    if ranks := {file: rank for rank, file in enumerate(recorder.PLAN["order"])}:
        items.sort(key=lambda item: ranks.get(file_of(item), len(ranks)))
    yield
    by_file: dict[str, list[pytest.Item]] = {file: [] for file in recorder.PLAN["chosen"]}
    for item in items:
        by_file.setdefault(file_of(item), []).append(item)
    left_out: list[pytest.Item] = []
    for file, own in by_file.items():
        if file in recorder.LEFT_OUT:
            left_out += own
            continue
        left_out += [item for item in own if experiment.leaves_out(file, case_of(item))]
        recorder.emit("collected", file=file, cases=[case_of(item) for item in own])
        cases = set(recorder.PLAN["left_out_cases"].get(file, ()))
        if cases and not any(mark.name in ORDERING_MARKS for item in own for mark in item.iter_markers()):
            left_out += [item for item in own if case_of(item) in cases]
    recorder.emit("discovered")
    if left_out:
        dropped = set(left_out)
        items[:] = [item for item in items if item not in dropped]
        config.hook.pytest_deselected(items=left_out)


@pytest.hookimpl(hookwrapper=True)
def pytest_fixture_setup(fixturedef: Any) -> Iterator[None]:
    if fixturedef.scope == "function":
        yield
        return
    shared = fixtures.setdefault(fixturedef.argname, {}).setdefault(fixturedef.baseid, recorder.Uses())
    before = recorder.switch(shared)
    yield
    recorder.switch(before)


@pytest.hookimpl(hookwrapper=True, trylast=True)
def pytest_runtest_makereport(call: Any) -> Iterator[None]:
    """Describing a failure parses the source of every frame."""
    with recorder.paused() if call.excinfo else contextlib.nullcontext():
        yield


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    reports.append(report)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Iterator[None]:
    reports.clear()
    recorder.has_begun_tests = True
    experiment.begin_case()
    uses, request = recorder.Uses(), getattr(item, "_request", None)
    before = recorder.switch(uses)
    outcome: Any = yield
    recorder.switch(before)
    experiment.end_case(file_of(item), case_of(item))
    if outcome.excinfo is not None or not reports:
        return
    for name in {*getattr(item, "fixturenames", ()), *getattr(request, "fixturenames", ())}:
        for place, shared in fixtures.get(name, {}).items():
            if item.nodeid.startswith(place) or place == ".":
                uses.add(shared)
                uses.shares_fixture |= bool(shared.entered)
    has_passed = any(report.when == "call" and not report.skipped for report in reports)
    has_run = has_passed or any(hasattr(report, "wasxfail") and report.when == "call" for report in reports)
    verdict = "failed" if any(report.failed for report in reports) else "passed" if has_run else "skipped"
    file, case = file_of(item), case_of(item)
    recorder.emit("result", file=file, case=case, verdict=verdict, seconds=sum(it.duration for it in reports))
    recorder.emit("case", file=file, case=case, uses=uses.as_json())


@pytest.hookimpl(trylast=True)
def pytest_sessionfinish() -> None:
    recorder.finish()
