"""Whose docstring or annotations a line of code is about to read. Python raises no event for that."""

from __future__ import annotations

import contextlib
import dis
import inspect
import re
import sys
import types
from collections.abc import Iterator
from typing import Any

from assay_trace.places import Places, file_of
from assay_trace.values import bases_of, get_referents, namespace_of

# Stands for a subject that cannot be told.
SOME = ""
# A variable, and the attributes that lead on from it. Empty where the code works its subject out in another way.
Subject = tuple[str, ...]

_NAMES = frozenset({"__doc__", "__annotations__", "__annotate__", "__type_params__"})
# As in a template, or in a list of attributes.
_AMONG_TEXT = re.compile("|".join(_NAMES))
_VARIABLE = re.compile("LOAD_(FAST|DEREF|GLOBAL|NAME)")
_GETTERS = ("getattr", "hasattr", "__getattribute__")
# The frame's, a variable's and an argument's.
_OUR_REFERENCES = 3
_UNKNOWN = object()


def _is_named_in(constant: object) -> bool:
    if type(constant) is tuple or type(constant) is frozenset:
        return any(map(_is_named_in, constant))
    return type(constant) is str and "__" in constant and bool(_AMONG_TEXT.search(constant))


def subjects_by_line(code: types.CodeType) -> dict[int, set[Subject]]:
    found: dict[int, set[Subject]] = {}
    if _NAMES.isdisjoint(code.co_names) and not _is_named_in(code.co_consts):
        return found
    # It copies a docstring for each `with`, to where nobody reads it.
    if code.co_filename == contextlib.__file__:
        return found
    steps: list[Any] = [each for each in dis.get_instructions(code) if each.opname not in ("PUSH_NULL", "EXTENDED_ARG")]
    for index, step in enumerate(steps):
        if step.opname in ("LOAD_ATTR", "LOAD_SUPER_ATTR", "LOAD_CONST") and _is_named_in(step.argval):
            if steps[index + 1].opname == "BUILD_CONST_KEY_MAP":
                continue
            start, subject = _subject_before(steps, index)
            line = steps[start].positions.lineno
            stores = (each for each in steps if each.opname.startswith("STORE_") and each.positions.lineno == line)
            is_bound_here = subject and any(subject[0] in _variables_of(each) for each in stores)
            found.setdefault(line, set()).add(() if is_bound_here else subject)
    return found


def _variables_of(step: Any) -> tuple[Any, ...]:
    """From Python 3.13, one instruction may stand for two."""
    return step.argval if type(step.argval) is tuple else (step.argval,)


def _subject_before(steps: list[Any], index: int) -> tuple[int, Subject]:
    """Reads `x.y.__doc__`, `type(x).__doc__`, `getattr(x.y, "__doc__")` and `x.__dict__.get("__doc__")` backwards."""
    start, step = index - 1, steps[index]
    while steps[start].opname == "LOAD_ATTR":
        start -= 1
    attributes = [each.argval for each in steps[start + 1 : index]]
    if (steps[start].opname, steps[start].arg, steps[max(start - 2, 0)].argval) == ("CALL", 1, "type"):
        start, attributes = start - 1, ["__class__", *attributes]
    has_branch = any(each.is_jump_target for each in steps[start + 1 : index + 1])
    if has_branch or step.argval not in _NAMES or not _VARIABLE.search(steps[start].opname):
        return index, ()
    subject = (_variables_of(steps[start])[-1], *attributes)
    if step.opname == "LOAD_CONST" and "__dict__" in subject[1:][-2:]:
        return start, subject[: subject.index("__dict__", 1)]
    is_got = step.opname == "LOAD_CONST" and steps[start - 1].argval in _GETTERS
    return (start, subject) if is_got or step.opname == "LOAD_ATTR" else (index, ())


def described(frame: types.FrameType, subjects: set[Subject], places: Places) -> list[str]:
    """The project's functions and classes among them by qualified name, and its modules by file."""
    variables = {**frame.f_globals, **_locals_of(frame)}
    found: list[str] = []
    for subject in subjects:
        value = variables.get(subject[0], _UNKNOWN) if subject else _UNKNOWN
        for name in subject[1:]:
            value = _UNKNOWN if value is _UNKNOWN else _attribute(value, name)
        found += (name for name in _sources(value, places, 6) if "<" not in name)
    return found


def _locals_of(frame: types.FrameType) -> dict[str, Any]:
    """Python 3.12 leaves a copy on the frame, which would keep alive what the function lets go of."""
    kept, code = frame.f_locals, frame.f_code
    variables = dict(kept)
    # Any further reference to it is the function's own, from `locals()`.
    if type(kept) is dict and code.co_flags & inspect.CO_OPTIMIZED and sys.getrefcount(kept) <= _OUR_REFERENCES:
        for name in (*code.co_varnames, *code.co_cellvars, *code.co_freevars):
            kept.pop(name, None)
    return variables


def _attribute(owner: object, name: str) -> object:
    """Without running any code."""
    if name == "__class__":
        return type(owner)
    value = inspect.getattr_static(owner, name, _UNKNOWN)
    is_descriptor = any("__get__" in namespace_of(each) for each in bases_of(type(value)))
    return _UNKNOWN if is_descriptor and type(value) is not types.FunctionType else value


def _sources(value: Any, places: Places, depth: int) -> Iterator[str]:
    """A wrapper has a copy of the description of what it wraps."""
    kind = type(value)
    wrapped: list[Any] = []
    if depth == 0 or value is _UNKNOWN:
        yield SOME
    elif kind is types.FunctionType:
        if places.source(value.__code__.co_filename):
            yield value.__code__.co_qualname
        held = [each for cell in value.__closure__ or () for each in get_referents(cell)]
        others = [each for each in held if callable(each) and each is not value]
        wrapped = [value.__dict__["__wrapped__"]] if "__wrapped__" in value.__dict__ else others
    elif kind is types.MethodType or kind is classmethod or kind is staticmethod:
        wrapped = [value.__func__]
    elif kind is property:
        wrapped = [value.fget]
    elif issubclass(kind, types.ModuleType):
        yield from filter(None, [places.source(file_of(value))])
    elif issubclass(kind, type):
        for base in bases_of(value):
            module = namespace_of(base).get("__module__")
            if type(module) is str and places.source(file_of(sys.modules.get(module))):
                yield type.__dict__["__qualname__"].__get__(base)
    elif value is not None and kind is not types.BuiltinFunctionType:
        is_proxy = any(name in namespace_of(base) for base in bases_of(kind) for name in ("__getattr__", "__wrapped__"))
        wrapped = [kind, _UNKNOWN if is_proxy else inspect.getattr_static(value, "__wrapped__", None)]
    for each in wrapped:
        yield from _sources(each, places, depth - 1)
