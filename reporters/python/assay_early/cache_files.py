"""JSON files in Assay's cache. Any of them may be missing or damaged, and two runs may write one at once."""

from __future__ import annotations

import contextlib
from json import dumps, loads
from typing import Any

from assay_shared.unpatched import open, os


def read(path: str) -> Any:
    try:
        with open(path, "rb") as file:
            return loads(file.read())
    except (OSError, ValueError):
        return None


def write(path: str, value: Any) -> None:
    partial = f"{path}.{os.getpid()}.partial"
    try:
        if not os.path.isdir(os.path.dirname(path)):
            os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        with open(partial, "w", encoding="ascii") as file:
            file.write(dumps(value, separators=(",", ":")))
        os.replace(partial, path)
    except OSError:  # as on a full disk: the older file would be taken for the latest
        for outdated in (partial, path):
            with contextlib.suppress(OSError):
                os.remove(outdated)
