"""Notes which functions are entered, and on whose behalf.

An owner is a test, a shared fixture, a file's collection, a line of top-level code, or the session. Before Python
3.12 calls cannot be followed cheaply, and only the other uses are noted.
"""

from __future__ import annotations

import functools
import importlib
import sys
import threading
import types
from typing import Any

from assay_shared.settings import OWN_CODE

from assay_trace.descriptions import Subject, described, subjects_by_line
from assay_trace.lookups import may_look_up, modules_among
from assay_trace.places import RUNNER, Places, file_of, is_installed, is_standard
from assay_trace.values import key_of

SESSION = "session"
# Owns the descriptions that a library has read, and may remember.
LIBRARIES = "libraries"
# A function is noted once. Past this many calls for one owner, it runs at full speed until the owner changes.
_CALLS_WATCHED = 20
_IS_FUNCTION = 1  # CO_OPTIMIZED
_IMPORT_BY_NAME = vars(importlib)["_bootstrap"]._gcd_import.__code__

monitoring: Any = getattr(sys, "monitoring", None)
Notes = dict[Any, int]


@functools.cache
def _is_runners(path: str) -> bool | None:
    """Nothing for the standard library, which works for its caller."""
    if path.startswith(OWN_CODE) or (RUNNER.search(path) and not path.endswith("mock.py")):
        return True
    return None if is_standard(path) else False


