"""Logs which probes fire in which test: see `ProbeLine` in protocol/mutants.ts.

The probed code runs this file itself in a child process, which has no reporter, so it imports nothing of Assay's.
"""

from __future__ import annotations

import builtins
import operator
import os
from json import dumps  # bound now, because tests patch these
from os import close, write
from os import open as open_file
from time import monotonic
from typing import Any

_BUILTIN = "_assay_probes"
_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_NUMBERS = (int, float, bool)
_APPEND = os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0)
# A child may serve one test after another, and is not told.
_CHILD_FORGETS_SECONDS = 0.01


class Probes:
    def __init__(self, log: str) -> None:
        self._log = log
        self._scope = os.urandom(8).hex()
        self._seen: set[str] = set()
        self._is_followed = False
        self._forgot_at = 0.0
        self.running: dict[str, Any] | None = None

    def _send(self, kind: str, what: object) -> None:
        descriptor = open_file(self._log, _APPEND)  # each time, because tests close descriptors
        write(descriptor, (dumps([kind, self._scope, what]) + "\n").encode())
        close(descriptor)

    def begin(self, test: dict[str, Any]) -> None:
        self.running, self._is_followed = test, True
        self._seen.clear()
        self._send("begin", test)

    def end(self) -> None:
        test, self.running = self.running, None
        self._seen.clear()
        if test:
            self._send("end", test)

    def hit(self, probe: str) -> None:
        if not self._is_followed and monotonic() - self._forgot_at > _CHILD_FORGETS_SECONDS:
            self._forgot_at = monotonic()
            self._seen.clear()
        if probe not in self._seen:
            self._seen.add(probe)
            self._send("hit", probe)

    def test(self, probe: str, value: object) -> bool:
        holds = bool(value)
        self.hit(probe + ("+" if holds else "-"))
        return holds

    def compare(self, probe: str, left: Any, ordering: str, right: Any) -> Any:
        """Of other values than numbers and strings, only their own code could say whether they are on the boundary."""
        is_plain = (type(left) in _NUMBERS and type(right) in _NUMBERS) or type(left) is type(right) is str
        self.hit(probe + ("!" if is_plain and left != right else "="))
        return _ORDERINGS[ordering](left, right)


def probes_for(log: str) -> Probes:
    """A process has one."""
    return vars(builtins).setdefault(_BUILTIN, Probes(log))
