"""A running function's variables."""

from __future__ import annotations

import inspect
import sys
import types
from typing import Any


def variables_of(frame: types.FrameType) -> dict[str, Any]:
    """Without a module's dunder names, and the temporaries of pytest's rewritten asserts."""
    own = frame.f_locals
    found = {name: value for name, value in own.items() if name.isidentifier() and not name.startswith("__")}
    code = frame.f_code
    # Python 3.12 keeps that copy, which would keep alive an object that the function lets go of.
    # After a `settrace` function, Python writes the copy back.
    is_copy = sys.version_info[:2] == (3, 12) and code.co_flags & inspect.CO_OPTIMIZED and not sys.gettrace()
    if is_copy and not {"locals", "vars", "exec"}.intersection(code.co_names):
        own.clear()
    return found


def arguments_of(frame: types.FrameType) -> dict[str, Any]:
    code = frame.f_code
    starred = bool(code.co_flags & inspect.CO_VARARGS) + bool(code.co_flags & inspect.CO_VARKEYWORDS)
    named = code.co_argcount + code.co_kwonlyargcount
    variables = variables_of(frame)
    return {
        name: variables[name]
        for index, name in enumerate(code.co_varnames[: named + starred])
        if name in variables and (index < named or variables[name])
    }
