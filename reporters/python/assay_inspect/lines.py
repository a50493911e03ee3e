"""Where a run stops for a line of source."""

from __future__ import annotations

import ast
import dis
import types
import warnings
from collections.abc import Iterator

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def lines_of(code: types.CodeType) -> set[int]:
    return {line for _, line in dis.findlinestarts(code) if line}


def all_code(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if type(constant) is types.CodeType:
            yield from all_code(constant)


def _header_end(statement: ast.stmt) -> int:
    body = getattr(statement, "body", None)
    return max(body[0].lineno - 1, statement.lineno) if body else statement.end_lineno or statement.lineno


class Line:
    """A `def` stands for the start of its function, and a line that is only part of a statement for that statement."""

    def __init__(self, source: bytes, file: str, asked: int) -> None:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse(source, file)
            with_code = set().union(*map(lines_of, all_code(compile(tree, file, "exec", dont_inherit=True))))
        statements = [each for each in ast.walk(tree) if isinstance(each, ast.stmt)]
        around = [each for each in statements if each.lineno <= asked <= _header_end(each)]
        is_comment = b"".join(source.splitlines()[asked - 1 : asked]).lstrip().startswith(b"#")
        statement = around[0] if around and not is_comment else None
        self.function = statement.name if isinstance(statement, _DEFINITIONS) else None
        if isinstance(statement, _DEFINITIONS):
            body = statement.body[1:] if ast.get_docstring(statement) is not None else statement.body
            statement = next((each for each in body if not isinstance(each, (ast.Global, ast.Nonlocal))), None)
            asked = statement.lineno if statement else 0
        span = range(statement.lineno, _header_end(statement) + 1) if statement else range(0)
        self.number = next((each for each in (asked, *span) if each in with_code), None)
        # Python comes back to a statement's lines as it evaluates the parts, and to a `with` as it leaves the block.
        is_with = isinstance(statement, (ast.With, ast.AsyncWith))
        self._span = range(span.start, (statement.end_lineno or 0) + 1) if statement and is_with else span
        self.paths = _paths_in(statement, span) if statement else []

    def is_in(self, code: types.CodeType) -> bool:
        return self.number in lines_of(code) and self.function in (None, code.co_name)

    def revisits(self, code: types.CodeType) -> set[int]:
        """The offsets at which Python announces the line again, within one run of its statement."""
        steps = {each.offset: each for each in dis.get_instructions(code)}
        offsets = set()
        first = None
        has_been = False
        for offset, line in dis.findlinestarts(code):
            if line == self.number:
                step = getattr(steps[offset], "positions", None) or (steps[offset].opname, steps[offset].argrepr)
                first = first or step
                # A `finally` block is compiled once for each way into it, and the copies begin alike.
                if has_been and step != first and steps[offset].opname != "PUSH_EXC_INFO":
                    offsets.add(offset)
            has_been = line == self.number or (has_been and (line is None or line in self._span))
        return offsets


def _paths_in(statement: ast.stmt, span: range) -> list[list[str]]:
    """The names that a statement uses, each with the attributes that it takes of it, in the order of the text."""
    nodes = [
        each for each in ast.walk(statement) if isinstance(each, (ast.Name, ast.Attribute)) and each.lineno in span
    ]
    inner = {each.value for each in nodes if isinstance(each, ast.Attribute)}
    paths = []
    for outermost in sorted(nodes, key=lambda each: (each.lineno, each.col_offset)):
        node: ast.expr = outermost
        path: list[str] = []
        while isinstance(node, ast.Attribute):
            path.insert(0, node.attr)
            node = node.value
        if outermost not in inner and isinstance(node, ast.Name):
            paths.append([node.id, *path])
    return paths
