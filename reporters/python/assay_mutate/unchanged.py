"""Tells the code that an edit left as it was, apart from its types, docstrings, comments and layout."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import Any

from assay_mutate import arid

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_NO_BEHAVIOUR = ("annotation", "returns", "type_params", "type_comment", "kind", "simple")


def _bare(node: Any) -> object:
    if isinstance(node, list):
        return [_bare(each) for each in node if not _is_only_a_note(each)]
    if not isinstance(node, ast.AST):
        return repr(node)
    if isinstance(node, ast.AnnAssign):
        return _bare(ast.Assign([node.target], node.value or node.target))
    if isinstance(node, ast.Call) and arid.is_cast(node):
        return _bare(node.args[1])
    return type(node).__name__, [_bare(value) for name, value in ast.iter_fields(node) if name not in _NO_BEHAVIOUR]


def _is_only_a_note(node: object) -> bool:
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_docstring or (isinstance(node, ast.AnnAssign) and not node.value)


def defaults_of(function: Any) -> list[tuple[str, ast.expr]]:
    named = [*function.args.posonlyargs, *function.args.args]
    positional = zip(reversed(named), reversed(function.args.defaults))
    pairs = (*positional, *zip(function.args.kwonlyargs, function.args.kw_defaults))
    return [(parameter.arg, default) for parameter, default in pairs if default]


def parameters_of(function: Any) -> list[ast.AST]:
    """With their defaults."""
    return [each for each in ast.iter_child_nodes(function.args) if each]


def _parts(body: list[ast.stmt], path: str) -> Iterator[tuple[str, list[Any]]]:
    """Each statement of a module or a class, each function's body and each default, with what it does."""
    for node in body:
        if isinstance(node, ast.ClassDef):
            yield from _parts(node.body, f"{path}.{node.name}")
        elif isinstance(node, _FUNCTIONS):
            yield f"{path}.{node.name} {_bare(node.body)}", node.body
            yield f"{path}.{node.name}() {_bare(node.args)}", parameters_of(node)
            for name, default in defaults_of(node):
                yield f"{path}.{node.name}({name}) {_bare(default)}", [default]
        else:
            yield f"{path} {_bare(node)}", [node]


def unchanged_nodes(tree: ast.Module, before: str | None) -> set[ast.AST]:
    try:
        known = {key for key, _ in _parts(ast.parse(before or "").body, "")}
    except (SyntaxError, ValueError):
        return set()
    return {node for key, nodes in _parts(tree.body, "") if key in known for node in nodes}
