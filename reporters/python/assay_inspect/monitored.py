"""Watches through `sys.monitoring`, which leaves all other code at full speed."""

from __future__ import annotations

import sys
import types
from collections.abc import Callable
from typing import Any

from assay_inspect.calls import Calls
from assay_inspect.stops import Stops

monitoring: Any = getattr(sys, "monitoring", None)
_NAME = "assay: inspect"


def free_tool() -> int | None:
    """The other ids are meant for debuggers, coverage and profilers, which a test may start."""
    return next((tool for tool in (3, 4) if monitoring and monitoring.get_tool(tool) is None), None)


class Monitored:
    def __init__(self, tool: int, watcher: Stops | Calls, guarded: Callable[..., Any]) -> None:
        self._tool = tool
        self._watcher: Any = watcher
        self._guarded = guarded
        self._follows_calls = isinstance(watcher, Calls)
        self._watched: set[int] = set()
        events = monitoring.events
        self._local_events = events.PY_RETURN | events.PY_YIELD if self._follows_calls else events.LINE
        monitoring.use_tool_id(tool, _NAME)
        monitoring.register_callback(tool, events.PY_START, self._started)
        monitoring.register_callback(tool, events.LINE, self._reached)
        for event, how in ((events.PY_RETURN, "returned"), (events.PY_YIELD, "yielded"), (events.PY_UNWIND, "raised")):
            monitoring.register_callback(tool, event, self._leaving(how))
        if not self._follows_calls:
            monitoring.set_events(tool, events.PY_START)

    def begin(self) -> None:
        if self._follows_calls and self.is_whole():
            monitoring.set_events(self._tool, monitoring.events.PY_START | monitoring.events.PY_UNWIND)

    def is_whole(self) -> bool:
        return monitoring.get_tool(self._tool) == _NAME

    def _started(self, code: types.CodeType, _offset: int) -> object:
        if id(code) not in self._watched:
            if not self._guarded(self._watcher.wants, code):
                return monitoring.DISABLE
            self._watched.add(id(code))
            monitoring.set_local_events(self._tool, code, self._local_events)
        if not self._follows_calls:
            return monitoring.DISABLE
        self._guarded(self._watcher.entered, sys._getframe(1))
        return None

    def _reached(self, _code: types.CodeType, line: int) -> object:
        return monitoring.DISABLE if self._guarded(self._watcher.reached, sys._getframe(1), line) is False else None

    def _leaving(self, how: str) -> Callable[[types.CodeType, int, object], None]:
        def left(_code: types.CodeType, _offset: int, value: object) -> None:
            self._guarded(self._watcher.left, sys._getframe(1), how, value)

        return left
