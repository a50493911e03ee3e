"""Prints, as JSON, the edits that the benchmark can make to the Python files under a folder."""

from __future__ import annotations

import ast
import json
import sys
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any

OPPOSITES: dict[type, str] = {
    ast.Eq: "!=",
    ast.NotEq: "==",
    ast.Is: "is not",
    ast.IsNot: "is",
    ast.In: "not in",
    ast.NotIn: "in",
}
Edit = dict[str, Any]


class Source:
    """Each edit has the text that replaces the bytes from `start` to `end`."""

    def __init__(self, path: Path) -> None:
        self._data = path.read_bytes()
        self._lines = [0, *accumulate(map(len, self._data.splitlines(keepends=True)))]
        self._tree = ast.parse(self._data)

    def edits(self) -> Iterator[Edit]:
        for node in ast.walk(self._tree):
            if isinstance(node, ast.FunctionDef):
                yield from self._of_function(node)
            elif isinstance(node, ast.ClassDef):
                yield from self._of_class(node)
            elif isinstance(node, ast.Compare) and len(node.ops) == 1 and type(node.ops[0]) in OPPOSITES:
                sides = f"({ast.unparse(node.left)})", f"({ast.unparse(node.comparators[0])})"
                yield self._replace(node, "body", f" {OPPOSITES[type(node.ops[0])]} ".join(sides))
            elif isinstance(node, ast.Return) and node.value:
                yield self._replace(node.value, "body", "None")
        yield from self._of_module()

    def _of_module(self) -> Iterator[Edit]:
        yield from self._constants(self._tree.body, "constant")
        imports = [each for each in self._tree.body if isinstance(each, (ast.Import, ast.ImportFrom))]
        for node in imports:
            yield self._replace(node, "import", "pass")
        for node in imports[-1:]:
            yield self._after(node, "added import", "\nimport colorsys")
        yield self._append("added helper", "def _seeded_helper(value):\n    return value + 1")
        yield self._append("added constant", "SEEDED_LIMIT = 7")
        called = {each.id for each in ast.walk(self._tree) if isinstance(each, ast.Name)}
        for name in sorted(called & {"len", "sorted", "max", "min", "any", "all", "repr", "enumerate"}):
            yield self._append("new function", f"def {name}(*args, **kwargs):\n    return None")

    def _of_function(self, node: ast.FunctionDef) -> Iterator[Edit]:
        body = node.body[1:] if ast.get_docstring(node) else node.body
        if body and body[0].lineno > node.lineno and not hasattr(body[0], "decorator_list"):
            first, indent = body[0], " " * body[0].col_offset
            if not (isinstance(first, ast.Expr) and isinstance(first.value, ast.Constant)):
                yield self._before(first, "body", f"raise RuntimeError('seeded')\n{indent}")
                yield self._before(first, "changed body", f"_seeded = 0\n{indent}")
        if ast.get_docstring(node):
            yield self._replace(node.body[0], "changed docstring", repr(f"{ast.get_docstring(node)} Seeded."))
        if node.returns:
            yield self._replace(node.returns, "changed type", "object")
        for default in node.args.defaults:
            yield self._replace(default, "signature", "'seeded'")
        for parameter in node.args.args[1:][-1:] if not node.args.vararg and not node.args.kwonlyargs else ():
            yield self._before(parameter, "signature", "*, ")
        for decorator in node.decorator_list:
            yield self._replace(decorator, "decorator", "(lambda function: function)")
        if not node.decorator_list:
            yield self._before(node, "decorator", f"@__import__('functools').cache\n{' ' * node.col_offset}")
            yield self._replace(node, "removed function", "pass")

    def _of_class(self, node: ast.ClassDef) -> Iterator[Edit]:
        yield from self._constants(node.body, "class attribute")
        indent = " " * node.body[-1].col_offset
        yield self._after(node.body[-1], "new function", f"\n{indent}def __bool__(self): return False")
        yield self._after(node.body[-1], "class attribute", f"\n{indent}__hash__ = None")

    def _constants(self, body: list[ast.stmt], kind: str) -> Iterator[Edit]:
        for statement in body:
            value = statement.value if isinstance(statement, (ast.Assign, ast.AnnAssign)) else None
            for node in ast.walk(value) if value else ():
                if isinstance(node, ast.Constant) and type(node.value) in (int, str, bool):
                    yield self._replace(node, kind, repr("seeded" if isinstance(node.value, str) else 7))

    def _replace(self, node: Any, kind: str, text: str) -> Edit:
        start, end = self._lines[node.lineno - 1] + node.col_offset, self._lines[node.end_lineno - 1]
        return {"kind": kind, "line": node.lineno, "start": start, "end": end + node.end_col_offset, "text": text}

    def _before(self, node: Any, kind: str, text: str) -> Edit:
        edit = self._replace(node, kind, text)
        return {**edit, "end": edit["start"]}

    def _after(self, node: Any, kind: str, text: str) -> Edit:
        edit = self._replace(node, kind, text)
        return {**edit, "start": edit["end"]}

    def _append(self, kind: str, text: str) -> Edit:
        end = len(self._data)
        return {"kind": kind, "line": len(self._lines), "start": end, "end": end, "text": f"\n\n{text}\n"}


if __name__ == "__main__":
    files = sorted(Path(sys.argv[1]).rglob("*.py"))
    json.dump([{"file": str(file), **each} for file in files for each in Source(file).edits()], sys.stdout)
