"""Follows unittest's loader: which files it takes up, which test comes from which, and why a file does not load."""

from __future__ import annotations

import fnmatch
import os
import sys
import unittest
from collections.abc import Callable
from typing import Any

from assay_shared import exceptions

from assay_unittest.cases import ref_of, stands_for_a_module, tests_in
from assay_unittest.patching import wrap
from assay_unittest.selection import Selection


class Loading:
    def __init__(self, wanted: Any, selection: Selection, send: Callable[[dict[str, Any]], None]) -> None:
        self._wanted = wanted
        self._selection = selection
        self._send = send
        self._roots: list[str] | None = wanted.get("roots")
        self._file: str | None = None
        self._taken_up: set[str] = set()
        # While a module loads or a test runs, any loader or suite at work is the project's own.
        self.importing = 0
        self.is_paused = False
        for name, around in [
            ("discover", self._discover),
            ("_match_path", self._match_path),
            ("_find_test_path", self._find_test_path),
            ("loadTestsFromModule", self._load_module),
        ]:
            wrap(unittest.TestLoader, name, self._unless_paused(around))
        wrap(unittest.loader, "_make_failed_test", self._unless_paused(self._make_failed_test))

    def _unless_paused(self, around: Callable[..., Any]) -> Callable[..., Any]:
        return lambda call, *args, **named: call(*args, **named) if self.is_paused else around(call, *args, **named)

    def _discover(self, discover: Any, loader: Any, start_dir: str, *args: Any, **kwargs: Any) -> Any:
        roots, self._roots = self._roots, None
        if not roots or start_dir != ".":
            return discover(loader, start_dir, *args, **kwargs)
        return loader.suiteClass([discover(loader, root, args[0] if args else "test*.py", root) for root in roots])

    def _match_path(self, matches: Any, loader: Any, name: str, path: str, pattern: str) -> bool:
        if self._wanted.get("pattern"):
            return fnmatch.fnmatch(name, self._wanted["pattern"])
        # With no command of the project's, a file counts by what it holds.
        is_ours = "roots" in self._wanted and (path in self._wanted["testCaseFiles"] or path in self._wanted["paths"])
        return is_ours or matches(loader, name, path, pattern)

    def _find_test_path(self, find: Any, loader: Any, path: str, pattern: str, *args: Any, **kwargs: Any) -> Any:
        is_package = os.path.isfile(os.path.join(path, "__init__.py"))
        if not is_package and not (path.endswith(".py") and loader._match_path(os.path.basename(path), path, pattern)):
            return find(loader, path, pattern, *args, **kwargs)
        if not self._selection.may_need(path, pattern):
            return None, False
        outer, file = self._file, os.path.join(path, "__init__.py") if is_package else path
        self._file = file
        self._taken_up.add(os.path.realpath(file))
        self._send({"type": "loading", "file": file})
        self.importing += 1
        try:
            suite, enters = find(loader, path, pattern, *args, **kwargs)
        finally:
            self.importing -= 1
            self._file = outer
        for test in tests_in(suite):
            ref_of(test, file)
        self._send({"type": "loaded", "file": file})
        return suite, enters

    def _load_module(self, load: Any, loader: Any, module: Any, *args: Any, **kwargs: Any) -> Any:
        suite = load(loader, module, *args, **kwargs)
        for test in tests_in(suite):
            ref_of(test, getattr(module, "__file__", None))
        return suite

    def _make_failed_test(self, make: Any, name: str, exception: BaseException, *args: Any) -> Any:
        """The made-up test has only the text of the error."""
        problem = exceptions.describe(sys.exc_info()[1] or exception)
        suite, message = make(name, exception, *args)
        own = [frame["file"] for frame in problem["frames"] if not frame.get("library")]
        in_module = [file for file in own if os.path.basename(file) == f"{name.rpartition('.')[2]}.py"]
        for test in filter(stands_for_a_module, tests_in(suite)):
            vars(test)["_assay_problem"] = problem
            ref_of(test, self._file or next(iter(in_module or own[-1:]), os.getcwd()))
        return suite, message

    def uncollected(self) -> list[str]:
        """The files that seem to hold `TestCase`s, and were never imported."""
        modules = [vars(module).get("__file__") for module in list(sys.modules.values()) if type(module) is type(sys)]
        wanted = {os.path.realpath(file) for file in self._wanted["testCaseFiles"]} - self._taken_up
        return sorted(wanted and wanted - {os.path.realpath(file) for file in modules if isinstance(file, str)})
