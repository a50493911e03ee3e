"""Reports the variables and expressions each time that a place is reached."""

from __future__ import annotations

import collections
import time
import types
import warnings
from collections.abc import Callable
from typing import Any

from assay_shared.unpatched import open, os

from assay_inspect.frames import variables_of
from assay_inspect.lines import Line
from assay_inspect.printing import error_text, is_code, printed
from assay_inspect.reprs import SCALARS, stored_attributes
from assay_inspect.signals import pass_on_if_from_handler

# As in protocol/inspect.ts.
_FIRST_HITS = 100
_LAST_HITS = 3
# Seconds that one test may spend on printing. After that, only values that cannot change are kept, and printed later.
_PRINTING_TIME = 1.0
_REPORT_EVERY = 0.25
_MOST_VARIABLES = 60
_ROOM_FOR_A_RESULT = 2000

Send = Callable[[dict[str, Any]], None]


class _Stop:
    def __init__(self, index: int, file: str, line: Line) -> None:
        self.index, self.file, self.line = index, file, line
        self.is_loaded = False
        self.hits = 0
        self.reported = 0
        self.last: collections.deque[tuple[Any, ...]] = collections.deque(maxlen=_LAST_HITS)


class Stops:
    def __init__(self, wanted: dict[str, Any], send: Send) -> None:
        self._send = send
        self._now = time.perf_counter  # bound now, because tests freeze time
        self._spent = 0.0
        self._next_report = 0.0
        self._expressions = [_compiled(text) for text in wanted["expressions"]]
        self._stops: list[_Stop] = []
        self._by_file: dict[str, list[_Stop]] = {}
        self._by_code: dict[int, tuple[types.CodeType, list[tuple[_Stop, set[int]]]]] = {}
        self.is_refused = False
        for index, place in enumerate(wanted["places"]):
            if place["file"].endswith(".py"):
                self._add(index, os.fsdecode(place["file"].encode()), place["line"])

    def _add(self, index: int, file: str, number: int) -> None:
        try:
            with open(file, "rb") as source:
                line = Line(source.read(), file, number)
        except (SyntaxError, ValueError):  # the run will say so
            return
        if line.number is None:
            self._send({"kind": "place", "place": index, "state": "empty"})
            self.is_refused = True
        self._stops.append(_Stop(index, file, line))

    def wants(self, code: types.CodeType) -> bool:
        stops = self._by_file.get(code.co_filename)
        if stops is None:
            real = os.path.realpath(code.co_filename)
            stops = self._by_file[code.co_filename] = [each for each in self._stops if each.file == real]
        if not stops:
            return False
        if id(code) not in self._by_code:
            found = [(each, each.line.revisits(code)) for each in stops if each.line.is_in(code)]
            self._by_code[id(code)] = code, found
            for each in stops:
                if not each.is_loaded:
                    self._send({"kind": "place", "place": each.index, "state": "loaded", "line": each.line.number})
                each.is_loaded = True
        return bool(self._by_code[id(code)][1])

    def reached(self, frame: types.FrameType, line: int) -> bool:
        """Says whether the line is one of the places."""
        is_place = False
        for stop, revisits in self._by_code[id(frame.f_code)][1]:
            if stop.line.number == line:
                is_place = True
                if frame.f_lasti not in revisits:
                    self._hit(stop, frame)
        return is_place

    def _hit(self, stop: _Stop, frame: types.FrameType) -> None:
        started = self._now()
        stop.hits += 1
        own = variables_of(frame)
        results = [_evaluated(code, frame.f_globals, own) for code in self._expressions]
        if self._spent < _PRINTING_TIME or stop.hits <= _LAST_HITS:
            shown = _shown(own, frame, stop.line.paths)
            variables = {name: printed(value) for name, value in shown.items()}
            stop.last.append((variables, [_result_text(each) for each in results], False))
            self._spent += self._now() - started
        else:
            scalars = {name: value for name, value in own.items() if type(value) in SCALARS}
            results = [each if type(each) in SCALARS else _Text(_result_text(each, 80)) for each in results]
            stop.last.append((scalars, results, True))
        if stop.hits <= _FIRST_HITS or started > self._next_report:
            self._report(stop)
            self._next_report = started + _REPORT_EVERY

    def _report(self, stop: _Stop) -> None:
        last = [stop.last.popleft() for _ in range(len(stop.last))]
        count, stop.reported = stop.hits - stop.reported - len(last) + 1, stop.hits
        for variables, results, is_brief in last:
            event = {"kind": "hit", "place": stop.index, "count": count, "variables": variables, "results": results}
            if is_brief:
                event["variables"] = {name: printed(value) for name, value in variables.items()}
                event.update(results=[_result_text(each) for each in results], isBrief=True)
            self._send(event)
            count = 1

    def restart(self, _test: dict[str, Any] | None) -> None:
        """Called as a test begins or ends."""
        for stop in self._stops:
            self._report(stop)
            stop.hits = stop.reported = 0
        self._spent = 0.0


class _Text(str):
    """A result that is printed already."""

    __slots__ = ()


def _result_text(result: object, room: int = _ROOM_FOR_A_RESULT) -> str:
    return str(result) if type(result) is _Text else printed(result, room)


def _compiled(text: str) -> types.CodeType | _Text:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return compile(text.strip(), "<expression>", "eval", dont_inherit=True)
    except SyntaxError as error:
        return _Text(f"SyntaxError: {error.msg}")


def _evaluated(code: types.CodeType | _Text, globals_: dict[str, Any], own: dict[str, Any]) -> object:
    if isinstance(code, _Text):
        return code
    # A comprehension or a lambda sees only globals.
    has_scope = any(type(each) is types.CodeType for each in code.co_consts)
    try:
        return eval(code, {**globals_, **own} if has_scope else globals_, dict(own))
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # pytest's own outcomes, and an exit, are no `Exception`
        pass_on_if_from_handler(error)
        return _Text(error_text(error))


def _shown(own: dict[str, Any], frame: types.FrameType, paths: list[list[str]]) -> dict[str, Any]:
    """What the line uses, as far as it is stored data, and then the other variables."""
    shown = {}
    for name, *attributes in paths:
        if name not in own and (name not in frame.f_globals or name in frame.f_code.co_varnames):
            continue
        value = own[name] if name in own else frame.f_globals[name]
        path = name
        for attribute in attributes:
            stored = stored_attributes(value)
            if attribute not in stored:
                break
            value, path = stored[attribute], f"{path}.{attribute}"
        if path in own or not is_code(value):
            shown[path] = value
    is_module = frame.f_code.co_name == "<module>"
    others = [(name, value) for name, value in own.items() if not (is_module and is_code(value))]
    return {**shown, **dict(others[:_MOST_VARIABLES])}
