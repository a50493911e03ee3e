"""The file functions as they were at start, for code that runs while a test has them mocked."""

from __future__ import annotations

import builtins
import importlib.util
import os as _os
import types
from typing import Any


def _private_os() -> Any:
    spec: Any = importlib.util.find_spec(_os.path.__name__)
    path: Any = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(path)
    path.os = types.SimpleNamespace(**{**vars(_os), "path": path})
    return path.os


os = _private_os()
open = builtins.open