class Tracer:
    """An owner's notes count calls by the key of the code, and name its other uses."""

    def __init__(self, places: Places) -> None:
        self.notes: dict[Any, Notes] = {SESSION: {}}
        self.code: dict[int, types.CodeType] = {}
        self.follows_calls = False
        self.session = self.current = self.notes[SESSION]
        # The test or fixture that is running, even while it imports a module.
        self.running = self.session
        self.on_import: Any = None
        self.on_enter: Any = None
        self._places = places
        self._outer: list[tuple[object, Notes, Notes]] = []
        self._paused: list[types.CodeType] = []
        self._looking_up: set[int] = set()
        self._describing: dict[int, tuple[types.CodeType, dict[int, set[Subject]]]] = {}
        self._top_level: dict[int, str] = {}
        self._tools = [tool for tool in (3, 4) if monitoring and monitoring.get_tool(tool) is None]
        if len(self._tools) == 2:
            self._follow_calls()

    def _follow_calls(self) -> None:
        finder, counter = self._tools
        events = monitoring.events
        self._entries = events.PY_START | events.PY_RESUME
        monitoring.use_tool_id(finder, "assay: new code")
        monitoring.use_tool_id(counter, "assay: calls")
        monitoring.register_callback(finder, events.PY_START, self._found)
        monitoring.register_callback(finder, events.LINE, self._reached_line)
        for event in (events.PY_START, events.PY_RESUME):
            monitoring.register_callback(counter, event, self._entered)
        for event in (events.PY_RETURN, events.PY_UNWIND):
            monitoring.register_callback(finder, event, self._returned)
        monitoring.set_events(finder, events.PY_START | events.PY_UNWIND)
        self.follows_calls = True

    def stop(self) -> bool:
        """Returns whether the notes are complete: a test may have turned monitoring off."""
        if not self.follows_calls:
            return True
        finder, counter = self._tools
        is_whole = monitoring.get_tool(finder) == "assay: new code" and bool(monitoring.get_events(finder))
        if is_whole:
            monitoring.set_events(finder, 0)
        return is_whole and monitoring.get_tool(counter) == "assay: calls"

    def enter(self, owner: object, token: object) -> None:
        self._outer.append((token, self.current, self.running))
        self.running = self.notes.setdefault(owner, {})
        self._switch(self.running)
        if self.on_enter:
            self.on_enter()

    @property
    def is_in_test(self) -> bool:
        """As opposed to a shared fixture, an import or the runner."""
        token = self._outer[-1][0] if self._outer else None
        return type(token) is str and token.startswith("test\0")

    def leave(self, token: object) -> None:
        """Also leaves whatever an exception left open inside."""
        outer = self._outer[:]  # another thread may be here too
        for index in range(len(outer) - 1, -1, -1):
            if outer[index][0] is token:
                _, current, self.running = outer[index]
                self._switch(current)
                del self._outer[index:]
                return

    def note(self, *parts: str) -> None:
        self.current["\0".join(parts)] = 1

    def note_other_threads(self) -> set[int]:
        """Notes the project's functions that other threads are inside, and gives those threads."""
        found = set()
        for thread, top in sys._current_frames().items() if threading.active_count() > 1 else ():
            frame: types.FrameType | None = None if thread == threading.get_ident() else top
            while frame:
                if self._places.source(frame.f_code.co_filename):
                    found.add(thread)
                    if key_of(frame.f_code) in self.code:
                        self.current[key_of(frame.f_code)] = 1
                frame = frame.f_back
        return found

    def _switch(self, notes: Notes) -> None:
        self.current = notes
        if self._paused:
            paused, self._paused = self._paused, []
            for code in paused:
                monitoring.set_local_events(self._tools[1], code, self._entries)

    def _found(self, code: types.CodeType, offset: int) -> object:
        if code is _IMPORT_BY_NAME:
            self.on_import(sys._getframe(1))
            return None
        file = self._places.source(code.co_filename)
        key = key_of(code)
        if not file:
            # A library's own top-level code has nothing of the project's to read.
            path = code.co_filename
            is_top_level = not code.co_flags & _IS_FUNCTION and (path.endswith(".py") or is_standard(path))
            if not is_top_level and not _is_runners(path):
                self._watch_reads(code, 0)
            return monitoring.DISABLE
        if not code.co_flags & _IS_FUNCTION and "<locals>" not in code.co_qualname:  # ty: ignore[unresolved-attribute]
            self._top_level[key] = file
            self._outer.append((code, self.current, self.running))
            monitoring.set_local_events(self._tools[0], code, monitoring.events.LINE | monitoring.events.PY_RETURN)
            self.code[key] = code
            return None
        if key not in self.code:
            self.code[key] = code
            monitoring.set_local_events(self._tools[1], code, self._entries)
            self._entered(code, offset)
            if may_look_up(code):
                self._looking_up.add(key)
            self._watch_reads(code, monitoring.events.PY_RETURN if key in self._looking_up else 0)
        return monitoring.DISABLE

    def _watch_reads(self, code: types.CodeType, events: int) -> None:
        if subjects := subjects_by_line(code):
            self._describing[key_of(code)] = code, subjects
            events |= monitoring.events.LINE
        if events:
            monitoring.set_local_events(self._tools[0], code, events)

    def _reached_line(self, code: types.CodeType, line: int) -> object:
        key = key_of(code)
        if key in self._top_level:
            self._switch(self.notes.setdefault((self._top_level[key], line), {}))
            return None
        subjects = self._describing[key][1].get(line)
        if not subjects:
            return monitoring.DISABLE
        self._note_descriptions(sys._getframe(1), subjects)
        return None

    def _note_descriptions(self, frame: types.FrameType, subjects: set[Subject]) -> None:
        caller = frame
        while caller.f_back and _is_runners(caller.f_code.co_filename) is None:
            caller = caller.f_back
        # What the runner makes of a test's signature is part of its shape.
        if _is_runners(caller.f_code.co_filename) or self._places.is_loading_library(frame):
            return
        for name in described(frame, subjects, self._places):
            self.note("description", "", name)
            if name and is_installed(caller.f_code.co_filename):
                self.notes.setdefault(LIBRARIES, {})[f"description\0\0{name}"] = 1

    def _entered(self, code: types.CodeType, _offset: int) -> None:
        key = key_of(code)
        notes = self.current
        calls = notes[key] = notes.get(key, 0) + 1
        if calls >= _CALLS_WATCHED:
            self._paused.append(code)
            monitoring.set_local_events(self._tools[1], code, 0)

    def _returned(self, code: types.CodeType, _offset: int, value: object) -> None:
        key = key_of(code)
        if key in self._top_level:
            self.leave(code)
        elif key in self._looking_up:
            modules = modules_among([*sys._getframe(1).f_locals.values(), value])
            for file in filter(None, (self._places.source(file_of(each)) for each in modules)):
                self.note("members", file)
