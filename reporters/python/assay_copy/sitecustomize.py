"""Makes each Python that starts in a copy of the repository import the copy, whatever an editable install says."""

from __future__ import annotations

import importlib.machinery
import importlib.util
import json
import os
import sys
from collections.abc import Sequence
from typing import Any

_TOP, _COPY = json.loads(os.environ.get("ASSAY_COPY", '["", ""]'))
_ENVIRONMENTS = tuple(os.path.realpath(prefix) + os.sep for prefix in (sys.prefix, sys.base_prefix))


def _in_copy(path: str) -> str:
    real = os.path.realpath(path) + os.sep
    is_installed = "site-packages" in real or any(
        real.startswith(each) and each.startswith(_TOP + os.sep) for each in _ENVIRONMENTS
    )
    if not os.path.isabs(path) or is_installed or not real.startswith(_TOP + os.sep):
        return path
    return _COPY + real[len(_TOP) : -1]


class _CopyFinder:
    """Stands in for a finder that an install has added, and moves its answers."""

    def __init__(self, finder: Any) -> None:
        self._finder = finder

    def __getattr__(self, name: str) -> Any:
        return getattr(self._finder, name)

    def find_spec(self, name: str, path: Sequence[str] | None = None, target: Any = None) -> Any:
        spec = self._finder.find_spec(name, path, target)
        if not spec or not spec.origin or (origin := _in_copy(spec.origin)) == spec.origin:
            return spec
        return importlib.util.spec_from_file_location(name, origin) if os.path.isfile(origin) else None


def _run_the_next() -> None:
    """This file hides any other of its name."""
    others = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
    spec = importlib.machinery.PathFinder.find_spec(__name__, others)
    if spec and spec.loader:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


if _TOP:
    sys.path[:] = [_in_copy(folder) for folder in sys.path]
    sys.meta_path[:] = [
        each if each.__module__.startswith(("_frozen", "_distutils", "_virtualenv")) else _CopyFinder(each)
        for each in sys.meta_path
    ]
_run_the_next()
