"""Turns an exception into plain data: its message, frames and causes."""

from __future__ import annotations

import collections
import contextlib
import os
import re
import traceback
import types
from collections.abc import Iterator
from time import monotonic
from typing import Any

from assay_shared import values
from assay_shared.settings import OWN_CODE

MOST_TEXT = 200_000
_MOST_CAUSES = 30
_FRAMES_AT_EACH_END = 30
# Printing every variable is slow, so only so many failures get that: for each line that raised, and in all.
_MOST_WITH_LOCALS_PER_LINE = 10
_MOST_WITH_LOCALS = 100
_SECONDS_FOR_LOCALS = 0.5
_STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
_INSTALLED = re.compile(r"[\\/](site|dist)-packages[\\/]|^<")
_RUNNER = re.compile(r"[\\/](_pytest|pluggy|assay_\w+test)[\\/]|[\\/]unittest[\\/]case\.py$|^<frozen importlib")
# Kinds that a test rarely expects, so one kept in any of its variables is worth showing.
_MISTAKES = (AttributeError, NameError, TypeError, LookupError, ImportError, ArithmeticError)

Place = tuple[types.FrameType, int]

_given_locals: collections.Counter[object] = collections.Counter()


def describe(error: BaseException, test_function: str | None = None) -> dict[str, Any]:
    places = _places(error)
    places[:0] = _callers_of(places[0][0]) if places else []
    # A wrapper may pose as the test, with its name and file, as that of Hypothesis does.
    posing = [place for place in places if place[0].f_code.co_name == test_function]
    posing = [place for place in posing[:-1] if place[0].f_code.co_filename == posing[-1][0].f_code.co_filename]
    places = [place for place in places if place not in posing]
    own = [place for place in places if not is_library(place[0].f_code.co_filename) and not _only_passes_on(place[0])]
    in_test = next((place for place in own if place[0].f_code.co_name == test_function), own[0] if own else None)
    deadline = monotonic() + _SECONDS_FOR_LOCALS if _has_room_for_locals(own) else 0
    causes = [_cause(relation, cause, deadline) for relation, cause in _related(error, {id(error)})]
    if in_test and in_test is own[-1] and not causes:
        held = next(_swallowed(in_test, error), None)
        causes = [{**_cause(f"kept in {held[0]}", held[1], deadline), "swallowed": True}] if held else []
    detailed = [in_test, own[-1]] if in_test else []
    frames = _frames(error, places, detailed, deadline)
    return {**_words(error), "frames": frames, "causes": causes, "own_fault": _own_fault(error)}


def _cause(relation: str, error: BaseException, deadline: float) -> dict[str, Any]:
    return {"relation": relation, **_words(error), "frames": _frames(error, _places(error), [], deadline)}


def _has_room_for_locals(own: list[Place]) -> bool:
    line = own and (own[-1][0].f_code.co_filename, own[-1][1])
    if not line or _given_locals[line] >= _MOST_WITH_LOCALS_PER_LINE or _given_locals[None] >= _MOST_WITH_LOCALS:
        return False
    _given_locals.update([line, None])
    return True


def _own_fault(error: BaseException) -> str | None:
    """What to report if Assay's code raised it. A project can run out of stack or memory in any code."""
    if not isinstance(error, Exception) or isinstance(error, (RecursionError, MemoryError)):
        return None
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        file = frame.f_code.co_filename
        if file.startswith(OWN_CODE) and frame.f_code.co_name == "__call__":
            return None  # it only passed on a call of `os.stat`
        if file.startswith(OWN_CODE):
            return f"{_words(error)['message']} ({file}:{line})"
        if not file.startswith((_STANDARD_LIBRARY, "<frozen")) or "-packages" in file:
            break
    return None


