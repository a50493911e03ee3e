"""Watches through `sys.settrace`, for a Python before 3.12."""

from __future__ import annotations

import dis
import sys
import threading
import types
from collections.abc import Callable
from typing import Any

from assay_inspect.calls import Calls
from assay_inspect.stops import Stops


def _operation(frame: types.FrameType) -> tuple[str, int]:
    code = frame.f_code.co_code
    return dis.opname[code[frame.f_lasti]], code[frame.f_lasti + 1]


def _is_starting(frame: types.FrameType) -> bool:
    """A generator or a coroutine is announced each time that it resumes."""
    return frame.f_lasti < 0 or _operation(frame) == ("RESUME", 0)


class Traced:
    """Python copies a frame's variables for a tracer, and writes the copy back when that returns.

    So each tracer reads `f_locals` last, which renews the copy. A stale one would undo another thread's write to a
    closure, and keep alive an object that the function has let go of.
    """

    def __init__(self, watcher: Stops | Calls, guarded: Callable[..., Any]) -> None:
        self._watcher: Any = watcher
        self._guarded = guarded
        self._follows_calls = isinstance(watcher, Calls)
        # By frame: its latest exception, and whether no handler has run since.
        self._raised: dict[int, tuple[BaseException, bool]] = {}
        self._trace = self._tracer()
        threading.settrace(self._trace)
        if not self._follows_calls:
            self.begin()

    def begin(self) -> None:
        sys.settrace(self._trace)

    def is_whole(self) -> bool:
        return sys.gettrace() is self._trace

    def _tracer(self) -> Callable[..., Any]:
        """It runs for every call in the process, so it turns most away at once."""
        wanted: dict[int, bool] = {}
        kept: list[types.CodeType] = []
        copies_always = sys.version_info < (3, 11)

        def trace(frame: types.FrameType, _event: str, _value: object) -> Any:
            code = frame.f_code
            is_wanted = wanted.get(id(code))
            if is_wanted is None:
                if code.co_filename.startswith("<"):  # there is no end to the code that `eval` makes
                    return None
                kept.append(code)
                is_wanted = wanted[id(code)] = bool(self._guarded(self._watcher.wants, code))
            if is_wanted:
                return (self._called(frame), frame.f_locals)[0]
            return (None, frame.f_locals)[0] if copies_always and code.co_freevars else None

        return trace

    def _called(self, frame: types.FrameType) -> Any:
        if not self._follows_calls:
            return self._in_lines
        if _is_starting(frame):
            self._guarded(self._watcher.entered, frame)
        frame.f_trace_lines = False
        return self._in_call

    def _in_lines(self, frame: types.FrameType, event: str, _value: object) -> Any:
        if event == "line":
            self._guarded(self._watcher.reached, frame, frame.f_lineno)
        return (self._in_lines, frame.f_locals)[0]

    def _in_call(self, frame: types.FrameType, event: str, value: Any) -> Any:
        # A line that follows an exception is a handler's. Lines are of no other use here.
        frame.f_trace_lines = event == "exception"
        if event == "exception":
            self._raised[id(frame)] = value[1], value[0] is not StopIteration  # that ends each `await`
        elif event == "line" and id(frame) in self._raised:
            self._raised[id(frame)] = self._raised[id(frame)][0], False
        elif event == "return":
            self._guarded(self._watcher.left, frame, *self._ending(frame, value))
        return (self._in_call, frame.f_locals)[0]

    def _ending(self, frame: types.FrameType, value: object) -> tuple[str, object]:
        error, is_unhandled = self._raised.pop(id(frame), (None, False))
        operation, _ = _operation(frame)
        if operation.startswith("RETURN"):
            return "returned", value
        if is_unhandled or operation in ("RERAISE", "RAISE_VARARGS"):
            return "raised", Exception("raised again") if error is None else error
        return "yielded", value
