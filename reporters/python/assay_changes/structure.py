"""What a module's syntax says about its imports, its effects and its caches."""

from __future__ import annotations

import ast
import dis
import re
import sys
import types
from collections.abc import Iterable, Iterator
from typing import Any

_CACHING = re.compile(r"cache|memo|lazy|once|singleton|jit", re.IGNORECASE)
_ACTS_AT_A_DISTANCE = re.compile(r"patch|\bstart\b|setattr|regist|install|config|setup|environ|\buse\b|\bexec\b")
_DYNAMIC_IMPORT = re.compile(r"import_module|__import__|sys\.modules|pkgutil|runpy|importorskip|entry_points")
_DOTTED = re.compile(r"[A-Za-z_]\w*(?:[.:]\w+)+")
_CHANGES_IN_PLACE = {"setdefault", "append", "add", "update", "extend", "insert", "set"}
_EARLY_HOOKS = re.compile(r"pytest_(configure|sessionstart|load_initial|collect(?!ion_(modify|finish))|ignore|plugin)")
_FRESH = (ast.Dict, ast.List, ast.Set, ast.DictComp, ast.ListComp, ast.SetComp)
_STANDARD = getattr(sys, "stdlib_module_names", frozenset())
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_NOT_OWN = (*_FUNCTIONS, ast.ClassDef, ast.expr_context)
_STORES = {dis.opmap.get(f"STORE_{name}") for name in ("ATTR", "SUBSCR", "SLICE", "GLOBAL", "DEREF")}


def _statements(block: Iterable[Any]) -> Iterator[ast.stmt]:
    """At any depth. Far quicker than `ast.walk`, which also visits every expression."""
    for node in block:
        yield node
        for name in ("body", "orelse", "finalbody", "handlers", "cases"):
            if hasattr(node, name):
                yield from _statements(getattr(node, name))


def _constants(values: Iterable[Any]) -> Iterator[Any]:
    for value in values:
        yield value
        if isinstance(value, (types.CodeType, tuple, frozenset)):
            yield from _constants(value.co_consts if isinstance(value, types.CodeType) else value)


def imports_in(tree: ast.Module, code: types.CodeType, source: str) -> list[str]:
    """Dotted names that may be modules, with a relative one's dots kept. `*` stands for any."""
    names = {"*"} if _DYNAMIC_IMPORT.search(source) else set()
    for node in _statements(tree.body):
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = "." * node.level + (f"{node.module}." if node.module else "")
            names.update(base + alias.name for alias in node.names)
    for value in _constants([code]):
        if isinstance(value, str) and _DOTTED.fullmatch(value):
            names.add(value.replace(":", "."))  # such as a target of mock.patch
    return sorted(names)


def first_effect(statements: list[ast.stmt], own: frozenset[str] = frozenset()) -> int | None:
    """The line of the first top-level statement that may do more than define names and fill in their objects."""
    own |= {name for statement in statements for name in _made_by(statement)}
    for statement in statements:
        if isinstance(statement, (ast.If, ast.Try)):
            blocks = [getattr(statement, name, []) for name in ("body", "orelse", "finalbody")]
            blocks += [handler.body for handler in getattr(statement, "handlers", [])]
            line = next(filter(None, (first_effect(block, own) for block in blocks)), None)
            if line:
                return line
        elif not _only_defines(statement, own):
            return statement.lineno
    return None


def _called(call: ast.Call) -> str:
    return getattr(call.func, "attr", None) or getattr(call.func, "id", "")


def _made_by(statement: ast.stmt) -> list[str]:
    """Names for objects that the module itself creates."""
    if isinstance(statement, (*_FUNCTIONS, ast.ClassDef)):
        return [statement.name]
    if not isinstance(statement, ast.Assign):
        return []
    is_copy = isinstance(statement.value, ast.Call) and _called(statement.value) in ("dict", "list", "set", "copy")
    is_fresh = is_copy or isinstance(statement.value, _FRESH)
    return [target.id for target in statement.targets if is_fresh and isinstance(target, ast.Name)]


