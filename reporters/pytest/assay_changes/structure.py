"""What a module's syntax says about its imports, its effects and its caches."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

_CACHING = re.compile(r"cache|memo|lazy|once|singleton|jit", re.IGNORECASE)
_ACTS_AT_A_DISTANCE = re.compile(r"patch|start|setattr|regist|install|config|setup|environ|\buse\b|\bexec\b")
_DYNAMIC_IMPORT = re.compile(r"import_module|__import__|sys\.modules|pkgutil|runpy|importorskip|entry_points")
_DOTTED = re.compile(r"[A-Za-z_]\w*(?:[.:]\w+)+")
_CHANGES_IN_PLACE = {"setdefault", "append", "add", "update", "extend", "insert", "set"}
_EARLY_HOOKS = re.compile(r"pytest_(configure|sessionstart|load_initial|collect(?!ion_(modify|finish))|ignore|plugin)")
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def imports_in(tree: ast.Module, source: str) -> list[str]:
    """Dotted names that may be modules, with a relative one's dots kept. `*` stands for any."""
    names = {"*"} if _DYNAMIC_IMPORT.search(source) else set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = "." * node.level + (f"{node.module}." if node.module else "")
            names.update(base + alias.name for alias in node.names)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and _DOTTED.fullmatch(node.value):
            names.add(node.value.replace(":", "."))  # such as a target of mock.patch
    return sorted(names)


def first_effect(statements: list[ast.stmt]) -> int | None:
    """The line of the first top-level statement that may do more than define a name."""
    for statement in statements:
        if isinstance(statement, (ast.If, ast.Try)):
            blocks = [getattr(statement, name, []) for name in ("body", "orelse", "finalbody")]
            blocks += [handler.body for handler in getattr(statement, "handlers", [])]
            line = next(filter(None, map(first_effect, blocks)), None)
            if line:
                return line
        elif not _only_defines(statement):
            return statement.lineno
    return None


def _only_defines(statement: ast.stmt) -> bool:
    if isinstance(statement, _FUNCTIONS):
        return not _EARLY_HOOKS.match(statement.name)
    if isinstance(statement, (ast.Assign, ast.AnnAssign, ast.Delete)):
        targets = [statement.target] if isinstance(statement, ast.AnnAssign) else statement.targets
        if any(isinstance(node, (ast.Attribute, ast.Subscript)) for target in targets for node in ast.walk(target)):
            return False
        calls = (node for node in ast.walk(statement) if isinstance(node, ast.Call))
        return not any(_ACTS_AT_A_DISTANCE.search(ast.unparse(call.func)) for call in calls)
    if isinstance(statement, ast.Expr):
        return isinstance(statement.value, ast.Constant)
    return isinstance(statement, (ast.Import, ast.ImportFrom, ast.ClassDef, ast.Pass))


def remembering_lines(tree: ast.Module) -> list[int]:
    """First lines of the functions that may keep a result for later callers, who then never run what made it."""
    wrapped = {
        argument.id
        for statement in tree.body
        if isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Call)
        for argument in statement.value.args
        if isinstance(argument, ast.Name) and _CACHING.search(ast.unparse(statement.value.func))
    }
    return [
        min(part.lineno for part in (node, *node.decorator_list))
        for node in ast.walk(tree)
        if isinstance(node, _FUNCTIONS) and (node.name in wrapped or _remembers(node))
    ]


def _remembers(function: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    decorators = (each.func if isinstance(each, ast.Call) else each for each in function.decorator_list)
    if any(_CACHING.search(ast.unparse(each)) for each in decorators):
        return True
    nodes = list(_own_nodes(function))
    if any(isinstance(node, (ast.Global, ast.Nonlocal)) for node in nodes):
        return True
    local = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    local |= {node.arg for node in nodes if isinstance(node, ast.arg)} - {"cls"}
    written = [target for node in nodes if (target := _written_by(node))]
    if any(_root_of(target) not in local for target in written) or any(
        _CACHING.search(ast.unparse(each)) for each in written
    ):
        return bool(written)
    return any(_fills_in(node) for node in nodes if isinstance(node, (ast.If, ast.Try)))


def _own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, (*_FUNCTIONS, ast.ClassDef)):
            yield child
            yield from _own_nodes(child)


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
    return any(
        isinstance(target, ast.Attribute) and target.attr in tested
        for fill in fills
        for node in ast.walk(fill)
        if isinstance(node, ast.Assign) and any(isinstance(part, ast.Call) for part in ast.walk(node.value))
        for each in node.targets
        for target in ast.walk(each)
    )
