"""The mutants of expressions, and the probes that tell which tests could notice them."""

from __future__ import annotations

import ast
import copy
import re
from typing import Any

from assay_mutate import arid
from assay_mutate.source import Region, Source, short

_BOUNDARIES: dict[type, tuple[str, str]] = {
    ast.Lt: ("<", "<="),
    ast.LtE: ("<=", "<"),
    ast.Gt: (">", ">="),
    ast.GtE: (">=", ">"),
}
_OPPOSITES: dict[type, type] = {ast.Eq: ast.NotEq, ast.Is: ast.IsNot, ast.In: ast.NotIn}
_OPPOSITES |= {after: before for before, after in _OPPOSITES.items()}
_ARITHMETIC: dict[type, tuple[str, str]] = {
    **{ast.Add: ("+", "-"), ast.Sub: ("-", "+"), ast.Mult: ("*", "/"), ast.Div: ("/", "*")},
    **{ast.FloorDiv: ("//", "*"), ast.Mod: ("%", "*"), ast.Pow: ("**", "*")},
    **{ast.LShift: ("<<", ">>"), ast.RShift: (">>", "<<"), ast.BitAnd: ("&", "|")},
}
_SWAPPED = {"min": "max", "max": "min", "any": "all", "all": "any"}
# Each gives back a value of the kind that it got, so the code goes on without it.
_DROPPED_METHOD = re.compile(r"[lr]?strip|lower|upper|casefold|replace|copy|remove(pre|suf)fix|expanduser|resolve")
_DROPPED_FUNCTION = re.compile(r"abs|sorted|reversed|round|(copy\.)?(deep)?copy")
_ATOMS = (ast.Name, ast.Attribute, ast.Subscript, ast.Call, ast.Constant, ast.List, ast.Dict)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def _code(node: ast.AST) -> str:
    return ast.unparse(node) if isinstance(node, _ATOMS) else f"({ast.unparse(node)})"


def _shown(node: ast.AST) -> str:
    return short(ast.unparse(node))


def _is_number(node: ast.AST, *values: int) -> bool:
    return isinstance(node, ast.Constant) and type(node.value) in (int, float) and (not values or node.value in values)


def picks_either(test: ast.expr, *taken: ast.AST) -> bool:
    """As in `a if a < b else b`, where it makes no difference which of two equal values is taken."""
    sides = {ast.unparse(each) for each in (test.left, *test.comparators)} if isinstance(test, ast.Compare) else set()
    return sides == {ast.unparse(each) for each in taken}


