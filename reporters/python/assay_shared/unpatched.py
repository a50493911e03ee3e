"""The file functions as they were at start, for code that runs while a test has them mocked."""

from __future__ import annotations

import builtins
import importlib.util
import os as _os
import types
from typing import Any


def _private_os() -> Any:
    spec = importlib.util.find_spec(_os.path.__name__)
    assert spec and spec.loader
    path = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(path)
    private = types.SimpleNamespace(**{**vars(_os), "path": path})
    vars(path)["os"] = private
    return private


os = _private_os()
open = builtins.open
environment_type = type(_os.environ)
