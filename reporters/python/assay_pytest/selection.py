"""Selects tests by exact name.

Pytest's collector is given files only. Its own matching of node ids takes quadratic time, and refuses the whole run
when one of last time's failures has since been renamed.
"""

from __future__ import annotations

import difflib
import os
from collections.abc import Generator
from typing import Any

import pytest


def name_in_file(nodeid: str) -> str:
    return nodeid.partition("::")[2]


def _enclosing_names(name: str) -> list[str]:
    """`A::b[1]` is selected by `A`, `A::b` and itself."""
    parts = name.partition("[")[0].split("::")
    return [*("::".join(parts[: count + 1]) for count in range(len(parts))), name]


def widened(names: dict[str, list[str]], other_targets: list[str]) -> dict[str, list[str]]:
    """`names`, so that they hide nothing that a target in the runner's arguments asks for."""
    for target in other_targets:
        path, _, name = target.partition("::")
        path = os.path.realpath(path)
        if name and path in names:
            names = {**names, path: [*names[path], name]}
        elif not name:
            names = {file: each for file, each in names.items() if not (file + os.sep).startswith(path + os.sep)}
    return names


class FolderCache:
    """Pytest 8 and later collect a folder anew for each file that is named in it."""

    def __init__(self) -> None:
        self._reports: dict[pytest.Collector, pytest.CollectReport] = {}

    @pytest.hookimpl(tryfirst=True, specname="pytest_make_collect_report")
    def pytest_reuse_report(self, collector: pytest.Collector) -> pytest.CollectReport | None:
        return self._reports.get(collector)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, None]:
        outcome = yield
        if isinstance(collector, getattr(pytest, "Directory", ())) and not outcome.excinfo:
            self._reports[collector] = outcome.get_result()


class Selection:
    def __init__(self, names: dict[str, list[str]], allows_missing: bool) -> None:
        wanted = [(file, name) for file, in_file in names.items() for name in in_file]
        self._files = set(names)
        self._rank = {key: rank for rank, key in enumerate(wanted)}
        self._ancestors = {(file, outer) for file, name in wanted for outer in _enclosing_names(name)}
        self._unmatched = set(wanted)
        self._left_out: dict[str, list[str]] = {}
        self._real_paths: dict[object, str] = {}
        self._allows_missing = allows_missing
        self.missing: list[dict[str, Any]] = []
        self.deselected = 0

    def _file_of(self, node: pytest.Item | pytest.Collector) -> str:
        if node.path not in self._real_paths:
            self._real_paths[node.path] = os.path.realpath(node.path)
        return self._real_paths[node.path]

    def _selectors_of(self, node: pytest.Item | pytest.Collector) -> list[tuple[str, str]]:
        file = self._file_of(node)
        return [(file, name) for name in _enclosing_names(name_in_file(node.nodeid)) if (file, name) in self._rank]

    def _keeps(self, node: pytest.Item | pytest.Collector) -> bool:
        file, name = self._file_of(node), name_in_file(node.nodeid)
        if file not in self._files or not name:
            return True
        selectors = self._selectors_of(node)
        self._unmatched.difference_update(selectors)
        if selectors or (isinstance(node, pytest.Collector) and (file, name) in self._ancestors):
            return True
        self._left_out.setdefault(file, []).append(name)
        return False

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, None]:
        outcome = yield
        if not self._files or outcome.excinfo:
            return
        report = outcome.get_result()
        if report.passed:
            if self._file_of(collector) in self._files:
                report.result[:] = filter(self._keeps, report.result)
        else:  # its tests are not missing: the report says why there are none
            inside = self._file_of(collector) + os.sep
            self._unmatched = {key for key in self._unmatched if not (key[0] + os.sep).startswith(inside)}

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Generator[None, Any, None]:
        if self._files:
            self.missing = [self._describe(*key) for key in sorted(self._unmatched, key=self._rank.__getitem__)]
            if self.refuses:
                items.clear()
            elif all(self._file_of(item) in self._files for item in items):
                items.sort(key=lambda item: min(map(self._rank.__getitem__, self._selectors_of(item)), default=0))
        yield

    @property
    def refuses(self) -> bool:
        return bool(self.missing) and not self._allows_missing

    def _describe(self, file: str, name: str) -> dict[str, Any]:
        candidates = self._left_out.get(file, [])[:2000] if len(self._unmatched) <= 5 else []
        return {"file": file, "name": name, "similar": difflib.get_close_matches(name, candidates, n=1)}

    def pytest_deselected(self, items: list[pytest.Item]) -> None:
        self.deselected += len(items)

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        output = getattr(session.config, "workeroutput", None)
        if output is not None:
            output["assay"] = {"missing": self.missing, "deselected": self.deselected}