def _only_defines(statement: ast.stmt, own: frozenset[str]) -> bool:
    if isinstance(statement, _FUNCTIONS):
        return not _EARLY_HOOKS.match(statement.name)
    if isinstance(statement, ast.Expr) and not isinstance(statement.value, ast.Constant):
        changed = _written_by(statement.value)
        return isinstance(changed, ast.Name) and changed.id in own
    if isinstance(statement, (ast.Assign, ast.AnnAssign, ast.Delete)):
        targets = [statement.target] if isinstance(statement, ast.AnnAssign) else statement.targets
        parts = [node for target in targets for node in ast.walk(target)]
        if any(isinstance(node, (ast.Attribute, ast.Subscript)) and _root_of(node) not in own for node in parts):
            return False
        calls = (node for node in ast.walk(statement) if isinstance(node, ast.Call))
        return not any(_ACTS_AT_A_DISTANCE.search(f"{_root_of(call.func)} {_called(call)}") for call in calls)
    return isinstance(statement, (ast.Import, ast.ImportFrom, ast.ClassDef, ast.Pass, ast.Expr, ast.Assert))


def remembering_lines(tree: ast.Module, code: types.CodeType) -> tuple[list[int], list[int]]:
    """First lines of the functions that may cache a result, so that later callers never run the code behind it.

    The second list has those that cache it in their closure, where only sibling functions can read it.
    """
    wrapped = {
        argument.id
        for statement in tree.body
        if isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Call)
        for argument in statement.value.args
        if isinstance(argument, ast.Name) and _CACHING.search(ast.unparse(statement.value.func))
    }
    writing = {each.co_firstlineno for each in _constants([code]) if _may_write(each)}
    anywhere, in_closure = [], []
    for node in _statements(tree.body):
        if not isinstance(node, _FUNCTIONS):
            continue
        line = min(part.lineno for part in (node, *node.decorator_list))
        decorators = (each.func if isinstance(each, ast.Call) else each for each in node.decorator_list)
        nodes = _own_nodes(node) if line in writing else []
        if node.name in wrapped or any(_CACHING.search(ast.unparse(each)) for each in decorators) or _remembers(nodes):
            anywhere.append(line)
        elif ast.Nonlocal in (kinds := set(map(type, nodes))) and kinds.isdisjoint((ast.Yield, ast.YieldFrom)):
            in_closure.append(line)
    return anywhere, in_closure


def _may_write(code: object) -> bool:
    if not isinstance(code, types.CodeType):
        return False
    is_storing = not _STORES.isdisjoint(code.co_code[::2]) or not _CHANGES_IN_PLACE.isdisjoint(code.co_names)
    return is_storing or any(map(_may_write, code.co_consts))


def _remembers(nodes: list[ast.AST]) -> bool:
    if any(isinstance(node, (ast.Yield, ast.YieldFrom)) for node in nodes):
        return False  # a context manager puts back what it sets
    if any(isinstance(node, ast.Global) for node in nodes):
        return True
    local = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    local |= {node.arg for node in nodes if isinstance(node, ast.arg)} - {"cls"}
    local |= {"self", *_STANDARD}
    written = [target for node in nodes if (target := _written_by(node))]
    writes_outside = any(_root_of(target) not in local for target in written)
    if writes_outside or any(_CACHING.search(ast.unparse(each)) for each in written):
        return True
    return any(_fills_in(node) for node in nodes if isinstance(node, (ast.If, ast.Try)))


def _own_nodes(function: ast.AST) -> list[ast.AST]:
    nodes = [function]
    for node in nodes:
        for child in vars(node).values():
            for each in child if type(child) is list else (child,):
                if isinstance(each, ast.AST) and not isinstance(each, _NOT_OWN):
                    nodes.append(each)
    return nodes[1:]


def _written_by(node: ast.AST) -> ast.expr | None:
    if isinstance(node, (ast.Attribute, ast.Subscript)) and isinstance(node.ctx, ast.Store):
        return node
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr in _CHANGES_IN_PLACE:
        return node.func.value if _root_of(node.func.value) else None
    return None


def _root_of(node: ast.expr) -> str | None:
    while isinstance(node, (ast.Attribute, ast.Subscript)):
        node = node.value
    return node.id if isinstance(node, ast.Name) else None


def _fills_in(guard: ast.If | ast.Try) -> bool:
    """As in `if self._rate is None: self._rate = load()`."""
    tests = [guard.test] if isinstance(guard, ast.If) else guard.body
    fills = guard.body + guard.orelse if isinstance(guard, ast.If) else guard.handlers
    tested = {getattr(node, "attr", None) or getattr(node, "value", None) for each in tests for node in ast.walk(each)}
    filled = [
        target.value if isinstance(target, ast.Subscript) else target
        for fill in fills
        for node in ast.walk(fill)
        if isinstance(node, ast.Assign) and any(isinstance(part, ast.Call) for part in ast.walk(node.value))
        for target in node.targets
    ]
    return any(isinstance(target, ast.Attribute) and target.attr in tested for target in filled)
