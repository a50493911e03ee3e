"""Notices which of the project's names, and which shared fixtures' values, each test alters."""

from __future__ import annotations

import contextvars
import sys
from itertools import accumulate, takewhile
from operator import is_
from typing import Any

from assay_shared.unpatched import os

from assay_trace.names import Names, Scope
from assay_trace.outline import digest
from assay_trace.values import Fingerprint, get_referents

# Any code may read it, by way of a library.
PROCESS = "\0process"
_MISSING = object()
# Watching one name may cost this many visits to objects. Past that, it counts as hidden.
_MOST_EFFORT = 100_000
# What tests fill in starts out small, or as None. This many such objects are looked at after every test.
_QUICK_EFFORT = 1500


class _Watched:
    """Objects and what they referred to when last seen. Comparing the two runs at the speed of C."""

    def __init__(self, objects: list[Any]) -> None:
        self.objects = tuple(objects)
        self._referents = get_referents(*self.objects)

    def __len__(self) -> int:
        return len(self.objects) + len(self._referents)

    def has_changed(self) -> bool:
        now = get_referents(*self.objects)
        return len(now) != len(self._referents) or not all(map(is_, now, self._referents))


def _variables() -> dict[Any, Any]:
    return {name: value for name, value in vars(os.environ)["_data"].items() if os.fsdecode(name)[:7] != "PYTEST_"}


class Process:
    """The variables, working folder, search path and logging level, as they differ from those at the start."""

    def __init__(self) -> None:
        self._start = _variables()
        self._last: object = None

    def _parts(self) -> list[Any]:
        logging = sys.modules.get("logging")
        root = vars(logging).get("root") if logging else None
        levels = (root.level, root.manager.disable) if root else (30, 0)
        try:
            return [levels, os.getcwd()]
        except OSError:
            return [levels]

    def fingerprint(self, with_path: bool = True) -> str:
        now = _variables()
        differing = [(name, now.get(name)) for name in {*now, *self._start} if now.get(name) != self._start.get(name)]
        own = sorted(each for each in differing if not os.fsdecode(each[0]).startswith(("ASSAY_", "PYTHONPATH")))
        return digest([own, self._parts(), with_path and [list(map(str, sys.path)), _context()]])

    def may_have_changed(self) -> bool:
        last = self._last
        self._last = (dict(vars(os.environ)["_data"]), self._parts(), list(sys.path), _context())
        return last != self._last


def _context() -> list[Any]:
    shown = (str, int, bool, type(None))
    items = contextvars.copy_context().items()
    return sorted((key.name, repr(value) if type(value) in shown else type(value).__name__) for key, value in items)


