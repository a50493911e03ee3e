"""Turns an exception into plain data: its message, frames and causes."""

from __future__ import annotations

import contextlib
import os
import re
import traceback
import types
from collections.abc import Iterator
from typing import Any

from assay_reporter import values

MOST_TEXT = 200_000
_MOST_CAUSES = 30
_FRAMES_AT_EACH_END = 30
_STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
_INSTALLED = re.compile(r"[\\/](site|dist)-packages[\\/]|^<")
_RUNNER = re.compile(r"[\\/](_pytest|pluggy|assay_reporter)[\\/]|[\\/]unittest[\\/]case\.py$|^<frozen importlib")
# Kinds that a test rarely expects, so one kept in any of its variables is worth showing.
_MISTAKES = (AttributeError, NameError, TypeError, LookupError, ImportError, ArithmeticError)

Place = tuple[types.FrameType, int]


def describe(error: BaseException, test_function: str | None = None) -> dict[str, Any]:
    places = _places(error)
    own = [place for place in places if not _is_library(place[0].f_code.co_filename) and not _only_passes_on(place[0])]
    in_test = next((place for place in own if place[0].f_code.co_name == test_function), own[0] if own else None)
    causes = [_cause(relation, cause) for relation, cause in _related(error, {id(error)})]
    if in_test and in_test is own[-1] and not causes:
        held = next(_swallowed(in_test, error), None)
        causes = [{**_cause(f"kept in {held[0]}", held[1]), "swallowed": True}] if held else []
    detailed = [in_test, own[-1]] if in_test else []
    return {"message": _message(error), "frames": _frames(error, places, detailed), "causes": causes}


def _cause(relation: str, error: BaseException) -> dict[str, Any]:
    return {"relation": relation, "message": _message(error), "frames": _frames(error, _places(error), [])}


def _only_passes_on(frame: types.FrameType) -> bool:
    """An assertion helper, or a proxy that was asked for an attribute: the fault lies with its caller."""
    return frame.f_locals.get("__tracebackhide__") is True or frame.f_code.co_name == "__getattr__"


def _is_library(file: str) -> bool:
    return file.startswith(_STANDARD_LIBRARY) or bool(_INSTALLED.search(file))


def _message(error: BaseException) -> str:
    if isinstance(error, SyntaxError) and error.lineno:
        return f"{type(error).__name__}: {error.msg}"
    return "".join(traceback.format_exception_only(type(error), error))[:MOST_TEXT].rstrip()


def _places(error: BaseException) -> list[Place]:
    places = [
        (frame, line or 0)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not _RUNNER.search(frame.f_code.co_filename)
    ]
    del places[_FRAMES_AT_EACH_END:-_FRAMES_AT_EACH_END]
    return places


def _frames(error: BaseException, places: list[Place], detailed: list[Place]) -> list[dict[str, Any]]:
    frames = []
    for place in places:
        frame, line = place
        file = frame.f_code.co_filename
        entry: dict[str, Any] = {"file": file, "line": line, "name": frame.f_code.co_name}
        if _is_library(file):
            entry["library"] = True
        elif _only_passes_on(frame):
            entry["hidden"] = True
        if any(place is other for other in detailed):
            with contextlib.suppress(Exception):  # the project's __repr__, or a patched file system
                entry["source"] = values.statement_at(file, line)
                entry["values"] = values.shown_values(entry["source"], frame)
        frames.append(entry)
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        frames.append({"file": error.filename, "line": error.lineno, "library": _is_library(error.filename)})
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
