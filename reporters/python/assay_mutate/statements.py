"""Goes through the statements on changed lines: puts a probe on each, and finds its mutants."""

from __future__ import annotations

import ast
from typing import Any

from assay_mutate import arid
from assay_mutate.caches import cached_statements
from assay_mutate.expressions import Expressions, picks_either
from assay_mutate.source import Region, Source
from assay_mutate.unchanged import defaults_of, parameters_of

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_LOOPS = (ast.For, ast.AsyncFor, ast.While)
_ASSIGNMENTS = (ast.Assign, ast.AnnAssign)
_REMOVED = (ast.Raise, ast.Delete, ast.Break, ast.Continue)


def _header_of(node: Any) -> ast.expr | None:
    """The expression that a compound statement begins with."""
    items = getattr(node, "items", None)
    named = (getattr(node, name, None) for name in ("test", "iter", "subject"))
    return items[0].context_expr if items else next(filter(None, named), None)


def _first_in(body: list[ast.stmt]) -> ast.stmt | None:
    """The statement whose probe shows that a block was entered."""
    first = next((each for each in body if not isinstance(each, (*_FUNCTIONS, ast.ClassDef))), None)
    while isinstance(first, ast.Try):
        first = first.body[0]
    return None if hasattr(first, "body") and not _header_of(first) else first


def _is_none(node: ast.AST | None) -> bool:
    return node is None or (isinstance(node, ast.Constant) and node.value is None)


def _clamps(node: ast.If) -> bool:
    """As in `if size > most: size = most`."""
    only = node.body[0] if len(node.body) == 1 and not node.orelse else None
    return isinstance(only, ast.Assign) and picks_either(node.test, only.targets[0], only.value)


class Statements:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._expressions = Expressions(source)
        self._cached = cached_statements(source.tree)
        self._regions: dict[ast.stmt, Region] = {}

    def block(self, body: list[ast.stmt], is_shared: bool, leads_to: type | None = None) -> None:
        """`leads_to` is the jump that the end of the block makes by itself."""
        for node in body:
            if not self._source.excuses(node, node.lineno) and self._source.touches(node) and not arid.is_arid(node):
                self._statement(node, is_shared or node in self._cached, leads_to if node is body[-1] else None)

    def _region_of(self, node: ast.stmt, is_shared: bool) -> Region:
        if node not in self._regions:
            header = None if isinstance(node, ast.Assert) else _header_of(node)
            if header:
                self._regions[node] = self._expressions.probed(header, is_shared)
            else:
                self._regions[node] = self._source.region(is_shared)
                self._source.wrap(node, f'_assay_probes.hit("{self._regions[node].probe}"); ', "")
        return self._regions[node]

    def _statement(self, node: Any, is_shared: bool, leads_to: type | None) -> None:
        if isinstance(node, _FUNCTIONS):
            return self._function(node)
        if isinstance(node, ast.If) and arid.is_never_run(node):
            return self.block(node.orelse, is_shared)
        if not hasattr(node, "body") and not hasattr(node, "cases"):
            return self._simple(node, self._region_of(node, is_shared), leads_to)
        self._header(node, is_shared)
        is_branch = isinstance(node, ast.If)
        inner = ast.Continue if isinstance(node, _LOOPS) else leads_to if is_branch else None
        self.block(getattr(node, "body", []), is_shared, inner)
        for clause in (*getattr(node, "handlers", ()), *getattr(node, "cases", ())):
            if not self._source.excuses(clause.body[-1], getattr(clause, "pattern", clause).lineno):
                guard = getattr(clause, "guard", None)
                if guard and self._source.touches(guard):
                    self._expressions.condition(guard, self._expressions.probed(guard, is_shared), (True, False))
                self.block(clause.body, is_shared)
                self._lend(getattr(clause, "pattern", None) or clause.type, clause.body, is_shared)
        for name in ("orelse", "finalbody"):
            body = getattr(node, name, None)
            if body and not self._source.excuses(body[-1], self._source.clause_line(body[0])):
                self.block(body, is_shared, leads_to if is_branch else None)

    def _header(self, node: Any, is_shared: bool) -> None:
        parts = [each.context_expr for each in getattr(node, "items", ())] or [_header_of(node)]
        if not any(part and self._source.touches(part) for part in parts):
            return
        region = self._region_of(node, is_shared)
        if isinstance(node, ast.If):
            self._expressions.condition(node.test, region, (True, False), "condition", not _clamps(node))
        elif isinstance(node, ast.While):
            self._expressions.condition(node.test, region, (False,), "condition")
        else:
            for part in parts:
                self._expressions.visit(part, region)

    def _function(self, node: Any) -> None:
        is_cached = node.body[0] in self._cached
        code = node.body[ast.get_docstring(node) is not None :]
        is_stub = all(map(arid.is_arid, code))
        for name, default in defaults_of(node):
            is_wanted = isinstance(default, ast.Constant) and not _is_none(default) and self._source.touches(default)
            entry = is_wanted and not arid.is_arid_name(name) and not is_stub and _first_in(code)
            if entry:
                self._expressions.visit(default, self._region_of(entry, is_cached))
        body = [each for each in node.body if not (node.name == "__init__" and arid.is_placeholder(each))]
        self.block(body, is_cached, ast.Return if body[-1:] == node.body[-1:] else None)
        for parameter in () if is_stub else parameters_of(node):
            self._lend(parameter, code, is_cached)

    def _lend(self, header: Any, body: list[ast.stmt], is_shared: bool) -> None:
        """A clause or a parameter counts as run when the block under it is, unless that block has changed too."""
        first = header and self._source.touches(header) and _first_in(body)
        if first and not self._source.owns_any(body):
            self._source.own_all(header, self._region_of(first, is_shared))

    def _simple(self, node: Any, region: Region, leads_to: type | None) -> None:
        source = self._source
        source.own(node.lineno, region)
        value = getattr(node, "value", None)
        targets = [*getattr(node, "targets", ()), *([node.target] if hasattr(node, "target") else [])]
        stores = isinstance(node, _ASSIGNMENTS) and isinstance(targets[0], (ast.Attribute, ast.Subscript))
        leaves = isinstance(node, _REMOVED) or (isinstance(node, ast.Return) and _is_none(value))
        is_bare_super = isinstance(node, ast.Expr) and ast.unparse(node) == "super().__init__()"
        if (isinstance(node, ast.Expr) and not is_bare_super) or stores or (leaves and type(node) is not leads_to):
            source.add("statement", node, "pass", "removed", region)
        elif isinstance(node, ast.AugAssign) and not arid.is_text(node.value):
            self._expressions.arithmetic(node.target, node.op, node.value, region, "=")
        elif isinstance(node, ast.AugAssign):
            source.add("statement", node, "pass", "removed", region)
        elif isinstance(node, ast.Return) and value and not isinstance(value, ast.Constant):
            source.add("result", node, "return None", "returns None", region)
        elif isinstance(node, ast.Return) and isinstance(value, ast.Constant) and isinstance(value.value, str):
            source.add("value", node, "return None", "returns None", region)
        # At the top level, such a name is as likely to be a type.
        elif isinstance(node, _ASSIGNMENTS) and not region.is_shared and not isinstance(value, ast.Constant):
            source.add("value", (node.lineno, *source.span(value)), "None", "value → None", region)
        if not isinstance(node, ast.Raise):
            for part in (value, *(each.slice for each in targets if isinstance(each, ast.Subscript))):
                self._expressions.visit(part, region)
        source.own_all(node, region)
