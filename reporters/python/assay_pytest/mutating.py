"""For `mutate`: tells the probes which test is running, and runs tests in forks."""

from __future__ import annotations

import os
from collections.abc import Callable, Generator
from typing import Any

import pytest
from assay_mutate.probes import probes_for

from assay_pytest.selection import name_in_file


def _ref_of(item: pytest.Item) -> dict[str, Any]:
    return {"file": str(item.path), "name": name_in_file(item.nodeid)}


class Probing:
    def __init__(self, log: str) -> None:
        self._probes = probes_for(log)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, None, None]:
        self._probes.begin(_ref_of(item))
        yield
        self._probes.end()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Generator[None, None, None]:
        """A wider fixture is set up in one test, and serves others."""
        test = self._probes.running if fixturedef.scope != "function" else None
        if test:
            self._probes.end()
        yield
        if test:
            self._probes.begin(test)


class Forking:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._has_failed = False

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        from assay_mutate.forks import serve, tests_named

        real = {path: os.path.realpath(path) for path in {item.path for item in session.items}}
        known = [(real[item.path], name_in_file(item.nodeid), item) for item in session.items]

        def run_tests(request: dict[str, Any], on_start: Callable[[dict[str, Any]], None]) -> str:
            chosen = tests_named(request, known)
            return self._run(session, chosen, on_start) if chosen else "refused"

        serve(self._folder, run_tests)
        return True

    def _run(self, session: Any, items: list[pytest.Item], on_start: Callable[[dict[str, Any]], None]) -> str:
        session.config.option.tbstyle = "no"
        try:
            for item, following in zip(items, [*items[1:], None]):
                on_start(_ref_of(item))
                item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
                if self._has_failed:
                    return "failed"
            return "passed"
        finally:
            session._setupstate.teardown_exact(None)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._has_failed = self._has_failed or report.failed
