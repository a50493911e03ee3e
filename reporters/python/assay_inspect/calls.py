"""Reports the project's calls under a test, as far as time allows."""

from __future__ import annotations

import inspect
import itertools
import os
import time
import types
from collections.abc import Callable
from typing import Any, NamedTuple

from assay_trace.places import Places

from assay_inspect.frames import arguments_of
from assay_inspect.lines import all_code, lines_of
from assay_inspect.printing import error_text, printed

# Seconds for one test. The calls that the test makes itself may use all of it, and those under them the smaller share.
_TIME = 1.5
_TIME_IN_DEPTH = 1.0
_TIME_IN_FOCUS = 4.5
_TIME_FOR_ALL_TESTS = 20
# Of one function, under one outermost call.
_MOST_CALLS = 50
_MOST_YIELDS = 8
_ROOM = 300
_EXPLAINERS = ("_pytest.assertion.util", "_pytest._io", "_pytest._code", "assay_shared.values")


class _Function(NamedTuple):
    code: types.CodeType
    name: str
    file: str
    span: tuple[int, int]


class _Outermost:
    """A call that no other followed call led to, and what has been spent under it."""

    def __init__(self, key: str, until: float | None) -> None:
        self.key = key
        self.is_ignored = until is None
        self.until = until or 0.0
        self.counts: dict[int, int] = {}
        self.unfollowed: set[str | None] = set()


class _Call:
    def __init__(self, key: str, code: types.CodeType, outermost: _Outermost) -> None:
        self.key, self.code, self.outermost = key, code, outermost
        self.yields = 0


