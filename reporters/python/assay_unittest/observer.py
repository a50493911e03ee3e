"""Reports what one of unittest's result objects is told. Outcomes are unittest's own."""

from __future__ import annotations

import contextlib
import inspect
import os
import re
import sys
import unittest
from collections.abc import Callable
from os import fstat, lseek, read  # bound now, because tests patch os
from time import perf_counter
from typing import Any

from assay_shared import exceptions

from assay_unittest import problems
from assay_unittest.cases import ref_of, stands_for_a_module
from assay_unittest.patching import wrap

_OUTCOMES = {
    "addSuccess": "passed",
    "addFailure": "failed",
    "addError": "error",
    "addSkip": "skipped",
    "addExpectedFailure": "xfailed",
    "addUnexpectedSuccess": "failed",
    "addSubTest": "failed",
}
_PHASES = {"setUp": "setup", "asyncSetUp": "setup", "tearDown": "teardown", "asyncTearDown": "teardown"}
# How unittest names a fixture that failed.
_FIXTURE = re.compile(r"(setUp|tearDown)(Class|Module) \((.*)\)")

_current: Observer | None = None


def inspector_of(wanted: Any) -> Any:
    """Starts it, if the run is for `inspect`. For `mutate`, the probes stand in its place."""
    if wanted["mutating"]:
        from assay_mutate.probes import probes_for

        return probes_for(wanted["mutating"]["log"])
    if not wanted["inspect"]:
        return None
    from assay_inspect.inspector import inspector_for

    return inspector_for(wanted)


class Printed:
    """Reads what a test printed back from the file that this process prints to, so that nothing is redirected."""

    def __init__(self, path: str) -> None:
        self._descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0))
        self._streams = (sys.stdout, sys.stderr)
        self._start = 0

    def restart(self) -> None:
        with contextlib.suppress(OSError, ValueError):  # a test closed a stream
            for stream in self._streams:
                stream.flush()
            self._start = fstat(self._descriptor).st_size

    def take(self) -> str:
        start = self._start
        self.restart()
        with contextlib.suppress(OSError):
            lseek(self._descriptor, max(start, self._start - exceptions.MOST_TEXT), os.SEEK_SET)
            return read(self._descriptor, exceptions.MOST_TEXT).decode(errors="replace")
        return ""


