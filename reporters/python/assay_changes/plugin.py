"""The hooks that record a run, and that leave out the tests which no edit has reached."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Generator
from pathlib import Path
from typing import Any

import pytest
from assay_pytest.selection import name_in_file
from assay_shared.settings import RecordSettings

from assay_changes import graph, tree
from assay_changes.outline import Outline, outline_of
from assay_changes.record import Record
from assay_changes.tracer import Tracer

_TEST = "test\0"


class Watch:
    """Begins before any project code is imported. Each xdist worker has its own."""

    def __init__(self, settings: RecordSettings, top: str) -> None:
        self.settings = settings
        self.top = top
        self.environment = tree.environment()
        self.stamps = tree.scan(top)
        self.outlines: dict[str, Outline | None] = {}
        self.tracer = Tracer(self.stamps, self.outline)

    def outline(self, path: str) -> Outline | None:
        if path not in self.outlines:
            self.outlines[path] = outline_of(path, self.settings["folder"])
        return self.outlines[path]


class Observer:
    """Tells the tracer which test, file or fixture is running, and applies the plan. It lives where the tests run."""

    def __init__(self, watch: Watch, plan: dict[str, Any]) -> None:
        self._watch = watch
        self._tracer = watch.tracer
        self._skipped_files: dict[str, int] = plan["files"]
        # For a file whose collection no edit has reached: the functions and classes that have a test to run.
        self._needed: dict[str, list[str]] = plan["needed"]
        self._names_to_collect: dict[pytest.Collector, set[str] | None] = {}
        self._skipped_tests = set(plan["tests"])
        self._passed_before = set(plan["later"])
        self._unaffected = 0
        self._files_left_out: set[str] = set()
        self._members: dict[str, list[str]] = {}
        self._broken: set[str] = set()
        self._shared_fixtures: set[str] = set()

    def _file_of(self, path: Path) -> str:
        return self._tracer.project_file(str(path)) or str(path)

    @pytest.hookimpl(tryfirst=True, specname="pytest_make_collect_report")
    def pytest_leave_file_out(self, collector: pytest.Collector) -> pytest.CollectReport | None:
        """Such a file is not even imported."""
        if not isinstance(collector, pytest.File) or collector.path.name == "__init__.py":
            return None
        file = self._file_of(collector.path)
        if file not in self._skipped_files or file in self._needed:
            return None
        self._files_left_out.add(file)
        return pytest.CollectReport(collector.nodeid, "passed", None, [])

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, collector: pytest.Collector, name: str) -> list[Any] | None:
        """Skips unaffected functions: generating their parameters can take longer than the affected tests."""
        if collector not in self._names_to_collect:
            file = self._file_of(collector.path)
            needed = set(self._needed.get(file, ())) if type(collector) is pytest.Module else None
            # A plugin may name its tests otherwise.
            is_known = needed and needed <= vars(collector.obj).keys()  # ty: ignore[unresolved-attribute]
            self._names_to_collect[collector] = needed if is_known else None
            if is_known:
                self._files_left_out.add(file)
        needed = self._names_to_collect[collector]
        return [] if needed and name not in needed else None

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, None]:
        if not isinstance(collector, (pytest.File, pytest.Class)):
            yield
            return
        file = self._file_of(collector.path)
        self._tracer.enter(graph.module(file), collector)
        outcome = yield
        self._tracer.leave(collector)
        if file not in self._files_left_out:
            self._members.setdefault(file, [])
        if outcome.excinfo or not outcome.get_result().passed:
            self._broken.add(file)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Generator[None, Any, None]:
        yield
        for item in items:
            self._members.setdefault(self._file_of(item.path), []).append(item.nodeid)
        if self._skipped_tests:
            skipped = [item for item in items if item.nodeid in self._skipped_tests]
            self._unaffected = sum(self._file_of(item.path) not in self._files_left_out for item in skipped)
            items[:] = [item for item in items if item.nodeid not in self._skipped_tests]
        if self._passed_before:
            items.sort(key=lambda item: item.nodeid in self._passed_before)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, Any, None]:
        self._tracer.enter(_TEST + item.nodeid, item)
        self._tracer.note(graph.module(self._file_of(item.path)))
        yield
        for name in self._shared_fixtures.intersection(getattr(item, "fixturenames", ())):
            self._tracer.note(f"fixture\0{name}")
        self._tracer.leave(item)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> Generator[None, Any, None]:
        if fixturedef.scope == "function":
            yield
            return
        name = f"fixture\0{fixturedef.argname}"
        self._shared_fixtures.add(fixturedef.argname)
        self._tracer.note(name)
        self._tracer.enter(name, fixturedef)
        for other in fixturedef.argnames:
            self._tracer.note(f"fixture\0{other}")
        # Finalizers run last to first, so these two stand around the fixture's own teardown.
        fixturedef.addfinalizer(lambda: self._tracer.leave(request))
        yield
        fixturedef.addfinalizer(lambda: self._tracer.enter(name, request))
        self._tracer.leave(fixturedef)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> None:
        """By now a test has also asked for the fixtures that it gets with `getfixturevalue`."""
        for name in self._shared_fixtures.intersection(getattr(getattr(item, "_request", None), "fixturenames", ())):
            self._tracer.note(f"fixture\0{name}")

    def findings(self) -> dict[str, Any]:
        whole = self._tracer.stop()
        modules, installed = graph.loaded_modules(self._tracer)
        edges = graph.edges_of(self._tracer, modules, set(self._members), self._watch.outline)
        return {
            "whole": whole,
            "edges": edges,
            "installed": installed,
            "written": self._tracer.written,
            "parts": {file: outline["parts"] for file, outline in self._watch.outlines.items() if outline},
            "members": {
                file: ids
                for file, ids in self._members.items()
                if file not in self._broken and file not in self._files_left_out
            },
            "unaffected": self._unaffected + sum(self._skipped_files[file] for file in self._files_left_out),
        }

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if hasattr(session.config, "workeroutput"):
            session.config.workeroutput["assay_changes"] = self.findings()


class Recorder:
    """Brings the record up to date, plans what to leave out, and stores what the run showed."""

    def __init__(self, watch: Watch, narrowed: bool, send: Callable[[dict[str, Any]], None]) -> None:
        self._watch = watch
        self._send = send
        self._narrowed = narrowed or watch.settings["filtered"]
        self._record = Record(os.path.join(watch.settings["folder"], watch.settings["name"] + ".record"))
        self._record.catch_up(watch.stamps, watch.environment, watch.outline)
        self._outcomes: dict[str, bool] = {}
        self._finished: set[str] = set()
        self._teardown_failed = False
        self._session: pytest.Session | None = None
        self._findings: list[dict[str, Any]] = []
        self.observer: Observer | None = None

    def plan(self, config: pytest.Config) -> dict[str, Any]:
        self._plan: dict[str, Any] = {"files": {}, "needed": {}, "tests": [], "later": []}
        if not self._watch.settings["select"]:
            return self._plan
        self._plan["later"] = list(self._record.ever_passed)
        reason = self._record.reason
        if getattr(config.option, "cov_source", None) and not config.option.no_cov:
            reason = "pytest-cov needs every test for its figures"
        if reason:
            self._send({"type": "note", "message": f"Ran everything: {reason}."})
            return self._plan
        self._plan["tests"] = list(self._record.passed)
        for file, ids in () if self._narrowed else self._record.members.items():
            affected = [test for test in ids if test not in self._record.passed]
            self._plan["files"][file] = len(ids) - len(affected)
            if affected:
                self._plan["needed"][file] = list({re.split(r"::|\[", name_in_file(test))[0] for test in affected})
        return self._plan

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["assay_plan"] = self._plan

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        found = getattr(node, "workeroutput", {}).get("assay_changes")
        if found:
            self._findings.append(found)

    @pytest.hookimpl(trylast=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        is_ok = report.outcome in ("passed", "skipped")
        self._outcomes[report.nodeid] = self._outcomes.get(report.nodeid, True) and is_ok
        if report.when == "teardown":
            self._finished.add(report.nodeid)
            # Pytest blames the last test for a shared fixture's teardown, whether or not it uses the fixture.
            self._teardown_failed = self._teardown_failed or report.failed

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        self._session = session
        if self.observer:
            self._findings.append(self.observer.findings())
        unaffected = max((each["unaffected"] for each in self._findings), default=0)
        self._send({"type": "unaffected", "count": unaffected})
        if unaffected and session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
            session.exitstatus = pytest.ExitCode.OK

    @pytest.hookimpl(trylast=True)
    def pytest_unconfigure(self) -> None:
        record = self._record
        depends_on: dict[str, set[str]] = {}
        for found in self._findings:
            for name, targets in found["edges"].items():
                if name.startswith(_TEST):
                    depends_on.setdefault(name[len(_TEST) :], set()).update(targets)
                else:
                    record.add_edges(name, targets)
            for path in set(found["installed"]) - record.installed.keys():
                record.installed[path] = tree.stamp_of(path)
            record.parts.update(found["parts"])
            if not self._narrowed:
                record.members.update(found["members"])
        is_whole = not self._teardown_failed and all(found["whole"] for found in self._findings)
        is_evidence = self._inputs_unchanged() and is_whole
        for test, is_ok in self._outcomes.items():
            passed = is_evidence and is_ok and test in self._finished
            record.set_outcome(test, depends_on.get(test) if passed else None)
        if not is_evidence:
            record.members.clear()
        # A plugin failed the session, as syrupy does for an unused snapshot, and would not in a run of fewer tests.
        if self._session and self._session.exitstatus == pytest.ExitCode.TESTS_FAILED and not self._session.testsfailed:
            record.withdraw_all()
        record.save()

    def _inputs_unchanged(self) -> bool:
        """Also records the files that the run wrote. If an input changed meanwhile, what the tests saw is unknown."""
        before, after = self._watch.stamps, tree.scan(self._watch.top)
        changed = {path for path in before.keys() | after.keys() if before.get(path) != after.get(path)}
        read = {
            name[5:]
            for each in self._findings
            for names in each["edges"].values()
            for name in names
            if changed and name.startswith("read\0")
        }
        inputs = {
            path
            for path in changed
            if path.endswith((".py", ".ini", ".toml", ".cfg")) or path in read or self._record.is_read(path)
        }
        written = {path for each in self._findings for path in each["written"]}
        # Any other change is left out of the record, so the next run sees it as an edit.
        for path in {path for path in changed - inputs if path in written or path not in before or path not in after}:
            if path in after:
                self._record.files[path] = [after[path], tree.content_of(path)]
            else:
                self._record.files.pop(path, None)
        for path in inputs & self._record.files.keys():
            self._record.files[path] = ["", ""]
            self._record.parts[path] = dict.fromkeys(self._record.parts.get(path, ()), "")
            if not self._record.parts[path]:
                del self._record.parts[path]
        return not inputs