class State:
    def __init__(self, names: Names, process: Process) -> None:
        self._names = names
        self._process = process
        # By `FILE\0NAME`: its scope and name there, its value's hash, and the parts of that value that can change.
        self._places: dict[str, tuple[Scope, str]] = {}
        self._hashes: dict[str, str] = {PROCESS: process.fingerprint()}
        self._values: dict[str, _Watched] = {}
        # By file: each scope with a copy of its namespace.
        self._scopes: dict[str, list[tuple[Scope, dict[str, Any]]]] = {}
        # A name that was altered once is checked alone, so that the check of all the others stays quick.
        self._restless: set[str] = set()
        self._written: set[str] = set()
        self._efforts: dict[str, int] = {}
        self._groups: dict[str, _Watched] = {}
        self._smallest: dict[str, _Watched] = {}
        self._keys: dict[str, list[str]] = {}
        self.test_files: set[str] = set()
        # Names that tests may alter unseen.
        self.hidden: set[str] = set()
        # By name, all that its values have held.
        self.holds: dict[str, set[str]] = {}

    def settle_process(self) -> None:
        """What importing did to the process is no test's doing."""
        self._hashes[PROCESS] = self._process.fingerprint()

    def has(self, file: str) -> bool:
        return file in self._scopes

    def add(self, scopes: list[Scope]) -> dict[str, tuple[str, Fingerprint]]:
        """Starts to watch a module, and gives the kind and the fingerprint of each of its names."""
        file = scopes[0].file
        self._scopes[file] = [(scope, dict(scope.namespace)) for scope in scopes]
        self._keys[file] = []
        self._groups.clear()
        return {
            scope.prefix + name: self._take(scope, name, value) for scope in scopes for name, value in scope.items()
        }

    def add_fixture(self, owner: str, value: Any) -> None:
        scope = Scope("", "", {owner: value}, False)
        found = self._take(scope, owner, value)[1]
        if found.mutable:
            self._restless.add(f"\0{owner}")
        if found.is_opaque:
            self.hidden.add(f"\0{owner}")

    def remove_fixture(self, owner: str) -> str | None:
        """Gives its value's hash, if that differs since the last look."""
        key = f"\0{owner}"
        before = self._hashes.get(key)
        if key not in self._values:
            return None
        if self._values[key].has_changed():
            scope, name = self._places[key]
            self._take(scope, name, scope.namespace[name])
        self._restless.discard(key)
        del self._values[key], self._places[key]
        return self._hashes[key] if self._hashes[key] != before else None

    def _take(self, scope: Scope, name: str, value: Any) -> tuple[str, Fingerprint]:
        key = f"{scope.file}\0{scope.prefix}{name}"
        kind, found = self._names.fingerprint(scope, name, value)
        self._hashes[key] = "?" + found.hash if found.is_opaque else found.hash
        if found.holds:
            self.holds.setdefault(key, set()).update(found.holds)
        if found.is_restless:
            self.hidden.add(key)
        if found.mutable or key in self._values:
            if key not in self._values and scope.file:
                self._keys[scope.file].append(key)
            self._places[key] = (scope, name)
            self._values[key] = _Watched(found.mutable)
        return kind, found

    def may_have_changed(self, test_file: str) -> bool:
        """A quick look, at only the smallest values and the names that tests have altered before."""
        groups = ["", *([test_file] if test_file in self.test_files and self.has(test_file) else [])]
        return any(group not in self._groups or self._smallest[group].has_changed() for group in groups) or any(
            self._values[key].has_changed() for key in self._restless & self._written
        )

    def altered(self, test_files: set[str]) -> dict[str, str]:
        """The names whose value differs since the last call, each with its new hash. Of the test files, only these."""
        changed: dict[str, tuple[Scope, str]] = {}
        for group in {"", *(test_files & self._scopes.keys() & self.test_files)}:
            if group not in self._groups or self._groups[group].has_changed():
                self._find_changes(group, changed)
        changed.update({key: self._places[key] for key in self._restless if self._values[key].has_changed()})
        found = {}
        for key, (scope, name) in changed.items():
            before, value = self._hashes.get(key), scope.namespace.get(name, _MISSING)
            self._take(scope, name, None if value is _MISSING else value)
            if value is _MISSING:
                self._hashes[key] = ""
            if key in self._values:
                self._restless.add(key)
                self._efforts[key] = self._efforts.get(key, 0) + len(self._values[key].objects) + 20
                if self._efforts[key] > _MOST_EFFORT:
                    self.hidden.add(key)
                    self._values[key] = _Watched([])
            if self._hashes[key] != before or self._hashes[key].startswith("?"):
                found[key] = self._hashes[key]
        if self._process.may_have_changed() and self._hashes[PROCESS] != (now := self._process.fingerprint()):
            found[PROCESS] = self._hashes[PROCESS] = now
        self._written.update(found)
        return found

    def _find_changes(self, group: str, changed: dict[str, tuple[Scope, str]]) -> None:
        objects: list[Any] = []
        likely: list[_Watched] = []
        for file in [group] if group else self._scopes.keys() - self.test_files:
            for scope, copy in self._scopes[file]:
                now = scope.namespace
                objects.append(now)
                if any(value is None and name[:2] != "__" for name, value in list(now.items()) if type(name) is str):
                    likely.append(_Watched([now]))
                if len(now) == len(copy) and all(map(is_, list(now.values()), copy.values())):
                    continue
                both = scope._replace(namespace={**copy, **now})
                for name, _ in both.items():
                    if now.get(name, _MISSING) is not copy.get(name, _MISSING):
                        changed[f"{file}\0{scope.prefix}{name}"] = (scope, name)
                copy.clear()
                copy.update(now)
            for key in self._keys[file]:
                if key not in self._restless and self._values[key].has_changed():
                    changed[key] = self._places[key]
                elif key not in self._restless and key not in changed:
                    objects += self._values[key].objects
                    likely.append(self._values[key])
        # Many names may reach one large table.
        self._groups[group] = _Watched(list(dict(zip(map(id, objects), objects)).values()))
        likely.sort(key=len)
        within = takewhile(lambda each: each[1] <= _QUICK_EFFORT, zip(likely, accumulate(map(len, likely))))
        self._smallest[group] = _Watched([each for watched, _ in within for each in watched.objects])
