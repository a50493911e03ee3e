"""Attaches the facts of each failure to its report, in the process that ran the test.

xdist carries a report's attributes to the controller, where the exception itself is out of reach.
"""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Generator
from typing import Any

import pytest
from _pytest._code.code import ExceptionRepr
from assay_shared import exceptions

_ADVICE = re.compile(r"[Uu]se -vv? to (show|get (more|the full) diff)")
# Pytest explains `os.path.exists(name)` down to which function and module those are.
_ONLY_CODE = re.compile(r"\n \+ +(?:where|and) +(?:<(?:function|module|class|bound method|built-in) |environ\().*")
_NAMES_CODE = re.compile(r"<(?:function|built-in (?:method|function)) ([\w.<>]+?)(?: [^<>]*)?>(?=\()")


def problem_in(report: Any) -> dict[str, Any]:
    """What went wrong in a failed report, also one that another plugin made."""
    problem = dict(getattr(report, "assay_problem", None) or {"message": str(report.longrepr)[: exceptions.MOST_TEXT]})
    return {**problem, "output": output_of(report)}


def output_of(report: Any) -> str:
    streams = [text.rstrip("\n")[-exceptions.MOST_TEXT :] for _, text in report.sections]
    return "\n".join(streams)[-exceptions.MOST_TEXT :]


class ProblemRecorder:
    def __init__(self) -> None:
        self._comparison: list[str] = []

    @pytest.hookimpl(hookwrapper=True)
    def pytest_assertrepr_compare(self, left: object, right: object) -> Generator[None, Any, None]:
        """Saves the explanation of a comparison before pytest cuts it to eight lines."""
        outcome = yield
        if not outcome.excinfo:
            first, *rest = next((lines for lines in outcome.get_result() if lines), [""])
            self._comparison = [first, *_invisible_difference(left, right), *rest]

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
        outcome = yield
        if outcome.excinfo:
            return
        report = outcome.get_result()
        if call.when == "call" or not report.passed:
            self._note_file(item, report)
        if report.failed:
            with contextlib.suppress(Exception):  # the report's own text is the fallback
                report.assay_problem = self._describe(item, call, report)

    def _note_file(self, item: pytest.Item, report: Any) -> None:
        """The controller cannot tell from a node id where a file outside the rootdir is."""
        if hasattr(item.config, "workerinput") and item.config.rootpath not in item.path.parents:
            report.assay_file = str(item.path)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self) -> Generator[None, Any, None]:
        outcome = yield
        report = None if outcome.excinfo else outcome.get_result()
        if report is None or not report.failed:
            return
        with contextlib.suppress(Exception):
            error = report.call.excinfo.value
            if isinstance(error, pytest.Collector.CollectError) or type(error).__name__ == "ConftestImportFailure":
                error = error.__cause__ if isinstance(error.__cause__, Exception) else None
            if error is not None and type(error).__name__ != "ImportPathMismatchError":
                report.assay_problem = exceptions.describe(error)

    def _describe(self, item: pytest.Item, call: pytest.CallInfo[None], report: pytest.TestReport) -> dict[str, Any]:
        if call.excinfo is None:  # a strict xfail that passed
            return {"message": str(report.longrepr), "frames": _definition_of(item)}
        error = call.excinfo.value
        if isinstance(error, pytest.FixtureLookupError):
            return {"message": _lookup_message(report.longrepr), "frames": _definition_of(item)}
        if hasattr(report.longrepr, "reprlocation_lines"):
            return _doctest_problem(item, error, report.longrepr)
        problem = exceptions.describe(error, getattr(item, "originalname", None))
        if not isinstance(report.longrepr, ExceptionRepr):  # a custom item words its own failures
            return {"message": str(report.longrepr)[: exceptions.MOST_TEXT]}
        if not any(frame["file"] == str(item.path) for frame in problem["frames"]):
            problem["frames"][:0] = _definition_of(item)
        if isinstance(error, AssertionError):
            problem["message"] = _NAMES_CODE.sub(r"\1", _ONLY_CODE.sub("", problem["message"]))
            self._separate_comparison(problem)
        return problem

    def _separate_comparison(self, problem: dict[str, Any]) -> None:
        if len(self._comparison) < 2:
            return
        lead, found, rest = problem["message"].partition("assert " + self._comparison[0])
        if found:
            where = [line for line in rest.splitlines() if line.startswith(" +")]
            problem["message"] = "\n".join([lead + found, *where])
            lines = [line for line in self._comparison[1:] if line and not _ADVICE.search(line)]
            problem["diff"] = "\n".join(lines)[: exceptions.MOST_TEXT]


def _invisible_difference(left: object, right: object) -> list[str]:
    """A diff of two texts does not show that they first differ in a control character."""
    if type(left) is not str or type(right) is not str:
        return []
    at = len(os.path.commonprefix([left, right]))
    if not any(side[at : at + 1] in ("\r", "\x1b", "\0") for side in (left, right)):
        return []
    around = slice(max(at - 10, 0), at + 10)
    return [f"At character {at}: {left[around]!r} != {right[around]!r}"]


def _definition_of(item: pytest.Item) -> list[dict[str, Any]]:
    file, line, _ = item.reportinfo()
    return [] if line is None or str(file) != str(item.path) else [{"file": str(file), "line": line + 1, "source": ""}]


def _lookup_message(longrepr: Any) -> str:
    return "\n".join(line.strip() for line in longrepr.errorstring.splitlines() if "pytest --fixtures" not in line)


def _doctest_problem(item: pytest.Item, error: BaseException, longrepr: Any) -> dict[str, Any]:
    failures: list[Any] = getattr(error, "failures", [error])
    first = failures[0]
    line = longrepr.reprlocation_lines[0][0].lineno
    frames = [{"file": str(item.path), "line": line}] if line else []
    if hasattr(first, "exc_info"):
        problem = exceptions.describe(first.exc_info[1])
        return {**problem, "frames": frames + problem["frames"]}
    messages = [
        f"{each.example.source.strip()}\nExpected: {each.example.want.strip()}\nGot: {each.got.strip()}"
        for each in failures
        if hasattr(each, "got")
    ]
    return {"message": "Doctest failed: " + "\n".join(messages), "frames": frames}
