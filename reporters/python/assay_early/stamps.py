"""Tells whether a file is the same as it was."""

from __future__ import annotations

from assay_shared.unpatched import os


def stamp_of(path: str) -> str:
    """The change time is in it, because a tool can set the modification time back."""
    try:
        stats = os.stat(path)
    except OSError:
        return ""
    return f"{stats.st_size} {stats.st_mtime_ns} {stats.st_ctime_ns}"
