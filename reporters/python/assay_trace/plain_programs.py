"""The system's own text tools, which read only their input and the files on their command line."""

from __future__ import annotations

from typing import Any

from assay_shared.unpatched import os

_FOLDERS = ("/bin", "/usr/bin")
_NAMES = {"cat", "echo", "false", "head", "less", "more", "sleep", "tail", "tr", "true", "uname", "wc"}


def files_named(event: str, args: tuple[Any, ...]) -> list[str] | None:
    """What the child of this audit event may read. Nothing if it could be anything."""
    if event != "subprocess.Popen":
        return None
    try:
        program, words, folder, variables = args
        program, folder = os.fsdecode(program), os.path.abspath(os.fsdecode(folder or "."))
        if os.path.basename(program) not in _NAMES or not isinstance(words, (list, tuple)):
            return None
        places = [""] if os.sep in program else os.get_exec_path(variables)
        found = next(filter(os.path.isfile, (os.path.join(folder, place, program) for place in places)), "")
        if os.path.dirname(found) not in _FOLDERS:
            return None
        if any(os.fsdecode(word).startswith("--files") or "=" in os.fsdecode(word) for word in words[1:]):
            return None
        return [os.path.join(folder, os.fsdecode(word)) for word in words[1:]]
    except (OSError, TypeError, ValueError):
        return None