class Expressions:
    def __init__(self, source: Source) -> None:
        self._source = source

    def probed(self, node: ast.AST, is_shared: bool) -> Region:
        region = self._source.region(is_shared)
        self._source.wrap(node, f'(_assay_probes.hit("{region.probe}") or (', "))")
        return region

    def _apart(self, node: ast.expr, around: Region) -> Region:
        """For a part that may not run when the code around it does."""
        return self.probed(node, around.is_shared) if self._source.touches(node) else around

    def condition(
        self, node: ast.expr, region: Region, forced: tuple[bool, ...], name: str = "", has_boundary: bool = True
    ) -> None:
        """The condition is made always true or always false, as `forced` says, and so is each of its clauses."""
        source = self._source
        if not source.touches(node) or isinstance(node, ast.Constant):
            return
        source.own(node.lineno, region)
        if not isinstance(node, ast.BoolOp) and arid.depends_on_machine(node):
            return
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not) and isinstance(node.operand, ast.BoolOp):
            return self.condition(node.operand, region, tuple(not each for each in forced))
        is_and = isinstance(node, ast.BoolOp) and isinstance(node.op, ast.And)
        # A test that notices one clause of an `and` being true notices the whole being true.
        values = [each for each in forced if not isinstance(node, ast.BoolOp) or each != is_and]
        values = [] if arid.depends_on_machine(node) else values
        if values and source.is_changed(node.lineno) and not any(isinstance(n, ast.NamedExpr) for n in ast.walk(node)):
            probe = source.region(region.is_shared).probe
            source.wrap(node, f'_assay_probes.test("{probe}", (', "))")
            for value in values:
                facts = {"differs": probe + "+-"[value], "same": probe + "-+"[value], "isPure": arid.is_pure(node)}
                source.add("condition", node, f" {value} ", f"{name or _shown(node)} → {value}", region, **facts)
        if isinstance(node, ast.BoolOp):
            for at, clause in enumerate(node.values):
                self.condition(clause, self._apart(clause, region) if at else region, (is_and,))
        elif isinstance(node, ast.Compare):
            self._comparison(node, region, is_condition=True, has_boundary=has_boundary)
        else:
            self.visit(node.operand if isinstance(node, ast.UnaryOp) else node, region)

    def visit(self, node: Any, region: Region) -> None:
        source = self._source
        if node is None or not source.touches(node) or arid.is_arid_call(node):
            return
        source.own(node.lineno, region)
        if isinstance(node, ast.Constant):
            self._constant(node, region)
        elif isinstance(node, ast.Compare):
            self._comparison(node, region)
        elif isinstance(node, ast.BoolOp):
            self._operands(node, region)
        elif isinstance(node, ast.Call):
            self._call(node, region)
        elif isinstance(node, ast.IfExp):
            has_boundary = not picks_either(node.test, node.body, node.orelse)
            self.condition(node.test, region, (True, False), "condition", has_boundary)
            for arm in (node.body, node.orelse):
                self.visit(arm, self._apart(arm, region))
        elif isinstance(node, ast.Lambda):
            self.visit(node.body, self.probed(node.body, is_shared=False))
        elif isinstance(node, _COMPREHENSIONS):
            self._comprehension(node, region)
        elif isinstance(node, (ast.Dict, ast.List, ast.Tuple, ast.Set)):
            self._table(node, region)
        elif not isinstance(node, ast.JoinedStr):  # before Python 3.12, the places inside one are not exact
            if isinstance(node, ast.BinOp) and not arid.is_text(node):
                self.arithmetic(node.left, node.op, node.right, region)
            elif isinstance(node, ast.UnaryOp) and not _is_number(node.operand):
                self._replace("operator", node, node.operand, region)
            for child in ast.iter_child_nodes(node):
                if isinstance(child, ast.expr):
                    self.visit(child, region)

    def _table(self, node: Any, region: Region) -> None:
        entries = zip(node.keys, node.values) if isinstance(node, ast.Dict) else ((None, each) for each in node.elts)
        with self._source.in_table(node):
            for key, value in entries:
                if not (isinstance(key, ast.Constant) and arid.is_arid_name(str(key.value))):
                    self.visit(value, region)

    def _replace(self, kind: str, node: ast.expr, by: ast.AST, region: Region, change: str = "") -> None:
        self._source.add(kind, node, _code(by), change or f"{_shown(node)} → {_shown(by)}", region)

    def _swap(self, kind: str, left: ast.expr, signs: tuple[str, str], region: Region, **more: object) -> None:
        self._source.add(kind, self._source.operator_after(left), signs[1], " → ".join(signs), region, **more)

    def _constant(self, node: ast.Constant, region: Region) -> None:
        value = node.value
        if isinstance(value, bool):
            self._replace("constant", node, ast.Constant(not value), region)
        elif isinstance(value, (int, float)):
            self._replace("constant", node, ast.Constant(value + 1), region)
        elif isinstance(value, str) and " " not in value.strip():  # one with a space is taken for a message
            self._replace("value", node, ast.Constant("" if value else "x"), region)

    def arithmetic(self, left: ast.expr, op: ast.operator, right: ast.expr, region: Region, suffix: str = "") -> None:
        signs = _ARITHMETIC.get(type(op))
        if signs and not _is_number(right, 0 if signs[0] in "+-" else 1):
            self._swap("operator", left, (signs[0] + suffix, signs[1] + suffix), region)

    def _comparison(
        self, node: ast.Compare, region: Region, is_condition: bool = False, has_boundary: bool = True
    ) -> None:
        source = self._source
        operands = [node.left, *node.comparators]
        for left, op, right in zip(operands, node.ops, operands[1:]):
            signs = _BOUNDARIES.get(type(op))
            if signs and has_boundary and source.is_changed(source.operator_after(left)[0]):
                facts = self._probe_boundary(node, signs[0], region) if len(node.ops) == 1 else {}
                self._swap("boundary", left, signs, region, **facts)
            elif not signs and not is_condition and len(node.ops) == 1:
                self._replace("operator", node, ast.Compare(left, [_OPPOSITES[type(op)]()], [right]), region)
        # The mutants of the comparison already move its boundary, or make it fail.
        for operand in operands:
            if not isinstance(operand, ast.Constant) and not _is_number(getattr(operand, "operand", operand)):
                self.visit(operand, region)

    def _probe_boundary(self, node: ast.Compare, sign: str, region: Region) -> dict[str, object]:
        probe = self._source.region(region.is_shared).probe
        self._source.wrap(node, f'_assay_probes.compare("{probe}", (', "))")
        _, start, end = self._source.operator_after(node.left)
        self._source.edit(start, end, f'), "{sign}", (')
        return {"differs": f"{probe}=", "same": f"{probe}!", "isPure": True}

    def _operands(self, node: ast.BoolOp, region: Region) -> None:
        for at, operand in enumerate(node.values):
            rest = [each for each in node.values if each is not operand]
            place = (operand.lineno, *self._source.span(node))
            code = _code(ast.BoolOp(node.op, rest) if len(rest) > 1 else rest[0])
            self._source.add("operand", place, code, f"without {_shown(operand)}", region)
            inner = self._apart(operand, region) if at else region
            if isinstance(operand, ast.Compare):
                self._source.own(operand.lineno, inner)
                self._comparison(operand, inner, is_condition=True)
            else:
                self.visit(operand, inner)

    def _comprehension(self, node: Any, region: Region) -> None:
        for loop in node.generators:
            self.visit(loop.iter, region)
            for test in loop.ifs:
                self.condition(test, self._apart(test, region), (True, False))
        for part in (node.key, node.value) if isinstance(node, ast.DictComp) else (node.elt,):
            self.visit(part, self._apart(part, region))

    def _call(self, node: ast.Call, region: Region) -> None:
        name, function = arid.name_of(node.func), node.func
        if arid.makes_error(node):
            return
        if arid.is_cast(node):
            return self.visit(node.args[1], region)
        if name in _SWAPPED:
            self._replace("call", function, ast.Name(_SWAPPED[name]), region)
        elif _DROPPED_FUNCTION.fullmatch(name) and node.args and not isinstance(node.args[0], ast.Starred):
            self._replace("call", node, node.args[0], region, f"without {name}()")
        elif isinstance(function, ast.Attribute) and _DROPPED_METHOD.fullmatch(function.attr):
            place = (function.end_lineno, *self._source.span(node))
            self._source.add("call", place, _code(function.value), f"without .{function.attr}()", region)
        self.visit(function, region)
        for argument in node.args:
            self.visit(argument, region)
        for keyword in node.keywords:
            self._keyword(node, keyword, region)

    def _keyword(self, call: ast.Call, keyword: ast.keyword, region: Region) -> None:
        """A constant may be the default, so it is changed and not dropped."""
        name = keyword.arg
        if name and (arid.is_arid_name(name) or name == "encoding"):
            return
        if not isinstance(keyword.value, ast.Constant):
            without = copy.copy(call)
            without.keywords = [each for each in call.keywords if each is not keyword]
            place = (keyword.value.lineno, *self._source.span(call))
            change = f"without {name}=" if name else f"without **{_shown(keyword.value)}"
            self._source.add("argument", place, _code(without), change, region)
        self.visit(keyword.value, region)
