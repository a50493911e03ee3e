"""For `mutate`: runs some of a loaded suite's tests in a fork, for each request."""

from __future__ import annotations

import os
import unittest
from collections.abc import Callable
from typing import Any

from assay_mutate.forks import Test, serve, tests_named

from assay_unittest.cases import ref_of


class _Result(unittest.TestResult):
    def __init__(self, on_start: Callable[[Test], None]) -> None:
        super().__init__()
        self.failfast = True
        self._on_start = on_start

    def startTest(self, test: Any) -> None:
        self._on_start(ref_of(test))
        super().startTest(test)


def serve_forks(folder: str, tests: list[Any]) -> None:
    known = [(os.path.realpath(ref_of(test)["file"]), ref_of(test)["name"], test) for test in tests]

    def run_tests(request: dict[str, Any], on_start: Callable[[Test], None]) -> str:
        chosen = tests_named(request, known)
        if not chosen:
            return "refused"
        return "passed" if unittest.TestSuite(chosen).run(_Result(on_start)).wasSuccessful() else "failed"

    serve(folder, run_tests)
