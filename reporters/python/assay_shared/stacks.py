"""Lets Assay ask a stuck process where it is."""

from __future__ import annotations

import contextlib
import faulthandler
import os
import signal
import sys


def dump_on_request(folder: str) -> None:
    """SIGURG is ignored by default, so Assay can send it to a whole process tree. It works inside C code too."""
    if sys.platform == "win32":
        return
    with contextlib.suppress(OSError):  # a remote xdist worker has no such folder
        descriptor = os.open(os.path.join(folder, f"stack-{os.getpid()}"), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        with contextlib.suppress(ValueError):  # not the main thread
            signal.signal(signal.SIGURG, lambda *_: _dump_tasks(descriptor))
        faulthandler.register(signal.SIGURG, file=descriptor, all_threads=True, chain=True)


def _dump_tasks(descriptor: int) -> None:
    """A waiting coroutine is on no thread's stack. Tasks are written as faulthandler writes threads."""
    with contextlib.suppress(Exception):  # no asyncio, or no running loop
        for task in sys.modules["asyncio"].all_tasks():
            lines = []
            coroutine = task.get_coro()
            while frame := getattr(coroutine, "cr_frame", None):
                lines.append(f'  File "{frame.f_code.co_filename}", line {frame.f_lineno} in {frame.f_code.co_name}\n')
                coroutine = coroutine.cr_await
            os.write(descriptor, "".join(["Thread 0x0 (a task):\n", *reversed(lines)]).encode())
