"""Starts watching for `inspect`, and tells what is seen in one test from what is seen in another."""

from __future__ import annotations

import atexit
import os
import traceback
from collections.abc import Callable
from typing import Any

from assay_shared.channel import Channel

from assay_inspect.calls import Calls
from assay_inspect.monitored import Monitored, free_tool
from assay_inspect.signals import pass_on_if_from_handler
from assay_inspect.stops import Stops
from assay_inspect.traced import Traced

_DISPLACED = (
    "Assay's tracer was removed, as a debugger, coverage or a RecursionError does, so later hits and calls are missing."
)

_started: Inspector | None = None


def inspector_for(settings: Any) -> Inspector:
    """A process has one, and a forked child goes on with its parent's."""
    global _started
    _started = _started or Inspector(settings["inspect"], settings["events"])
    return _started


class Inspector:
    def __init__(self, wanted: dict[str, Any], events: str) -> None:
        self._send = Channel(events, in_forks=True).send
        self._test: dict[str, Any] | None = None
        self._has_failed = False
        self._watcher = Stops(wanted, self._report) if wanted["places"] else Calls(wanted, self._report)
        if isinstance(self._watcher, Stops) and self._watcher.is_refused:
            os._exit(4)
        tool = free_tool()
        self._hooks = (
            Traced(self._watcher, self._guarded) if tool is None else Monitored(tool, self._watcher, self._guarded)
        )
        atexit.register(lambda: self._watcher.restart(None))

    def begin(self, test: dict[str, Any]) -> None:
        self._watcher.restart(test)
        self._test = test
        self._hooks.begin()

    def end(self) -> None:
        self._watcher.restart(None)
        self._test = None
        if not self._hooks.is_whole():
            self._send({"type": "note", "message": _DISPLACED})

    def _report(self, seen: dict[str, Any]) -> None:
        known = {name: value for name, value in {**seen, "test": self._test}.items() if value is not None}
        self._send({"type": "seen", **known})

    def _guarded(self, action: Callable[..., Any], *args: Any) -> Any:
        """An error here would be raised in the project's code."""
        try:
            return action(*args)
        except RecursionError:  # the test is about to meet its own
            return None
        except Exception as error:
            pass_on_if_from_handler(error)
            if not self._has_failed:
                self._has_failed = True
                self._send({"type": "fault", "message": traceback.format_exc(limit=-2)})
            return None