def _callers_of(frame: types.FrameType) -> list[Place]:
    """A subtest's traceback starts where the subtest was opened, which may be a helper that the test called."""
    callers: list[Place] = []
    caller = frame.f_back
    while caller and not _RUNNER.search(caller.f_code.co_filename):
        callers.append((caller, caller.f_lineno or 0))
        caller = caller.f_back
    return callers[:_FRAMES_AT_EACH_END][::-1] if caller else []


def _only_passes_on(frame: types.FrameType) -> bool:
    """An assertion helper, or a proxy that was asked for an attribute: the fault lies with its caller."""
    return frame.f_locals.get("__tracebackhide__") is True or frame.f_code.co_name == "__getattr__"


def is_library(file: str) -> bool:
    return file.startswith(_STANDARD_LIBRARY) or bool(_INSTALLED.search(file))


def _words(error: BaseException) -> dict[str, str]:
    """Notes stand apart, so that cutting a long message does not lose them."""
    added = values.attributes_of(error).get("__notes__")
    notes = "\n".join(note for note in added if isinstance(note, str)) if isinstance(added, list) else ""
    if isinstance(error, SyntaxError) and error.lineno:
        message = f"{type(error).__name__}: {error.msg}"
    else:
        message = "".join(traceback.format_exception_only(type(error), error)).rstrip().removesuffix(notes.rstrip())
    return {"message": message[:MOST_TEXT].rstrip(), "notes": notes[:MOST_TEXT].strip()}


def _places(error: BaseException) -> list[Place]:
    places = [
        (frame, line or 0)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not _RUNNER.search(frame.f_code.co_filename)
    ]
    del places[_FRAMES_AT_EACH_END:-_FRAMES_AT_EACH_END]
    return places


def _frames(error: BaseException, places: list[Place], detailed: list[Place], deadline: float) -> list[dict[str, Any]]:
    """Project frames get their locals until `deadline`, the deepest first."""
    frames = []
    for place in reversed(places):
        frame, line = place
        file = frame.f_code.co_filename
        entry: dict[str, Any] = {"file": file, "line": line, "name": frame.f_code.co_name}
        if is_library(file):
            entry["library"] = True
        elif _only_passes_on(frame):
            entry["hidden"] = True
        if any(place is other for other in detailed):
            with contextlib.suppress(Exception):  # the project's __repr__, or a patched file system
                entry["source"] = values.statement_at(file, line)
                entry["values"] = values.shown_values(entry["source"], frame)
        if not entry.get("library") and monotonic() < deadline:
            with contextlib.suppress(Exception):
                entry["locals"] = values.locals_of(frame, entry.get("values", {}))
        frames.insert(0, entry)
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        frames.append({"file": error.filename, "line": error.lineno, "library": is_library(error.filename)})
    return frames


def _related(error: BaseException, seen: set[int]) -> Iterator[tuple[str, BaseException]]:
    members = getattr(error, "exceptions", ()) if "ExceptionGroup" in str(type(error).__mro__) else ()
    links: list[tuple[str, BaseException]] = [("includes", member) for member in members]
    if error.__cause__ is not None:
        links.append(("caused by", error.__cause__))
    elif error.__context__ is not None and not error.__suppress_context__:
        links.append(("while handling", error.__context__))
    for relation, other in links:
        if id(other) not in seen and len(seen) <= _MOST_CAUSES:
            seen.add(id(other))
            yield relation, other
            yield from _related(other, seen)


def _swallowed(place: Place, error: BaseException) -> Iterator[tuple[str, BaseException]]:
    """Exceptions that a harness caught and handed to the test, as click's `result.exception` is."""
    frame, line = place
    statement = values.statement_at(frame.f_code.co_filename, line)
    for name, value in list(frame.f_locals.items()):
        if not name.isidentifier():
            continue  # a temporary of pytest's rewritten assert
        kinds = (Exception,) if re.search(rf"\b{name}\b", statement) else _MISTAKES
        for attribute, held in values.attributes_of(value).items():
            if issubclass(type(held), kinds) and held is not error and held.__traceback__:
                yield f"{name}.{attribute}", held
