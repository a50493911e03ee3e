"""Follows unittest's loader: which files it takes up, which test comes from which, and why a file does not load."""

from __future__ import annotations

import contextlib
import fnmatch
import importlib.util
import os
import sys
import unittest
from collections.abc import Callable, Iterator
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
        self._more_files: list[str] = wanted["moreFiles"]
        self._file: str | None = None
        self._taken_up: set[str] = set()
        # While a test runs, any loader at work is the test's own.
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
        """Adds the files that discovery cannot reach, unless the caller has said where to look."""
        files, self._more_files = self._more_files, []
        suite = discover(loader, start_dir, *args, **kwargs)
        loaded = {ref_of(test)["file"] for test in tests_in(suite)}
        for file in files if start_dir == "." else ():
            if file not in loaded and self._selection.may_need(file, "*"):
                with self._taking_up(file):
                    suite.addTest(self._claimed(_load_file(loader, file), file))
        return suite

    def _match_path(self, matches: Any, loader: Any, name: str, path: str, pattern: str) -> bool:
        wanted = self._wanted.get("pattern")
        return fnmatch.fnmatch(name, wanted) if wanted else matches(loader, name, path, pattern)

    def _find_test_path(self, find: Any, loader: Any, path: str, pattern: str, *args: Any, **kwargs: Any) -> Any:
        is_package = os.path.isfile(os.path.join(path, "__init__.py"))
        if not is_package and not (path.endswith(".py") and loader._match_path(os.path.basename(path), path, pattern)):
            return find(loader, path, pattern, *args, **kwargs)
        if not self._selection.may_need(path, pattern):
            return None, False
        file = os.path.join(path, "__init__.py") if is_package else path
        with self._taking_up(file):
            suite, enters = find(loader, path, pattern, *args, **kwargs)
        return self._claimed(suite, file), enters

    @contextlib.contextmanager
    def _taking_up(self, file: str) -> Iterator[None]:
        outer, self._file = self._file, file
        self._taken_up.add(os.path.realpath(file))
        self._send({"type": "loading", "file": file})
        try:
            yield
        finally:
            self._file = outer
        self._send({"type": "loaded", "file": file})

    @property
    def is_importing(self) -> bool:
        return self._file is not None

    def _claimed(self, suite: Any, file: str | None) -> Any:
        for test in tests_in(suite):
            ref_of(test, file)
        return suite

    def _load_module(self, load: Any, loader: Any, module: Any, *args: Any, **kwargs: Any) -> Any:
        return self._claimed(load(loader, module, *args, **kwargs), getattr(module, "__file__", None))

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


def _load_file(loader: Any, file: str) -> Any:
    name = _module_name(file)
    try:
        return loader.loadTestsFromModule(importlib.import_module(name))
    except unittest.SkipTest as reason:
        return vars(unittest.loader)["_make_skipped_test"](name, reason, loader.suiteClass)
    except (Exception, SystemExit):
        return vars(unittest.loader)["_make_failed_import_test"](name, loader.suiteClass)[0]


def _module_name(file: str) -> str:
    """From the working folder, so that two files may share a name, or else from the folder above the file's package.

    That folder goes last on the path, where it serves a file's neighbours and hides no other module.
    """
    root = os.path.dirname(file)
    while os.path.isfile(os.path.join(root, "__init__.py")) and root != os.getcwd():
        root = os.path.dirname(root)
    is_importable = root in sys.path or os.path.basename(root) in ("src", "lib")
    if root not in sys.path:
        sys.path.append(root)
    top = os.path.relpath(file).split(os.sep)[0]
    # A folder named `test` is hidden by the standard library's.
    spec = None if "." in top else importlib.util.find_spec(top)
    places = getattr(spec, "submodule_search_locations", None) or []
    is_ours = any(os.path.abspath(str(place)) == os.path.abspath(top) for place in places)
    is_in_package = root != os.path.dirname(file)
    start = os.getcwd() if is_ours and not (is_in_package and is_importable) else root
    return os.path.splitext(os.path.relpath(file, start))[0].replace(os.sep, ".")
