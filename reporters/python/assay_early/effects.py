"""Finds where a module's top-level code may first do more than define names."""

from __future__ import annotations

import ast
import warnings

# Calls that are known to make a value and do nothing else. Any other counts as an effect.
_MAKES_A_VALUE = {
    *("dict", "list", "set", "frozenset", "tuple", "object", "range", "len", "sorted", "str", "int", "float", "zip"),
    *("TypeVar", "ParamSpec", "NewType", "namedtuple", "defaultdict", "OrderedDict", "compile", "getLogger", "partial"),
    *("Path", "dirname", "join", "copy", "keys", "values", "items", "format"),
}
_EARLY_HOOKS = (
    *("pytest_configure", "pytest_sessionstart", "pytest_load_initial", "pytest_ignore", "pytest_plugin"),
    *("pytest_collect_", "pytest_collectstart", "pytest_collectreport", "pytest_pycollect"),
)


def first_effect(path: str) -> int | None:
    """The line of that statement."""
    try:
        with open(path, "rb") as file, warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return _first_in(ast.parse(file.read()).body)
    except (OSError, SyntaxError, ValueError, RecursionError):
        return 1


def _first_in(statements: list[ast.stmt]) -> int | None:
    for statement in statements:
        if isinstance(statement, (ast.If, ast.Try)):
            blocks = [getattr(statement, name, []) for name in ("body", "orelse", "finalbody")]
            blocks += [handler.body for handler in getattr(statement, "handlers", [])]
            if line := next(filter(None, map(_first_in, blocks)), None):
                return line
        elif not _only_defines(statement):
            return statement.lineno
    return None


def _only_defines(statement: ast.stmt) -> bool:
    if isinstance(statement, (ast.FunctionDef, ast.AsyncFunctionDef)):
        return not statement.name.startswith(_EARLY_HOOKS) and statement.name != "pytest_collection"
    if isinstance(statement, (ast.Assign, ast.AnnAssign, ast.Delete, ast.Expr, ast.Assert)):
        return not any(map(_acts, ast.walk(statement)))
    return isinstance(statement, (ast.Import, ast.ImportFrom, ast.ClassDef, ast.Pass))


def _acts(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        return (getattr(node.func, "attr", None) or getattr(node.func, "id", "")) not in _MAKES_A_VALUE
    return isinstance(node, (ast.Attribute, ast.Subscript)) and not isinstance(node.ctx, ast.Load)
