"""Gives functions that are loaded already the code of a mutant."""

from __future__ import annotations

import ast
import gc
import os
from collections.abc import Iterator
from types import CodeType, FunctionType


def _codes_in(code: CodeType) -> Iterator[CodeType]:
    for each in code.co_consts:
        if isinstance(each, CodeType):
            yield each
            yield from _codes_in(each)


def _with_probe(source: bytes, line: int, probe: str) -> tuple[ast.Module, set[tuple[str, int]]]:
    """The file with a probe at the start of the function that holds `line`, and the functions around that line."""
    tree = ast.parse(source)
    # To compile the rest would take as long as a quick test does.
    tree.body = [
        node
        for node in tree.body
        if node.lineno <= line <= (node.end_lineno or 0) or getattr(node, "module", None) == "__future__"
    ]
    around = [
        node
        for node in ast.walk(tree)
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda))
        and node.lineno <= line <= (node.end_lineno or 0)
    ]
    named = [node for node in around if not isinstance(node, ast.Lambda)]
    # A lambda may have been made before the fork, and a default value has been worked out.
    if not named or named != around or line < named[-1].body[0].lineno or line == named[-1].lineno:
        return tree, set()
    innermost = named[-1]
    hit = ast.parse(f"_assay_probes.hit({probe!r})").body[0]
    for node in ast.walk(hit):
        ast.copy_location(node, innermost.body[0])
    innermost.body.insert(ast.get_docstring(innermost) is not None, hit)
    return tree, {(node.name, min(each.lineno for each in (node, *node.decorator_list))) for node in named}


class Patcher:
    def __init__(self) -> None:
        self._functions: dict[str, list[FunctionType]] = {}

    def _functions_of(self, path: str) -> list[FunctionType]:
        if not self._functions:
            by_name: dict[str, list[FunctionType]] = {}
            for each in gc.get_objects():
                if type(each) is FunctionType:
                    by_name.setdefault(each.__code__.co_filename, []).append(each)
            for name, functions in by_name.items():
                if os.path.basename(name).endswith(".py"):
                    self._functions.setdefault(os.path.basename(name), []).extend(functions)
        named = self._functions.get(os.path.basename(path), [])
        names = {name for name in {each.__code__.co_filename for each in named} if os.path.realpath(name) == path}
        return [each for each in named if each.__code__.co_filename in names]

    def prepare(self, path: str, line: int, probe: str) -> list[tuple[FunctionType, CodeType]] | None:
        """Each function with its new code. Nothing if only a new process can run this mutant."""
        try:
            with open(path, "rb") as file:
                tree, places = _with_probe(file.read(), line, probe)
            module = compile(tree, path, "exec", dont_inherit=True)
        except (SyntaxError, Warning):
            return None
        codes = {(code.co_name, code.co_firstlineno): code for code in _codes_in(module)}
        patch = [
            (function, codes[place])
            for function in self._functions_of(path)
            if (place := (function.__code__.co_name, function.__code__.co_firstlineno)) in places
        ]
        fits = all(function.__code__.co_freevars == code.co_freevars for function, code in patch)
        return patch if places and fits else None
