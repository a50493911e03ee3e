"""Notes which functions are entered and which files are read, and on whose behalf.

What runs during an import, a shared fixture or a call that may be cached serves later tests too. So it is noted under
that module or fixture, and tests reach it through them.
"""

from __future__ import annotations

import contextlib
import re
import sys
import types
from collections.abc import Callable
from typing import Any

from assay_pytest.unpatched import os
from assay_shared.settings import OWN_CODE

from assay_changes import plain_programs
from assay_changes.outline import MODULE, Outline, qualified_name
from assay_changes.tree import STANDARD_LIBRARY

SESSION = "session"
CHILD = "child"
# A function is noted once. Past this many calls for one owner, it runs at full speed until the owner changes.
_CALLS_WATCHED = 20
# Past this many calls of a function that may cache, all that its caller runs is attributed to it.
_CACHE_CALLS_WATCHED = 500
_STARTS_CHILD = {"subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn", "os.fork", "os.forkpty"}
_READS_SOURCE = re.compile(r"importlib\._boot|[\\/]_pytest[\\/]|[\\/](warnings|traceback|pdb|bdb)\.py$")
# As good as id(), which would call the audit hook each time.
_key_of = object.__hash__

monitoring: Any = getattr(sys, "monitoring", None)


def closure_of(function: str) -> str:
    """The owner of the state shared by the functions nested in one outer function."""
    return "closure\0" + function.partition(".<locals>.")[0]


