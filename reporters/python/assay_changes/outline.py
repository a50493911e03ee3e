"""A Python file as hashes of its compiled parts, which comments and layout do not change."""

from __future__ import annotations

import ast
import contextlib
import dis
import gc
import hashlib
import sys
import types
import warnings
from collections.abc import Iterator
from typing import Any, TypedDict

from assay_pytest import cache_files
from assay_pytest.unpatched import open, os

from assay_changes import structure

MODULE = "<module>"
_IS_FUNCTION = 1  # CO_OPTIMIZED
_FORMAT = f"3 {sys.version}".encode()


class Outline(TypedDict):
    # By qualified name. MODULE has all that an importer can see without calling anything.
    parts: dict[str, str]
    imports: list[str]
    first_effect: int | None
    remembering: list[int]
    remembering_in_closure: list[int]


def qualified_name(code: types.CodeType) -> str:
    return getattr(code, "co_qualname", code.co_name)


def digest(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=8).hexdigest()


def outline_of(path: str, folder: str) -> Outline | None:
    """Nothing if the file is gone or does not compile. Outlines are cached in `folder`, by content."""
    try:
        with open(path, "rb") as file:
            source = file.read()
        cache_path = os.path.join(folder, "outlines", digest(_FORMAT + source))
        outline = cache_files.read(cache_path)
        if not isinstance(outline, dict):
            with _collector_paused():
                outline = _outline(source)
            cache_files.write(cache_path, outline)
    except (OSError, SyntaxError, ValueError, RecursionError):
        return None
    return outline


@contextlib.contextmanager
def _collector_paused() -> Iterator[None]:
    """A syntax tree has no cycles, and the collector would go over it again and again as it grows."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _outline(source: bytes) -> Outline:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        tree = ast.parse(source)
        code = compile(tree, "", "exec", dont_inherit=True, optimize=0)
    parts: dict[str, list[Any]] = {}
    parts[MODULE] = [_body(code, parts)]
    remembering, in_closure = structure.remembering_lines(tree, code)
    return {
        "parts": {name: digest(repr(bodies).encode(errors="replace")) for name, bodies in parts.items()},
        "imports": structure.imports_in(tree, code, source.decode(errors="replace")),
        "first_effect": structure.first_effect(tree.body),
        "remembering": remembering,
        "remembering_in_closure": in_closure,
    }


def _body(code: types.CodeType, parts: dict[str, list[Any]]) -> Any:
    if code.co_flags & _IS_FUNCTION:
        constants = [_constant(each, parts) for each in code.co_consts]
        table = getattr(code, "co_exceptiontable", None)
        return code.co_code, table, constants, code.co_names, code.co_varnames, code.co_freevars
    steps = [(each.opname, _constant(each.argval, parts)) for each in dis.get_instructions(code)]
    # A class notes the line that it starts on.
    return [step for step, after in zip(steps, [*steps[1:], None]) if after != ("STORE_NAME", "'__firstlineno__'")]


def _constant(value: Any, parts: dict[str, list[Any]]) -> Any:
    if isinstance(value, frozenset):
        return sorted(map(repr, value))
    if not isinstance(value, types.CodeType):
        return repr(value)
    if not value.co_flags & _IS_FUNCTION or sys.version_info < (3, 12):
        return value.co_name, value.co_flags, _body(value, parts)
    parts.setdefault(qualified_name(value), []).append(_body(value, parts))
    count = value.co_argcount + value.co_kwonlyargcount + bin(value.co_flags & 12).count("1")
    has_docstring = value.co_flags & 0x4000000 if sys.version_info >= (3, 14) else not value.co_name.startswith("<")
    docstring = value.co_consts[0] if has_docstring and value.co_consts else None
    signature = value.co_varnames[:count], value.co_argcount, value.co_posonlyargcount, value.co_flags
    return qualified_name(value), signature, docstring if isinstance(docstring, str) else None
