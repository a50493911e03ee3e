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
        faulthandler.register(signal.SIGURG, file=descriptor, all_threads=True)