class Tracer:
    """An owner is a test, fixture, module or the session. Its notes count calls by code key, and name other uses."""

    def __init__(self, files: dict[str, str], outline: Callable[[str], Outline | None]) -> None:
        self.notes: dict[str, dict[Any, int]] = {SESSION: {}}
        self.names: dict[int, str] = {}
        self.follows_calls = False
        self._files = files
        self._outline = outline
        self._real_paths: dict[str, str] = {}
        self._current = self.notes[SESSION]
        self._outer: list[tuple[object, dict[Any, int]]] = []
        self._paused: list[types.CodeType] = []
        self._owners: dict[int, str] = {}
        self._alive: list[types.CodeType] = []
        self._active = True
        self.written: set[str] = set()
        self._merge_at_stop: list[tuple[dict[Any, int], str]] = []
        sys.addaudithook(self._audit)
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
        for event in (events.PY_START, events.PY_RESUME):
            monitoring.register_callback(counter, event, self._entered)
        monitoring.register_callback(counter, events.PY_RETURN, self._returned)
        monitoring.register_callback(counter, events.PY_UNWIND, self._returned)
        monitoring.set_events(finder, events.PY_START)
        monitoring.set_events(counter, events.PY_UNWIND)
        self.follows_calls = True

    def stop(self) -> bool:
        """Returns whether the notes are complete: a test may have turned monitoring off."""
        self._active = False
        for notes, owner in self._merge_at_stop:
            self.notes.setdefault(owner, {}).update(notes)
        # A pool's processes start unseen, and serve later tests too.
        if any(name.startswith("multiprocessing.popen_") for name in list(sys.modules)):
            self.notes[SESSION][CHILD] = 1
        if not self.follows_calls:
            return True
        finder, counter = self._tools
        whole = monitoring.get_tool(finder) is not None and monitoring.get_events(finder) == monitoring.events.PY_START
        if whole and monitoring.get_tool(counter):
            monitoring.set_events(finder, 0)
            monitoring.set_events(counter, 0)
        return whole and monitoring.get_tool(counter) == "assay: calls"

    def enter(self, owner: str, token: object) -> None:
        self._outer.append((token, self._current))
        self._switch(self.notes.setdefault(owner, {}))

    def leave(self, token: object) -> None:
        """Also leaves whatever an exception left open inside."""
        outer = self._outer[:]  # another thread may be here too
        for index in range(len(outer) - 1, -1, -1):
            if outer[index][0] is token:
                self._switch(outer[index][1])
                del self._outer[index:]
                return

    def note(self, name: str) -> None:
        self._current[name] = 1

    def _switch(self, notes: dict[Any, int]) -> None:
        self._current = notes
        if self._paused:
            paused, self._paused = self._paused, []
            for code in paused:
                monitoring.set_local_events(self._tools[1], code, self._entries)

    def project_file(self, path: str) -> str | None:
        if path in self._files:
            return path
        if path not in self._real_paths:
            is_elsewhere = path.startswith(("<", STANDARD_LIBRARY)) or "site-packages" in path
            self._real_paths[path] = path if is_elsewhere else os.path.realpath(path)
        return self._real_paths[path] if self._real_paths[path] in self._files else None

    def _found(self, code: types.CodeType, offset: int) -> object:
        file = self.project_file(code.co_filename)
        if not file or not file.endswith(".py") or _key_of(code) in self.names:
            return monitoring.DISABLE
        self._alive.append(code)
        self.names[_key_of(code)] = f"{file}\0{qualified_name(code)}"
        self._active = False
        outline = None
        with contextlib.suppress(Exception):  # such as a deep stack; with no outline, every function is taken to cache
            outline = self._outline(file)
        self._active = True
        events = self._entries
        if code.co_name == MODULE or not outline or code.co_firstlineno in outline["remembering"]:
            self._owners[_key_of(code)] = f"module\0{file}"
        elif code.co_firstlineno in outline["remembering_in_closure"]:
            self._owners[_key_of(code)] = closure_of(self.names[_key_of(code)])
        if _key_of(code) in self._owners:
            events |= monitoring.events.PY_RETURN
        monitoring.set_local_events(self._tools[1], code, events)
        self._entered(code, offset)
        return monitoring.DISABLE

    def _entered(self, code: types.CodeType, _offset: int) -> None:
        key = _key_of(code)
        notes = self._current
        calls = notes[key] = notes.get(key, 0) + 1
        if key in self._owners:
            if calls < _CACHE_CALLS_WATCHED:
                self.enter(self._owners[key], code)
                self._current[key] = 1
            elif calls == _CACHE_CALLS_WATCHED:
                self._merge_at_stop.append((notes, self._owners[key]))
        elif calls >= _CALLS_WATCHED:
            self._paused.append(code)
            monitoring.set_local_events(self._tools[1], code, 0)

    def _returned(self, code: types.CodeType, _offset: int, _value: object) -> None:
        if _key_of(code) in self._owners:
            self.leave(code)

    def _audit(self, event: str, args: tuple[Any, ...]) -> None:
        if event == "open":
            if self._active and type(args[0]) is not int:
                self._opened(args[0], args[2] & (os.O_WRONLY | os.O_RDWR))
        elif event in _STARTS_CHILD or event == "_winapi.CreateProcess":
            self._start_child(plain_programs.files_named(event, args))

    def _start_child(self, named: list[str] | None) -> None:
        """A child may use any project file, unless a library starts it for itself, as it loads or between tests."""
        if named is not None:
            notes = self._current if self.follows_calls else self.notes[SESSION]
            notes.update({f"read\0{file}": 1 for file in map(self.project_file, named) if file})
            return
        frame: types.FrameType | None = sys._getframe(2)
        while frame and not self.project_file(frame.f_code.co_filename):
            if frame.f_code.co_filename.startswith("<frozen importlib"):
                return
            frame = frame.f_back
        if frame or self._current is not self.notes[SESSION]:
            self.note(CHILD)

    def _opened(self, opened: Any, access: int) -> None:
        try:
            path = os.fsdecode(opened)
            file = None if path.endswith(".pyc") else self.project_file(os.path.join(os.getcwd(), path))
        except (OSError, TypeError, ValueError):
            return
        if file and access:
            self.written.add(file)
        if not file or access == os.O_WRONLY:
            return
        notes = self._current if self.follows_calls else self.notes[SESSION]
        frame: types.FrameType | None = sys._getframe(2)
        while frame and not self.project_file(frame.f_code.co_filename):
            reader = frame.f_code.co_filename
            if reader.startswith(OWN_CODE) or (file.endswith(".py") and _READS_SOURCE.search(reader)):
                return
            if "site-packages" in reader:  # a library may cache what it reads
                notes = self.notes[SESSION]
            frame = frame.f_back
        notes[f"read\0{file}"] = 1
