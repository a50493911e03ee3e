"""Which modules a function reached through `sys.modules` or `__import__`, neither of which raises an event."""

from __future__ import annotations

import sys
import types
from typing import Any


def may_look_up(code: types.CodeType) -> bool:
    return "modules" in code.co_names or "__import__" in code.co_names


def modules_among(values: list[Any]) -> list[object]:
    """The loaded modules that a function's variables are, name, or were defined in."""
    found: list[object] = []
    for value in values:
        kind = type(value)
        if issubclass(kind, types.ModuleType):
            found.append(value)
        elif kind is str and len(value) < 200:
            # As in "package.module:attribute".
            names = value, value.partition(":")[0], value.rpartition(".")[0]
            found += [sys.modules[name] for name in names if name in sys.modules][:1]
        elif kind is types.FunctionType or issubclass(kind, type):
            name = value.__module__ if kind is types.FunctionType else type.__dict__["__module__"].__get__(value)
            found += [sys.modules[name]] if type(name) is str and name in sys.modules else []
    return found
