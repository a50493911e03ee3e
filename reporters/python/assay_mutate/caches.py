"""Finds the code that fills a cache. It runs in one test, and later tests depend on it without running it."""

from __future__ import annotations

import ast

from assay_mutate.arid import name_of

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def _stored_in(body: list[ast.stmt]) -> set[str]:
    """The names that the block assigns to, or assigns an item of."""
    targets = (target for node in body if isinstance(node, ast.Assign) for target in node.targets)
    return {name_of(each.value if isinstance(each, ast.Subscript) else each) for each in targets}


def _fills_cache(node: ast.AST, global_names: set[str]) -> bool:
    """As in `if key not in self._known: self._known[key] = ...`, or the same with `except KeyError`."""
    if isinstance(node, _FUNCTIONS):
        return any("cache" in name_of(each) for each in node.decorator_list)
    if not isinstance(node, (ast.If, ast.ExceptHandler)):
        return False
    stored = {name for name in _stored_in(node.body) if "." in name or name in global_names}
    if isinstance(node, ast.ExceptHandler):
        return bool(stored) and name_of(node.type) in ("KeyError", "AttributeError")
    test = node.test
    if isinstance(test, ast.Compare):
        looked_at = test.comparators[0] if isinstance(test.ops[0], ast.NotIn) else test.left
        return isinstance(test.ops[0], (ast.NotIn, ast.Is)) and name_of(looked_at) in stored
    return isinstance(test, ast.UnaryOp) and name_of(test.operand) in stored


def cached_statements(tree: ast.Module) -> set[ast.AST]:
    """Those that fill a cache, and those of the file's functions that they call."""
    nodes = list(ast.walk(tree))
    declared = {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
    annotated = {name_of(node.target) for node in tree.body if isinstance(node, ast.AnnAssign)}
    global_names = declared | annotated | _stored_in(tree.body)
    functions = [node for node in nodes if isinstance(node, _FUNCTIONS)]
    found: set[ast.AST] = set()
    waiting = [each for node in nodes if _fills_cache(node, global_names) for each in getattr(node, "body", ())]
    while waiting:
        statement = waiting.pop()
        if statement not in found:
            found.add(statement)
            calls = (name_of(each.func) for each in ast.walk(statement) if isinstance(each, ast.Call))
            called = {name.removeprefix("self.").removeprefix("cls.") for name in calls}
            waiting.extend(each for function in functions if function.name in called for each in function.body)
    return found
