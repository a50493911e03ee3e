"""The stored evidence: the files as they last were, what depends on what, and the tests whose pass still holds.

Sets of names are integers with a bit for each name, which keeps thousands of tests quick to load and compare.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable
from typing import Any

from assay_pytest import cache_files

from assay_changes import tree
from assay_changes.graph import module
from assay_changes.outline import MODULE, Outline
from assay_changes.tracer import CHILD, SESSION

_FORMAT = 2
_PROSE = re.compile(r"\.(md|rst)$|[\\/](LICEN[SC]E|AUTHORS|NOTICE)[^\\/]*$")


class Record:
    def __init__(self, path: str) -> None:
        self._path = path
        self.reason: str | None = None
        # Tests whose last run was a pass, whether or not that still holds.
        self.ever_passed: set[str] = set()
        self._forget()
        stored = cache_files.read(path)
        try:
            if stored["format"] != _FORMAT:
                raise ValueError
            self.environment, self.installed = stored["environment"], dict(stored["installed"])
            self.files, self.parts, self.members = dict(stored["files"]), dict(stored["parts"]), dict(stored["members"])
            self.ever_passed = set(stored["withdrawn"]) | set(stored["passed"])
            self._bits = {name: 1 << index for index, name in enumerate(stored["names"])}
            self._edges = {name: int(bits, 16) for name, bits in stored["edges"].items()}
            self.passed = {test: int(bits, 16) for test, bits in stored["passed"].items()}
        except (TypeError, KeyError, ValueError, AttributeError):
            self._forget()
            self.reason = "no earlier run is on record"

    def _forget(self) -> None:
        self.environment = ""
        self.installed: dict[str, str] = {}
        # By file: its stamp and the hash of its content; its outline's parts; the ids of its tests.
        self.files: dict[str, list[str]] = {}
        self.parts: dict[str, dict[str, str]] = {}
        self.members: dict[str, list[str]] = {}
        self._bits: dict[str, int] = {}
        self._edges: dict[str, int] = {}
        # The tests whose pass still holds, with the names that each depends on.
        self.passed: dict[str, int] = {}

    def save(self) -> None:
        stored: dict[str, Any] = {name: getattr(self, name) for name in ("environment", "installed", "files", "parts")}
        stored.update(format=_FORMAT, members=self.members, names=list(self._bits))
        stored["withdrawn"] = list(self.ever_passed - self.passed.keys())
        stored["edges"] = {name: f"{bits:x}" for name, bits in self._edges.items()}
        stored["passed"] = {test: f"{bits:x}" for test, bits in self.passed.items()}
        cache_files.write(self._path, stored)

    def is_read(self, path: str) -> bool:
        return f"read\0{path}" in self._bits

    def add_edges(self, name: str, targets: Iterable[str]) -> None:
        """Edges only accumulate: a later, smaller run may not be the one that fills a cache."""
        self._edges[name] = self._edges.get(name, 0) | self._mask(targets)

    def set_outcome(self, test: str, depends_on: Iterable[str] | None) -> None:
        if depends_on is None:
            self.passed.pop(test, None)
            self.ever_passed.discard(test)
        else:
            self.passed[test] = self._mask(depends_on)

    def withdraw_all(self) -> None:
        self.passed.clear()
        self.members.clear()

    def _mask(self, names: Iterable[str]) -> int:
        mask, bits = 0, self._bits
        for name in names:
            mask |= bits.get(name) or bits.setdefault(name, 1 << len(bits))
        return mask

    def catch_up(self, stamps: dict[str, str], environment: str, outline: Callable[[str], Outline | None]) -> None:
        """Withdraws every pass that the changes since the last run may have undone."""
        is_new = not self.files
        if is_new:
            self._forget()
        elif environment != self.environment:
            self._start_over("the variables or the installed packages changed")
        elif any(tree.stamp_of(path) != stamp for path, stamp in self.installed.items()):
            self._start_over("an installed package changed")
        self.environment = environment
        changed: set[str] = set()
        self._basenames = {os.path.basename(path) for path in self.files}
        known, self.files = self.files, {}
        for path, stamp in stamps.items():
            old = known.pop(path, None)
            self.files[path] = old if old and old[0] == stamp else [stamp, tree.content_of(path)]
            if not is_new and (old is None or old[1] != self.files[path][1]):
                changed |= self._names_changed(path, old is None, outline)
        for path in known:
            changed |= self._names_removed(path)
        self._withdraw(changed)

    def _names_changed(self, path: str, is_added: bool, outline: Callable[[str], Outline | None]) -> set[str]:
        read = f"read\0{path}"
        if path in self.parts:
            before, now = self.parts[path], outline(path)
            self.parts[path] = after = now["parts"] if now else {}
            names = {f"{path}\0{part}" for part in before.keys() | after.keys() if before.get(part) != after.get(part)}
            if f"{path}\0{MODULE}" in names and now and now["first_effect"]:
                return {*names, *self._everything(f"{path} changed, and acts as it is imported")}
            return {read, *names, *([CHILD] if names else [])}
        if _PROSE.search(path) and not is_added:
            return {read, CHILD}
        name = os.path.basename(path)
        # Two test files of one name may clash as they are imported.
        if is_added and (name in self._basenames or not re.fullmatch(r"test_.*\.py|.*_test\.py", name)):
            return self._everything(f"{path} is new")
        # Compiled code, and the config, read files unseen.
        is_known = path.endswith(".py") or (self.is_read(path) and not _is_config(path))
        return {read, CHILD} if is_known else self._everything(f"{path} changed, and any test may depend on it")

    def _names_removed(self, path: str) -> set[str]:
        was_test_file = self.members.pop(path, None) is not None
        self.parts.pop(path, None)
        return {f"{path}\0{MODULE}", f"read\0{path}", CHILD} if was_test_file else self._everything(f"{path} is gone")

    def _everything(self, reason: str) -> set[str]:
        self.reason = self.reason or reason
        return {SESSION}

    def _start_over(self, reason: str) -> None:
        files = self.files
        self._forget()
        self.files, self.reason = files, reason

    def _withdraw(self, changed: set[str]) -> None:
        if not changed:
            return
        reached = self._mask(changed)
        # Whoever enters a function also depends on its module.
        modules = {
            name: self._mask([module(name.partition("\0")[0])])
            for name in list(self._bits)
            if os.sep in name.partition("\0")[0]
        }
        waiting = {**modules, **self._edges}
        while found := [name for name, targets in waiting.items() if targets & reached]:
            reached |= self._mask(found)
            for name in found:
                del waiting[name]
        if reached & self._mask([SESSION]):
            edited = sorted({part for name in changed for part in name.split("\0") if os.sep in part})
            self.reason = self.reason or f"any test may depend on the edit to {edited[0] if edited else 'a file'}"
            self.withdraw_all()
        self.passed = {test: mask for test, mask in self.passed.items() if not mask & reached}
        self.members = {file: ids for file, ids in self.members.items() if not self._mask([module(file)]) & reached}


def _is_config(path: str) -> bool:
    return path.endswith((".ini", ".toml", ".cfg", ".lock"))
