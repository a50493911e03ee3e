"""The private file that events go to, one JSON object a line."""

from __future__ import annotations

import contextlib
import json
import os
import sys
from typing import Any

if sys.platform != "win32":
    import fcntl


def _out_of_the_way(descriptor: int) -> int:
    """A low number that a test closes is soon given to one of the test's own files, which would then get the events."""
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            high = fcntl.fcntl(descriptor, fcntl.F_DUPFD_CLOEXEC, 240)
            os.close(descriptor)
            return high
    return descriptor


class Channel:
    def __init__(self, path: str, in_forks: bool = False) -> None:
        # Bound now, because tests patch os and json.
        self._open, self._write = os.open, os.write
        self._encode = json.JSONEncoder(separators=(",", ":"), default=str, ensure_ascii=False).encode
        self._path = path
        self._flags = os.O_WRONLY | os.O_APPEND | getattr(os, "O_BINARY", 0)
        self._is_forked = False
        if sys.platform != "win32" and not in_forks:
            os.register_at_fork(after_in_child=lambda: setattr(self, "_is_forked", True))
        self._descriptor = _out_of_the_way(os.open(path, self._flags))

    def send(self, event: dict[str, Any]) -> None:
        if self._is_forked:
            return  # a child that a test forked has fallen back into pytest
        text = self._encode(event) + "\n"
        try:
            line = text.encode(errors="surrogateescape")  # gives a path its own bytes back, under any locale
        except UnicodeEncodeError:
            line = text.encode(errors="replace")
        try:
            written = self._write(self._descriptor, line)
        except OSError:  # a test closed every descriptor
            self._descriptor = _out_of_the_way(self._open(self._path, self._flags))
            written = 0
        while written < len(line):
            written += self._write(self._descriptor, line[written:])
