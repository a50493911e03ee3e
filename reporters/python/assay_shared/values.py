"""The statement that failed, and the variables around it."""

from __future__ import annotations

import linecache
import os
import re
import reprlib
import types
from collections.abc import Container, Iterable, Iterator
from typing import Any

_PLAIN_STRING = re.compile(r"""(?<![fF])("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|#.*""")
_NAME = re.compile(r"(?<![\w.])([^\W\d]\w*)(?:\.(\w+))?(?!\w|=[^=])")
_DEFAULT_REPR = re.compile(r"<[\w.<>]+ (object|instance) at 0x|<[\w.]+ testMethod=")
_NOT_DATA = (type, types.ModuleType, types.FunctionType, types.BuiltinFunctionType, types.MethodType, type(os.environ))
_MOST_LINES = 8
_MOST_LOCALS = 40

_short = reprlib.Repr()
_short.maxlevel = 3
_short.maxdict = _short.maxlist = _short.maxtuple = _short.maxset = _short.maxfrozenset = 10
_short.maxstring = _short.maxother = 400


def statement_at(file: str, line: int) -> str:
    """The line, joined with those after it until its brackets close."""
    lines: list[str] = []
    depth = 0
    while len(lines) < _MOST_LINES:
        text = linecache.getline(file, line + len(lines)).strip()
        lines.append(text)
        code = _PLAIN_STRING.sub("", text)
        depth += sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))
        if depth <= 0:
            break
    return " ".join(lines)


def attributes_of(value: object) -> dict[str, Any]:
    """Stored attributes only: a property would run the project's code."""
    try:
        return dict(object.__getattribute__(value, "__dict__"))
    except (AttributeError, TypeError):
        return {}


def named_in(statement: str, frame: types.FrameType) -> Iterator[tuple[str, object]]:
    for name, attribute in _NAME.findall(_PLAIN_STRING.sub("", statement)):
        for scope in (frame.f_locals, frame.f_globals):
            if name in scope:
                stored = attributes_of(scope[name]) if attribute else {}
                yield (f"{name}.{attribute}", stored[attribute]) if attribute in stored else (name, scope[name])
                break


def shown_values(statement: str, frame: types.FrameType) -> dict[str, str]:
    return _printed(named_in(statement, frame))


def locals_of(frame: types.FrameType, known: Container[str]) -> dict[str, str]:
    """Without a module's dunder names, and the temporaries of pytest's rewritten asserts."""
    variables = [
        (name, value)
        for name, value in frame.f_locals.items()
        if name.isidentifier() and not name.startswith("__") and name not in known
    ]
    return _printed(variables[:_MOST_LOCALS])


def _printed(variables: Iterable[tuple[str, object]]) -> dict[str, str]:
    shown = {}
    for name, value in variables:
        if issubclass(type(value), _NOT_DATA):
            continue
        try:
            text = _short.repr(value)
        except KeyboardInterrupt:
            raise
        except BaseException:  # a __repr__ that exits, or calls pytest.fail
            continue
        if not _DEFAULT_REPR.match(text):
            shown[name] = text
    return shown
