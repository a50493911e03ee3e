"""Whose a file is: the project's, a library's or Python's own."""

from __future__ import annotations

import re
import sys
import types

from assay_shared.unpatched import os

STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
RUNNER = re.compile(r"[\\/](_pytest|pluggy|xdist|execnet|coverage|unittest)[\\/]|[\\/]django[\\/]test[\\/]runner")


def is_installed(path: str) -> bool:
    return "site-packages" in path or "dist-packages" in path


def is_standard(path: str) -> bool:
    return path.startswith((STANDARD_LIBRARY, "<frozen")) and not is_installed(path)


def file_of(module: object) -> str:
    try:
        path = object.__getattribute__(module, "__dict__").get("__file__")  # must not load a lazy module
    except AttributeError:
        return ""
    return path if type(path) is str else ""


class Places:
    def __init__(self, top: str) -> None:
        self.top = os.path.realpath(top).rstrip(os.sep) + os.sep
        self._sources: dict[str, str | None] = {}

    def source(self, path: str) -> str | None:
        """The real path of a Python file of the project. An environment may lie inside the project."""
        try:
            return self._sources[path]
        except KeyError:
            is_elsewhere = not path.endswith(".py") or path.startswith("<") or is_installed(path) or is_standard(path)
            real = "" if is_elsewhere else os.path.realpath(path)
            self._sources[path] = found = real if real.startswith(self.top) and os.path.isfile(real) else None
            return found

    def is_loading_library(self, frame: types.FrameType | None) -> bool:
        """Whether this frame is part of a library's import, which has nothing of the project's to use."""
        while frame and not self.source(frame.f_code.co_filename):
            if frame.f_code.co_name == "_call_with_frames_removed":
                return True
            frame = frame.f_back
        return False

    def modules(self) -> dict[str, object]:
        """The project's modules that are loaded, by file."""
        return {file: module for module in list(sys.modules.values()) if (file := self.source(file_of(module)))}
