"""Joins each top-level suite that the project's command runs, whichever runner and result class it uses."""

from __future__ import annotations

import unittest
import warnings
from collections.abc import Callable
from typing import Any

from assay_trace.watch import Watch

from assay_unittest.cases import members_of, ref_of, stands_for_a_module, tests_in
from assay_unittest.loading import Loading
from assay_unittest.observer import Observer, Printed
from assay_unittest.patching import wrap
from assay_unittest.recording import Recording
from assay_unittest.selection import Selection

_MOST_WARNINGS = 10_000


class Session:
    def __init__(self, wanted: Any, send: Callable[[dict[str, Any]], None]) -> None:
        self._wanted = wanted
        self._send = send
        self._selection = Selection(wanted)
        self._loading = Loading(wanted, self._selection, send)
        self._printed = Printed(wanted["output"])
        self._recording = wanted["record"] and Recording(Watch(wanted["record"], wanted["scratch"], send))
        self._failures = 0
        self._warnings = 0
        self.is_running = False
        self._is_stopped = False
        self._has_failed = False
        self.has_started = False
        wrap(unittest.BaseTestSuite, "__call__", self._run)
        wrap(unittest.TestSuite, "run", self._run)

    def select(self, suite: Any) -> None:
        """Leaves only the tests that are to run. A listing runs none, but those that report a broken module."""
        self._selection.prune(suite)
        if self._recording:
            self._recording.prune(suite)
        if not self._wanted["listing"]:
            return
        tests = list(tests_in(suite))
        for ref in (ref_of(test) for test in tests if not stands_for_a_module(test)):
            outer, _, leaf = ref["name"].rpartition("::")
            self._send({"type": "listed", "file": ref["file"], "name": ref["name"], "suite": outer, "leaf": leaf})
        members_of(suite)[:] = filter(stands_for_a_module, tests)

    def _run(self, run: Any, suite: Any, result: Any, *args: Any, **kwargs: Any) -> Any:
        if self.is_running or self._loading.is_importing:
            return run(suite, result, *args, **kwargs)
        self.select(suite)
        tests = list(tests_in(suite))
        for file in {ref_of(test)["file"] for test in tests}:
            self._send({"type": "loading", "file": file})
        self._send({"type": "loaded"})
        self._send({"type": "selected", "count": sum(not stands_for_a_module(test) for test in tests)})
        forks = (self._wanted["mutating"] or {}).get("requests")
        if forks:
            from assay_unittest.forking import serve_forks

            self.is_running = True
            serve_forks(forks, tests)
            return result
        observer = Observer(result, tests, self._wanted, self._send, self._printed)
        del tests  # the suite frees each test once it has run
        for name in ("addError", "addFailure", "addUnexpectedSuccess", "addSubTest"):
            if hasattr(result, name) and self._wanted.get("maxfail"):
                wrap(result, name, lambda add, *given: self._count(result, add, given))
        if self._recording:
            self._recording.follow(result)
        if self._is_stopped:
            result.stop()
        shown = warnings.showwarning
        wrap(warnings, "showwarning", self._show_warning)
        self.has_started = self.is_running = self._loading.is_paused = True
        # If this raises, as with sys.exit in setUpClass, the run stays unfinished.
        outcome = run(suite, result, *args, **kwargs)
        self.is_running = self._loading.is_paused = False
        warnings.showwarning = shown
        observer.close()
        self._has_failed = self._has_failed or not result.wasSuccessful()
        if result.shouldStop:
            self._is_stopped = True
            self._send({"type": "stopped", "reason": "Stopped at the failure limit."})
        return outcome

    def _count(self, result: Any, add: Callable[..., None], given: tuple[Any, ...]) -> None:
        add(*given)
        self._failures += given[-1] is not None  # a subtest that passed has no error
        if self._failures >= self._wanted["maxfail"]:
            result.stop()

    def _show_warning(self, show: Any, message: object, category: type, file: str, line: int, *more: Any) -> None:
        self._warnings += 1
        if self._warnings <= _MOST_WARNINGS:
            text = f"{category.__name__}: {message}"[:2000]
            self._send({"type": "warning", "message": text, "file": file, "line": line})
        show(message, category, file, line, *more)

    def finish(self) -> None:
        if self.is_running:
            return
        if self._recording:
            self._recording.finish()
        files = self._loading.uncollected() if self.has_started else []
        if files:
            remedy = "The test command does not reach them: see its arguments, and each folder's __init__.py."
            self._send({"type": "uncollected", "files": files, "remedy": remedy})
        for missing in self._selection.missing() if self.has_started else ():
            self._send({"type": "missing", **missing})
        self._send({"type": "deselected", "count": self._selection.deselected})
        # A project's script may run several suites, and stop after one that fails.
        may_have_stopped = self._wanted["isOwnScript"] and self._has_failed and bool(files)
        self._send({"type": "end", "reachedAll": self.has_started and not may_have_stopped})