class Observer:
    def __init__(
        self, result: Any, tests: list[Any], wanted: Any, send: Callable[[Any], None], printed: Printed | None
    ) -> None:
        global _current
        _current = self
        self._result = result
        self._send = send
        self._printed = printed
        self._shows_output = wanted["showsOutput"]
        self._inspector = inspector_of(wanted)
        # The tests that have not started, by their class.
        self._waiting: dict[type, dict[str, Any]] = {}
        self._files = {type(test): ref_of(test)["file"] for test in tests}
        for test in tests:
            self._waiting.setdefault(type(test), {})[ref_of(test)["key"]] = ref_of(test)
        self._started = perf_counter()
        self._is_adding = False
        self._own = {name: vars(result).get(name) for name in ("startTest", "stopTest", *_OUTCOMES)}
        wrap(result, "startTest", self._start)
        wrap(result, "stopTest", self._stop)
        for name in filter(lambda each: hasattr(result, each), _OUTCOMES):
            wrap(result, name, lambda add, *given, name=name: self._add(name, add, given))

    def close(self) -> None:
        """The result may serve another suite."""
        global _current
        _current = None
        for name, own in self._own.items():
            vars(self._result).pop(name, None)
            vars(self._result).update({name: own} if own else {})

    def _start(self, start: Any, test: Any) -> None:
        if not stands_for_a_module(test):
            self._send({"type": "start", **ref_of(test)})
        start(test)
        if self._printed:
            self._printed.restart()
        if self._inspector:
            self._inspector.begin(ref_of(test))
        self._started = perf_counter()

    def _stop(self, stop: Any, test: Any) -> None:
        if self._inspector:
            self._inspector.end()
        stop(test)
        self._waiting.get(type(test), {}).pop(ref_of(test)["key"], None)
        self._send({"type": "finish", **ref_of(test)})

    def _add(self, name: str, add: Any, given: tuple[Any, ...]) -> None:
        # A result class may pass one outcome on as another.
        if self._is_adding or (name == "addSubTest" and given[-1] is None):
            return add(*given)
        self._report(name, given)
        self._is_adding = True
        try:
            add(*given)
        finally:
            self._is_adding = False
        if self._printed:
            self._printed.restart()  # without the runner's own mark for the outcome

    def _report(self, name: str, given: tuple[Any, ...]) -> None:
        subject = given[1] if name == "addSubTest" else given[0]
        test = getattr(subject, "test_case", subject) if hasattr(subject, "_subDescription") else subject
        event = {
            "type": "result",
            "outcome": _OUTCOMES[name],
            "seconds": perf_counter() - self._started,
            "goesOn": True,
        }
        if name == "addSubTest" and not issubclass(given[-1][0], test.failureException):
            event["outcome"] = "error"
        if name == "addUnexpectedSuccess":
            event["problem"] = {"message": "Unexpected success: the test is marked expectedFailure, and passed."}
        elif event["outcome"] in ("failed", "error"):
            event["problem"] = problem = vars(test).get("_assay_problem") or problems.describe(given[-1][1], test)
            problem["output"] = self._output()
            names = [frame.get("name") for frame in problem["frames"] if not frame.get("library")]
            event["phase"] = _PHASES.get(names[0]) if names else None
        elif self._shows_output:
            event["output"] = self._output()

        if subject is not test:
            event["phase"] = f"subtest {subject._subDescription()}"
        if stands_for_a_module(test):
            event["phase"] = "load"
        fixture = None if isinstance(test, unittest.TestCase) else _FIXTURE.fullmatch(str(test))
        if fixture:
            self._report_fixture(event, *fixture.groups())
        else:
            self._send({key: value for key, value in {**event, **ref_of(test)}.items() if value is not None})

    def _report_fixture(self, event: dict[str, Any], step: str, scope: str, name: str) -> None:
        """A class's or module's set-up has one outcome, and its tests then get none."""
        suffix = ".{0.__qualname__}" if scope == "Class" else ""
        kinds = [kind for kind in self._files if kind.__module__ + suffix.format(kind) == name]
        ref = {"file": self._files[kinds[0]] if kinds else os.getcwd(), "key": "fixture"}
        if kinds and scope == "Class":
            ref["name"] = kinds[0].__name__
        self._send({**event, **ref, "seconds": 0, "phase": _PHASES[step], "outsideTests": True})
        left = [test for kind in kinds if step == "setUp" for test in self._waiting.pop(kind, {}).values()]
        if event["outcome"] == "skipped":
            self._send({"type": "selected", "count": -len(left)})
            return
        for test in left:
            self._send({"type": "blocked", **test})

    def _output(self) -> str:
        buffers = [getattr(self._result, name, None) for name in ("_stdout_buffer", "_stderr_buffer")]
        held = "".join(each.getvalue() for each in buffers if each and not each.closed)
        return (held + (self._printed.take() if self._printed else ""))[-exceptions.MOST_TEXT :].rstrip()


def unobserved(run: Any, *args: Any) -> Any:
    """For a suite whose workers report their own tests, and tell this process's result only later."""
    observer = _current
    if not observer:
        return run(*args)
    send, observer._send = observer._send, lambda _event: None
    try:
        return run(*args)
    finally:
        observer._send = send


def _set_class_up(set_up: Any, suite: Any, test: Any, result: Any) -> None:
    """So that a hang or an exit in `setUpClass` names the class."""
    observer = _current
    is_new = type(test) is not getattr(result, "_previousTestClass", None) and not stands_for_a_module(test)
    if not observer or result is not observer._result or not is_new:
        return set_up(suite, test, result)
    ref = {"file": ref_of(test)["file"], "name": type(test).__name__, "key": "fixture"}
    observer._send({"type": "start", **ref})
    if observer._printed:
        observer._printed.restart()
    set_up(suite, test, result)
    observer._send({"type": "finish", **ref})


def _call_test(call: Any, test: Any, method: Any) -> Any:
    """unittest passes a test whose body it never runs. A class that can run one overrides this method."""
    is_ours = _current is not None and "_assay_ref" in vars(test)
    if is_ours and inspect.iscoroutinefunction(method):
        raise TypeError("This test is async, and its class never awaits it. Use unittest.IsolatedAsyncioTestCase.")
    if is_ours and inspect.isgeneratorfunction(method):
        raise TypeError("This test has a yield, so unittest never runs its body.")
    return call(test, method)


wrap(unittest.TestCase, "_callTestMethod", _call_test)
wrap(unittest.TestSuite, "_handleClassSetUp", _set_class_up)
