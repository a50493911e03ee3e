"""Prints, as JSON, the places under a folder where the benchmark can make an edit."""

from __future__ import annotations

import ast
import json
import sys
from collections.abc import Iterator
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


def places(tree: ast.Module) -> Iterator[dict[str, Any]]:
    """Each has the text that replaces `length` bytes at a line and column."""
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            body = node.body[1:] if ast.get_docstring(node) else node.body
            if body and body[0].lineno > node.lineno and not hasattr(body[0], "decorator_list"):
                first, indent = body[0], " " * body[0].col_offset
                start = {"line": first.lineno, "column": first.col_offset, "length": 0}
                if not (isinstance(first, ast.Expr) and isinstance(first.value, ast.Constant)):
                    yield {"kind": "raise", **start, "text": f"raise RuntimeError('seeded')\n{indent}"}
                    yield {"kind": "harmless", **start, "text": f"_seeded = 0\n{indent}"}
        elif isinstance(node, ast.Compare) and len(node.ops) == 1 and type(node.ops[0]) in OPPOSITES:
            sides = f"({ast.unparse(node.left)})", f"({ast.unparse(node.comparators[0])})"
            yield from _replacing(node, "comparison", f" {OPPOSITES[type(node.ops[0])]} ".join(sides))
        elif isinstance(node, ast.Return) and node.value:
            yield from _replacing(node.value, "return", "None")
    for statement in tree.body:
        for node in ast.walk(statement) if isinstance(statement, (ast.Assign, ast.AnnAssign)) else ():
            if isinstance(node, ast.Constant) and type(node.value) in (int, str):
                yield from _replacing(node, "constant", repr(7 if isinstance(node.value, int) else "seeded"))


def _replacing(node: ast.expr, kind: str, text: str) -> Iterator[dict[str, Any]]:
    if node.end_lineno == node.lineno and node.end_col_offset:
        length = node.end_col_offset - node.col_offset
        yield {"kind": kind, "line": node.lineno, "column": node.col_offset, "length": length, "text": text}


if __name__ == "__main__":
    files = sorted(Path(sys.argv[1]).rglob("*.py"))
    json.dump(
        [{"file": str(file), **each} for file in files for each in places(ast.parse(file.read_bytes()))], sys.stdout
    )