class Calls:
    def __init__(self, wanted: dict[str, Any], send: Callable[[dict[str, Any]], None]) -> None:
        self._send = send
        self._focus = wanted.get("focus")
        self._places = Places(wanted["top"])
        self._now, self._process = time.perf_counter, os.getpid  # bound now, because tests patch them
        self._keys = itertools.count()
        self._functions: dict[int, _Function] = {}
        self._spent = self._spent_before = 0.0
        self.restart(None)

    def restart(self, test: dict[str, Any] | None) -> None:
        """Called as a test begins or ends."""
        self._spent_before += self._spent
        self._spent = 0.0 if self._spent_before < _TIME_FOR_ALL_TESTS else _TIME_FOR_ALL_TESTS
        self._test_file = test and self._places.source(test["file"])
        self._test_name = test and (test["name"] or "").partition("[")[0].rpartition("::")[2]
        self._is_following = bool(test)
        # By the identity of the frame.
        self._open: dict[int, _Call] = {}
        # The test's own call that is under way. What runs in a thread or a task meanwhile is taken to be its doing.
        self._awaited: _Call | None = None
        self._numbers = itertools.count(1)

    def wants(self, code: types.CodeType) -> bool:
        """A lambda or a comprehension is part of the function that holds it."""
        if id(code) in self._functions:
            return True
        file = self._places.source(code.co_filename)
        if not file or not code.co_flags & inspect.CO_OPTIMIZED or code.co_name.startswith("<"):
            return False
        name = getattr(code, "co_qualname", code.co_name).rpartition("<locals>.")[2]
        self._functions[id(code)] = _Function(code, name, file, (code.co_firstlineno, max(lines_of(code), default=0)))
        return True

    def entered(self, frame: types.FrameType) -> None:
        function = self._functions[id(frame.f_code)]
        self._open.pop(id(frame), None)
        if not self._is_following or (function.code.co_name == self._test_name and function.file == self._test_file):
            return
        if self._spent >= (_TIME_IN_FOCUS if self._focus else _TIME):
            self._is_following = False
            return self._send({"kind": "unfollowed"})
        parent, line = self._origin_of(frame)
        is_wanted = self._allows(parent.outermost, function) if parent else not self._is_for_the_report(frame)
        if not is_wanted:
            return
        started = self._now()
        key = f"{self._process()}.{next(self._keys)}"
        number = 0 if parent else next(self._numbers)
        outermost = parent.outermost if parent else _Outermost(key, self._limit_for(number, line))
        call = self._open[id(frame)] = _Call(key, function.code, outermost)
        if not parent and line and not function.code.co_flags & (inspect.CO_GENERATOR | inspect.CO_ASYNC_GENERATOR):
            self._awaited = call
        if outermost.is_ignored:
            return
        event = {"kind": "call", "id": key, "name": function.name, "file": function.file, "span": function.span}
        origin = {"parent": parent.key} if parent else {"number": number, "from": line}
        arguments = arguments_of(frame)
        if function.code.co_name == "__init__":
            arguments.pop("self", None)
        self._send({**event, **origin, "args": {name: printed(value, _ROOM) for name, value in arguments.items()}})
        self._spent += self._now() - started

    def _limit_for(self, number: int, line: int | None) -> float | None:
        """Each outermost call leaves time for those after it. One outside the focus is not reported at all."""
        if self._focus:
            is_focus = number == self._focus.get("number") or line == self._focus.get("from", 0)
            return self._spent + _TIME_IN_DEPTH if is_focus else None
        return self._spent + (_TIME_IN_DEPTH - self._spent) / 3

    def _origin_of(self, frame: types.FrameType) -> tuple[_Call | None, int | None]:
        """The followed call that led here, or else the line of the test that did."""
        line = None
        caller = frame.f_back
        while caller:
            call = self._open.get(id(caller))
            if call and call.code is caller.f_code:
                return call, None
            if self._test_file and self._places.source(caller.f_code.co_filename) == self._test_file:
                line = caller.f_lineno
            caller = caller.f_back
        starter = self._starter_of(frame)
        return (None, line) if line and not starter else (starter or self._awaited, None)

    def _is_for_the_report(self, frame: types.FrameType) -> bool:
        """The runner prints and compares values to explain a failure."""
        while frame.f_back and self._places.source(frame.f_back.f_code.co_filename) != self._test_file:
            module = frame.f_back.f_globals.get("__name__")
            if frame.f_code.co_name == "__repr__" or (type(module) is str and module.startswith(_EXPLAINERS)):
                return True
            frame = frame.f_back
        return False

    def _starter_of(self, frame: types.FrameType) -> _Call | None:
        """A task runs from the loop, so its caller is taken to be the latest waiting coroutine that names it."""
        if not frame.f_code.co_flags & inspect.CO_COROUTINE or (
            frame.f_back and frame.f_back.f_code.co_flags & inspect.CO_COROUTINE
        ):
            return None
        waiting = [
            each for each in list(self._open.values())[-_MOST_CALLS:] if each.code.co_flags & inspect.CO_COROUTINE
        ]
        name = frame.f_code.co_name
        return next(
            (each for each in reversed(waiting) if any(name in code.co_names for code in all_code(each.code))), None
        )

    def _allows(self, outermost: _Outermost, function: _Function) -> bool:
        count = outermost.counts[id(function.code)] = outermost.counts.get(id(function.code), 0) + 1
        is_in_time = self._spent < outermost.until
        if is_in_time and count <= _MOST_CALLS:
            return True
        name = function.name if is_in_time else None
        if name not in outermost.unfollowed and not outermost.is_ignored:
            outermost.unfollowed.add(name)
            self._send({"kind": "unfollowed", "id": outermost.key, "name": name})
        return False

    def left(self, frame: types.FrameType, how: str, value: Any) -> None:
        """`how` is "returned", "raised" or "yielded"."""
        call = self._open.get(id(frame))
        if not call or call.code is not frame.f_code:
            return
        started = self._now()
        if how == "yielded":
            call.yields += 1
            # A coroutine yields to its loop.
            if not call.code.co_flags & inspect.CO_GENERATOR or call.yields > _MOST_YIELDS:
                return
        else:
            del self._open[id(frame)]
            self._awaited = None if call is self._awaited else self._awaited
            if type(value) is GeneratorExit or (
                call.yields and call.code.co_flags & inspect.CO_GENERATOR and value is None
            ):
                return
        if call.outermost.is_ignored:
            return
        is_new = how == "returned" and call.code.co_name == "__init__"
        shown = arguments_of(frame).get("self") if is_new else value
        is_last_yield = how == "yielded" and call.yields == _MOST_YIELDS
        text = error_text(value) if how == "raised" else "…" if is_last_yield else printed(shown, _ROOM)
        self._send({"kind": how, "id": call.key, "value": text})
        self._spent += self._now() - started
