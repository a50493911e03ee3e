"""Tells the watch which test, class or module is running, and leaves out the tests that Assay says to."""

from __future__ import annotations

import functools
import os
import sys
import unittest
from typing import Any

from assay_trace.places import file_of
from assay_trace.watch import Watch

from assay_unittest.cases import is_suite, members_of, ref_of, stands_for_a_module, tests_in
from assay_unittest.patching import wrap

_real_path = functools.cache(os.path.realpath)
# unittest looks these up in a test's module.
_MODULE_HOOKS = ("setUpModule", "tearDownModule", "load_tests")


def _test(test: Any) -> tuple[str, str]:
    return _real_path(ref_of(test)["file"]), ref_of(test)["name"]


def _fixture(kind: type, scope: str) -> str:
    return f"fixture\0{kind.__module__}" + (f".{kind.__qualname__}" if scope == "class" else "")


class Recording:
    def __init__(self, watch: Watch) -> None:
        self._watch = watch
        self._tracer = watch.tracer
        self._has_imported = False
        # By the key of each test that Assay was asked about.
        self._uses: dict[str, list[str]] = {}
        self._open: list[Any] = []
        self._result: object = None

    def prune(self, suite: Any) -> None:
        tests = [
            each for each in tests_in(suite) if not stands_for_a_module(each) and ref_of(each)["key"] not in self._uses
        ]
        if not tests:
            return
        files = {_test(each)[0] for each in tests}
        if not self._has_imported:
            self._has_imported = True
            self._watch.imported(files)
        left_out = self._watch.collected(files, [(*_test(each), self._shape(each)) for each in tests])
        self._remove(suite, left_out)

    def _remove(self, suite: Any, left_out: set[str]) -> None:
        members = members_of(suite)
        for member in filter(is_suite, members):
            self._remove(member, left_out)
        members[:] = [
            each
            for each in members
            if (
                members_of(each)
                if is_suite(each)
                else stands_for_a_module(each) or "\0".join(("test", *_test(each))) not in left_out
            )
        ]

    def _shape(self, test: Any) -> str:
        """A hash of its class, its method, and whatever the code that made it gave it."""
        kind, file = type(test), _test(test)[0]
        walk = self._watch.names.walk()
        walk.add([kind, getattr(kind, getattr(test, "_testMethodName", ""), None)], -1)
        is_doctest = hasattr(test, "_dt_test")
        walk.add(None if is_doctest else {name: each for name, each in vars(test).items() if name != "_assay_ref"})
        found = walk.result()
        uses = [f"name\0{each}" if "\0" in each else f"members\0{each}" for each in found.holds]
        module = self._watch.places.source(file_of(sys.modules.get(kind.__module__))) or file
        uses += [
            _fixture(kind, "class"),
            _fixture(kind, "module"),
            *(f"name\0{module}\0{each}" for each in _MODULE_HOOKS),
        ]
        if is_doctest:
            uses += ["*", f"read\0{_real_path(test._dt_test.filename or file)}"]
        if found.is_opaque or not self._tracer.follows_calls:
            uses.append(f"module\0{file}")
        self._uses[ref_of(test)["key"]] = uses
        return found.hash

    def follow(self, result: Any) -> None:
        """Django prepares each test before it starts, so a test owns all from the end of its class's set-up."""
        if self._result is None:
            wrap(unittest.TestSuite, "_handleModuleFixture", functools.partial(self._set_up, "module"))
            wrap(unittest.TestSuite, "_handleClassSetUp", functools.partial(self._set_up, "class"))
            wrap(unittest.TestSuite, "_tearDownPreviousClass", functools.partial(self._tear_down, "class"))
            wrap(unittest.TestSuite, "_handleModuleTearDown", functools.partial(self._tear_down, "module"))
        self._result = result

    def _set_up(self, scope: str, set_up: Any, suite: Any, test: Any, result: Any) -> None:
        if result is not self._result:
            return set_up(suite, test, result)
        self._as(_fixture(type(test), scope), set_up, suite, test, result)
        if scope == "class" and not stands_for_a_module(test):
            self._open.append(self._watch.test(*_test(test)))
            self._open[-1].__enter__()
            self._tracer.current.update(dict.fromkeys(self._uses.get(ref_of(test)["key"], ["any"]), 1))

    def _tear_down(self, scope: str, tear_down: Any, suite: Any, *args: Any) -> None:
        previous = getattr(args[-1], "_previousTestClass", None)
        if args[-1] is self._result:
            self.end_test()
        if args[-1] is not self._result or previous is None:
            return tear_down(suite, *args)
        self._as(_fixture(previous, scope), tear_down, suite, *args)
        if scope == "module" or type(args[0]) is not previous:
            self._watch.look_after_teardown()

    def _as(self, owner: str, call: Any, *args: Any) -> None:
        self._tracer.enter(owner, owner)
        try:
            call(*args)
        finally:
            self._tracer.leave(owner)

    def end_test(self) -> None:
        while self._open:
            self._open.pop().__exit__(None, None, None)

    def finish(self) -> None:
        self.end_test()
        self._watch.finish()
