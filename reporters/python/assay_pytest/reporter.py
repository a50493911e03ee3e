"""Streams the run's events. Under xdist this lives in the controller alone."""

from __future__ import annotations

import os
from collections.abc import Generator, Iterable, Sequence
from typing import Any

import pytest
from assay_shared import exceptions
from assay_shared.channel import Channel
from assay_shared.settings import Settings

from assay_pytest import other_plugins
from assay_pytest.problems import output_of, problem_in
from assay_pytest.selection import Selection, name_in_file

_OUTCOMES = {"passed", "failed", "skipped", "error", "xfailed", "xpassed"}
_MOST_WARNINGS = 10_000


class Reporter:
    def __init__(self, config: pytest.Config, settings: Settings, selection: Selection) -> None:
        self._config = config
        self._settings = settings
        self._selection = selection
        self._send = Channel(settings["events"]).send
        self._root = str(config.rootpath) + os.sep
        self._paths: dict[str, str] = {}
        # By the first part of a node id, as remote workers name them.
        self.remote_files: dict[str, str] = {}
        self._last_status: tuple[object, str] = (None, "")
        self._announced = False
        self._warnings = 0

    def _test(self, nodeid: str) -> dict[str, Any]:
        file, _, name = nodeid.partition("::")
        if "@" in name and name.rfind("@") > name.rfind("]") and self._config.getoption("dist", None) == "loadgroup":
            name = name.rpartition("@")[0]
        return {"file": self._paths.get(nodeid) or self.remote_files.get(file) or self._root + file, "name": name}

    def _send_all(self, events: Iterable[dict[str, Any]]) -> None:
        for event in events:
            self._send(event)

    def pytest_sessionstart(self) -> None:
        self._send_all(other_plugins.seed(self._config))
        self._send_all(other_plugins.floor(self._config, self._settings["liftsFloor"]))
        self._send_all(other_plugins.uncollected(self._config, self._settings["testCaseFiles"]))
        self._send_all(other_plugins.uncollected_suite(self._config, self._settings["mcpSuite"]))
        if self._config.getoption("capture", "no") == "no":
            self._send({"type": "uncaptured"})
        # Nobody watches the terminal's progress, and it costs a quick test as much as these events do.
        terminal = self._config.pluginmanager.get_plugin("terminalreporter")
        if type(terminal).__name__ == "TerminalReporter":
            vars(terminal).update(_show_progress_info=False, flush=lambda: None)

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        if isinstance(collector, pytest.File):
            self._paths[collector.nodeid] = str(collector.path)
            self._send({"type": "loading", "file": str(collector.path)})

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        test = self._test(report.nodeid)
        if report.failed:
            self._send({"type": "result", **test, "outcome": "error", "phase": "load", "problem": problem_in(report)})
        elif report.skipped:
            self._send({"type": "result", **test, "outcome": "skipped", "phase": "load"})

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._send({"type": "loaded"})
        # A node id does not lead to a file outside the rootdir.
        self._paths = {item.nodeid: str(item.path) for item in session.items}
        if self._settings["listing"]:
            self._list(session.items)
        elif self._config.getoption("collectonly"):
            self._send({"type": "fatal", "message": "--collect-only runs no tests. Remove it, or use discover_tests."})
        else:
            self._announced = True
            self._send({"type": "selected", "count": len(self._paths)})

    def _list(self, items: Sequence[pytest.Item]) -> None:
        for item in items:
            name = name_in_file(item.nodeid)
            suite = name.partition("[")[0].rpartition("::")[0]
            leaf = name[len(suite) + 2 :] if suite else name
            self._send({"type": "listed", "file": str(item.path), "name": name, "suite": suite, "leaf": leaf})

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["assay"] = self._settings

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: Sequence[str]) -> None:
        if not self._announced:  # every worker collects the same tests
            self._announced = True
            self._send({"type": "selected", "count": len(set(ids))})

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        collected = getattr(node, "workeroutput", {}).get("assay")
        if collected:
            self._selection.missing = collected["missing"]
            self._selection.deselected = collected["deselected"]

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._send({"type": "start", **self._test(nodeid)})

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        self._send({"type": "finish", **self._test(nodeid)})

    @pytest.hookimpl(hookwrapper=True)
    def pytest_report_teststatus(self, report: pytest.TestReport) -> Generator[None, Any, None]:
        """Listens to the answer that the terminal gets: asking again is not free of side effects."""
        outcome = yield
        if not outcome.excinfo and outcome.get_result():
            self._last_status = (report, outcome.get_result()[0])

    def _category(self, report: pytest.TestReport) -> str:
        if self._last_status[0] is not report:
            status = self._config.hook.pytest_report_teststatus(report=report, config=self._config)
            return status[0] if status else report.outcome if report.when == "call" else ""
        return self._last_status[1]

    @pytest.hookimpl(trylast=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        category = self._category(report)
        if not category and not report.failed:
            return
        test = self._test(report.nodeid)
        test["file"] = getattr(report, "assay_file", test["file"])
        if category == "rerun":
            self._send({"type": "retry", **test, "problem": problem_in(report)})
            return
        is_subtest = hasattr(report, "context")
        if category not in _OUTCOMES:  # a plugin's own category
            if not report.failed and (is_subtest or report.when != "call"):
                return
            category = report.outcome
        if not report.count_towards_summary and not report.failed:
            return
        worker_died = report.when not in ("setup", "call", "teardown")
        event = {"type": "result", **test, "outcome": category, "seconds": report.duration, "goesOn": not worker_died}
        if is_subtest:
            event["phase"] = "subtest " + getattr(report, "head_line", "").partition(" ")[2]
        elif report.when != "call":
            event["phase"] = "crash" if worker_died else report.when
        if category in ("failed", "error"):
            event["problem"] = problem = problem_in(report)
            if problem.get("own_fault"):
                event = {"type": "fault", "message": problem["own_fault"]}
        elif self._settings["showsOutput"]:
            event["output"] = output_of(report)
        self._send(event)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: Any) -> Generator[None, Any, None]:
        """Nobody reads the terminal's account of the failures, and its time grows with their square."""
        self._config.option.tbstyle = "no"
        terminalreporter.reportchars = ""
        yield

    def pytest_warning_recorded(self, warning_message: Any) -> None:
        self._warnings += 1
        if self._warnings <= _MOST_WARNINGS:
            message = f"{warning_message.category.__name__}: {warning_message.message}"[:2000]
            place = {"file": warning_message.filename, "line": warning_message.lineno}
            self._send({"type": "warning", "message": message, **place})

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        error = excinfo.value
        reason = f"pytest.exit: {error.msg}" if isinstance(error, pytest.exit.Exception) else str(error)
        self._send({"type": "stopped", "reason": reason or type(error).__name__})

    def pytest_internalerror(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        problem = exceptions.describe(excinfo.value)
        if problem["own_fault"]:
            self._send({"type": "fault", "message": problem["own_fault"]})
        else:
            self._send({"type": "fatal", "message": "pytest had an internal error", "problem": problem})

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None, Any, None]:
        for missing in self._selection.missing:
            self._send({"type": "missing", **missing})
        if self._selection.refuses:
            session.exitstatus = pytest.ExitCode.USAGE_ERROR
        if session.shouldfail:
            self._send({"type": "stopped", "reason": str(session.shouldfail)})
        self._send({"type": "deselected", "count": self._selection.deselected})
        self._send_all(other_plugins.floor_verdict(self._config))
        self._send({"type": "end", "reachedAll": self._announced})
        yield
        if not self._settings["listing"]:
            self._send_all(other_plugins.snapshots(self._config))
